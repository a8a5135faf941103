"""Writing small files for the readers of tables, and looking at what they read."""

import csv
import io
from pathlib import Path

from hypothesis import strategies as st

from gpdial.ontology.importing.files.reading import read_sheet


def grid(sheet):
    columns = [[column.heading, *(column.texts[code] for code in column.codes)] for column in sheet.columns]  # fmt: skip
    return [list(row) for row in zip(*columns, strict=True)]


def values(sheet, place):
    column = sheet.columns[place]
    return [column.typed.get(code) for code in column.codes]


def read(content, name="t.csv", table=None):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(Path(name), table)


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


CELLS = st.one_of(
    st.sampled_from(["", "NA", "None", "null", "007", "1.200", "1e5", "TRUE", "=1", "Total:"]),
    st.text(' ",;|\t\n\\\'ab1é', max_size=6),
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=6),
)  # fmt: skip
TABLES = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=5).map(
        lambda rows: [[f"heading{n}" for n in range(width)], *rows, ["last"] * width]
    )
)


def as_written(rows):
    stripped = [[cell.strip() for cell in row] for row in rows]
    return [row for row in stripped if any(row)]
