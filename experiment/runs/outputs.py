"""Keeping one run from replacing another's results."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from gpdial.support.archive import SUFFIX, read_about
from gpdial.support.errors import InputError
from gpdial.support.formats import CHECKPOINT, POLICY

from .logs import run_of_log
from .naming import UNFINISHED

log = logging.getLogger(__name__)


@contextmanager
def reserved(*paths: Path) -> Iterator[None]:
    """Refuse to begin while another process writes under the same names."""
    with ExitStack() as held:
        for path in paths:
            lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
            try:
                held.enter_context(lock)
                held.callback(_remove, Path(lock.lock_file))
            except Timeout:
                raise InputError(
                    f"Another run is writing {str(path).removesuffix(UNFINISHED)}. "
                    "Wait for it, or give this one another --seed, or a config of another name."
                ) from None
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        yield


def _remove(lock: Path) -> None:
    with suppress(OSError):  # Windows refuses while it is open
        lock.unlink()


def set_aside_other_runs(
    run: str, outputs: Iterable[Path], companions: Iterable[Path] = ()
) -> None:
    """If any of `outputs` is from another run, move them and their companions to a subfolder."""
    existing = [path for path in outputs if path.is_file()]
    if any(_run_of(path) != run for path in existing):
        set_aside([*existing, *companions])


def set_aside(paths: Iterable[Path]) -> None:
    existing = [path for path in dict.fromkeys(paths) if path.is_file()]
    folders = dict.fromkeys(path.parent for path in existing)
    names = (f"earlier-{number}" for number in count(1))
    subfolder = next(name for name in names if not any((f / name).exists() for f in folders))
    try:
        for path in existing:
            (path.parent / subfolder).mkdir(exist_ok=True)
            path.rename(path.parent / subfolder / path.name)
    except OSError as error:
        raise InputError(
            f"Cannot move {error.filename} out of the way: {error.strerror}."
        ) from None
    places = " and ".join(str(folder / subfolder) for folder in folders)
    log.warning("A different run had these file names. Its results are kept in %s.", places)


def _run_of(path: Path) -> str | None:
    if path.suffix != SUFFIX:
        return run_of_log(path)
    with suppress(InputError):
        return read_about(path, CHECKPOINT if path.name.endswith(UNFINISHED) else POLICY).get("run")
    return None
