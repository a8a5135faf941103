"""Which domain an utterance is about, going by each domain's own words."""

import re
from collections.abc import Mapping, Sequence

from gpdial.dialogue.acts import TYPE, Act
from gpdial.language.words import key
from gpdial.ontology.domain import Domain
from gpdial.support.errors import InputError, nearest

from .lexicon import ASKS, SLOT, THING, VALUE, Lexicon, Span

TOPIC_TRACKERS = ("keyword", "switch")
_COMMAND = re.compile(r"""\b(?:switch|domain)\(\s*["']?([^()"']*?)["']?\s*\)""", re.IGNORECASE)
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


def likeliest_domain(text: str, lexicons: Mapping[str, Lexicon], current: str | None) -> str | None:
    """The current domain stays unless another knows more of the text. None if it is a toss-up."""
    scores = {}
    for name, lexicon in lexicons.items():
        spans = lexicon.spot(text)
        # "A restaurant near the hotel" is about the first thing named.
        scores[name] = sum(
            _weight(span, lexicon, current in (None, name)) * (1 + 0.5 / at)
            for at, span in enumerate(spans, 1)
        )
        scores[name] += _TYPE_WEIGHT * 2 * (key(text) == key(name))
    best = max(scores.values())
    if current and scores[current] + 0.5 > best:
        return current
    leaders = [name for name, score in scores.items() if score + 0.2 > best]
    return leaders[0] if len(leaders) == 1 else current


def _weight(span: Span, lexicon: Lexicon, staying: bool) -> int:
    if span.sense(THING):
        return _TYPE_WEIGHT
    if span.text in lexicon.topics:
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
