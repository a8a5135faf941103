"""Archives, such as policy files: a zip of `.npy` arrays and one versioned JSON note.

Nothing in it is pickled, so opening one runs no code. `numpy.load` reads it too.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array
from numpy.typing import NDArray

from .errors import InputError
from .files import replacing
from .formats import Format

Arrays = Mapping[str, NDArray[Any]]

SUFFIX = ".npz"
MAX_BYTES = 2**31
_NOTE = "about.json"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, TokenError, KeyError, ValueError, TypeError, IndexError,
    EOFError, RuntimeError, MemoryError, OverflowError, SyntaxError, AttributeError,
    UnpicklingError,
)  # fmt: skip


def write_archive(path: Path, kind: Format, about: Mapping[str, Any], arrays: Arrays) -> None:
    note = {"format": f"gpdial {kind.name}", "version": kind.version, **about}
    with replacing(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, values in arrays.items():
            array = np.asarray(values)
            if array.dtype.hasobject:
                raise InputError(f"Cannot save {name} in {path}: it is not numbers or text.")
            # Double-precision results hardly compress, so no time is spent trying.
            dense = array.dtype == np.float64
            archive.compression = zipfile.ZIP_STORED if dense else zipfile.ZIP_DEFLATED
            with archive.open(f"{name}.npy", "w") as member:
                write_array(member, array, allow_pickle=False)
        archive.writestr(_NOTE, json.dumps(note | {"seal": _checksum(note, archive)}, indent=1))


def _checksum(note: Mapping[str, Any], archive: zipfile.ZipFile) -> int:
    """One checksum of the note and of every array's own, so that no part can be swapped."""
    members = sorted((x.filename, x.CRC) for x in archive.infolist() if x.filename != _NOTE)
    return zlib.crc32(json.dumps([note, members]).encode())


def read_about(path: Path, kind: Format) -> dict[str, Any]:
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 30} GB.")
        about: dict[str, Any] = json.loads(archive.read(_NOTE))
        if about["format"] != f"gpdial {kind.name}":
            raise InputError(f"{path} is not a gpdial {kind.name} file.")
        kind.check(about["version"], path)
        if about.pop("seal") != _checksum(about, archive):
            raise ValueError("it was changed after it was saved")
        return about


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name != _NOTE:
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = read_array(member, allow_pickle=False)
                    member.read()  # the checksum is tested at the member's end
    return arrays


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not a policy file ({error}). "
            "Restore it from a copy, or remove it and train again."
        ) from None


def nested(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The inverse of `nested`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): x for name, x in arrays.items() if name.startswith(start)}
