"""Training in batches: learn, save, test. An interrupted run goes on where it stopped."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean

from gpdial.experiment.configuration.config import Config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.curves import BY_DIALOGUES, Chart, curve_of
from gpdial.experiment.reporting.results import Result, Tally
from gpdial.policy.saving import save_policy
from gpdial.simulation.simulator import Phase
from gpdial.support.archive import SUFFIX, read_about, read_arrays, reporting_damage, write_archive
from gpdial.support.files import write_text
from gpdial.support.formats import CHECKPOINT
from gpdial.support.interrupts import interrupt_deferred
from gpdial.support.threads import one_thread
from gpdial.support.workers import Advance, ignore_progress

from .identity import LEARNERS, identity
from .loading import load_start
from .logs import Log
from .naming import RunFiles
from .outputs import reserved, set_aside_other_runs
from .playing import Wanted, evaluate, play

CHECKPOINT_SECONDS = 30

notes = logging.getLogger(__name__)


@dataclass
class _Progress:
    played: int = 0  # training dialogues of this run
    batches: int = 0  # learnt, saved and tested
    log_size: int = 0
    sums: dict[str, list[float]] = field(default_factory=dict)  # the tally of the batch under way
    results: list[Result] = field(default_factory=list)


class Training:
    """One run of `pydial train`. Making it checks everything and writes nothing."""

    def __init__(self, config: Config, seed: int | None = None) -> None:
        self._settings = settings = config.run
        self.experiment = experiment = Experiment(config, seed)
        self.files = RunFiles(experiment, seed)
        self._trained_before = load_start(self.files)
        if not experiment.learners:
            self._trained_before = settings.source_iteration * settings.batch_size
        digest = partial(
            identity,
            experiment,
            [hashlib.sha256(path.read_bytes()).digest() for path in experiment.loaded],
            (settings.source_iteration, settings.batch_size, settings.train_error),
            (settings.batch_test_size, settings.test_every_batch),
        )
        self._identity, seeded = digest(), seed is not None or settings.seed is not None
        self._progress = self._unfinished(seeded, (digest(learner=x) for x in LEARNERS))
        self._run = f"{self._identity}-{experiment.seed}"
        self._iterations = range(
            settings.source_iteration + 1, settings.source_iteration + settings.batches + 1
        )
        first, last = self._iterations[0], self._iterations[-1]
        self.log_path = self.files.log(
            f"{first}.train" if first == last else f"{first}-{last}.train"
        )
        self.picture_path = self.log_path.with_suffix(".png")

    @property
    def dialogues_left(self) -> int:
        settings, batches = self._settings, self._settings.batches - self._progress.batches
        tests = batches if settings.test_every_batch else 1
        return (
            settings.batches * settings.batch_size
            - self._progress.played
            + tests * settings.batch_test_size
        )

    @property
    def policy_paths(self) -> list[Path]:
        return [self.files.policy(key, self._iterations[-1]) for key in self.experiment.learners]

    def run(self, workers: int = 1, advance: Advance = ignore_progress) -> list[Result]:
        with reserved(self.files.checkpoint, self.log_path):
            return self._train(workers, advance)

    def best_iteration(self) -> tuple[int, float] | None:
        """Of those that were tested and kept, the one with the highest reward, and that reward."""
        results, keys = self._progress.results, self.experiment.learners
        trained = dict.fromkeys(result.trained_dialogues for result in results)
        rewards = {
            iteration: fmean([x.reward for x in tests], [x.dialogues for x in tests])
            for iteration, count in zip(self._iterations, trained)
            if (tests := [x for x in results if (x.phase, x.trained_dialogues) == ("test", count)])
            if keys and all(self.files.policy(key, iteration).is_file() for key in keys)
        }
        return max(reversed(rewards.items()), key=lambda scored: scored[1], default=None)

    def _train(self, workers: int, advance: Advance) -> list[Result]:
        progress, settings = self._progress, self._settings
        if progress.played:
            notes.warning(
                "Going on from %s, after %d dialogues.", self.files.checkpoint, progress.played
            )
        self._set_aside_other_runs()
        self._log = Log(self.log_path, settings.file_level, self._run, progress.log_size)
        with one_thread():
            for iteration in self._iterations[progress.batches :]:
                self._learn(iteration, advance)
                with self._checkpoint_if_interrupted():
                    results = self._close_batch(iteration, workers, advance)
                progress.results += results
                progress.batches, progress.sums = progress.batches + 1, {}
                progress.log_size = self._log.size
                if iteration != self._iterations[-1]:
                    self._checkpoint()
                if settings.delete_previous and iteration != self._iterations[0]:
                    for key in self.experiment.learners:
                        self.files.policy(key, iteration - 1).unlink(missing_ok=True)
        final = f"{self.files.run}.{self._iterations[-1]}"
        self._log.note(
            f"*** Training complete. log: {self.log_path.name} - final policy is {final}"
        )
        self._log.flush()
        self._draw_curves()
        self.files.checkpoint.unlink(missing_ok=True)
        return progress.results

    def _draw_curves(self) -> None:
        from gpdial.experiment.reporting.pictures import draw_chart

        results = self._progress.results
        domains = dict.fromkeys(result.domain for result in results)
        curves = {domain: curve_of(x for x in results if x.domain == domain) for domain in domains}
        draw_chart(Chart(BY_DIALOGUES, curves), self.files.run, self.picture_path)

    def _learn(self, iteration: int, advance: Advance) -> None:
        progress, settings, log, run = self._progress, self._settings, self._log, self.files.run
        if progress.played == progress.batches * settings.batch_size:
            log.note(f"List of domains: {','.join(settings.domains)}")
            single = self.experiment.settings.single_domain
            step = f" {run}.{iteration - 1}->{run}.{iteration}" if single else ""
            log.note(
                f"*** Training Iteration{step}: iter={iteration - 1}, "
                f"error-rate={settings.train_error}, num-dialogs={settings.batch_size} ***"
            )
        simulator, tally = self.experiment.simulator(), Tally(progress.sums)
        phase = Phase(True, settings.train_error, progress.batches + 1)
        due = time.monotonic() + CHECKPOINT_SECONDS
        with interrupt_deferred() as interrupted:
            while progress.played < (progress.batches + 1) * settings.batch_size:
                index = self._trained_before + progress.played
                outcomes, lines, _ = play(simulator, phase, Wanted(log.wants_turns), index)
                tally.add(outcomes)
                if lines:
                    log.turns(lines)
                progress.played += 1
                advance()
                if interrupted.is_set():
                    break
                if time.monotonic() > due:
                    self._flush_log()
                    self._checkpoint()
                    due = time.monotonic() + CHECKPOINT_SECONDS
            self._flush_log()
        if interrupted.is_set():
            with self._checkpoint_if_interrupted():
                raise KeyboardInterrupt

    def _close_batch(self, iteration: int, workers: int, advance: Advance) -> list[Result]:
        settings, experiment, files, log = self._settings, self.experiment, self.files, self._log
        trained = self._trained_before + self._progress.played
        last = iteration == self._iterations[-1]
        for key, policy in experiment.learners.items():
            choice = experiment.choice(policy.domain.name)
            paths = [files.policy(key, iteration)]
            if last and choice.save_as_prior:
                paths.append(files.prior(key, iteration, choice.priors))
            for path in paths:
                save_policy(
                    policy,
                    path,
                    dialogues=trained,
                    run=self._run,
                    seed=experiment.seed,
                    priors=choice.priors,
                )
        snapshot = experiment.config.overridden([f"GENERAL.seed={experiment.seed}"])
        write_text(files.snapshot(iteration, "train"), str(snapshot))
        results = experiment.results(
            Tally(self._progress.sums), "train", trained, settings.train_error
        )
        log.results(results, experiment.measures)
        if settings.batch_test_size and (last or settings.test_every_batch):
            log.evaluating(
                f"{files.run}.{iteration}", settings.train_error, settings.batch_test_size
            )
            tests = evaluate(
                experiment,
                settings.batch_test_size,
                settings.train_error,
                trained,
                log,
                workers,
                advance,
            )
            log.results(tests, experiment.measures)
            results += tests
        return results

    def _set_aside_other_runs(self) -> None:
        files, source = self.files, self._settings.source_iteration
        saved = [
            (iteration, path)
            for key in self.experiment.file_keys
            for iteration, path in files.iterations(key).items()
            if iteration > source and path.suffix == SUFFIX
        ]
        outputs = [self.log_path, files.checkpoint, *(path for _, path in saved)]
        for key, policy in self.experiment.learners.items():
            if (choice := self.experiment.choice(policy.domain.name)).save_as_prior:
                outputs.append(files.prior(key, self._iterations[-1], choice.priors))
        iterations = {*self._iterations, *(iteration for iteration, _ in saved)}
        snapshots = [files.snapshot(iteration, "train") for iteration in sorted(iterations)]
        set_aside_other_runs(self._run, outputs, [self.picture_path, *snapshots])

    def _unfinished(self, seeded: bool, identities: Iterable[str]) -> _Progress:
        """Take up this run's checkpoint, if there is one. A run without a seed takes its seed."""
        path, experiment = self.files.checkpoint, self.experiment
        if not path.is_file():
            return _Progress()
        about = read_about(path, CHECKPOINT)
        with reporting_damage(path):
            progress = _Progress(**about["progress"])
            fits = progress.played <= self._settings.batches * self._settings.batch_size
            if (
                about["settings"] not in identities
                or (seeded and about["seed"] != experiment.seed)
                or not fits
            ):
                return _Progress()
            experiment.seed, self._identity = about["seed"], about["settings"]
            experiment.restore(read_arrays(path))
            progress.results = [Result(*result) for result in progress.results]
        return progress

    def _flush_log(self) -> None:
        self._log.flush()
        self._progress.log_size = self._log.size

    def _checkpoint(self) -> None:
        about = {"run": self._run, "settings": self._identity, "seed": self.experiment.seed}
        about["progress"] = asdict(self._progress)
        write_archive(self.files.checkpoint, CHECKPOINT, about, self.experiment.arrays())

    @contextmanager
    def _checkpoint_if_interrupted(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self._checkpoint()
            notes.warning(
                "Saved %s after %d dialogues. The same command goes on from there.",
                self.files.checkpoint,
                self._progress.played,
            )
            raise
