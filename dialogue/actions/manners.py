"""The mask for talking to people.

A simulated user does not mind being asked what it has just said, or having a question ignored,
so a learner finds uses for both. This mask leaves it the choices that a person would put up with.
"""

from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_NAME, Belief

from .informs import name_heard

DOUBTFUL, SURE = 0.6, 0.9
WORTH_ASKING = 0.15  # the belief below which a value is not put to the user


def polite_actions(belief: Belief, enough_accepted: int) -> list[tuple[str, ...]]:
    """Each action as its kind and its slot. There is always one."""
    votes, venue, stated = belief.heard.votes, belief.venue, belief.heard.stated
    if belief.discourse.get("bye", 0.0) > 0.5:
        return [("bye",)]
    if votes[BY_NAME] > 0.5 and (venue or name_heard(belief)):
        return [("inform_byname",)]
    if belief.courtesy and belief.offered:
        return [("reqmore",)]

    checks: list[tuple[str, ...]] = []
    requests: list[tuple[str, ...]] = []
    for slot in belief.domain.constraint_slots:
        heard = belief.slots[slot]
        if WORTH_ASKING < heard.p_top < SURE:
            own: list[tuple[str, ...]] = [("confirm", slot)]
            if heard.p_second > WORTH_ASKING:
                own.append(("select", slot))
            if 0.5 < stated.get(slot, {}).get(heard.top, 0.0) < DOUBTFUL:
                return own  # such as a word that was probably misspelt
            checks += own
        if heard.p_top < DOUBTFUL:
            requests.append(("request", slot))
    if votes[BY_ALTERNATIVES] > 0.5:  # before any offer, this is "just pick one"
        return [("inform_alternatives",)]
    if not belief.matches.discriminable or not requests:
        return [*checks, ("inform",)]
    # Whoever has not answered a question twice running is not going to.
    evaded = len(belief.moves) > 1 and belief.moves[-1].act == belief.moves[-2].act
    ready = len(belief.accepted) >= enough_accepted or venue or evaded
    if evaded:
        requests = [action for action in requests if "_".join(action) != belief.moves[-1].action]
    return [*checks, *requests, *[("inform",)] * bool(ready)]
