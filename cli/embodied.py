"""`pydial embodied`."""

from pathlib import Path

import click

from gpdial.support.errors import needs_extra
from gpdial.support.files import read_json

from .arguments import FILE, FOLDER, all_cores_flag, json_flag, message_flags, seed_flag
from .display import print_json, print_scores, progress_bar, say

MOST_FINE_HOUSES = 200  # each has seven times the views, whose features must fit in one file

out_flag = click.option(
    "--out",
    type=FOLDER,
    default="_embodied",
    show_default=True,
    help="The folder for houses, questions and what is trained.",
)


@click.group()
def embodied() -> None:
    """Walk through an unseen house by sight, to answer a question about it."""


@embodied.command()
@click.option("--houses", type=click.IntRange(5, 1500), help="500, or 200 with --fine.")
@click.option("--fine", is_flag=True, help="Steps of a sixth of a metre, in place of a half.")
@click.option("--meshes", type=FOLDER, help="OBJ furniture, in metres with z up, in place of ours.")
@out_flag
@seed_flag
@json_flag
@message_flags
def generate(
    houses: int | None, fine: bool, meshes: Path | None, out: Path, seed: int, as_json: bool
) -> None:
    """Make houses, questions and shortest paths."""
    from gpdial.tasks.embodied import dataset
    from gpdial.tasks.embodied.house import FINE

    houses = houses or (MOST_FINE_HOUSES if fine else 500)
    if fine and houses > MOST_FINE_HOUSES:
        raise click.UsageError(f"--fine has a limit of {MOST_FINE_HOUSES} houses.")
    with progress_bar("Building", houses) as advance:
        sizes = dataset.generate(out, houses, seed, meshes, advance, FINE if fine else 1)
    if as_json:
        print_json(None, questions=sizes)
    else:
        counts = ", ".join(f"{count:,} {split}" for split, count in sizes.items())
        click.echo(f"Questions in {out / 'eqa.json'}: {counts}.")


@embodied.command()
@click.option(
    "--effort",
    type=click.FloatRange(0.001, 100),
    default=1.0,
    show_default=True,
    help="Scales the number of steps in every stage.",
)
@out_flag
@seed_flag
@all_cores_flag
@message_flags
def train(effort: float, out: Path, seed: int, workers: int) -> None:
    """Train vision, the answerer and the navigators. A stopped run goes on."""
    with needs_extra("embodied"):
        from gpdial.tasks.embodied import study

    study.train(out, seed, effort, progress_bar, workers)


@embodied.command()
@click.option("--split", type=click.Choice(["test", "val"]), default="test", show_default=True)
@out_flag
@all_cores_flag
@json_flag
@message_flags
def evaluate(split: str, out: Path, workers: int, as_json: bool) -> None:
    """Score every agent in unseen houses. Distances are in acts."""
    with needs_extra("embodied"):
        from gpdial.tasks.embodied.scoring import score
        from gpdial.tasks.embodied.study import Run

    runs = Run.every_seed(out, progress_bar, workers)
    print_scores([dict(score(run, split)) for run in runs], as_json)


@embodied.command()
@click.argument("question")
@click.option("--flat", type=FILE, help="Your own, in JSON.")
@click.option(
    "--away",
    type=click.IntRange(0),
    default=6,
    show_default=True,
    help="How many acts from the thing it starts.",
)
@out_flag
@seed_flag
@json_flag
@message_flags
def ask(question: str, flat: Path | None, away: int, out: Path, seed: int, as_json: bool) -> None:
    """Send the agent to answer, and draw what it saw and where it went."""
    with needs_extra("embodied"):
        from gpdial.tasks.embodied import asking
        from gpdial.tasks.embodied.house import house_from
        from gpdial.tasks.embodied.pictures import draw_film, draw_map
        from gpdial.tasks.embodied.study import Run

    run = Run.every_seed(out, progress_bar)[0]
    house = house_from(read_json(flat), run.dataset.kinds, str(flat)) if flat else None
    outing = asking.ask(run, question, house, away, seed)
    film, route = out / "walk.gif", out / "route.png"
    draw_film(outing, run.kinds, film)
    draw_map(outing, route)
    answer, truth = outing.answer, outing.question.answer
    if as_json:
        print_json(
            None, answer=answer, confidence=outing.confidence, truth=truth, route=outing.route
        )
    else:
        click.echo(answer)
    verdict = "That is right" if answer == truth else f"The right answer is {truth}"
    say("It is %.0f%% sure. %s. See %s and %s.", 100 * outing.confidence, verdict, film, route)
