"""Words that point at the rows on show: the second one, the other, the red one, both."""

from collections.abc import Iterator

from .lexicon import SLOT, THING, VALUE, Span

_ORDINALS = {"first": "1", "former": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_ORDINALS |= {
    "last": "last",
    "latter": "last",
    "final": "last",
    "middle": "2",
    "top": "1",
    "bottom": "last",
}
_NUMBERED = {"1": "1", "one": "1", "2": "2", "two": "2", "3": "3", "three": "3"}
_NOUNS = ("one", "ones", "option", "choice", "result", "item", "suggestion", "place", "two")
_AFTER = (
    "",
    ",",
    "and",
    "or",
    "please",
    "is",
    "with",
    "to",
    "vs",
    "versus",
    "sounds",
    "looks",
    "have",
    "has",
    "cost",
    "for",
    "then",
    "instead",
    "will",
)
_AMONG = (
    "of these",
    "of those",
    "of them",
    "of the two",
    "of the three",
    "among these",
    "among those",
    "out of these",
)


def find_pointers(clause: list[Span], offered: bool) -> Iterator[tuple[str, set[int]]]:
    """Each as a value of the pseudo-slot `row`, with the places of its words."""
    words = [" ".join(span.words) for span in clause]

    def word(at: int) -> str:
        return words[at] if 0 <= at < len(words) else ""

    def is_noun(at: int) -> bool:
        return word(at) in _NOUNS or (at < len(words) and bool(clause[at].sense(THING)))

    for at, span in enumerate(clause):
        ordinal, end = _ORDINALS.get(word(at)), at + 1
        if word(at) in "12345" and word(end) in ("st", "nd", "rd", "th"):
            ordinal, end = word(at), end + 1
        if ordinal and not any(x.kind == VALUE and not x.weak for x in span.senses):
            plain = word(at) not in ("top", "bottom", "middle", "final") and (
                word(at - 1) in ("the", "and", "or", "compare") or len(clause) <= 2
            )
            if word(end) == "two" and ordinal == "1":
                yield from (("1", {at, end}), ("2", set()))
            elif is_noun(end):
                yield ordinal, set(range(at, end + 1))
            elif plain and (word(end) in _AFTER or clause[end].sense(SLOT)):
                yield ordinal, set(range(at, end))
        elif (
            word(at) in _NUMBERED
            and offered
            and not (end < len(clause) and clause[end].sense(SLOT))
        ):
            labelled = (
                word(at - 1) in ("number", "option", "no", "item", "choice")
                and word(at - 2) != "phone"
            )
            listing = all(
                x in _NUMBERED
                or x in ("and", "or", ",", "compare", "please", "book", "take", "with", "vs")
                for x in words
            )
            if labelled or (listing and (word(at).isdigit() or len(words) == 1)):
                yield _NUMBERED[word(at)], {at - labelled, at}
        elif (
            word(at) == "other"
            and word(at - 1) == "the"
            and word(end) not in ("ones", "options")
            and (is_noun(end) or word(end) in _AFTER)
        ):
            yield "other", {at} | ({end} if is_noun(end) else set())
        elif word(at) == "both" and offered and word(end) in (*_AFTER, "of", "ones"):
            yield "all", {at}
        elif word(at) in ("one", "ones") and offered and _describes(words, at):
            yield "shown", {at}
    if offered and any(phrase in " ".join(words) for phrase in _AMONG):
        yield "among", set()


def _describes(words: list[str], at: int) -> bool:
    """ "The red one" or "the one in Ely"; not "the cheapest one", which may be any row."""
    before = words[max(0, at - 4) : at]
    if "the" not in before or (
        before and before[-1] in (*_ORDINALS, "other", "next", "st", "nd", "rd", "previous")
    ):
        return False
    return not any(
        (word.endswith("est") and len(word) > 4) or word in ("best", "most", "least")
        for word in words[max(0, at - 4) :]
    )
