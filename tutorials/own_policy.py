"""A policy of your own: ask for what is missing, then make an offer.

python tutorials/own_policy.py
"""

from random import Random

import gpdial


class AskThenOffer(gpdial.Policy):
    def decide(self, belief: gpdial.Belief, rng: Random, explore: bool) -> gpdial.Decision:
        allowed = [self.actions.names[action] for action in self.actions.allowed(belief)]
        missing = [slot for slot in self.domain.constraint_slots if slot not in belief.accepted]
        wishes = ["inform_byname", "inform_alternatives"]
        if belief.matches.discriminable:
            wishes += [f"request_{slot}" for slot in missing]
        wishes += ["inform", *allowed]
        return self.take(next(action for action in wishes if action in allowed), belief, rng)


if __name__ == "__main__":
    gpdial.check_policy(AskThenOffer)
    domain = gpdial.load_domain("DemoRestaurants")
    for policy in (AskThenOffer(domain), gpdial.HDCPolicy(domain), gpdial.train(domain, 200)):
        result = gpdial.evaluate(policy)
        print(
            f"{type(policy).__name__:13} success {result.success:.0%}  reward {result.reward:.1f}"
        )
