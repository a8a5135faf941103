"""What a domain's slots and entities are called, from its own words and from general English."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from gpdial.ontology.columns.column import Column, ColumnType
from gpdial.ontology.columns.units import unit_named
from gpdial.ontology.columns.words import comma_separated, heading_words
from gpdial.ontology.domain import Domain
from gpdial.ontology.fields import Field
from gpdial.ontology.table import NAME

from .words import COMMON, ENGLISH, key, name_parts

SLOT_KINDS = {name: kind for kind in ENGLISH["slots"] for name in comma_separated(kind["names"])}
_FILLERS = frozenset(ENGLISH["filler_parts"].split())
# Each word before a group's semicolon has all of the group's words as synonyms.
_ALIKE = {
    word: comma_separated(group.replace(";", ","))
    for group in ENGLISH["heading_synonyms"]
    for word in comma_separated(group.partition(";")[0])
}
_ROLES = {word: role for role, words in ENGLISH["role_headings"].items() for word in words.split()}
_VERBS = {"is": "is not", "has": "has no", "can": "cannot"}
_PARTICIPLES = dict.fromkeys(("allowed", "welcome"), "allow")
_PARTICIPLES |= dict.fromkeys(("included", "available", "provided"), "offer")
_QUALIFIERS = frozenset(ENGLISH["qualifiers"].split())
_ADJECTIVE = re.compile(ENGLISH["adjective"])


@dataclass(frozen=True)
class SlotWords:
    label: str  # "price range"
    own: list[str]  # the slot's name, whole
    related: list[str]  # other words for it, which give way to another slot's own
    asks: list[str]  # "how much"
    anything: list[str]  # "anywhere"
    question: str
    says: str  # "is in the {value} price range"; empty if English has no special way
    yes: str  # for a yes/no slot: "has parking"
    no: str


def slot_words(domain: Domain, slot: str) -> SlotWords:
    stated = domain.words.slots.get(slot, {})
    parts = stated["label"].split() if "label" in stated else list(name_parts(slot))
    kind = slot_kind(domain, slot)
    # An imported column is called what its heading calls it, unless that is not English.
    wording = kind | stated | ({"label": kind["label"]} if kind.get("relabel") else {})
    label = wording.get("label", " ".join(parts))
    yes, no = _predicates(parts)
    column = domain.table.columns.get(slot)
    nouns = column and all(x.islower() and not x.endswith("s") for x in column.texts)
    if "{a_value}" in kind.get("says", "") and not nouns:  # nothing "is a Boots"
        wording["says"] = stated.get("says", "")
    if slot in domain.yes_no_slots:
        label = re.sub(r"^(has|is|can) ", "", label)
        question = stated.get("question", f"Do you want one that {wording.get('yes', yes)}?")
    else:
        question = wording.get("question", _question(label, column))
    return SlotWords(
        label=label,
        own=[slot, label, " ".join(parts), *stated.get("words", [])],
        related=[*comma_separated(kind.get("words", "")), *_related(parts, column, domain)],
        asks=[*comma_separated(kind.get("asks", "")), *stated.get("asks", [])],
        anything=comma_separated(kind.get("anything", "")),
        question=question,
        says=wording.get("says", ""),
        yes=wording.get("yes", yes),
        no=wording.get("no", no),
    )


def _question(label: str, column: Column | None) -> str:
    if not column or column.type != ColumnType.NUMBER:
        return f"Which {label} would you like?"
    counted = label.removeprefix("number of ")
    if counted.endswith("s") and not column.unit:
        return f"How many {counted} would you like?"
    return f"What {label} would you like?"


def _related(parts: list[str], column: Column | None, domain: Domain) -> list[str]:
    """The telling words of a slot's name, their synonyms, and its unit."""
    words = [part.lower() for part in parts]
    core = [word for word in words if word not in (*_FILLERS, NAME)] or words
    singular = [word.removesuffix("s") for word in core if len(word) > 3]
    telling = [x for x in (*core, *singular) if x.isalpha() and x != domain.entity_type]
    alike = [x for y in words for x in _ALIKE.get(y) or _ALIKE.get(y.removesuffix("s"), [])]
    telling = [x for x in telling if len(x) > 1 and x not in COMMON]
    unit = [column.unit] if column and len(column.unit) > 1 and column.unit not in COMMON else []
    return [" ".join(core), *telling, *alike, *unit]


def slot_kind(domain: Domain, slot: str) -> dict[str, Any]:
    """What general English has for a slot of this name, if it suits the column."""
    label = domain.words.slots.get(slot, {}).get("label", slot)
    kind: dict[str, Any] = SLOT_KINDS.get(key(slot)) or SLOT_KINDS.get(key(label), {})
    column = domain.table.columns.get(slot)
    if not kind and column and column is domain.table.price:
        return {"asks": SLOT_KINDS["price"]["asks"], "words": SLOT_KINDS["price"]["words"]}
    return kind if not column or column.type in kind.get("types", column.type) else {}


def _predicates(parts: list[str]) -> tuple[str, str]:
    """What a thing does if a yes/no column says yes, and if it says no."""
    verb, rest = parts[0].lower() if parts else "", " ".join(parts[1:])
    if verb in _VERBS and rest:
        return f"{verb} {rest}", f"{_VERBS[verb]} {rest}"
    if verb in ENGLISH["heading_verbs"].split() and rest:
        return f"{verb} {rest}", f"does not {verb.removesuffix('s')} {rest}"
    whole = " ".join(parts)
    if len(parts) > 1 and (last := parts[-1].lower()) in _PARTICIPLES:  # "Pets allowed"
        verb, rest = _PARTICIPLES[last], " ".join(parts[:-1])
        return f"{verb}s {rest}", f"does not {verb} {rest}"
    verb = "is" if _ADJECTIVE.search(whole.lower()) else "has"
    return f"{verb} {whole}", f"{_VERBS[verb]} {whole}"


@cache
def label_words(heading: str) -> frozenset[str]:
    return frozenset(part for word in heading_words(heading) for part in (word, *name_parts(word)))


def specificity(column: Column) -> int:
    """How many words of its heading narrow what it is about."""
    return sum(word not in _QUALIFIERS for word in heading_words(column.heading))


@cache
def role_of(heading: str) -> str | None:
    """Whether a column is about where or when something goes "from", or "to"."""
    return next((_ROLES[word] for word in sorted(label_words(heading)) if word in _ROLES), None)


def degree_slot(domain: Domain, entry: Mapping[str, str]) -> str:
    """The column that a family of adjectives is about when no other is named."""
    columns = [
        x
        for x in domain.table.columns.values()
        if x.numbers is not None and x.type != ColumnType.WEEKDAY
    ]
    if entry.get("dimension") == "money" and (price := domain.table.price):
        return price.slot
    for word in entry.get("headings", "").split():
        # "Quick" is about a running time, and not a time of day.
        if having := [
            x for x in columns if word in label_words(x.heading) and x.type != ColumnType.TIME
        ]:
            return min(having, key=specificity).slot
    for kind in entry.get("types", "").split():
        if typed := [x for x in columns if x.type == kind]:
            return min(typed, key=lambda column: role_of(column.heading) == "to").slot
    measuring = (
        x.slot for x in columns if x.unit and unit_named(x.unit).dimension == entry.get("dimension")
    )
    return next(measuring, "")


@cache
def field_words(field: Field) -> frozenset[str]:
    """What people call a booking's field, as keys."""
    own = [word for word in heading_words(field.name) if word not in ("number", "of", "num", "no")]
    words = {
        x for word in own for x in (word, word.removesuffix("s"), f"{word}s", *_ALIKE.get(word, ()))
    }
    words |= {"day", "date"} if field.type in ("day", "date") and len(own) == 1 else set()
    return frozenset(map(key, words | {"".join(own)})) - {"in", "ins"}


def entity_noun(domain: Domain) -> str:
    nouns = {
        name: noun for thing in ENGLISH["things"] for name, noun in thing.get("noun", {}).items()
    }
    return str(nouns.get(domain.entity_type, domain.entity_type))


def topic_words(domain: Domain) -> list[str]:
    """What calls the domain up, apart from its type."""
    things = [
        x for x in ENGLISH["things"] if key(domain.entity_type) in comma_separated(x["types"])
    ]
    named = [
        x.removesuffix("s") for x in re.findall(r"[a-z]{4,}", " ".join(heading_words(domain.name)))
    ]
    return [
        *domain.words.topic,
        *named,
        *(word for x in things for word in comma_separated(x["words"])),
    ]
