"""The entry point. Commands import what they need when they run, so that help is instant."""

import gc
import io
import os
import sys

import click

from gpdial import __version__
from gpdial.support.errors import InputError

from .adapt import adapt
from .benchmark import benchmark
from .bookings import bookings
from .chat import chat
from .compare import compare
from .domain import domain
from .embodied import embodied
from .inspect import inspect
from .mcp import mcp
from .parse import parse
from .plot import plot
from .policy import policy
from .report import report
from .serve import serve
from .simulate import simulate
from .test import test
from .train import train
from .visual import visual


@click.group(
    commands=[
        train,
        test,
        simulate,
        plot,
        benchmark,
        compare,
        inspect,
        chat,
        parse,
        domain,
        serve,
        mcp,
        report,
        policy,
        bookings,
        adapt,
        visual,
        embodied,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
    invoke_without_command=True,
)
@click.version_option(__version__, prog_name="gpdial")
@click.pass_context
def pydial(context: click.Context) -> None:
    """Learn dialogue policies with Gaussian processes, from PyDial's .cfg files.

    \b
    To begin:
      pydial chat --domain DemoRestaurants
      pydial train config/Tut-gp-Restaurants.cfg
      pydial test config/Tut-gp-Restaurants.cfg 5
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@pydial.command("help")
@click.pass_context
def show_help(context: click.Context) -> None:
    """Show this overview."""
    click.echo(context.find_root().get_help())


def main() -> None:
    # The matrices are small, and a pool of BLAS threads only costs time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    gc.set_threshold(50_000)  # dialogues make many short-lived tuples, and no cycles
    try:
        pydial(prog_name="pydial", standalone_mode=False)
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
