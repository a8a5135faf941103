"""A small set of drawn pictures, for trying things without photos."""

from itertools import product
from math import cos, pi, sin
from pathlib import Path

from PIL import Image, ImageDraw

from gpdial.support.files import replacing

_OUTLINES = {  # each corner's distance from the centre, and the angle of the first
    "circle": ([1.0] * 90, 0.0),
    "square": ([1.15] * 4, pi / 4),
    "triangle": ([1.1] * 3, 0.0),
    "star": ([1.1, 0.45] * 5, 0.0),
}
_COLOURS = {
    "red": "#e02020", "green": "#18a038", "blue": "#2050e8", "yellow": "#f5d400",
    "purple": "#8c28c8",
}  # fmt: skip
_LAYOUTS = {"one": [(112, 116, 75)], "three": [(112, 62, 40), (58, 162, 40), (166, 162, 40)]}


def draw_shapes(folder: Path) -> Path:
    """Eighty pictures. Those that are there already are left alone."""
    for layout, colour, shape, ground in product(_LAYOUTS, _COLOURS, _OUTLINES, ("white", "black")):
        path = folder / f"{layout}-{colour}-{shape}-on-{ground}.png"
        if path.exists():
            continue
        image, (reaches, first) = Image.new("RGB", (224, 224), ground), _OUTLINES[shape]
        angles = [first + 2 * pi * corner / len(reaches) for corner in range(len(reaches))]
        for x, y, size in _LAYOUTS[layout]:
            corners = [
                (x + size * r * sin(a), y - size * r * cos(a)) for r, a in zip(reaches, angles)
            ]
            ImageDraw.Draw(image).polygon(corners, _COLOURS[colour])
        with replacing(path) as file:
            image.save(file, "PNG")
    return folder
