"""One person's search. The replies are model-written and model-labelled."""

import math
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gpdial.support.errors import InputError
from gpdial.tasks.visual.embedding import Embedding
from gpdial.tasks.visual.finder.finder import Finder
from gpdial.tasks.visual.finder.finding import Finding
from gpdial.tasks.visual.finder.people import People
from gpdial.tasks.visual.finder.replies import ReplyReader
from gpdial.tasks.visual.finder.search import Search
from gpdial.tasks.visual.index import Index, Sources
from gpdial.tasks.visual.questions import SHIPPED, read_bank

pytestmark = pytest.mark.xdist_group("visual")
GARMENTS = read_bank(SHIPPED[0]).questions
KIND, COLOUR, BACKGROUND, SLEEVES, BUTTONS, WHITE = 0, 1, 5, 7, 14, 19


@pytest.fixture(scope="module")
def reader():
    return ReplyReader(GARMENTS)


@pytest.fixture(scope="module")
def finder(index):
    return Finder(index)


def names(index, finding, count):
    return [index.paths[photo].stem for photo, _ in finding.candidates(count)]


def worded(found):
    return {k: "|".join(GARMENTS[k].options[x] for x in sorted(own)) for k, own in found.items()}


@pytest.mark.parametrize(
    ("asked", "text", "answers", "denials"),
    [
        (KIND, "I really don\u2019t know", {KIND: ""}, {}),
        (KIND, "can't remember, I never looked closely", {KIND: ""}, {}),
        (KIND, "shoes that are not black", {KIND: "pair of shoes"}, {COLOUR: "black"}),
        (KIND, "a t-shirt, not white", {KIND: "t-shirt"}, {COLOUR: "white"}),
        (KIND, "blue jeans", {KIND: "pair of trousers", COLOUR: "blue"}, {}),
        (KIND, "a white sweter", {KIND: "sweater", COLOUR: "white", WHITE: "yes"}, {}),
        (
            KIND,
            "red or pink, against a white background",
            {COLOUR: "red|pink", BACKGROUND: "white"},
            {},
        ),
        (KIND, "a long coat", {KIND: "jacket"}, {}),
        (KIND, "long sleeved, no buttons", {SLEEVES: "long", BUTTONS: "no"}, {}),
        (SLEEVES, "no buttons", {BUTTONS: "no"}, {}),
        (BACKGROUND, "black", {BACKGROUND: "black"}, {}),
        (BACKGROUND, "the shirt is red", {KIND: "shirt", COLOUR: "red"}, {}),
        (SLEEVES, "None.", {SLEEVES: "no"}, {}),
        (BUTTONS, "no it doesn't", {BUTTONS: "no"}, {}),
        (BUTTONS, "I think so", {BUTTONS: "yes"}, {}),
        (BUTTONS, "maybe", {BUTTONS: ""}, {}),
    ],
)
def test_typed_answers(reader, asked, text, answers, denials):
    reply = reader.read(text, asked)
    assert (worded(reply.answers), worded(reply.denials), reply.described) == (answers, denials, [])


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        ("yes that's it|yeah|That's it!|found it|that's the one", "yes"),
        ("yes, the blue one|yes, just that one|but yes, the blue one", "yes"),
        ("yes but darker|yes, only in blue|yes though mine has long sleeves", "no"),
        (
            "yes but not blue|yes, but with a dinosaur|yes but a different colour|yes, apart from the colour",
            "no",
        ),
        ("yes, but I'm not sure|yes, but", "not sure"),
        ("wrong|no it doesn't|not that one|nope|not it|no, mine is red", "no"),
        ("I really don't know|maybe", "not sure"),
    ],
)
def test_verdicts_on_a_guess(reader, texts, verdict):
    assert {reader.read(text, None).verdict for text in texts.split("|")} == {verdict}


@pytest.mark.parametrize("text", ["yes, but in blue", "Yes, except it's blue", "yeah but blue"])
def test_a_yes_with_a_difference_asks_for_another_photo(reader, text):
    reply = reader.read(text, None)
    assert (reply.verdict, worded(reply.answers), reply.denials) == ("no", {COLOUR: "blue"}, {})


def test_other_words_describe_the_photo(reader):
    assert reader.read("no, it has a cat on it", None).described == [("it has a cat on it", True)]
    described = reader.read("a tee with a dinosaur, without sequins", KIND).described
    assert described == [("a tee with a dinosaur", True), ("sequins", False)]


@pytest.mark.parametrize("bank", SHIPPED, ids=lambda path: path.stem)
def test_every_spelling_answers_its_question(bank):
    questions = read_bank(bank).questions
    reader = ReplyReader(questions)
    for number, question in enumerate(questions):
        for option, spellings in enumerate(question.spellings):
            assert all(reader.read(x, number).answers[number] == {option} for x in spellings)


WORDS = "no not but or red black shirt sleeves on background yes maybe , . ? 3 undo the one cat"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=9),
    st.sampled_from([None, KIND, SLEEVES, BUTTONS]),
)
def test_any_text_names_only_options_that_exist(reader, words, asked):
    reply = reader.read(" ".join(words), asked)
    for number, options in [*reply.answers.items(), *reply.denials.items()]:
        assert options <= set(range(len(GARMENTS[number].options)))


def test_truthful_answers_find_the_photo(index, finder):
    guesses = []
    for photo, path in enumerate(index.paths):
        finding, wrong = finder.begin(), 0
        count, colour, shape, _, ground = path.stem.split("-")
        while finding.found is None:
            if finding.question is None:
                wrong += finding.guess != photo
                finding.say("Yes!" if finding.guess == photo else "no")
            else:
                finding.say(f"it's {[shape, colour, ground, count][finding.question]}")
        assert finding.found == photo
        guesses.append(wrong)
    assert sum(guesses) / len(guesses) < 0.5


def test_what_was_typed_ranks_the_photos_and_is_not_asked(index, finder):
    finding = finder.begin()
    finding.say("some kind of triangle, but not red")
    assert all("triangle" in name and "red" not in name for name in names(index, finding, 8))
    finding.say("actually a purple star on black")
    assert all("purple-star-on-black" in name for name in names(index, finding, 2))
    assert index.questions[finding.question].text == "How many shapes are there?"
    finding = finder.begin()
    finding.say("it looks like a sheriff's badge")
    assert all("star" in name for name in names(index, finding, 3))


@given(st.lists(st.integers(-1, 1), min_size=1, max_size=12), st.randoms())
def test_undoing_every_move_in_any_order_gives_the_start(finder, options, chance):
    finding = finder.begin()
    start = finding.question, finding.candidates(80)
    for option in options:
        if finding.found is None:
            finding.answer(option)
    for move in chance.sample(range(len(finding.moves)), len(finding.moves)):
        assert math.isclose(sum(p for _, p in finding.candidates(80)), 1, rel_tol=1e-4)
        finding.undo(move)
    assert (finding.question, finding.candidates(80), finding.found) == (*start, None)


@given(st.lists(st.integers(-1, 1), max_size=4), st.integers(1, 90))
def test_the_candidates_are_the_first_of_a_plain_sort(finder, options, count):
    finding = finder.begin()
    for option in options:
        finding.answer(option)
    scores = finding._search.scores[0].tolist()
    plain = sorted(range(80), key=lambda photo: -scores[photo])
    assert [photo for photo, _ in finding.candidates(count)] == plain[:count]


def test_a_mistaken_no_and_a_doubt(finder):
    finding = finder.begin()
    with pytest.raises(InputError, match="nothing to take back"):
        finding.say("undo")
    finding.say("a red star on black")
    finding.say("one")
    (guess, chance), *_ = finding.candidates(1)
    finding.say("wrong")
    assert guess not in dict(finding.candidates(80))
    finding.say("go back")
    assert finding.guess == guess
    finding.say("not sure")
    assert 0 < dict(finding.candidates(80))[guess] < chance


def test_a_pressed_answer_is_checked_once_and_a_typed_one_never(index):
    tables, reader = Embedding(index).tables(), ReplyReader(index.questions)

    def colour_if_it_can(search):
        return torch.tensor(1 if search.checkable[0, 1] or not search.asked[0, 1] else 0)

    search = Search(tables, people=People(slips=0.1))
    pressed, typed = (Finding(index, search, colour_if_it_can, reader) for _ in "ab")
    typed.say("red")
    pressed.answer(0)
    assert (typed.question, pressed.question, pressed.checking) == (0, 1, True)
    pressed.answer(2)
    assert (pressed.question, pressed.checks) == (0, {1: False})
    assert all("blue" in name for name in names(index, pressed, 8))


def test_a_question_is_not_asked_of_what_it_is_not_for(here):
    shapes, bank = Sources(Path("_visual/drawn/shapes")), Path("_visual/shapes/questions.toml")
    shutil.copy(SHIPPED[2], bank)
    with bank.open("a") as file:
        file.write('not_for = ["star"]\n')  # how many there are
    finder = Finder(Index(shapes))
    for shape, asked in (("star", None), ("circle", 3)):
        (finding := finder.begin()).say(f"a red {shape} on black")
        assert finding.question == asked


def test_it_stops_asking_what_people_cannot_answer(here):
    shapes = Sources(Path("_visual/drawn/shapes"))
    finder = Finder(Index(shapes))
    hard = finder.begin().question
    for _ in range(5):
        finding = finder.begin()
        while finding.question is not None:
            finding.answer(-1 if finding.question == hard else 0)
        finding.pick(0)
        finder.record(finding)
    again = Finder(Index(shapes))
    assert torch.equal(again.counts.people().knowing, finder.counts.people().knowing)
    assert again.begin().question not in (hard, None)
