"""English from a template file in PyDial's `BasicSemO` format.

request(food) : "What would you like to eat?";
inform(name=$X, $Y=$O) : "$X %$Y_inf($O).";
%area_inf($area) { centre : "is right in town"; $area : "is in the $area"; }
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gpdial.dialogue.acts import Act, Item, parse_act
from gpdial.ontology.domain import NOTHING, UNKNOWN
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError
from gpdial.support.files import read_text

_STRING = r'"((?:[^"\\\n]|\\.)*+)"'
_COMMENT = re.compile(rf"({_STRING})|#[^\n]*")
_RULE = re.compile(rf'\s*+(\w++\s*+\((?:"[^"\n]*+"|[^()"])*+\))\s*+:\s*+{_STRING}\s*+;')
_FUNCTION = re.compile(r"\s*+%(\w++)\s*+\([^()]*+\)\s*+\{")
_CASE = re.compile(rf'\s*+((?:"[^"\n]*+"|[^:;{{}}"])++):\s*+{_STRING}\s*+;')
_END = re.compile(r"\s*+\}")
_CALL_OR_VARIABLE = re.compile(r"%(?:(\$[^\W_]+))?(\w+)\(([^()]*)\)|\$\w+")

Bindings = dict[str, str]


class _Case(NamedTuple):
    patterns: list[str]
    text: str


class Templates:
    def __init__(self, path: Path) -> None:
        self._rules: list[tuple[Act, str]] = []
        self._functions: dict[str, list[_Case]] = {}
        source, at = _COMMENT.sub(lambda found: found[1] or "", read_text(path)).rstrip(), 0
        cases: list[_Case] | None = None
        while at < len(source):
            if cases is None and (found := _RULE.match(source, at)):
                self._rules.append((parse_act(found[1]), found[2]))
            elif cases is None and (found := _FUNCTION.match(source, at)):
                cases = self._functions[found[1].lower()] = []
            elif cases is not None and (found := _CASE.match(source, at)):
                cases.append(_Case(_arguments(found[1]), found[2]))
            elif cases is not None and (found := _END.match(source, at)):
                cases = None
            else:
                line = source.count("\n", 0, len(source) - len(source[at:].lstrip())) + 1
                raise InputError(
                    f'{path}, line {line}: expected a rule such as bye() : "Goodbye.";'
                )
            at = found.end()

    def words(self, act: Act, written: Callable[[str], str] = str) -> str | None:
        """By the first rule that accounts for all of the act, or None if there is none."""
        items = [*act.items, *act.excluded]
        if act.excluded:
            items.append(("other", "true"))  # as PyDial's templates mark "there is no other"
        for rule, text in self._rules:
            if rule.type == act.type and (bindings := _bind(list(rule.items), items)) is not None:
                try:
                    return self._fill(text, bindings, written)
                except LookupError:  # the file has no wording for some slot or value
                    continue
        return None

    def _fill(
        self, text: str, bindings: Bindings, written: Callable[[str], str], depth: int = 0
    ) -> str:
        def replace(found: re.Match[str]) -> str:
            slot, name, arguments = found.groups()
            if name is None:
                value = bindings.get(found[0].lower())
                if value is None and not found[0][1].isdigit():  # $5 is money
                    raise LookupError(found[0])
                return found[0] if value is None else written(value)
            values = [bindings[x] if x.startswith("$") else x for x in _arguments(arguments)]
            values = [NOTHING if value == UNKNOWN else value for value in values]
            for patterns, body in self._functions[
                (bindings[slot.lower()] if slot else "") + name.lower()
            ]:
                fits = all(p.startswith("$") or p == value for p, value in zip(patterns, values))
                if fits and len(patterns) == len(values) and depth < 3:
                    return self._fill(body, dict(zip(patterns, values)), written, depth + 1)
            raise LookupError(name)

        return _CALL_OR_VARIABLE.sub(replace, text.replace('\\"', '"').strip())


def _arguments(text: str) -> list[str]:
    return [argument.strip().strip('"').lower() for argument in text.split(",")]


def _bind(patterns: list[Item], items: list[Item]) -> Bindings | None:
    """Pair each pattern with an item, the most literal first."""
    if len(patterns) != len(items):
        return None
    bindings: Bindings = {}
    left = list(items)
    for pattern in sorted(
        patterns, key=lambda p: (p[0].startswith("$"), (p[1] or "").startswith("$"))
    ):
        for item in left:
            pairs = list(zip(pattern, item))
            variables = {
                p: x
                for p, x in pairs
                if p and p.startswith("$") and x is not None and item != (NAME, NOTHING)
            }
            if all(p == x or p in variables for p, x in pairs):
                bindings |= variables
                left.remove(item)
                break
        else:
            return None
    return bindings
