"""The optional `-words.json` beside a domain's rules, which is its owner's to write."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from string import Formatter
from typing import Any

from gpdial.ontology.columns.words import value_of
from gpdial.ontology.domain import Domain
from gpdial.ontology.fields import field_of
from gpdial.ontology.words import DomainWords
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_json
from gpdial.support.formats import DOMAIN_WORDS

_TEXTS, _LISTS = ("label", "question", "says", "yes", "no"), ("words", "asks")
PLACEHOLDERS = ("value", "Value", "a_value", "the_place")


def read_words(path: Path, domain: Domain, retired: Sequence[list[str]] = ()) -> DomainWords:
    """The domain's words with the file's over them. Words for `retired` things are ignored."""
    words = _read(path)
    for place, name, known in _mentioned(words, domain):
        if name not in known and [*place, name] not in retired:
            owner = place[0] if place else "the domain"
            raise InputError(f"{path}: {owner} has no {name}. {nearest(name, known, 30)}")
    for slot, *value in retired:
        for table in (words.synonyms, words.ranges) if value else ():
            table.get(slot, {}).pop(value[0], None)
        for entries in () if value else (words.slots, words.synonyms, words.ranges):
            entries.pop(slot, None)
    return domain.words.under(words)


def unknown_in_words(path: Path, domain: Domain) -> list[list[str]]:
    """Each slot, or slot and value, that the file speaks of and the domain lacks."""
    found = _mentioned(_read(path), domain)
    return [[*place, name] for place, name, known in found if name not in known]


def _mentioned(
    words: DomainWords, domain: Domain
) -> Iterator[tuple[list[str], str, Collection[str]]]:
    """Each name in the file, after its slot if it is a value, and the names that could be there."""
    slots = dict.fromkeys((*domain.requestable, *domain.values))
    yield from (([], slot, slots) for slot in words.slots | words.synonyms | words.ranges)
    tables: tuple[Mapping[str, Collection[str]], ...] = words.synonyms, words.ranges
    for slot, values in (item for table in tables for item in table.items() if item[0] in slots):
        known = known_values(domain, slot)
        yield from (([slot], value, known) for value in values)


def known_values(domain: Domain, slot: str) -> Collection[str]:
    """Those that may be given synonyms."""
    if listed := domain.position.get(slot):
        return listed
    column = domain.table.columns[slot]
    return column.values or set(map(value_of, column.texts))


def _read(path: Path) -> DomainWords:
    content = read_json(path)

    def expect(part: Any, kind: type, place: str, of: type | tuple[type, ...] = object) -> Any:
        members = part.values() if isinstance(part, dict) else part
        if not isinstance(part, kind) or not all(isinstance(member, of) for member in members):
            raise InputError(f"{path}: {place} has the wrong form. See docs/domains.md.")
        return part

    def known(names: Collection[str], choices: Collection[str], place: str) -> None:
        for name in names:
            if name not in choices:
                raise InputError(f"{path}: {place} has no {name}. {nearest(name, choices)}")

    DOMAIN_WORDS.check(expect(content, dict, "the file").pop("version", 1), path)
    known(content, list(DomainWords.__dataclass_fields__), "a words file")
    words = DomainWords(**content)
    expect(words.topic, list, "topic", str)
    expect(words.spellings, dict, "spellings", str)
    for name, kind in expect(words.booking, dict, "booking", str).items():
        field_of(name, kind)
    for slot, entry in expect(words.slots, dict, "slots", dict).items():
        known(entry, _TEXTS + _LISTS, "a slot's entry")
        for name, part in entry.items():
            expect(part, str if name in _TEXTS else list, f"{name} of {slot}", str)
        try:
            fields = [f for _, f, _, _ in Formatter().parse(entry.get("says", "")) if f is not None]
        except ValueError as error:
            raise InputError(f"{path}: says of {slot}: {error}.") from None
        known(fields, PLACEHOLDERS, "says")
    for by_value in expect(words.synonyms, dict, "synonyms", dict).values():
        for value, others in by_value.items():
            expect(others, list, f"synonyms of {value}", str)
    for by_value in expect(words.ranges, dict, "ranges", dict).values():
        for value, ends in by_value.items():
            pair = isinstance(ends, list) and len(ends) == 2
            expect(ends if pair else None, list, f"ranges of {value}", (int, float))
    return words
