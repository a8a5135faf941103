"""Rules for a catalogue, which the GP has to beat."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from gpdial.dialogue.actions.base import SummaryAction
from gpdial.dialogue.actions.catalogue import CatalogueMask, asked_about, is_open
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import DONTCARE
from gpdial.ontology.facets import Spreads
from gpdial.policy.base import Decision, Policy
from gpdial.support.errors import InputError


@dataclass(frozen=True)
class Thresholds:
    """`benchmarks/shop_rules.py` searches for these."""

    confirm_below: float = 0.7  # the belief in a wish
    confirm_if_none_fit_below: float = 0.7
    select: bool = False  # between two values, in place of confirming one
    ask_alone_above: int = 10**9  # rows that fit. With fewer, a question comes beside a list
    ask_alone_after: int = 5  # lists
    questions_first: int = 0  # before the first list, at most
    narrow_above: int = 6
    most_questions: int = 6
    unusual_weight: float = 0.25  # of the entropy of a column that the import did not choose to ask
    relax: bool = False  # by the wishes in turn, in place of a row for each


class ShowFirst(Policy):
    """Confirms what is doubtful, and else shows rows and asks about the column of most entropy."""

    thresholds = Thresholds()
    mask_for_people = CatalogueMask

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        actions = self.actions
        if not actions.mask.lists:
            raise InputError("These rules are for shoppers. Use them in shop1 to shop5.")
        allowed = [actions.all[number] for number in actions.allowed(belief)]
        return self.take(self.choose(belief, allowed).name, belief, rng)

    def probability(self, decision: Decision, explore: bool) -> float:
        return 1.0

    def choose(self, belief: Belief, allowed: list[SummaryAction]) -> SummaryAction:
        own, size = self.thresholds, belief.matches.size
        below = own.confirm_below if size else own.confirm_if_none_fit_below
        if check := _doubt(belief, allowed, below, own.select):
            return check
        past = [move.action or "" for move in belief.moves]
        if own.relax and (new := [x for x in allowed if x.kind == "relax" and x.name not in past]):
            return new[0]
        lists = sum(x.startswith(("inform", "narrow", "relax")) for x in past)
        asked = asked_about(belief)
        alone = size > own.ask_alone_above and (lists or len(asked) < own.questions_first)
        kinds = ["request"] if alone or lists >= own.ask_alone_after else []
        kinds += ["narrow"] if size > own.narrow_above else []
        entropy = {
            x.asked_as: spread.entropy * (1 if x.usual else own.unusual_weight)
            for x, spread in zip(self._spreads.facets, self._spreads.among(belief.matches.rows))
        }
        for kind in kinds if len(asked) < own.most_questions else ():
            if questions := [x for x in allowed if x.kind == kind and entropy[x.slots[0]]]:
                return max(questions, key=lambda x: (x.slots[0] not in asked, entropy[x.slots[0]]))
        return allowed[-1]

    @cached_property
    def _spreads(self) -> Spreads:
        return Spreads(self.domain)


class AlwaysShow(ShowFirst):
    def choose(self, belief: Belief, allowed: list[SummaryAction]) -> SummaryAction:
        return allowed[-1]


class AskFirst(ShowFirst):
    """As PyDial's rules: every column in turn, until four are settled or no question would help."""

    def choose(self, belief: Belief, allowed: list[SummaryAction]) -> SummaryAction:
        if check := _doubt(belief, allowed, 0.8, select=True):
            return check
        settled = sum(not is_open(x, belief) for x in self._spreads.facets if x.usual)
        usual = (
            x for x in allowed if x.kind == "request" and x.slots[0] in self.domain.constraint_slots
        )
        return next(usual, allowed[-1]) if settled < 4 else allowed[-1]


def _doubt(
    belief: Belief, allowed: list[SummaryAction], below: float, select: bool
) -> SummaryAction | None:
    checks = [x for x in allowed if x.kind == "confirm" or (select and x.kind == "select")]
    heard = {x: belief.slots[x.slots[0]] for x in reversed(checks)}
    doubted = [x for x, own in heard.items() if 0.3 < own.p_top < below and own.top != DONTCARE]
    return min(doubted, key=lambda x: heard[x].p_top, default=None)
