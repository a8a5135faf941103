"""Words that point at the rows on show: the second one, the other, the red one, both."""

import re
from collections.abc import Iterator

from gpdial.language.words import ENGLISH

from .spans import DEGREE, SLOT, THING, Span

_ORDINALS = {"first": "1", "former": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_ORDINALS |= {"last": "last", "latter": "last"}
_WITH_NOUN = {"final": "last", "middle": "2", "top": "1", "bottom": "last"}
_PLACING = (*_ORDINALS, *_WITH_NOUN, "other", "next", "st", "nd", "rd", "number")
_NUMBERED = {"1": "1", "one": "1", "2": "2", "two": "2", "3": "3", "three": "3"}
_NOUNS, _AFTER, _LISTING, _LABELS = (
    frozenset(ENGLISH["pointing"][x].split()) for x in ("nouns", "after", "listing", "labels")
)
_AMONG = re.compile(r"(?<!none )(?<!neither )\b(of|among) (these|those|them|the two|the three)\b")


def find_pointers(clause: list[Span], offered: bool) -> Iterator[tuple[str, set[int]]]:
    """Each as a value of the pseudo-slot `row`, with the places of its words."""
    words = [" ".join(span.words) for span in clause]
    for at, word in enumerate(words):
        before = clause[at - 1].words[-1] if at else ""
        suffixed = word.isdigit() and words[at + 1 : at + 2] in (["st"], ["nd"], ["rd"], ["th"])
        end = at + 2 if suffixed else at + 1
        following = clause[end] if end < len(clause) else None
        noun = bool(following and (following.words[0] in _NOUNS or following.sense(THING)))
        slot = bool(following and following.sense(SLOT))
        ends = not following or following.words[0] in _AFTER
        ordinal = _ORDINALS.get(word) or _WITH_NOUN.get(word)
        if suffixed and word in _ORDINALS.values():
            ordinal = word
        valued = clause[at].has_clear_value
        if at and clause[at - 1].sense(DEGREE):  # "newest first"
            ordinal = None
        if ordinal and (not valued or words[end : end + 1] == ["one"]):
            plain = word not in _WITH_NOUN and (
                before in ("the", "and", "or", "compare") or len(clause) <= 2
            )
            if ordinal == "1" and words[end : end + 1] == ["two"]:
                yield from (("1", {at}), ("2", {end}))
            elif noun or (plain and (ends or slot)):
                yield ordinal, set(range(at, end + noun))
        elif (
            word == "other"
            and before == "the"
            and (ends or (noun and not words[end].endswith("s")))
        ):
            yield "other", set(range(at, end + noun))
        elif not offered:
            continue
        elif word == "next one" and before == "the":
            yield "next", {at}
        elif word in ("one", "ones") and _describes(words, at):
            yield "shown", {at}
        elif word in _NUMBERED and not slot:
            labelled = before in _LABELS and words[at - 2 : at - 1] != ["phone"]
            listing = all(x in _NUMBERED or x in _LISTING for x in words)
            if labelled or (listing and (word.isdigit() or len(words) == 1)):
                yield _NUMBERED[word], {at - labelled, at}
        elif word == "both" and (ends or words[end] in ("of", "ones", "of them")):
            yield "all", {at}
    if offered and _AMONG.search(" ".join(words)):
        yield "among", set()


def _describes(words: list[str], at: int) -> bool:
    """ "The red one" or "the one in Ely"; not "the cheapest one", which may be any row."""
    near = " ".join(words[max(0, at - 4) : at]).split()
    if "the" not in near or near[-1] in _PLACING:
        return False
    return not any(
        (word.endswith("est") and len(word) > 4) or word in ("best", "most", "least")
        for word in (*near, *words[at:])
    )
