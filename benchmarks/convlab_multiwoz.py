"""Our policies under ConvLab-3's own user and evaluator, on its 500 test goals.

Run it with a checkout of ConvLab-3 on PYTHONPATH, from a scratch folder.
"""

import argparse
import contextlib
import io
import random
import tempfile

import numpy as np
from convlab.dialog_agent import BiSession, PipelineAgent
from convlab.dialog_agent.env import Environment
from convlab.dst.rule.multiwoz import RuleDST
from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
from convlab.policy.rule.multiwoz import RulePolicy
from convlab.util.custom_util import eval_policy, set_seed

from gpdial.adapters.convlab import Policy, train

# ConvLab's user samples from a dictionary's keys, which Python 3.11 no longer allows.
sample = random.sample
random.sample = lambda population, k: sample(list(population), k)


class Recording(BiSession):
    """Notes each dialogue's inform precision, which `eval_policy` does not report."""

    def next_turn(self, last):
        turn = super().next_turn(last)
        if turn[2] and (precision := self.evaluator.inform_F1()[0]) is not None:
            self.precisions.append(precision)
        return turn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="random,alwaysshow,generic,gp")
    parser.add_argument("--seeds", default="0,1,2,3,4")
    parser.add_argument("--after", default="200,1000", help="training dialogues, for gp")
    parser.add_argument("--goals", type=int, default=500)
    options = parser.parse_args()
    user = PipelineAgent(None, None, RulePolicy(character="usr"), None, "user")
    environment = Environment(None, user, None, RuleDST(), MultiWozEvaluator(), True)
    tracker = RuleDST()

    def test(policy):
        policy.is_train = False
        system = PipelineAgent(None, tracker, policy, None, "sys")
        session = Recording(system, user, None, environment.evaluator)
        session.precisions = []
        model = {"num_eval_dialogues": options.goals, "process_num": 1, "sys_semantic_to_usr": True}
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            found = eval_policy({"model": model}, policy, None, session, False, folder)
        keys = "success_rate_strict", "avg_return", "turns", "avg_actions"
        return [*(found[key] for key in keys), np.mean(session.precisions)]

    print("policy, dialogues: strict success, return, turns, acts a turn, inform precision")
    for name in options.policy.split(","):
        points = [int(x) for x in options.after.split(",")] if name == "gp" else [0]
        seeds = options.seeds.split(",")[: None if name in ("gp", "random") else 1]
        results = {point: [] for point in points}
        for seed in map(int, seeds):
            policy = Policy(name, seed=seed)
            for before, point in zip([0, *points], points):
                set_seed(10**6 + 10**4 * seed + point)  # far from the test's 1000 to 1499
                train(policy, environment, point - before)
                results[point].append(test(policy))
        for point, rows in results.items():
            spans = zip(np.mean(rows, 0), np.min(rows, 0), np.max(rows, 0))
            shown = (f"{mean:.3f} ({low:.3f} to {high:.3f})" for mean, low, high in spans)
            print(f"{name}, {point}:", ", ".join(shown), flush=True)


main()
