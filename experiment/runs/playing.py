"""Running dialogues without learning, in this process or in several."""

from collections.abc import Iterator
from functools import partial

from gpdial.experiment.configuration.config import Config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.results import Result, Tally
from gpdial.simulation.simulator import Exchange, Outcome, Phase, Simulator
from gpdial.support.archive import Arrays
from gpdial.support.workers import Advance, ignore_progress, worker_pool

from .logs import Log, dialogue_lines

Played = tuple[list[Outcome], list[str]]  # and the dialogue's lines for the log, if it wants them
CHUNK = 250

_worker_simulator: Simulator  # set once in each worker process


def play(simulator: Simulator, phase: Phase, index: int, with_lines: bool) -> Played:
    if not with_lines:
        return simulator.play(phase, index), []
    transcript: list[Exchange] = []
    outcomes = simulator.play(phase, index, transcript)
    return outcomes, dialogue_lines(transcript, outcomes)


def evaluate(
    experiment: Experiment,
    dialogues: int,
    error_percent: float,
    trained: int = 0,
    log: Log | None = None,
    workers: int = 1,
    advance: Advance = ignore_progress,
) -> list[Result]:
    """The first `dialogues` of the test stream. The number of workers changes nothing."""
    tally, with_lines = Tally(), bool(log and log.wants_turns)
    for outcomes, lines in _played(
        experiment, Phase(False, error_percent), dialogues, with_lines, workers
    ):
        tally.add(outcomes)
        if log and lines:
            log.turns(lines)
        advance()
    return experiment.results(tally, "test", trained, error_percent)


def _played(
    experiment: Experiment, phase: Phase, dialogues: int, with_lines: bool, workers: int
) -> Iterator[Played]:
    simulator = experiment.simulator(testing=True)
    chunks = [range(at, min(at + CHUNK, dialogues)) for at in range(0, dialogues, CHUNK)]
    if workers == 1 or len(chunks) < 2:
        yield from (play(simulator, phase, index, with_lines) for index in range(dialogues))
        return
    arguments = experiment.config, experiment.seed, experiment.own_test_scale, experiment.arrays()
    with worker_pool(min(workers, len(chunks)), partial(_rebuild, *arguments)) as pool:
        for played in pool.map(partial(_play_chunk, phase, with_lines), chunks):
            yield from played


def _rebuild(config: Config, seed: int, own_test_scale: bool, arrays: Arrays) -> None:
    global _worker_simulator
    experiment = Experiment(config, seed, own_test_scale)
    experiment.restore(arrays)
    _worker_simulator = experiment.simulator(testing=True)


def _play_chunk(phase: Phase, with_lines: bool, indices: range) -> list[Played]:
    return [play(_worker_simulator, phase, index, with_lines) for index in indices]
