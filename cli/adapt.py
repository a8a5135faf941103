"""`pydial adapt`."""

import json
import secrets
from pathlib import Path
from random import Random

import click

from gpdial.support.errors import InputError

from .arguments import FILE, all_cores_flag, json_flag, message_flags, root_flag, seed_flag
from .display import print_json, print_table, progress_bar, say

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday")


@click.group()
def adapt() -> None:
    """Give a new user a good policy from their first dialogues."""


@adapt.command()
@click.option("--users", type=click.IntRange(2, 10**5), help="New users: 500, or 40 with --domain.")
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    help="Rebuilds of the starters: 10, or 1 with --domain.",
)
@click.option(
    "--sources", type=click.IntRange(1, 2000), help="Known users: 100, or 20 with --domain."
)
@seed_flag
@click.option("--people", type=FILE, help="Imitate the people in this log of `pydial adapt play`.")
@click.option("--domain", help="Slot filling in this domain, in place of negotiation.")
@click.option("--picture", type=FILE, default="_plots/adaptation.png", show_default=True)
@all_cores_flag
@root_flag
@json_flag
@message_flags
def benchmark(
    users: int | None,
    repeats: int | None,
    sources: int | None,
    seed: int,
    people: Path | None,
    domain: str | None,
    picture: Path,
    workers: int,
    root: Path | None,
    as_json: bool,
) -> None:
    """Compare ways to adapt, on the same simulated users."""
    from gpdial.adaptation.comparison import Game, compare
    from gpdial.experiment.reporting.curves import Chart
    from gpdial.experiment.reporting.pictures import draw_chart
    from gpdial.tasks.negotiation.people import read_people
    from gpdial.tasks.negotiation.study import Negotiation
    from gpdial.tasks.slot_filling.study import SlotFilling

    if domain and people:
        raise click.UsageError("--people is for negotiation, so it cannot go with --domain.")
    known = read_people(people) if people else None
    game: Game = SlotFilling(domain, root) if domain else Negotiation(known)
    usual = (20, 40, 1) if domain else (100, 500, 10)
    sources, users, repeats = (
        given or size for given, size in zip((sources, users, repeats), usual)
    )
    with progress_bar("Adapting", sources + users * repeats) as advance:
        comparison = compare(game, sources, users, repeats, seed, workers, advance)
    cross = game.cross_test(repeats, seed) if isinstance(game, Negotiation) else {}
    chart = Chart("Dialogues with the user", comparison.curves())
    draw_chart(chart, domain or "Negotiation", picture, {"score": "Mean score"})
    if as_json:
        print_json(None, **comparison.as_dict(), cross_test=cross)
        return
    if cross:
        rows = [
            [f"{n} {name}", *(f"{x:.2f}" for x in row)]
            for n, (name, row) in enumerate(cross.items(), 1)
        ]
        numbers = [str(number) for number in range(1, len(cross) + 1)]
        print_table(["user", *numbers], rows, title="Each user with the policy learnt on user...")
    print_table(*comparison.table())
    say("± is a 95%% interval, paired by user. Picture: %s", picture)


@adapt.command()
@click.argument("log", type=FILE)
@click.option("--out", type=FILE, default="starters.npz", show_default=True)
@click.option("-k", "--starters", "count", type=click.IntRange(1, 50), default=5, show_default=True)
@click.option(
    "--method", type=click.Choice(["kmedoids", "kmeans"]), default="kmedoids", show_default=True
)
@seed_flag
@click.option("--replace", is_flag=True, help="Write over the file if it exists.")
@json_flag
@message_flags
def fit(
    log: Path, out: Path, count: int, method: str, seed: int, replace: bool, as_json: bool
) -> None:
    """Turn per-user dialogue logs into starter policies and a picture of the clusters."""
    from gpdial.adaptation.records import read_logs
    from gpdial.adaptation.starters import fit_starters, save_starters
    from gpdial.experiment.reporting.pictures import draw_clusters

    if out.exists() and not replace:
        raise InputError(f"{out} exists. Choose another --out, or pass --replace.")
    logs = read_logs(log)
    starters = fit_starters(logs, count, method, seed)
    save_starters(starters, logs, out)
    picture = out.with_name(f"{out.stem}-clusters.png")
    draw_clusters(starters.positions, starters.labels, picture)
    labels = starters.labels.tolist()
    if as_json:
        click.echo(
            json.dumps({"starters": len(starters.policies), "users": dict(zip(logs.users, labels))})
        )
    else:
        print_table(
            ["starter", "users"], [[str(n), str(labels.count(n))] for n in sorted(set(labels))]
        )
    say("Starters: %s\nPicture: %s", out, picture)


@adapt.command()
@click.option("--user", default="player", show_default=True, help="The name in the log.")
@click.option("--games", type=click.IntRange(1), default=20, show_default=True)
@click.option(
    "--log", type=FILE, default="people.jsonl", show_default=True, help="Games are added to it."
)
@click.option("--seed", type=int)
@message_flags
def play(user: str, games: int, log: Path, seed: int | None) -> None:
    """Negotiate a day with the system, so that a model can learn to play as you do."""
    from gpdial.support.files import read_text, write_text
    from gpdial.tasks.negotiation.game import negotiate
    from gpdial.tasks.negotiation.people import Person
    from gpdial.tasks.negotiation.study import learn_user
    from gpdial.tasks.negotiation.users import Deterministic

    rng = Random(secrets.randbits(32) if seed is None else seed)
    weights, person = learn_user(Deterministic(share=0.5), rng).fit.weights.tolist(), Person(_ask)
    click.echo("Agree on a day that costs you little, quickly. The system may mishear you.")
    for game in range(1, games + 1):
        click.secho(f"\nGame {game} of {games}", bold=True)
        try:
            steps, score = negotiate(weights, 0.0, person, rng)
        except EOFError:
            break
        click.echo(
            f"{'Agreed' if steps[-1][2] > 0 else 'No agreement'}. Together you scored {score:.2f}."
        )
        earlier = read_text(log).rstrip("\n") + "\n" if log.exists() else ""
        write_text(log, earlier + person.take_record(user))
    say("To adapt to people like you: pydial adapt benchmark --people %s", log)


def _ask(costs: list[float], offer: int | None) -> int:
    from gpdial.tasks.negotiation.game import ACCEPTS, ASKS_REPEAT, HANGS_UP

    replies = {str(slot + 1): slot for slot in range(len(DAYS))}
    if offer is None:
        click.echo(
            "  ".join(f"{n} {day} costs {cost:.2f}" for n, day, cost in zip(replies, DAYS, costs))
        )
        question = "Offer 1 to 4"
    else:
        replies |= {"a": ACCEPTS, "r": ASKS_REPEAT, "q": HANGS_UP}
        question = f"It offers {DAYS[offer]}. a accepts, 1 to 4 counters, r asks again, q hangs up"
    while (typed := input(f"{question} > ").strip().lower()) not in replies:
        click.echo(f"Type one of {', '.join(replies)}.")
    return replies[typed]
