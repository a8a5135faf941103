"""Kernels: which pairs of a belief and an action are alike, and so how the GP is solved."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from gpdial.dialogue.actions.base import SummaryAction
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.parts import Seam, class_path

from .gp.linear import LinearGP
from .gp.plain import CovarianceGP, WeightGP
from .gp.regression import Floats, Regressor
from .gp.sparse import SparseGP, gaussian_kernel
from .learner import Learner, LearnerSettings, View
from .named_learner import Features, NamedLearner
from .sorted.learner import SortedLearner
from .structured.features import StructuredFeatures
from .structured.learner import StructuredLearner


class Kernel:
    """Write `features`, `covariance` or both. It holds nothing that is learnt."""

    # Whether what is learnt with it still applies when the table's rows, values or slots differ.
    portable = True

    def features(self, belief: Belief, action: SummaryAction) -> Features:
        """Numbers by name; a name that is left out is 0.

        By default they are the structured kernel's, with one more for the kind of action.
        """
        return self._structured(belief.domain).named(belief, action) | {action.kind: 1.0}

    def covariance(self, x: Floats, y: Floats) -> Floats:
        """(n, m), between (n, d) and (m, d) rows of features. By default, their dot products."""
        return x @ y.T

    def learner(self, view: View, settings: LearnerSettings) -> Learner:
        """Dot products are solved exactly, and any other covariance on a sparse dictionary."""
        if type(self).covariance is Kernel.covariance:
            return NamedLearner(self.features, WeightGP(settings.sigma), settings)
        gp = CovarianceGP(self.covariance, settings.sigma, settings.nu, settings.max_dictionary)
        return NamedLearner(self.features, gp, settings)

    @property
    def parameters(self) -> dict[str, float | str]:
        """Its public numbers and texts. A policy file keeps them, and refuses any others."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {name: x for name, x in public.items() if isinstance(x, int | float | str)}

    def __repr__(self) -> str:
        return f"{class_path(self)}({self.parameters})"

    @cached_property
    def _structured(self) -> Callable[[Domain], StructuredFeatures]:
        return lru_cache(64)(StructuredFeatures)


class Structured(Kernel):
    """k = (shared^2 + own^2 [same kind of action]) x.x', on features of the dialogue and slot."""

    def learner(self, view: View, settings: LearnerSettings) -> Learner:
        return StructuredLearner(settings)


class Polysort(Kernel):
    """k = b.b' times the action kernel, on PyDial's sorted belief vector b."""

    portable = False

    def learner(self, view: View, settings: LearnerSettings) -> Learner:
        def solver(width: int, ties: Floats, on_prior: bool) -> Regressor:
            return LinearGP(width, ties, settings.sigma)

        return SortedLearner(view, settings, solver, unit_length_on_prior=True)


class Gausssort(Kernel):
    """k = height^2 exp(-|b - b'|^2 / length^2) times the action kernel, on the same vector."""

    portable = False

    def learner(self, view: View, settings: LearnerSettings) -> Learner:
        def solver(width: int, ties: Floats, on_prior: bool) -> Regressor:
            # PyDial normalises a kernel that learns on a prior, which makes this one's height 1.
            height, length = settings.theta
            kernel = gaussian_kernel(1.0 if on_prior else height, length)
            return SparseGP(
                width, kernel, ties, settings.sigma, settings.nu, settings.max_dictionary
            )

        return SortedLearner(view, settings, solver, unit_length_on_prior=False)


KERNELS: Seam[Kernel] = Seam(
    Kernel, {"polysort": Polysort, "gausssort": Gausssort, "structured": Structured}
)
