"""An outing as a first-person GIF, and as a route on a map."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from gpdial.experiment.reporting.pictures import save_figure
from gpdial.support.files import replacing

from .asking import Outing
from .camera import Camera, walls
from .furniture import COLOURS, FLOORS
from .grid import HEADINGS
from .house import Box

TWEENS = 4  # frames for each act


def draw_film(outing: Outing, kinds: Sequence[str], path: Path) -> None:
    """Sharper than what the agent sees, and with frames between its poses."""
    poses = np.array(outing.route, float)
    poses[:, 2] = np.unwrap(poses[:, 2], period=4)
    between = [x for a, b in pairwise(poses) for x in np.linspace(a, b, TWEENS, endpoint=False)]
    with Camera(outing.house, kinds, 320) as camera:
        first, *rest = (Image.fromarray(camera.rgb(*pose)) for pose in [*between, poses[-1]])
    with replacing(path) as file:
        waits = [90] * len(rest) + [2000]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=waits, loop=0)


def draw_map(outing: Outing, path: Path) -> None:
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes, house = figure.subplots(), outing.house

    def fill(box: Box, colour: Sequence[float], edge: str, alpha: float = 1) -> None:
        sides = box.east - box.west, box.north - box.south
        axes.add_patch(Rectangle(box[:2], *sides, fc=colour, ec=edge, alpha=alpha))

    for name, box in house.rooms:
        fill(box, FLOORS[name], "none", 0.35)
        middle = (box.west + box.east) / 2, (box.south + box.north) / 2
        axes.text(*middle, name, ha="center", color="0.35", style="italic")
    for x, y, across, along in walls(house):
        axes.plot([x - across, x + across], [y - along, y + along], color="0.2", lw=3)
    for thing in house.things:
        fill(thing.box, COLOURS[thing.colour], "0.3")
        axes.annotate(
            thing.kind.name,
            (thing.x, thing.y + (0.14 if thing.z else -0.14)),
            ha="center",
            va="center",
            fontsize=8,
            weight="bold" if thing == outing.thing else "normal",
            bbox={"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1},
        )
    xs, ys, headings = zip(*outing.route)
    axes.plot(xs, ys, color="C0", lw=2.5, marker="o", markevery=[0], markersize=10)
    axes.arrow(xs[-1], ys[-1], *0.15 * HEADINGS[headings[-1]], width=0.05, color="C0", zorder=5)
    axes.set_title(f"{outing.question.text.capitalize()}  {outing.answer}", parse_math=False)
    axes.set(aspect="equal", xlabel="metres")
    save_figure(figure, path)
