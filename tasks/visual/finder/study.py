"""Training the finder, loading it, and scoring every way to play on held-out photos."""

from collections.abc import Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from gpdial.tasks.neural.run_folder import RunFolder
from gpdial.tasks.visual.embedding import Embedding, Tables
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.runs import begin_run

from .baselines import ask_then_guess, at_random, greedy
from .game import Chooser, Game
from .hierarchy import LADDER, Hierarchy
from .search import Search

EMBEDDING_STEPS = 300


def train_finder(
    index: Index, seed: int, policies: Sequence[str], answered: int, rounds: int
) -> None:
    """BLIP answers about `answered` training photos. With 0, the embedding stays untrained."""
    photos, _ = index.split()
    photos = photos[:answered] if answered else photos
    run_folder = begin_run(index, "finder", seed, photos, witnessed=bool(answered), rounds=rounds)
    if answered:
        answers = index.vqa_answers(photos)
        run_folder.stage(
            "embedding",
            partial(Embedding, index),
            lambda network, steps, advance: network.learn(photos, answers, steps, advance),
            EMBEDDING_STEPS,
        )
    # The embedding has seen these photos' answers and would flatter itself, so new ones are drawn.
    torch.manual_seed(seed)
    tables, everything = load_tables(index, run_folder), index.split()[0]
    game = Game(tables, index.vectors, everything, drawn_answers(tables, everything))
    for name in policies:
        run_folder.stage(
            name,
            partial(_hierarchy, index, tables, name),
            lambda network, steps, advance: network.learn(game, steps, advance),
            rounds,
        )


def drawn_answers(tables: Tables, photos: Tensor) -> Tensor:
    """A simulated person, who errs as often as the tables expect."""
    chances = tables.chances[photos]
    return torch.cat([torch.multinomial(chances[:, own], 1) for own in tables.owner.T.bool()], 1)


def _hierarchy(index: Index, tables: Tables, name: str) -> Hierarchy:
    wordings = index.sentence_vectors([question.text for question in index.questions])
    return Hierarchy(LADDER[name], Search(tables).width(), wordings)


def load_tables(index: Index, run_folder: RunFolder | None) -> Tables:
    embedding = Embedding(index)
    if run_folder and run_folder.settings["witnessed"]:
        run_folder.load("embedding", embedding)
    return embedding.tables()


def load_policy(index: Index, run_folder: RunFolder, tables: Tables, name: str) -> Chooser:
    return run_folder.load(name, _hierarchy(index, tables, name))


def score_finder(
    index: Index, run_folder: RunFolder, games: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """BLIP answers, and SigLIP tracks the belief."""
    _, photos = index.split()
    answers, tables = index.vqa_answers(photos), load_tables(index, run_folder)
    trained, untrained = (
        Game(x, index.vectors, photos, answers) for x in (tables, load_tables(index, None))
    )
    learnt = [name for name in LADDER if (run_folder.folder / f"{name}.npz").exists()]
    players: dict[str, tuple[Game, Chooser]] = {
        "random": (trained, at_random),
        **{name: (trained, load_policy(index, run_folder, tables, name)) for name in learnt},
        **{f"ask {count}": (trained, ask_then_guess(count)) for count in (3, 5, 7)},
        "greedy": (trained, greedy),
        "greedy, untrained": (untrained, greedy),
    }
    for name, (game, choose) in players.items():
        wins, turns = game.score(choose, games, run_folder.settings["seed"])
        yield name, {"wins": 100 * wins, "turns": turns}
