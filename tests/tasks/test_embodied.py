"""Embodied question answering: houses, questions, the camera, the agents and the commands."""

# ruff: noqa: E402

import json
import os
import shutil
import subprocess
import sys
from collections import deque
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from needs import need_drawing, need_library
from walkthrough import walk_through

need_drawing()

from gpdial.cli.embodied import embodied
from gpdial.support.errors import InputError
from gpdial.tasks.embodied.building import build_house
from gpdial.tasks.embodied.camera import Camera, labels_of, walls
from gpdial.tasks.embodied.dataset import Case, generate, read_dataset
from gpdial.tasks.embodied.furniture import load_kinds
from gpdial.tasks.embodied.grid import FORWARD, LEFT, STOP, Grid, Pose, shortest_path
from gpdial.tasks.embodied.house import FINE, house_from
from gpdial.tasks.embodied.navigators import LONGEST_RUN, PlannerController, Reactive, Recurrent
from gpdial.tasks.embodied.questions import Question, is_hard_to_guess, questions_about, spreads
from gpdial.tasks.embodied.scoring import measures
from gpdial.tasks.embodied.walking import MAX_ACTS, imitation_loss, walk
from gpdial.tasks.embodied.world import World
from gpdial.tasks.neural.fitting import trainer
from gpdial.tasks.neural.vocabulary import Vocabulary

KINDS = load_kinds()
FLAT = {
    "rooms": [
        {"name": "living room", "box": [0, 0, 4, 3]},
        {"name": "kitchen", "box": [4, 0, 7, 3]},
    ],
    "doors": [[4, 1.5]],
    "things": [
        {"name": "sofa", "colour": "red", "at": [1.25, 2.5]},
        {"name": "lamp", "colour": "yellow", "at": [2.5, 2.6]},
        {"name": "chair", "colour": "blue", "at": [1, 0.4], "facing": "north"},
        {"name": "chair", "colour": "green", "at": [5, 0.4], "facing": "north"},
        {"name": "table", "colour": "white", "at": [6.2, 2.5]},
        {"name": "vase", "colour": "purple", "at": [6.2, 2.5, 0.72]},
    ],
}


@pytest.fixture
def flat():
    return house_from(FLAT, KINDS, "flat")


@pytest.fixture
def world(flat):
    """Each view's features are noise of its own, so an agent can learn this one flat by heart."""
    torch.manual_seed(0)
    cases = [Case("", x, 0) for x in questions_about(flat) if x.type == "location"]
    features = torch.randint(-30, 30, (len(Grid(flat).moves), 8, 8, 32), dtype=torch.int8)
    vocabulary = Vocabulary.of(case.question.text for case in cases)
    return World({"": flat}, cases, features, vocabulary, ["kitchen", "living room"])


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_houses_can_be_walked_and_stored(seed):
    house = build_house(KINDS, Random(seed))
    assert house_from(json.loads(json.dumps(house.as_json())), KINDS, "") == house
    assert 2 <= len(house.rooms) <= 5
    grid = Grid(house)
    assert set(grid.rooms) == set(range(len(house.rooms)))
    assert not any(x.box.holds(*point) for x in house.things for point in grid.points[::4])
    distances = next(x for thing in house.things if (x := grid.distances(thing)) is not None)
    plain, queue = {int(pose): 0 for pose in np.flatnonzero(distances == 0)}, deque()
    queue.extend(plain)
    while queue:
        pose = queue.popleft()
        for before in set(np.flatnonzero((grid.moves == pose).any(1))) - set(plain):
            plain[before] = plain[pose] + 1
            queue.append(before)
    assert plain == dict(enumerate(distances))
    poses, acts = shortest_path(grid.moves, distances, int(distances.argmax()))
    assert (len(acts), acts[-1], distances[poses[-1]]) == (distances.max() + 1, STOP, 0)


def test_walls_bar_the_way_and_doors_do_not(flat):
    grid = Grid(flat)
    number = {grid.pose(pose): pose for pose in range(len(grid.moves))}
    after = {pose: [grid.pose(x) for x in grid.moves[k]] for pose, k in number.items()}
    assert after[3.75, 1.25, 0][FORWARD] == (4.25, 1.25, 0)
    assert after[3.75, 0.75, 0][FORWARD] == (3.75, 0.75, 0)
    assert after[3.75, 0.75, 0][LEFT] == (3.75, 0.75, 1)


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_fine_steps_reach_every_room_and_keep_off_the_walls(seed):
    house = replace(build_house(KINDS, Random(seed)), fineness=FINE)
    grid = Grid(house)
    assert set(grid.rooms) == set(range(len(house.rooms)))
    steps = np.abs(grid.points[grid.moves[:, FORWARD]] - grid.points).sum(1)
    assert set(steps.round(6)) == {0, round(1 / 6, 6)}
    for x, y, across, along in walls(house):
        beside = (np.abs(grid.points - [x, y]) - [across, along]).clip(0)
        assert np.linalg.norm(beside, axis=1).min() > 0.15


def test_questions_name_one_thing(flat):
    asked = {question.text: question.answer for question in questions_about(flat)}
    assert asked["what room is the vase in?"] == "kitchen"
    assert asked["what colour is the chair in the kitchen?"] == "green"
    assert asked["what is on the table in the kitchen?"] == "vase"
    assert asked["what is below the vase in the kitchen?"] == "table"
    assert asked["what is next to the sofa in the living room?"] == "lamp"
    assert not {"what colour is the chair?", "what room is the chair in?"} & set(asked)


@pytest.mark.parametrize(
    ("answers", "kept"), [("aabb", True), ("abc", False), ("aaaa", False), ("a" * 20 + "b", False)]
)
def test_the_entropy_filter(answers, kept):
    assert is_hard_to_guess(*spreads(Question("", "q", x, 0) for x in answers)["q"]) == kept


def test_the_camera(flat):
    labels = labels_of(list(KINDS))
    with Camera(flat, list(KINDS)) as camera:
        rgb, depth, seen = camera.sight(Pose(1.25, 1.25, 1))
        assert (camera.rgb(1.25, 1.25, 1) == rgb).all()
    red, green, blue = rgb[seen == labels.index("sofa")].mean(0)
    assert red > 4 * max(green, blue)
    assert labels[seen[20, 32]] == "wall"
    assert depth[32, 32] == pytest.approx(1.45 / np.cos(np.radians(15)), abs=0.1)  # the sofa's back
    assert np.nonzero(seen == labels.index("lamp"))[1].min() > 32  # east is to the right


def test_meshes_replace_the_furniture(shared):
    kinds = load_kinds(shared / "data/furniture-meshes")
    things = [{"name": "armchair", "colour": "green", "at": [2.25, 2]}]
    house = house_from({"rooms": FLAT["rooms"], "things": things}, kinds, "")
    with Camera(house, list(kinds)) as camera:
        rows, columns = np.nonzero(
            camera.sight(Pose(2.25, 0.25, 1)).labels == labels_of(list(kinds)).index("armchair")
        )
    assert len(rows) > 40
    assert columns.mean() == pytest.approx(31.5, abs=2)
    assert rows.min() > 22  # it stands on the floor, below the eyes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"doors": [[2, 1.5]]}, "not between two rooms"),
        ({"rooms": [{"name": "kichen", "box": [0, 0, 9, 9]}]}, "Did you mean kitchen"),
        ({"rooms": [{"name": "kitchen", "box": [0, 0, 3.2, 9]}]}, "multiples of 0.5"),
        ({"rooms": [{"name": "kitchen", "box": [0, 0, 1e9, 9]}]}, "from 0 to 30"),
        ({"rooms": FLAT["rooms"] * 2}, "overlaps"),
        ({"things": [{"name": "sofa", "color": "red", "at": [1, 1]}]}, "Did you mean colour"),
        ({"things": [{"name": "sofa", "colour": "red", "at": [20, 1]}]}, "in no room"),
        ({"things": [{"name": "sofa", "colour": "red"}]}, "lacks a key 'at'"),
        ({"version": 2}, "up to 1"),
    ],
)
def test_a_bad_flat(change, message):
    with pytest.raises(InputError, match=message):
        house_from(FLAT | change, KINDS, "flat.json")


def test_the_data_set():
    sizes = generate(Path("out"), 30, 0, None, lambda: None)
    eqa, dataset = json.loads(Path("out/eqa.json").read_text()), read_dataset(Path("out"))
    assert sorted(name for names in eqa["splits"].values() for name in names) == sorted(
        dataset.houses
    )
    assert sizes == {split: len(cases) for split, cases in dataset.splits.items()}
    paths = json.loads(Path("out/paths.json").read_text())["paths"]
    for record in eqa["questions"]["house00000"]:
        assert record["count"] >= 4 and record["entropy"] >= 0.5 and " " not in record["answer"]
        thing, room = (entry["box"] for entry in record["bbox"])
        x, y, _ = paths[f"house00000_{record['id']}"]["positions"][-1]
        assert room["min"][0] < x < room["max"][0] and room["min"][2] < -y < room["max"][2]
        assert 0 <= thing["min"][1] < thing["max"][1] < 2.4
    with pytest.raises(InputError, match="other houses"):
        generate(Path("out"), 30, 1, None, lambda: None)
    generate(Path("fine"), 8, 0, None, lambda: None, FINE)
    assert {house.fineness for house in read_dataset(Path("fine")).houses.values()} == {FINE}


def test_the_batched_world_follows_the_plain_paths(world, flat):
    grid, cases = Grid(flat), torch.arange(len(world.words))
    trail = world.follow(cases, world.spawns)
    things = [x.thing for x in questions_about(flat) if x.type == "location"]
    for case, thing in enumerate(things):
        poses, _ = shortest_path(grid.moves, grid.distances(flat.things[thing]), 0)
        assert trail[: len(poses), case].tolist() == poses
        assert (world.last_frames(trail)[case] == world.features[([0] * 5 + poses)[-5:]]).all()
    starts = world.starts(3)
    logits = torch.eye(2)[world.answers[starts.cases]]
    scores = measures(world, starts, world.follow(*starts), torch.ones(len(logits)), logits)
    assert [scores[x] for x in ("final", "progress", "in room %", "right %", "rank")] == [
        0,
        3,
        100,
        100,
        1,
    ]


def test_the_planner_stands_still_during_a_run():
    torch.manual_seed(0)
    agent, view, question = PlannerController(5), torch.randn(1, 128), torch.randn(1, 64)
    memory, states = agent.begin(1), []
    for step in range(LONGEST_RUN + 1):
        log_chances, memory = agent.weigh(view, question, memory)
        repeating = 0 < step < LONGEST_RUN
        assert log_chances.exp().sum().item() == pytest.approx(1)
        assert (log_chances[0, 4].exp() > 0) == repeating
        right = agent.taught(torch.tensor([[True, False, False, False]]), memory)
        assert right.nonzero()[:, 1].tolist() == [4 if repeating else FORWARD]
        memory = agent.settle(right.byte().argmax(1), memory)
        states.append(memory[0])
    assert [torch.equal(state, states[0]) for state in states] == [True] * LONGEST_RUN + [False]


@pytest.mark.parametrize("kind", [Reactive, Recurrent, PlannerController])
def test_navigators_learn(kind, world):
    torch.set_num_threads(1)
    agent, starts = kind(20), world.starts(4)
    trainer(lambda *given: imitation_loss(world, *given), 5e-3)(agent, 70, lambda: None)
    walked = walk(world, agent, starts, MAX_ACTS)
    assert world.distance(starts.cases, walked.trail[-1]).float().mean() <= 1


def test_the_gymnasium_environment():
    import gymnasium
    from gymnasium.utils.env_checker import check_env

    import gpdial.tasks.embodied.environment  # noqa: F401

    Path("flat.json").write_text(json.dumps(FLAT))
    with gymnasium.make("gpdial/EmbodiedQA-v0", senses=True, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
    with gymnasium.make("gpdial/EmbodiedQA-v0", flat="flat.json") as env:
        assert set(env.reset(seed=0)[0]) == {"rgb", "question"}
        _, reward, ended, _, told = env.step(STOP + env.unwrapped.answers.index("black"))
        assert (reward, ended) == (0, True)
        env.reset(seed=0)
        assert env.step(STOP + env.unwrapped.answers.index(told["answer"]))[1] == 1


VECTORS = """
import gymnasium, gpdial.tasks.embodied.environment

seen = []
for mode in ("async", "sync"):
    envs = gymnasium.make_vec("gpdial/EmbodiedQA-v0", 2, mode, fine=True)
    envs.reset(seed=5)
    seen.append(envs.reset(seed=0)[0])
    envs.close()
alone = gymnasium.make("gpdial/EmbodiedQA-v0", fine=True)
last = alone.reset(seed=1)[0]
alone.close()
for own in seen:
    print(own["question"][1] == last["question"], (own["rgb"] == seen[0]["rgb"]).all(), own["rgb"].std() > 5)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="both ways to draw are Linux's")
@pytest.mark.parametrize("library", ["OSMesa", "EGL"])
def test_vector_environments_see_what_lone_ones_do(library):
    need_library(library)
    drawing = os.environ | dict.fromkeys(("MUJOCO_GL", "PYOPENGL_PLATFORM"), library.lower())
    printed = subprocess.check_output([sys.executable, "-c", VECTORS], text=True, env=drawing)
    assert printed.split() == ["True"] * 6


def test_the_commands_from_end_to_end(capsys, monkeypatch):
    from PIL import Image

    def command(*arguments):
        """In this process, as importing PyTorch anew would take most of the time."""
        embodied.main(arguments, standalone_mode=False)
        return capsys.readouterr()

    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # so that both runs add in the same order
    torch.set_num_threads(1)
    with pytest.raises(InputError, match="generate"):
        command("train")
    walk_through("embodied.md")
    shutil.move("_embodied/seed0/reinforced.npz", "first.npz")
    assert "planner.npz is already trained" in command("train", "--effort=0.003").err
    with np.load("first.npz") as first, np.load("_embodied/seed0/reinforced.npz") as resumed:
        assert np.array_equal(first["act.weight"], resumed["act.weight"])
    scores = json.loads(command("evaluate", "--json").out)["results"]
    table = {(x["player"], x["measure"]): x["mean"] for x in scores}
    assert len({player for player, _ in table}) == 3 * 8
    assert (table["far: shortest path", "final"], table["far: standing still", "final"]) == (0, 12)
    Path("flat.json").write_text(json.dumps(FLAT))
    ask = "ask", "--flat=flat.json"
    assert json.loads(command(*ask, "What color is the sofa", "--json").out)["truth"] == "red"
    assert Image.open("_embodied/walk.gif").size == (320, 320)
    assert Image.open("_embodied/route.png").size == (800, 700)
    with pytest.raises(InputError, match="must name one thing"):
        command(*ask, "what colour is the chair?")


def test_triton_is_loaded_before_osmesa():
    """The other order is a segmentation fault, with PyTorch's usual build."""
    Path("triton.py").write_text("import sys; print('mujoco' in sys.modules)")
    command = [sys.executable, "-c", "import gpdial.tasks.embodied.camera"]
    assert subprocess.check_output(command, text=True) == "False\n"


def test_a_flat_with_nowhere_to_stand():
    bed = {"name": "bed", "colour": "red", "at": [0.5, 0.5]}
    full = {"rooms": [{"name": "bedroom", "box": [0, 0, 1, 1]}], "things": [bed]}
    with pytest.raises(InputError, match="nowhere to stand"):
        Grid(house_from(full, KINDS, ""))
