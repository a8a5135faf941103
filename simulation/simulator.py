"""The dialogue loop between simulated users and policies."""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from gpdial.dialogue.acts import Act, NBest
from gpdial.dialogue.tracking.base import Tracker
from gpdial.ontology.domain import Constraints, Domain
from gpdial.policy.agent import Agent, settled_values
from gpdial.policy.base import Episode, Policy

from .itinerary import ItinerarySettings, draw_itinerary
from .judge import Judge, RewardSettings
from .noise.channel import ErrorChannel
from .users.goals import GoalSampler
from .users.habits import UserSettings
from .users.reactions import SimulatedUser

UNSPOKEN_CHANCE = 0.6  # that a constraint inherited from an earlier goal goes without saying


@dataclass(frozen=True)
class SimulationSettings:
    max_turns: int = 30  # per domain in the dialogue
    single_domain: bool = False
    manners: bool = False
    conditional_goals: bool = False
    conditional_beliefs: bool = False
    itinerary: ItinerarySettings = field(default_factory=ItinerarySettings)


class Stage(NamedTuple):
    """All that one domain brings to a simulation."""

    domain: Domain
    goals: GoalSampler
    user: UserSettings
    channel: ErrorChannel
    rewards: RewardSettings
    tracker: Tracker
    policy: Policy


class Phase(NamedTuple):
    """A run of dialogues. Training and testing draw on different random streams."""

    learning: bool
    error_percent: float
    batch: int | None = None  # counted from 1, during `train`


class Outcome(NamedTuple):
    domain: str
    success: bool
    reward: float
    turns: int


class Exchange(NamedTuple):
    """One turn as an onlooker sees it. The turn past the limit has no reply."""

    domain: str
    user_act: Act
    nbest: NBest
    reply: Act | None


class Visit(NamedTuple):
    """A dialogue's stay in one domain."""

    agent: Agent
    judge: Judge


class Simulator:
    def __init__(
        self, stages: Mapping[str, Stage], settings: SimulationSettings, seed: int
    ) -> None:
        self.stages = stages
        self.settings = settings
        self._domains = list(stages)
        self._streams = {learning: f"{seed} {learning}" for learning in (False, True)}
        self._keys = {key: Random(name).getrandbits(62) for key, name in self._streams.items()}

    def play(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> list[Outcome]:
        """Run one dialogue, whose chance depends only on the seed, the phase and `index`."""
        turns = self.turns(phase, index, transcript)
        while True:
            try:
                agent = next(turns).agent
            except StopIteration as end:
                outcomes: list[Outcome] = end.value
                return outcomes
            agent.decide()

    def turns(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> Generator[Visit, None, list[Outcome]]:
        """The same, pausing each time that the visit's agent has heard the user and must decide."""
        settings, learning, error_percent = self.settings, phase.learning, phase.error_percent
        key = (self._keys[learning] << 40 | index) << 2
        user_rng, noise_rng, policy_rng = Random(key), Random(key + 1), Random(key + 2)
        itinerary = draw_itinerary(
            self._domains, settings.itinerary, self._streams[learning], index
        )
        users = self._draw_users(itinerary, user_rng)
        turns_left = settings.max_turns * len(users)
        visits: list[Visit] = []
        for user in users:
            stage = self.stages[user.domain.name]
            inherited: Constraints = ()
            if settings.conditional_beliefs:
                inherited = settled_values(stage.domain, [earlier.agent for earlier in visits])
            belief = stage.tracker.start(settings.single_domain, inherited, settings.manners)
            agent = Agent(stage.tracker, stage.policy, belief, policy_rng, learning)
            judge = Judge(stage.domain, stage.rewards, user.goal, phase.batch)
            visits.append(visit := Visit(agent, judge))
            over = False
            while not over:
                said = user.reply(agent.move.act)
                if said.type == "bye" and user is not users[-1]:
                    break  # unspoken: the next domain's user takes over
                nbest = stage.channel.transmit(said, error_percent, noise_rng, index)
                reply = None
                if turns_left:  # the user's bye is counted, the turn past the limit is not (Q25)
                    turns_left -= 1
                    agent.hear(nbest)
                    yield visit
                    reply = agent.move.act
                    judge.score_turn(said, reply)
                if transcript is not None:
                    transcript.append(Exchange(stage.domain.name, said, nbest, reply))
                over = reply is None or said.type == "bye" or reply.type == "bye"
            if over:
                break
        return [self._close(visit, learning) for visit in visits if visit.judge.rewards]

    def _draw_users(self, itinerary: Iterable[str], rng: Random) -> list[SimulatedUser]:
        users: list[SimulatedUser] = []
        for name in itinerary:
            stage = self.stages[name]
            inheritable: Constraints = ()
            if self.settings.conditional_goals:
                earlier = (item for user in users for item in user.goal.constraints.items())
                inheritable = stage.domain.searchable(earlier)
            goal = stage.goals.draw(rng, inheritable)
            unspoken = [
                slot
                for slot, value in inheritable
                if goal.constraints.get(slot) == value and rng.random() < UNSPOKEN_CHANCE
            ]
            users.append(SimulatedUser(stage.domain, stage.user, goal, rng, unspoken))
        return users

    def _close(self, visit: Visit, learning: bool) -> Outcome:
        agent, judge = visit
        success = judge.close()
        if learning:
            agent.policy.learn(Episode(agent.decisions, judge.rewards))
        return Outcome(judge.domain.name, success, sum(judge.rewards), len(judge.rewards))
