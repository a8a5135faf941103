"""Summary actions: the choices a learner has, when each is allowed, and the act it stands for."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from gpdial.dialogue.acts import BYE, NULL, REQMORE, Act
from gpdial.dialogue.belief import BY_CONSTRAINTS, BY_NAME, FINISHED, Belief
from gpdial.ontology.domain import NAME, Domain
from gpdial.support.sampling import pick

from .informs import answer, name_heard, no_match, offer, subject
from .manners import polite_actions

# `repeat` and `restart` are never allowed, but PyDial numbers them (quirk Q27).
GLOBAL_ACTIONS = (
    "inform", "inform_byname", "inform_alternatives", "bye", "repeat", "reqmore", "restart",
)  # fmt: skip


@dataclass(frozen=True)
class SummarySettings:
    inform_mask: bool = True
    request_mask: bool = True
    bye_mask: bool = True  # when off, the system may hang up at any time (quirk Q1)
    inform_count_accepted: int = 4
    max_inform_slots: int = 5
    use_confreq: bool = False


class SummaryAction(NamedTuple):
    kind: str
    slots: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "_".join((self.kind, *self.slots))


class SummaryActions:
    """A domain's summary actions, numbered in PyDial's order."""

    def __init__(self, domain: Domain, settings: SummarySettings) -> None:
        self.settings = settings
        self.all: list[SummaryAction] = []
        # Per slot: the actions allowed when none, one, or two of its values have any mass.
        self._by_values_heard: list[tuple[str, list[int], list[int], list[int]]] = []
        for slot in domain.constraint_slots:
            first = len(self.all)
            self.all += [SummaryAction(kind, (slot,)) for kind in ("request", "confirm", "select")]
            if settings.use_confreq:
                self.all += [SummaryAction("confreq", (slot, t)) for t in domain.constraint_slots]
            every = list(range(first, len(self.all)))
            self._by_values_heard.append((slot, every[:1], every[:2] + every[3:], every))
        self._inform = len(self.all)
        self.all += [SummaryAction(kind) for kind in GLOBAL_ACTIONS]
        self._number = {(kind, *slots): n for n, (kind, slots) in enumerate(self.all)}
        self.names = [action.name for action in self.all]

    def __len__(self) -> int:
        return len(self.all)

    def allowed(self, belief: Belief) -> list[int]:
        """The numbers of the actions that the masks let through, in order."""
        if belief.manners:
            polite = polite_actions(
                belief, self.settings.inform_count_accepted * self.settings.inform_mask
            )
            return sorted([self._number[action] for action in polite])
        settings, slots, inform = self.settings, belief.slots, self._inform
        if settings.request_mask:
            allowed = []
            for slot, with_none, with_one, with_two in self._by_values_heard:
                heard = slots[slot]
                allowed += with_two if heard.p_second else with_one if heard.p_top else with_none
        else:
            allowed = list(range(inform))
        mode, venue = belief.mode, belief.venue
        if not settings.inform_mask:
            allowed += [inform, inform + 1, inform + 2]
        else:
            if mode == BY_CONSTRAINTS:
                enough = len(belief.accepted) >= settings.inform_count_accepted
                if enough or not belief.matches.discriminable:
                    allowed.append(inform)
            elif mode == BY_NAME and (venue or name_heard(belief)):
                allowed.append(inform + 1)
            if belief.alternatives_wanted and venue:
                allowed.append(inform + 2)
        if mode == FINISHED or not settings.bye_mask:
            allowed.append(inform + 3)
        if venue or not settings.request_mask:
            allowed.append(inform + 5)
        return allowed

    def to_act(self, action: int, belief: Belief, rng: Random) -> Act:
        kind, slots = self.all[action]
        if slots:
            return slot_question(kind, belief, *slots)
        limit = self.settings.max_inform_slots
        if kind == "inform":
            return offer(belief, belief.accepted, limit, rng, prefer=belief.venue)
        if kind == "inform_alternatives":
            return offer(belief, belief.accepted, limit, rng, avoid=belief.offered)
        if kind == "inform_byname":
            name = subject(belief)
            if name is None:
                return answer(belief, pick(belief.domain.entities, rng), limit, rng)
            if name not in belief.domain.named:
                return no_match(((NAME, name),))
            return answer(belief, belief.domain.named[name][0], limit, rng)
        if kind == "repeat" and belief.moves:
            return belief.moves[-1].act
        return {"bye": BYE, "reqmore": REQMORE}.get(kind, NULL)


def slot_question(kind: str, belief: Belief, slot: str, then_ask: str = "") -> Act:
    """A request, confirm, select or confreq about the slot's most probable values."""
    if kind == "request":
        return Act(kind, ((slot, None),))
    heard = belief.slots[slot]
    if kind == "confirm":
        return Act(kind, ((slot, heard.top),))
    if kind == "select":
        return Act(kind, ((slot, heard.top), (slot, heard.second)))
    return Act(kind, ((slot, heard.top), (then_ask, None)))
