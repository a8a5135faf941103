"""Which candidates a turn's label bears out, and whether an act agrees with it."""

import math

from gpdial.dialogue.acts import Act
from gpdial.language.understanding.linking.candidates import Candidate, Clause, Match
from gpdial.language.understanding.linking.linker import Utterance
from gpdial.language.words import tokens
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType
from gpdial.ontology.conditions import AnyOf, Between, Condition, values_in
from gpdial.ontology.domain import DONTCARE

from .corpus import SAID, Corpus, Turn

_SPELT_OUT = (Match.EXACT, Match.MISSPELT, Match.INSIDE)
_NO_WISH = ("not", "indifferent", "unneeded", "question", "fallback")


def label_candidates(utterance: Utterance, turn: Turn, corpus: Corpus) -> dict[Candidate, bool]:
    """Where the label can tell. It gives values, and not the words that stood for them."""
    found = [(x, clause) for clause in utterance.clauses for x in clause.candidates]
    right, unsure = set[Candidate](), set[Candidate]()
    for slot, value in turn.wishes:
        own = [(x, clause) for x, clause in found if x.target.slot == slot]
        agreeing = [(x, clause) for x, clause in own if _agrees(x, value, clause)]
        if agreeing:
            best, home = max(agreeing, key=lambda pair: _directness(pair[0]))
            right |= {
                x
                for x, clause in agreeing
                if clause is home and x.overlaps(best) and x.value == best.value
            }
            unsure |= {x for x, _ in agreeing if x.match != Match.MEANING and x.value == best.value}
        if value != DONTCARE and all(x.match == Match.MEANING for x, _ in agreeing):
            unsure |= {x for x, _ in own if x.match == Match.LACKING}
    return {
        x: x in right
        for x, clause in found
        if x in right or not (x in unsure or _is_unlabelled(x, clause, right, corpus))
    }


def _agrees(own: Candidate, value: str, clause: Clause) -> bool:
    column = own.target.column
    if own.match == Match.HEADING:
        return True
    if value.startswith(SAID):
        words = " ".join(word for span in clause.spans[own.start : own.end] for word in span.words)
        return bool(own.amount) and f" {words} " in f" {' '.join(tokens(value))} "
    if own.amount and column and column.type != ColumnType.WEEKDAY:
        wanted, slack = column.number_of(value) or 0, 0.03 if column.unit else 0
        return any(math.isclose(wanted, x, rel_tol=slack) for x in own.numbers)
    return value in values_in(own.value)


def _directness(own: Candidate) -> tuple[float, ...]:
    indirect = own.match == Match.MEANING, own.match == Match.SHORT, isinstance(own.value, AnyOf)
    return *(not x for x in indirect), _is_plain(own), own.closeness


def _is_plain(own: Candidate) -> bool:
    return own.match in (*_SPELT_OUT, Match.HEADING) and not {"weak", "heading part"} & {*own.notes}


def _is_unlabelled(own: Candidate, clause: Clause, right: set[Candidate], corpus: Corpus) -> bool:
    """People's labels leave out some columns, and what is ruled out or only asked about."""
    rivals = [x for x in clause.candidates if x in right and x.overlaps(own)]
    if corpus.labelled is None or rivals:  # a day may be a wish and a booking's detail at once
        return own.network == "moment" and any(x.is_detail != own.is_detail for x in rivals)
    if own.target.slot in corpus.labelled:
        told = _is_plain(own) or "kin" in own.notes
        # They also leave out a wish that an earlier turn has stated.
        span, stated = clause.spans[own.start], any(x.target is own.target for x in right)
        repeated = own.match == Match.EXACT and own.target.type != ColumnType.TEXT and not stated
        repeated &= not span.topic
        return told and (repeated or any(x.sense(*_NO_WISH) for x in clause.spans))
    if own.amount:
        return own.amount.quantities[0].type != ColumnType.NUMBER
    telling = own.target.type != ColumnType.TEXT or " " in own.value or len(own.value) > 6
    return _is_plain(own) and own.match == Match.EXACT and telling


def is_right(act: Act, turn: Turn, corpus: Corpus) -> bool:
    """A bound counts by its number, which is all that a label gives."""
    columns = corpus.domain.table.columns
    if corpus.labelled is None:
        said = {slot for slot, value in act.items + act.excluded if value}
        slots = {*columns, *(x.slot for x in corpus.domain.fields)}
        return said & slots == {slot for slot, _ in turn.wishes}
    items = act.items if act.type != "confirm" else ()
    found = {slot: value for slot, value in items if value and slot in corpus.labelled}
    wanted = dict(turn.wishes)
    return found.keys() == wanted.keys() and all(
        _same(columns.get(slot), found[slot], value) for slot, value in wanted.items()
    )


def _same(column: Column | None, found: str, wanted: str) -> bool:
    if isinstance(found, Between) and len(found.bounds) == 1:
        found = found.bounds[0][1]
    if column and column.type in MEASURED and (number := column.number_of(wanted)) is not None:
        return not isinstance(found, Condition) and column.number_of(found) == number
    return found == wanted
