import csv
import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

SMALL = [
    "benchmark",
    "--policy=hdc,gp",
    "--tasks=env1-DemoHotels,env4-DemoRestaurants",
    "--checkpoints=20,40",
    "--test=30",
]


def test_tables_and_going_on(pydial):
    results = pydial.results(*SMALL, "--seeds=2", "--workers=1")
    assert len(results) == 2 * 2 * 3
    assert pydial.results(*SMALL, "--seeds=2", "--workers=2", "--out=again") == results
    rows = list(csv.DictReader(Path("_benchmark/summary.csv").read_text().splitlines()))
    (row,) = (
        x for x in rows if (x["task"], x["policy"], x["trained_dialogues"]) == ("mean", "gp", "40")
    )
    by_seed = [
        sum(x["reward"] for x in results if (x["seed"], x["trained_dialogues"]) == (s, 40)) / 2
        for s in (0, 1)
    ]
    assert float(row["reward"]) == pytest.approx(sum(by_seed) / 2)
    assert float(row["worst_reward"]) == pytest.approx(min(by_seed))
    assert float(row["reward_margin"]) == pytest.approx(
        12.706 * abs(by_seed[0] - by_seed[1]) / 2, rel=1e-4
    )
    assert "| mean | gp | 40 | 2 |" in Path("_benchmark/summary.md").read_text()
    assert Path("_benchmark/curves.png").is_file()
    assert "8 of 12 runs are already" in pydial(*SMALL, "--seeds=3").stderr
    assert "already" not in pydial(*SMALL, "--set=agent.maxturns=5").stderr


def test_demo_domains_are_labelled_and_never_stand_in(pydial):
    done = pydial("benchmark", "--policy=hdc", "--tasks=env3", "--test=5")
    assert "demo domains" in done.stderr
    assert "env3-DemoLaptops" in done.stdout
    assert "--root" in pydial.refusal("benchmark", "--tasks=env3-CR")
    assert "env3-CR" in pydial.refusal("benchmark", "--tasks=env3-CRR")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_dask_cluster_that_loses_workers_and_its_scheduler(pydial):
    distributed = pytest.importorskip("distributed")
    sweep = [*SMALL, "--checkpoints=20,200", "--seeds=4"]
    with ExitStack() as stack:

        def dask(*arguments):
            command = [
                Path(sys.executable).with_name("dask"),
                *arguments,
                "--host=127.0.0.1",
                "--no-dashboard",
            ]
            process = stack.enter_context(
                subprocess.Popen(
                    [*command, "--dashboard-address=127.0.0.1:0"], stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        wait_until(
            lambda: (
                Path("scheduler.json").is_file()
                and Path("scheduler.json").read_text().endswith("}")
            )
        )
        address = json.loads(Path("scheduler.json").read_text())["address"]
        workers = [dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        running = stack.enter_context(pydial.start(*sweep, "--scheduler", address, "--json"))
        wait_until(lambda: list(Path().glob("_benchmark/runs/*.json")))
        workers[0].kill()
        assert len(list(Path().glob("_benchmark/runs/*.json"))) < 16
        output, errors = running.communicate(timeout=200)

        stranded = stack.enter_context(pydial.start(*sweep, "--scheduler", address, "--out=lost"))
        stack.callback(stranded.kill)
        wait_until(lambda: list(Path().glob("lost/runs/*.json")))
        workers[1].kill()
        assert any("has no workers" in line for line in stranded.stderr)
        scheduler.kill()
        assert stranded.wait(100) == 2
        assert stranded.stderr.read().startswith(f"Error: The Dask scheduler at {address} is gone")
    assert running.returncode == 0, errors
    assert json.loads(output)["results"] == pydial.results(*sweep, "--out=local")
