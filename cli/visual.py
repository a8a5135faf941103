"""`pydial visual`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from gpdial.support.errors import needs_extra

from .arguments import FILE, FOLDER, json_flag, message_flags, port_flag, seed_flag, together
from .display import print_json, print_scores, print_table, progress_bar, say

if TYPE_CHECKING:
    from gpdial.server.photos.views import Game
    from gpdial.tasks.visual.index import Index

LEARNERS = ["dqn", "drrn", "adaptation", "shaping", "gp-top", "gp"]

index_flags: Callable[[Any], Any] = together(
    click.argument("folder", required=False, type=click.Path(path_type=Path)),
    click.option("--table", type=FILE, help="A product table, whose columns become questions."),
    click.option(
        "--out",
        type=FOLDER,
        default="_visual",
        show_default=True,
        help="The folder for the cache, the questions and what is trained.",
    ),
    click.option("--encoder", help="A SigLIP model's name on Hugging Face, or its folder."),
    click.option(
        "--witness", "vqa_model", help="The same for a BLIP model that answers questions."
    ),
    message_flags,
)
system_flag = click.option(
    "--system",
    type=click.Choice(["finder", "bots"]),
    default="finder",
    show_default=True,
    help="The hierarchical photo finder, or Q-BOT and A-BOT.",
)


@click.group()
def visual() -> None:
    """Find the photo that someone has in mind. With no FOLDER, drawn shapes stand in."""


def open_index(folder: Path | None, out: Path, **given: Any) -> "Index":
    with needs_extra("visual"):
        from gpdial.tasks.visual.index import Index, Sources
        from gpdial.tasks.visual.shapes import draw_shapes

    chosen = {name: value for name, value in given.items() if value}
    return Index(
        Sources(folder or draw_shapes(out / "drawn" / "shapes"), out, **chosen), progress_bar
    )


@visual.command("index")
@index_flags
@json_flag
def index_photos(as_json: bool, **sources: Any) -> None:
    """Encode a folder's photos and questions. Only new ones take time."""
    index = open_index(**sources)
    from gpdial.tasks.visual.embedding import Embedding

    Embedding(index)
    photos, questions = len(index.paths), len(index.questions)
    if as_json:
        print_json(None, photos=photos, questions=questions, skipped=list(map(str, index.skipped)))
    else:
        click.echo(f"Photos: {photos:,}. Skipped: {len(index.skipped)}. Questions: {questions}.")
    say("You can edit the questions in %s.", index.bank_file)


@visual.command()
@index_flags
@system_flag
@seed_flag
@click.option("--steps", type=click.IntRange(1), help="For each network: 400, or 800 for bots.")
@click.option(
    "--policy",
    "policies",
    type=click.Choice(LEARNERS),
    multiple=True,
    default=LEARNERS,
    help="Finder: which policies. Repeatable; all by default.",
)
@click.option(
    "--witnessed",
    "answered",
    type=click.IntRange(0, 5000),
    default=300,
    show_default=True,
    help="Finder: how many training photos BLIP answers about. 0 needs no BLIP.",
)
@click.option(
    "--penalty",
    type=click.FloatRange(0, 100),
    default=0.007,
    show_default=True,
    help="Bots: the weight of the smooth-L1 penalty.",
)
@click.option(
    "--repeat-penalty",
    type=click.FloatRange(0, 100),
    default=1.0,
    show_default=True,
    help="Bots: the weight of the penalty on asking again.",
)
@click.option("--dialogues", type=FILE, help="Bots: VisDial JSON, in place of made dialogues.")
def train(
    system: str,
    seed: int,
    steps: int | None,
    policies: tuple[str, ...],
    answered: int,
    penalty: float,
    repeat_penalty: float,
    dialogues: Path | None,
    **sources: Any,
) -> None:
    """Train one system with one seed. A stopped run goes on."""
    if dialogues and system != "bots":
        raise click.UsageError("--dialogues needs --system bots.")
    index = open_index(**sources)
    from gpdial.tasks.visual.bots.losses import Penalties
    from gpdial.tasks.visual.bots.study import train_bots
    from gpdial.tasks.visual.finder.study import train_finder

    if system == "finder":
        train_finder(index, seed, policies, answered, steps or 400)
    else:
        train_bots(index, seed, steps or 800, Penalties(penalty, repeat_penalty), dialogues)


@visual.command()
@index_flags
@system_flag
@click.option("--games", type=click.IntRange(1, 10**5), default=2000, show_default=True)
@json_flag
def evaluate(system: str, games: int, as_json: bool, **sources: Any) -> None:
    """Score every trained seed on the held-out photos."""
    index = open_index(**sources)
    from gpdial.tasks.visual.bots.study import Bots
    from gpdial.tasks.visual.finder.study import score_finder
    from gpdial.tasks.visual.runs import trained_runs

    finder = system == "finder"
    seeds = [
        dict(score_finder(index, run_folder, games) if finder else Bots(index, run_folder).score())
        for run_folder in trained_runs(index, system)
    ]
    print_scores(seeds, as_json, across=not finder)


@visual.command()
@index_flags
@click.option(
    "--policy",
    type=click.Choice(["greedy", *LEARNERS]),
    help="gp once it is trained, and greedy before.",
)
@port_flag
def find(policy: str | None, port: int, **sources: Any) -> None:
    """Serve a page that finds your photo by asking about it. It needs no training."""
    index = open_index(**sources)
    with needs_extra("visual"):
        from gpdial.server.photos.find import FindGame
    from gpdial.tasks.visual.finder.finder import Finder

    finder = Finder(index, policy)
    index.encoder.sentences(["a photo"])  # so that the first description does not wait for it
    say("The policy is %s. Finished games are added to %s.", finder.policy, finder.log)
    _serve(index, partial(FindGame, finder), port)


@visual.command()
@index_flags
@click.option(
    "--partner",
    type=click.Choice(["blip", "supervised", "reinforced"]),
    default="blip",
    show_default=True,
    help="Who answers: BLIP, or a trained A-BOT.",
)
@port_flag
def guesswhich(partner: str, port: int, **sources: Any) -> None:
    """Serve a page on which you question a bot about its secret photo. Ranks are logged."""
    index = open_index(**sources)
    with needs_extra("visual"):
        from gpdial.server.photos.guess import GuessWhichGame
    from gpdial.tasks.visual.guesswhich import GuessWhich, load_partner

    log = index.home / "guesswhich.jsonl"
    new_game = partial(GuessWhich, index, load_partner(index, partner), partner, log, Random())
    say("Finished games are added to %s.", log)
    _serve(index, lambda: GuessWhichGame(index, new_game()), port)


@visual.command()
@seed_flag
@json_flag
@message_flags
def attributes(seed: int, as_json: bool) -> None:
    """Let two bots with no words invent a code for shapes, colours and styles."""
    from gpdial.tasks.visual.bots.attributes import CHANCE, learn_code

    curve = learn_code(seed)
    if as_json:
        print_json({"iteration": at, "won": won} for at, won in enumerate(curve, 1))
        return
    shown = sorted({1, *range(100, len(curve), 100), len(curve)})
    print_table(
        ["Iteration", "Games won %"], [[str(x), f"{100 * curve[x - 1]:.1f}"] for x in shown]
    )
    say("Guessing at random wins %.1f%%.", 100 * CHANCE)


def _serve(index: "Index", new_game: Callable[[], "Game"], port: int) -> None:
    with needs_extra("visual"):
        from gpdial.server.photos.app import make_photo_app
        from gpdial.server.running import announce, listen, run

    app = make_photo_app(index, new_game)
    announce(listener := listen("127.0.0.1", port, None), f"{len(index.paths):,} photos")
    run(app, listener)
