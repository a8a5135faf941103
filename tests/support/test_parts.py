"""Parts of one's own: the loader, each seam, and the checks."""

import itertools
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gpdial
from gpdial.experiment.benchmark.tasks import learning_curve
from gpdial.experiment.configuration.config import load_config, make_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.deployment import Deployment, domains_config


class Counting(gpdial.Tracker):
    def __init__(self, domain, rng, step: float = 0.5, loud=False, label=None):
        super().__init__(domain)
        self.given = step, loud, label, rng.random()

    def update_slot(self, slot, before, heard):
        return heard


class Keywords(gpdial.Parser):
    def parse(self, text, question):
        found = [value for value in self.domain.values["area"] if value[0] == text[:1]]
        return [(f"inform(area={value})", 0.7) for value in found] or [("null()", 1.0)]


class Shouting(gpdial.Wording):
    def words(self, act, belief, heard):
        return act.type.upper()


class Strict(gpdial.Judge):
    def __init__(self, domain, cost: int = 2):
        super().__init__(domain)
        self.cost = cost

    def turn_reward(self, transcript):
        return -self.cost

    def closing_reward(self, transcript, success):
        return 100 * success

    def is_success(self, transcript, satisfied):
        return satisfied and len(transcript.turns) <= 6


class Silent(gpdial.User):
    def draw_goal(self, rng):
        self.turns_left = rng.randint(1, 3)

    def reply(self, act, rng):
        self.turns_left -= 1
        return gpdial.Act("null" if self.turns_left else "bye")

    def is_satisfied(self):
        return self.turns_left <= 0


class Gaussian(gpdial.Kernel):
    def __init__(self, length: float = 3.0):
        self.length = length

    def covariance(self, x, y):
        return 50 * np.exp(-cdist(x, y, "sqeuclidean") / self.length**2)


class ByKind(gpdial.Kernel):
    def features(self, belief, action):
        return {action.kind: 5.0, f"{action.kind} accepted": len(belief.accepted)}


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])


def experiment(*overrides, seed=0):
    config = make_config("mine", ["GENERAL.domains=DemoRestaurants,DemoHotels", *overrides])
    return Experiment(config, seed)


def test_a_part_gets_its_options_and_a_seeded_generator():
    options = ["policy.belieftype=mine.Counting", "mine.Counting.step=2", "mine.Counting.Loud=yes"]
    options.append("mine.Counting_DemoHotels.label='a b'")
    first, again, other = (experiment(*options, seed=seed) for seed in (1, 1, 2))
    assert first.tracker("DemoRestaurants").given[:3] == (2.0, True, None)
    assert first.tracker("DemoHotels").given[:3] == (2.0, True, "a b")
    draws = [x.tracker("DemoHotels").given[3] for x in (first, again, other)]
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["policy.belieftype=mine.Counting", "mine.Counting.stpe=2"], "Did you mean step?"),
        (["policy.belieftype=mine.Counting", "mine.Counting.step=big"], "must be a number"),
        (["mine.Countng.step=2"], "Did you mean Counting?"),
        (["Counting.step=2"], "[module.Class]"),
        (["policy.belieftype=mine.Strict"], "not a subclass of gpdial.Tracker"),
        (["policy.belieftype=gpdial.Tracker"], "needs a method update_slot(slot, before, heard)"),
        (["usermodel.usersimulator=agneda"], "Did you mean agenda?"),
        (["usermodel.usersimulator=mine.Silent", "eval.wrongvenuepenalty=1"], "agenda user's"),
        (["policy.policytype=generic", "gppolicy.kernel=mine.ByKind"], "not mine.ByKind"),
    ],
)
def test_refusals(overrides, message):
    with pytest.raises(gpdial.InputError) as refusal:
        learning_curve(experiment(*overrides), [], 1)
    assert message in str(refusal.value)


def test_pydials_own_parts_may_still_be_named():
    stock = ["semi.semitype=RegexSemI", "usermodel.usersimulator=usersimulator.UMHdcSim.UMHdcSim"]
    assert experiment(*stock).parts("DemoHotels") == experiment().parts("DemoHotels")


def test_a_bot_of_ones_own_parts_from_python_and_from_a_config(restaurants):
    named = ["semi.semitype=mine.Keywords", "semo.semotype=mine.Shouting"]
    named += ["eval.successmeasure=mine.Strict", "mine.Strict.cost=3"]
    policy = gpdial.generic_policy(restaurants)
    for bot in (
        gpdial.Bot(policy, parser=Keywords, wording="mine.Shouting", judge=Strict(restaurants, 3)),
        Deployment(domains_config(["DemoRestaurants"], overrides=named)).bot,
    ):
        dialogue = bot.open(0)
        reply = dialogue.say("w")
        assert reply.belief.slots["area"].values == {"west": pytest.approx(0.7)}
        assert (dialogue.greeting.text, reply.text) == ("HELLO", reply.act.type.upper())
        assert dialogue.end(True) == 97
    with pytest.raises(gpdial.InputError, match="is for DemoRestaurants, not for DemoHotels"):
        gpdial.Bot(gpdial.HDCPolicy(gpdial.load_domain("DemoHotels")), judge=Strict(restaurants))


def test_a_judge_and_a_user_decide_the_results(restaurants):
    policy = gpdial.HDCPolicy(restaurants)
    usual, strict, silent = (
        gpdial.evaluate(policy, 100, gpdial.Environment(**parts))
        for parts in ({}, {"judge": Strict}, {"user": Silent(restaurants)})
    )
    assert 0 < strict.success < usual.success
    assert strict.reward == pytest.approx(100 * strict.success - 2 * usual.turns)
    assert (silent.success, silent.turns) == (1, pytest.approx(2, abs=0.3))


def test_a_covariance_alone_learns_and_its_file_knows_it(restaurants):
    policy = gpdial.train(restaurants, 150, kernel=Gaussian())
    result = gpdial.evaluate(policy, 100)
    assert result.reward > gpdial.evaluate(gpdial.RandomPolicy(restaurants), 100).reward + 10
    gpdial.save_policy(policy, "mine.npz")
    assert gpdial.evaluate(gpdial.load_policy("mine.npz", restaurants, Gaussian), 100) == result
    for kernel, message in [(None, "as `kernel`"), (Gaussian(2), "length = 3"), (ByKind, "kernel")]:
        with pytest.raises(gpdial.InputError, match=message):
            gpdial.load_policy("mine.npz", restaurants, kernel)


def test_both_solvers_of_named_features_equal_a_batch_gp(restaurants):
    class Dot(ByKind):
        def covariance(self, x, y):
            return x @ y.T

    episodes, teacher = (
        [],
        gpdial.GPPolicy(restaurants, settings=gpdial.GPSettings(ByKind, scale=3)),
    )
    teacher.learn = episodes.append
    gpdial.train(teacher, 5)
    turns = [(*d.memo, sum(x.rewards[t:])) for x in episodes for t, d in enumerate(x.decisions)]
    seen, probe = [state.features[action] for state, action, _ in turns], turns[-1][0]
    points, n = [*seen, *probe.features.values()], len(seen)
    gram = np.array([[sum(v * y.get(k, 0) for k, v in x.items()) for y in points] for x in points])
    weights = np.linalg.solve(gram[:n, :n] + 25 * np.eye(n), gram[:n, n:]).T
    expected = weights @ [y for *_, y in turns], np.diag(gram[n:, n:] - weights @ gram[:n, n:])
    for kernel in (ByKind, Dot):
        policy = gpdial.GPPolicy(restaurants, settings=gpdial.GPSettings(kernel, nu=1e-8))
        for episode in episodes:
            policy.learn(episode)
        found = np.array(policy.learner.predict(probe))[:, list(probe.features)]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_committee_of_ones_own_kernel():
    overrides = ["gppolicy.kernel=mine.ByKind", "policycommittee.learningmethod=multiagent"]
    trial = Experiment(load_config("config/Tut-bcm-Multidomain.cfg", overrides))
    results = learning_curve(trial, [0, 90], 90)
    assert sum(x.reward for x in results[3:]) > sum(x.reward for x in results[:3]) + 10


def test_a_changed_option_or_source_is_another_run(pydial):
    source = "import gpdial\nclass Flat(gpdial.Judge):\n def __init__(self, domain, prize: int = 1):\n  self.domain, self.prize = domain, prize\n def turn_reward(self, t): return 0\n def closing_reward(self, t, success): return self.prize\n"
    run = [
        "benchmark",
        "--policy=hdc",
        "--tasks=env1-DemoHotels",
        "--test=2",
        "--set=eval.successmeasure=flat.Flat",
    ]
    Path("flat.py").write_text(source)
    rewards = [
        pydial.results(*run, *more)[0]["reward"] for more in ([], ["--set=flat.Flat.prize=7"])
    ]
    Path("flat.py").write_text(source.replace("return self.prize", "return 2 * self.prize"))
    assert [*rewards, pydial.results(*run)[0]["reward"]] == [1, 7, 2]


def broken(base, **methods):
    return type("Broken", (base,), methods)


def remembering(method):
    """The method, but in its tenth call and after, it gives what `method` did first."""
    calls = []

    def call(self, *arguments):
        calls.append(method(self, *arguments))
        return calls[-1] if len(calls) < 10 else calls[0]

    return call


SALTS = itertools.count()


def unseeded(self, domain, summary):
    gpdial.Policy.__init__(self, domain, summary)
    self.salt = next(SALTS)  # two random ones would sometimes decide alike


def salted(self, belief, rng, explore):
    allowed = self.actions.allowed(belief)
    return self.take(allowed[self.salt % len(allowed)], belief, rng)


def forgetful(self, episode):
    self.decide = lambda belief, rng, explore: self.take("bye", belief, rng)


@pytest.mark.parametrize(
    ("check", "parts"),
    [
        (gpdial.check_policy, [gpdial.HDCPolicy, gpdial.GPPolicy, gpdial.generic_policy, "hdc"]),
        (gpdial.check_kernel, ["structured", "gausssort", Gaussian(), ByKind]),
        (gpdial.check_tracker, ["focus", "baseline", "corrective", Counting]),
        (gpdial.check_user, ["agenda", Silent]),
        (gpdial.check_judge, ["objective", "subjective", Strict]),
        (gpdial.check_parser, ["rules", Keywords]),
        (gpdial.check_wording, ["BasicSemO", "PassthroughSemO", Shouting]),
    ],
)
def test_sound_parts_pass(check, parts):
    assert [check(part) for part in parts] == [None] * len(parts)


# fmt: off
@pytest.mark.parametrize(
    ("check", "part", "reason"),
    [
        (gpdial.check_policy, broken(gpdial.HDCPolicy, learn=forgetful), "arrays and restore"),
        (gpdial.check_policy, broken(gpdial.Policy, decide=lambda *_: "hello()"), "return a Decision"),
        (gpdial.check_policy, broken(gpdial.Policy, decide=lambda s, b, rng, _: s.take(random.choice(s.actions.allowed(b)), b, rng)), "other randomness"),
        (gpdial.check_policy, broken(gpdial.Policy, __init__=unseeded, decide=salted), "decide alike"),
        (gpdial.check_kernel, broken(gpdial.Kernel, features=lambda *_: [1.0]), "map names to numbers"),
        (gpdial.check_kernel, broken(gpdial.Kernel, features=lambda *_: {"x": np.inf}), "finite"),
        (gpdial.check_kernel, broken(gpdial.Kernel, covariance=lambda _, x, y: cdist(x, y)), "semi-definite"),
        (gpdial.check_kernel, broken(gpdial.Kernel, covariance=lambda _, x, y: x @ x.T), r"\(n, m\)"),
        (gpdial.check_tracker, broken(gpdial.Tracker, update_slot=lambda _, s, before, heard: before | heard), "at most 1"),
        (gpdial.check_tracker, broken(gpdial.Tracker, update_slot=lambda _, s, before, heard: before.update(heard) or heard), "earlier belief"),
        (gpdial.check_tracker, broken(gpdial.Tracker, update_slot=lambda *_: {}), "must be accepted"),
        (gpdial.check_user, broken(Silent, reply=lambda *_: "bye()"), "must return an Act"),
        (gpdial.check_user, broken(Silent, reply=lambda *_: gpdial.parse_act("inform(fod=x)")), "Did you mean food"),
        (gpdial.check_user, broken(Silent, draw_goal=lambda s, _: setattr(s, "turns_left", random.randint(1, 9))), "only on rng"),
        (gpdial.check_user, broken(Silent, is_satisfied=lambda _: True), "before anything"),
        (gpdial.check_judge, broken(Strict, turn_reward=lambda *_: None), "finite number"),
        (gpdial.check_judge, broken(Strict, closing_reward=lambda _, t, success: -success), "Failure must not"),
        (gpdial.check_parser, broken(Keywords, parse=lambda *_: [("ack()", 0.8), ("bye()", 0.8)]), "at most 1"),
        (gpdial.check_parser, broken(Keywords, parse=lambda *_: []), "from 1 to 50"),
        (gpdial.check_wording, broken(Shouting, words=lambda _, act, *rest: {"bye": "Bye"}.get(act.type)), "some text"),
        (gpdial.check_wording, broken(Shouting, words=remembering(Shouting.words)), "depend only"),
    ],
)
def test_broken_parts_are_told_why(check, part, reason):
    with pytest.raises(AssertionError, match=reason):
        check(part)
# fmt: on
