"""MultiWOZ's tables as domains. Their headings are ConvLab's names for the slots."""

import importlib.util
import json
from pathlib import Path
from typing import Any, NamedTuple

from gpdial.ontology.domain import Domain
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.files.sheet import make_sheet
from gpdial.ontology.importing.importer import make_catalogue
from gpdial.ontology.importing.typed import type_sheet
from gpdial.support.errors import InputError
from gpdial.support.files import read_text

LEAVING, ARRIVING = "leave at", "arrive by"
_CONTACT = ("address", "postcode", "phone")
_KEYS = {
    "price range": "pricerange", "open hours": "openhours", "train id": "trainID",
    LEAVING: "leaveAt", ARRIVING: "arriveBy",
}  # fmt: skip


class Schema(NamedTuple):
    name: str
    asked: tuple[str, ...]
    told: tuple[str, ...]
    booking: str | None = None


SCHEMAS = {
    "attraction": Schema("name", ("area", "type"), ("entrance fee", "open hours", *_CONTACT)),
    "hospital": Schema("department", (), _CONTACT),
    "hotel": Schema(
        "name",
        ("area", "price range", "type", "stars", "parking", "internet"),
        _CONTACT,
        "people:count,day:day,stay:count",
    ),
    "police": Schema("name", (), _CONTACT),
    "restaurant": Schema(
        "name", ("area", "price range", "food"), _CONTACT, "people:count,day:day,time:time"
    ),
    "taxi": Schema("type", (), ("phone",)),
    "train": Schema(
        "train id",
        ("departure", "destination", "day", LEAVING, ARRIVING),
        ("duration", "price"),
        "people:count",
    ),
}


def load_domains(folder: str | Path | None = None) -> list[Domain]:
    """From a folder of `*_db.json`. By default, the one that ConvLab's evaluator reads."""
    if folder is None:
        found = importlib.util.find_spec("convlab")
        if not found or not found.origin:
            raise InputError("ConvLab is not on the path. Add its checkout, or give `tables`.")
        folder = Path(found.origin).parents[1] / "data/multiwoz/db"
    return [_domain(name, Path(folder, f"{name}_db.json")) for name in SCHEMAS]


def _domain(name: str, path: Path) -> Domain:
    schema = SCHEMAS[name]
    headings = [schema.name, *schema.asked, *schema.told]
    try:
        content = json.loads(read_text(path))
        records = [_taxi(content)] if name == "taxi" else content
        rows = [[record.get(_KEYS.get(x, x)) for x in headings] for record in records]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not one of MultiWOZ's tables: {error!r}.") from None
    choices = Choices(name, schema.name, schema.asked, booking=schema.booking)
    table, _ = type_sheet(make_sheet(str(path), headings, rows), choices)
    return make_catalogue(table, name, choices, str(path)).domain()


def _taxi(kinds: dict[str, Any]) -> dict[str, str]:
    """Its file lists colours and makes, and ConvLab makes up a number. This one is for fiction."""
    return {"type": f"{kinds['taxi_colors'][0]} {kinds['taxi_types'][0]}", "phone": "07700900000"}
