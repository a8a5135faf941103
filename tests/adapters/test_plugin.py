"""The plug-in, under a small host of our own.

To run the same tests inside real PyDial too, set PYDIAL_CHECKOUT to it, and PYDIAL_PYTHON to a
Python that runs it and has gpdial installed.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gpdial

ADAPTER = "gpdial.adapters.pydial"


class Host:
    def __init__(self, checkout):
        self.checkout = checkout and Path(checkout)
        self.domains = (
            ["CamRestaurants", "CamHotels"] if checkout else ["DemoRestaurants", "DemoHotels"]
        )

    def batch(self, dialogues, read, write=None, several=False, **sections):
        config = {
            "GENERAL": {
                "domains": ",".join(self.domains[: 1 + several]),
                "singledomain": not several,
                "tracedialog": 0,
            },
            "simulate": {"domainsampling": "roundrobin"},
            "usermodel": {"usenewgoalscenarios": True},
            "policy": {"policytype": f"{ADAPTER}.Policy", "learning": bool(write)},
        }
        config["policy"] |= {
            "inpolicyfile": str(Path(read).resolve()),
            "outpolicyfile": str(Path(write or read).resolve()),
        }
        return {
            name: config.get(name, {}) | sections.get(name, {}) for name in config | sections
        }, dialogues

    def run(self, *batches):
        python = (
            os.environ.get("PYDIAL_PYTHON", sys.executable) if self.checkout else sys.executable
        )
        command = [python, Path(__file__).with_name("host") / "drive.py", json.dumps(batches)]
        done = subprocess.run(command, cwd=self.checkout, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(
    params=[None, *filter(None, [os.environ.get("PYDIAL_CHECKOUT")])],
    ids=lambda x: "pydial" if x else "own",
)
def host(request):
    return Host(request.param)


@pytest.mark.parametrize("kernel", ["structured", "polysort", "gausssort"])
def test_it_learns_across_batches(kernel, host):
    gp = {"gppolicy": {"kernel": kernel}, "gpsarsa": {"scale": 3}}
    first, _, tested = host.run(
        host.batch(20, "p.0", "p.1", **gp),
        host.batch(130, "p.1", "p.2", **gp),
        host.batch(40, "p.2"),
    )
    name = host.domains[0]
    assert tested[name] > first[name]
    saved = gpdial.load_policy("p.2", gpdial.load_domain(name, host.checkout))
    assert (saved.trained_dialogues, saved.settings.kernel) == (150, kernel)


def test_a_policy_trained_here_loads_there_and_is_left_alone(host):
    gpdial.save_policy(
        gpdial.train(gpdial.load_domain(host.domains[0], host.checkout), 100), "here.npz"
    )
    written = Path("here.npz").stat().st_mtime_ns
    assert host.run(host.batch(40, "here"))[0][host.domains[0]] > 11
    assert Path("here.npz").stat().st_mtime_ns == written


def test_generic_needs_no_file_and_any_other_does(host):
    generic = host.batch(40, "p.0", policy={"policytype": f"{ADAPTER}.GenericPolicy"})
    assert host.run(generic)[0][host.domains[0]] > 11
    with pytest.raises(RuntimeError, match="There is no policy"):
        host.run(host.batch(1, "p.3"))


@pytest.mark.parametrize("committee", [False, True])
def test_several_domains(committee, host):
    seated = {
        "agent": {"policymanager": f"{ADAPTER}.PolicyManager"},
        "policycommittee": {
            "bcm": True,
            "pctype": "configset",
            "configsetcommittee": ",".join(host.domains),
        },
    }
    more = seated if committee else {}
    _, tested = host.run(
        host.batch(120, "p.0", "p.1", several=True, **more),
        host.batch(40, "p.1", several=True, **more),
    )
    assert min(tested.values()) > 6
    for name in host.domains:
        assert (
            gpdial.load_policy(
                f"{name}p.1", gpdial.load_domain(name, host.checkout)
            ).trained_dialogues
            == 60
        )
