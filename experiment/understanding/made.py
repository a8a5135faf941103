"""Synthetic turns about a table, from the frames in `made.toml`."""

import re
from collections.abc import Iterable, Iterator
from random import Random

from gpdial.dialogue.acts import HELLO, Act
from gpdial.language.glossary import label_words, role_of, slot_words, specificity
from gpdial.language.understanding.measures import holds_years
from gpdial.language.words import COMMON, ENGLISH, FAMILIES
from gpdial.ontology.columns.column import IN_TIME, Column, ColumnType
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.units import unit_named
from gpdial.ontology.columns.words import comma_separated, heading_words
from gpdial.ontology.domain import Constraints, Domain
from gpdial.ontology.fields import Field
from gpdial.ontology.table import NAME

from .corpus import PEOPLE, SAID, Corpus, Turn, asking, fold_of
from .tables import MADE, made_domain

TABLES = 200
Said = tuple[str, Constraints]
_NUMBERS = ENGLISH["numbers"].split()
ORDINALS = ENGLISH["ordinals"].split()
_MONEY = {"$": "dollars", "£": "pounds", "€": "euros"}


def made_corpora(real: Iterable[Domain]) -> Iterator[Corpus]:
    made = (made_domain(Random(seed)) for seed in range(TABLES))
    for domains, turns in ((made, 100), (real, 250)):
        for seed, domain in enumerate(domains):
            speaker = _Speaker(domain, Random(seed))
            said = [speaker.turn() for _ in range(turns)]
            yield Corpus(domain, said, None, fold_of(domain.name), calibrates=seed % 4 == 0)


class _Speaker:
    def __init__(self, domain: Domain, rng: Random) -> None:
        self.domain, self._rng = domain, rng
        self._columns = [
            x
            for slot, x in domain.table.columns.items()
            if slot != NAME
            and x.type != ColumnType.CODE
            and (x.numbers is not None or len(_values(x)) > 1)
        ]
        self._price = domain.table.price
        self._ends = [x for x in self._columns if x.members and role_of(x.heading)][:2]
        if [role_of(x.heading) for x in self._ends] != ["from", "to"]:
            self._ends = []
        self._offer = Act("inform", ((NAME, domain.values[NAME][0]),))

    def turn(self) -> Turn:
        rng, domain = self._rng, self.domain
        slot = rng.choice([*domain.constraint_slots, rng.choice(self._columns).slot])
        question = rng.choice([HELLO, self._offer, asking(slot)])
        draw, column = rng.random(), rng.choice(self._columns)
        label = rng.choice(
            [x for x in self._columns if x.type != ColumnType.YES_NO]
        ).heading.lower()
        if draw < 0.12:
            text, wishes = self._say("idle", label=label), Constraints(())
        elif draw < 0.2 and NAME in domain.table.columns:
            name = rng.choice([x for x in domain.values[NAME] if not COMMON.issuperset(x.split())])
            text = self._say("name", rng.choice([name, name.title()]), label=label)
            wishes = ((NAME, name),)
            if column.type == ColumnType.CATEGORY and rng.random() < 0.5:  # its maker, say
                value = rng.choice([x for x in _values(column) if x not in COMMON] or [""])
                text = self._say("name", f"{value} {name}", label=label)
                wishes = (*wishes, (column.slot, value))
        elif draw < 0.32 and column.type != ColumnType.YES_NO:
            bare, wishes = self._answer(column)
            question, text = asking(column.slot), self._say("answer", bare)
        elif draw < 0.52 and domain.fields:
            question, (text, wishes) = self._booking()
        else:
            text, wishes = self._search()
        return Turn(question, text.lower() if rng.random() < 0.5 else text, wishes)

    def _say(self, frames: str, *filler: str, **named: str) -> str:
        frame: str = self._rng.choice(MADE["frames"][frames])
        return frame.format(*filler, noun=self.domain.entity_type, **named)

    def _search(self) -> Said:
        rng, columns = self._rng, self._columns
        weights = [3 if x is self._price else 1 for x in columns]
        chosen = list(dict.fromkeys(rng.choices(columns, weights, k=rng.choice((1, 1, 2, 2, 3)))))
        parts = []
        if self._ends and rng.random() < 0.4:
            chosen = [x for x in chosen if x not in self._ends]
            value, other = rng.sample(sorted(self._ends[0].values), 2)
            wishes = tuple(zip((x.slot for x in self._ends), (value, other)))
            parts.append((self._say("route", value=value.title(), other=other.title()), wishes))
        elif (
            chosen[0].type in (ColumnType.CATEGORY, ColumnType.TEXT)
            and chosen[0] not in self._ends
            and rng.random() < 0.7
        ):
            text, wishes = self._listed(chosen.pop(0), "before")
            parts.append((self._say("head" if rng.random() < 0.9 else "question", text), wishes))
        elif rng.random() < 0.5:
            parts.append((rng.choice([f"a {self.domain.entity_type}", "something", "one"]), ()))
        parts += map(self._wish, chosen)
        if rng.random() < 0.15:
            parts.insert(rng.randint(1, len(parts)), (self._stray(), ()))
        text = parts[0][0] + "".join(self._say("joint") + x for x, _ in parts[1:])
        return self._say("turn", text), tuple(wish for _, own in parts for wish in own)

    def _stray(self) -> str:
        """A wish that the table has no column for."""
        own = [x.heading for x in self._columns] + [x.name for x in self.domain.fields]
        taken = {word for heading in own for word in label_words(heading)}
        if taken & PEOPLE or "quantity" in taken or "children" in taken:
            taken |= {*PEOPLE, "kids"}
        measured = {unit_named(x.unit).dimension for x in self._columns if x.unit}
        counted = [
            x
            for x in MADE["counted"].split()
            if x not in taken and unit_named(x).dimension not in measured
        ]
        return self._say(
            "stray",
            amount=self._count(self._rng.randint(1, 8)),
            counted=self._rng.choice(counted),
            unknown=self._rng.choice(MADE["unknown"].split()),
        )

    def _wish(self, column: Column) -> Said:
        rng, label, slot = self._rng, " ".join(heading_words(column.heading)), column.slot
        if column.type == ColumnType.NUMBER:
            return self._measure(column)
        if column.type == ColumnType.YES_NO:
            label = re.sub("^(has|is|can|accepts) | (allowed|included)$", "", label)
            return self._say("yes_no", label=self._in_other_words(label)), ((slot, "1"),)
        if column.type == ColumnType.WEEKDAY:
            day = rng.choice(WEEKDAYS)
            return self._say("weekday", day, label=label), ((slot, day),)
        if column.type in IN_TIME:
            said = self._say("clock" if column.type == ColumnType.TIME else "day")
            role = self._ends and column.type == ColumnType.TIME and role_of(column.heading)
            text = self._say(f"{role}_time" if role else column.type, said, label=label)
            if column.type == ColumnType.DATE and rng.random() < 0.3:
                text = self._say("stretch")
            return text, ((slot, SAID + text),)
        return self._listed(
            column, column.type if column not in self._ends else role_of(column.heading) or ""
        )

    def _listed(self, column: Column, frames: str) -> Said:
        rng = self._rng
        value, other = rng.sample(_values(column), 2)
        kin = [x for family in FAMILIES if value in family for x in sorted(family)]
        if kin and rng.random() < 0.3:
            value = rng.choice(kin)
        elif frames in ("category", "tags") and rng.random() < 0.2:
            value = self._lacking(column)
            frames = "lacking_place" if column.heading == "Town" else "lacking"
        elif frames in ("from", "to") and rng.random() < 0.15:
            value = rng.choice(
                comma_separated(MADE["others"]["Town"].lower()) + MADE["unknown"].split()
            )
        elif len(value) < 2 or {value, other} & {*ORDINALS, self.domain.entity_type}:
            frames = "everyday_value"
        spelt = {x: self._spelling(column, x) for x in (value, other)}
        plural = column.spelling(value) and spelt[value].lower() == value and len(value) > 3
        frame = rng.choice(MADE["frames"][frames]).replace("}s", "}s" if plural else "}")
        text = frame.format(
            value=spelt[value], other=spelt[other], label=" ".join(heading_words(column.heading))
        )
        said = (value, other) if "{other}" in frame else (value,)
        return text, tuple((column.slot, x) for x in said)

    def _lacking(self, column: Column) -> str:
        others = comma_separated(MADE["others"].get(column.heading, "").lower())
        return self._rng.choice(others or MADE["unknown"].split())

    def _in_other_words(self, phrase: str) -> str:
        others = comma_separated(MADE["other_words"].get(phrase, ""))
        return self._rng.choice(others) if others and self._rng.random() < 0.4 else phrase

    def _spelling(self, column: Column, value: str) -> str:
        """As the table has it, or misspelt, or only a part."""
        rng, draw, first = self._rng, self._rng.random(), value.split()[0]
        if not column.spelling(value):
            return value
        if (other := self._in_other_words(value)) != value:
            return other
        parts = rng.choice([value.split()[:-1], value.split()[1:]])
        if draw > 0.7 and any(len(x) > 3 and x not in COMMON for x in parts):
            return " ".join(parts).title()
        if draw < 0.07 and len(first) > 5:
            at = rng.randrange(1, len(first) - 1)
            slips = value[at + 1] + value[at], value[at + 1], 2 * value[at] + value[at + 1]
            return value[:at] + rng.choice(slips) + value[at + 2 :]
        return column.spelling(value) or value

    def _measure(self, column: Column) -> Said:
        rng = self._rng
        low, high = sorted(rng.uniform(0.8 * column.span[0], 1.1 * column.span[1]) for _ in "ab")
        number = _rounded(rng.choice([low, high]), column)
        dimension = unit_named(column.unit).dimension
        alike = [x for x in self._columns if unit_named(x.unit).dimension == dimension]
        alone = all(specificity(x) > specificity(column) for x in alike if x is not column)
        unit = bool(column.unit) and rng.random() < 0.7
        frames = "named"
        if rng.random() < 0.75:
            if column is self._price:
                frames = "price"
            elif holds_years(column):
                frames = "year"
            elif unit and alone:
                frames = "with_unit"
        frame = rng.choice(MADE["frames"][frames])
        number = _rounded(low, column) if "{range}" in frame else number
        amount, upper = (self._amount(x, column, unit) for x in (number, _rounded(high, column)))
        words = heading_words(column.heading)
        shared = any(words[-1] in label_words(x.heading) for x in self._columns if x is not column)
        others = {
            y
            for x in self._columns
            if x is not column
            for y in slot_words(self.domain, x.slot).related
        }
        related = [
            x for x in slot_words(self.domain, column.slot).related if x not in others
        ] or words
        text = frame.format(
            amount=amount,
            noun=self.domain.entity_type,
            bound=self._say("bound", amount),
            range=rng.choice(["between {} and {}", "from {} to {}", "{}-{}"]).format(amount, upper),
            label=" ".join(words) if shared or rng.random() < 0.5 else rng.choice(related),
        )
        return text, ((column.slot, column.value_at(number)),)

    def _amount(self, number: float, column: Column, with_unit: bool) -> str:
        text = f"{number:g}" if number % 1 or number > 12 else self._count(int(number))
        if number % 1000 == 0 and number > 3000:
            text = self._rng.choice([text, f"{number:,.0f}", f"{number / 1000:g}k"])
        if with_unit and column.unit in _MONEY:
            return self._rng.choice([f"{column.unit}{number:g}", f"{text} {_MONEY[column.unit]}"])
        if column is self._price and not column.unit and self._rng.random() < 0.3:
            return f"${number:g}"
        if with_unit and column.unit in MADE["other_units"] and self._rng.random() < 0.5:
            other, size = MADE["other_units"][column.unit]
            return f"{number / size:.9g} {other}"
        return f"{text} {column.unit}" if with_unit else text

    def _count(self, number: int) -> str:
        return _NUMBERS[number] if self._rng.random() < 0.4 else str(number)

    def _answer(self, column: Column) -> Said:
        """What is said when the question has named the column."""
        rng = self._rng
        if column.type == ColumnType.NUMBER:
            number = _rounded(rng.uniform(*column.span), column)
            amount = self._amount(number, column, bool(column.unit) and rng.random() < 0.4)
            text = rng.choice([amount, self._say("bound", amount)])
            return text, ((column.slot, column.value_at(number)),)
        if column.type in IN_TIME:
            said = self._say("clock" if column.type == ColumnType.TIME else "day")
            return said, ((column.slot, SAID + said),)
        lacking = rng.random() < 0.15 and column.numbers is None
        value = self._lacking(column) if lacking else rng.choice(_values(column))
        return self._spelling(column, value), ((column.slot, value),)

    def _booking(self) -> tuple[Act, Said]:
        rng, fields = self._rng, self.domain.fields
        chosen = rng.sample(fields, rng.randint(1, len(fields)))
        asked = rng.random() < 0.5
        parts = [
            self._detail(x, bare=asked and x is chosen[0] and rng.random() < 0.7) for x in chosen
        ]
        text = rng.choice([" ", ", ", " and "] if len(parts[0][0]) > 5 else [", "]).join(
            x for x, _ in parts
        )
        wishes = tuple(wish for _, own in parts for wish in own)
        if asked:
            return asking(chosen[0].slot), (self._say("answer", text), wishes)
        read_back = Act("confirm", ((chosen[0].slot, "1"),))
        return rng.choice([HELLO, self._offer, read_back]), (self._say("booking", text), wishes)

    def _detail(self, field: Field, bare: bool) -> Said:
        rng = self._rng
        if field.type != "count":
            said = self._say("clock" if field.type == "time" else "day")
            lead = (
                "" if bare else "at " if field.type == "time" else rng.choice(["on ", "for ", ""])
            )
            return lead + said, ((field.slot, SAID + said),)
        number = rng.randint(1, 9)
        frames = "quantity" if field.name == "quantity" else "count"
        if field.name in PEOPLE and frames == "count" and rng.random() < 0.6:
            frames = "party"
        text = self._count(number)
        if not bare:
            text = self._say(frames, amount=text, label=field.name)
        spelt = re.search(rf"{number}|{_NUMBERS[number]}", text)
        return text, ((field.slot, str(number) if spelt else SAID + text),)


def _values(column: Column) -> list[str]:
    titles = (
        x.lower() for x in column.texts if len(x) < 40 and not COMMON.issuperset(x.lower().split())
    )
    return sorted(column.values or titles)


def _rounded(number: float, column: Column) -> float:
    """As people say it."""
    if holds_years(column):
        return round(min(max(number, column.span[0]), column.span[1]))
    whole = all(x % 1 == 0 for x in column.known_numbers)
    return float(f"{round(number) if whole else number:.2g}")
