"""`pydial parse`."""

import json
from pathlib import Path

import click

from gpdial.support.errors import InputError

from .arguments import message_flags, overrides_flag, root_flag
from .lines import input_lines, json_object


@click.command()
@click.option("--domain", required=True)
@root_flag
@overrides_flag
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
@message_flags
def parse(domain: str, root: Path | None, overrides: tuple[str, ...]) -> None:
    """Turn utterances into scored acts.

    Each line in is plain text or {"system_act", "text"}.
    Each line out is {"acts": [[act, confidence], ...]}.
    """
    from gpdial.dialogue.acts import parse_act
    from gpdial.experiment.configuration.experiment import Experiment
    from gpdial.experiment.deployment import domains_config

    parser = Experiment(domains_config([domain], root, overrides)).parser(domain)
    for line in input_lines():
        message = json_object(line) if line.startswith("{") else {"text": line}
        text, question = message.get("text"), message.get("system_act") or "hello()"
        if not isinstance(text, str) or not isinstance(question, str):
            raise InputError(f'"text" and "system_act" must be strings: {line[:80]}')
        acts = [
            [str(act), confidence] for act, confidence in parser.parse(text, parse_act(question))
        ]
        click.echo(json.dumps({"acts": acts}))
