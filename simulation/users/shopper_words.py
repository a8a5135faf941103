"""A shopper's acts as sentences, from frames that the parser does not learn from."""

import tomllib
from pathlib import Path
from random import Random

from gpdial.dialogue.acts import ROW, Act
from gpdial.ontology.columns.column import IN_TIME, MEASURED
from gpdial.ontology.columns.units import with_unit
from gpdial.ontology.columns.words import heading_words
from gpdial.ontology.conditions import Between, values_in
from gpdial.ontology.domain import DONTCARE, MENTIONS, Domain
from gpdial.ontology.table import NAME
from gpdial.support.files import read_text

_SAY: dict[str, list[str]] = tomllib.loads(read_text(Path(__file__).with_suffix(".toml")))


def in_words(act: Act, domain: Domain, rng: Random) -> str:
    def say(kind: str, **parts: object) -> str:
        return rng.choice(_SAY[kind]).format(noun=domain.entity_type, **parts)

    def label(slot: str) -> str:
        column = domain.table.columns.get(domain.binned.get(slot, slot))
        return " ".join(heading_words(column.heading)) if column else slot

    def cell(slot: str, value: str) -> str:
        column = domain.table.columns.get(slot)
        if column and column.type in MEASURED:
            return with_unit(column.number_of(value) or 0, column.unit) if column.unit else value
        return (column and column.spelling(value)) or value

    def wish(slot: str, value: str, unwanted: bool) -> str:
        kind = domain.table.columns[slot].type if slot in domain.table.columns else None
        if value == DONTCARE or slot in domain.yes_no_slots:
            return say({"0": "without", "1": "with"}.get(value, "any"), label=label(slot))
        if isinstance(value, Between):
            sign, bound = value.bounds[0]
            way = (
                ("until" if kind in IN_TIME else "most")
                if "<" in sign
                else ("since" if kind in IN_TIME else "least")
            )
            return say(way, label=label(slot), value=cell(slot, bound))
        said = " or ".join(cell(slot, x) for x in values_in(value))
        frames = "mentions" if slot == MENTIONS else "number" if kind in MEASURED else "value"
        return say("not" if unwanted else frames, label=label(slot), value=said)

    fields = {x.slot: x for x in domain.fields}
    row = dict(act.items).get(NAME) or _SAY["places"][int(dict(act.items).get(ROW) or 0)]
    wishes = [wish(s, v, False) for s, v in act.items if v and s not in (ROW, NAME, *fields)]
    wishes += [wish(slot, value, True) for slot, value in act.excluded]
    details = [
        say(
            "count" if fields[slot].type == "count" else "detail",
            label=fields[slot].label,
            value=value,
        )
        for slot, value in act.items
        if slot in fields
    ]
    asked = " and ".join(label(slot) for slot, value in act.items if value is None)
    kind = act.type if act.type in _SAY else "null"
    return say(kind, row=row, asked=asked, said=rng.choice(_SAY["and"]).join(wishes + details))
