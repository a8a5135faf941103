"""The names of the structured kernel's weights, and moving stored numbers to today's places.

A name keeps its meaning for good. New ones go at the end of their list, and a file from before
them loads with no weight on them.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.support.errors import InputError

from .turns import Turns

KINDS = (
    "request", "confirm", "select", "confreq", "inform", "inform_byname", "inform_alternatives",
    "bye", "reqmore",
)  # fmt: skip

# In the order of `StructuredFeatures`. `x~v` is the triangular basis function that peaks at v.
DIALOGUE_NAMES = (
    "constant",
    # The user
    "p_by_constraints", "p_by_name", "p_finished", "p_by_alternatives",
    "by_name", "finished", "by_alternatives", "alternatives_wanted",
    "p_courtesy", "p_hello", "p_bye", "courtesy",
    "p_request", "requests", "slots_requested", "name_requested", "constraint_requested",
    "p_names_offer", "p_names_another", "names_another", "asks_about_another", "names_a_mismatch",
    # The search
    "matches=0", "matches=1", "matches=2..3", "matches=4..8", "matches>8", "discriminable",
    "log_matches",
    "accepted=0", "accepted=1", "accepted=2", "accepted=3", "accepted=4", "accepted>4",
    "all_accepted",
    "concrete=0", "concrete=1", "concrete=2", "concrete=3", "concrete>3", "concrete_mass",
    "p_least_accepted~0.4", "p_least_accepted~0.6", "p_least_accepted~0.8", "p_least_accepted~1",
    "p_all_accepted", "p_least_concrete", "p_best_runner_up", "p_best_unaccepted",
    # The offer
    "just_offered", "just_said_none", "just_said_no_more", "has_offer", "offered_since_none",
    "offer_fits", "offer_misfits", "just_offered_a_fit", "offer_fits_three", "p_courtesy_on_a_fit",
    "p_offer_is_right", "offer_not_fully_told", "times_offered", "all_matches_offered",
    "inform_would_repeat", "answer_would_repeat", "inform_would_repeat_again",
    "answer_would_repeat_again",
    # The past
    "turn~1", "turn~9", "turn~17", "turn~25", "turn=1", "turn=2",
    "last=request", "last=confirm", "last=select", "last=inform", "last=inform_byname",
    "last=inform_alternatives", "last=reqmore",
    "same_action_in_a_row", "repeats>0", "repeats>1", "repeats>2",
    # Since version 4 of a policy: what the user may not have said yet, and products of the above
    "unheard_slots", "dontcares", "more_accepted_than_told", "total_doubt", "entropy_left",
    "p_queried_unsaid", "p_querying_unsaid", "p_just_clashed", "p_just_by_name", "total_requests",
    "answers", "answers_since_offer", "offers_made",
    "p_request_on_a_fit", "p_request_on_a_misfit", "p_request_on_a_mismatch",
    "p_idle_on_a_fit", "p_idle_on_a_misfit", "alternatives_on_a_fit", "doubt_if_none_fit",
)  # fmt: skip
SLOT_NAMES = (
    "p_top~0", "p_top~0.2", "p_top~0.4", "p_top~0.6", "p_top~0.8", "p_top~1",
    "p_second", "p_dontcare", "slot_accepted", "slot_concrete", "p_offer_clashes",
    "blocks_every_match", "top_in_no_row", "times_checked",
    "entropy", "varies", "entropy_if_unheard", "unknown_cells", "log_values",
    "log_values_if_unheard", "table_entropy_if_unheard", "times_asked", "asked", "told",
    "p_slot_requested",
    "just_about_it", "just_requested", "just_confirmed_top", "just_selected", "about_it_in_a_row",
    # Since version 4
    "queried_unsaid", "querying_unsaid", "slot_doubt", "slot_doubt_if_none_fit",
    "unheard_at_an_offer", "concrete_but_untold",
)  # fmt: skip
OWN = ":"  # is in the name of a weight that belongs to one table or one column
DIALOGUE_FEATURES, SLOT_FEATURES = len(DIALOGUE_NAMES), len(SLOT_NAMES)


class FeatureLayout(NamedTuple):
    """What the axes of some stored weights or turns mean."""

    kind_names: Sequence[str] = KINDS
    dialogue_names: Sequence[str] = DIALOGUE_NAMES
    slot_names: Sequence[str] = SLOT_NAMES

    @staticmethod
    def of(stored: Mapping[str, Any], today: "FeatureLayout | None" = None) -> "FeatureLayout":
        """The layout that a file's arrays, or a record, list."""
        if "kind_names" not in stored:
            return FIRST_LAYOUT
        layout = FeatureLayout(*(tuple(map(str, stored[axis])) for axis in FeatureLayout._fields))
        for names, known in zip(layout, today or LAYOUT):
            if unknown := [name for name in names if name not in known and OWN not in name]:
                raise InputError(
                    f"This was stored with the feature {unknown[0]}, which is from a later gpdial."
                )
        return layout

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.kind_names), len(self.dialogue_names) + len(self.slot_names)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {axis: np.array(names) for axis, names in self._asdict().items()}

    def weights(self, stored: NDArray[Any], today: "FeatureLayout | None" = None) -> NDArray[Any]:
        """(kinds, features) weights or moments, or (kinds, features, features) Gram matrices."""
        if self == (today := today or LAYOUT):
            return stored
        moved = _moved(stored, 0, self.kind_names, today.kind_names)
        names = [(*x.dialogue_names, *x.slot_names) for x in (self, today)]
        for axis in range(1, stored.ndim):
            moved = _moved(moved, axis, *names)
        return moved

    def turns(self, stored: Turns, today: "FeatureLayout | None" = None) -> Turns:
        if self == (today := today or LAYOUT):
            return stored
        kinds = [*map(today.kind_names.index, self.kind_names), -1]
        return stored._replace(
            shared=_moved(stored.shared, 1, self.dialogue_names, today.dialogue_names),
            taken=_moved(stored.taken, 1, self.slot_names, today.slot_names),
            groups=np.array(kinds, np.int32)[stored.groups],
            options=_moved(stored.options, 1, self.slot_names, today.slot_names),
            allowed=_moved(stored.allowed, 1, self.kind_names, today.kind_names),
        )


LAYOUT = FeatureLayout()
FIRST_LAYOUT = FeatureLayout(KINDS[:9], DIALOGUE_NAMES[:86], SLOT_NAMES[:30])  # of version 1


def _moved(stored: NDArray[Any], axis: int, old: Sequence[str], new: Sequence[str]) -> NDArray[Any]:
    """A new name gets zeros, and that of a column which the table has lost is dropped."""
    padded = np.insert(stored, len(old), 0, axis)
    return padded.take([old.index(name) if name in old else -1 for name in new], axis)
