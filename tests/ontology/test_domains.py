import json
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import combinations, product
from math import prod
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.ontology.abstraction import derive_aliases
from gpdial.ontology.domain import members
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.simulation.users.goals import GoalSampler, GoalSettings
from gpdial.support.errors import InputError

ROWS = [
    (f"shop {n}", ["red", "green", "blue"][n % 3], ["big", "small"][n % 2], str(n))
    for n in range(14)
]
VALUES = {
    "name": [row[0] for row in ROWS],
    "colour": ["red", "green", "blue"],
    "size": ["big", "small"],
}


def write_shops(rows=ROWS, columns="name, colour, size, phone", **changes):
    folder = Path("ontology/ontologies")
    folder.mkdir(parents=True, exist_ok=True)
    rules = {"type": "shop", "informable": VALUES, "system_requestable": ["colour", "size"]}
    rules["requestable"] = ["name", "colour", "size", "phone"]
    (folder / "Shops-rules.json").write_text(json.dumps(rules | changes))
    (folder / "Shops-dbase.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "Shops-dbase.db")) as database, database:
        database.execute(f"CREATE TABLE Shops ({columns})")
        database.executemany(f"INSERT INTO Shops VALUES (?{', ?' * columns.count(',')})", rows)


@pytest.mark.parametrize(
    ("name", "slots", "entities"),
    [
        ("DemoRestaurants", 3, 110),
        ("DemoHotels", 5, 60),
        ("DemoBistros", 6, 270),
        ("DemoLaptops", 11, 120),
    ],
)
def test_demo_domains(name, slots, entities, caplog):
    domain = load_domain(name)
    assert (len(domain.constraint_slots), len(domain.entities), caplog.text) == (
        slots,
        entities,
        "",
    )


def test_a_pydial_name_is_never_a_demo():
    with pytest.raises(InputError, match="--root"):
        load_domain("CamRestaurants")


def test_pydials_domains_need_no_cleaning(pydial_root, caplog):
    names = [path.name.split("-")[0] for path in pydial_root.glob("ontology/ontologies/*.db")]
    assert len([load_domain(name, pydial_root) for name in names]) == 10
    assert not caplog.text


@given(st.data())
def test_search_equals_a_scan(data):
    domain = load_domain("DemoHotels")
    item = st.sampled_from([(s, v) for s in domain.constraint_slots for v in domain.choices[s]])
    wanted = tuple(dict(data.draw(st.lists(item, max_size=4))).items())
    excluded = tuple(data.draw(st.lists(item, max_size=2)))
    rows = [
        row
        for row, entity in enumerate(domain.entities)
        if all(v in (entity[s], "dontcare") for s, v in wanted)
        and all(entity[s] != v for s, v in excluded)
    ]
    open_slots = [slot for slot in domain.constraint_slots if (slot, "dontcare") not in wanted]
    differ = any(len({domain.entities[row][slot] for row in rows}) > 1 for slot in open_slots)
    found = domain.search(wanted, excluded)
    assert (list(members(found.rows)), found.size, found.discriminable) == (rows, len(rows), differ)


@pytest.mark.parametrize(
    ("untidy", "note"),
    [
        ({"informable": VALUES | {"size": ["big", "small", "big"]}}, "repeated values of size"),
        ({"informable": VALUES | {"size": ["Big ", "SMALL", "small"]}}, "repeated values of size"),
        ({"informable": VALUES | {"size": ["big", "dontcare", "small"]}}, 'dropped "dontcare"'),
        ({"informable": VALUES | {"size": ["big"]}}, 'added "small"'),
        ({"informable": {"colour": VALUES["colour"], "size": []}}, "added"),
        ({"rows": [(n.title(), f" {c.upper()}", s, int(p)) for n, c, s, p in ROWS]}, ""),
        ({"rows": [*ROWS, (None, "red", "big", ""), (" ", "red", "big", "")]}, "dropped 2 rows"),
        ({"system_requestable": ["name", "colour", "size"]}, 'dropped "name"'),
        ({"columns": "Name, COLOUR, Size, phone"}, ""),
    ],
)
def test_an_untidy_domain_equals_the_clean_one(untidy, note, caplog):
    write_shops()
    clean = load_domain("Shops")
    write_shops(**untidy)
    domain = load_domain("Shops")
    assert (domain.fingerprint, domain.entities) == (clean.fingerprint, clean.entities)
    assert note in caplog.text


@pytest.mark.parametrize(
    "odd",
    [
        {"informable": VALUES | {"colour": ["red", "green", "blue", "mauve"]}},
        {"rows": ROWS + ROWS[:3]},
        {"rows": ROWS[:1]},
        {
            "rows": [(n, "red", "big", p) for n, _, _, p in ROWS],
            "informable": {"colour": [], "size": []},
        },
        {"rows": [(n, c, None, None) for n, c, _, _ in ROWS]},
        {"requestable": [], "system_requestable": ["size"]},
    ],
)
@pytest.mark.parametrize("policy", ["hdc", "gp", "structured"])
def test_odd_domains_train(odd, policy):
    write_shops(**odd)
    (result,) = learning_curve(Experiment(task_config("env4-Shops", policy), 0), [30], 30)
    assert result.dialogues == 30


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"rows": []}, "Shops-dbase.db has no rows"),
        ({"columns": "name, color, size, phone"}, "no column colour. Did you mean color?"),
        ({"system_requestable": ["sise"]}, "Did you mean size?"),
        ({"system_requestable": "size"}, "must be a list"),
        ({"rows": [("None", "red", "big", "1")]}, 'named "none"'),
    ],
)
def test_a_broken_domain_is_refused_by_name(broken, cause):
    write_shops(**broken)
    with pytest.raises(InputError) as refusal:
        load_domain("Shops")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("dbase.db", b"", "is empty"),
        ("dbase.db", b"x" * 200, "not a database"),
        ("rules.json", b"{,", "line 1"),
    ],
)
def test_a_damaged_file_is_named(file, content, cause):
    write_shops()
    Path(f"ontology/ontologies/Shops-{file}").write_bytes(content)
    with pytest.raises(InputError, match=f"Shops-{file}.*{cause}"):
        load_domain("Shops")


def test_rows_without_a_name_column_are_numbered(caplog):
    write_shops(
        [row[1:] for row in ROWS], "colour, size, phone", informable={"colour": [], "size": []}
    )
    assert load_domain("Shops").entities[1]["name"] == "shop 2"
    assert "numbered the rows" in caplog.text


def test_a_gp_learns_where_a_slot_is_never_asked():
    write_shops(system_requestable=["size"])
    rules, learnt = (
        learning_curve(Experiment(task_config("env1-Shops", policy), 0), [100], 100)[0]
        for policy in ("hdc", "structured")
    )
    assert min(rules.success, learnt.success) > 0.95


def test_goal_bounds_that_nothing_meets(restaurants):
    with pytest.raises(InputError, match="maxvenuespergoal"):
        GoalSampler(restaurants, GoalSettings(min_venues=2, max_venues=3))


def test_goals_are_distributed_as_by_rejection():
    domain = load_domain("DemoHotels")
    chances = {
        frozenset(zip(slots, values)): 1 / prod(len(domain.choices[slot]) for slot in slots)
        for slots in combinations(domain.constraint_slots, 3)
        for values in product(*(domain.choices[slot] for slot in slots))
        if 1 < domain.search(tuple(zip(slots, values))).size < 4
    }
    sampler, rng, draws = GoalSampler(domain, GoalSettings()), Random(0), 20_000
    drawn = Counter(frozenset(sampler.draw(rng).constraints.items()) for _ in range(draws))
    assert drawn.keys() == chances.keys()
    expected = [draws * chance / sum(chances.values()) for chance in chances.values()]
    assert chisquare([drawn[goal] for goal in chances], expected).pvalue > 0.001


@pytest.mark.parametrize("name", ["CamRestaurants", "SFRestaurants", "Laptops11"])
def test_derived_aliases_rank_slots_as_pydials_files_do(name, pydial_root):
    domain = load_domain(name, pydial_root)
    theirs = json.loads((pydial_root / f"policy/slot_abstractions/{name}.json").read_text())
    ours = derive_aliases(domain)
    assert all(ours[slot] == theirs["real2abstract"][slot] for slot in domain.constraint_slots)
