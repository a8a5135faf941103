"""What the system believes after a turn. Only values that have been heard hold any mass."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gpdial.ontology.domain import DONTCARE, Constraints, Domain, Matches
from gpdial.ontology.ranking import Wish

from .acts import SORT, Move

METHODS = ("none", "byconstraints", "byname", "finished", "byalternatives", "restart")
NO_METHOD, BY_CONSTRAINTS, BY_NAME, FINISHED, BY_ALTERNATIVES, RESTART = range(len(METHODS))
DISCOURSE_ACTS = ("ack", "hello", "none", "repeat", "silence", "thankyou", "bye")
_OPEN = ("", DONTCARE)  # the choices of a slot whose values are not listed


@dataclass(slots=True)
class SlotBelief:
    """One slot's distribution. `top` and `second` fall back on ontology order at zero mass."""

    values: dict[str, float]  # most probable first
    none: float  # the mass on "nothing heard yet"
    top: str
    p_top: float
    second: str
    p_second: float
    accepted: bool
    # Kept here by the structured kernel, as most turns leave most slots as they were.
    features: bytes = field(default=b"", compare=False, repr=False)


def slot_belief(domain: Domain, slot: str, values: dict[str, float]) -> SlotBelief:
    choices = domain.choices.get(slot, _OPEN)
    if len(values) > 1:
        position = domain.position.get(slot, {})
        ranked = sorted([(-p, position.get(value, -1), value) for value, p in values.items()])
        values = {value: -p for p, _, value in ranked}
        top, second = ranked[0][2], ranked[1][2]
        p_top, p_second = values[top], values[second]
    else:
        ((top, p_top),) = values.items() or [(choices[0], 0.0)]
        second, p_second = choices[1 if top == choices[0] else 0], 0.0
    none = 1.0 - sum(values.values())
    # PyDial's bar is 1 / (values - 0.1), which a slot with a single value could never clear.
    accepted = p_top >= none and p_top > (1.0 / (len(choices) - 1.1) if len(choices) > 2 else 0.5)
    return SlotBelief(values, none, top, p_top, second, p_second, accepted)


@dataclass(slots=True)
class Evidence:
    """What the last turn alone said, as summed confidences."""

    stated: Mapping[str, Mapping[str, float]]
    votes: list[float]  # for each of METHODS


@dataclass(slots=True)
class Belief:
    """All that a policy may know. Trackers make a new one each turn and never change an old one."""

    domain: Domain
    slots: Mapping[str, SlotBelief]
    accepted: Constraints  # the values and conditions that are believed well enough to search by
    excluded: Constraints  # what the user has ruled out
    requested: Mapping[str, float]
    discourse: Mapping[str, float]
    method: list[float]  # the tracker's own distribution over METHODS
    mode: int  # the likeliest method, which masks and rules use
    alternatives_wanted: bool  # latched until `inform_alternatives` is taken
    venue: str | None  # the last one offered
    offered: tuple[str, ...]  # every offer since the last no-match
    just_named: str | None  # `Act.named` of the system's last act
    moves: tuple[Move, ...]  # the system's own past
    evidence: Evidence
    carried_method: int = NO_METHOD  # the baseline tracker's memory
    inherited: frozenset[str] = frozenset()  # slots believed only from another domain

    @property
    def matches(self) -> Matches:
        return self.domain.search(self.accepted, self.excluded)

    @property
    def wanted(self) -> list[str]:
        """The slots that the user is asking for."""
        if not self.requested:
            return []
        wanted = [slot for slot, p in self.requested.items() if p > 0.5]
        return list(filter(wanted.__contains__, self.domain.requestable)) if wanted else wanted

    @property
    def order(self) -> str:
        """The slot to order the rows by, if any. A minus puts the greatest first."""
        heard = self.slots.get(SORT)
        return heard.top if heard and heard.accepted and heard.top != DONTCARE else ""

    @property
    def wishes(self) -> tuple[Wish, ...]:
        wanted = [Wish(slot, value) for slot, value in self.accepted if value != DONTCARE]
        return (*wanted, *(Wish(slot, value, True) for slot, value in self.excluded))

    @property
    def courtesy(self) -> bool:
        return is_courtesy(self.discourse)

    def most_probable_first(self) -> Constraints:
        """The accepted constraints, with ties in alphabetical order."""
        slots = self.slots
        if len(self.accepted) < 2:
            return self.accepted
        return tuple(sorted(self.accepted, key=lambda constraint: -slots[constraint[0]].p_top))


def is_courtesy(discourse: Mapping[str, float]) -> bool:
    return discourse.get("thankyou", 0.0) > 0.5 or discourse.get("ack", 0.0) > 0.5


def wants_alternatives(
    before: Belief, move: Move, mode: int, discourse: Mapping[str, float]
) -> bool:
    if mode == BY_ALTERNATIVES and not is_courtesy(discourse):
        return True
    return before.alternatives_wanted and move.action != "inform_alternatives"


def summarised(method: list[float]) -> list[float]:
    """The method as PyDial's policies see it, with `none` overwritten (quirk Q3)."""
    return [1.0 - sum(method), *method[1:]]


def mode_of(method: list[float]) -> int:
    """The top of the summarised method, if that is sure enough."""
    best = max(method[1:])
    top = method.index(best, 1)
    if 1.0 - sum(method) >= best or (best <= 0.5 and top in (FINISHED, RESTART)):
        return BY_CONSTRAINTS
    return top
