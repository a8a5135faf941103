"""The dialogue loop between simulated users and policies."""

from collections.abc import Generator, Iterable, Mapping
from copy import copy, deepcopy
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Any, NamedTuple

from gpdial.dialogue.actions.masks import PoliteMask
from gpdial.dialogue.acts import Act, NBest
from gpdial.dialogue.tracking.base import Tracker
from gpdial.ontology.domain import Constraints, Domain
from gpdial.policy.agent import Agent, run_to_end, settled_values
from gpdial.policy.base import Decision, Episode, Policy
from gpdial.support.settings import Settings, whole

from .itinerary import ItinerarySettings, draw_itinerary
from .judge import Judge, Score
from .noise.channel import ErrorChannel
from .users.base import User

TURN_LIMIT, JUDGED_A_FAILURE = "turn limit", "judged a failure"


@dataclass(frozen=True)
class SimulationSettings(Settings):
    max_turns: Annotated[int, whole(1, 1000)] = 30  # per domain in the dialogue
    single_domain: bool = False
    manners: bool = False
    conditional_goals: bool = False
    conditional_beliefs: bool = False
    itinerary: ItinerarySettings = field(default_factory=ItinerarySettings)


class DomainSimulation(NamedTuple):
    """All that one domain brings to a simulation."""

    domain: Domain
    user: User
    channel: ErrorChannel
    judge: Judge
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
    reason: str = ""  # why it failed


class Exchange(NamedTuple):
    """One turn, with what was truly said. The turn past the limit has no reply."""

    domain: str
    user_act: Act
    nbest: NBest
    reply: Act | None
    shown: tuple[int, ...] = ()  # the rows that a shopper was shown
    text: str = ""  # if they speak in words
    goal: Any = None  # a copy, as it was once the user had spoken
    decision: Decision | None = None  # if the policy made one
    reward: float = 0.0  # without the closing one


class Visit(NamedTuple):
    """The part of a dialogue that is in one domain."""

    agent: Agent
    user: User
    score: Score

    def decide(self) -> None:
        self.agent.decide()

    def exchange(self, said: Act, nbest: NBest, reply: Act | None) -> Exchange:
        """The turn that has just been taken."""
        turn = Exchange(self.user.domain.name, said, nbest, reply, goal=deepcopy(self.user.goal))
        if reply is None:
            return turn
        return turn._replace(decision=self.agent.decisions[-1], reward=self.score.rewards[-1])


class Simulator:
    def __init__(
        self, domains: Mapping[str, DomainSimulation], settings: SimulationSettings, seed: int
    ) -> None:
        self.domains = dict(domains)
        if settings.manners:
            for name, own in domains.items():
                self.domains[name] = own._replace(policy=own.policy.masked_by(PoliteMask))
        self.settings = settings
        self._names = list(domains)
        self._streams = {learning: f"{seed} {learning}" for learning in (False, True)}
        self._keys = {key: Random(name).getrandbits(62) for key, name in self._streams.items()}

    def play(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> list[Outcome]:
        """Run one dialogue, whose random draws depend only on the seed, the phase and `index`."""
        return run_to_end(self.turns(phase, index, transcript), Visit.decide)

    def turns(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> Generator[Visit, None, list[Outcome]]:
        """The same, pausing each time that the visit's agent has heard the user and must decide."""
        settings, learning, error_percent = self.settings, phase.learning, phase.error_percent
        user_rng, noise_rng, policy_rng = self.generators(phase, index)
        itinerary = draw_itinerary(self._names, settings.itinerary, self._streams[learning], index)
        users = self._draw_users(itinerary, user_rng)
        turns_left = settings.max_turns * len(users)
        visits: list[Visit] = []
        for user in users:
            own = self.domains[user.domain.name]
            inherited: Constraints = ()
            if settings.conditional_beliefs:
                inherited = settled_values(own.domain, [earlier.agent for earlier in visits])
            belief = own.tracker.start(settings.single_domain, inherited)
            agent = Agent(own.tracker, own.policy, belief, policy_rng, learning)
            score = Score(own.judge, user.goal, phase.batch)
            visits.append(visit := Visit(agent, user, score))
            over = False
            while not over:
                said = user.reply(agent.move.act, user_rng)
                if said.type == "bye" and user is not users[-1]:
                    break  # the bye is not passed on, as the next domain follows
                nbest = own.channel.transmit(said, error_percent, noise_rng, index)
                reply = None
                if turns_left:  # the user's bye is counted, the turn past the limit is not (Q25)
                    turns_left -= 1
                    agent.hear(nbest)
                    yield visit
                    reply = agent.move.act
                    score.add_turn(said, reply)
                if transcript is not None:
                    transcript.append(visit.exchange(said, nbest, reply))
                over = reply is None or said.type == "bye" or reply.type == "bye"
            if over:
                break
        outcomes = [self._close(visit, learning) for visit in visits if visit.score.rewards]
        if not outcomes[-1].success and said.type != "bye" and visits[-1].score.rewards:
            cause = TURN_LIMIT if reply is None else _why_it_hung_up(agent)
            outcomes[-1] = outcomes[-1]._replace(reason=cause)
        return outcomes

    def generators(self, phase: Phase, index: int) -> tuple[Random, Random, Random]:
        """Those of one dialogue: for the user, the noise and the policy."""
        key = (self._keys[phase.learning] << 40 | index) << 2
        return Random(key), Random(key + 1), Random(key + 2)

    def _draw_users(self, itinerary: Iterable[str], rng: Random) -> list[User]:
        users: list[User] = []
        for name in itinerary:
            user = copy(self.domains[name].user)
            if self.settings.conditional_goals:
                user.draw_goal_after(users, rng)
            else:
                user.draw_goal(rng)
            users.append(user)
        return users

    def _close(self, visit: Visit, learning: bool) -> Outcome:
        agent, user, score = visit
        satisfied = user.is_satisfied()
        success = bool(score.judge.is_success(score.transcript, satisfied))
        reason = "" if success else JUDGED_A_FAILURE if satisfied else user.why_unsatisfied()
        score.close(success)
        if learning:
            agent.policy.learn(Episode(agent.decisions, score.rewards))
        return Outcome(user.domain.name, success, sum(score.rewards), len(score.rewards), reason)


def _why_it_hung_up(agent: Agent) -> str:
    return "goodbye misheard" if agent.belief.discourse.get("bye", 0.0) > 0.5 else "system hung up"
