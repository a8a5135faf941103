"""Training the finder, loading it, and scoring every way to play on held-out photos."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from gpdial.support.workers import Advance
from gpdial.tasks.neural.run_folder import RunFolder
from gpdial.tasks.visual.embedding import Embedding, Tables
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.questions import NO_ANSWER
from gpdial.tasks.visual.runs import begin_run

from .baselines import ask_then_guess, at_random, greedy, tuned_greedy
from .game import GUESS, Chooser, Game
from .hierarchy import LADDER, Hierarchy
from .people import CAREFUL, AnswerCounts, People, drawn_answers
from .search import Search
from .structured import StructuredFinder

EMBEDDING_STEPS = 300
# Each policy's file. "gp" was the name of gp-top when its files were first stored.
FILES = {name: name for name in LADDER} | {"gp-top": "gp", "gp": "structured"}
COUNTING = "gp", "greedy, tuned"  # the players that count what people can answer
FEWEST, MOST = 100, 2000  # photos in one of the GP's training games
ACQUAINTANCE = 10, 20  # rounds of so many games, in which answers are counted before a test


def train_finder(
    index: Index, seed: int, policies: Sequence[str], answered: int, rounds: int
) -> None:
    """BLIP answers about `answered` training photos. With 0, the embedding stays untrained."""
    everything, _ = index.split()
    photos = everything[:answered] if answered else everything
    run_folder = begin_run(index, "finder", seed, photos, witnessed=bool(answered), rounds=rounds)
    embedding, witnessed = Embedding(index), None
    if answered:
        answers = index.vqa_answers(photos)
        embedding = run_folder.stage(
            "embedding",
            partial(Embedding, index),
            lambda network, steps, advance: network.learn(photos, answers, steps, advance),
            EMBEDDING_STEPS,
        )
        witnessed = embedding.unseen_tables(photos, answers), answers
    # The embedding has seen these photos' answers and would flatter itself, so new ones are drawn.
    torch.manual_seed(seed)
    tables, vectors = embedding.tables().of(everything), index.vectors[everything]
    game = Game(tables, drawn_answers(tables), vectors)
    games = partial(training_game, tables, vectors, witnessed)

    def learn(network: Hierarchy | StructuredFinder, steps: int, advance: Advance) -> None:
        if isinstance(network, Hierarchy):
            network.learn(game, steps, advance)
        else:
            network.learn(games, steps, advance)

    for name in policies:
        run_folder.stage(FILES[name], partial(_network, index, tables, name), learn, rounds)


def training_game(
    tables: Tables, vectors: Tensor, witnessed: tuple[Tables, Tensor] | None, timed: bool
) -> Game:
    """Half are with BLIP's own answers about the first photos, and half on a folder of any size."""
    if witnessed and len(witnessed[1]) >= FEWEST and torch.rand(()) < 0.5:
        return Game(*witnessed, vectors[: len(witnessed[1])] if timed else None)
    size = FEWEST * (min(MOST, len(vectors)) / FEWEST) ** float(torch.rand(()))
    photos = torch.randperm(len(vectors))[: round(size)]
    own = tables.of(photos)
    return Game(own, drawn_answers(own), vectors[photos] if timed else None)


def _network(index: Index, tables: Tables, name: str) -> Hierarchy | StructuredFinder:
    if name == "gp":
        return StructuredFinder(tables)
    wordings = index.sentence_vectors([question.text for question in index.questions])
    return Hierarchy(LADDER[name], Search(tables).width(), wordings)


def load_tables(index: Index, run_folder: RunFolder | None) -> Tables:
    embedding = Embedding(index)
    if run_folder and run_folder.settings["witnessed"]:
        run_folder.load("embedding", embedding)
    return embedding.tables()


def learnt_policies(run_folder: RunFolder) -> list[str]:
    return [name for name, file in FILES.items() if (run_folder.folder / f"{file}.npz").exists()]


def load_policy(index: Index, run_folder: RunFolder, tables: Tables, name: str) -> Chooser:
    return run_folder.load(FILES[name], _network(index, tables, name))


def score_finder(
    index: Index, run_folder: RunFolder, games: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """BLIP answers, and SigLIP tracks the belief. Every player has the same games and answers."""
    seed, (seen, photos) = run_folder.settings["seed"], index.split()
    answers, trained = index.vqa_answers(photos), load_tables(index, run_folder)
    players: dict[str, Chooser] = {
        "random": at_random,
        **{x: load_policy(index, run_folder, trained, x) for x in learnt_policies(run_folder)},
        **{f"ask {count}": ask_then_guess(count) for count in (3, 5, 7)},
        "greedy": greedy,
        "greedy, tuned": tuned_greedy,
        "greedy, untrained": greedy,
    }
    forgetful = People.forgetful(len(index.questions), torch.Generator().manual_seed(seed))
    torch.manual_seed(seed)
    practice = Game(trained.of(seen), drawn_answers(trained.of(seen)), index.vectors[seen])
    for name, choose in players.items():
        tables = load_tables(index, None) if name == "greedy, untrained" else trained
        timed, whole = (Game(tables.of(photos), answers, x) for x in (index.vectors[photos], None))
        scores: dict[str, float] = {}
        for kind, people in (("", CAREFUL), ("forgetful: ", forgetful)):
            believed = get_to_know(people, practice, choose, seed) if name in COUNTING else CAREFUL
            wins, turns = timed.score(choose, games, seed, people, believed)
            _, among_all = whole.score(choose, max(1, games // 2), seed, people, believed)
            own = {"wins": 100 * wins, "turns": turns, "among all": among_all}
            scores |= {kind + measure: x for measure, x in own.items()}
        yield name, scores


def get_to_know(people: People, game: Game, choose: Chooser, seed: int) -> People:
    """What a player comes to believe of these people, by playing with them."""
    counts, rng = AnswerCounts(len(game.tables.weight)), torch.Generator().manual_seed(seed)
    rounds, games = ACQUAINTANCE
    for _ in range(rounds):
        for turn in game.play(choose, games, rng, people, counts.people()):
            fresh = turn.playing & (turn.choices != GUESS) & ~turn.checked
            checks = int(turn.checked.sum()), int(turn.changed.sum())
            counts.add(turn.choices[fresh], turn.answers[fresh] != NO_ANSWER, *checks)
    return counts.people()
