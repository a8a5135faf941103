"""Which domain an utterance is about, going by each domain's own words."""

import re
from collections.abc import Mapping, Sequence

from gpdial.dialogue.acts import TYPE, Act
from gpdial.language.words import key
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError, nearest

from .lexicon import Lexicon
from .spans import ASKS, SLOT, THING, VALUE, Span

TOPIC_TRACKERS = ("keyword", "switch")
_COMMAND = re.compile(r"""\b(?:switch|domain)\(\s*["']?([^()"']*?)["']?\s*\)""", re.IGNORECASE)
_CLOSING = re.compile(
    r"\b(that(['’]?s| is| will be) (all|it|everything) (for|about|with|on)"
    r"|(i['’]?m |i am )?done with)"
    r" (?!now|today|tonight|me|us)(the |my |that )?\w+",
    re.IGNORECASE,
)
_AND_A = re.compile(r",? (and|plus)( also| then)? ", re.IGNORECASE)
_TYPE_WEIGHT, _TOPIC_WEIGHT = 10, 3  # against 1 for any other phrase of the domain


def commanded_domain(text: str, domains: Mapping[str, object]) -> tuple[str | None, str]:
    """The domain of a `switch("D")` or `domain(D)`, and the text without it."""
    found = _COMMAND.search(text)
    if not found:
        return None, text
    names = {name.lower(): name for name in domains}
    if found[1].lower() not in names:
        raise InputError(
            f"There is no domain {found[1]} in this dialogue. {nearest(found[1], domains)}"
        )
    return names[found[1].lower()], _COMMAND.sub(" ", text).strip()


def split_by_domain(
    text: str, lexicons: Mapping[str, Lexicon], current: str | None
) -> list[tuple[str, str | None]]:
    """Each domain that the text is about, with its part. Only "an X and a Y" has two."""
    text = _CLOSING.sub("ok ", text, 1)
    for link in _AND_A.finditer(text):
        parts = text[: link.start()], text[link.end() :]
        (first, end), (second, start) = (_named_thing(part, lexicons) for part in parts)
        if first and second and first != second:
            # In "a restaurant and a hotel in the north", the north goes with both.
            shared = "" if end else start
            return [(f"{parts[0]} {shared}", first), (parts[1], second)]
    domain = likeliest_domain(text, lexicons, current)
    others = [x for name, own in lexicons.items() if name != domain for x in own.nouns]
    if others:
        nouns = "|".join(map(re.escape, others))
        other = rf"\b(the|that|my|our) ({nouns})\b"
        text = re.sub(
            rf"\b(near|close to|next to|by) {other}", "in the same area", text, flags=re.I
        )
        text = re.sub(other, "", text, flags=re.I) if domain else text
    return [(text, domain)]


def _named_thing(text: str, lexicons: Mapping[str, Lexicon]) -> tuple[str | None, str]:
    """The one domain whose noun the text has, and the words after that noun."""
    found = []
    for name, lexicon in lexicons.items():
        spans = lexicon.spot(text)
        if places := [at for at, span in enumerate(spans) if span.sense(THING)]:
            after = [word for span in spans[places[0] + 1 :] for word in span.words if word != ","]
            found.append((name, " ".join(after)))
    return found[0] if len(found) == 1 else (None, "")


def likeliest_domain(text: str, lexicons: Mapping[str, Lexicon], current: str | None) -> str | None:
    """The current domain stays unless another knows more of the text. None if it is a toss-up."""
    scores = {}
    for name, lexicon in lexicons.items():
        spans = lexicon.spot(text)
        # "A restaurant near the hotel" is about the first thing named.
        scores[name] = sum(
            _weight(span, current in (None, name)) * (1 + 0.5 / at)
            for at, span in enumerate(spans, 1)
        )
        scores[name] += _TYPE_WEIGHT * 2 * (key(text) == key(name))
    best = max(scores.values())
    if current and scores[current] + 0.5 > best:
        return current
    leaders = [name for name, score in scores.items() if score + 0.2 > best]
    return leaders[0] if len(leaders) == 1 else current


def _weight(span: Span, staying: bool) -> int:
    if span.sense(THING):
        return _TYPE_WEIGHT
    if any(x.slot == NAME and x.is_clear_value for x in span.senses):
        return _TYPE_WEIGHT if len(span.words) > 1 else _TOPIC_WEIGHT
    if span.topic:
        return _TOPIC_WEIGHT
    # "Does it have parking?" is about the venue on offer, even if only another domain has parking.
    kinds = (VALUE, SLOT, ASKS) if staying else (VALUE,)
    return any(sense.kind in kinds and not sense.weak for sense in span.senses)


def domain_of_act(act: Act, domains: Sequence[Domain], current: str | None) -> str | None:
    """The current domain, unless another knows more of the act's slots and values."""
    if len(domains) == 1:
        return current

    def known(domain: Domain) -> int:
        return sum(
            (slot in domain.requestable)
            + (value in domain.position.get(slot, ()))
            + _TYPE_WEIGHT * ((slot, value) == (TYPE, domain.entity_type))
            for slot, value in act.items + act.excluded
        )

    best = max(domains, key=lambda domain: (known(domain), domain.name == current))
    return best.name if known(best) else current
