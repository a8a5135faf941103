"""A `.cfg` file, checked and read once into typed values."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from gpdial.ontology.pydial_format.reader import available_domains
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import PACKAGE, find_file, read_text
from gpdial.support.parts import import_class, is_class_path
from gpdial.support.settings import instance, several

from .ini import PYDIAL, SECTIONS, Sections, read_sections, split_section
from .options import OPTIONS
from .settings import RunSettings

S = TypeVar("S")
Presets = Mapping[type, Mapping[str, Any]]  # some fields of each of some settings classes

_IDLE_SECTIONS = {name.lower() for name in PYDIAL["idle_sections"]}
_LOG_LEVEL = re.compile("debug|info|dial|warning|results|error|critical", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Config:
    name: str  # what the run's files are named after
    source: str  # what messages call it
    written: Sections  # as text, after overrides
    values: Mapping[tuple[str, str, str], Any]  # by section, domain or "", and option
    presets: Presets  # what a program has set, which the options beat

    @cached_property
    def run(self) -> RunSettings:
        run = self.settings(RunSettings)
        return replace(
            run,
            domains=_expand(run.domains),
            train_domains=_expand(run.train_domains),
            test_domains=_expand(run.test_domains),
        )

    @property
    def root(self) -> Path | None:
        return Path(self.run.root).expanduser() if self.run.root else None

    @property
    def databases(self) -> Path | None:
        return Path(self.run.database_dir) if self.run.database_dir else None

    def settings(self, kind: type[S], domain: str = "", **defaults: Any) -> S:
        """Fill a settings class: from `defaults`, then the presets, then its options."""
        return self.checked(kind, defaults | self.given(kind, domain))

    def given(self, kind: type, domain: str = "") -> dict[str, Any]:
        """The fields of a settings class that the presets or the options set."""
        fields = dict(self.presets.get(kind, {}))
        for scope in dict.fromkeys(("", domain)):
            for section, name, field in _options_of(kind):
                if (section, scope, name) in self.values:
                    fields[field] = self.values[section, scope, name]
        return fields

    def checked(self, kind: type[S], fields: Mapping[str, Any]) -> S:
        """Fields that do not go together are refused under the names of their options."""
        try:
            return kind(**fields)
        except InputError as error:
            message = str(error)
        for section, name, field in _options_of(kind):
            message = message.replace(f"`{field}`", f"[{section}] {name}")
        raise InputError(f"{self.source}: {message}")

    def stated_for(self, *kinds: type) -> list[str]:
        """The options of these settings classes that are stated."""
        return [f"{s}.{name}" for s, _, name in self.values if OPTIONS[s][name].settings in kinds]

    def part_options(self, domain: str) -> dict[str, dict[str, str]]:
        """By `module.Class`, the options of the parts of one's own, as text."""
        own = {name: options for name, options in self.written.items() if is_class_path(name)}
        paths = {name.removesuffix(f"_{domain}") for name in own}
        merged = {path: own.get(path, {}) | own.get(f"{path}_{domain}", {}) for path in paths}
        return {path: {k: v.strip("'\"") for k, v in x.items()} for path, x in merged.items()}

    def nested_file(self, name: str, option: str) -> Path:
        path = find_file(name.replace("\\", "/"), self.root)
        if path is None:
            raise InputError(
                f"{self.source}: {option} names {name}, which is neither in the working folder "
                "nor under the root. Mend the name, or pass --root."
            )
        return path

    def check_domain_sections(self, domains: Collection[str]) -> None:
        """Refuse `[policy_Domian]`. Sections for domains not in use are common, and stay."""
        for section in filter(is_class_path, self.written):
            path, _, domain = section.rpartition("_")
            import_class(path if domain in (*domains, *available_domains(self.root)) else section)
        for section, domain, _ in self.values:
            if domain and domain not in domains and domain not in available_domains(self.root):
                meant = get_close_matches(
                    domain.lower(), [name.lower() for name in domains], 1, 0.85
                )
                if meant:
                    raise InputError(
                        f"{self.source}: [{section}_{domain}] names no domain. "
                        + nearest(domain, domains)
                    )

    def overridden(self, overrides: Sequence[str]) -> "Config":
        return _check(self.name, self.source, self.written, overrides, self.presets)[0]

    def without(self, *kinds: type) -> "Config":
        """With the options of these settings classes left at their defaults."""
        kept = {
            at: x for at, x in self.values.items() if OPTIONS[at[0]][at[2]].settings not in kinds
        }
        return replace(self, values=kept)

    def __str__(self) -> str:
        lines = []
        for section, options in self.written.items():
            escaped = {k: v.replace("%", "%%").replace("\n", "\n  ") for k, v in options.items()}
            lines += [f"[{section}]", *(f"{name} = {value}" for name, value in escaped.items()), ""]
        return "\n".join(lines)


def load_config(
    path: str | Path, overrides: Sequence[str] = (), root: Path | None = None
) -> Config:
    """Read a file, looked for as nested files are. Overrides are `SECTION.OPTION=VALUE`."""
    found = find_file(path, root)
    if found is None:
        shipped = [f"config/{file.name}" for file in sorted(PACKAGE.glob("config/Tut-*.cfg"))]
        beside = [str(file) for file in sorted(Path(path).parent.glob("*.cfg"))]
        raise InputError(f"There is no config file {path}. {nearest(str(path), beside + shipped)}")
    if found.is_relative_to(PACKAGE) and not Path(path).is_absolute():
        log.warning("There is no %s here: using the one shipped with gpdial.", path)
    overrides = list(several(instance(str)).require("overrides", overrides))
    if root:
        overrides.append(f"GENERAL.root={root}")
    config, idle = _check(
        found.stem, str(path), read_sections(read_text(found), str(path)), overrides, {}
    )
    if idle:
        log.warning("These options have no effect here: %s.", "; ".join(idle))
    return config


def make_config(name: str, overrides: Sequence[str], presets: Presets | None = None) -> Config:
    """A config without a file."""
    return _check(name, name, {}, overrides, presets or {})[0]


def _options_of(kind: type) -> list[tuple[str, str, str]]:
    """The section, the name and the field of each."""
    return [
        (section, name, option.field)
        for section, options in OPTIONS.items()
        for name, option in options.items()
        if option.settings is kind
    ]


def _check(
    name: str, source: str, sections: Sections, overrides: Sequence[str], presets: Presets
) -> tuple[Config, list[str]]:
    """The config, and its options that do nothing."""
    written: Sections = {}
    for section, options in sections.items():
        written.setdefault("_".join(filter(None, split_section(section))), {}).update(options)
    places = {}
    for override in several(instance(str)).require("overrides", overrides):
        if not (match := re.fullmatch(r"\s*([^=]+)\.(\w+)\s*=(.*)", override, re.DOTALL)):
            raise InputError(f"--set {override} must have the form SECTION.OPTION=VALUE.")
        (base, domain), option = split_section(match[1]), match[2].lower()
        section = f"{base}_{domain}" if domain else base
        for other, options in written.items():  # an override beats the file's per-domain sections
            if not domain and split_section(other)[0] == base and (other, option) not in places:
                options.pop(option, None)
        written.setdefault(section, {})[option] = match[3].strip()
        places[section, option] = "On the command line"

    values, idle = {}, []
    for section, options in written.items():
        if is_class_path(section):
            continue  # its options are read when the part is made
        base, domain = split_section(section)
        unused = []
        for option, value in options.items():
            place = f"{places.get((section, option), source)}: [{section}]"
            value = value.strip("'\"")
            if _is_idle(section, option, value, place):
                unused.append(option)
            else:
                try:
                    values[base, domain, option] = OPTIONS[base][option].read(value)
                except ValueError as error:
                    raise InputError(
                        f"{place} {option} = {value} cannot be used. {error}"
                    ) from None
        if unused:
            idle.append(f"[{section}] {', '.join(unused)}")
    config = Config(name, source, written, values, presets)
    _check_domains(config)
    return config, idle


def _is_idle(section: str, option: str, value: str, place: str) -> bool:
    """Whether the option is PyDial's and does nothing here. An unknown one is refused."""
    base = split_section(section)[0]
    if _IDLE_SECTIONS & {section.lower(), section.lower().partition("_")[0]}:
        return True
    if base.lower() not in SECTIONS:
        own = "A part of your own has the section [module.Class]."
        raise InputError(f"{place} is not a section. {nearest(section, SECTIONS.values())} {own}")
    if (stock := PYDIAL["stock"].get(base, {}).get(option)) and re.fullmatch(stock, value):
        return True
    if option in OPTIONS.get(base, {}):
        return False
    fixed, idle = PYDIAL["fixed"].get(base, {}), PYDIAL["idle"].get(base, [])
    if option in fixed and value.lower() != fixed[option].lower():
        raise InputError(f"{place} {option} = {value} is not supported: only {fixed[option]} is.")
    if option in fixed or option in idle:
        return True
    known = [*OPTIONS.get(base, {}), *idle, *fixed]
    # PyDial takes any other key of [logging] as the name of a logger.
    if (
        base == "logging"
        and _LOG_LEVEL.fullmatch(value)
        and "level" not in option
        and "file" not in option
    ):
        return True
    homes = [f"[{other}]" for other, options in OPTIONS.items() if option in options]
    mend = f"It belongs in {' or '.join(homes)}." if homes else nearest(option, known)
    raise InputError(f"{place} has no option {option}. {mend}")


def _check_domains(config: Config) -> None:
    run = config.run
    if not run.domains:
        raise InputError(f"{config.source}: [GENERAL] domains must name at least one domain.")
    if config.root and not config.root.is_dir():
        raise InputError(f"The root {run.root} is not a folder.")
    for domain in (*run.train_domains, *run.test_domains):
        if domain not in run.domains:
            raise InputError(
                f"{config.source}: {domain} is not among [GENERAL] domains. "
                + nearest(domain, run.domains)
            )


def _expand(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(d for name in names for d in PYDIAL["groups"].get(name, [name])))
