"""Lists, the ways to point into them, and several domains at once."""

import csv
import json
from pathlib import Path

import pytest

import gpdial
from gpdial.dialogue.tracking.trackers import FocusTracker
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain
from gpdial.policy.agent import GREETING

DEMO = Path(gpdial.__file__).parent / "ontology/ontologies/DemoShop.csv"
PRODUCTS = list(csv.DictReader(DEMO.read_text("utf-8").splitlines()))
CAFES = """Name,Town,Phone,Seats
Costa,Ely,01632 960001,20
Costa,Hull,01632 960002,40
Bean There,Ely,01632 960003,10
,Hull,01632 960004,30
"""


def price(row):
    return float(row["Price"][1:])


BOOTS = sorted((x for x in PRODUCTS if x["Category"] == "Boots"), key=price)


def bot_of(*names, **options):
    return gpdial.Bot([gpdial.generic_policy(gpdial.load_domain(x)) for x in names], **options)


def talk(bot, *lines):
    """The last reply. The dialogue is stored and resumed before every turn."""
    state = bot.open(0).to_json()
    for line in lines:
        reply = (dialogue := bot.resume(state)).say(line)
        state = dialogue.to_json()
    return reply


@pytest.fixture(scope="module")
def shop():
    return bot_of("DemoShop")


@pytest.fixture(scope="module")
def town():
    return bot_of("DemoRestaurants", "DemoHotels")


@pytest.fixture
def cafes(pydial):
    Path("cafes.csv").write_text(CAFES)
    pydial("domain", "import", "cafes.csv", "--name=Cafes")
    return bot_of("Cafes")


def test_the_demo_shop_is_its_table_and_has_every_type(shop):
    table = shop.pipelines["DemoShop"].domain.table
    assert [table.cells(row) for row in range(len(table))] == PRODUCTS
    assert len({column.type for column in table.columns.values()}) == 9


@pytest.mark.parametrize(
    ("lines", "places"),
    [
        ("", [0, 1, 2]),
        ("how much is it?", [0]),
        ("show more", [3, 4, 5]),
        ("show more | the second one", [4]),
        ("show more | go back", [0, 1, 2]),
        ("the last one | go back", [0, 1, 2]),
        ("the next one", [1]),
        ("number 3", [2]),
        ("compare the first and the third", [0, 2]),
        ("compare the second and the third | the cheaper one", [1]),
        ("compare the first two | the first | the other one", [1]),
        ("not the first one", [1, 2, 3]),
        ("not the first one | undo", [0, 1, 2]),
        ("the second | anything cheaper?", [0]),
        ("something more expensive", [1, 2, 3]),
        (f"{BOOTS[0]['Product']} is too heavy, I'll take the {BOOTS[1]['Product']}", [1]),
        (f"how much is {BOOTS[7]['SKU']}?", [7]),
        ("the fifth one", []),
    ],
)
def test_pointing(shop, lines, places):
    reply = talk(shop, "the cheapest boots", *filter(None, lines.split(" | ")))
    assert reply.shown == [BOOTS[place] for place in places]


def test_is_that_the_cheapest(shop):
    assert talk(shop, "the cheapest boots", "is that the cheapest?").text.startswith("Yes")
    reply = talk(shop, "the cheapest boots", "the second", "is that the cheapest?")
    assert reply.text.startswith(f"No. {BOOTS[0]['Product']} ({BOOTS[0]['Price']})")


@pytest.mark.parametrize(
    ("lines", "wishes"),
    [
        ("over £100 | and under 200", ["price over £100 and under £200"]),
        ("over £300 | under £100", ["price under £100"]),
        ("Norvik | or Altrek too", ["brand: Norvik or Altrek"]),
        ("Norvik | Altrek", ["brand: Altrek"]),
        ("for hiking | and climbing", ["activities: Hiking and Climbing"]),
        ("under 1 kg, best rated", ["weight under 1000 g", "highest rating first"]),
        ("released after March 2026", ["released after 2026-03-31"]),
        ("vegan boots | forget the vegan", ["category: Boots"]),
        ("the cheapest | any price", []),
        ("it should n't be red | it mustn't be blue", ["colour: not Red", "colour: not Blue"]),
        ("red | blue is also fine", ["colour: Red or Blue"]),
        ("waterproof | it doesn't have to be waterproof", []),
        ("a tent | list them | newest first", ["category: Tent", "latest released first"]),
        ("waterproof, not in red", ["waterproof", "colour: not Red"]),
        (
            "the cheapest under £99 | anything cheaper? | red",
            ["colour: Red", "price under £99", "lowest price first"],
        ),
        ("a tent | how many are there? | which colours do you have?", ["category: Tent"]),
    ],
)
def test_wishes_in_force(shop, lines, wishes):
    assert talk(shop, *lines.split(" | ")).wishes == wishes


def test_nothing_fits_and_later_facts_still_say_so(shop):
    reply = talk(shop, "boots under £30")
    assert (reply.matches, reply.shown[0]) == (0, BOOTS[0])
    assert 'misses "price under £30"' in talk(shop, "boots under £30", "how much is it?").text


def test_what_cannot_be_served_is_named(shop):
    reply = talk(shop, "a fireproof tent")
    assert (reply.unheard, reply.wishes) == (["fireproof"], ["category: Tent"])
    assert 'search by "fireproof"' in reply.text
    assert "no product at all that is purple" in talk(shop, "a purple tent").text
    assert "can't book" in talk(bot_of("DemoLaptops"), "the cheapest", "book it").text
    assert [talk(shop, x).handover for x in ("let me talk to a person", "a tent")] == [True, False]


@pytest.mark.parametrize("line", ["hello", "a tent", "the cheapest tent", "a tent under £5"])
def test_every_choice_is_understood(shop, line):
    for choice in talk(shop, line).choices:
        reply = talk(shop, line, choice)
        assert (reply.heard[0][0].type != "null", reply.unheard) == (True, [])


def test_rows_that_share_a_name_or_have_none(cafes):
    def phones(*lines):
        return [row["Phone"][-1] for row in talk(cafes, *lines).shown]

    assert "960" not in talk(cafes, "what is the phone number of Costa?").text
    assert phones("the phone number of Costa in Hull") == ["2"]
    for answer in ("the one in Hull", "Hull", "the second"):
        assert "01632 960002" in talk(cafes, "what is the phone number of Costa?", answer).text
    assert talk(cafes, "does Costa have 40 seats?", "the one in Ely").text.startswith("No")
    assert phones("in Hull", "what is the second one's phone number?") == ["4"]


def test_an_update_that_moves_rows_leaves_the_list_as_it_was(cafes, pydial):
    dialogue = cafes.open()
    dialogue.say("in Ely")
    heading, *rows = CAFES.splitlines()
    Path("cafes.csv").write_text("\n".join([heading, "Newt,Ely,01632 960005,5", *reversed(rows)]))
    pydial("domain", "import", "cafes.csv", "--name=Cafes", "--replace")
    assert "960003" in bot_of("Cafes").resume(dialogue.to_json()).say("the second's phone?").text


def test_conditions_from_a_parser_of_ones_own(shop):
    reply = shop.open().hear([('inform(category="boots",price<=100,sort="-price")', 1.0)])
    assert reply.shown == sorted((x for x in BOOTS if price(x) <= 100), key=price, reverse=True)[:3]
    with pytest.raises(gpdial.InputError, match="brand has no order"):
        shop.open().hear([("inform(sort=brand)", 1.0)])


def test_a_dialogue_of_version_1_goes_on(town):
    state = json.loads(town.open(0).to_json())
    del state["topics"]
    offer = 'inform(name="the gilded quince",food="italian")'
    steps = [["DemoRestaurants", [['inform(food="italian")', 1.0]], offer, "inform"]]
    state |= {"version": 1, "domain": "DemoRestaurants", "steps": steps, "question": offer}
    assert "01632 960605" in town.resume(state).say("what is its phone number?").text


@pytest.mark.parametrize(
    ("lines", "domain", "wishes"),
    [
        ("a restaurant in the west | a hotel in the same area", "DemoHotels", ["area: west"]),
        ("a hotel | the phone number of The Gilded Quince", "DemoRestaurants", []),
        (
            "tell me about The Gilded Quince | a hotel near the restaurant",
            "DemoHotels",
            ["area: north"],
        ),
        ("thai food | that's all for the restaurant, now a hotel", "DemoHotels", []),
        ("a hotel | that's the one | which exit do I take?", "DemoHotels", []),
    ],
)
def test_several_domains(town, lines, domain, wishes):
    reply = talk(town, *lines.split(" | "))
    assert (reply.domain, reply.wishes, reply.ended) == (domain, wishes, False)


def test_one_turn_serves_two_domains(town):
    shown = talk(town, "a restaurant and a hotel in the north").shown
    assert [(row["area"], "food" in row) for row in shown] == [("north", True)] * 3 + [
        ("north", False)
    ] * 3


def test_without_manners_one_row_is_offered_in_pydials_way():
    bot = bot_of("DemoRestaurants", settings=gpdial.BotSettings(manners=False))
    reply = talk(bot, "the cheapest thai food in the centre")
    assert reply.text == (
        "The Dancing Fox is in the centre, serves Thai food and is in the cheap price range."
    )


def test_turns_by_rule_cost_a_turn_and_are_not_learnt_as_choices(restaurants):
    policy = gpdial.generic_policy(restaurants)
    dialogue = gpdial.Bot(policy, gpdial.BotSettings(reward_model=False)).open(0, learning=True)
    for line in ("cheap thai food in the north", "the first one", "its phone number?", "bye"):
        dialogue.say(line)
    assert dialogue.end(True) == 16
    assert list(policy.arrays()["catalogue/memory/rewards"]) == [-3, 19]


def test_only_a_bots_tracker_takes_a_value_of_a_slot_that_pydial_cannot_search(restaurants):
    """A simulated recogniser now and then puts one there, and the benchmark must not feel it."""
    tracker, heard = (
        FocusTracker(restaurants),
        [(gpdial.parse_act("inform(signature=paella)"), 1.0)],
    )
    accepted = [
        x.update(x.start(), GREETING, heard).accepted for x in (tracker, tracker.for_people(True))
    ]
    assert accepted == [(), (("signature", "paella"),)]


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("a tent under £2", "price under £2"),
        ("a tent that weighs under 2 pounds", "weight under 907"),
    ],
)
def test_only_the_word_pounds_can_be_a_weight(text, wish):
    bot = gpdial.Bot(gpdial.generic_policy(gpdial.load_domain("DemoShop")))
    assert bot.open().say(text).wishes[-1].startswith(wish)


def test_each_wish_can_be_dropped_alone():
    bot = gpdial.Bot(gpdial.generic_policy(gpdial.load_domain("DemoShop")))
    dialogue = bot.open(0)
    dialogue.say(
        "list(activities=hiking,activities!=cycling,colour!=red,colour!=blue,price<200,sort=weight)"
    )
    wishes = dialogue.say("not the first one").wishes
    assert len(wishes) == 7
    for wish in wishes:
        (own := bot.resume(dialogue.state)).drop(wish)
        assert bot.resume(own.state).say("how many?").wishes == [x for x in wishes if x != wish]
    with pytest.raises(gpdial.InputError, match="no wish 'cheap' in force"):
        dialogue.drop("cheap")


def test_a_row_that_has_left_the_table_is_said_to_be_gone():
    def bot(*names):
        rows = "".join(f"{x},{'black' if x == 'Coal' else 'green'},£{len(x)}\n" for x in names)
        Path("teas.csv").write_text(f"name,colour,price\n{rows}")
        domain = import_domain(Path("teas.csv"), "Teas", Choices(), Path(), replace=True).domain
        return gpdial.Bot(gpdial.generic_policy(domain))

    dialogue = bot("Jade", "Mossy", "Fernery", "Coal").open(0)
    dialogue.say("list the green ones"), dialogue.say("tell me about the first one")
    later = bot("Mossy", "Fernery", "Coal")
    state = later.resume(dialogue.state).state
    for text in ("how much is it?", "I'll take the first one"):
        reply = later.resume(state).say(text)
        assert (reply.text.split(".")[0][-19:], len(reply.shown)) == ("no longer available", 2)
    assert later.resume(state).say("how much is the second one?").shown[0]["name"] == "Mossy"
