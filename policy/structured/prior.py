"""The prior over the structured kernel's weights."""

from functools import cache
from pathlib import Path

import numpy as np

from gpdial.policy.gp.hierarchical import Deviations
from gpdial.policy.gp.regression import Floats
from gpdial.policy.learner import LearnerSettings
from gpdial.support.archive import read_about, read_arrays
from gpdial.support.formats import RELEVANCE

from .layout import FIRST_LAYOUT, LAYOUT, FeatureLayout

SHIPPED_RELEVANCE = Path(__file__).with_name("relevance.npz")
OPTIMISM = 1.5  # a tight prior seldom draws an untried action, so its mean has to favour one


def prior_weights(settings: LearnerSettings, layout: FeatureLayout = LAYOUT) -> Floats:
    """`bye` gets a prior mean of 0: an optimistic one teaches an untrained policy to hang up."""
    weights = np.zeros(layout.shape)
    weights[:, 0] = settings.prior_mean * (OPTIMISM if settings.relevance else 1)
    weights[layout.kind_names.index("bye"), 0] = 0.0
    return weights


def prior_deviations(settings: LearnerSettings, shape: tuple[int, ...]) -> Deviations:
    """Each weight's, for the part that all kinds of action share and for each kind's own."""
    if settings.relevance:
        shared, own = _fitted_relevance()
    else:
        own = np.ones(shape) if shape != LAYOUT.shape else _FIRST_FEATURES
        shared = own[0]
    return Deviations(settings.shared_deviation * shared, settings.own_deviation * own)


@cache
def _fitted_relevance() -> tuple[Floats, Floats]:
    """`python -m gpdial.experiment.relevance` fits it."""
    read_about(SHIPPED_RELEVANCE, RELEVANCE)
    arrays = read_arrays(SHIPPED_RELEVANCE)
    layout = FeatureLayout.of(arrays)
    return layout.weights(arrays["shared"])[0], layout.weights(arrays["own"])


_FIRST_FEATURES = FIRST_LAYOUT.weights(np.ones(FIRST_LAYOUT.shape))
