"""Judges, which give each turn of a dialogue its reward."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from gpdial.dialogue.acts import Act
from gpdial.ontology.domain import DONTCARE, NOTHING, Domain
from gpdial.support.errors import InputError
from gpdial.support.parts import Seam
from gpdial.support.settings import Settings, Whole

from .users.goals import Goal


@dataclass(slots=True)
class Transcript:
    """One dialogue in one domain, so far."""

    goal: Any = None  # a simulated user's; a person's is not known
    batch: int | None = None  # counted from 1, during `pydial train`
    turns: list[tuple[Act, Act]] = field(default_factory=list)  # the user's act, and the reply
    notes: dict[str, Any] = field(default_factory=dict)  # for the judge to keep between turns


class Judge(ABC):
    """Gives rewards in one domain. It holds nothing about any one dialogue."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def turn_reward(self, transcript: Transcript) -> float:
        """For the transcript's last turn."""

    @abstractmethod
    def closing_reward(self, transcript: Transcript, success: bool) -> float:
        """Added to the last turn's."""

    def is_success(self, transcript: Transcript, satisfied: bool) -> bool:
        """The verdict on a simulated dialogue, given the user's own. A person's is final."""
        return satisfied


class Score:
    """A dialogue's rewards, as its judge gives them."""

    __slots__ = ("judge", "rewards", "transcript")

    def __init__(self, judge: Judge, goal: Any = None, batch: int | None = None) -> None:
        self.judge, self.transcript = judge, Transcript(goal, batch)
        self.rewards: list[float] = []

    def add_turn(self, user_act: Act, system_act: Act) -> None:
        self.transcript.turns.append((user_act, system_act))
        self.rewards.append(self.judge.turn_reward(self.transcript))

    def close(self, success: bool) -> None:
        self.rewards[-1] += self.judge.closing_reward(self.transcript, success)


@dataclass(frozen=True)
class RewardSettings(Settings):
    success_reward: float = 20
    fail_penalty: float = 0
    penalise_all_turns: bool = True
    free_turns: Whole = 0  # at the start of each dialogue
    free_batches: Whole = 0  # at the start of training
    wrong_venue_penalty: float = 0
    not_mentioned_penalty: float = 0
    venue_reward: float = 0


class SubjectiveJudge(Judge):
    """Each turn costs 1, and only a person can say that a dialogue succeeded."""

    def __init__(self, domain: Domain, rewards: RewardSettings | None = None) -> None:
        super().__init__(domain)
        self.settings = rewards or RewardSettings()

    def turn_reward(self, transcript: Transcript) -> float:
        settings, batch = self.settings, transcript.batch
        free = len(transcript.turns) <= settings.free_turns or (
            batch is not None and batch <= settings.free_batches
        )
        return -1 if settings.penalise_all_turns and not free else 0

    def closing_reward(self, transcript: Transcript, success: bool) -> float:
        return self.settings.success_reward if success else 0

    def is_success(self, transcript: Transcript, satisfied: bool) -> bool:
        return False


class ObjectiveJudge(SubjectiveJudge):
    """A dialogue succeeds if the goal was met. The settings may add rewards along the way."""

    def __init__(self, domain: Domain, rewards: RewardSettings | None = None) -> None:
        super().__init__(domain, rewards)
        settings = self.settings
        self._shaped = bool(
            settings.wrong_venue_penalty or settings.not_mentioned_penalty or settings.venue_reward
        )

    def turn_reward(self, transcript: Transcript) -> float:
        reward = super().turn_reward(transcript)
        if self._shaped and transcript.goal is not None:
            reward += self._shaping(transcript)
        return reward

    def closing_reward(self, transcript: Transcript, success: bool) -> float:
        return self.settings.success_reward if success else -self.settings.fail_penalty

    def is_success(self, transcript: Transcript, satisfied: bool) -> bool:
        return satisfied

    def _shaping(self, transcript: Transcript) -> float:
        settings, goal, notes = self.settings, transcript.goal, transcript.notes
        if not isinstance(goal, Goal):
            raise InputError(
                "The penalties for a wrong venue and an unmentioned value, and the reward for a "
                "venue, need the agenda user's kind of goal. Remove them from [eval]."
            )
        user_act, system_act = transcript.turns[-1]
        named, mentioned = system_act.named(), notes.setdefault("mentioned", set())
        told = [x for x in system_act.items if x[0] in self.domain.constraint_slots]
        reward = 0.0
        if named == NOTHING:
            if any(goal.constraints.get(slot, DONTCARE) not in (v, DONTCARE) for slot, v in told):
                reward -= settings.wrong_venue_penalty
        elif named and not goal.allows(self.domain, named):
            notes["valid_offer"] = False
            reward -= settings.wrong_venue_penalty
        elif named and user_act.type != "reqalts":
            notes["valid_offer"] = True
        if system_act.type in ("confirm", "select") and any(
            item[1] != DONTCARE and item not in mentioned for item in told
        ):
            reward -= settings.not_mentioned_penalty
        if notes.get("valid_offer") and None not in goal.requests.values():
            reward += settings.venue_reward
        mentioned.update(system_act.items, user_act.items)
        return reward


JUDGES: Seam[Judge] = Seam(Judge, {"objective": ObjectiveJudge, "subjective": SubjectiveJudge})
