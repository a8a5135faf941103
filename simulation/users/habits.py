"""The chances that make up a simulated user's character."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple


class Habits(NamedTuple):
    """Each is the chance that the user... (a name ending in 1 or 2 is one outcome of a draw).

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


@dataclass(frozen=True)
class UserSettings:
    # Each dialogue draws every habit uniformly between its two values.
    lowest: Habits = field(default_factory=Habits)
    highest: Habits = field(default_factory=Habits)
    patience: tuple[int, int] = (5, 6)  # the upper bound is excluded (quirk Q19)
    new_goal_scenarios: bool = False
    old_style_patience: bool = False
    answer_requests_always: bool = True

    def draw_habits(self, rng: Random) -> Habits:
        draw = rng.random
        return Habits._make([a + (b - a) * draw() for a, b in zip(self.lowest, self.highest)])
