"""PyDial's hand-written rules. They choose acts directly, and ignore PyDial's masks."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.dialogue.actions.informs import Style, answer, offer
from gpdial.dialogue.actions.summary import slot_question
from gpdial.dialogue.acts import BYE, REQMORE, Act
from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_CONSTRAINTS, BY_NAME, FINISHED, Belief
from gpdial.ontology.domain import DONTCARE, NOTHING, Constraints, Domain
from gpdial.ontology.table import NAME
from gpdial.support.settings import Count, Probability, Settings, instance

from .base import Decision, Policy
from .catalogue.rules import ShowFirst

SURE = 0.8
MAX_SEARCH_SLOTS = 10


@dataclass(frozen=True)
class HDCSettings(Settings):
    max_inform_slots: Count = 5
    inform_threshold: Probability = 0.0  # if positive, the belief that a searched value needs


class HDCPolicy(Policy):
    def __init__(
        self,
        domain: Domain,
        summary: SummarySettings | None = None,
        settings: HDCSettings | None = None,
    ) -> None:
        super().__init__(domain, summary)
        self.settings = instance(HDCSettings).require("settings", settings or HDCSettings())
        self._inform = self.actions.number("inform")

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        if self.actions.mask.lists:
            return self._with_a_catalogue.decide(belief, rng, explore)
        if self.actions.mask.forthcoming and self.actions.allowed(belief) == [self._inform]:
            return Decision(offer(belief, self._trusted(belief), self._offer_style(), rng))
        return Decision(
            self._follow_the_user(belief, rng)
            or self._settle_a_doubt(belief)
            or self._inform_if_ready(belief, rng)
            or self._ask(belief)
        )

    def probability(self, decision: Decision, explore: bool) -> float:
        return 1.0

    @cached_property
    def _with_a_catalogue(self) -> Policy:
        return ShowFirst(self.domain, self.actions.settings).masked_by(CatalogueMask)

    def _follow_the_user(self, belief: Belief, rng: Random) -> Act | None:
        mode = belief.mode
        if mode == BY_CONSTRAINTS and len(belief.accepted) > 3:
            return offer(belief, self._trusted(belief), self._offer_style(), rng)
        if mode == BY_ALTERNATIVES:
            return offer(
                belief, self._trusted(belief), self._offer_style(), rng, avoid=belief.offered
            )
        if mode == BY_NAME:
            return self._answer(belief, rng)
        if mode == FINISHED:
            return BYE
        return REQMORE if belief.venue and belief.courtesy else None

    def _settle_a_doubt(self, belief: Belief) -> Act | None:
        for slot in self.domain.constraint_slots:
            heard = belief.slots[slot]
            if 0.3 < heard.p_top < SURE:
                close = heard.p_top <= 0.6 and heard.p_top - heard.p_second < 0.2
                return slot_question("select" if close else "confirm", belief, slot)
        return None

    def _inform_if_ready(self, belief: Belief, rng: Random) -> Act | None:
        searched = described = belief.accepted
        if len(searched) >= MAX_SEARCH_SLOTS:
            searched = belief.most_probable_first()[:MAX_SEARCH_SLOTS]
            described = described[: MAX_SEARCH_SLOTS - 1]
        more_to_ask = len(described) < len(self.domain.constraint_slots)
        if more_to_ask and self.domain.search(searched, belief.excluded).discriminable:
            return None
        if belief.just_named not in (None, NOTHING) and belief.wanted:
            return self._answer(belief, rng)
        return offer(belief, described, self._offer_style(), rng)

    def _ask(self, belief: Belief) -> Act:
        for slot in self.domain.constraint_slots:
            if belief.slots[slot].p_top < SURE:
                if self.actions.settings.use_confreq and (sure := self._above(SURE, belief)):
                    return Act("confreq", (*sure[:3], (slot, None)))
                return slot_question("request", belief, slot)
        return REQMORE

    def _answer(self, belief: Belief, rng: Random) -> Act | None:
        name = belief.slots[NAME]
        about = name.top if name.p_top >= SURE and name.top != DONTCARE else belief.venue
        if about not in self.domain.named:
            return None
        return answer(belief, self.domain.named[about][0], self.actions.style, rng)

    def _offer_style(self) -> Style:
        return Style(self.settings.max_inform_slots, self.actions.style.forthcoming)

    def _trusted(self, belief: Belief) -> Constraints:
        threshold = self.settings.inform_threshold
        return self._above(threshold, belief) if threshold > 0 else belief.accepted

    def _above(self, threshold: float, belief: Belief) -> Constraints:
        heard = ((slot, belief.slots[slot]) for slot in self.domain.constraint_slots)
        return tuple(
            (slot, b.top) for slot, b in heard if b.p_top > threshold and b.p_top >= b.none
        )
