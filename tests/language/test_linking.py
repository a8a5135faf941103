"""The learnt part of the parser, on tables that it has not seen. The cases are model-labelled."""

import datetime
import gzip
import json
import runpy
import sys
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpdial import load_domain, parse_act
from gpdial.dialogue.acts import HELLO
from gpdial.experiment.understanding.corpus import people
from gpdial.experiment.understanding.fitting import OF_TURNS, RECIPES, fit
from gpdial.experiment.understanding.made import made_corpora
from gpdial.language.understanding.linking.model import SHIPPED, load_model
from gpdial.language.understanding.linking.network import Network
from gpdial.language.understanding.rules import RuleParser
from gpdial.language.words import COMMON

PORTS = ("Santa Marta", "Puerto Limon", "Wellington", "Cape Verde", "Bergen")
FERRIES = (
    "Name,Sails from,Sails to,Departs,Arrives,Day,Fare,Cabins,Bathrooms,Smoke free\n"
    + "".join(
        f"Vessel {n},{a},{b},{6 + n % 12}:{n % 4}5,{19 + n % 4}:{n % 6}0,{('Monday', 'Friday')[n % 2]},"
        f"${40 + 7 * n},{1 + n % 4},{1 + n % 3},{('yes', 'no')[n % 2]}\n"
        for n, (a, b) in enumerate(permutations(PORTS, 2))
    )
)
CASES = """
    hello() | from Bergen to Wellington | sailsfrom=bergen,sailsto=wellington
    hello() | I need to get to Bergen, leaving from Cape Verde | sailsto=bergen,sailsfrom=cape verde
    hello() | Wellington to Bergen on friday | sailsfrom=wellington,sailsto=bergen,day=friday
    request(sailsto) | Bergen | sailsto=bergen
    request(sailsto) | SM, from Puerto | sailsto=santa marta,sailsfrom=puerto limon
    hello() | a ferry to Santa Mar | sailsto=santa marta
    hello() | going to Welington | sailsto=wellington
    hello() | from Bergen to Lisbon | sailsfrom=bergen,sailsto=lisbon
    hello() | leaving after half past four in the afternoon | departs>16:30
    hello() | it should depart at morning 9:15 | departs=09:15
    hello() | one that leaves at ten fifteen | departs=10:15
    hello() | I have to arrive by 9 pm | arrives<=21:00
    hello() | 3 bathrooms and 4 cabins | bathrooms=3,cabins=4
    request(cabins) | 2 and 1 bathroom | cabins=2,bathrooms=1
    hello() | two cabins under 90 | cabins=2,fare<90
    hello() | without smoke | smokefree=1
    hello() | not smoke free | smokefree=0
"""


@pytest.fixture
def ferries(imported):
    return RuleParser(imported("Ferries", FERRIES))


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_turn_about_an_unseen_table(ferries, case):
    question, text, wishes = map(str.strip, case.split("|"))
    act = ferries.parse(text, parse_act(question))[0][0]
    assert act.same_as(parse_act(f"inform({wishes})")), act


def test_a_place_without_its_role_has_two_readings(ferries):
    (first, p), (second, q), *_ = ferries.parse("Bergen", HELLO)
    assert {*first.items, *second.items} == {("sailsfrom", "bergen"), ("sailsto", "bergen")}
    assert 0.05 < q <= p < 0.9 < ferries.parse("to Bergen", HELLO)[0][1]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("on the 3rd", "2027-04-03"),
        ("the 20th", "2027-03-20"),
        ("the 2nd of next month", "2027-04-02"),
        ("March fifteenth", "2027-03-15"),
    ],
)
def test_days_of_the_month(imported, text, date):
    parser = RuleParser(imported("Ferries", FERRIES, booking="date:date"))
    parser.today = lambda: datetime.date(2027, 3, 10)
    assert parser.parse(text, parse_act("request(book_date)"))[0][0].items == (("book_date", date),)


NAMES = list("abcdef")
EXAMPLES = st.lists(
    st.lists(st.sampled_from([*NAMES, "unknown"]), unique=True), min_size=1, max_size=5
)


def random_network(seed, names=NAMES):
    rng = np.random.default_rng(seed)
    return Network(["bias", *names], rng.normal(size=(len(names) + 1, 4)), rng.normal(size=3))


def plain_logit(network, features):
    sums = sum(row for name, row in zip(network.names, network.rows) if name in ("bias", *features))
    return sums[0] + sum(max(x, 0) * weight for x, weight in zip(sums[1:], network.output))


@given(EXAMPLES)
def test_a_mean_of_networks_agrees_with_the_plain_sums(examples):
    networks = [random_network(0), random_network(1, NAMES[:1:-1])]
    logits = np.array([np.mean([plain_logit(own, x) for own in networks]) for x in examples])
    assert Network.mean_of(networks).probabilities(examples) == pytest.approx(
        1 / (1 + np.exp(-logits)), abs=1e-5
    )


def test_the_slopes_are_those_of_the_loss():
    network, examples, labels = random_network(2), [["a", "c"], ["b"], NAMES], np.array([1.0, 0, 1])
    inputs = np.array([[name in ("bias", *x) for name in network.names] for x in examples], float)

    def loss():
        return -np.mean(np.log(np.abs(1 - labels - network.probabilities(examples))))

    for weights, slopes in zip((network.rows, network.output), network.slopes(inputs, labels)):
        for at in np.ndindex(weights.shape):
            before = loss()
            weights[at] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(slopes[at], abs=1e-3)


def test_no_feature_is_a_tables_value(shared):
    names = {name for network in load_model(SHIPPED).networks.values() for name in network.names}
    words = {word for name in names for word in name.split()} - COMMON
    files = (gzip.decompress(path.read_bytes()) for path in (shared / "wishes").glob("*.gz"))
    turns = (json.loads(line) for file in files for line in file.splitlines())
    values = {x.lower() for turn in turns for x in turn["wishes"].values() if x.isalpha()}
    assert len(values) > 200
    assert not words & values - {"dontcare"}


def test_weights_can_be_learnt_afresh(shared, semantic, monkeypatch):
    for name, recipe in RECIPES.items():
        monkeypatch.setitem(RECIPES, name, recipe._replace(steps=150))
    monkeypatch.setattr("gpdial.experiment.understanding.fitting.OF_TURNS", OF_TURNS._replace(steps=150))  # fmt: skip
    monkeypatch.setattr("gpdial.experiment.understanding.made.TABLES", 30)
    corpora = [*people(shared), *made_corpora([])]
    for corpus in corpora:
        del corpus.turns[20:]
    model, held_out = fit(corpora, load_model(SHIPPED).ranks)
    model.save(Path("weights.npz"), [])
    for own in (load_model(Path("weights.npz").resolve()), *held_out):
        act = RuleParser(load_domain("DemoShop"), own).parse("a red tent under £90", HELLO)[0][0]
        assert act.same_as(parse_act("inform(colour=red,category=tent,price<90)"))


def test_the_shipped_weights_fit_todays_features(shared, tmp_path):
    """They were learnt from these two tables too, so this is no measure of an unseen one."""
    scorer, folder = runpy.run_path(str(shared / "wishes/score")), shared / "wishes"
    tables, given = (
        json.loads((folder / "tables.json").read_text()),
        SimpleNamespace(pydial=Path(sys.executable).with_name("pydial"), errors=False),
    )
    marks = [
        x
        for name in ("Buses2", "Media1")
        for x in scorer["score"](folder, name, tables[name], given, tmp_path)
    ]
    assert np.mean([right for right, _ in marks]) > 0.8
    assert scorer["calibration_error"](marks) < 0.08
