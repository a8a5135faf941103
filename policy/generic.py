"""The shipped policy that acts in any domain without training."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from gpdial.dialogue.actions.summary import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.support.archive import read_arrays, write_archive

from .gp.regression import Floats
from .gp_policy import GPPolicy
from .gp_settings import GPSettings
from .structured.learner import StructuredLearner

EXPLORATION = 0.1  # it starts good, so it has little to gain by straying
SHIPPED = Path(__file__).with_name("generic.npz")


def generic_policy(
    domain: Domain, summary: SummarySettings | None = None, settings: GPSettings | None = None
) -> GPPolicy:
    """A structured GP whose prior is the shipped one. Training goes on from there."""
    settings = replace(
        settings or GPSettings(exploration=EXPLORATION), kernel="structured", action_kernel="delta"
    )
    policy = GPPolicy(domain, summary, settings)
    assert isinstance(policy.learner, StructuredLearner)
    policy.learner.start_from(*shipped_prior())
    return policy


def save_generic(learner: StructuredLearner, path: Path) -> None:
    """Only what a prior needs. A Gram matrix is symmetric, so half of each is kept."""
    gram = learner.posterior.gram
    arrays = {
        "weights": learner.posterior.weights,
        "gram": gram[:, *np.triu_indices(gram.shape[1])],
    }
    write_archive(path, "generic prior", {"dialogues": learner.dialogues}, arrays)


@cache
def shipped_prior() -> tuple[Floats, Floats]:
    """Its weights and its Gram matrices."""
    arrays = read_arrays(SHIPPED)
    kinds, size = arrays["weights"].shape
    rows, columns = np.triu_indices(size)
    gram = np.empty((kinds, size, size))
    gram[:, rows, columns] = gram[:, columns, rows] = arrays["gram"]
    return arrays["weights"], gram
