"""First-person pictures of a house, drawn by MuJoCo."""

import ctypes.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import groupby
from math import cos, pi, radians, sin
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpdial.support.errors import InputError

from .furniture import COLOURS, FLOORS
from .grid import Pose, in_a_door
from .house import CELL, WALL_HEIGHT, House, Thing

SIDE = 64
EYE_HEIGHT, TILT, FIELD_OF_VIEW = 1.2, radians(15), 90
WALL_HALF = 0.04

if sys.platform == "linux":  # MuJoCo reads these when it is imported
    os.environ.setdefault("LP_NUM_THREADS", "0")
    if "MUJOCO_GL" not in os.environ:
        found = next(filter(ctypes.util.find_library, ("OSMesa", "EGL")), None)
        if not found:
            raise InputError(
                "Drawing needs EGL or OSMesa. On Debian or Ubuntu: apt-get install libegl1"
            )
        os.environ["MUJOCO_GL"] = found.lower()
    # PyTorch's usual build loads Triton with its first optimiser. Each has its own LLVM, and
    # Triton crashes the process if Mesa's is there first.
    with suppress(ImportError):
        import_module("triton")

import mujoco  # noqa: E402


class Sight(NamedTuple):
    rgb: NDArray[np.uint8]
    depth: NDArray[np.float32]  # metres
    labels: NDArray[np.uint8]  # places in `labels_of`


def labels_of(kinds: Sequence[str]) -> list[str]:
    return ["wall", *(f"{room} floor" for room in FLOORS), *kinds]


class Camera:
    def __init__(self, house: House, kinds: Sequence[str], side: int = SIDE) -> None:
        labels = labels_of(kinds)
        scene, names = _scene(house, side)
        try:
            self._model = scene.compile()
        except ValueError as error:
            raise InputError(f"MuJoCo cannot use a mesh: {' '.join(str(error).split())}") from None
        self._labels = np.array([*map(labels.index, names), 0], np.uint8)  # the sky's id is -1
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)
        self._renderer = mujoco.Renderer(self._model, side, side, max_geom=len(names) + 10)
        self._renderer.update_scene(self._data, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._renderer.close()

    def rgb(self, x: float, y: float, heading: float) -> NDArray[np.uint8]:
        """Nothing in the scene moves, so only the eyes are set anew."""
        east, north = cos(heading * pi / 2), sin(heading * pi / 2)
        for eye in self._renderer.scene.camera:
            eye.pos[:] = x, y, EYE_HEIGHT
            eye.forward[:] = east * cos(TILT), north * cos(TILT), -sin(TILT)
            eye.up[:] = east * sin(TILT), north * sin(TILT), cos(TILT)
        picture: NDArray[np.uint8] = self._renderer.render()
        return picture

    def sight(self, pose: Pose) -> Sight:
        renderer, rgb = self._renderer, self.rgb(*pose)
        renderer.enable_depth_rendering()
        depth = renderer.render()
        renderer.enable_segmentation_rendering()
        labels = self._labels[renderer.render()[..., 0]]
        renderer.disable_segmentation_rendering()
        return Sight(rgb, depth, labels)


def _scene(house: House, side: int) -> tuple[Any, list[str]]:
    """The model, and the label of each of its geoms."""
    # The near plane is a share of the extent, so that is fixed. Few slices make a fast cylinder.
    scene = mujoco.MjSpec.from_string(f"""
        <mujoco>
          <statistic extent="1"/>
          <visual>
            <global offwidth="{side}" offheight="{side}"/>
            <quality shadowsize="0" offsamples="0" numslices="10" numstacks="6" numquads="1"/>
            <map znear="0.05" zfar="60"/>
            <headlight active="0"/>
          </visual>
          <default><geom contype="0" conaffinity="0"/></default>
          <worldbody>
            <camera fovy="{FIELD_OF_VIEW}"/>
            <light directional="true" castshadow="false" dir="0.45 0.2 -0.8" specular="0 0 0"
                   ambient="0.45 0.45 0.45" diffuse="0.45 0.45 0.45"/>
            <light directional="true" castshadow="false" dir="-0.3 -0.8 -0.3" specular="0 0 0"
                   diffuse="0.3 0.3 0.3"/>
          </worldbody>
        </mujoco>""")
    names: list[str] = []

    def add(label: str, colour: Sequence[float], shape: str, **rest: Any) -> None:
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.upper()}")
        scene.worldbody.add_geom(type=kind, rgba=[*colour, 1], **rest)
        names.append(label)

    for name, (west, south, east, north) in house.rooms:
        middle = (west + east) / 2, (south + north) / 2
        half = (east - west) / 2, (north - south) / 2
        add(f"{name} floor", FLOORS[name], "box", pos=[*middle, -0.05], size=[*half, 0.05])
        add("wall", [1, 1, 1], "box", pos=[*middle, WALL_HEIGHT + 0.05], size=[*half, 0.05])
    for x, y, across, along in walls(house):
        size = [across + WALL_HALF, along + WALL_HALF, WALL_HEIGHT / 2]
        shade = house.shade * np.array([1, 0.97, 0.9])
        add("wall", shade.tolist(), "box", pos=[x, y, WALL_HEIGHT / 2], size=size)
    for mesh in {thing.kind.mesh for thing in house.things} - {None}:
        shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        scene.add_mesh(name=str(mesh), file=str(mesh), inertia=shell, content_type="model/obj")
    for thing in house.things:
        for shape, rest in _solids(thing):
            add(thing.kind.name, COLOURS[thing.colour], shape, **rest)
    return scene, names


def _solids(thing: Thing) -> Iterator[tuple[str, dict[str, Any]]]:
    angle, kind = thing.turns * pi / 2, thing.kind

    def placed(x: float, y: float, z: float) -> dict[str, Any]:
        east, north = x * cos(angle) - y * sin(angle), x * sin(angle) + y * cos(angle)
        position = [thing.x + east, thing.y + north, thing.z + z]
        return {"pos": position, "quat": [cos(angle / 2), 0, 0, sin(angle / 2)]}

    if kind.mesh:
        yield "mesh", placed(*kind.shift) | {"meshname": str(kind.mesh)}
    for shape, x, y, z, *size in kind.solids:
        yield shape, placed(x, y, z) | {"size": [*size, 0][:3]}


def walls(house: House) -> Iterator[tuple[float, float, float, float]]:
    """Each straight run of wall: its middle, and its half lengths to the east and the north."""
    for upright in (False, True):
        pieces = set()
        for _, box in house.rooms:
            start, one, end, other = (box[1], box[0], box[3], box[2]) if upright else box
            steps = range(round(start / CELL), round(end / CELL))
            pieces |= {(line, step) for line in (one, other) for step in steps}
        solid = [
            (line, step)
            for line, step in sorted(pieces)
            if not in_a_door(house, ((step + 0.5) * CELL, line)[:: -1 if upright else 1])
        ]
        for (line, _), run in groupby(enumerate(solid), lambda x: (x[1][0], x[1][1] - x[0])):
            places = [step for _, (_, step) in run]
            middle, half = (places[0] + places[-1] + 1) * CELL / 2, len(places) * CELL / 2
            yield (line, middle, 0, half) if upright else (middle, line, half, 0)
