"""`python -m gpdial.experiment.reward_prior` rebuilds what the reward model starts from."""

from random import Random

from gpdial.adaptation.rating.reward_model import SHIPPED, RewardModel, flat_prior
from gpdial.adaptation.rating.signs import signs
from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.conversation.bot import Bot
from gpdial.conversation.shopping import try_bot
from gpdial.policy.generic import generic_policy
from gpdial.policy.hdc import HDCPolicy
from gpdial.simulation.users.shopper import Shopper, ShopperSettings

from .generic import made_tables


def train_reward_prior(tables: int = 60, dialogues: int = 100, seed: int = 0) -> RewardModel:
    """On made-up tables, each with shoppers of other habits, and every rating true."""
    rng, classifier, examples = Random(seed), flat_prior(), []
    for domain in made_tables(tables, rng):
        policy = generic_policy(domain) if rng.random() < 0.7 else HDCPolicy(domain)
        bot = Bot(policy, bookings=PretendBookings())
        habits = ShopperSettings(
            rng.random(), leaves_quietly=rng.uniform(0, 0.6), settles=rng.uniform(0, 0.3)
        )
        shopper, errors = Shopper(domain, habits), rng.choice((0, 15, 30))
        for _ in range(dialogues):
            dialogue, judge = bot.open(rng.getrandbits(48)), bot.pipelines[domain.name].judge
            success = try_bot(dialogue, shopper, judge, errors, rng.getrandbits(48)).success
            # Whoever leaves may stop at any turn, and may part with thanks or with no word.
            patience = rng.randint(1, 15)
            trail = dialogue.trail[:patience] + rng.choice(([], ["bye bye"], ["thankyou bye"]))
            success = success and patience >= dialogue.turns
            if not success and rng.random() < 0.1:
                trail.append("handover hand_over")
            examples.append((signs(trail), success))
    for features, success in rng.sample(examples, len(examples)):
        classifier.observe(features, success, 0.02, 0.96)
    return RewardModel(classifier)


if __name__ == "__main__":
    train_reward_prior().save(SHIPPED)
    print(f"Wrote {SHIPPED}")
