"""The probabilities that make up the agenda user's behaviour."""

from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Any, NamedTuple

from gpdial.support.settings import PROBABILITY, Rule, Settings, instance, several, whole


class Habits(NamedTuple):
    """Each is the probability that the user... (a name ending in 1 or 2 is one outcome of a draw).

    The names are those of PyDial's user files, in lower case with underscores.
    """

    inform_combination: float = 0.6  # adds one more pending inform to an act
    affirm_combination: float = 1.0  # attaches a pending inform to a yes
    greeting: float = 0.5  # greets back
    constraint_relax: float = 0.667  # changes a constraint to dontcare, not to another value
    tell_about_change: float = 0.5  # states a voluntary change of goal
    add_slot_to_req: float = 0.333  # asks for one more slot in a request
    no_after_reqmore: float = 0.7  # says no, not bye, to "anything else?"
    yes_after_reqmore: float = 0.25  # says just yes to it before holding a venue
    comb_affirm_with_agd_item: float = 0.05  # answers it with a yes and a pending inform
    bye_or_start_over: float = 0.333  # leaves after a no-match (old scenarios)
    deal_with_pending: float = 0.5  # goes on with the agenda before asking about an offer
    add_venue_name_to_request: float = 0.05  # names the venue in a request
    no_slot_with_dontcare: float = 0.8  # omits the slot when answering dontcare
    inform_to_confirm: float = 0.05  # turns pending informs into questions after an offer
    overrule_correction: float = 0.1  # asks a question instead of correcting
    confirm_random_constr: float = 0.1  # asks whether an offer meets an unstated constraint
    req_alts_after_ven_rec1: float = 0.143  # rejects the first good offer
    req_alts_after_ven_rec2: float = 0.143  # changes goal at the first good offer
    new_request_resp1: float = 0.2  # answers an irrelevant question with some constraint
    new_request_resp2: float = 0.2  # answers it with a slot-less dontcare
    correcting_act1: float = 0.45  # corrects with negate
    correcting_act2: float = 0.4  # corrects with deny
    thank_ack1: float = 0.1  # says thankyou after an offer
    thank_ack2: float = 0.1  # says ack after an offer
    repeat: float = 0.0  # asks for a repeat instead of reacting
    null_resp: float = 0.0  # says nothing intelligible


def _check_habits(habits: Any) -> Habits:
    return Habits._make(map(PROBABILITY.check, instance(Habits).check(habits)))


def _check_patience(ends: Any) -> tuple[int, int]:
    """`n`, or `low,high` with high excluded."""
    low, *rest = _ENDS.check(ends if isinstance(ends, tuple | list) and ends else [ends])
    if len(rest) > 1 or (rest and rest[0] <= low):
        raise ValueError("It must be one number, or low,high with high above low and excluded.")
    return low, rest[0] if rest else low + 1


_ENDS = several(whole(1, 1001))
_PATIENCE = Rule(_check_patience, lambda text: _ENDS.parse(text.strip("[]()")))


@dataclass(frozen=True)
class UserSettings(Settings):
    # Each dialogue draws every habit uniformly between its two values.
    lowest: Annotated[Habits, Rule(_check_habits)] = field(default_factory=Habits)
    highest: Annotated[Habits, Rule(_check_habits)] = field(default_factory=Habits)
    patience: Annotated[tuple[int, int], _PATIENCE] = (5, 6)  # without its end (quirk Q19)
    new_goal_scenarios: bool = False
    old_style_patience: bool = False
    answer_requests_always: bool = True

    def draw_habits(self, rng: Random) -> Habits:
        draw = rng.random
        return Habits._make([a + (b - a) * draw() for a, b in zip(self.lowest, self.highest)])
