"""Drawing charts."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from gpdial.support.files import replacing

from .curves import Chart

_LABELS = {"reward": "Mean reward", "success": "Success (%)"}


def draw_chart(chart: Chart, title: str, path: Path, labels: Mapping[str, str] = _LABELS) -> None:
    """The measures side by side."""
    figure = Figure(figsize=(10, 4))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.13, top=0.89)
    figure.suptitle(title, parse_math=False)
    for axes, measure in zip(figure.subplots(1, len(labels), squeeze=False)[0], labels):
        _draw(axes, chart, measure)
        axes.set(xlabel=chart.axis, ylabel=labels[measure])
    _legend(figure.axes[0])
    save_figure(figure, path)


def draw_grid(charts: Mapping[str, Chart], columns: int, path: Path) -> None:
    """One small panel of reward for each chart."""
    rows = -(-len(charts) // columns)
    width, height = 0.4 + 3.9 * columns, 0.5 + 2.2 * rows
    figure = Figure(figsize=(width, height))
    # Margins in inches. Matplotlib's own layout would draw everything twice.
    figure.subplots_adjust(
        0.85 / width, 0.7 / height, 1 - 0.15 / width, 1 - 0.3 / height, 0.17, 0.35
    )
    for place, (title, chart) in enumerate(charts.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        _draw(axes, chart, "reward")
        axes.set_title(title, fontsize=10, y=1)  # a given height is not searched for
        figure.supxlabel(chart.axis, y=0.08 / height)
    figure.supylabel(_LABELS["reward"], x=0.08 / width)
    _legend(figure.axes[0])
    save_figure(figure, path)


def draw_clusters(positions: NDArray[np.float64], labels: NDArray[np.int64], path: Path) -> None:
    figure = Figure(figsize=(7, 5), layout="constrained")
    axes = figure.subplots()
    for label in np.unique(labels):
        x, y = positions[labels == label].T
        axes.scatter(x, y, alpha=0.7, label=f"starter {label} ({len(x)} users)")
    axes.set(
        title="Users, nearer the more alike their policies act",
        xticks=[],
        yticks=[],
        aspect="equal",
        adjustable="datalim",
    )
    axes.legend(fontsize=9)
    save_figure(figure, path)


def _draw(axes: Axes, chart: Chart, measure: str) -> None:
    for name, curve in chart.curves.items():
        xs = sorted(curve)
        means, margins = np.array([curve[x][measure] for x in xs]).T
        (line,) = axes.plot(xs, means, marker="o", markersize=3, label=name.replace("$", r"\$"))
        axes.fill_between(
            xs, means - margins, means + margins, color=line.get_color(), alpha=0.15, lw=0
        )
    if measure == "success":
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, -1), min(high, 101))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def _legend(axes: Axes) -> None:
    axes.legend(
        axes.lines, [str(line.get_label()) for line in axes.lines], frameon=False, fontsize=9
    )


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
