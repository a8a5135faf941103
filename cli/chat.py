"""`pydial chat`."""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from gpdial.support.errors import InputError

from .arguments import config_flags
from .display import print_table, printable, say
from .lines import input_lines, json_object
from .sources import deploy, deployment_flags, option_flags, store_flag

if TYPE_CHECKING:
    from gpdial.conversation.dialogue import Dialogue
    from gpdial.conversation.reply import Reply
    from gpdial.experiment.deployment import Deployment

BAR_WIDTH = 20


@click.command()
@deployment_flags
@option_flags("trainerrorrate", "trainsourceiteration")
@click.option(
    "--show",
    "--debug",
    "details",
    is_flag=True,
    help="Show the belief, and each action's mean and deviation.",
)
@store_flag("Bookings go beside it, as they do for serve.")
@config_flags
def chat(learn: bool, details: bool, as_json: bool, **source: Any) -> None:
    """Talk to a policy. Type words, or acts such as inform(food=thai); Ctrl-D ends."""
    _Chat(deploy(learn=learn, **source), learn, details, as_json).run()


class _Chat:
    def __init__(self, deployment: "Deployment", learn: bool, details: bool, as_json: bool) -> None:
        from gpdial.experiment.runs.logs import Log

        self._deployment, self._learn = deployment, learn
        self._details, self._as_json = details, as_json
        self._person = sys.stdin.isatty() and not as_json
        self._lines = self._read_lines()
        self._opened = 0
        path = deployment.files.log(f"{deployment.experiment.config.run.source_iteration}.chat")
        self._log = Log(path, "dial", "chat", keep=path.stat().st_size if path.is_file() else 0)

    def run(self) -> None:
        self._deployment.bot.warm_up(self._details)
        gc.freeze()  # or a collection would now and then walk the whole domain
        dialogue = self._open()
        for line in self._lines:
            try:
                message = json_object(line) if line.startswith("{") else {"text": line}
                if message.get("restart") or dialogue.over:
                    dialogue = self._open()
                if not message.get("restart"):
                    self._answer(dialogue, message)
            except InputError as error:
                if not self._person:
                    raise
                click.echo(f"Error: {error}", err=True)
            if dialogue.over and self._learn and not dialogue.closed:
                # A program's lines must not depend on whether it happens to be asked.
                asked = dialogue.wants_rating or not self._person
                self._learn_from(dialogue, self._ask_outcome() if asked else None)
            if dialogue.over and self._person:
                break
        say("Transcript: %s", self._log.path)

    def _open(self) -> "Dialogue":
        self._opened += 1
        dialogue = self._deployment.bot.open(
            self._deployment.experiment.seed + self._opened, self._learn
        )
        self._show(dialogue.greeting)
        return dialogue

    def _answer(self, dialogue: "Dialogue", message: dict[str, Any]) -> None:
        if "nbest" in message:
            reply = dialogue.hear(message["nbest"], message.get("domain"))
        elif isinstance(message.get("text"), str):
            reply = dialogue.say(message["text"])
        else:
            raise InputError('A JSON line must have "text", "nbest" or "restart".')
        heard = ", ".join(f"{act} {confidence:.2f}" for act, confidence in reply.heard)
        self._log.turns([f"| Typed > {message.get('text', '')!r}", f"| User > {heard}"])
        self._show(reply)

    def _ask_outcome(self) -> bool | None:
        click.echo("Did you get what you wanted? (yes, no or skip)", err=True)
        answers = {"y": True, "yes": True, "n": False, "no": False, "skip": None}
        for line in self._lines:
            success = (
                json_object(line).get("success", "")
                if line.startswith("{")
                else answers.get(line.lower().strip(".!"), "")
            )
            if isinstance(success, bool | None):
                return success
            click.echo("Please answer yes, no or skip.", err=True)
        return None

    def _learn_from(self, dialogue: "Dialogue", rating: bool | None) -> None:
        deployment, verdict = self._deployment, dialogue.verdict.success
        reward = dialogue.end(rating)
        success = verdict > 0.5 if rating is None else rating
        self._log.turns([f"rew = {reward:g}, suc = {success:d}, turn = {dialogue.turns}"])
        self._log.flush()
        deployment.trained += 1
        paths = deployment.save(deployment.snapshot())
        say("Learnt from it, and saved %s.", ", ".join(map(str, paths)))

    def _show(self, reply: "Reply") -> None:
        self._log.turns([f"| Sys > {reply.act}", f"| Prompt > {reply.text!r}"])
        self._log.flush()
        if self._as_json:
            click.echo(json.dumps(reply.as_dict(self._details)))
            return
        if self._details and reply.belief:
            _print_details(reply.as_dict(details=True))
        click.echo(f"{click.style('Prompt >', fg='cyan', bold=True)} {printable(reply.text)}")

    def _read_lines(self) -> Iterator[str]:
        if not self._person:
            yield from input_lines()
            return
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` line editing and history)
        while True:
            try:
                if line := input("User   > ").strip():
                    yield line
            except EOFError:
                click.echo()
                return


def _print_details(shown: dict[str, Any]) -> None:
    click.secho(f"  heard {', '.join(f'{act} {p:.2f}' for act, p in shown['heard'])}", dim=True)
    beliefs = [
        [slot, value, "█" * round(BAR_WIDTH * p), f"{p:.2f}"]
        for slot, values in shown["belief"].items()
        for value, p in values.items()
    ]
    beliefs += [[slot, f"not {value}", "", ""] for slot, value in shown["excluded"]]
    if beliefs:
        print_table(["slot", "value", "belief", ""], beliefs, words=3)
    ranked = sorted(shown["estimates"].items(), key=lambda item: -item[1]["mean"])
    rows = [
        [
            f"{name} ←" if name == shown["action"] else name,
            f"{x['mean']:.2f}",
            f"{x['deviation']:.2f}",
        ]
        for name, x in ranked
    ]
    if rows:
        print_table(["action", "mean", "deviation"], rows)
    click.secho(f"  says {shown['system_act']}", dim=True)
