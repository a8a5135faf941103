"""Learning from simulated customers through the real server, and from the rules' logs.

    python benchmarks/customers.py ROOT DOMAIN... [--trained 200] [--cases CASE...]

The seeds take the domains in turn, each with customers of its own.
The customers' habits are none of those that the generic policy or the gate has met. They care about
other columns, seldom give reasons, are often misheard, and some leave content without a word or
take a row that will not do. A gain is over the starting policy, with the same 1,000 customers.
"""

import argparse
import re
import subprocess
import tempfile
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import httpx
from latency import PIPES, PYDIAL

import gpdial
from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.conversation.hypotheses import read_nbest
from gpdial.conversation.shopping import try_bot
from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.experiment.deployment import Deployment, domains_config
from gpdial.server.store.dialogues import Store
from gpdial.server.store.versions import LEARNT, Versions
from gpdial.simulation.users.shopper import Shopper, ShopperSettings
from gpdial.support.statistics import interval
from gpdial.support.threads import one_thread
from gpdial.support.workers import worker_pool

ERRORS, TESTS, PAUSE_EVERY = 20, 1000, 100
STRAIGHT = "--set=agent.rewardmodel=False"
BLANK = ["policy.policytype=gp", "gppolicy.kernel=structured"]
TUNED_RULES = "gpdial.policy.catalogue.rules.ShowFirst"


def noisy(success, asked, rng):
    return success != (rng.random() < 0.2) if rng.random() < 0.3 else None


CASES = {  # the server's flags, the dialogues, and how each is rated
    "true": ([STRAIGHT], 500, lambda success, asked, rng: success),
    "noisy": ([], 500, noisy),
    "noisy-straight": ([STRAIGHT], 500, noisy),
    "unsure": ([], 500, lambda success, asked, rng: success if asked else None),
    "false": ([], 300, lambda success, asked, rng: not success),
    "false-unguarded": ([STRAIGHT, "--no-gate"], 300, lambda success, asked, rng: not success),
    "flood": ([], 1000, lambda success, asked, rng: not success),
    "flood-anonymous": ([], 1000, lambda success, asked, rng: not success),
}


class Remote:
    """A dialogue with the server. A local one repeats its choices, for the shopper's screen."""

    def __init__(self, client, bot):
        self._client, self._local, self.asked = client, bot.open(0), False
        self.path = f"/dialogues/{client.post('/dialogues').raise_for_status().json()['id']}"

    over = property(lambda self: self._local.over)

    def steps(self, nbest, domain):
        sent = self.post("turns", nbest=[(str(act), p) for act, p in nbest])
        steps = self._local.steps(read_nbest(nbest), domain)
        try:
            decision = gpdial.Decision(gpdial.parse_act(sent["system_act"]), sent["action"])
            next(steps).commit(decision)
            next(steps)
        except StopIteration as end:
            assert end.value.shown == sent["shown"]
            return end.value
        yield

    def post(self, what, **body):
        sent = self._client.post(f"{self.path}/{what}", json=body).raise_for_status().json()
        self.asked |= sent.get("ask_rating", False)
        return sent


class World:
    def __init__(self, name, root, seed, trained):
        self.options = []
        if trained:
            policy = gpdial.train(gpdial.load_domain(name, root), trained, "shop1", seed)
            gpdial.save_policy(policy, "start.npz")
            self.options = [*BLANK, "policy.inpolicyfile=start.npz"]
        self.flags = [f"--domain={name}", f"--root={root}"]
        self.deployment = Deployment(domains_config([name], root, self.options))
        self.domain, self.seed = self.deployment.experiment.domains[name], seed
        self.judge = self.deployment.bot.pipelines[name].judge

    def customers(self, population="customers"):
        habits = {"leaves_quietly": 0.3, "settles": 0.15, "population": f"{population} {self.seed}"}
        return Shopper(self.domain, ShopperSettings(0.15, **habits))

    def test(self, bot):
        bot.bookings, own = PretendBookings(), self.customers()
        played = (try_bot(bot.open(n), own, self.judge, ERRORS, 10**9 + n) for n in range(TESTS))
        return fmean(outcome.reward for outcome in played)

    @contextmanager
    def server(self, store, *flags):
        command = [*PYDIAL, "serve", *self.flags, f"--store={store}", "--port=0", *flags]
        with subprocess.Popen(command, **PIPES) as process:
            try:
                lines = (re.search(r"Serving at (\S+/)", line) for line in process.stderr)
                with httpx.Client(base_url=next(filter(None, lines))[1], trust_env=False) as client:
                    yield client
            finally:
                process.terminate()
                process.communicate()

    def visit(self, client, mirror, shopper, number, rate, rng):
        """Gives the rating that was sent."""
        remote = Remote(client, mirror)
        outcome = try_bot(remote, shopper, self.judge, ERRORS, 10**6 * self.seed + number)
        if not remote.over:
            remote.post("turns", text="bye()")
        remote.post("outcome", success=(rating := rate(outcome.success, remote.asked, rng)))
        return rating


def live(world, case):
    flags, dialogues, rate = CASES[case]
    store, ratings, rng = Path(f"{case}.sqlite"), 0, Random(world.seed)
    mirror = gpdial.Bot(gpdial.generic_policy(world.domain), bookings=PretendBookings())
    # A flood is from one visitor, who cares about other columns than the real customers do.
    shopper = world.customers("one visitor" if "flood" in case else "customers")
    options = (f"--set={x}" for x in (*world.options, f"policy.policydir={case}"))
    with world.server(store, "--learn", *options, *flags) as client:
        versions = Versions(Store(store).database)
        if case == "flood":
            client.headers["X-Forwarded-For"] = "192.88.99.1"  # a label; nothing is sent there
        for number in range(1, dialogues + 1):
            ratings += world.visit(client, mirror, shopper, number, rate, rng) is not None
            while number % PAUSE_EVERY == 0 and number - versions.last().learnt_to >= PAUSE_EVERY:
                time.sleep(0.1)  # real customers come more slowly than the learner works
    served = [
        x.number
        for x in versions.all()[1:]
        if x.kind == LEARNT and x.number in versions.with_files()
    ]
    attacked, rewards = "false" in case or "flood" in case, []
    for number in served if attacked else served[-1:]:
        world.deployment.restore(versions.snapshot(number))
        rewards.append(world.test(world.deployment.bot) - world.start)
    gain = min(rewards, default=0.0)
    return {f"{case}: {'lowest gain' if attacked else 'gain'}": gain, f"{case}: ratings": ratings}


def from_logs(world, rules):
    """1,000 dialogues of rules that act at random in a tenth of their turns, all rated truly."""
    found, store, rng = {}, f"{rules}.sqlite", Random(0)
    kind = f"policy.policytype={TUNED_RULES if rules == 'tuned' else 'hdc'}"
    config = partial(domains_config, [world.domain.name], world.deployment.experiment.config.root)
    mirror, shopper = Deployment(config([kind])).bot, world.customers()
    baseline = world.test(mirror)
    with world.server(store, f"--set={kind}", "--set=agent.randomactions=0.1") as client:
        for number in range(1000):
            world.visit(client, mirror, shopper, number, CASES["true"][2], rng)
    found[f"{rules} rules: generic, untrained, leads by"] = world.start - baseline
    for start, options in ("generic", []), ("nothing", BLANK):
        options = [*options, f"policy.policydir={rules}-{start}"]
        flags = *world.flags, f"--from-dialogues={store}", *(f"--set={x}" for x in options)
        subprocess.run([*PYDIAL, "train", *flags], check=True, capture_output=True)
        learnt = Deployment(config(options)).bot
        found[f"{rules} rules: learnt from {start} leads by"] = world.test(learnt) - baseline
    return found


def run(given, seed):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), one_thread():
        world = World(given.domains[seed % len(given.domains)], given.root, seed, given.trained)
        world.start, random = world.test(world.deployment.bot), gpdial.RandomPolicy(world.domain)
        random.mask_for_people = CatalogueMask
        found = {"start": world.start, "random": world.test(gpdial.Bot(random))}
        for case in given.cases:
            found |= live(world, case) if case in CASES else from_logs(world, case)
    print(seed, {key: round(x, 2) for key, x in found.items()}, flush=True)
    return found


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("root", type=lambda given: Path(given).resolve())
    arguments.add_argument("domains", nargs="+")
    arguments.add_argument("--cases", nargs="+", default=[*CASES, "hdc", "tuned"])
    arguments.add_argument(
        "--trained",
        type=int,
        help="start from so many dialogues in shop1, not from the generic policy",
    )
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument("--first", type=int, default=0, help="the first seed")
    given = arguments.parse_args()
    with worker_pool(2) as pool:
        seeds = range(given.first, given.first + given.seeds)
        results = list(pool.map(partial(run, given), seeds))
    for key in results[0]:
        own = [found[key] for found in results]
        print("| {} | {:.2f} ± {:.2f} | least {:.2f} |".format(key, *interval(own), min(own)))
