"""Shoppers talk to the same `Dialogue` as people do, so a policy is trained on the real bot."""

from collections.abc import Callable, Generator, Mapping
from copy import copy
from functools import partial

from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.dialogue.acts import HELLO, likeliest
from gpdial.dialogue.answers import Kind
from gpdial.language.generation.english import English
from gpdial.language.understanding.base import Parser
from gpdial.policy.base import Episode
from gpdial.simulation.judge import Score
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

from .booking.ledger import Bookings
from .dialogue import Dialogue, Shared
from .pipeline import Pipeline
from .reply import Reply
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
            self._bots[name] = Shared({name: pipeline}, BotSettings(), Bookings(), None)

    def turns(
        self, phase: Phase, index: int, transcript: list[Exchange] | None = None
    ) -> Generator[Visit, None, list[Outcome]]:
        user_rng, noise_rng, policy_rng = self.generators(phase, index)
        name = user_rng.choice(list(self.domains))
        own, shopper = self.domains[name], copy(self.domains[name].user)
        assert isinstance(shopper, Shopper)
        shopper.draw_goal(user_rng)
        dialogue = Dialogue(self._bots[name], policy_rng.getrandbits(48), phase.learning)
        score, agent = Score(own.judge, shopper.goal, phase.batch), None
        decided: list[int] = []  # the turn of each decision
        said, speaking = shopper.reply(HELLO, user_rng), shopper.settings.in_words
        while said.type != "bye" and not dialogue.over:
            nbest = mishear(said, phase.error_percent, shopper.goals, noise_rng)
            text = in_words(likeliest(nbest), own.domain, noise_rng) if speaking else ""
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
                transcript.append(Exchange(name, said, nbest, reply.act, reply.answer.shown, text))
            rejected, shopper.screen = shopper.rejected, _screen(reply)
            said = shopper.reply(reply.answer.parts[-1].act, user_rng)
            score.rewards[-1] -= shopper.settings.rejection_cost * (shopper.rejected - rejected)
        success = bool(own.judge.is_success(score.transcript, shopper.is_satisfied()))
        score.close(success)
        if phase.learning and agent:  # a turn that was answered by rule counts with the one before
            rewards = [sum(score.rewards[a:b]) for a, b in zip(decided, [*decided[1:], None])]
            own.policy.learn(Episode(agent.decisions, rewards))
        return [
            Outcome(name, success, sum(score.rewards), len(score.rewards), shopper.left_because)
        ]


def _screen(reply: Reply) -> Screen:
    answer = reply.answer
    return Screen(
        answer.shown, answer.wishes, answer.kind == Kind.NOTHING_FITS, bool(answer.booking)
    )
