"""The form that a language model fills in for a turn, and the act that a filled one makes."""

import datetime
from collections.abc import Iterable, Mapping
from typing import Any

from gpdial.dialogue.acts import ROW, SORT, UNHEARD, Act, Item
from gpdial.language.understanding.situation import Situation
from gpdial.language.words import FUNCTION_WORDS, bare_words
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType
from gpdial.ontology.columns.words import value_of
from gpdial.ontology.conditions import AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import DONTCARE, Constraint, Domain

INTENTS = {
    "inform": "states wishes or booking details",
    "request": "asks for cells of a row",
    "confirm": "asks whether a row meets the wishes",
    "reqalts": "wants other rows",
    "count": "asks how many rows fit",
    "compare": "wants rows compared",
    "choose": "picks a row",
    "book": "wants to book",
    "affirm": "says yes",
    "negate": "says no",
    "undo": "takes back the last wish",
    "restart": "starts over",
    "handover": "wants a person",
    "thankyou": "thanks",
    "hello": "greets",
    "bye": "leaves",
}
TESTS = ("is", "is not", "any")
BOUNDS = {"below": "<", "at most": "<=", "above": ">", "at least": ">="}
ORDERS = {"lowest": "", "highest": "-"}
PLACES = ("1", "2", "3", "last")
LISTED_VALUES = 60  # a column with more takes any text, which is then looked up
OTHER = "other"


class Nonsense(ValueError):
    """The form does not agree with the table, or with what the user said."""


class Form:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        columns = domain.table.columns
        self._searched = {slot: x for slot, x in columns.items() if x.type != ColumnType.CODE}
        self._fields = {field.slot: field for field in domain.fields}

    def schema(self, offered: bool) -> dict[str, Any]:
        """In the strict subset of JSON Schema: every key is required, and no other is allowed."""
        text = {"type": "string"}
        wishes = [
            _object(
                words=text,
                column=_one_of([slot]),
                test=_one_of(_tests(column)),
                value=_one_of(values) if (values := self._listed(column)) else text,
            )
            for slot, column in self._searched.items()
        ]
        wishes += [
            _object(words=text, column=_one_of([slot]), test=_one_of(["is"]), value=text)
            for slot in self._fields
        ]
        return _object(
            wishes=_array({"anyOf": wishes}),
            asks_for=_array(_one_of(self._domain.requestable)),
            rows=_array(_one_of(PLACES), most=len(PLACES) if offered else 0),
            unused=_array(text),
            intent=_one_of(INTENTS),
        )

    def instructions(self) -> str:
        lines = [
            f"A user is searching a table in which each row is a {self._domain.entity_type}. "
            "Fill in the JSON form with what their last message says, and nothing else.",
            "wishes: one for each thing that they want. `words` quotes their own words for it. "
            f'`any` means that they do not mind. A value that is not listed is "{OTHER}". '
            "Write numbers in the column's unit, times as HH:MM and dates as YYYY-MM-DD.",
            "asks_for: the columns that they ask to be told.",
            "rows: the places in the list on show that they point at.",
            "unused: their own words for any wish that no column can serve.",
            "intent: " + "; ".join(f"{name} if the user {x}" for name, x in INTENTS.items()),
            "The columns:",
        ]
        for slot, column in self._searched.items():
            values = ", ".join(self._listed(column)[:-1]) or column.unit
            lines.append(f"{slot} ({column.type}) {values}".strip())
        lines += [
            f"{slot} (a booking's {x.type}) {', '.join(x.options)}"
            for slot, x in self._fields.items()
        ]
        return "\n".join(lines)

    def examples(self) -> list[tuple[str, dict[str, Any]]]:
        """Turns with their forms filled in, without which a small model does not see the point."""
        empty: dict[str, Any] = {"wishes": [], "asks_for": [], "rows": [], "unused": []}
        found = [("yes please", empty | {"intent": "affirm"})]
        listed = [
            x for x in self._searched.values() if x.type != ColumnType.YES_NO and self._listed(x)
        ]
        for column, (test, lead) in zip(listed * 2, (("is", "I would like"), ("is not", "I hate"))):
            value = self._listed(column)[0]
            wish = {"words": value, "column": column.slot, "test": test, "value": value}
            found.append((f"{lead} {value}", empty | {"wishes": [wish], "intent": "inform"}))
        asked = self._domain.requestable[-1]
        form = empty | {"asks_for": [asked], "intent": "request"}
        return [*found, (f"what is its {asked}?", form)]

    def act(self, filled: Mapping[str, Any], text: str, situation: Situation) -> Act:
        """Every value is the table's, a number, or the user's own words."""
        stated: dict[str, str] = {}
        excluded: list[Constraint] = []
        for wish in filled["wishes"]:
            words = _quoted(wish["words"], text)
            if (
                wish["test"] != "any"
                and FUNCTION_WORDS.issuperset(words.split())
                and len(text.split()) > 2
            ):
                raise Nonsense("it rests a wish on words that say nothing")
            slot, value = self._wish(
                wish["column"], wish["test"], wish["value"], words, text, situation.today
            )
            if wish["test"] == "is not":
                excluded.append((slot, value))
            else:
                stated[slot] = self._both(slot, stated[slot], value) if slot in stated else value
        if filled["rows"] and not situation.offered:
            raise Nonsense("it points at rows, and none are on show")
        items: list[Item] = [(ROW, _among(x, PLACES)) for x in filled["rows"]]
        items += stated.items()
        asked = [(_among(x, self._domain.requestable), None) for x in filled["asks_for"]]
        items += [*asked, *((UNHEARD, _quoted(x, text)) for x in filled["unused"])]
        intent = _among(filled["intent"], INTENTS)
        if intent in ("inform", "request", "confirm") and not (items or excluded):
            raise Nonsense(f"it is an empty {intent}")
        if (stated or excluded) and intent in ("thankyou", "hello", "bye", "undo", "handover"):
            raise Nonsense(f"it has wishes in a {intent}")
        intent = "request" if asked and intent == "inform" else intent
        return Act(intent, tuple(dict.fromkeys(items)), tuple(dict.fromkeys(excluded)))

    def _listed(self, column: Column) -> list[str]:
        if column.type == ColumnType.YES_NO:
            return ["yes", "no", OTHER]
        return [*sorted(column.values), OTHER] if 0 < len(column.values) <= LISTED_VALUES else []

    def _wish(
        self, slot: str, test: str, value: str, words: str, text: str, today: datetime.date
    ) -> Constraint:
        if field := self._fields.get(slot):
            if field.type in ("text", "phone", "email"):
                _quoted(value, text)
            if not (detail := field.read(value, today)):
                raise Nonsense(f"{value!r} is no {field.type}")
            return slot, detail
        column = self._searched[_among(slot, self._searched)]
        if _among(test, _tests(column)) == "any":
            return slot, DONTCARE
        if test in ORDERS:
            return SORT, ORDERS[test] + slot
        if column.type == ColumnType.YES_NO:
            return slot, "1" if _among(value, ("yes", "no")) == "yes" else "0"
        if column.type in MEASURED or test in BOUNDS:
            if (number := column.number_of(value_of(value))) is None:
                raise Nonsense(f"{value!r} is not in the order of {slot}")
            value = column.value_at(number)
            return slot, Between([(BOUNDS[test], value)]) if test in BOUNDS else value
        if column.equal_to(value_of(value)).any():
            return slot, value_of(value)
        lacking = words if value == OTHER else _quoted(value, text)
        if any(lacking in other.values for other in self._searched.values()):
            raise Nonsense("it takes a value of the table for one that is lacking")
        return slot, lacking

    def _both(self, slot: str, first: str, second: str) -> str:
        if isinstance(first, Between) and isinstance(second, Between):
            return Between([*first.bounds, *second.bounds])
        column = self._searched.get(slot)
        if not column or any(x == DONTCARE or isinstance(x, Between) for x in (first, second)):
            raise Nonsense(f"its wishes about {slot} clash")
        several = AllOf if column.type in (ColumnType.TAGS, ColumnType.TEXT) else AnyOf
        return several.of((*values_in(first), second))


def _tests(column: Column) -> tuple[str, ...]:
    return TESTS if column.numbers is None else (*TESTS, *BOUNDS, *ORDERS)


def _quoted(words: str, text: str) -> str:
    """So that a model can put no words of its own before the user."""
    own = " ".join(bare_words(words))
    if not own or f" {own} " not in f" {' '.join(bare_words(text))} ":
        raise Nonsense("it quotes words that were not said")
    return own


def _among(given: str, allowed: Iterable[str]) -> str:
    if given not in allowed:
        raise Nonsense(f"{given!r:.40} is not one of the choices")
    return given


def _object(**properties: Any) -> dict[str, Any]:
    keys = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "object", **keys}


def _array(items: dict[str, Any], most: int = 6) -> dict[str, Any]:
    return {"type": "array", "items": items, "maxItems": most}


def _one_of(choices: Iterable[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}
