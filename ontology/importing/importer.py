"""From a table of things to a domain: which columns are worth asking about, and in what form."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from gpdial.ontology.domain import NAME, NOTHING, UNKNOWN, Domain, Entity, normalise
from gpdial.ontology.pydial_format.cleaning import Table
from gpdial.ontology.words import DomainWords
from gpdial.support.errors import InputError

from .columns import Column, find_column, guess_name_column, label_of, read_columns
from .numbers import FEW_NUMBERS, range_of, read_numbers, thirds

MAX_SEARCHABLE = 30
LONGEST_VALUE = 60
_YES_NO = {"yes": "1", "y": "1", "true": "1", "1": "1", "no": "0", "n": "0", "false": "0", "0": "0"}
_PRICE = re.compile(r"price|\b(cost|fee|fare|rent)s?\b")


@dataclass(frozen=True)
class Choices:
    """What the user decides in place of the guesses. Columns go by their headings."""

    entity_type: str | None = None
    name_column: str | None = None
    searchable: Collection[str] | None = None
    ignored: Collection[str] = ()
    decimal: str | None = None


class Role(NamedTuple):
    """What became of a column."""

    heading: str
    slot: str
    use: str


class Imported(NamedTuple):
    domain: Domain
    roles: list[Role]
    rows_left_out: int


def import_table(table: Table, name: str, choices: Choices) -> Imported:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"A domain's name is letters and digits, such as Wines; {name!r} is not.")
    columns, source = read_columns(table), table.source
    if choices.name_column:
        naming = find_column(columns, choices.name_column, source)
    else:
        naming = guess_name_column(columns, source)
    wanted = {find_column(columns, heading, source).slot for heading in choices.searchable or ()}
    ignored = {find_column(columns, heading, source).slot for heading in choices.ignored}
    ignored |= {"id"} - wanted
    rows = _rows_to_keep(columns, naming)

    slots, roles = _Slots(naming.only(rows), columns, choices.decimal), []
    for column in (column.only(rows) for column in columns):
        if column.slot == naming.slot:
            slot, use = NAME, "names each thing"
        elif column.slot in ignored or not column.counts:
            slot, use = "", "left out"
        else:
            slot, use = slots.add(
                column, None if choices.searchable is None else column.slot in wanted
            )
        roles.append(Role(column.heading, slot, use))
    if len(slots.searched) == 1:
        raise InputError(
            f"No column of {source} has values that repeat, to search by. Name some with --slots."
        )
    domain = slots.domain(name, normalise(choices.entity_type or _singular(name)))
    return Imported(domain, roles, len(table.rows) - len(rows))


class _Slots:
    """A domain, as it is built up from columns."""

    def __init__(self, naming: Column, columns: list[Column], decimal: str | None) -> None:
        self.searched: dict[str, list[str]] = {}
        self._told: dict[str, list[str]] = {}
        self._words = DomainWords()
        self._taken = {column.slot for column in columns}
        self._decimal = decimal
        self._search_values(NAME, naming)

    def add(self, column: Column, search: bool | None) -> tuple[str, str]:
        """Gives the column's slot and its use. `search` is None unless the user has decided."""
        slot = f"other{column.slot}" if column.slot in (NAME, "id") else column.slot
        if (label := label_of(column.heading)) != slot:
            self._words.slots[slot] = {"label": label}
        role = None
        if search or (search is None and self._is_promising(column)):
            role = self._search(slot, column, forced=bool(search))
        if slot not in self.searched:
            cells = zip(column.cells, column.values)
            self._told[slot] = [UNKNOWN if value == UNKNOWN else cell for cell, value in cells]
        return role or (slot, "told when asked for")

    def domain(self, name: str, entity_type: str) -> Domain:
        columns = self.searched | self._told
        entities: list[Entity] = [dict(zip(columns, row)) for row in zip(*columns.values())]
        values = {slot: sorted(set(cells) - {UNKNOWN}) for slot, cells in self.searched.items()}
        constraint_slots = [slot for slot in values if slot != NAME]
        return Domain(
            name, entity_type, values, constraint_slots, list(columns), entities, self._words
        )

    def _is_promising(self, column: Column) -> bool:
        varied = len(column.counts) > 1 and 2 * column.counts.total() >= len(column.values)
        return varied and not column.is_detail and len(self.searched) <= MAX_SEARCHABLE

    def _search(self, slot: str, column: Column, forced: bool) -> tuple[str, str] | None:
        counts = column.counts
        if counts.keys() <= _YES_NO.keys():
            self.searched[slot] = [_YES_NO.get(value, UNKNOWN) for value in column.values]
            return slot, "searched: yes or no"
        prices = bool(_PRICE.search(label_of(column.heading)))
        numbers = read_numbers(list(counts), column.heading, self._decimal) or {}
        distinct = set(numbers.values())
        if len(distinct) > FEW_NUMBERS or (distinct and prices):
            serial = len(distinct) == len(column.values) == max(distinct) - min(distinct) + 1
            ranged = "pricerange" if prices and "pricerange" not in self._taken else f"{slot}range"
            spare = (serial and not prices) or (prices and ranged != "pricerange")
            if ranged not in self._taken and (forced or not spare):
                return ranged, self._search_ranges(ranged, column, numbers)
            if not forced:
                return None
        repeats = len(counts) <= max(0.6 * counts.total(), min(4, counts.total() - 1))
        if forced or (repeats and max(map(len, counts)) <= LONGEST_VALUE):
            return slot, self._search_values(slot, column)
        return None

    def _search_values(self, slot: str, column: Column) -> str:
        self.searched[slot], spellings = column.merged()
        self._words.spellings.update(spellings)
        values = sorted(set(self.searched[slot]) - {UNKNOWN})
        return (
            f"searched: {len(values)} values ({', '.join(values[:4])}{', ...' * (len(values) > 4)})"
        )

    def _search_ranges(self, slot: str, column: Column, numbers: dict[str, float]) -> str:
        prices = slot == "pricerange"
        bins = thirds([numbers[value] for value in column.counts.elements()], prices)
        bin_of = {value: range_of(number, bins) for value, number in numbers.items()}
        self.searched[slot] = [bin_of.get(value, UNKNOWN) for value in column.values]
        self._taken.add(slot)
        self._words.ranges[slot] = bins
        if not prices:
            self._words.slots[slot] = {"label": label_of(column.heading)}
        spans = [name + f" ({low:g} to {high:g})" * prices for name, (low, high) in bins.items()]
        strays = [value for value in column.counts if value not in numbers]
        unranged = (
            f'; {len(strays)} such as "{strays[0]}" are no number, so in no range' if strays else ""
        )
        return f"searched: {', '.join(spans)}{unranged}"


def _rows_to_keep(columns: list[Column], naming: Column) -> list[int]:
    """Rows that have a name and something else, once each."""
    if NOTHING in naming.counts:
        raise InputError(f'A row is named "{NOTHING}", which dialogue acts reserve. Rename it.')
    rows: dict[tuple[str, ...], int] = {}
    for row, values in enumerate(zip(*(column.values for column in columns))):
        if naming.values[row] not in (UNKNOWN, "total") and values.count(UNKNOWN) < len(values) - 1:
            rows.setdefault(values, row)
    if not rows:
        raise InputError(f"No row has both a name, under {naming.heading}, and something else.")
    return list(rows.values())


def _singular(name: str) -> str:
    """Each of the BoardGames is a "board game"."""
    plural = re.sub(r"(?<!mov)ies$", "y", label_of(name))
    return re.sub(r"(?<=ss|sh|ch)es$|(?<![su])s$", "", plural)
