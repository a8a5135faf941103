"""Unknown words: a value that the table lacks, words of a text, or neither."""

from collections.abc import Iterator
from itertools import groupby

from gpdial.language.glossary import role_of, slot_kind
from gpdial.language.words import COMMON, EVERYDAY, FAMILIES, is_kin, stems
from gpdial.ontology.columns.column import ColumnType, search_words
from gpdial.ontology.domain import Domain

from .lexicon import DEGREE, SLOT, Span

_BEFORE_VERBS = ("need", "want", "like", "have", "trying", "looking", "hoping", "plan", "able")


def find_leftovers(clause: list[Span], used: set[int]) -> Iterator[range]:
    """Each run of words that say something and were not understood."""

    def is_left(at: int) -> bool:
        span, word = clause[at], clause[at].words[0]
        if (
            at in used
            or not word[0].isalnum()
            or any(x.kind != DEGREE and not x.weak for x in span.senses)
        ):
            return False
        if span.sense(DEGREE) and word not in COMMON:
            return word not in EVERYDAY
        return (
            len(word) > 1 and not span.topic and not any(x in COMMON for x in (word, *stems(word)))
        )

    for left, run in groupby(range(len(clause)), is_left):
        if left:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def lacking_value(
    clause: list[Span], run: range, asked: str | None, domain: Domain
) -> tuple[str, int | None] | None:
    """The slot that these words must be a value of, and the place of its word if it has one."""
    columns = domain.table.columns
    words = [word for at in run for word in clause[at].words]

    def takes_names(slot: str | None) -> bool:
        column = columns.get(slot or "")
        return bool(
            column
            and column.type in (ColumnType.CATEGORY, ColumnType.TAGS)
            and column.numbers is None
        )

    if len(words) > 2 or any(clause[at].sense(DEGREE) for at in run):
        return None
    for family in (x for x in FAMILIES if words[-1] in x):
        kin = {
            slot: len(family & x.values.keys()) for slot, x in columns.items() if takes_names(slot)
        }
        slot = (
            asked if asked and kin.get(asked, 0) > 1 else max(kin, key=kin.__getitem__, default="")
        )
        if kin.get(slot, 0) > 1:
            after = run.stop < len(clause) and any(x.slot == slot for x in clause[run.stop].senses)
            return slot, run.stop if after else None
    for at in (run.stop, run.start - 1):
        named = (
            [x.slot for x in clause[at].senses if x.kind == SLOT] if 0 <= at < len(clause) else []
        )
        if beside := next(filter(takes_names, named), None):
            return beside, at
    earlier, before = ["", "", *(span.words[-1] for span in clause[: run.start])][-2:]
    for slot in filter(takes_names, columns):  # "in Brixton", "to Paris"
        # Where the areas are north and south, a name after "in" is the town that they are all in.
        named_places = not any(map(is_kin, columns[slot].values))
        placed = slot_kind(domain, slot).get("says", "").startswith("is in {") and named_places
        going = before in ("from", "to") and earlier not in _BEFORE_VERBS
        if (before == "in" and placed) or (going and role_of(columns[slot].heading) == before):
            return slot, None
    short = len([span for span in clause if span.text != ","]) <= len(run) + 1
    return (asked, None) if asked and short and takes_names(asked) else None


def mentioned_form(word: str, domain: Domain) -> str | None:
    """The word, or its stem, if some row's text has it."""
    for form in (word, *stems(word)):
        wanted = search_words(form)
        if wanted and any(wanted <= column.word_index.keys() for column in domain.table.prose):
            return form
    return None
