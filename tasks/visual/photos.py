"""Finding and opening the photos in a folder."""

import hashlib
import io
from pathlib import Path

from PIL import Image, ImageOps

from gpdial.support.errors import InputError

from .cache import Cache

MAX_PHOTOS = 100_000
# HEIC is here so that it is reported, and not passed over in silence.
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic"}
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def list_photos(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = []
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
            found.append(path)
            if len(found) > MAX_PHOTOS:
                raise InputError(f"{folder} has more than the limit of {MAX_PHOTOS:,} photos.")
    return sorted(found)


def digest(path: Path, cache: Cache) -> str:
    """Of the content. A file is read again only if its size or a time of change is new."""
    status = path.stat()
    key = f"{path.absolute()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if not (known := cache.get("digest", key)):
        with path.open("rb") as file:
            known = hashlib.file_digest(file, "sha256").digest()
        cache.put("digest", {key: known})
    return known.hex()


def open_photo(path: Path, side: int = 448) -> Image.Image:
    """Upright, in RGB, on white where it was transparent, and at most `side` pixels across."""
    with Image.open(path) as stored:
        stored.draft(None, (side, side))
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    image = image.convert("RGBA")
    image.thumbnail((side, side))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def thumbnail(path: Path) -> bytes:
    """A small JPEG, without the original's metadata."""
    open_photo(path, 320).save(written := io.BytesIO(), "JPEG", quality=85)
    return written.getvalue()
