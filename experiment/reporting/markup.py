"""Tables for a page or a paper. The first `words` columns are text, and the others numbers."""

import re
from collections.abc import Sequence

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$",
    "<": "$<$", ">": "$>$", "|": "$|$", "*": "$^*$", "[": "{[}", **{x: f"\\{x}" for x in "&%$#_{}"},
}  # fmt: skip


def as_markdown(headings: Sequence[str], rows: Sequence[Sequence[str]], words: int) -> str:
    rule = ["---"] * words + ["---:"] * (len(headings) - words)
    escaped = [[re.sub(r"([\\|*_<`])", r"\\\1", cell) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in (headings, rule, *escaped))


def as_latex(headings: Sequence[str], rows: Sequence[Sequence[str]], words: int) -> str:
    """A plain `tabular`, which needs no LaTeX package."""

    def line(cells: Sequence[str]) -> str:
        escaped = [cell.translate(str.maketrans(_LATEX)) for cell in cells]
        escaped[words:] = [cell.replace("-", "$-$") for cell in escaped[words:]]
        return " & ".join(escaped) + r" \\"

    start = rf"\begin{{tabular}}{{{'l' * words}{'r' * (len(headings) - words)}}}"
    lines = (
        start,
        r"\hline",
        line(headings),
        r"\hline",
        *map(line, rows),
        r"\hline",
        r"\end{tabular}",
    )
    return "\n".join(lines) + "\n"
