"""From a table of things to a domain: which column names them, and which are worth asking about."""

import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from ..errors import InputError, nearest
from .cleaning import Table
from .domain import DONTCARE, NAME, NOTHING, UNKNOWN, Domain, Entity, normalise
from .numbers import read_numbers, thirds
from .wording import Wording

MAX_SEARCHABLE = 30
FEW_NUMBERS = 8  # distinct numbers that are searched as they are, such as stars
_BLANK = frozenset(("", "-", "?", "n/a", "na", "#n/a", "null", "nan", "unknown", UNKNOWN, DONTCARE))
_YES_NO = dict.fromkeys(("yes", "y", "true", "1"), "1") | dict.fromkeys(("no", "n", "false", "0"), "0")
_PRICE = re.compile(r"price|cost|fee|fare|rent")
_DETAIL = re.compile(
    r"^(id|no|sku|isbn|code|lat|lon|lng|notes?|comments?)$|phone|tel$|zip|post(al)?code|addr|mail|url|web"
    r"|descr|intro|itude"
)
_RENAMED = {"type": "kind", "count": "quantity", "option": "choice", "method": "technique", "task": "job",
            "requested": "wanted", "venue": "place", "other": "extra", "more": "further"}  # fmt: skip


@dataclass(frozen=True)
class Choices:
    """What the user decides in place of the guesses. Columns go by their headings."""

    entity_type: str | None = None
    name_column: str | None = None
    searchable: Collection[str] | None = None
    ignored: Collection[str] = ()
    decimal: str | None = None


class Role(NamedTuple):
    heading: str
    slot: str
    use: str


@dataclass
class _Column:
    heading: str
    slot: str
    cells: list[str]  # as written, without stray spaces
    values: list[str] = field(init=False)  # normalised, and UNKNOWN where blank

    def __post_init__(self) -> None:
        self.values = list(map(cache(_value), self.cells))
        self.counts = Counter(value for value in self.values if value != UNKNOWN)


def import_table(table: Table, name: str, choices: Choices) -> tuple[Domain, list[Role], list[str]]:
    """The domain, what became of each column, and notes on what was left out."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"A domain's name is letters and digits, such as Wines; {name!r} is not.")
    columns = _columns(table)
    find = lambda heading: _find(columns, heading, table.source)  # noqa: E731
    ignored = [find(heading) for heading in choices.ignored]
    naming = find(choices.name_column) if choices.name_column else _name_column(columns, table.source)
    wanted = None if choices.searchable is None else [find(heading).slot for heading in choices.searchable]
    rows, notes = _rows_to_keep(columns, naming)
    columns = [_Column(c.heading, c.slot, [c.cells[row] for row in rows]) for c in columns]

    cells: dict[str, list[str]] = {}
    searchable: dict[str, list[str]] = {}
    words, roles = Wording(), []
    taken = {column.slot for column in columns}
    for column in columns:
        slot = column.slot
        if slot == naming.slot:
            searchable[NAME] = _spell(column, words)
            roles.append(Role(column.heading, NAME, "names each thing"))
            continue
        if slot in [c.slot for c in ignored] or not column.counts or (slot == "id" and slot not in (wanted or ())):
            roles.append(Role(column.heading, "", "left out"))
            continue
        if slot in (NAME, "id"):
            slot = f"other{slot}"
        may_search = len(searchable) <= MAX_SEARCHABLE and not _DETAIL.search(slot) and len(column.counts) > 1
        may_search = may_search and 2 * column.counts.total() >= len(rows) if wanted is None else column.slot in wanted
        words.slots[slot] = {"label": _label(column.heading)} if _label(column.heading) != slot else {}
        use = may_search and _make_searchable(column, slot, taken, wanted is not None, choices.decimal, words)
        if use:
            searchable[use[0]] = use[1]
        if slot not in searchable:
            cells[slot] = [UNKNOWN if v == UNKNOWN else c for c, v in zip(column.cells, column.values)]
        roles.append(Role(column.heading, use[0] if use else slot, use[2] if use else "told when asked for"))

    constraint_slots = [slot for slot in searchable if slot != NAME]
    if not constraint_slots:
        raise InputError(
            f"No column of {table.source} has values that repeat, to search by. "
            "Name some with --slots."
        )
    everything = {NAME: searchable[NAME]} | searchable | cells
    entities: list[Entity] = [dict(zip(everything, row)) for row in zip(*everything.values())]
    values = {slot: sorted(set(column) - {UNKNOWN}) for slot, column in searchable.items()}
    words = replace(words, slots={slot: entry for slot, entry in words.slots.items() if entry})
    entity_type = normalise(choices.entity_type or _singular(name))
    return Domain(name, entity_type, values, constraint_slots, list(everything), entities, words), roles, notes


def _make_searchable(
    column: _Column, slot: str, taken: set[str], forced: bool, decimal: str | None, words: Wording
) -> tuple[str, list[str], str] | None:
    """The slot to search by, its cells, and a description. None if the column does not suit."""
    counts = column.counts
    if counts.keys() <= _YES_NO.keys():
        return slot, [_YES_NO.get(value, UNKNOWN) for value in column.values], "searched: yes or no"
    numbers = read_numbers(list(counts), column.heading, decimal)
    prices = bool(_PRICE.search(slot))
    ranged = "pricerange" if prices else f"{slot}range"
    if numbers and (len(set(numbers.values())) > FEW_NUMBERS or prices) and ranged not in taken:
        if not forced and not prices and _is_serial(numbers.values(), len(column.values)):
            return None
        taken.add(ranged)
        bins = words.ranges[ranged] = thirds([numbers[value] for value in counts.elements()], prices)
        if not prices:
            words.slots[ranged] = {"label": _label(column.heading)}
        bin_of = {v: next(name for name, (_, most) in bins.items() if n <= most) for v, n in numbers.items()}
        spans = [f"{name} ({low:g} to {high:g})" if prices else name for name, (low, high) in bins.items()]
        return ranged, [bin_of.get(value, UNKNOWN) for value in column.values], f"searched: {', '.join(spans)}"
    repeats = len(counts) <= max(0.6 * counts.total(), min(4, counts.total() - 1))
    if not forced and (not repeats or max(map(len, counts)) > 60 or (numbers and prices)):
        return None
    shown = ", ".join(value for value, _ in counts.most_common(4)) + ", ..." * (len(counts) > 4)
    return slot, _spell(column, words), f"searched: {len(counts)} values ({shown})"


def _columns(table: Table) -> list[_Column]:
    if not table.rows:
        raise InputError(f"{table.source} has no rows under its header.")
    columns: dict[str, _Column] = {}
    for place, (heading, cells) in enumerate(zip(table.columns, zip(*table.rows)), 1):
        tidy = [" ".join(unicodedata.normalize("NFC", cell).split()) if cell else "" for cell in cells]
        if not heading.strip() and (not any(tidy) or (place == 1 and all(map(str.isdigit, tidy)))):
            continue  # a spacer, or the row numbers that pandas writes
        slot = _slot_name(heading) or f"column{place}"
        if slot in columns:
            raise InputError(f"{table.source} has two columns called {heading or slot}. Rename one.")
        columns[slot] = _Column(" ".join(heading.split()) or slot, slot, tidy)
    return list(columns.values())


def _slot_name(heading: str) -> str:
    """Letters and digits only, since PyDial splits names at `_` and puts them in SQL bare."""
    letters = unicodedata.normalize("NFKD", re.sub(r"\(.*\)|\[.*\]", "", heading)).lower()
    slot = "".join(letter for letter in letters if letter.isalnum())
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"SELECT {slot} FROM (SELECT 1 AS {slot})")  # only letters and digits
        except sqlite3.Error:
            return slot and (f"the{slot}" if slot[0].isdigit() else f"{slot}value")
    return _RENAMED.get(slot, slot)


def _label(heading: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|\(.*\)|\[.*\]|[?:*]", " ", heading)
    return " ".join(words.lower().split()) or heading


def _value(cell: str) -> str:
    """PyDial's acts cannot carry a double quote, and its queries choke on one."""
    value = normalise(re.sub(r'(?<=\d)"', " inch", cell).replace('"', ""))
    return UNKNOWN if value in _BLANK else value


def _spell(column: _Column, words: Wording) -> list[str]:
    """The column's values, with those that differ only in accents made one. Notes their spelling."""
    usual: dict[str, str] = {}
    for value, _ in column.counts.most_common():
        usual.setdefault(_unaccented(value), value)
    merged = {value: usual[_unaccented(value)] for value in column.counts}
    for (cell, value), _ in reversed(Counter(zip(column.cells, column.values)).most_common()):
        if cell == value or (cell.isupper() and len(cell) > 4):
            words.spellings.pop(value, None)
        elif merged.get(value) == value:
            words.spellings[value] = cell
    return [merged.get(value, UNKNOWN) for value in column.values]


def _unaccented(value: str) -> str:
    return value if value.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", value))


def _find(columns: list[_Column], heading: str, source: str) -> _Column:
    for column in columns:
        if column.slot == _slot_name(heading):
            return column
    raise InputError(f"{source} has no column {heading}. {nearest(heading, [c.heading for c in columns])}")


def _name_column(columns: list[_Column], source: str) -> _Column:
    """One that says so; else the first that is nearly unique and reads like names."""

    def suits(column: _Column) -> tuple[bool, ...]:
        unique = len(column.counts) >= 0.8 * len(column.values)
        wordy = sum(any(map(str.isalpha, value)) and len(value) < 80 for value in column.counts)
        titled = column.slot == "title" or column.slot.endswith(NAME)
        plain = not _DETAIL.search(column.slot) and not column.slot.endswith("id")
        return column.slot == NAME, unique and titled, unique and plain and wordy > len(column.counts) / 2, unique and wordy > 0, column.slot.endswith("id")

    best = max(columns, key=suits)
    if not any(suits(best)):
        raise InputError(f"No column of {source} looks like names. Choose one with --name-column.")
    return best


def _rows_to_keep(columns: list[_Column], naming: _Column) -> tuple[list[int], list[str]]:
    """Rows that have a name and something else, once each."""
    if reserved := {NOTHING} & naming.counts.keys():
        raise InputError(f'A row is named "{reserved.pop()}", which dialogue acts reserve. Rename it.')
    rows: dict[tuple[str, ...], int] = {}
    for row, values in enumerate(zip(*(column.values for column in columns))):
        name = naming.values[row]
        if name not in (UNKNOWN, "total") and values.count(UNKNOWN) < len(values) - 1:
            rows.setdefault(values, row)
    if not rows:
        raise InputError(f"No row has both a name, in the column {naming.heading}, and something else.")
    dropped = len(naming.values) - len(rows)
    notes = [f"Left out {dropped} rows that were repeats, totals, or lacked a name or all else."] * bool(dropped)
    return list(rows.values()), notes


def _is_serial(numbers: Collection[float], rows: int) -> bool:
    return len(numbers) == rows and max(numbers) - min(numbers) == rows - 1


def _singular(name: str) -> str:
    """ "BoardGames" are each a "board game"."""
    return re.sub(r"(?<=ss|sh|ch)es$|(?<![su])s$", "", re.sub(r"(?<!mov)ies$", "y", _label(name)))
