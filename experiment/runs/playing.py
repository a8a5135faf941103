"""Running dialogues without learning, in this process or in several."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from gpdial.experiment.configuration.config import Config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.records import Keep, Record, records_of
from gpdial.experiment.reporting.results import Result, Tally
from gpdial.simulation.simulator import Exchange, Outcome, Phase, Simulator
from gpdial.support.archive import Arrays
from gpdial.support.workers import Advance, ignore_progress, worker_pool

from .logs import Log, dialogue_lines

CHUNK = 250

_worker_simulator: Simulator  # set once in each worker process


class Wanted(NamedTuple):
    """What is to be kept of a dialogue, beside its outcomes."""

    lines: bool = False  # for the log
    records: bool = False


class Played(NamedTuple):
    outcomes: list[Outcome]
    lines: list[str]
    records: list[Record]


def play(simulator: Simulator, phase: Phase, wanted: Wanted, index: int) -> Played:
    transcript: list[Exchange] = []
    outcomes = simulator.play(phase, index, transcript if any(wanted) else None)
    return Played(
        outcomes,
        dialogue_lines(transcript, outcomes) if wanted.lines else [],
        records_of(index, transcript, outcomes) if wanted.records else [],
    )


def evaluate(
    experiment: Experiment,
    dialogues: int,
    error_percent: float,
    trained: int = 0,
    log: Log | None = None,
    workers: int = 1,
    advance: Advance = ignore_progress,
    keep: Keep | None = None,
    each: list[Outcome] | None = None,
) -> list[Result]:
    """The first `dialogues` of the test stream. The number of workers changes nothing.

    `keep` is given every dialogue's record, and `each` gets its outcomes.
    """
    tally, wanted = Tally(), Wanted(bool(log and log.wants_turns), keep is not None)
    phase, rates = Phase(False, error_percent), experiment.error_rates(error_percent)
    run = {"seed": experiment.seed, "trained_dialogues": trained}
    for outcomes, lines, records in _played(experiment, phase, dialogues, wanted, workers):
        tally.add(outcomes)
        if each is not None:
            each += outcomes
        if log and lines:
            log.turns(lines)
        if keep:
            for record in records:
                keep({**run, "error_rate": rates[record["domain"]], **record})
        advance()
    return experiment.results(tally, "test", trained, error_percent)


def _played(
    experiment: Experiment, phase: Phase, dialogues: int, wanted: Wanted, workers: int
) -> Iterator[Played]:
    simulator = experiment.simulator(testing=True)
    chunks = [range(at, min(at + CHUNK, dialogues)) for at in range(0, dialogues, CHUNK)]
    if workers == 1 or len(chunks) < 2:
        yield from (play(simulator, phase, wanted, index) for index in range(dialogues))
        return
    arguments = experiment.config, experiment.seed, experiment.own_test_scale, experiment.arrays()
    with worker_pool(min(workers, len(chunks)), partial(_rebuild, *arguments)) as pool:
        for played in pool.map(partial(_play_chunk, phase, wanted), chunks):
            yield from played


def _rebuild(config: Config, seed: int, own_test_scale: bool, arrays: Arrays) -> None:
    global _worker_simulator
    experiment = Experiment(config, seed, own_test_scale)
    experiment.restore(arrays)
    _worker_simulator = experiment.simulator(testing=True)


def _play_chunk(phase: Phase, wanted: Wanted, indices: range) -> list[Played]:
    return [play(_worker_simulator, phase, wanted, index) for index in indices]
