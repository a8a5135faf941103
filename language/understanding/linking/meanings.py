"""The values and headings that are nearest in meaning to a phrase."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpdial.language.glossary import slot_words
from gpdial.ontology.domain import Domain
from gpdial.support.encoder import Encoder, Vectors

from .short_forms import values_of
from .targets import Target

MOST_VALUES = 2000  # of a column. More are names, which have no other words
LEAST, LEAST_IF_ASKED = 0.37, 0.28  # cosines under which a candidate is hardly ever right
MOST_PAIRS = 10  # of a phrase and a column in one clause, as each has to be encoded


class _Column(NamedTuple):
    target: Target
    label: str
    values: Sequence[str]
    bare: Vectors  # of each value
    framed: Vectors  # of each value followed by the label
    heading: Vectors


class Meaning(NamedTuple):
    phrase: int  # its place among those given
    target: Target
    value: str
    features: tuple[str, ...]
    closeness: float


class Meanings:
    def __init__(self, encoder: Encoder, domain: Domain, listed: Sequence[Target]) -> None:
        self._encoder, self._columns = encoder, list[_Column]()
        for target in listed:
            label = slot_words(domain, target.slot).label
            values = [""] if target.slot in domain.yes_no_slots else values_of(target, domain)
            if 0 < len(values) <= MOST_VALUES:
                words = [value.replace("_", " ") for value in values]
                texts = [*(x or label for x in words), *(f"{x} {label}" for x in words), label]
                bare, framed, heading = np.split(encoder.of_cells(texts), [len(words), -1])
                self._columns.append(_Column(target, label, values, bare, framed, heading[0]))

    def nearest(self, phrases: Sequence[str], asked: str | None) -> Iterator[Meaning]:
        """ "Funny" is little nearer to "comedy" than "bored" is, but "funny genre" is."""
        vectors, pairs = self._encoder.of_phrases(phrases), []
        for column in self._columns if phrases else ():
            least = LEAST_IF_ASKED if column.target.slot == asked else LEAST
            cosines = vectors @ column.bare.T
            margins = cosines.max(1) - least
            pairs += [
                (margins[at], at, column, cosines[at])
                for at in range(len(phrases))
                if margins[at] > 0
            ]
        pairs = sorted(pairs, key=lambda pair: -pair[0])[:MOST_PAIRS]
        framed = self._encoder.of_phrases([f"{phrases[at]} {x.label}" for _, at, x, _ in pairs])
        for (_, at, column, bare), vector in zip(pairs, framed):
            both = (bare + (within := column.framed @ vector)) / 2
            best = int(both.argmax())
            rivals = (own.max() for _, other, _, own in pairs if other == at)
            features = (
                *steps("similarity", bare[best], 0.3, 0.9, 0.05),
                *steps("framed", within[best], 0.6, 0.95, 0.04),
                *steps("lead", _lead(bare, best), 0.02, 0.3, 0.04),
                *steps("framed lead", _lead(within, best), 0.01, 0.25, 0.03),
                *steps("above the column", both[best] - both.mean(), 0.05, 0.5, 0.05),
                *steps(
                    "above the heading", bare[best] - vectors[at] @ column.heading, -0.2, 0.4, 0.07
                ),
                *steps("below other columns", max(rivals) - bare.max(), 0.001, 0.25, 0.08),
            )
            yield Meaning(at, column.target, column.values[best], features, float(both[best]))


def _lead(cosines: Vectors, best: int) -> float:
    return (
        float(cosines[best] - np.delete(cosines, best).max(initial=-1)) if len(cosines) > 1 else 0
    )


def steps(name: str, number: float, first: float, last: float, step: float) -> list[str]:
    """A number as binary features: one for each step that it has passed."""
    passed = int((min(number, last) - first) // step) + 1
    return [f"{name} {count}" for count in range(passed)]
