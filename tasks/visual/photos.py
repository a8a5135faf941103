"""Finding and opening the photos in a folder."""

import hashlib
import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from gpdial.support.errors import InputError

from .cache import AT_ONCE, Cache

MAX_PHOTOS = 100_000
MAX_PIXELS = 260_000_000
SUFFIXES = {
    ".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".heif",
}  # fmt: skip
# The HEIC decoder raises the last two.
UNREADABLE = (
    OSError, ValueError, SyntaxError, Image.DecompressionBombError, EOFError, RuntimeError,
)  # fmt: skip

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below what phones take
register_heif_opener()


def list_photos(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = map(Path(parent).joinpath, (name for name in names if not name.startswith(".")))
        found += [path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()]
        if len(found) > MAX_PHOTOS:
            raise InputError(f"{folder} has more than the limit of {MAX_PHOTOS:,} photos.")
    return sorted(found, key=lambda path: path.parts)


def digest_files(paths: Sequence[Path], cache: Cache) -> tuple[dict[Path, str], dict[Path, str]]:
    """The digest of each file that can be read, and why each other cannot.

    A file is read again only if its size or a time of change is new.
    """
    stamps, digests, problems, here = {}, {}, {}, Path.cwd()
    for path in paths:
        try:
            seen = path.stat()
            stamps[path] = f"{here / path} {seen.st_size} {seen.st_mtime_ns} {seen.st_ctime_ns}"
        except OSError as error:
            problems[path] = str(error)
    known, new = cache.get("digest", stamps.values()), {}
    for path, stamp in stamps.items():
        try:
            if stamp not in known:
                with path.open("rb") as file:
                    known[stamp] = new[stamp] = hashlib.file_digest(file, "sha256").digest()
            digests[path] = known[stamp].hex()
        except OSError as error:
            problems[path] = str(error)
        if len(new) == AT_ONCE:
            cache.put("digest", new)
            new = {}
    cache.put("digest", new)
    return digests, problems


def open_photo(path: Path, side: int = 448) -> Image.Image:
    """Upright, in RGB, on white where it was transparent, and at most `side` pixels across."""
    with Image.open(path) as stored:
        if stored.width * stored.height > MAX_PIXELS:
            raise ValueError(f"it has more than the limit of {MAX_PIXELS:,} pixels")
        stored.draft(None, (side, side))
        image = _eight_bits(stored) if stored.mode[0] in "IF" else stored
        if image.mode != "RGB" or "transparency" in image.info:
            image = image.convert("RGBA")
        image.thumbnail((side, side))
        image.getexif().update(stored.getexif())
        image = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _eight_bits(grey: Image.Image) -> Image.Image:
    """`convert` would clip. A file does not say which level is white, so its levels must."""
    levels = np.nan_to_num(np.asarray(grey, np.float32), posinf=0, neginf=0)
    levels -= min(0, levels.min())
    top = max(1.0, float(levels.max()))
    white = 65535 if grey.mode.startswith("I;16") else 255 if 16 < top < 255 else top
    return Image.fromarray((levels * (255 / white)).round().astype(np.uint8))


def as_jpeg(path: Path, side: int) -> bytes:
    """Without the original's metadata."""
    open_photo(path, side).save(written := io.BytesIO(), "JPEG", quality=85)
    return written.getvalue()
