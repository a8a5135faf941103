"""Damaged input gives an `InputError` or a working result, and never anything else."""

import json
import pickle
import sys
import types
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from random import Random

import numpy as np
import pytest

import gpdial
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.parameter_files import read_error_tables, read_habits
from gpdial.policy.pydial_format.pickles import read_pickles
from gpdial.policy.sorted.features import layout_of
from gpdial.support.files import PACKAGE

PIECES = [
    *(x.encode() for x in "()[]{}=,\"'!#;%\\\n\0 -."),
    b"nan",
    b"1e999",
    b"9" * 30,
    b"null",
    b"\xff",
    "İß²".encode(),
    b"not ",
]
ODD_VALUES = [None, True, -1, 0, 10**12, 1e300, float("nan"), "", "x", [], [[]], {}]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        new = chance.choice(
            [chance.choice(PIECES), chance.randbytes(1), data[other : other + 12], b""]
        )
        data[at : at + chance.choice([0, 1, 1, 8])] = new
    return bytes(data)


def act(domain):
    def attempt(chance):
        text = mutated(b'inform(name="the ox, (old)",food!=thai,area)', chance).decode(
            errors="replace"
        )
        parsed = gpdial.parse_act(text)
        assert gpdial.parse_act(str(parsed)) == parsed

    return attempt


def utterance(domain):
    bot = gpdial.Bot(gpdial.generic_policy(domain))
    lines = [
        b"no, not thai but cheap italian in the north",
        b"is it expensive? what's the phone",
        b"inform(food=thai)",
        b"anything else, i don't care",
    ]

    def attempt(chance):
        dialogue = bot.open()
        for line in chance.choices(lines, k=3):
            assert dialogue.say(mutated(line, chance).decode(errors="replace")).text
            dialogue = bot.resume(dialogue.to_json())

    return attempt


def parameter_file(domain):
    readers = {
        "sampledUM.cfg": read_habits,
        "set1-ErrorModel.cfg": read_error_tables,
        "Tut-bcm-Multidomain.cfg": load_config,
    }

    def attempt(chance):
        name = chance.choice(list(readers))
        Path(name).write_bytes(mutated((PACKAGE / "config" / name).read_bytes(), chance))
        readers[name](Path(name))

    return attempt


def use(path, domain):
    policy = gpdial.load_policy(path, domain)
    reply = gpdial.Bot(policy).open().say("thai")
    assert np.isfinite(list(reply.estimates.values())).all()
    gpdial.train(policy, 1)


def policy_file(domain):
    """The zip stays sound, or its checksums would catch everything."""
    files = []
    for kernel in ("polysort", "gausssort", "structured"):
        gpdial.save_policy(
            gpdial.train(domain, 2, overrides=[f"gppolicy.kernel={kernel}"]), "good.npz"
        )
        with zipfile.ZipFile("good.npz") as archive:
            files.append({name: archive.read(name) for name in archive.namelist()})

    def attempt(chance):
        members = dict(chance.choices(files, [5, 5, 1])[0])
        if (name := chance.choice([*members, *["about.json"] * len(members)])) == "about.json":
            about = json.loads(members[name])
            table = chance.choice(
                [about, *(x for x in about.values() if isinstance(x, dict) and x)]
            )
            table[chance.choice(list(table))] = chance.choice(ODD_VALUES)
            members[name] = json.dumps(about)
        else:
            array = np.load(BytesIO(members[name]))
            odd = [
                array.ravel(),
                array[..., None],
                np.atleast_1d(array)[1:],
                np.full(array.shape, np.nan),
                np.array("x"),
            ]
            np.save(written := BytesIO(), chance.choice(odd))
            members[name] = chance.choice(
                [written.getvalue(), mutated(members[name][:128], chance) + members[name][128:]]
            )
        with zipfile.ZipFile("bad.npz", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        use("bad.npz", domain)

    return attempt


def pydial_pickle(domain):
    module = sys.modules["GPPolicy"] = types.ModuleType("GPPolicy")
    module.GPState, module.GPAction = (
        type(x, (), {"__module__": "GPPolicy"}) for x in ("GPState", "GPAction")
    )
    state, action, layout = module.GPState(), module.GPAction(), layout_of(domain, {})
    state._bstate = {name: [0] * size for name, size in layout.items()}
    state.beliefStateVec, action.act = np.ones(sum(layout.values()), np.int8), "inform"
    parts = [np.ones((1, 1)), np.ones((1, 1)) / 500, 0, 0, np.ones(1)]
    files = [
        {
            "old.dct": pickle.dumps([[state, action]], protocol),
            "old.prm": b"".join(pickle.dumps(x, protocol) for x in parts),
        }
        for protocol in (0, 4)
    ]
    del sys.modules["GPPolicy"]

    def attempt(chance):
        harmed = chance.choice(["old.dct", "old.prm"])
        for name, content in chance.choice(files).items():
            Path(name).write_bytes(mutated(content, chance) if name == harmed else content)
        use("old.dct", domain)

    return attempt


TARGETS = {act: 2000, utterance: 300, parameter_file: 500, policy_file: 150, pydial_pickle: 500}


@pytest.mark.parametrize("target", TARGETS)
def test_mutations(target, restaurants):
    attempt, worked = target(restaurants), 0
    for seed in range(TARGETS[target]):
        with suppress(gpdial.InputError):
            attempt(Random(seed))
            worked += 1
    assert worked  # or the mutations never get past the first check


def test_a_pickle_cannot_claim_memory():
    Path("old.dct").write_bytes(b"S'\\xf0'\np1\n.")  # as Python 2 wrote an array's bytes
    assert list(read_pickles(Path("old.dct"))) == ["\xf0"]
    for claim in (b"S'\\xf0'\nr\xff\xff\xff\x7f.", b"\x96\xff\xff\xff\x7f\0\0\0\0."):
        Path("old.dct").write_bytes(claim)
        with pytest.raises(ValueError, match=r"out of range|bytes in a"):
            list(read_pickles(Path("old.dct")))
