"""The page of options: `python -m gpdial.experiment.option_page > docs/options.md`."""

from .configuration.options import OPTIONS, PER_DOMAIN, Option

_INTRODUCTION = """# Options

A config is an INI file, as in PyDial, and `--set SECTION.OPTION=VALUE` overrides it. Inline
comments and spaces in lists are fine. This page is written by
`python -m gpdial.experiment.option_page`.
"""


def option_page() -> str:
    lines = [_INTRODUCTION]
    for section, options in OPTIONS.items():
        also = f", or `[{section}_Domain]` for one domain" if section in PER_DOMAIN else ""
        lines += [f"## `[{section}]`{also}\n", "| Option | Default | Meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {_default(x)} | {x.meaning} |" for name, x in options.items()]
        lines.append("")
    return "\n".join(lines)


def _default(option: Option) -> str:
    value = getattr(option.settings(), option.field)
    if isinstance(value, tuple):
        value = ",".join(map(str, value))
    return "" if value is None or value == "" else f"`{value}`"


if __name__ == "__main__":
    print(option_page(), end="")
