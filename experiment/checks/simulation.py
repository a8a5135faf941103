"""The contracts of a tracker, a simulated user and a judge."""

from copy import copy
from random import Random

from gpdial.dialogue.acts import BYE, HELLO, USER_ACT_TYPES, Act, Move
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.base import Tracker
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.ontology.domain import Domain
from gpdial.policy.agent import Agent
from gpdial.policy.base import Policy, RandomPolicy
from gpdial.policy.hdc import HDCPolicy
from gpdial.simulation.judge import JUDGES, Judge, Score
from gpdial.simulation.simulator import Exchange
from gpdial.simulation.users.base import User
from gpdial.simulation.users.built_in import USERS
from gpdial.support.parts import Choice

from .samples import (
    contents,
    domain_for,
    require,
    require_known_slots,
    require_number,
    require_repeatable,
    sample_dialogues,
)

MAX_TURNS = 100


def check_tracker(tracker: Choice[Tracker], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the tracker is sound."""
    domain = domain_for(tracker, domain)
    made = TRACKERS.make(tracker, domain)

    def track(dialogue: list[tuple[Exchange, Belief]]) -> list[list[object]]:
        belief, beliefs = made.start(), []
        for exchange, sampled in dialogue:
            before = contents(belief)
            after = made.update(belief, sampled.moves[-1], exchange.nbest)
            require(contents(belief) == before, "A tracker must not change the earlier belief.")
            _check_belief(belief := after)
            beliefs.append(contents(belief))
        return beliefs

    require_repeatable(
        track, sample_dialogues(domain), "A tracker must keep no state outside the belief."
    )
    slot = domain.constraint_slots[0]
    item, belief = (slot, domain.values[slot][0]), made.start()
    for _ in range(5):
        belief = made.update(belief, Move(HELLO), [(Act("inform", (item,)), 1.0)])
    require(item in belief.accepted, "A value that is heard surely five times must be accepted.")


def check_user(user: Choice[User], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the simulated user is sound."""
    domain = domain_for(user, domain)
    made, tracker = USERS.make(user, domain), TRACKERS.make("focus", domain)

    def talk(case: tuple[Policy, int]) -> tuple[list[Act], bool]:
        (policy, seed), own = case, copy(made)
        said: list[Act] = []
        agent, rng = Agent(tracker, policy, tracker.start(), Random(seed)), Random(seed)
        own.draw_goal(rng)
        require(not own.is_satisfied(), "A user must not be satisfied before anything is said.")
        while len(said) < MAX_TURNS and agent.move.act != BYE:
            act = own.reply(agent.move.act, rng)
            require(
                isinstance(act, Act) and act.type in USER_ACT_TYPES,
                f"reply must return an Act of a type that users have, not {act!r:.80}.",
            )
            require_known_slots(act, domain)
            said.append(act)
            agent.hear([(act, 1.0)])
            agent.decide()
        return said, bool(own.is_satisfied())

    policies = HDCPolicy(domain), RandomPolicy(domain)
    results = require_repeatable(
        talk,
        [(policy, seed) for policy in policies for seed in range(20)],
        "A dialogue must depend only on rng: draw_goal must set anew whatever reply changes.",
    )
    require(
        any(satisfied for _, satisfied in results),
        "Neither the rules nor a random policy ever satisfied this user, though they heard well.",
    )


def check_judge(judge: Choice[Judge], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the judge is sound."""
    domain = domain_for(judge, domain)
    made, user = JUDGES.make(judge, domain), USERS.make("agenda", domain)
    user.draw_goal(Random(0))

    def rewards(case: tuple[list[tuple[Exchange, Belief]], object]) -> list[float]:
        dialogue, goal = case
        score = Score(made, goal)
        for exchange, _ in dialogue:
            score.add_turn(exchange.user_act, exchange.reply or BYE)
            require_number(score.rewards[-1], "A turn's reward")
        closing = [made.closing_reward(score.transcript, success) for success in (False, True)]
        for reward in closing:
            require_number(reward, "The closing reward")
        require(closing[0] <= closing[1], "Failure must not earn more than success.")
        return score.rewards + closing

    # In chat the goal is None.
    cases = [(x, goal) for x in sample_dialogues(domain) for goal in (user.goal, None)]
    require_repeatable(rewards, cases, "A judge must keep no state outside the transcript.")


def _check_belief(belief: Belief) -> None:
    require(isinstance(belief, Belief), f"update must return a Belief, not {belief!r:.80}.")
    for slot, heard in belief.slots.items():
        require(
            all(p >= 0 for p in heard.values.values()) and heard.none > -1e-6,
            f"The probabilities of {slot} must be from 0 up, and sum to at most 1: {heard.values}.",
        )
