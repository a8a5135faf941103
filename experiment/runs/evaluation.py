"""Scoring saved policies, and simulating without learning."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpdial.experiment.configuration.config import Config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.records import Keep
from gpdial.experiment.reporting.results import Result
from gpdial.support.archive import SUFFIX
from gpdial.support.errors import InputError
from gpdial.support.files import write_text
from gpdial.support.threads import one_thread
from gpdial.support.workers import Advance, ignore_progress

from .identity import identity
from .loading import find_run, load_configured, load_saved, saved_type
from .logs import Log
from .naming import RunFiles
from .outputs import reserved, set_aside_other_runs
from .playing import evaluate


class Evaluation:
    """Dialogues with fixed policies. Making one checks everything and writes nothing."""

    def __init__(
        self,
        experiment: Experiment,
        label: str,
        trained: int,
        dialogues: int,
        error_rates: Sequence[int],
        log_path: Path | None,
        snapshot_path: Path | None = None,
    ) -> None:
        self.experiment = experiment
        self.log_path = log_path
        self.dialogues_left = dialogues * len(error_rates)
        self._label, self._trained, self._snapshot_path = label, trained, snapshot_path
        self._dialogues, self._error_rates = dialogues, error_rates
        learnt = hashlib.sha256()
        for array in experiment.arrays().values():
            learnt.update(np.asarray(array).tobytes())
        self._run = (
            f"{identity(experiment, learnt.digest(), dialogues, error_rates)}-{experiment.seed}"
        )

    def run(
        self, workers: int = 1, advance: Advance = ignore_progress, keep: Keep | None = None
    ) -> list[Result]:
        with reserved(*filter(None, [self.log_path])):
            return self._test(workers, advance, keep)

    def _test(self, workers: int, advance: Advance, keep: Keep | None) -> list[Result]:
        experiment, results = self.experiment, []
        settings = experiment.config.run
        set_aside_other_runs(
            self._run, filter(None, [self.log_path]), filter(None, [self._snapshot_path])
        )
        log = Log(self.log_path, settings.file_level, self._run)
        log.note(f"List of domains: {','.join(settings.domains)}")
        if self._snapshot_path:
            write_text(self._snapshot_path, str(experiment.config))
        with one_thread():
            for rate in self._error_rates:
                log.evaluating(self._label, rate, self._dialogues)
                scored = evaluate(
                    experiment, self._dialogues, rate, self._trained, log, workers, advance, keep
                )
                log.results(scored, experiment.measures)
                results += scored
        name = self.log_path and self.log_path.name
        log.note(f"*** Testing complete. logfile: {name} - policy {self._label} evaluated")
        log.flush()
        return results


def saved_policy_evaluation(
    config: Config, which: int | str, seed: int | None = None, error_rates: Sequence[int] = ()
) -> Evaluation:
    """What `pydial test` runs: an iteration, or a policy by name."""
    settings = config.run
    if not settings.test_size:
        raise InputError(f"{config.source} has numtestdialogs = 0. Pass --numtestdialogs.")
    files = RunFiles(Experiment(config, seed), seed)
    if isinstance(which, int):
        files = find_run(files)
    if overrides := saved_type(files, which):
        files = replace(
            files, experiment=Experiment(config.overridden(overrides), files.experiment.seed)
        )
    experiment, rates = files.experiment, list(error_rates) or [settings.test_error]
    span = f"{rates[0]:02}" + (f"-{rates[-1]:02}" if len(rates) > 1 else "")
    if isinstance(which, int):
        trained, label = load_saved(files, which), f"{files.run}.{which}"
        log_path = files.log(f"{which}.eval.{span}")
        snapshot = files.snapshot(which, f"eval.{span}")
    else:
        trained, label = load_saved(files, which), Path(which).name.removesuffix(SUFFIX)
        log_path = (
            Path(settings.log_dir) / f"{config.name}_vs_{label}-seed{experiment.seed}.eval.log"
        )
        snapshot = Path(settings.config_dir) / f"{label}.eval.{span}.cfg"
    return Evaluation(experiment, label, trained, settings.test_size, rates, log_path, snapshot)


def simulated_evaluation(
    config: Config, dialogues: int, error_rate: int, seed: int | None = None
) -> Evaluation:
    """What `pydial simulate` runs. It has a log only if `[logging] file` names one."""
    experiment = Experiment(config, seed, own_test_scale=False)
    files = RunFiles(experiment, seed)
    trained = load_configured(find_run(files) if experiment.learners else files)
    log_path = None if config.run.log_file in ("", "auto") else Path(config.run.log_file)
    return Evaluation(experiment, config.name, trained, dialogues, [error_rate], log_path)
