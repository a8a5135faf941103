"""A reply as the customer's page shows it: its rows as cards, and a summary of its booking."""

import re
from typing import Any

from gpdial.conversation.reply import Reply
from gpdial.dialogue.answers import Kind
from gpdial.language.generation.answers import detail_text
from gpdial.language.generation.phrases import Phrases

_LISTING = (Kind.LIST, Kind.MORE, Kind.BACK, Kind.NOTHING_FITS, Kind.WHICH, Kind.COMPARE)
_MADE = (Kind.BOOKED, Kind.ALREADY_BOOKED)
_SUMMARISED = (*_MADE, Kind.READ_BACK, Kind.UNCONFIRMED)
_LINK = re.compile(r"""https?://[^\s"'|]+?(?=[,;]\s*https?://|[,;]?(?:[\s"'|]|$))""")
_PICTURE = re.compile(r"\.(avif|gif|jpe?g|png|svg|webp)([?#]|$)", re.IGNORECASE)
_OF_PICTURES = re.compile("image|img|photo|picture|thumb|poster|cover", re.IGNORECASE)


def for_the_page(reply: Reply) -> dict[str, Any]:
    shown = for_the_page(reply.first) if reply.first else {"cards": [], "summary": None}
    if not reply.pipeline:
        return shown
    phrases = reply.pipeline.english.phrases
    for part in reply.answer.parts:
        if part.kind in (*_LISTING, Kind.DESCRIBE):
            misses = part.misses or [()] * len(part.rows)
            shown["cards"] += [
                _card(phrases, row, part.slots) | {"misses": phrases.wishes(missed)}
                for row, missed in zip(part.rows, misses)
            ]
        if part.kind in _SUMMARISED and part.rows:
            fields = {field.slot: field for field in phrases.domain.fields}
            shown["summary"] = {
                "title": phrases.title(part.rows[0]),
                "details": [(fields[x].label, detail_text(fields[x], v)) for x, v in part.details],
                "reference": part.note if part.kind in _MADE else None,
            }
    return shown


def _card(phrases: Phrases, row: int, slots: tuple[str, ...]) -> dict[str, Any]:
    columns = phrases.domain.table.columns
    pictures = {
        x: link for x, own in columns.items() if (link := _picture(own.heading, own.text(row)))
    }
    return {
        "title": phrases.title(row),
        "image": next(iter(pictures.values()), None),
        "facts": [_fact(phrases, row, slot) for slot in slots if slot not in pictures],
    }


def _fact(phrases: Phrases, row: int, slot: str) -> tuple[str, str]:
    column = phrases.domain.table.columns.get(slot)
    if column and column.members and phrases.yes_or_no(row, slot):
        return phrases.label(slot), "yes" if "1" in column.members[column.codes.item(row)] else "no"
    return phrases.label(slot), phrases.cell(row, slot) or "unknown"


def _picture(heading: str, cell: str) -> str | None:
    """A cell may list several."""
    link = _LINK.match(cell.lstrip("[\"' "))
    return link[0] if link and (_PICTURE.search(link[0]) or _OF_PICTURES.search(heading)) else None
