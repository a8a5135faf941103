"""A domain's own words, from the optional `-words.json` beside its rules."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Any

from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_json
from gpdial.support.formats import DOMAIN_WORDS

_TEXTS, _LISTS = ("label", "question", "says", "yes", "no"), ("words", "asks")
PLACEHOLDERS = ("value", "Value", "a_value", "the_place")


@dataclass(frozen=True)
class DomainWords:
    topic: list[str] = field(default_factory=list)
    slots: dict[str, dict[str, Any]] = field(default_factory=dict)
    synonyms: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by slot and value
    # The least and the most of each range.
    ranges: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    # How a value is written, by its normal form.
    spellings: dict[str, str] = field(default_factory=dict)


def read_words(
    path: Path, values: Mapping[str, Collection[str]], slots: Collection[str]
) -> DomainWords:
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
    wording = DomainWords(**content)
    expect(wording.topic, list, "topic", str)
    expect(wording.spellings, dict, "spellings", str)
    known(expect(wording.slots, dict, "slots", dict), slots, "the domain")
    for slot, entry in wording.slots.items():
        known(entry, _TEXTS + _LISTS, "a slot's entry")
        for name, part in entry.items():
            expect(part, str if name in _TEXTS else list, f"{name} of {slot}", str)
        try:
            fields = [f for _, f, _, _ in Formatter().parse(entry.get("says", "")) if f is not None]
        except ValueError as error:
            raise InputError(f"{path}: says of {slot}: {error}.") from None
        known(fields, PLACEHOLDERS, "says")
    for name, table, of in (
        ("synonyms", wording.synonyms, str),
        ("ranges", wording.ranges, (int, float)),
    ):
        known(expect(table, dict, name, dict), values, "the domain")
        for slot, by_value in table.items():
            known(by_value, values[slot], slot)
            for value, part in by_value.items():
                expect(
                    part if name == "synonyms" or len(part) == 2 else None,
                    list,
                    f"{name} of {value}",
                    of,
                )
    return wording
