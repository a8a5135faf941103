"""The diversity penalty on people's own dialogues, which needs no images.

    python benchmarks/diversity.py val_dialogues_flat.json --seeds 3

The bots learn from all but the last 300 dialogues, and then talk from those dialogues' captions.
A-BOT is blind, and Q-BOT has nothing to regress. Networks are kept in `_diversity/`.
"""

import argparse
from pathlib import Path

import torch

from gpdial.cli.display import print_scores, progress_bar
from gpdial.tasks.neural.shelf import Shelf
from gpdial.tasks.neural.vocabulary import Vocabulary
from gpdial.tasks.visual.bots.corpus import encode, sentences_of
from gpdial.tasks.visual.bots.metrics import diversity
from gpdial.tasks.visual.bots.study import asked_in, pretrain, spoken
from gpdial.tasks.visual.bots.visdial import read_dialogues

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("dialogues", type=Path)
arguments.add_argument("--seeds", type=int, default=3)
arguments.add_argument("--steps", type=int, default=800)
arguments.add_argument("--penalty", type=float, default=0.1)
given = arguments.parse_args()

dialogues = read_dialogues(given.dialogues)
training, testing = dialogues[:-300], dialogues[-300:]
vocabulary = Vocabulary.of(sentences_of(training), least=5)
corpus, openings = (encode(x, torch.zeros(len(x), 1), vocabulary) for x in (training, testing))


def score(pair):
    said = spoken(pair.converse(openings), testing, vocabulary)
    return diversity([[question for question, _ in x.rounds] for x in said], asked_in(training))


def run(seed):
    settings = {"seed": seed, "steps": given.steps, "penalty": given.penalty}
    shelf = Shelf.begin(Path(f"_diversity/seed{seed}"), settings, progress_bar)
    pairs = pretrain(shelf, corpus, len(vocabulary), given.steps, given.penalty)
    plain, diverse = (score(pair.eval()) for pair in pairs.values())
    gain = {name: diverse[name] - plain[name] for name in plain}
    return {"supervised": plain, "diverse": diverse, "gain": gain}


print_scores([run(seed) for seed in range(given.seeds)], as_json=False)
