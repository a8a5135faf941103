"""The names of a run's files, which are PyDial's."""

import re
from dataclasses import dataclass
from pathlib import Path

from gpdial.experiment.configuration.experiment import Experiment
from gpdial.support.archive import SUFFIX

UNFINISHED = f".unfinished{SUFFIX}"


@dataclass(frozen=True)
class RunFiles:
    experiment: Experiment
    seed_flag: int | None = None  # only a seed from the command line shows in policies' names

    @property
    def run(self) -> str:
        """`ID-EE`, or `ID-seedS-EE`."""
        return self._with_seed(self.seed_flag)

    def policy(self, key: str, iteration: int) -> Path:
        return self.folder(key) / f"{key}{self.run}.{iteration}{SUFFIX}"

    def reward_model(self, iteration: int) -> Path:
        return self.folder("") / "rewards" / f"{self.run}.{iteration}{SUFFIX}"

    def prior(self, key: str, iteration: int, depth: int) -> Path:
        return self.policy(key, iteration).with_suffix(f".{depth}.prior{SUFFIX}")

    def folder(self, key: str) -> Path:
        experiment = self.experiment
        domain = experiment.file_keys.get(key) or next(iter(experiment.domains))
        return Path(experiment.choice(domain).directory)

    def iterations(self, key: str, ending: str = "") -> dict[int, Path]:
        """The iterations that have been saved, in order. Ours hide PyDial's of the same number."""
        pattern = re.compile(
            re.escape(key + self.run) + r"\.(\d+)" + re.escape(ending) + r"\.(npz|dct)"
        )
        found = ((pattern.fullmatch(path.name), path) for path in self.folder(key).glob("*"))
        return dict(sorted((int(match[1]), path) for match, path in found if match))

    def seeds_saved(self, key: str) -> list[int]:
        config = self.experiment.config
        pattern = re.compile(
            re.escape(key + config.name)
            + rf"-seed(\d+)-{config.run.train_error:02}\.\d+\.(npz|dct)"
        )
        found = (pattern.fullmatch(path.name) for path in self.folder(key).glob("*"))
        return sorted({int(match[1]) for match in found if match})

    @property
    def checkpoint(self) -> Path:
        return self.folder("") / f"{self.run}{UNFINISHED}"

    def snapshot(self, iteration: int | str, kind: str) -> Path:
        return Path(self.experiment.config.run.config_dir) / f"{self.run}.{iteration}.{kind}.cfg"

    def log(self, ending: str) -> Path:
        config = self.experiment.config
        seed = None if "seed" in config.name and self.seed_flag is None else self.experiment.seed
        return Path(config.run.log_dir) / f"{self._with_seed(seed)}.{ending}.log"

    def _with_seed(self, seed: int | None) -> str:
        config = self.experiment.config
        return f"{config.name}{'' if seed is None else f'-seed{seed}'}-{config.run.train_error:02}"
