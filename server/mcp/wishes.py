"""A JSON Schema for wishes about a table, and the act that a filled one makes."""

from collections.abc import Mapping
from typing import Any

from gpdial.conversation.topic import Topic
from gpdial.dialogue.acts import SORT, Act, Item
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType
from gpdial.ontology.columns.words import value_of
from gpdial.ontology.conditions import AllOf, AnyOf, Between
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError, nearest

Schema = dict[str, Any]
LISTED_VALUES = 60  # a column with more names only its commonest
BOUNDS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
FORMATS = {ColumnType.TIME: "HH:MM", ColumnType.DATE: "YYYY-MM-DD"}
TEXT: Schema = {"type": "string", "minLength": 1, "maxLength": 200}
UNSORTED = "none"


def object_of(properties: Mapping[str, Schema], *required: str, about: str = "") -> Schema:
    schema = {"type": "object", "properties": dict(properties), "additionalProperties": False}
    schema |= {"required": list(required)} if required else {}
    return schema | ({"description": about} if about else {})


def _several(one: Schema, about: str) -> Schema:
    return {"type": "array", "items": one, "minItems": 1, "maxItems": 20, "description": about}


class Wishes:
    def __init__(self, domain: Domain) -> None:
        self._domain, columns = domain, domain.table.columns.items()
        self._columns = {s: x for s, x in columns if s != NAME and x.type != ColumnType.CODE}

    def properties(self, listing: bool = True) -> dict[str, Schema]:
        """Without `listing`, any text passes for a value, and `act` says what is wrong with it."""
        columns = {slot: _schema(x, listing) for slot, x in self._columns.items()}
        if self._domain.table.prose:
            columns[MENTIONS] = _words_schema("Words in a row's name, or in any of its texts.")
        about = (
            "By column. A column that is given replaces what was wished for it before, and the "
            'others stay. {"any": true} says that the user does not mind, and takes a wish back.'
        )
        properties = {"wishes": object_of(columns, about=about)}
        if ordered := [slot for slot, x in self._columns.items() if x.type in MEASURED]:
            properties["sort_by"] = {"type": "string", "enum": [*ordered, UNSORTED]}
            properties["descending"] = {"type": "boolean", "description": "The greatest first."}
        return properties

    def act(self, arguments: Mapping[str, Any]) -> Act:
        items: list[Item] = []
        excluded: list[Constraint] = []
        for slot, wish in arguments.get("wishes", {}).items():
            column = self._columns.get(slot)
            unwanted = [_value(column, x) for x in wish.get("is_not", ())]
            wanted = _condition(column, {k: x for k, x in wish.items() if k != "is_not"}, unwanted)
            items += [(slot, wanted)] if wanted else []
            excluded += [(slot, value) for value in unwanted]
        if order := arguments.get("sort_by"):
            sign = "-" if arguments.get("descending") else ""
            items.append((SORT, DONTCARE if order == UNSORTED else sign + order))
        return Act("inform", tuple(items), tuple(excluded))


def outdated(act: Act, topic: Topic | None) -> Act | None:
    """Takes back what a tracker would keep beside `act`: exclusions, and a range's other end."""
    named = {slot for slot, _ in act.items + act.excluded}
    old = [x for x in (topic.agent.belief.wishes if topic else ()) if x.slot in named]
    excluded = tuple(x[:2] for x in old if x.unwanted and x[:2] not in act.excluded)
    new = dict(act.items)
    items = tuple(
        x[:2]
        for x in old
        if not x.unwanted and x.value != new.get(x.slot)
        if x.slot not in new or (isinstance(x.value, Between) and new[x.slot] != DONTCARE)
    )
    return Act("drop", items, excluded) if items or excluded else None


def _schema(column: Column, listing: bool) -> Schema:
    about = f"{column.heading} ({column.unit})" if column.unit else column.heading
    if column.type == ColumnType.TEXT:
        return _words_schema(f"Words in {about}.")
    tests: dict[str, Schema]
    if column.type == ColumnType.YES_NO:
        tests = {"is": {"type": "boolean"}}
    elif column.type in MEASURED:
        form = FORMATS.get(column.type)
        tests = dict.fromkeys(("is", *BOUNDS), TEXT if form else {"type": "number"})
        low, high = map(column.value_at, column.span)
        about += f", from {low} to {high}" + (f", written {form}" if form else "")
    else:
        one, values = TEXT, [value for value, _ in column.values.most_common(LISTED_VALUES + 1)]
        if len(values) > LISTED_VALUES:
            about += f". It has {len(column.values)} values, such as {', '.join(values[:10])}"
        elif listing and values:
            one = {"type": "string", "enum": sorted(values)}
        tests = {"is": _several(one, "Any of these."), "is_not": _several(one, "None of these.")}
        if column.type == ColumnType.TAGS:
            tests["has_all"] = _several(one, "All of these.")
    return object_of(tests | {"any": {"type": "boolean"}}, about=f"{about}.")


def _words_schema(about: str) -> Schema:
    tests = {"has_all": _several(TEXT, "All of these."), "is_not": _several(TEXT, "None of these.")}
    return object_of(tests | {"any": {"type": "boolean"}}, about=about)


def _condition(column: Column | None, tests: Mapping[str, Any], unwanted: list[str]) -> str | None:
    heading = column.heading if column else MENTIONS
    tests = {name: x for name, x in tests.items() if name != "any" or x}
    bounds = [(BOUNDS[name], _value(column, tests[name])) for name in BOUNDS if name in tests]
    if len(tests) > max(1, len({sign[0] for sign, _ in bounds})) or (unwanted and "any" in tests):
        raise InputError(f"The wish about {heading} has tests that clash: {', '.join(tests)}.")
    if bounds or not tests:
        return Between(bounds) if bounds else None
    ((test, given),) = tests.items()
    if test == "any":
        return DONTCARE
    values = [_value(column, x) for x in (given if isinstance(given, list) else [given])]
    if both := set(values) & set(unwanted):
        raise InputError(f"{both.pop()} is both wished for and ruled out in {heading}.")
    return (AllOf if test == "has_all" else AnyOf).of(values)


def _value(column: Column | None, given: str | float) -> str:
    if column is None or column.type == ColumnType.TEXT:
        return value_of(str(given))
    if column.type == ColumnType.YES_NO:
        return str(int(given))
    if column.type in MEASURED:
        number = column.number_of(value_of(given)) if isinstance(given, str) else given
        if number is None or not abs(number) < 1e18:
            form = FORMATS.get(column.type, "a number")
            raise InputError(f"{given!r:.40} is no value of {column.heading}. Write {form}.")
        return column.value_at(float(number))
    if not column.equal_to(value := value_of(str(given))).any():
        known = (value for value, _ in column.values.most_common(5000))
        raise InputError(f"No row has {given} for {column.heading}. {nearest(value, known, 20)}")
    return value
