"""Dialogues as data, comparisons, and results that must never be stale or lost."""

import json
import signal
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import scipy.stats

import gpdial
from gpdial.experiment.reporting.calibration import by_deviation
from gpdial.experiment.reporting.markup import as_latex
from gpdial.support import workers
from gpdial.support.sources import files_behind

CONFIG = "config/Tut-gp-Restaurants.cfg"
SHORT = (
    "--numtrainbatches=3",
    "--traindialogsperbatch=8",
    "--set=exec_config.numbatchtestdialogs=20",
)
SWEEP = "benchmark", "--checkpoints=10", "--test=30", "--workers=1"


def lines_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize("environment", ["env4", "env6", "shop4"])
def test_records_add_up_to_the_result(environment, restaurants):
    policy = gpdial.RandomPolicy(restaurants)
    frame = pytest.importorskip("pandas").DataFrame(gpdial.simulate(policy, 80, environment))
    result = gpdial.evaluate(policy, 80, environment)
    for measure in ("success", "reward", "turns"):
        assert frame[measure].mean() == pytest.approx(getattr(result, measure))
    assert (frame.reason.isna() == frame.success).all()
    assert frame.reason.notna().any()
    for row in frame.itertuples():
        answered = [turn for turn in row.transcript if turn["reply"]]
        assert (len(answered), answered[0]["return"]) == (row.turns, row.reward)


def test_each_reason_is_borne_out_by_its_dialogue(restaurants):
    seen = Counter()
    for masks in (True, False):
        policy = gpdial.RandomPolicy(restaurants, gpdial.SummarySettings(masks, masks, masks))
        for record in gpdial.simulate(policy, 400, "env6"):
            last, goal = record["transcript"][-1], record["final_goal"]
            venue, left = goal["requests"]["name"], last["user_act"] == "bye()"
            replies = [turn["reply"] for turn in record["transcript"]]
            seen[record["reason"]] += 1
            assert set(record["goal"]["requests"].values()) == {None}
            assert {
                None: venue and None not in goal["requests"].values(),
                "turn limit": last["reply"] is None and record["turns"] == 25,
                "system hung up": last["action"] == "bye" and not left,
                "goodbye misheard": dict(last["nbest"]).get("bye()", 0) > 0.5 and not left,
                "out of patience with repeats": left and len(set(replies)) < len(replies),
                "gave up after a mistake": left,
                "no offer taken": left and not venue,
                "request unanswered": left and None in goal["requests"].values(),
                "wrong offer taken": left and venue,
            }[record["reason"]], record
    assert len(seen) > 5


def test_commands_write_and_inspect_dialogues(pydial):
    done = pydial("train", CONFIG, *SHORT, "--json")
    report = json.loads(done.stdout)
    tested = [x["reward"] for x in report["results"] if x["phase"] == "test"]
    assert tested[report["best"][0]["iteration"] - 1] == max(tested)
    assert f"Best iteration: {report['best'][0]['iteration']}," in done.stderr

    flags = "--numtestdialogs=300", "--testerrorrate=30"
    (result,) = pydial.results("test", CONFIG, 1, *flags, "--dialogues-out=a.jsonl")
    pydial.results("test", CONFIG, 1, *flags, "--dialogues-out=b.jsonl", "--workers=2")
    records = lines_of("a.jsonl")
    assert records == lines_of("b.jsonl")
    assert fmean(x["reward"] for x in records) == pytest.approx(result["reward"])

    counts = pydial.results("inspect", "a.jsonl", "--calibration=c.png")
    assert {x["reason"]: x["dialogues"] for x in counts} == Counter(x["reason"] for x in records)
    assert Path("c.png").is_file()
    failed = next(n for n, x in enumerate(records, 1) if not x["success"])
    assert pydial("inspect", "a.jsonl").stdout.startswith(f"Line {failed} ")
    assert records[6]["transcript"][-1]["user_act"] in pydial("inspect", "a.jsonl", 7).stdout
    assert len(pydial.results("inspect", "a.jsonl", "--where=success=true")) == 1
    assert "line 301" in pydial.refusal("inspect", "a.jsonl", 301)
    assert "no field task" in pydial.refusal("inspect", "a.jsonl", "--where=task=x")
    records[0]["transcript"][0]["estimate"]["mean"] = "n/a"
    Path("other.jsonl").write_text(json.dumps(records[0]))
    assert "line 1 is not a dialogue" in pydial.refusal("inspect", "other.jsonl")


def test_a_dialogue_through_several_domains_has_a_line_for_each(pydial):
    results = pydial.results(
        "simulate", "config/Tut-hdc-CamInfo.cfg", "-n20", "--dialogues-out=a.jsonl"
    )
    records = lines_of("a.jsonl")
    assert Counter(x["domain"] for x in records) == {x["domain"]: x["dialogues"] for x in results}
    assert {x["dialogue"] for x in records} == set(range(20))
    assert "no estimates" in pydial.refusal("inspect", "a.jsonl", "--calibration=c.png")


def test_calibration_recovers_a_known_spread():
    rng = np.random.default_rng(0)
    deviations = rng.choice([1.0, 3.0], 20_000)
    returns = 5 + rng.normal(0, np.hypot(deviations, 2))
    bins = by_deviation(np.c_[np.full(20_000, 4.0), deviations, returns])
    assert bins[0][1:] == pytest.approx((1, 6**0.5, 1), abs=0.15)
    assert bins[-1][1:] == pytest.approx((3, 14**0.5, 1), abs=0.2)


@pytest.mark.parametrize("seeds", [1, 3])
def test_compare_is_a_paired_t_interval(pydial, seeds):
    flags = "--tasks=env3-DemoHotels,env1-DemoHotels", f"--seeds={seeds}"
    pydial.results(*SWEEP, *flags, "--policy=hdc")
    pydial.results(*SWEEP, *flags, "--policy=hdc,random", "--dialogues-out=d.jsonl")
    frame = pytest.importorskip("pandas").read_json("d.jsonl", lines=True)
    frame = frame[frame.task == "env3-DemoHotels"]
    paired = frame.pivot_table("reward", "seed" if seeds > 1 else "dialogue", "policy")
    low, high = scipy.stats.ttest_rel(paired.random, paired.hdc).confidence_interval()
    _, row, mean = pydial.results("compare")
    assert (row["task"], row["policy"], mean["task"]) == ("env3-DemoHotels", "random", "mean")
    assert (row["difference"], row["margin"]) == pytest.approx(((low + high) / 2, (high - low) / 2))
    assert f"| {row['difference']:+.2f} ± " in pydial("compare", "--format=markdown").stdout
    assert r"\pm" in pydial("compare", "--format=latex", "--measure=success").stdout
    assert "Did you mean random?" in pydial.refusal("compare", "--against=randon")


def test_latex_keeps_text_as_text():
    assert r"my\_mod.P a\&b & $-$1 $\pm$ 2\% \\" in as_latex(
        ["a", "b"], [["my_mod.P a&b", "-1 ± 2%"]], 1
    )


def test_sweeps_with_other_settings_are_told_apart_and_kept(pydial):
    task, harder = "--tasks=env3-DemoHotels", "usermodel.patience=1"
    pydial.results(*SWEEP, task)
    first = Path("_benchmark/summary.csv").read_text()
    pydial.results(*SWEEP, task)
    pydial.results(*SWEEP, task, f"--set={harder}")
    assert [x.read_text() for x in Path().glob("_benchmark/earlier-*/summary.csv")] == [first]
    stored = [
        json.loads(path.read_text())["overrides"] for path in Path().glob("_benchmark/runs/*.json")
    ]
    assert sorted(stored) == [[], [], [harder], [harder]]
    against = {x["policy"]: x["against"] for x in pydial.results("compare")}
    assert against == {
        "structured": "hdc",
        f"structured {harder}": f"hdc {harder}",
        f"hdc {harder}": "hdc",
    }


def test_a_run_by_other_code_of_ours_is_made_again(pydial):
    sweep = *SWEEP, "--tasks=env1-DemoHotels", "--policy=hdc"
    right = pydial.results(*sweep)
    (path,) = Path().glob("_benchmark/runs/*.json")
    content = json.loads(path.read_text())
    content["results"][0]["reward"] = 99
    path.write_text(json.dumps(content | {"code": "another"}))
    assert pydial.results(*sweep) == right
    assert "99" in (path.parent / "earlier-1" / path.name).read_text()


def test_a_run_is_not_reused_after_what_its_policy_imports_has_changed(pydial, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("mine.py").write_text(
        "import gpdial\nclass P(gpdial.Policy):\n"
        "    def decide(self, belief, rng, explore):\n        import knobs\n"
        "        allowed = self.actions.allowed(belief)\n"
        "        return self.take(allowed[0] if knobs.FIRST else rng.choice(allowed), belief, rng)"
    )
    successes = []
    for first in (False, True):
        Path("knobs.py").write_text(f"FIRST = {first}")
        successes.append(
            pydial.results(*SWEEP, "--tasks=env1-DemoHotels", "--policy=mine.P")[0]["success"]
        )
    assert successes[0] > successes[1] == 0


def test_the_files_behind_a_module(monkeypatch):
    files = {
        "lab/__init__.py": "",
        "lab/agent.py": "import json, numpy.linalg, gpdial\nfrom . import net\nfrom spare.deep import x\nopen('table.csv')",
        "lab/net.py": "__import__('late'); PATH = HERE / 'weights.npz'",
        "lab/weights.npz": "", "spare/deep.py": "x = 1", "late.py": "", "table.csv": "", "given.txt": "",
    }  # fmt: skip
    for name, text in (files | {"lab/unused.py": ""}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(Path.cwd())
    assert set(files_behind("lab.agent", ["given.txt", "0.5"])) == {
        Path(x).resolve() for x in files
    }


def test_a_second_train_under_the_same_names_is_refused(pydial):
    with pydial.start("train", CONFIG, "--numtrainbatches=1000") as first:
        while not list(Path().glob("*/*.train.log")):
            assert first.poll() is None
            time.sleep(0.02)
        first.send_signal(signal.SIGSTOP)
        assert "Another run is writing" in pydial.refusal("train", CONFIG, *SHORT)
        assert pydial("train", CONFIG, *SHORT, "--seed=5").returncode == 0
        first.kill()
    assert pydial("train", CONFIG, *SHORT).returncode == 0


def test_a_pool_on_windows_keeps_to_its_limit(monkeypatch):
    monkeypatch.setattr(workers, "sys", type("Windows", (), {"platform": "win32"}))
    with workers.worker_pool(128) as pool:
        assert pool._max_workers == 61


@pytest.mark.parametrize("unseeded", ["hidden", "noise"])
def test_check_policy_refuses_randomness_that_no_seed_decides(unseeded):
    class Network(gpdial.Policy):
        """Its last layer starts at 0, so two new ones decide alike."""

        def __init__(self, domain, summary):
            super().__init__(domain, summary)
            self.hidden = np.random.default_rng(None if unseeded == "hidden" else 0).random(
                len(self.actions)
            )
            self.last = np.zeros(len(self.actions))

        def decide(self, belief, rng, explore):
            return self.take(
                max(self.actions.allowed(belief), key=lambda x: self.hidden[x] * self.last[x]),
                belief,
                rng,
            )

        def learn(self, episode):
            self.last += np.random.default_rng(None if unseeded == "noise" else 0).random(
                len(self.last)
            )

        def arrays(self):
            return {"hidden": self.hidden, "last": self.last}

        def restore(self, arrays):
            self.hidden, self.last = arrays["hidden"], arrays["last"]

    with pytest.raises(AssertionError, match="constructor's `rng`"):
        gpdial.check_policy(Network)
