"""Reading PyDial's pickles without running what is in them.

Only the few names that its policy files use are known, and each is a stand-in that holds data.
Not even NumPy's own constructors are called.
"""

import pickle
import pickletools
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpdial.support.errors import InputError


class Record:
    """Stands for a `GPState`, a `GPAction`, an array or a dtype, and keeps what it is given."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _numbers(dtype: Record, raw: str | bytes) -> NDArray[np.float64]:
    code, order = dtype.arguments[0], dtype.state[1]
    if not re.fullmatch("[<>|=][fiub][1248]", order + code):
        raise ValueError(f"an array of {code}")
    data = raw.encode("latin-1") if isinstance(raw, str) else raw  # Python 2 wrote bytes as text
    return np.frombuffer(data, order + code).astype(float)


def as_array(value: Any) -> NDArray[np.float64]:
    """The numbers of a pickled array or list."""
    if not isinstance(value, Record):
        return np.array([float(number) for number in value])
    _, shape, dtype, fortran, raw = value.state
    return _numbers(dtype, raw).reshape(shape, order="F" if fortran else "C")


def _stand_in(module: str, name: str) -> Any:
    """A new object each time, since a pickle can set attributes on whatever it is handed."""
    module = module.replace("numpy._core", "numpy.core")
    if name in ("GPState", "GPAction") and module.rpartition(".")[2] == "GPPolicy":
        return type(name, (Record,), {})
    if (module, name) in (("numpy", "ndarray"), ("numpy", "dtype"), ("__builtin__", "object")):
        return type(name, (Record,), {})
    if (module, name) in (
        ("numpy.core.multiarray", "_reconstruct"),
        ("copy_reg", "_reconstructor"),
    ):
        return lambda *arguments: Record()
    if (module, name) == ("numpy.core.multiarray", "scalar"):
        return lambda dtype, raw: _numbers(dtype, raw).item()
    if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes in old protocols
        return lambda text, encoding: text
    return None


class _Reader(pickle.Unpickler):
    def __init__(self, file: BytesIO, path: Path) -> None:
        super().__init__(file, encoding="latin-1")
        self._path = path

    def find_class(self, module: str, name: str) -> Any:
        if stand_in := _stand_in(module, name):
            return stand_in
        raise InputError(
            f"{self._path} names {module}.{name}, which no GP policy of PyDial's holds. "
            "It was not run."
        )


def read_pickles(path: Path) -> Iterator[Any]:
    """Each of the pickles that follow one another in a file."""
    content = path.read_bytes()
    file = BytesIO(content)
    while file.tell() < len(content):
        _check_sizes(file)
        yield _Reader(file, path).load()


def _check_sizes(file: BytesIO) -> None:
    """`pickle` allocates whatever a length or a memo's index claims. This only reads."""
    start = file.tell()
    while True:
        with suppress(UnicodeDecodeError):  # at Python 2's bytes; the scan goes on after them
            for opcode, argument, _ in pickletools.genops(file):
                if opcode.name.endswith("PUT") and not 0 <= int(argument or 0) <= file.tell():
                    raise ValueError("a memo's index is out of range")
            break
    file.seek(start)
