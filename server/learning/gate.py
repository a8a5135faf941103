"""Whether a version has got worse. Simulation is only a floor; live outcomes judge the rest."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean

from gpdial.conversation.shopping import ShopSimulator, try_bot
from gpdial.experiment.deployment import Deployment
from gpdial.simulation.simulator import Phase, Simulator
from gpdial.simulation.users.shopper import Shopper, ShopperSettings

DIALOGUES, POPULATIONS = 600, 30
BELOW_START, BELOW_BEST = 0.3, 1.0  # of mean reward: how far a version may fall
SURE, FEWEST = 3.0, 30  # standard errors, and dialogues on each side, to send one back

Scores = Mapping[str, float]  # the mean reward, by who it was tried with


def simulate(deployment: Deployment) -> Scores:
    """Every version meets the same users, so that luck cancels out of their differences."""
    bot, experiment, scores = deployment.bot, deployment.experiment, {}
    if bot.settings.manners:
        scores["shoppers"] = fmean(_with_shoppers(deployment))
    if not all(x.policy.actions.mask.lists for x in bot.pipelines.values()):
        # What it learns live then also changes how it does with the users it was trained on.
        simulator = experiment.simulator(testing=True)
        if not isinstance(simulator, ShopSimulator):
            simulator = Simulator(simulator.domains, simulator.settings, 0)
            phase = Phase(False, experiment.config.run.train_error)
            played = (simulator.play(phase, index) for index in range(DIALOGUES))
            scores["the config's users"] = fmean(x.reward for own in played for x in own)
    return scores


def shortfall(scores: Scores, start: Scores, best: Scores) -> str | None:
    """Why a version may not serve."""
    for users, score in scores.items():
        floors = (start, BELOW_START, "the first version"), (best, BELOW_BEST, "the best so far")
        for earlier, allowed, name in floors:
            if score < earlier.get(users, score) - allowed:
                return (
                    f"Its reward with {users} in simulation is {score:.2f}, "
                    f"against {earlier[users]:.2f} for {name}."
                )
    return None


def turn_for_the_worse(live: Sequence[tuple[int, float]]) -> tuple[int, str] | None:
    """From each version's dialogues and successes in order: the last good one's place, and why.

    Those since are pooled against those up to it, by the z-test for two shares.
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


def _with_shoppers(deployment: Deployment) -> list[float]:
    """Each population cares about other columns, as the real customers' interests are unknown."""
    bot, rewards = deployment.bot, []
    pipelines, each = list(bot.pipelines.values()), DIALOGUES // POPULATIONS
    for number in range(POPULATIONS):
        own = pipelines[number % len(pipelines)]
        habits = ShopperSettings(0.5, population=f"gate {number}")
        shopper, errors = Shopper(own.domain, habits), 15 * (number // len(pipelines) % 2)
        for seed in range(number * each, (number + 1) * each):
            rewards.append(try_bot(bot.open(seed), shopper, own.judge, errors, seed).reward)
    return rewards
