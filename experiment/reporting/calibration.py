"""How a GP's estimates compare with the returns that followed them.

`estimates` has a row for each decision: the mean, the deviation and the return.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from gpdial.policy.gp.regression import Floats

from .pictures import save_figure

BINS = 10


class Bin(NamedTuple):
    """Decisions with about the same deviation."""

    decisions: int
    deviation: float  # the root of the mean variance
    error: float  # the root of the mean squared difference of the return and the estimate
    bias: float  # the mean of that difference


def by_deviation(estimates: Floats) -> list[Bin]:
    return [
        Bin(len(means), _rms(deviations), _rms(returns - means), float(np.mean(returns - means)))
        for means, deviations, returns in _binned(estimates, 1)
    ]


def draw_calibration(estimates: Floats, path: Path) -> None:
    """A return has noise of its own, so its error should be sqrt(deviation^2 + noise^2)."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    groups = _binned(estimates, 0)
    means, returns = np.array([group[::2].mean(1) for group in groups]).T
    left.axline((means[0], means[0]), slope=1, color="grey", ls="--", label="calibrated")
    left.plot(means, returns, "o-", label="a tenth of the decisions")
    left.set(xlabel="Estimate's mean", ylabel="Mean of the real returns")
    _, deviations, errors, _ = np.array(by_deviation(estimates)).T
    noise = max(0.0, np.mean(errors**2 - deviations**2)) ** 0.5
    span = np.linspace(0, deviations.max() * 1.05)
    right.plot(
        span, np.hypot(span, noise), "--", color="grey", label=f"calibrated, with noise {noise:.1f}"
    )
    right.plot(deviations, errors, "o-", label="a tenth of the decisions")
    right.set(xlabel="Estimate's deviation", ylabel="Root mean square error of the return")
    right.set_ylim(bottom=0)
    for axes in (left, right):
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    save_figure(figure, path)


def _binned(estimates: Floats, column: int) -> list[Floats]:
    ordered = estimates[np.argsort(estimates[:, column], kind="stable")]
    return [group.T for group in np.array_split(ordered, min(BINS, len(ordered)))]


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
