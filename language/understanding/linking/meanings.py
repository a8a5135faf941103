"""The values and headings that are nearest in meaning to a phrase."""

from collections.abc import Iterator, Sequence

import numpy as np

from gpdial.language.glossary import slot_words
from gpdial.ontology.domain import Domain
from gpdial.support.encoder import Encoder

from .short_forms import values_of
from .targets import Target

MOST_VALUES = 2000  # of a column. More are names, which have no other words
LEAST, LEAST_IF_ASKED = 0.36, 0.25  # similarities below which no candidate was ever right


class Meanings:
    def __init__(self, encoder: Encoder, domain: Domain, listed: Sequence[Target]) -> None:
        self._encoder = encoder
        labels = {x: slot_words(domain, x.slot).label for x in listed}
        self._columns: list[tuple[Target, Sequence[str], slice]] = []
        bare, labelled = list[str](), list[str]()
        for target in listed:
            yes_no = target.slot in domain.yes_no_slots
            values = [""] if yes_no else values_of(target, domain)
            if 0 < len(values) <= MOST_VALUES:
                self._columns.append((target, values, slice(len(bare), len(bare) + len(values))))
                bare += [value.replace("_", " ") or labels[target] for value in values]
                labelled += [f"{value.replace('_', ' ')} {labels[target]}" for value in values]
        vectors = encoder.of_cells([*bare, *labelled, *labels.values()])
        self._bare, self._labelled, headings = np.split(vectors, [len(bare), 2 * len(bare)])
        self._headings = dict(zip(labels, headings))

    def nearest(
        self, phrases: Sequence[str], asked: str | None
    ) -> Iterator[tuple[int, Target, str, tuple[str, ...], float]]:
        """For a phrase's place and a column: its nearest value, features, and the similarity."""
        if not phrases or not self._columns:
            return
        vectors = self._encoder.of_phrases(phrases)
        bare, labelled = vectors @ self._bare.T, vectors @ self._labelled.T
        both = 0.7 * bare + 0.3 * labelled
        overall = both.max(1)
        for target, values, own in self._columns:
            tops = both[:, own].max(1)
            for at in np.flatnonzero(tops > (LEAST_IF_ASKED if target.slot == asked else LEAST)):
                row, top = both[at, own], float(tops[at])
                ranked = np.argsort(-row)
                second = row[ranked[1]] if len(row) > 1 else 0
                notes = (
                    *steps("similarity", top, 0.3, 0.9, 0.05),
                    *steps("lead", top - second, 0.02, 0.3, 0.04),
                    *steps("above the column", top - row.mean(), 0.05, 0.6, 0.07),
                    *steps(
                        "above the heading",
                        top - vectors[at] @ self._headings[target],
                        -0.2,
                        0.4,
                        0.07,
                    ),
                    *steps("below the best", tops.max() - top, 0.001, 0.25, 0.05),
                    *steps("below other columns", overall[at] - top, 0.001, 0.25, 0.08),
                )
                yield int(at), target, values[ranked[0]], notes, top


def steps(name: str, number: float, first: float, last: float, step: float) -> list[str]:
    """A number as binary features: one for each step that it has passed."""
    passed = int((min(number, last) - first) // step) + 1
    return [f"{name} {count}" for count in range(passed)]
