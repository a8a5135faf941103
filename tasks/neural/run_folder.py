"""A run's folder of trained networks, which lets a stopped run go on from its last stage."""

import json
import logging
import zlib
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from gpdial.support.archive import read_about, read_arrays, reporting_damage, write_archive
from gpdial.support.errors import InputError
from gpdial.support.formats import NETWORK, NETWORK_RUN
from gpdial.support.workers import Advance

from .fitting import Progress, no_progress

N = TypeVar("N", bound=nn.Module)
log = logging.getLogger(__name__)


class RunFolder:
    """Each network is an archive like a policy's, with no pickle. `run.npz` has the settings."""

    def __init__(self, folder: Path, progress: Progress = no_progress) -> None:
        self.folder, self._progress = folder, progress
        self.settings = _settings(folder)

    @classmethod
    def begin(cls, folder: Path, settings: Mapping[str, Any], progress: Progress) -> "RunFolder":
        """The folder of this run. A different run's is moved aside."""
        note = folder / "run.npz"
        if note.exists() and _settings(folder) != json.loads(json.dumps(settings)):
            places = (folder.with_name(f"earlier-{number}-{folder.name}") for number in count(1))
            with reporting_damage(folder):
                kept = folder.rename(next(place for place in places if not place.exists()))
            log.warning("A different run was in %s. It is kept in %s.", folder, kept)
        write_archive(note, NETWORK_RUN, {"settings": settings}, {})
        return cls(folder, progress)

    @classmethod
    def every_seed(cls, folder: Path) -> list["RunFolder"]:
        return [cls(note.parent) for note in sorted(folder.glob("seed*/run.npz"))]

    def stage(
        self,
        name: str,
        build: Callable[[], N],
        train: Callable[[N, int, Advance], None],
        steps: int,
    ) -> N:
        """The saved network, or else a new one, trained and saved. Each stage has its own seed."""
        path = self.folder / f"{name}.npz"
        if path.exists():
            log.info("%s is already trained.", path)
            return self.load(name, build())
        torch.manual_seed(zlib.crc32(f"{self.settings['seed']} {name}".encode()))
        network = build()
        with self._progress(name.capitalize(), steps) as advance:
            train(network, steps, advance)
        weights = {key: values.cpu().numpy() for key, values in network.state_dict().items()}
        write_archive(path, NETWORK, {}, weights)
        log.info("Saved %s.", path)
        return network.eval()

    def load(self, name: str, network: N) -> N:
        path = self.folder / f"{name}.npz"
        if not path.exists():
            raise InputError(f"There is no {path}. Run `train` again to finish that run.")
        read_about(path, NETWORK)
        with reporting_damage(path):
            network.load_state_dict({k: torch.tensor(x) for k, x in read_arrays(path).items()})
        return network.eval()


def _settings(folder: Path) -> dict[str, Any]:
    note = folder / "run.npz"
    if not note.exists():
        raise InputError(f"Nothing is trained in {folder}. Run `train` first.")
    with reporting_damage(note):
        return dict(read_about(note, NETWORK_RUN)["settings"])
