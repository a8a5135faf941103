"""A `.cfg` file, checked and read once into typed values."""

import configparser
import logging
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from gpdial.ontology.pydial_format.reader import available_domains
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import PACKAGE, find_file, read_text

from .options import OPTIONS, PER_DOMAIN
from .settings import RunSettings

S = TypeVar("S")
Sections = dict[str, dict[str, str]]

PYDIAL: Mapping[str, Any] = tomllib.loads(read_text(PACKAGE / "config" / "pydial.toml"))
_SECTIONS = {name.lower(): name for name in (*OPTIONS, *PER_DOMAIN, *PYDIAL["idle"])}
_IDLE_SECTIONS = {name.lower() for name in PYDIAL["idle_sections"]}
_LOG_LEVEL = re.compile("debug|info|dial|warning|results|error|critical", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Config:
    name: str  # what the run's files are named after
    source: str  # what messages call it
    written: Sections  # as text, after overrides
    values: Mapping[tuple[str, str, str], Any]  # by section, domain or "", and option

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

    def settings(self, kind: type[S], domain: str = "", **defaults: Any) -> S:
        """Fill a settings class from the options that belong to it."""
        fields = defaults
        for scope in dict.fromkeys(("", domain)):
            for section, options in OPTIONS.items():
                for name, option in options.items():
                    if option.settings is kind and (section, scope, name) in self.values:
                        fields[option.field] = self.values[section, scope, name]
        return kind(**fields)

    def states(self, section: str, option: str, domain: str = "") -> bool:
        return any((section, scope, option) in self.values for scope in ("", domain))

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

    def overridden(self, overrides: Iterable[str]) -> "Config":
        return _check(self.name, self.source, self.written, overrides)[0]

    def __str__(self) -> str:
        lines = []
        for section, options in self.written.items():
            escaped = {k: v.replace("%", "%%").replace("\n", "\n  ") for k, v in options.items()}
            lines += [f"[{section}]", *(f"{name} = {value}" for name, value in escaped.items()), ""]
        return "\n".join(lines)


def load_config(
    path: str | Path, overrides: Iterable[str] = (), root: Path | None = None
) -> Config:
    """Read a file, looked for as nested files are. Overrides are `SECTION.OPTION=VALUE`."""
    found = find_file(path, root)
    if found is None:
        shipped = [f"config/{file.name}" for file in sorted(PACKAGE.glob("config/Tut-*.cfg"))]
        beside = [str(file) for file in sorted(Path(path).parent.glob("*.cfg"))]
        raise InputError(f"There is no config file {path}. {nearest(str(path), beside + shipped)}")
    if found.is_relative_to(PACKAGE) and not Path(path).is_absolute():
        log.warning("There is no %s here: using the one shipped with gpdial.", path)
    overrides = [*overrides, *([f"GENERAL.root={root}"] if root else [])]
    config, idle = _check(found.stem, str(path), _parse(read_text(found), str(path)), overrides)
    if idle:
        log.warning("These options have no effect here: %s.", "; ".join(idle))
    return config


def make_config(name: str, overrides: Iterable[str]) -> Config:
    """A config from overrides alone."""
    return _check(name, name, {}, overrides)[0]


def _parse(content: str, source: str) -> Sections:
    parser = configparser.ConfigParser(
        inline_comment_prefixes=("#", ";"),
        strict=False,
        default_section="<none>",
        interpolation=None,
    )
    try:
        parser.read_string(_unindent(content), source)
    except configparser.MissingSectionHeaderError as error:
        raise InputError(
            f"{source}, line {error.lineno}: {error.line.strip()!r} comes before any [section]."
        ) from None
    except configparser.ParsingError as error:
        number = error.errors[0][0]
        line = content.splitlines()[number - 1].strip()
        raise InputError(f"{source}, line {number}: {line!r} is not `option = value`.") from None
    sections = {name.strip(): dict(parser[name]) for name in parser.sections()}
    return _interpolate(sections, sections.pop("DEFAULT", {}), source)


def _unindent(content: str) -> str:
    """An indented `option = value` or `[section]` is that, and not more of the value above."""
    return re.sub(r"(?m)^[^\S\n]+(?=\w+\s*=|\[)", "", content)


def _interpolate(sections: Sections, defaults: dict[str, str], source: str) -> Sections:
    """Apply `[DEFAULT]` where an option of that name belongs, and expand `%(name)s`."""
    expanded: Sections = {}
    for section, options in sections.items():
        known = OPTIONS.get(_split(section)[0], {})
        inherited = {name: value for name, value in defaults.items() if name in known}
        parser = configparser.ConfigParser()
        expanded[section] = {}
        for name, value in (inherited | options).items():
            try:
                expanded[section][name] = configparser.BasicInterpolation().before_get(
                    parser, section, name, value, defaults | options
                )
            except configparser.InterpolationError:
                raise InputError(
                    f"{source}: [{section}] {name} = {value} has a % that stands for nothing. "
                    "Rates are plain numbers; elsewhere, write %% for a percent sign."
                ) from None
    return expanded


def _split(section: str) -> tuple[str, str]:
    """A section's plain name, and its domain if it has one."""
    base, _, domain = section.partition("_")
    if section.lower() in _SECTIONS or base.lower() not in PER_DOMAIN:
        return _SECTIONS.get(section.lower(), section), ""
    return base.lower(), domain


def _check(
    name: str, source: str, sections: Sections, overrides: Iterable[str]
) -> tuple[Config, list[str]]:
    """The config, and its options that do nothing."""
    written: Sections = {}
    for section, options in sections.items():
        written.setdefault("_".join(filter(None, _split(section))), {}).update(options)
    places = {}
    for override in overrides:
        if not (match := re.fullmatch(r"\s*([^=]+)\.(\w+)\s*=(.*)", override, re.DOTALL)):
            raise InputError(f"--set {override} must have the form SECTION.OPTION=VALUE.")
        (base, domain), option = _split(match[1]), match[2].lower()
        section = f"{base}_{domain}" if domain else base
        for other, options in written.items():  # an override beats the file's per-domain sections
            if not domain and _split(other)[0] == base and (other, option) not in places:
                options.pop(option, None)
        written.setdefault(section, {})[option] = match[3].strip()
        places[section, option] = "On the command line"

    values, idle = {}, []
    for section, options in written.items():
        base, domain = _split(section)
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
    config = Config(name, source, written, values)
    _check_domains(config)
    return config, idle


def _is_idle(section: str, option: str, value: str, place: str) -> bool:
    """Whether the option is PyDial's and does nothing here. An unknown one is refused."""
    base = _split(section)[0]
    if _IDLE_SECTIONS & {section.lower(), section.lower().partition("_")[0]}:
        return True
    if base.lower() not in _SECTIONS:
        raise InputError(f"{place} is not a section. {nearest(section, _SECTIONS.values())}")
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
