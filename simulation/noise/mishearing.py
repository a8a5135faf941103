"""Recognition errors for shoppers, whose wishes are conditions on any column."""

from random import Random

from gpdial.dialogue.acts import NULL, Act, NBest
from gpdial.simulation.users.shopping_goals import ShoppingGoals


def mishear(act: Act, error_percent: float, goals: ShoppingGoals, rng: Random) -> NBest:
    """The best hypothesis is wrong so often. Its confidence is then lower, but not always."""
    if not error_percent:
        return [(act, 1.0)]
    wrong, other = rng.random() < error_percent / 100, _confused(act, goals, rng)
    best = 0.5 + 0.5 * (rng.betavariate(1.5, 2.5) if wrong else rng.betavariate(4, 1))
    first, second = (other, act) if wrong else (act, other)
    # In half of the errors the truth is not in the list at all.
    second = _confused(act, goals, rng) if wrong and rng.random() < 0.5 else second
    return [(first, 1.0)] if first == second == NULL else [(first, best), (second, 1 - best)]


def _confused(act: Act, goals: ShoppingGoals, rng: Random) -> Act:
    """One wish is changed or lost, a yes becomes a no, and anything else is not caught."""
    if act == Act("affirm"):
        return rng.choice([Act("negate"), NULL])
    if act.type not in ("inform", "negate") or not act.items:
        return NULL
    at = rng.randrange(len(act.items))
    slot = goals.domain.binned.get(act.items[at][0], act.items[at][0])
    other = slot in goals.chances and goals.met_by(rng.randrange(goals.domain.size), slot, rng)
    changed = other and not other.unwanted and other[:2] != act.items[at] and rng.random() < 0.8
    items = (*act.items[:at], *([other[:2]] if other and changed else []), *act.items[at + 1 :])
    return act._replace(items=items) if items or act.excluded else NULL
