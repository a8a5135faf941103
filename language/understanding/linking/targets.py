"""The columns and booking fields that words may fill, described without their own words."""

from dataclasses import dataclass, field

import numpy as np

from gpdial.language.glossary import field_words, label_words, role_of, specificity
from gpdial.language.understanding.measures import holds_years, is_money
from gpdial.language.understanding.spans import SLOT, Span
from gpdial.language.words import ENGLISH, FAMILIES
from gpdial.ontology.columns.column import Column, ColumnType
from gpdial.ontology.domain import MENTIONS, Domain
from gpdial.ontology.fields import Field
from gpdial.ontology.table import NAME

_SORTS = {sort: frozenset(words.split()) for sort, words in ENGLISH["heading_sorts"].items()}
_FIELD_TYPES = {"count": ColumnType.NUMBER, "day": ColumnType.WEEKDAY}


@dataclass(eq=False)
class Target:
    slot: str
    type: str
    heading: frozenset[str]  # its words
    traits: list[str]  # features that hold whatever is said
    column: Column | None = None
    kin: frozenset[str] = frozenset()  # all the colours, if it has some, and so on
    field_words: frozenset[str] = frozenset()
    role: str = ""  # "from" or "to", if another target is the other end
    slots: set[str] = field(default_factory=set)  # its own, and that of its bins
    twins: list["Target"] = field(default_factory=list)  # the other ends

    def is_named_by(self, span: Span) -> bool:
        for sense in span.senses:  # `any` is slower, and this runs for each column and word
            if sense.slot in self.slots and sense.kind == SLOT:
                return True
        return span.text in self.field_words


def find_targets(domain: Domain) -> dict[str, Target]:
    columns, price = domain.table.columns, domain.table.price
    targets = {slot: _of_column(x, domain, x is price) for slot, x in columns.items()}
    targets |= {x.slot: _of_field(x) for x in domain.fields}
    for slot in sorted({*domain.words.synonyms, NAME, MENTIONS} - targets.keys()):
        targets[slot] = Target(slot, ColumnType.TEXT, frozenset(), ["searched"])
    for slot, target in targets.items():
        target.slots = {slot, *(x for x, source in domain.binned.items() if source == slot)}
        alike = [x for x in targets.values() if _peers(x, target)]
        own = role_of(" ".join(target.heading))
        target.twins = [x for x in alike if own and role_of(" ".join(x.heading)) not in (None, own)]
        target.role = own if own and target.twins else ""
        sorts = [f"about {sort}" for sort, words in _SORTS.items() if words & target.heading]
        target.traits += [*sorts, f"type {target.type}", f"role {target.role}"]
        if target.type == ColumnType.NUMBER and not alike:
            target.traits.append("only numbers")
        elif slot == NAME:
            target.traits.append("name")
    return targets


def _peers(one: Target, other: Target) -> bool:
    """Whether the same words could be meant for either."""
    if one is other or one.type != other.type or bool(one.column) != bool(other.column):
        return False
    if one.column and other.column and one.type == ColumnType.CATEGORY:
        return not one.column.values.keys().isdisjoint(other.column.values)
    return True


def _of_column(column: Column, domain: Domain, is_main_price: bool) -> Target:
    """No trait, such as size, may identify the table: it would not carry over to a new one."""
    slot = column.slot
    traits = {"searched": any(slot in (x, domain.binned.get(x)) for x in domain.constraint_slots)}
    if column.type == ColumnType.NUMBER and column.numbers is not None:
        traits |= {
            "plain heading": specificity(column) == 1,
            "main price": is_main_price,
            "money": is_money(column),
            "years": holds_years(column),
            "has unit": bool(column.unit),
            "counts": column.span[1] <= 20 and not np.any(column.numbers % 1 > 0),
        }
    found = [trait for trait, holds in traits.items() if holds]
    kin = (x for x in FAMILIES if sum(word in column.values for word in x) > 1)
    heading = label_words(column.heading)
    return Target(slot, column.type, heading, found, column, frozenset().union(*kin))


def _of_field(own: Field) -> Target:
    traits = ["field", *(["counts"] if own.type == "count" else [])]
    kind = _FIELD_TYPES.get(own.type, own.type)
    return Target(own.slot, kind, label_words(own.name), traits, field_words=field_words(own))
