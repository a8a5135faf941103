"""The likeliest ways to give an utterance's words to slots."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from gpdial.language.understanding.lexicon import Lexicon
from gpdial.language.understanding.situation import Situation
from gpdial.language.understanding.spans import Span
from gpdial.language.words import SENTENCE_ENDS
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.units import MONEY
from gpdial.ontology.domain import Domain
from gpdial.support.encoder import Encoder

from .candidates import Candidate, CandidateFinder, Clause, Match
from .features import Describer
from .network import Network

MOST_READINGS = 4
UNLIKELY = 0.12  # beside the best reading, one that is less likely than this is left out
_BREAKS = ("but", "however", "though", "although", "just", "so", "because", "aslongas", "longas")

Links = frozenset[Candidate]


@dataclass
class Utterance:
    clauses: list[Clause]
    features: dict[Candidate, list[str]]

    def scores(self, networks: Mapping[str, Network]) -> dict[Candidate, float]:
        """For each candidate, the probability that its words fill its slot."""
        scores: dict[Candidate, float] = {}
        for name in dict.fromkeys(x.network for x in self.features):
            own = {x: features for x, features in self.features.items() if x.network == name}
            scores |= zip(own, networks[name].probabilities(list(own.values())))
        return scores


class Linker:
    def __init__(
        self, domain: Domain, lexicon: Lexicon, ranks: Mapping[str, int], encoder: Encoder | None
    ) -> None:
        self._finder, self._ranks = CandidateFinder(domain, lexicon, encoder), ranks

    def describe(self, text: str, spans: list[Span], situation: Situation) -> Utterance:
        clauses = [self._finder.find(x, situation) for x in _clauses(spans) if x]
        describer = Describer(text, clauses, situation, self._ranks)
        described = (zip(x.candidates, describer.describe(x)) for x in clauses)
        return Utterance(clauses, dict(chain.from_iterable(described)))


def likeliest_links(
    clauses: list[Clause], scores: Mapping[Candidate, float]
) -> list[tuple[Links, float]]:
    """Sets of candidates that share no word, with their probabilities, the likeliest first."""
    beam: list[tuple[Links, float]] = [(frozenset(), 1.0)]
    for clause in clauses:
        for options in _choices(clause, scores):
            grown = [(links | more, p * q) for links, p in beam for more, q in options]
            beam = sorted(grown, key=lambda scored: -scored[1])[:MOST_READINGS]
    return [(links, p) for links, p in beam if p >= UNLIKELY * beam[0][1]]


def _choices(
    clause: Clause, scores: Mapping[Candidate, float]
) -> Iterator[list[tuple[Links, float]]]:
    """The best candidate and those that overlap it are one choice, and so on with the rest."""
    scored = (x for x in clause.candidates if x in scores)
    waiting = [x for x in scored if scores[x] > 0.02 or _is_a_budget(x)]
    waiting.sort(key=lambda x: -scores[x])
    while waiting:
        best, rivals = waiting[0], dict[tuple[str, str], Candidate]()
        # A day may be a wish and a booking's detail at once.
        group = [x for x in waiting if x.overlaps(best) and x.is_detail == best.is_detail]
        waiting = [x for x in waiting if x not in group]
        for x in group:
            rivals.setdefault((x.target.slot, x.value), x)
        options, left = list[tuple[Links, float]](), 1.0
        # A value that no row has gets only the probability that those of the table leave.
        for lacking in (False, True):
            own = [x for x in rivals.values() if (x.match == Match.LACKING) == lacking]
            total = min(1, sum(scores[x] for x in own))
            if any(map(_is_unmistakable, own)):
                total = 1  # the networks only choose its column
            odds = {x: scores[x] / (1.0001 - scores[x]) for x in own}  # so that 0.99 beats 0.7
            options += [(frozenset([x]), left * total * odds[x] / sum(odds.values())) for x in own]
            left *= 1 - total
        yield [*options, (frozenset(), left)]


def _is_unmistakable(own: Candidate) -> bool:
    if own.amount:
        return own.amount.quantities[0].type != ColumnType.NUMBER or _is_a_budget(own)
    return own.network == "value" and own.match == Match.EXACT and bool(own.target.role)


def _is_a_budget(own: Candidate) -> bool:
    """ "Under £2" is about the price, however far it is from any row's."""
    if not own.amount or own.amount.sign[:1] not in ("<", ">"):
        return False
    first = own.amount.quantities[0]
    money = first.unit and first.unit.dimension == MONEY and not first.vague
    return bool(money and "main price" in own.target.traits)


def _clauses(spans: list[Span]) -> Iterator[list[Span]]:
    clause: list[Span] = []
    for span in spans:
        parting = span.text in SENTENCE_ENDS or span.text in _BREAKS
        if parting or (span.sense("question") and clause and clause[-1].text in (",", "and")):
            yield clause
            clause = []
        if not parting:
            clause.append(span)
    yield clause
