"""The shipped policy that acts in any domain without training."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.support.archive import read_about, read_arrays, write_archive
from gpdial.support.errors import InputError
from gpdial.support.formats import GENERIC_PRIOR
from gpdial.support.settings import instance

from .catalogue.learner import CatalogueLearner
from .gp.regression import Floats
from .gp_policy import GPPolicy, GPSettings
from .kernels import KERNELS
from .learner import EVEN_LEARNER
from .structured.layout import LAYOUT, FeatureLayout
from .structured.learner import StructuredLearner

EXPLORATION = 0.1  # it starts good, so it has little to gain by straying
SHIPPED = Path(__file__).with_name("generic.npz")
SHIPPED_CATALOGUE = SHIPPED.with_name("generic-catalogue.npz")
CATALOGUE_TURNS = 200_000  # that its prior counts for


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
    settings = replace(settings, kernel="structured", action_kernel="delta", **EVEN_LEARNER)
    policy = GPPolicy(domain, summary, settings)
    assert isinstance(policy.learner, StructuredLearner)
    policy.learner.start_from(*shipped_prior(SHIPPED, LAYOUT))
    policy.take_catalogue(catalogue := CatalogueLearner(domain, settings))
    catalogue.start_from(*shipped_prior(SHIPPED_CATALOGUE, catalogue.layout), CATALOGUE_TURNS)
    return policy


def save_generic(learner: StructuredLearner, recipe: Mapping[str, Any], path: Path) -> None:
    """What a prior needs, and how it was made. Of each symmetric Gram matrix, half is kept."""
    weights, gram = learner.posterior.weights, learner.posterior.gram
    arrays = {"weights": weights, "gram": gram[:, *np.triu_indices(gram.shape[1])]}
    write_archive(path, GENERIC_PRIOR, {"recipe": recipe}, arrays | learner.layout.arrays())


@lru_cache(32)
def shipped_prior(path: Path = SHIPPED, today: FeatureLayout = LAYOUT) -> tuple[Floats, Floats]:
    """Its weights and its Gram matrices. It knows nothing of a table's own weights."""
    read_about(path, GENERIC_PRIOR)
    arrays = read_arrays(path)
    kinds, size = arrays["weights"].shape
    rows, columns = np.triu_indices(size)
    gram = np.empty((kinds, size, size))
    gram[:, rows, columns] = gram[:, columns, rows] = arrays["gram"]
    layout = FeatureLayout.of(arrays, today)
    return layout.weights(arrays["weights"], today), layout.weights(gram, today)
