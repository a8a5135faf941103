"""Rewards, and the verdict on a dialogue."""

from dataclasses import dataclass

from gpdial.dialogue.acts import Act, Item
from gpdial.ontology.domain import DONTCARE, NAME, NOTHING, Domain

from .users.goals import Goal

MEASURES = ("objective", "subjective")


@dataclass(frozen=True)
class RewardSettings:
    measure: str = "objective"  # a subjective success is one that a person reports
    success_reward: float = 20
    fail_penalty: float = 0
    penalise_all_turns: bool = True
    free_turns: int = 0  # at the start of each dialogue
    free_batches: int = 0  # at the start of training
    wrong_venue_penalty: float = 0
    not_mentioned_penalty: float = 0
    venue_reward: float = 0

    def turn_reward(self, turns_so_far: int, batch: int | None = None) -> float:
        free = turns_so_far < self.free_turns or (batch is not None and batch <= self.free_batches)
        return -1 if self.penalise_all_turns and not free else 0

    def closing_reward(self, success: bool) -> float:
        if success:
            return self.success_reward
        return -self.fail_penalty if self.measure == "objective" else 0


def goal_met(domain: Domain, goal: Goal) -> bool:
    """Every request is answered, and the venue held meets the final constraints."""
    venue = goal.requests[NAME]
    return (
        None not in goal.requests.values()
        and goal.constraints.get(NAME, DONTCARE) in (venue, DONTCARE)
        and goal.allows(domain, venue)
    )


class Judge:
    """Scores one simulated dialogue in one domain. Only it and the user see the goal."""

    def __init__(
        self, domain: Domain, settings: RewardSettings, goal: Goal, batch: int | None
    ) -> None:
        self.domain = domain
        self.settings = settings
        self.goal = goal
        self.batch = batch
        self.rewards: list[float] = []
        self._shaped = settings.measure == "objective" and bool(
            settings.wrong_venue_penalty or settings.not_mentioned_penalty or settings.venue_reward
        )
        self._mentioned: set[Item] = set()
        self._valid_offer = False

    def score_turn(self, user_act: Act, system_act: Act) -> None:
        reward = self.settings.turn_reward(len(self.rewards), self.batch)
        if self._shaped:
            reward += self._shaping(user_act, system_act)
        self.rewards.append(reward)

    def close(self) -> bool:
        """Add the closing reward to the last turn's, and say whether the dialogue succeeded."""
        success = self.settings.measure == "objective" and goal_met(self.domain, self.goal)
        self.rewards[-1] += self.settings.closing_reward(success)
        return success

    def _shaping(self, user_act: Act, system_act: Act) -> float:
        settings, goal, named = self.settings, self.goal, system_act.named()
        told = [x for x in system_act.items if x[0] in self.domain.constraint_slots]
        reward = 0.0
        if named == NOTHING:
            if any(goal.constraints.get(slot, DONTCARE) not in (v, DONTCARE) for slot, v in told):
                reward -= settings.wrong_venue_penalty
        elif named and not goal.allows(self.domain, named):
            self._valid_offer = False
            reward -= settings.wrong_venue_penalty
        elif named and user_act.type != "reqalts":
            self._valid_offer = True
        if system_act.type in ("confirm", "select") and any(
            item[1] != DONTCARE and item not in self._mentioned for item in told
        ):
            reward -= settings.not_mentioned_penalty
        if self._valid_offer and None not in goal.requests.values():
            reward += settings.venue_reward
        self._mentioned.update(system_act.items, user_act.items)
        return reward
