"""The diversity penalties on people's own dialogues, which needs no images.

    python benchmarks/diversity.py val_dialogues_flat.json

The bots learn from all but the last 300 dialogues, and then talk from those dialogues' captions.
A-BOT is blind, and Q-BOT has nothing to regress. Networks are kept in `_diversity/`.
"""

import argparse
from pathlib import Path

import torch

from gpdial.cli.display import print_scores, progress_bar
from gpdial.tasks.neural.run_folder import RunFolder
from gpdial.tasks.neural.vocabulary import Vocabulary
from gpdial.tasks.visual.bots.corpus import encode, sentences_of
from gpdial.tasks.visual.bots.losses import Penalties
from gpdial.tasks.visual.bots.metrics import diversity
from gpdial.tasks.visual.bots.study import asked_in, pretrain, spoken
from gpdial.tasks.visual.bots.visdial import read_dialogues

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("dialogues", type=Path)
arguments.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
arguments.add_argument("--steps", type=int, default=800)
arguments.add_argument("--penalty", type=float, default=0.007)
arguments.add_argument("--repeat-penalty", type=float, default=1.0)
given = arguments.parse_args()
penalties = Penalties(given.penalty, given.repeat_penalty)

dialogues = read_dialogues(given.dialogues)
training, testing = dialogues[:-300], dialogues[-300:]
vocabulary = Vocabulary.of(sentences_of(training), least=5)
corpus, openings = (encode(x, torch.zeros(len(x), 1), vocabulary) for x in (training, testing))


def score(pair):
    said = spoken(pair.converse(openings), testing, vocabulary)
    return diversity([[question for question, _ in x.rounds] for x in said], asked_in(training))


def run(seed):
    settings = {"seed": seed, "steps": given.steps, "penalties": penalties}
    run_folder = RunFolder.begin(Path(f"_diversity/seed{seed}"), settings, progress_bar)
    pairs = pretrain(run_folder, corpus, len(vocabulary), given.steps, penalties)
    scores = {name: score(pair.eval()) for name, pair in pairs.items()}
    plain = scores["supervised"]
    return scores | {
        f"{name}, gain": {measure: scores[name][measure] - plain[measure] for measure in plain}
        for name in ("smooth", "diverse")
    }


print_scores([run(seed) for seed in given.seeds], as_json=False)
