"""Settings and arguments are refused in Python by the rules that hold in a file."""

from dataclasses import fields, replace

import numpy as np
import pytest

import gpdial
from gpdial import Act, Bot, BotSettings, Environment, GPSettings
from gpdial.dialogue.actions.base import Mask
from gpdial.experiment.configuration.options import OPTIONS
from gpdial.simulation.users.habits import Habits
from gpdial.support.settings import Settings

DOMAIN = gpdial.load_domain("DemoRestaurants")
RULES = gpdial.HDCPolicy(DOMAIN)
KINDS = {Environment, *(x.settings for options in OPTIONS.values() for x in options.values())}


class Anything(Mask):
    def allowed(self, belief):
        return list(self.number.values())


def ended(success):
    dialogue = Bot(RULES).open()
    dialogue.say("thai")
    return dialogue.end(success)


# fmt: off
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GPSettings(kernel="strucutred"), "Did you mean structured?"),
        (lambda: GPSettings(action_kernel="hcd"), "Did you mean hdc?"),
        (lambda: GPSettings("structured", action_kernel="hdc"), "ties actions itself"),
        (lambda: GPSettings(sigma=0), "GPSettings.sigma = 0"),
        (lambda: GPSettings(gamma=float("nan")), "from 0 to 1"),
        (lambda: GPSettings(theta=(1,)), "a list of 2"),
        (lambda: GPSettings(memory=1e4), "whole number"),
        (lambda: replace(GPSettings(), scale="3"), "must be a number"),
        (lambda: BotSettings(manners="no"), "True or False"),
        (lambda: BotSettings(topic_tracker="keywords"), "Did you mean keyword?"),
        (lambda: gpdial.CommitteeSettings(reward_share="equl"), "Did you mean equal?"),
        (lambda: gpdial.GoalSettings(min_requests=4), "is above"),
        (lambda: gpdial.UserSettings(patience=(4, 4)), "high above low"),
        (lambda: gpdial.UserSettings(Habits(greeting=7)), "from 0 to 1"),
        (lambda: gpdial.ChannelSettings(scorer="DSTC2", nbest_size=9), "to 6"),
        (lambda: Environment.named("env3", traker="focus"), "Did you mean tracker?"),
        (lambda: Environment(error_percent=0.15), "whole number"),
        (lambda: ended(0.6), "True or False"),
        (lambda: ended(4), "True or False"),
        (lambda: ended("no"), "True or False"),
        (lambda: Bot(RULES).open(learning="no"), "True or False"),
        (lambda: Bot(RULES).open(seed="7"), "whole number"),
        (lambda: Bot(RULES).open().say(None), "text"),
        (lambda: Bot(RULES).open().hear([(Act("infrom", (("food", "thai"),)), 1)]), "not a user act"),
        (lambda: Bot(RULES, tracker="focsu"), "Did you mean focus?"),
        (lambda: Bot(RULES, tracker={"DemoRestaurant": "focus"}), "Did you mean DemoRestaurants?"),
        (lambda: Bot(DOMAIN), "a Policy"),
        (lambda: Bot(RULES, users="users.db"), "a Users"),
        (lambda: gpdial.GPPolicy(DOMAIN, GPSettings("structured")), "a SummarySettings"),
        (lambda: gpdial.generic_policy("DemoRestaurants"), "a Domain"),
        (lambda: gpdial.PolicyCommittee(gpdial.GPPolicy(DOMAIN), [RULES]), "a GPPolicy"),
        (lambda: gpdial.train("DemoRestaurants"), "load_domain"),
        (lambda: gpdial.train(DOMAIN, -5), "dialogues = -5"),
        (lambda: gpdial.train(DOMAIN, 5, "env7"), "no environment env7"),
        (lambda: gpdial.train(DOMAIN, 5, overrides="gpsarsa.sigma=2"), "must be a list"),
        (lambda: gpdial.train(RULES, 5, kernel="polysort"), "keeps its kernel"),
        (lambda: gpdial.evaluate(RULES, 0), "dialogues = 0"),
        (lambda: gpdial.evaluate(DOMAIN), "a Policy"),
        (lambda: RULES.take("request_fod", None, None), "Did you mean request_food?"),
        (lambda: RULES.take(-1, None, None), "no action -1"),
        (lambda: gpdial.evaluate(gpdial.generic_policy(DOMAIN).masked_by(Anything)), "no weights for repeat"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(gpdial.InputError) as refusal:
        call()
    assert message in str(refusal.value)
# fmt: on


@pytest.mark.parametrize("kind", sorted(KINDS, key=str))
def test_no_field_takes_just_anything(kind):
    assert issubclass(kind, Settings)
    for field in fields(kind):
        with pytest.raises(gpdial.InputError, match=f"{kind.__name__}.{field.name} "):
            kind(**{field.name: object()})


def test_numpys_numbers_and_any_case_are_fine():
    assert GPSettings("Structured", np.float32(0.5), memory=np.int64(200)) == GPSettings(
        "structured", 0.5, memory=200
    )
    assert ended(np.True_) == 19


def test_typed_settings_do_what_their_options_do():
    typed = Environment.named(
        "env3", error_percent=30, tracker="baseline", rewards=gpdial.RewardSettings(fail_penalty=9)
    )
    texts = ["exec_config.trainerrorrate=30", "policy.belieftype=baseline", "eval.failpenalty=9"]
    result = gpdial.evaluate(RULES, 50, typed)
    assert result == gpdial.evaluate(RULES, 50, overrides=texts) != gpdial.evaluate(RULES, 50)
