"""Learning from other policies' logs, and the probabilities that are kept for that."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from visiting import talk

import gpdial
from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.conversation.shopping import try_bot
from gpdial.experiment.deployment import Deployment, domains_config
from gpdial.experiment.logged import from_states, learn_from_logs
from gpdial.simulation.users.shopper import Shopper

MANUAL = (Path(__file__).resolve().parents[2] / "docs/learning.md").read_text()
TRAIN = "train", "--domain=DemoRestaurants"


def test_the_rules_logs_alone_teach_a_blank_policy_to_beat_them():
    def deploy(*options):
        deployment = Deployment(domains_config(["DemoLaptops"], None, options), training=True)
        deployment.bot.bookings = PretendBookings()
        return deployment

    def play(bot, seeds):
        own = bot.pipelines["DemoLaptops"]
        shopper, dialogues = Shopper(own.domain), list(map(bot.open, seeds))
        return [(x, try_bot(x, shopper, own.judge, 15, x.seed)) for x in dialogues]

    def reward(bot):
        return sum(outcome.reward for _, outcome in play(bot, range(1000, 1300))) / 300

    logs = play(deploy("policy.policytype=hdc", "agent.randomactions=0.1").bot, range(400))
    learner = deploy("policy.policytype=gp", "gppolicy.kernel=structured")
    blank = reward(learner.bot)
    stored = ((dialogue.to_json(), outcome.success) for dialogue, outcome in logs)
    assert learn_from_logs(learner, from_states(learner, stored)).learnt == 400
    assert reward(learner.bot) > max(blank, reward(deploy("policy.policytype=hdc").bot)) + 0.3


@pytest.mark.parametrize("kind", ["rules", "generic", "polysort"])
def test_a_logged_probability_is_how_often_that_action_is_taken(kind, restaurants):
    policy = {
        "rules": gpdial.HDCPolicy,
        "generic": lambda x: gpdial.generic_policy(x, None, gpdial.GPSettings(exploration=3)),
        "polysort": lambda x: gpdial.GPPolicy(x, None, gpdial.GPSettings(scale=3)),
    }[kind](restaurants)
    bot = gpdial.Bot(policy, gpdial.BotSettings(random_actions=0.5 * (kind == "rules")))
    replies = [bot.open(seed, True).say("inform(pricerange=cheap)") for seed in range(600)]
    names = [x.action or f"request_{x.act.items[0][0]}" for x in replies]
    assert len(counts := Counter(names)) > 1
    for name, reply in dict(zip(names, replies)).items():
        assert reply.probability() == pytest.approx(counts[name] / 600, abs=0.09)


def test_a_rules_dialogue_resumed_under_a_gp_is_learnt_from(restaurants):
    dialogue = gpdial.Bot(gpdial.HDCPolicy(restaurants)).open(0, learning=True)
    assert dialogue.say("cheap").act.type == "request"
    resumed = gpdial.Bot(policy := gpdial.generic_policy(restaurants)).resume(dialogue.state)
    resumed.say("north"), resumed.end(True)
    assert len(policy.arrays()["catalogue/memory/rewards"]) == 2


def test_from_a_store(serve, store, pydial, restaurants):
    client = serve(f"--store={store}", "--set=policy.policytype=hdc")
    talk(client, "cheap", "north", success=True), talk(client, "thai", "bye")
    talk(client, "cheap")  # still open
    talk(serve(f"--store={store}"), "cheap", user="u", success=True)
    done = json.loads(pydial(*TRAIN, f"--from-dialogues={store}", "--json").stdout)
    assert (done["learnt"], done["rated"]) == (2, 1)
    assert gpdial.load_policy(done["policies"][0], restaurants).catalogue.dialogues == 2


def test_from_the_manuals_file(pydial, restaurants):
    (example,) = re.findall(r"```json\n(.*?)```", MANUAL, re.S)
    Path("log.jsonl").write_text(example)
    assert pydial(*TRAIN, "--from-dialogues=log.jsonl").returncode == 0
    learner = gpdial.load_policy("_policies/DemoRestaurants-00.1", restaurants).catalogue
    kinds = [learner.layout.kind_names[x] for x in learner.arrays()["memory/groups"]]
    assert (kinds, list(Path().glob("_bookings"))) == (["request", "inform", "bye", "confirm"], [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[]", 'needs "turns"'),
        ('{"turns": [{"user": "thai"}]}', 'needs "turns"'),
        ('{"turns": [{"user": 4, "system": "bye()"}]}', "line 2"),
        ('{"turns": [{"user": "thai", "system": "Which area?"}]}', "is not an act"),
        ('{"turns": [{"nbest": [["inform(fod=x)", 1]], "system": "bye()"}]}', "Did you mean food"),
        ('{"turns": [], "success": "yes"}', "true, false or null"),
        ('{"turns": [], "version": 9}', "Upgrade gpdial"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_saved(line, message, pydial):
    Path("log.jsonl").write_text(
        '{"turns": [{"user": "thai", "system": "request(area)"}]}\n' + line
    )
    refusal = pydial.refusal(*TRAIN, "--from-dialogues=log.jsonl")
    assert ("line 2" in refusal, message in refusal, Path("_policies").exists()) == (
        True,
        True,
        False,
    )
