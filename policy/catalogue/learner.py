"""The structured kernel's solver, on a catalogue's actions and features.

    k((b, a), (b', a')) = (shared^2 + own^2 [same kind]) (x.x' + c^2 [same column] + ...)

The delta kernel on the column is a weight for each, so a new column starts from the shared part.
"""

from dataclasses import replace

import numpy as np

from gpdial.dialogue.actions.catalogue import KINDS, catalogue_actions
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.policy.learner import EVEN_LEARNER, Encoder, LearnerSettings, View
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.policy.structured.posterior import StructuredState
from gpdial.support.archive import Arrays

from .features import CatalogueFeatures


class CatalogueEncoder:
    def __init__(self, domain: Domain, own: bool = True) -> None:
        self.features = features = CatalogueFeatures(domain, own)
        actions, self._no_slot = catalogue_actions(domain), len(features.slots)
        self._options = [
            features.slots.index(x.slots[0]) if x.slots else self._no_slot for x in actions
        ]
        self._cells = np.array(self._options) * len(KINDS) + [KINDS.index(x.kind) for x in actions]

    def __call__(self, belief: Belief, allowed: list[int]) -> StructuredState:
        options = {self._options[action] for action in allowed} - {self._no_slot}
        return StructuredState(*self.features(belief, options), self._cells, allowed, belief)


class CatalogueLearner(StructuredLearner):
    def __init__(self, domain: Domain, settings: LearnerSettings, own: bool = True) -> None:
        self.encoding = CatalogueEncoder(domain, own)
        super().__init__(replace(settings, **EVEN_LEARNER), self.encoding.features.layout)

    def encoder(self, view: View) -> Encoder:
        return self.encoding

    def learn(
        self, states: list[StructuredState], actions: list[int], rewards: list[float]
    ) -> None:
        super().learn(states, actions, rewards)
        assert states[-1].belief
        self.encoding.features.interests.count(states[-1].belief)

    def arrays(self) -> Arrays:
        return {**super().arrays(), **self.encoding.features.interests.arrays()}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        self.encoding.features.interests.restore(arrays)
