"""Shoppers talk to the same `Dialogue` as people do, so a policy is trained on the real bot."""

from collections.abc import Callable, Generator, Mapping
from copy import copy, deepcopy
from functools import partial
from random import Random

from gpdial.adaptation.rating.reward_model import RewardModel
from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.dialogue.acts import HELLO, likeliest
from gpdial.dialogue.answers import Kind
from gpdial.language.generation.english import English
from gpdial.language.understanding.base import Parser
from gpdial.policy.agent import run_to_end
from gpdial.policy.base import Episode
from gpdial.simulation.judge import Judge, Score
from gpdial.simulation.noise.mishearing import mishear
from gpdial.simulation.simulator import (
    DomainSimulation,
    Exchange,
    Outcome,
    Phase,
    SimulationSettings,
    Simulator,
    Visit,
)
from gpdial.simulation.users.shopper import Screen, Shopper
from gpdial.simulation.users.shopper_words import in_words

from .booking.ledger import PretendBookings
from .dialogue import Dialogue, Shared
from .pipeline import Pipeline
from .reply import Reply
from .rewards import by_decision
from .settings import BotSettings


class ShopSimulator(Simulator):
    """Each dialogue is in one domain."""

    def __init__(
        self,
        domains: Mapping[str, DomainSimulation],
        settings: SimulationSettings,
        seed: int,
        make_parser: Callable[[str], Parser],
    ) -> None:
        super().__init__(domains, settings, seed)
        self._bots: dict[str, Shared] = {}
        for name, own in domains.items():
            policy, tracker = own.policy.masked_by(CatalogueMask), own.tracker.for_people(True)
            self.domains[name] = own._replace(policy=policy)
            parser, wording = partial(make_parser, name), English(own.domain)
            pipeline = Pipeline(own.domain, parser, tracker, policy, wording, own.judge)
            self._bots[name] = Shared(
                {name: pipeline}, BotSettings(), PretendBookings(), None, RewardModel()
            )

    def turns(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> Generator[Visit, None, list[Outcome]]:
        user_rng, noise_rng, policy_rng = self.generators(phase, index)
        name = user_rng.choice(list(self.domains))
        own, shopper = self.domains[name], copy(self.domains[name].user)
        assert isinstance(shopper, Shopper)
        dialogue = Dialogue(self._bots[name], policy_rng.getrandbits(48), phase.learning)
        visit = shop(dialogue, shopper, own.judge, phase, user_rng, noise_rng, transcript)
        return [(yield from visit)]


def shop(
    dialogue: Dialogue,
    shopper: Shopper,
    judge: Judge,
    phase: Phase,
    user_rng: Random,
    noise_rng: Random,
    transcript: list[Exchange] | None = None,
) -> Generator[Visit, None, Outcome]:
    """One shopper's dialogue with any bot. It pauses where the policy must decide."""
    shopper.draw_goal(user_rng)
    name, score, agent = shopper.domain.name, Score(judge, shopper.goal, phase.batch), None
    decided: list[int] = []  # the turn of each decision
    said, speaking = shopper.reply(HELLO, user_rng), shopper.settings.in_words
    while said.type != "bye" and not dialogue.over:
        nbest = mishear(said, phase.error_percent, shopper.goals, noise_rng)
        text = in_words(likeliest(nbest), shopper.domain, noise_rng) if speaking else ""
        nbest = dialogue.read(text, name) if speaking else nbest
        steps = dialogue.steps(nbest, name)
        try:
            agent = next(steps)
            decided.append(len(score.rewards))
            yield Visit(agent, shopper, score)
            next(steps)
        except StopIteration as end:
            reply: Reply = end.value
        score.add_turn(said, reply.act)
        if transcript is not None:
            decision = reply.decision if reply.action else None
            shown, goal = reply.answer.shown, deepcopy(shopper.goal)
            transcript.append(Exchange(name, said, nbest, reply.act, shown, text, goal, decision))
        rejected, shopper.screen = shopper.rejected, screen_of(reply)
        said = shopper.reply(reply.answer.parts[-1].act, user_rng)
        score.rewards[-1] -= shopper.settings.rejection_cost * (shopper.rejected - rejected)
        if transcript is not None:
            transcript[-1] = transcript[-1]._replace(reward=score.rewards[-1])
    success = bool(judge.is_success(score.transcript, shopper.is_satisfied()))
    score.close(success)
    if phase.learning and agent:
        agent.policy.learn(Episode(agent.decisions, by_decision(score.rewards, decided)))
    reason = "" if success else shopper.why_unsatisfied()
    return Outcome(name, success, sum(score.rewards), len(score.rewards), reason)


def try_bot(
    dialogue: Dialogue, shopper: Shopper, judge: Judge, error_percent: float, seed: int
) -> Outcome:
    """Play one shopper's dialogue to its end, without learning."""
    rngs = Random(2 * seed), Random(2 * seed + 1)
    visits = shop(dialogue, shopper, judge, Phase(False, error_percent), *rngs)
    return run_to_end(visits, Visit.decide)


def screen_of(reply: Reply) -> Screen:
    answer = reply.answer
    return Screen(
        answer.shown, answer.wishes, answer.kind == Kind.NOTHING_FITS, bool(answer.booking)
    )
