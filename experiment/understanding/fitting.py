"""One network for each fold of subjects, and the confidence that their errors warrant."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from gpdial.language.understanding.linking.candidates import Match
from gpdial.language.understanding.linking.model import CORE, SEMANTIC, Model
from gpdial.language.understanding.linking.network import Features, Network
from gpdial.language.understanding.rules import Heard, RuleParser

from .corpus import FOLDS, Corpus, Turn
from .labels import is_right, label_candidates

LEAST_TABLES = 3  # that must have a feature, so that none is one domain's own
MOST_ALIKE = 40  # examples of one value of one table, so that a few do not outweigh the rest

log = logging.getLogger(__name__)


class Recipe(NamedTuple):
    hidden: int
    dropout: float
    steps: int
    penalty: float


RECIPES = {
    "value": Recipe(8, 0.05, 1500, 3e-4),
    "short": Recipe(8, 0.05, 1500, 3e-4),
    "everyday": Recipe(8, 0.05, 1200, 2e-4),
    "title": Recipe(8, 0.05, 1200, 3e-4),
    "number": Recipe(16, 0.02, 2500, 4e-5),
    "moment": Recipe(6, 0.05, 1000, 5e-4),
    "heading": Recipe(0, 0.1, 500, 5e-4),
    "lacking": Recipe(8, 0.05, 1200, 2e-4),
    "meaning": Recipe(6, 0.2, 1000, 5e-4),
}
OF_TURNS = Recipe(4, 0, 1000, 1e-4)


class Example(NamedTuple):
    corpus: Corpus
    features: Features
    label: bool


class Case(NamedTuple):
    corpus: Corpus
    parser: RuleParser
    turn: Turn
    heard: Heard


def fit(corpora: Sequence[Corpus], ranks: Mapping[str, int]) -> tuple[Model, list[Model]]:
    """The model to ship, and for each fold one that has seen none of its subjects' labels."""
    cases: list[Case] = []
    for corpus in corpora:
        parser = RuleParser(corpus.domain, model=Model(ranks, {}))
        cases += [Case(corpus, parser, x, parser.hear(x.text, x.question)) for x in corpus.turns]
    examples = _candidates(cases)
    log.info("Learning from %s turns.", f"{len(cases):,}")
    folds = [
        {name: _fitted(examples[name], fold, recipe) for name, recipe in RECIPES.items()}
        for fold in range(len(FOLDS))
    ]
    shipped = {name: Network.mean_of([fold[name] for fold in folds]) for name in RECIPES}
    for name, turns in _turns(cases, folds).items():
        shipped[name] = _fitted(turns, None, OF_TURNS)
        for fold, networks in enumerate(folds):
            networks[name] = _fitted(turns, fold, OF_TURNS)
    return Model(ranks, shipped), [Model(ranks, networks) for networks in folds]


def _candidates(cases: Sequence[Case]) -> dict[str, list[Example]]:
    alike = defaultdict(list)
    examples: dict[str, list[Example]] = defaultdict(list)
    for corpus, _, turn, heard in cases:
        for own, label in label_candidates(heard.utterance, turn, corpus).items():
            key = own.network, id(corpus), own.target.slot, own.value
            alike[key].append(Example(corpus, heard.utterance.features[own], label))
    for (name, *_), same in alike.items():
        capped = name not in ("number", "moment", "heading", "everyday") and len(same) > MOST_ALIKE
        examples[name] += Random(0).sample(same, MOST_ALIKE) if capped else same
    return examples


def _turns(
    cases: Sequence[Case], folds: Sequence[Mapping[str, Network]]
) -> dict[str, list[Example]]:
    """Each is read by the networks that have not seen its table, and so errs as in real use."""
    examples = defaultdict(list)
    for corpus, parser, turn, heard in (x for x in cases if x.corpus.calibrates):
        scores = heard.utterance.scores(folds[corpus.fold])
        spelt = {x: p for x, p in scores.items() if x.match != Match.MEANING}
        for name, own in ((CORE, spelt), (SEMANTIC, scores)):
            readings, features = parser.readings(heard, own)
            examples[name].append(Example(corpus, features, is_right(readings[0][0], turn, corpus)))
    return examples


def _fitted(examples: Iterable[Example], held_out: int | None, recipe: Recipe) -> Network:
    examples, tables = [x for x in examples if x.corpus.fold != held_out], defaultdict(set)
    for example in examples:
        for name in example.features:
            tables[name].add(example.corpus.domain.name)
    names = sorted(name for name, having in tables.items() if len(having) >= LEAST_TABLES)
    _, features, labels = zip(*examples)
    return Network.fitted(names, features, labels, *recipe, seed=held_out or 0)
