"""The text of a `.cfg` file as sections of options, as people and PyDial write them."""

import configparser
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from gpdial.support.errors import InputError
from gpdial.support.files import PACKAGE, read_text

from .options import OPTIONS, PER_DOMAIN

Sections = dict[str, dict[str, str]]
PYDIAL: Mapping[str, Any] = tomllib.loads(read_text(PACKAGE / "config" / "pydial.toml"))
SECTIONS = {name.lower(): name for name in (*OPTIONS, *PER_DOMAIN, *PYDIAL["idle"])}


def read_sections(content: str, source: str) -> Sections:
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
        known = OPTIONS.get(split_section(section)[0], {})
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


def split_section(section: str) -> tuple[str, str]:
    """A section's plain name, and its domain if it has one."""
    base, _, domain = section.partition("_")
    if "." in section or section.lower() in SECTIONS or base.lower() not in PER_DOMAIN:
        return SECTIONS.get(section.lower(), section), ""
    return base.lower(), domain
