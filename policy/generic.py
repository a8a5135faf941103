"""The shipped policy that acts in any domain without training."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.support.archive import read_about, read_arrays, write_archive
from gpdial.support.errors import InputError
from gpdial.support.formats import GENERIC_PRIOR
from gpdial.support.settings import instance

from .gp.regression import Floats
from .gp_policy import GPPolicy, GPSettings
from .kernels import KERNELS
from .structured.layout import LAYOUT, FeatureLayout
from .structured.learner import StructuredLearner

EXPLORATION = 0.1  # it starts good, so it has little to gain by straying
SHIPPED = Path(__file__).with_name("generic.npz")


def generic_policy(
    domain: Domain, summary: SummarySettings | None = None, settings: GPSettings | None = None
) -> GPPolicy:
    """A structured GP whose prior is the shipped one. Training goes on from there."""
    settings = instance(GPSettings).require(
        "settings", settings or GPSettings(exploration=EXPLORATION)
    )
    # PyDial's configs all name a kernel, so a built-in one is no reason to refuse.
    if settings.kernel not in KERNELS.built_in:
        raise InputError(f"The generic policy has the structured kernel, not {settings.kernel}.")
    settings = replace(settings, kernel="structured", action_kernel="delta")
    policy = GPPolicy(domain, summary, settings)
    assert isinstance(policy.learner, StructuredLearner)
    policy.learner.start_from(*shipped_prior())
    return policy


def save_generic(weights: Floats, gram: Floats, recipe: Mapping[str, Any], path: Path) -> None:
    """What a prior needs, and how it was made. Of each symmetric Gram matrix, half is kept."""
    arrays = {"weights": weights, "gram": gram[:, *np.triu_indices(gram.shape[1])]}
    write_archive(path, GENERIC_PRIOR, {"recipe": recipe}, arrays | LAYOUT.arrays())


@cache
def shipped_prior() -> tuple[Floats, Floats]:
    """Its weights and its Gram matrices."""
    read_about(SHIPPED, GENERIC_PRIOR)
    arrays = read_arrays(SHIPPED)
    kinds, size = arrays["weights"].shape
    rows, columns = np.triu_indices(size)
    gram = np.empty((kinds, size, size))
    gram[:, rows, columns] = gram[:, columns, rows] = arrays["gram"]
    layout = FeatureLayout.of(arrays)
    return layout.weights(arrays["weights"]), layout.weights(gram)
