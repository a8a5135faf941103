"""Utterances and their acts. The examples are model-written and model-labelled."""

import json
from datetime import date
from functools import cache
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import gpdial
from gpdial import load_domain, parse_act
from gpdial.conversation.hypotheses import check_slots
from gpdial.language.understanding.rules import RuleParser
from gpdial.language.understanding.topics import likeliest_domain

OFFER = "inform(name=x)"
# Each line: what the system said | what the user says | the best act.
CASES = {
    "DemoRestaurants": f"""
        hello() | Hi! I'm looking for a restaurant | inform(type=restaurant)
        hello() | Moderately priced Thai food in the city center, please | inform(pricerange=moderate,food=thai,area=centre)
        hello() | an inexpensive sea food place on the northern side | inform(pricerange=cheap,food=seafood,area=north)
        hello() | I fancy sushi | inform(food=japanese)
        hello() | chineese | inform(food=chinese)
        hello() | anything but indian | inform(food!=indian)
        hello() | nothing too expensive | inform(pricerange!=expensive)
        hello() | not thai, greek or french | inform(food!=thai,food!=greek,food!=french)
        hello() | not expensive and in the north | inform(area=north,pricerange!=expensive)
        hello() | I don't want Indian, I want Thai | inform(food=thai,food!=indian)
        hello() | greek, but not in the centre | inform(food=greek,area!=centre)
        hello() | thai. no wait, make that greek | inform(food=greek)
        hello() | I want klingon food | inform(food=klingon)
        request(food) | no preference | inform(food=dontcare)
        request(area) | whatever | inform(area=dontcare)
        request(area) | any | inform(area=dontcare)
        request(area) | I don't really care about the price or the food | inform(pricerange=dontcare,food=dontcare)
        hello() | any kind of food, anywhere | inform(food=dontcare,area=dontcare)
        hello() | are there any cheap restaurants? | inform(pricerange=cheap)
        {OFFER} | anything else? | reqalts()
        {OFFER} | no, I don't like that one | reqalts()
        {OFFER} | is there another one in the west | reqalts(area=west)
        {OFFER} | where is it? | request(address)
        {OFFER} | adress and phone number please | request(address,phone)
        {OFFER} | what kind of food do they serve? | request(food)
        {OFFER} | when is it open | request(hours)
        {OFFER} | is it expensive? | confirm(pricerange=expensive)
        {OFFER} | do they serve Greek food | confirm(food=greek)
        confirm(food=thai) | yep | affirm()
        confirm(food=thai) | no | negate()
        confirm(food=thai) | no, greek | negate(food=greek)
        confirm(food=thai) | no greek food | negate(food=greek)
        select(food=thai,food=greek) | the second one | inform(food=greek)
        hello() | what's the phone number of Amber Pepper? | request(name=the amber pepper,phone)
        {OFFER} | thanks, that's all | bye()
        {OFFER} | thank you | thankyou()
        hello() | not too expensive Italian | inform(food=italian,pricerange!=expensive)
        confirm(food=thai) | not greek either | inform(food!=greek,food!=thai)
        confirm(food=thai) | not thai either | inform(food!=thai)
        hello() | Italian is out | inform(food!=italian)
        hello() | thai or greek won't do, maybe french | inform(food=french,food!=thai,food!=greek)
        hello() | Indian I don't like | inform(food!=indian)
        hello() | Italian that is not expensive | inform(food=italian,pricerange!=expensive)
        hello() | I wouldn't mind thai | inform(food=thai)
        request(area) | no, but it must be cheap | inform(area=dontcare,pricerange=cheap)
        request(pricerange) | I don't have a price range | inform(pricerange=dontcare)
        hello() | if there is no thai, greek will do | inform(food=greek)
        hello() | we'd like portuguese | inform(food=portuguese)
        hello() | deny(food=thai,food=greek) | deny(food=thai,food=greek)
    """,
    "DemoHotels": f"""
        hello() | a four star guest house with parking | inform(stars=4,kind=guesthouse,parking=1)
        hello() | a room for 2 people, no parking | inform(parking=0,book_people=2)
        hello() | a cheap one | inform(pricerange=cheap)
        hello() | an apartmnet | inform(kind=apartment)
        hello() | not a hostel | inform(kind!=hostel)
        request(book_people) | just me | inform(book_people=1)
        request(book_day) | firday | inform(book_day=friday)
        hello() | parking is not wanted | inform(parking=0)
        request(stars) | 3 | inform(stars=3)
        request(parking) | yes please | inform(parking=1)
        request(parking) | no | inform(parking=0)
        request(parking) | it doesn't matter | inform(parking=dontcare)
        request(area) | I don't need parking | inform(parking=dontcare)
        {OFFER} | does it have parking? | confirm(parking=1)
        {OFFER} | is there parking? | confirm(parking=1)
        hello() | under 60 pounds | inform(price<60)
        {OFFER} | how much is it? | request(price)
        {OFFER} | something different | reqalts()
        hello() | tell me about Ashfield Court | inform(name=ashfield court)
        {OFFER} | Goodbye! | bye()
    """,
    "DemoLaptops": f"""
        hello() | good morning, a light laptop for games with 16GB of RAM | inform(weight=light,purpose=gaming,memory=16 gb)
        hello() | good battery life, without a touch screen | inform(battery=good,touchscreen=0)
        {OFFER} | that sounds good | ack()
    """,
    "CamRestaurants": f"""
        hello() | north american food | inform(food=north american)
        hello() | modern european in the north | inform(food=modern european,area=north)
        hello() | pizza hut city centre | inform(name=pizza hut city centre)
        {OFFER} | can I ask where it is | request(addr)
    """,
    "CamHotels": """
        hello() | I need a hotel with free parking | inform(kind=hotel,hasparking=1)
    """,
}


@cache
def parser(name, root=None):
    return RuleParser(load_domain(name, root))


@pytest.mark.parametrize(
    ("domain", "case"),
    [
        (domain, line.strip())
        for domain, cases in CASES.items()
        for line in cases.strip().splitlines()
    ],
)
def test_utterance(domain, case, request):
    root = None if domain.startswith("Demo") else request.getfixturevalue("pydial_root")
    question, text, expected = case.split(" | ")
    act = parser(domain, root).parse(text, parse_act(question))[0][0]
    assert act.same_as(parse_act(expected)), act


@pytest.mark.parametrize(
    ("text", "current", "expected"),
    [
        ("I'm hungry", None, "DemoRestaurants"),
        ("I need a place to stay", "DemoRestaurants", "DemoHotels"),
        ("something cheap in the north", None, None),
        ("something cheap in the north", "DemoHotels", "DemoHotels"),
        ("some thai would be nice", "DemoHotels", "DemoRestaurants"),
        ("a restaurant near the hotel", "DemoHotels", "DemoRestaurants"),
        ("does it have parking?", "DemoRestaurants", "DemoRestaurants"),
    ],
)
def test_topics(text, current, expected):
    lexicons = {name: parser(name).lexicon for name in ("DemoRestaurants", "DemoHotels")}
    assert likeliest_domain(text, lexicons, current) == expected


WORDS = "no not any , . ? is it the a 4 1,5 star parking cheap north or and but what price inn don't care under ( = é"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=5), max_size=12),
    st.sampled_from(["request(stars)", "confirm(area=west)", "select()", OFFER]),
)
@example(["\uac00"], "request(stars)")
def test_any_text_gives_scored_acts_of_the_domain(words, question):
    hotels = parser("DemoHotels")
    nbest = hotels.parse(" ".join(words), parse_act(question))
    assert 0 < sum(p for _, p in nbest) <= 1
    assert sorted(nbest, key=lambda scored: -scored[1]) == nbest
    check_slots(nbest, hotels.domain)
    assert all(parse_act(str(act)) == act for act, _ in nbest)


def test_the_parse_command(pydial):
    lines = '{"system_act": "request(food)", "text": "whatever"}\ncheap\n'
    output = pydial("parse", "--domain=DemoRestaurants", input=lines).stdout.splitlines()
    best = [json.loads(line)["acts"][0] for line in output]
    assert [act for act, _ in best] == ['inform(food="dontcare")', 'inform(pricerange="cheap")']
    assert all(0.5 < p < 1 for _, p in best)
    assert "JSON" in pydial.refusal("parse", "--domain=DemoRestaurants", input="{oops\n")


def test_a_remembered_reading_is_the_one_that_the_whole_question_gives():
    domain = load_domain("DemoShop")
    parser, bot = RuleParser(domain), gpdial.Bot(gpdial.generic_policy(domain))
    lines = [
        "a tent", "no", "yes", "the second one", "book it", "2", "red", "cheaper", "under £2",
        "how much is it?", "don't mind", "Sam", "sam@example.org", "thanks", "not that one", "yelow",
    ]  # fmt: skip
    rng, kinds = Random(0), set()
    for seed in range(25):
        dialogue = bot.open(seed)
        for text in rng.choices(lines, k=10):
            question = dialogue.say(text).answer.parts[-1].act
            kinds.add(question.type)
            for answer in rng.sample(lines, 4):
                assert parser.parse(answer, question) == parser.scored(answer, question)
            if dialogue.over:
                break
    assert kinds >= {"inform", "request", "confirm", "select"}


@pytest.mark.parametrize("day", ["12th", "13th", "23rd"])
def test_a_day_of_the_month_is_no_place_in_the_list(day):
    act = parser("DemoLaptops").parse(f"I need it until the {day}", parse_act(OFFER))[0][0]
    assert "row" not in dict(act.items)
    assert day in dict(act.items)["unheard"]


@pytest.mark.parametrize(
    ("today", "text", "slot", "value"),
    [
        (date(2027, 6, 1), "in February", "date", '>="2028-02-01" <="2028-02-29"'),
        (date(2027, 6, 1), "on 29 February", "date", "2028-02-29"),
        (date(2028, 1, 1), "on 29 February", "date", "2028-02-29"),
        (date(2028, 6, 1), "in February", "date", '>="2029-02-01" <="2029-02-28"'),
        (date(2028, 6, 1), "book it for 29 February", "book_date", "2032-02-29"),
    ],
)
def test_february_has_its_29th_in_leap_years(today, text, slot, value, imported):
    table = "Name,Date\nGala,2027-07-01\nBall,2028-02-29\nFair,2029-03-05\n"
    own = RuleParser(imported("Shows", table, booking="date:date" if "book" in text else None))
    own.today = lambda: today
    assert dict(own.parse(text, parse_act(OFFER))[0][0].items)[slot] == value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("red or waterproof", 'inform(colour="red",unheard="or waterproof")'),
        ("red or under £50", 'inform(colour="red",unheard="or under £50")'),
        (
            "a tent or something by Norvik",
            'inform(category="tent",unheard="or something by norvik")',
        ),
        ("a jacket or boots in red", 'inform(category="jacket"|"boots",colour="red")'),
        ("red or whatever, waterproof", 'inform(colour="red",waterproof="1")'),
        ("rated 4 or better and waterproof", 'inform(rating>=4.0,waterproof="1")'),
        ("boots, zorbish or red", 'inform(category="boots",colour="red",unheard="zorbish")'),
        ("not red or waterproof", 'inform(waterproof="0",colour!="red")'),
    ],
)
def test_or_between_two_columns_is_not_taken_for_and(text, expected):
    parser = RuleParser(load_domain("DemoShop"))
    assert str(parser.parse(text, parse_act("hello()"))[0][0]) == expected
