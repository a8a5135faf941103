"""`train`, `test`, `simulate` and `plot`, run as a user runs them."""

import json
import resource
import signal
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

CONFIG = "config/Tut-gp-Restaurants.cfg"
POLYSORT = "--set=gppolicy.kernel=polysort"
SMALL = [
    POLYSORT,
    "--set=exec_config.numbatchtestdialogs=20",
    "--set=exec_config.numtestdialogs=20",
]
TRAIN = ["train", CONFIG, *SMALL, "--numtrainbatches=2", "--traindialogsperbatch=30"]
POLICIES, LOGS = Path("_tutorialpolicies"), Path("_tutoriallogs")
FIRST, SECOND = (POLICIES / f"Tut-gp-Restaurants-15.{n}.npz" for n in (1, 2))


def arrays(path):
    with np.load(path) as file:
        return {name: np.asarray(file[name]).tobytes() for name in file if name != "about.json"}


def test_train_then_test_then_plot(pydial):
    trained = pydial.results(*TRAIN)
    assert [(x["phase"], x["trained_dialogues"], x["dialogues"]) for x in trained] == [
        ("train", 30, 30), ("test", 30, 20), ("train", 60, 30), ("test", 60, 20),
    ]  # fmt: skip
    log = LOGS / "Tut-gp-Restaurants-seed1-15.1-2.train.log"
    assert f"Average reward  = {trained[-1]['reward']:.2f} +- " in log.read_text()
    assert log.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    for which in (2, SECOND, SECOND.stem):
        assert pydial.results("test", CONFIG, which, *SMALL) == trained[-1:]
    swept = pydial.results("test", CONFIG, 1, *SMALL, "--testerrorrate=(0,40,20)")
    assert [x["error_rate"] for x in swept] == [0, 20, 40]
    table = pydial(
        "plot", log, LOGS / "Tut-gp-Restaurants-seed1-15.1.eval.00-40.log", "--printtab"
    ).stdout
    assert all(f"{x['reward']:.2f} ± " in table for x in (trained[1], trained[3], *swept))
    assert Path("_plots/Tut-DemoRestaurants.png").is_file()
    assert pydial.results("simulate", CONFIG, POLYSORT, "-n", 5)[0]["trained_dialogues"] == 60


def test_going_on_from_an_iteration_equals_one_long_run(pydial):
    whole = pydial.results(*TRAIN)
    assert pydial.results(*TRAIN, "--trainsourceiteration=1", "--numtrainbatches=1") == whole[2:]
    assert "no policy" in pydial.refusal(*TRAIN, "--trainsourceiteration=7")


def test_seeds_name_the_files_and_test_finds_them(pydial):
    results = pydial.results(*TRAIN, "--seed=(3,4)")
    assert pydial.results("test", CONFIG, 2, *SMALL, "--seed=4") == results[-1:] != results[3:4]
    assert "--seed" in pydial.refusal("test", CONFIG, 2, *SMALL)


def test_a_config_for_rules_tests_the_gp_trained_from_it(pydial):
    Path("rules.cfg").write_text("[GENERAL]\ndomains = DemoHotels\nsingledomain = True\nseed = 1\n")
    size = "--set=exec_config.numbatchtestdialogs=50"
    rules = pydial.results("test", "rules.cfg", 0)
    learnt = pydial.results("train", "rules.cfg", "--set=policy.policytype=gp", size)
    assert pydial.results("test", "rules.cfg", 1) == learnt[-1:] != rules


@pytest.mark.parametrize("config", [CONFIG, "config/Tut-bcm-Multidomain.cfg"])
def test_results_do_not_depend_on_process_or_workers(config, pydial, monkeypatch):
    runs = []
    for workers in (1, 2):
        monkeypatch.setenv("PYTHONHASHSEED", str(workers))
        sizes = [
            "--numtrainbatches=1",
            "--traindialogsperbatch=20",
            "--set=exec_config.numbatchtestdialogs=300",
        ]
        runs.append(pydial.results("train", config, *sizes, "--workers", workers))
    assert runs[0] == runs[1]


@pytest.mark.parametrize("kernel", ["polysort", "structured"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_to_the_same_result(stop, kernel, pydial):
    command = [
        *TRAIN,
        f"--set=gppolicy.kernel={kernel}",
        "--numtrainbatches=3",
        "--traindialogsperbatch=250",
    ]
    expected = pydial.results(
        *command, "--set=policy.policydir=whole", "--set=exec_config.logfiledir=whole"
    )
    checkpoint = POLICIES / "Tut-gp-Restaurants-15.unfinished.npz"
    with pydial.start(*command) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.005)
        time.sleep(0.05)
        process.send_signal(stop)
        process.communicate()
    assert process.returncode == (130 if stop == signal.SIGINT else -9)
    resumed = pydial(*command, "--json")
    assert "Going on from" in resumed.stderr
    assert json.loads(resumed.stdout)["results"] == expected
    last, log = "Tut-gp-Restaurants-15.3.npz", "Tut-gp-Restaurants-seed1-15.1-3.train.log"
    assert arrays(POLICIES / last) == arrays(Path("whole", last))
    ours, whole = (
        [line[20:] for line in (f / log).read_text().splitlines()] for f in (LOGS, Path("whole"))
    )
    assert ours == whole
    assert not checkpoint.exists()


def test_a_failed_write_leaves_the_last_good_file(pydial):
    pydial.results(*TRAIN)
    before = FIRST.read_bytes()
    small_disk = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))  # noqa: E731
    assert f"Cannot write {FIRST}" in pydial.refusal(*TRAIN, preexec_fn=small_disk)
    assert FIRST.read_bytes() == before
    assert not list(POLICIES.glob(".*"))


def test_another_runs_results_are_kept(pydial):
    pydial.results(*TRAIN)
    before = SECOND.read_bytes()
    done = pydial(*TRAIN, "--set=gpsarsa.sigma=3", "--numtrainbatches=1")
    assert str(POLICIES / "earlier-1") in done.stderr
    assert (POLICIES / "earlier-1" / SECOND.name).read_bytes() == before
    assert not SECOND.exists()


def test_a_missing_damaged_or_mismatched_policy_is_an_error(pydial):
    test = ["test", CONFIG, 1, *SMALL]
    assert "pydial train first" in pydial.refusal(*test)
    assert "pydial train first" in pydial.refusal("simulate", CONFIG)
    pydial.results(*TRAIN)
    assert "iterations are 1, 2" in pydial.refusal("test", CONFIG, 9, *SMALL)
    assert "gppolicy.kernel" in pydial.refusal(*test, "--set=gppolicy.kernel=gausssort")
    assert "not on DemoHotels" in pydial.refusal(*test, "--set=GENERAL.domains=DemoHotels")
    assert "useconfreq" in pydial.refusal(*test, "--set=policy.useconfreq=True")
    whole = FIRST.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"\xff\x00" + whole[middle + 2 :]):
        FIRST.write_bytes(damaged)
        assert f"{FIRST} is damaged" in pydial.refusal(*test)
    with zipfile.ZipFile(FIRST, "w") as archive:
        archive.writestr("about.json", '{"format": "gpdial policy", "version": 99}')
    assert "Upgrade gpdial" in pydial.refusal(*test)


def test_a_policy_class_of_ones_own(pydial):
    Path("mine.py").write_text(
        "import numpy as np\nfrom gpdial import Policy\n\n"
        "class Counting(Policy):\n"
        "    seen = 0\n"
        "    def decide(self, belief, rng, explore):\n"
        "        return self.take('bye' if len(belief.moves) > self.seen // 30 else 'reqmore', belief, rng)\n"
        "    def learn(self, episode): self.seen += 1\n"
        "    def arrays(self): return {'seen': np.array(self.seen)}\n"
        "    def restore(self, arrays): self.seen = int(arrays['seen'])\n"
    )
    mine = "--set=policy.policytype=mine.Counting"
    assert [x["turns"] for x in pydial.results(*TRAIN, mine)] == [1, 2, 2, 3]
    assert pydial.results("test", CONFIG, 1, *SMALL, mine)[0]["turns"] == 2


def test_plot_reads_pydials_logs_and_averages_seeds(pydial):
    start = "RESULTS:: 10:00:00: root      Some.py <where>1 :  "
    for seed, reward in ((1, "4.00"), (2, "-1.00")):
        messages = ["List of domains: D"]
        for iteration in (0, 1):
            messages.append(
                f"*** Training Iteration a->b: iter={iteration}, error-rate=0, num-dialogs=50 ***"
            )
            for score in ("-9.00", reward):
                messages += [
                    "Results for domain: D --evaluated by: objective success evaluator",
                    f"Average reward  = {score} +- 1.00",
                    "Average success = 80.00 +- 2.00",
                    "Average turns   = 7.00 +- 1.00",
                ]
        Path(f"run-seed{seed}-00.1-2.train.log").write_text(
            "".join(f"{start}{m}\r\n" for m in messages)
        )
    rows = [
        line.split()
        for line in pydial("plot", *Path().glob("*.log"), "--noplot").stdout.splitlines()
    ]
    assert [(row[1], row[5]) for row in rows if row[:1] == ["run-00"]] == [
        ("50", "1.50"),
        ("100", "1.50"),
    ]
    Path("empty.log").touch()
    assert "no results" in pydial.refusal("plot", "empty.log")


def test_help_loads_nothing_heavy(pydial, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = pydial("--help")
    assert "train" in done.stdout
    assert "click" in done.stderr
    assert "numpy" not in done.stderr
