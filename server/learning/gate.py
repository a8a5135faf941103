"""Whether a version has got worse. Simulation is only a floor; live outcomes judge the rest."""

from collections.abc import Mapping, Sequence
from math import sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from gpdial.conversation.shopping import ShopSimulator, try_bot
from gpdial.experiment.deployment import Deployment
from gpdial.policy.gp_policy import GPPolicy
from gpdial.simulation.simulator import Phase, Simulator
from gpdial.simulation.users.shopper import Shopper, ShopperSettings

DIALOGUES, POPULATIONS = 600, 30
BELOW_START, BELOW_BEST = 0.3, 1.0  # of mean reward: how far a version may fall
HOPELESS = 1.0  # so far below that floor, learning does not go on from it
CONCENTRATION = 8  # of the Beta laws from which each population's interests are drawn
SURE, FEWEST = 3.0, 30  # standard errors, and dialogues on each side, to send one back

Scores = Mapping[str, float]  # the mean reward, by who it was tried with
Interests = Mapping[str, Mapping[str, float]]  # by domain and column, the chance of a wish


class Ruling(NamedTuple):
    lead: float | None  # over the start, with whichever users it does worst
    fault: str = ""  # why it may not serve
    hopeless: bool = False


def interests_seen(deployment: Deployment) -> Interests:
    """What real customers have wished about. No rating plays a part in it."""
    seen = {}
    for name, pipeline in deployment.bot.pipelines.items():
        policy = pipeline.policy
        if isinstance(policy, GPPolicy) and policy.actions.mask.lists and policy.catalogue:
            features = policy.catalogue.encoding.features
            chances = zip(features.facets, features.interests.chances)
            seen[name] = {facet.slot: round(chance, 1) for facet, chance in chances}
    return seen


def simulate(deployment: Deployment, interests: Interests) -> Scores:
    """Given the same interests, every version meets the same users, so luck cancels out."""
    bot, experiment, scores = deployment.bot, deployment.experiment, {}
    if bot.settings.manners:
        scores["shoppers"] = fmean(_with_shoppers(deployment, interests))
    if len(interests) < len(bot.pipelines):
        # What it learns live then also changes how it does with the users it was trained on.
        simulator = experiment.simulator(testing=True)
        if not isinstance(simulator, ShopSimulator):
            simulator = Simulator(simulator.domains, simulator.settings, 0)
            phase = Phase(False, experiment.config.run.train_error)
            played = (simulator.play(phase, index) for index in range(DIALOGUES))
            scores["the config's users"] = fmean(x.reward for own in played for x in own)
    return scores


def judge(scores: Scores, start: Scores, best_lead: float) -> Ruling:
    if not scores:
        return Ruling(None)
    users = min(scores, key=lambda x: scores[x] - start[x])
    lead, floor = scores[users] - start[users], max(-BELOW_START, best_lead - BELOW_BEST)
    if lead >= floor:
        return Ruling(lead)
    fault = (
        f"Its reward with {users} in simulation is {scores[users]:.2f}, "
        f"against {start[users]:.2f} at the start."
    )
    if floor > -BELOW_START:
        fault += f" An earlier version gained {best_lead:.2f}."
    hopeless = lead < floor - HOPELESS
    return Ruling(lead, f"{fault} What it had learnt is dropped." if hopeless else fault, hopeless)


def turn_for_the_worse(live: Sequence[tuple[int, float]]) -> tuple[int, str] | None:
    """The place of the last good version and the evidence, if success has fallen since it.

    `live` has each version's dialogues and successes, in order. At each place, those since are
    pooled against those up to it, by the z-test for two shares.
    """
    worst, found = SURE, None
    for place in range(1, len(live)):
        (n, good), (m, bad) = (map(sum, zip(*part)) for part in (live[:place], live[place:]))
        if min(n, m) >= FEWEST and 0 < (pooled := (good + bad) / (n + m)) < 1:
            z = (good / n - bad / m) / sqrt(pooled * (1 - pooled) * (1 / n + 1 / m))
            if z > worst:
                why = f"Live success fell from {good / n:.0%} of {n} to {bad / m:.0%} of {m}."
                worst, found = z, (place - 1, why)
    return found


def _with_shoppers(deployment: Deployment, interests: Interests) -> list[float]:
    """The populations vary about the interests that were seen, and in how much they tell."""
    bot, rewards = deployment.bot, []
    pipelines, each = list(bot.pipelines.values()), DIALOGUES // POPULATIONS
    for number in range(POPULATIONS):
        own, rng = pipelines[number % len(pipelines)], Random(number)
        habits = ShopperSettings(rng.uniform(0.2, 0.8), population=f"gate {number}")
        shopper, errors = Shopper(own.domain, habits), rng.choice((0, 15))
        for slot, seen in interests.get(own.domain.name, {}).items():
            if slot in shopper.goals.chances:
                wished = CONCENTRATION * min(max(seen, 0.02), 0.98)
                shopper.goals.chances[slot] = rng.betavariate(wished, CONCENTRATION - wished)
        for seed in range(number * each, (number + 1) * each):
            rewards.append(try_bot(bot.open(seed), shopper, own.judge, errors, seed).reward)
    return rewards
