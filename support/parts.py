"""Parts that can be swapped, and the one loader that makes them all."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Generic, TypeAlias, TypeVar

from .errors import InputError, nearest
from .settings import Rule, one_of, rule_for

P = TypeVar("P")
# A short name, `module.Class`, a class, or the part itself.
Choice: TypeAlias = str | Callable[..., P] | P

_CLASS_PATH = re.compile(r"\w+(\.\w+)+")


@dataclass(frozen=True)
class Context:
    """What a part may be given, beside the arguments that all of its kind take."""

    seed: int = 0
    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by `module.Class`


@dataclass(frozen=True)
class Seam(Generic[P]):
    """A kind of part: the class that they all extend, and the built-in ones by their names."""

    base: type[P]
    built_in: Mapping[str, Callable[..., P]]

    @property
    def rule(self) -> Rule:
        """For a setting that chooses such a part. Nothing is imported until it is made."""
        return Rule(self._check)

    def make(
        self, choice: Choice[P], *arguments: Any, context: Context | None = None, **offered: Any
    ) -> P:
        """The chosen part. Its constructor gets `arguments`, and then what it names.

        That may be one of `offered`, a generator as `rng`, or an option of its own section.
        """
        choice = self.rule.require(self.base.__name__.lower(), choice)
        if isinstance(choice, self.base):
            _check_domain(choice, arguments)
            return choice
        make: Any = self._find(choice) if isinstance(choice, str) else choice
        name = choice if isinstance(choice, str) else class_path(make)
        if inspect.isabstract(make):
            lacking = min(make.__abstractmethods__)
            signature = ", ".join(list(inspect.signature(getattr(make, lacking)).parameters)[1:])
            raise InputError(f"{name} needs a method {lacking}({signature}).")
        context = context or Context()
        offered["rng"] = Random(f"{context.seed} {class_path(make)}")
        part = make(*arguments, **_keywords(make, name, arguments, offered, context))
        if not isinstance(part, self.base):
            raise InputError(f"{name} must give a gpdial.{self.base.__name__}, not {part!r:.80}.")
        _check_domain(part, arguments)
        return part

    def name_of(self, part: P) -> str:
        short = (name for name, kind in self.built_in.items() if kind is type(part))
        return next(short, class_path(part))

    def _check(self, choice: Any) -> Any:
        if isinstance(choice, str):
            return choice if is_class_path(choice) else one_of(self.built_in).check(choice)
        fits = issubclass(choice, self.base) if isinstance(choice, type) else callable(choice)
        if not (fits or isinstance(choice, self.base)):
            raise ValueError(f"It is not a subclass of gpdial.{self.base.__name__}, nor one made.")
        return choice

    def _find(self, name: str) -> Callable[..., P]:
        if name in self.built_in:
            return self.built_in[name]
        found = import_class(name)
        if not issubclass(found, self.base):
            raise InputError(f"{name} is not a subclass of gpdial.{self.base.__name__}.")
        return found


def is_class_path(name: object) -> bool:
    return isinstance(name, str) and bool(_CLASS_PATH.fullmatch(name))


def class_path(kind: Any) -> str:
    kind = kind if hasattr(kind, "__qualname__") else type(kind)
    return f"{kind.__module__}.{kind.__qualname__}"


def import_class(path: str) -> type:
    module_name, _, class_name = path.rpartition(".")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a console script leaves the working folder out
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(
            f"{path}: cannot import {module_name} from the working folder or Python's path: "
            f"{error}."
        ) from None
    if not isinstance(found := getattr(module, class_name, None), type):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        mend = nearest(class_name, classes) if classes else ""
        raise InputError(f"{module_name} has no class {class_name}. {mend}".strip())
    return found


def _check_domain(part: object, arguments: tuple[Any, ...]) -> None:
    """A part that has a domain must have the one that it is to serve."""
    wanted, own = arguments[:1], getattr(part, "domain", None)
    if wanted and own is not None and own.name != wanted[0].name:
        raise InputError(f"This {class_path(part)} is for {own.name}, not for {wanted[0].name}.")


def _keywords(
    make: Any, name: str, arguments: tuple[Any, ...], offered: Mapping[str, Any], context: Context
) -> dict[str, Any]:
    signature, stated = inspect.signature(make), context.options.get(name, {})
    named = {
        parameter.name: parameter
        for parameter in list(signature.parameters.values())[len(arguments) :]
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
    keywords = {key: value for key, value in offered.items() if key in named}
    options = {key.lower(): parameter for key, parameter in named.items() if key not in offered}
    for option, text in stated.items():
        if option not in options:
            mend = nearest(option, options) if options else "Its constructor takes none."
            raise InputError(f"[{name}] has no option {option}. {mend}")
        try:
            keywords[options[option].name] = _rule_of(options[option], make).read(text)
        except ValueError as error:
            raise InputError(f"[{name}] {option} = {text} cannot be used. {error}") from None
    try:
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        given = ", ".join(type(argument).__name__ for argument in arguments) or "nothing"
        raise InputError(
            f"{name} cannot be made: {error}. Its constructor is given {given}, and then the "
            f"options of [{name}]."
        ) from None
    return keywords


def _rule_of(parameter: inspect.Parameter, make: Any) -> Rule:
    """An option has the type of its annotation, or else of its default. Otherwise it is text."""
    annotation = parameter.annotation
    if isinstance(annotation, str):  # under `from __future__ import annotations`
        annotation = eval(annotation, vars(sys.modules[make.__module__]))
    if annotation is parameter.empty:
        annotation = (
            str if parameter.default in (parameter.empty, None) else type(parameter.default)
        )
    return Rule(Path) if annotation is Path else rule_for(annotation)
