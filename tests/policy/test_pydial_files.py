"""PyDial's `.dct` and `.prm` files."""

import gzip
import json
import os
import pickle
import sys
import types
from pathlib import Path

import numpy as np
import pytest

import gpdial
from gpdial.policy.pydial_format.pickles import as_array, read_pickles

PYTHON_2_ORDER = {"goal_method": [0, 2, 4, 3, 1, 5], "goal_discourseAct": [2, 3, 0, 5, 6, 1, 4]}


@pytest.fixture
def saved(reference, pydial_root):
    for ending in ("dct", "prm"):
        packed = reference / "gp-policy" / f"CamRestaurants-60.{ending}.gz"
        Path(f"old.{ending}").write_bytes(gzip.decompress(packed.read_bytes()))
    return gpdial.load_domain("CamRestaurants", pydial_root)


def rewrite_as_npy(monkeypatch):
    parts = list(read_pickles(Path("old.prm")))
    with Path("old.prm").open("wb") as file:
        np.savez(file, _C_tilda=as_array(parts[1]), _alpha_tilda=as_array(parts[4]))


def rewrite_as_python_2(monkeypatch, protocol=0):
    """An old protocol, with two blocks in Python 2's hash order."""
    module = types.ModuleType("GPPolicy")
    monkeypatch.setitem(sys.modules, "GPPolicy", module)
    for name in ("GPState", "GPAction"):
        setattr(module, name, type(name, (), {"__module__": "GPPolicy"}))
    points = []
    for old_state, old_action in next(read_pickles(Path("old.dct"))):
        state, action = module.GPState(), module.GPAction()
        blocks = {
            name: as_array(block) for name, block in sorted(old_state.state["_bstate"].items())
        }
        state._bstate = {
            name: block[PYTHON_2_ORDER.get(name, slice(None))].tolist()
            for name, block in blocks.items()
        }
        state.beliefStateVec, state.is_abstract = (
            np.concatenate(list(state._bstate.values())),
            False,
        )
        action.act = old_action.state["act"]
        points.append([state, action])
    Path("old.dct").write_bytes(pickle.dumps(points, protocol))


@pytest.mark.parametrize(
    "rewrite",
    [lambda _: None, rewrite_as_npy, rewrite_as_python_2, lambda x: rewrite_as_python_2(x, 2)],
)
def test_they_give_pydials_figures(rewrite, saved, reference, monkeypatch):
    rewrite(monkeypatch)
    gp = gpdial.load_policy("old.dct", saved).learner.gp
    for probe in json.loads(gzip.decompress((reference / "gp-posterior.json.gz").read_bytes()))[
        "probes"
    ]:
        state = np.zeros(305)
        state[list(map(int, probe["state"]))] = list(probe["state"].values())
        np.testing.assert_allclose(gp.predict(state), (probe["mean"], probe["variance"]), atol=1e-3)


def test_the_commands_take_them(saved, pydial, pydial_root):
    Path("_tutorialpolicies").mkdir()
    for ending in ("dct", "prm"):
        Path(f"old.{ending}").rename(f"_tutorialpolicies/Tut-gp-CamRestaurants-00.1.{ending}")
    config = ["config/Tut-gp-CamRestaurants.cfg", "--root", pydial_root]
    (tested,) = pydial.results("test", *config, 1)
    trained = pydial.results("train", *config, "--trainsourceiteration=1", "--numtrainbatches=1")
    assert min(tested["reward"], trained[-1]["reward"]) > 3  # an untrained one gets about -4
    assert "another domain" in pydial.refusal("test", *config, 1, "--set=GENERAL.domains=CamHotels")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize(
    "content", [Trap(), [[Trap(), Trap()]], np.array([Trap()]), {"not": "a policy"}, [], [[1, 2]]]
)
def test_any_other_pickle_is_refused(content, restaurants):
    for ending in ("dct", "prm"):
        Path(f"old.{ending}").write_bytes(pickle.dumps(content))
    with pytest.raises(gpdial.InputError, match=r"old\.dct"):
        gpdial.load_policy("old", restaurants)
    assert not Path("sprung").exists()
