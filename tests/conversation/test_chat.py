"""Dialogues with people, through the Python API and `pydial chat`."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from wordy_user import talk_in_words

import gpdial
from gpdial.dialogue.acts import HELLO, Move, parse_act
from gpdial.dialogue.tracking.trackers import CorrectiveTracker
from gpdial.language.generation.english import English
from gpdial.language.generation.templates import Templates

DEMOS = ["DemoRestaurants", "DemoHotels", "DemoBistros", "DemoLaptops"]


@pytest.fixture(params=[gpdial.HDCPolicy, gpdial.generic_policy])
def bot(request, restaurants):
    return gpdial.Bot(request.param(restaurants))


def chat(pydial, *arguments, lines):
    done = pydial("chat", *arguments, "--json", input="\n".join(lines) + "\n")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("name", DEMOS)
def test_a_user_who_speaks_in_words_needs_a_good_policy(name):
    """Manners are off, as their mask leaves so little choice that any policy would pass."""
    domain, free = gpdial.load_domain(name), gpdial.BotSettings(manners=False)
    (success, reward), (random_success, random_reward) = (
        talk_in_words(gpdial.Bot(make(domain), free), domain, 300)
        for make in (gpdial.generic_policy, gpdial.RandomPolicy)
    )
    assert success >= 0.95 > random_success
    assert reward > random_reward + 5


def test_exclusions_hold_for_every_offer(bot, restaurants):
    dialogue, offers = bot.open(0), []
    for text in ["anything but indian", "not expensive", "anywhere", *["something else"] * 15]:
        offers += restaurants.named.get(dialogue.say(text).act.named(), [])
    assert len({entity["name"] for entity in offers}) >= 16
    assert not any(
        entity["food"] == "indian" or entity["pricerange"] == "expensive" for entity in offers
    )


@pytest.mark.parametrize("confidence", [0.35, 0.55])
def test_a_guess_is_confirmed_and_a_no_is_heeded(bot, confidence):
    dialogue = bot.open(0)
    reply = dialogue.hear(
        [("inform(food=chinese)", confidence), ("inform(unheard=wok)", 1 - confidence)]
    )
    assert (str(reply.act), reply.unheard) == ('confirm(food="chinese")', [])
    assert not dialogue.say("no").belief.slots["food"].values


def test_questions_are_answered_about_the_venue_on_offer(bot, restaurants):
    dialogue, first = bot.open(0), restaurants.entities[0]
    assert first["phone"] in dialogue.say(f"what is the phone number of {first['name']}?").text
    venue = dialogue.say("I'd like cheap italian food, anywhere").act.named()
    assert venue != first["name"]
    assert restaurants.named[venue][0]["address"] in dialogue.say("where is it?").text
    reply = dialogue.say("is it expensive?")
    assert (reply.text[:3], reply.act.named(), reply.belief.slots["pricerange"].top) == (
        "No.",
        venue,
        "cheap",
    )
    assert [dialogue.say(text).act.type for text in ("thanks", "no")] == ["reqmore", "bye"]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("confirm(food=thai)", "negate()", {"thai": 0.4}),
        ("request(area)", "deny(food=thai)", {"thai": 0.4}),
        ("select(food=thai,food=greek)", "inform(=dontcare)", {"dontcare": 0.5, "thai": 0.4}),
        ("confirm(food=thai)", "deny(food=thai,food=dontcare)", {"dontcare": 0.5, "thai": 0.2}),
    ],
)
def test_the_corrective_tracker_by_hand(question, answer, expected, restaurants):
    tracker, null = CorrectiveTracker(restaurants), parse_act("null()")
    belief = tracker.update(
        tracker.start(), Move(HELLO), [(parse_act("request(food=thai,name)"), 0.8), (null, 0.2)]
    )
    assert belief.method[:2] == pytest.approx([0.2, 0.8])
    belief = tracker.update(
        belief, Move(parse_act(question)), [(parse_act(answer), 0.5), (null, 0.5)]
    )
    assert belief.slots["food"].values == pytest.approx(expected)
    assert belief.requested == pytest.approx({"name": 0.64})
    assert not tracker.update(belief, Move(parse_act("inform(name=x)")), [(null, 1)]).requested


def test_a_dialogue_goes_to_json_and_back_at_every_turn():
    def two_domains():
        return gpdial.Bot([gpdial.generic_policy(gpdial.load_domain(name)) for name in DEMOS[:2]])

    bots = two_domains(), two_domains()
    live, stored = (bot.open(5, learning=True) for bot in bots)
    for text in [
        "something cheap",
        "a restaurant",
        "thia food",
        "start over",
        "not greek",
        "a hotel",
        "anywhere",
        "?",
        "an inn",
        "bye",
    ]:
        stored = bots[1].resume(stored.to_json())
        assert stored.say(text).as_dict(details=True) == live.say(text).as_dict(details=True)
    assert bots[1].resume(stored.to_json()).end(True) == live.end(True)
    ours, theirs = (bot.pipelines["DemoHotels"].policy for bot in bots)
    assert ours.trained_dialogues == 1
    assert (ours.arrays()["weights"] == theirs.arrays()["weights"]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: d.hear([("inform(fod=thai)", 1)]), "Did you mean food?"),
        (lambda d: d.hear([("inform(food=thai)", float("nan"))]), "from 0 to 1"),
        (lambda d: d.hear([("thai", 1)]), "not a user act"),
        (lambda d: d.hear("inform()"), "pairs"),
        (lambda d: d.say("x" * 5000), "at most 2000"),
        (
            lambda d: gpdial.Bot(gpdial.HDCPolicy(gpdial.load_domain(DEMOS[0]))).resume(
                '{"version": 1}'
            ),
            "not a stored dialogue",
        ),
    ],
)
def test_bad_input_leaves_the_dialogue_as_it_was(call, message, bot):
    dialogue = bot.open(0)
    before = dialogue.to_json()
    with pytest.raises(gpdial.InputError, match=message):
        call(dialogue)
    assert dialogue.to_json() == before


def test_a_value_that_the_domain_lacks_is_no_match(bot):
    reply = bot.open(0).say("inform(food=klingon)")
    assert (reply.matches, reply.act.named()) == (0, "none")
    assert "I have no restaurant at all that serves Klingon food." in reply.text


def test_a_dead_end_says_what_to_give_up(bot):
    dialogue = bot.open(0)
    reply = dialogue.say("expensive ethiopian food in the west")
    assert reply.text.count('which misses "kind of food: Ethiopian"') == 3
    assert dialogue.say(reply.choices[-1]).matches > 0


def test_an_impatient_user_gets_an_offer(bot):
    dialogue = bot.open(0)
    assert [dialogue.say(text).act.type for text in ("thai", "yes", "just pick one")][1:] == [
        "request",
        "inform",
    ]


def test_train_save_load_and_decide(restaurants):
    policy = gpdial.train(restaurants, 30)
    gpdial.save_policy(policy, "mine.npz")
    loaded = gpdial.load_policy("mine.npz", restaurants)
    assert gpdial.evaluate(loaded, 50) == gpdial.evaluate(policy, 50)
    reply = gpdial.Bot(loaded).open().hear([("inform(food=thai)", 0.7)])
    assert reply.belief.slots["food"].p_top == pytest.approx(0.7)
    assert max(reply.estimates, key=reply.estimates.get) == reply.action
    assert all(estimate.deviation > 0 for estimate in reply.estimates.values())


@pytest.mark.parametrize(
    ("act", "text"),
    [
        ("request(parking)", "Do you want one that has parking?"),
        ("confirm(kind=inn)", "You'd like a hotel that is an inn, is that right?"),
        ("confirm(area=dontcare)", "You don't mind about the area, is that right?"),
        (
            "select(stars=3,stars=dontcare)",
            "Would you like one that has 3 stars, or any star rating?",
        ),
        (
            "confreq(parking=0,stars)",
            "You'd like a hotel that has no parking. How many stars would you like?",
        ),
        (
            "inform(name=elm house,area=west,phone=1)",
            "Elm House is in the west. The phone number is 1.",
        ),
        ("inform(name=elm house,phone=none)", "I don't know the phone number of Elm House."),
        (
            "inform(name=none,name!=elm house,stars=3)",
            "Sorry, I have no hotel that has 3 stars, apart from Elm House. Would you like to change something?",
        ),
    ],
)
def test_replies(act, text):
    assert English(gpdial.load_domain("DemoHotels")).words(parse_act(act)) == text


def test_templates():
    path = Path("mine.txt")
    path.write_text(
        '# A comment with a "quote\n%area_inf($area) {\n centre : "is right in town";\n $area : "is out $area"; }\n'
        'inform(name=$X, $Y=$O) : "No. #1: $X %$Y_inf($O)!";  # another\n'
        'inform(name=none,other=true,name=$X) : "Only $X.";\n'
    )
    said = {
        "inform(area=centre,name=elm)": "No. #1: elm is right in town!",
        "inform(name=elm,area=west)": "No. #1: elm is out west!",
        "inform(name=none,name!=elm)": "Only elm.",
        "inform(name=elm,stars=3)": None,
        "inform(name=none,area=west)": None,
        "bye()": None,
    }
    assert {act: Templates(path).words(parse_act(act)) for act in said} == said
    path.write_text('bye() : "Bye";\n\nhello() "Hi";')
    with pytest.raises(gpdial.InputError, match="line 3"):
        Templates(path)


def test_json_lines(pydial):
    lines = [
        "I'm hungry",
        "inform(food=thai)",
        '{"nbest": [["inform(area=west)", 0.55]]}',
        "bye",
        "a hotel",
        '{"restart": true}',
    ]
    replies = chat(pydial, "config/Tut-hdc-CamInfo.cfg", lines=lines)
    assert [(x["domain"], x["system_act"].partition("(")[0]) for x in replies] == [
        (None, "hello"), ("DemoRestaurants", "request"), ("DemoRestaurants", "request"), ("DemoRestaurants", "confirm"),
        ("DemoRestaurants", "bye"), (None, "hello"), ("DemoHotels", "request"), (None, "hello"),
    ]  # fmt: skip
    assert all({"domain", "system_act", "text", "shown", "matches"} <= x.keys() for x in replies)
    (log,) = Path("_tutoriallogs").iterdir()
    assert "I'm hungry" in log.read_text()


def test_switching_and_templates_from_a_config(pydial):
    Path("mine.txt").write_text('request(area) : "Where to?";')
    options = ["--set=topictracker.type=switch", "--set=semo_DemoHotels.templatefile=mine.txt"]
    replies = chat(
        pydial,
        "config/Tut-hdc-CamInfo.cfg",
        *options,
        lines=["I'm hungry", 'switch("DemoHotels") cheap', "a restaurant"],
    )
    assert [x["domain"] for x in replies] == [None, None, "DemoHotels", "DemoHotels"]
    assert replies[2]["text"] == "Where to?"


def test_pydials_own_chat_config(pydial, pydial_root):
    done = pydial(
        "chat",
        "config/Tut-hdc-CamInfo.cfg",
        "--root",
        pydial_root,
        input="cheap chinese food in the centre\n",
    )
    assert done.stderr.count("own wording") == 1
    assert "kind of food: Chinese" in done.stdout


def test_only_learn_changes_a_policy(pydial):
    lines = ["cheap thai food", "bye", "yes"]
    chat(pydial, "--domain=DemoRestaurants", lines=lines)
    assert not Path("_policies").exists()
    rewards = []
    for iteration, own in enumerate((lines[:2], lines, [*lines[:2], "no"]), 1):
        chat(pydial, "--domain=DemoRestaurants", "--learn", lines=own)
        saved = gpdial.load_policy(
            f"_policies/DemoRestaurants-00.{iteration}", gpdial.load_domain("DemoRestaurants")
        )
        assert saved.trained_dialogues == iteration
        rewards.append(saved.arrays()["catalogue/memory/rewards"][-1])
    unrated, yes, no = rewards
    assert -1 < no < unrated < yes < 19
    assert gpdial.RewardModel.load("_policies/rewards/DemoRestaurants-00.3.npz").ratings == 2
    assert "Rules cannot learn" in pydial.refusal(
        "chat", "config/Tut-hdc-CamInfo.cfg", "--learn", input=""
    )


def test_in_a_terminal_with_history_and_details(pydial):
    ours, theirs = pty.openpty()
    command, shown = [*pydial.argv, "chat", "--domain=DemoRestaurants", "--show"], b""
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        for count, keys in enumerate(
            [b"thai\n", b"\x1b[A\n", b"\x04"], 1
        ):  # up recalls; Ctrl-D ends
            while shown.count(b"User   > ") < count:
                shown += os.read(ours, 10_000)
            os.write(ours, keys)
        assert process.wait(30) == 0
    assert shown.count(b'heard inform(food="thai")') == 2
    assert b"deviation" in shown


def test_warming_up_reaches_the_policy(restaurants):
    policy = gpdial.generic_policy(restaurants)
    gpdial.Bot(policy).warm_up(estimates=True)
    assert "_roots" in vars(policy.catalogue.posterior)


def test_manners_belong_to_the_bot_and_reach_a_policy_inside_another(restaurants):
    class Wrapper(gpdial.Policy):
        def __init__(self, domain):
            super().__init__(domain)
            self.inner, self.lessons = gpdial.generic_policy(domain), 0

        def decide(self, belief, rng, explore):
            return self.inner.decide(belief, rng, explore)

        def learn(self, episode):
            self.lessons += 1

    policy = Wrapper(restaurants)
    bots = gpdial.Bot(policy), gpdial.Bot(policy, gpdial.BotSettings(manners=False))
    dialogues = [bot.open(0, learning=True) for bot in bots]
    assert ["request_food" in x.say("thai").estimates for x in dialogues] == [False, True]
    assert ([x.end(True) for x in dialogues], policy.lessons) == ([19, 19], 2)
