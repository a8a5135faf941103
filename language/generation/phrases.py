"""The small parts of replies: a row's title, a fact, a wish, an order."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import islice

from gpdial.language.glossary import entity_noun, role_of, slot_words
from gpdial.language.words import ENGLISH, name_parts
from gpdial.ontology.columns.column import IN_TIME, ColumnType
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.units import with_unit
from gpdial.ontology.columns.words import is_blank, value_of
from gpdial.ontology.conditions import AllOf, Between, values_in
from gpdial.ontology.domain import MENTIONS, Domain, members
from gpdial.ontology.facets import commonest_among
from gpdial.ontology.likeness import LIKE
from gpdial.ontology.ranking import Wish
from gpdial.ontology.table import NAME, bitset

_SMALL_WORDS = frozenset(("a", "an", "and", "at", "by", "de", "in", "of", "on", "the"))
_NEVER_CAPITAL = frozenset(ENGLISH["never_capital"].split())
_PLAIN_PLACES = frozenset(ENGLISH["plain_places"].split())
_BOUNDS = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
_BOUNDS_IN_TIME = {"<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}


def joined(phrases: Sequence[str], conjunction: str = "and") -> str:
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} {conjunction} {phrases[-1]}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def sentence(text: str, capital: bool = True) -> str:
    start = text[:1].upper() if capital else text[:1]
    return start + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def plural(noun: str) -> str:
    head, link, rest = noun.partition(" to ")  # places to stay
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return f"{head[:-1]}ies{link}{rest}"
    if head.endswith(("ss", "us", "x", "ch", "sh")):
        return f"{head}es{link}{rest}"
    return f"{head.removesuffix('s')}s{link}{rest}"


def is_or_are(label: str) -> str:
    return "are" if label.endswith("s") and not label.endswith(("ss", "us", "os")) else "is"


class Phrases:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.noun = domain, entity_noun(domain)
        self.words = {x: slot_words(domain, x) for x in (*domain.requestable, *domain.values)}
        self.title, self.cell = lru_cache(2**12)(self._title), lru_cache(2**14)(self._cell)
        self.value = lru_cache(2**12, typed=True)(self._value)
        self._remembered_wish = lru_cache(2**12, typed=True)(self._wish)
        self.commonest = lru_cache(min(256, domain.cache_size))(partial(commonest_among, domain))

    def label(self, slot: str) -> str:
        return self.words[slot].label if slot in self.words else "description"

    def written(self, value: str, capitals: bool = False) -> str:
        if value in self.domain.words.spellings:
            return self.domain.words.spellings[value]
        if not capitals or value in _NEVER_CAPITAL:
            return value
        first, *rest = value.split(" ")
        return " ".join(
            [first.capitalize(), *(w if w in _SMALL_WORDS else w.capitalize() for w in rest)]
        )

    def _value(self, slot: str, value: str) -> str:
        """A value or a condition, as the table would write it."""
        column = self.domain.table.columns.get(slot)
        if isinstance(value, Between):
            low, high = value.bounds[0], value.bounds[-1]
            if (low[0], high[0]) == (">=", "<="):
                return f"from {self.value(slot, low[1])} to {self.value(slot, high[1])}"
            forms = _BOUNDS_IN_TIME if column and column.type in IN_TIME else _BOUNDS
            return joined([forms[sign].format(self.value(slot, x)) for sign, x in value.bounds])
        if len(several := values_in(value)) > 1:
            conjunction = "and" if isinstance(value, AllOf) else "or"
            return joined([self.value(slot, x) for x in several], conjunction)
        if slot == MENTIONS and not column:
            return f"'{value}'"
        if slot == NAME:
            rows = self.domain.rows_with(NAME, value)
            return self.title(next(members(rows))) if rows else self.written(value, True)
        if column and column.type == ColumnType.NUMBER and slot not in self.domain.binned:
            number = column.number_of(value)
            return value if number is None else with_unit(number, column.unit)
        spelt = column.spelling(value) if column and column.type not in IN_TIME else None
        return self._capitalised(slot, spelt or value)

    def does(self, slot: str, value: str, text: str = "") -> str:
        """What a row with this value does: "is in the north". `text` is its cell."""
        if slot == NAME:
            return f"is called {self.value(slot, value)}"
        if slot not in self.words:
            return f"mentions {self.value(slot, value)}"
        words = self.words[slot]
        if self.is_yes_or_no(slot, value):
            return words.no if value == "0" else words.yes
        text = text or self.value(slot, value)
        if not words.says and text.isdigit() and name_parts(slot) == (plural(slot),):
            return f"has {text} {slot.removesuffix('s') if text == '1' else slot}"  # 3 stars
        if not words.says or isinstance(value, Between):
            return (
                f"has {with_article(words.label)} of {text}"
                if self._is_measured(slot)
                else f"has {text} as its {words.label}"
            )
        place = (
            f"the {text}"
            if set(text.lower().split()) <= _PLAIN_PLACES
            else self.written(text, text.islower())
        )
        return words.says.format(
            value=text, Value=text, a_value=with_article(text), the_place=place
        )

    def is_yes_or_no(self, slot: str, value: str) -> bool:
        named_so = name_parts(slot)[:1] in (("has",), ("is",), ("accepts",))
        return value in ("0", "1") and (slot in self.domain.yes_no_slots or named_so)

    def wish(self, wish: Wish) -> str:
        return self._remembered_wish(*wish)

    def _wish(self, slot: str, value: str, unwanted: bool) -> str:
        if self.is_yes_or_no(slot, value):
            return self.does(slot, "1" if (value == "1") != unwanted else "0").removeprefix("is ")
        text, no = self.value(slot, value), "not " if unwanted else ""
        if slot == NAME:
            return no + text
        if slot not in self.words:
            return f"{'does not mention' if unwanted else 'mentions'} {text}"
        label, column = self.label(slot), self.domain.table.columns.get(slot)
        if unwanted and value == "none":
            return f"has {label}"
        if column and role_of(column.heading) and label.lower() in ("from", "to"):
            return f"{no}{label} {text}"
        return f"{label}{'' if isinstance(value, Between) else ':'} {no}{text}"

    def wishes(self, wishes: Iterable[Wish], order: str = "") -> list[str]:
        return [*map(self.wish, wishes), *([f"{self.extreme(order)} first"] if order else [])]

    def extreme(self, order: str) -> str:
        """Such as "lowest price"."""
        if order.startswith(LIKE):
            return f'closest to "{order[1:]}"'
        slot = order.removeprefix("-")
        timed = self.domain.table.columns[slot].type in IN_TIME
        ends = ("earliest", "latest") if timed else ("lowest", "highest")
        return f"{ends[order != slot]} {self.label(slot)}"

    def _cell(self, row: int, slot: str) -> str | None:
        """As the table writes it, with the unit of its heading. None if it is blank."""
        columns = self.domain.table.columns
        column = columns.get(slot) or columns.get(self.domain.binned.get(slot, ""))
        if not column:
            return self.domain.entities[row].get(slot)
        text = " ".join(column.text(row).split())
        if not column.is_known(row):
            return None
        if column.members and text.startswith("["):  # a list, as a program wrote it
            return ", ".join(column.members[column.codes.item(row)])
        if column.unit and text[:1].isdigit() and text.replace(",", "").replace(".", "").isdigit():
            return with_unit(1, column.unit).replace("1", text, 1)
        return self._capitalised(slot, text)

    def yes_or_no(self, row: int, slot: str) -> str | None:
        """Such as "has parking", if the slot is of that kind and the cell is known."""
        column = self.domain.table.columns.get(slot)
        own = column.members[column.codes.item(row)] if column and column.members else ()
        return self.does(slot, own[0]) if own and self.is_yes_or_no(slot, own[0]) else None

    def brief(self, row: int, slots: Iterable[str]) -> str:
        """ "Blue Kettle (area: north; price: £12)"."""
        facts = [
            self.yes_or_no(row, x) or f"{self.label(x)}: {self.cell(row, x) or 'unknown'}"
            for x in slots
        ]
        facts = [fact.removeprefix("is ") for fact in facts]
        return f"{self.name(row)} ({'; '.join(facts)})" if facts else self.title(row)

    def told(self, row: int, slots: Iterable[str]) -> str:
        """The same in sentences."""
        title, qualities, details, unknown = self.title(row), [], [], []
        for slot in slots:
            text, label = self.cell(row, slot), self.label(slot)
            if quality := self.yes_or_no(row, slot):
                qualities.append(quality)
            elif text is None:
                unknown.append(label)
            elif (
                self.words[slot].says
                and slot in self.domain.values
                and slot in self.domain.table.columns
            ):
                qualities.append(self.does(slot, value_of(text), text))
            else:
                details.append((self.label(self._source(slot)), text))
        sentences = [sentence(f"{title} {joined(qualities)}", False)] if qualities else []
        said = [f"its {label} {is_or_are(label)} {text}" for label, text in details]
        if details and not qualities:
            said[0] = f"the {details[0][0]} of {title} {is_or_are(details[0][0])} {details[0][1]}"
        sentences += [sentence(joined(said))] if said else []
        sentences += [f"I don't know the {joined(unknown, 'or')} of {title}."] if unknown else []
        return " ".join(sentences) or f"How about {title}?"

    def name(self, row: int) -> str:
        column = self.domain.table.columns.get(NAME)
        if not column or is_blank(text := " ".join(column.text(row).split())):
            return f"{self.noun.capitalize()} #{self.domain.table.ids.item(row)}"
        return self.written(text, True) if text.islower() else text

    def _title(self, row: int) -> str:
        """A name that others share comes with a fact that tells this row from them."""
        columns, name = self.domain.table.columns, self.name(row)
        own = columns.get(NAME)
        if not own or not own.is_known(row) or own.counts[own.codes.item(row)] == 1:
            return name
        others = [
            x for x in islice(members(bitset(own.codes == own.codes.item(row))), 20) if x != row
        ]
        brief = [
            x
            for x in (*self.domain.constraint_slots, *columns)
            if x in columns and 0 < len(self.cell(row, x) or "") <= 40
        ]
        slot = min(
            brief,
            key=lambda x: sum(columns[x].text(row) == columns[x].text(y) for y in others),
            default=NAME,
        )
        return name if slot == NAME else self.brief(row, [slot])

    def _source(self, slot: str) -> str:
        return slot if slot in self.domain.table.columns else self.domain.binned.get(slot, slot)

    def _is_measured(self, slot: str) -> bool:
        column = self.domain.table.columns.get(slot)
        return bool(column and column.type == ColumnType.NUMBER)

    def _capitalised(self, slot: str, text: str) -> str:
        """PyDial's tables are all in lower case."""
        proper = text in WEEKDAYS or (slot in self.words and "{Value}" in self.words[slot].says)
        return self.written(text, proper) if text.islower() else text
