"""Why the policy did what it did in a turn of a stored dialogue."""

from typing import Any

from gpdial.conversation.topic import BY_RULE
from gpdial.experiment.deployment import Deployment
from gpdial.policy.gp_policy import GPPolicy
from gpdial.support.errors import InputError

from .store.dialogues import Store
from .store.versions import Versions


def explain_turn(deployment: Deployment, store: Store, name: str, number: int) -> dict[str, Any]:
    turns = {x.number: x for x in store.transcript(name)}
    if number not in turns:
        held = f"It has {max(turns)} turns." if turns else "See pydial report --search ''."
        raise InputError(f"No turn {number} of a dialogue {name} is kept. {held}")
    if store.row(name).user:
        raise InputError(
            "That dialogue was decided by its user's own policy, which has no versions."
        )
    turn, versions = turns[number], Versions(store.database)
    whose = "the policy in today's files"
    if turn.version and (snapshot := versions.snapshot(turn.version)):
        deployment.restore(snapshot)
        whose = f"version {turn.version}"
    elif turn.version:
        whose += f", as version {turn.version} is no longer kept"
    said = {
        key: getattr(turn, key) for key in ("user", "system", "action", "probability", "version")
    }
    said |= {"worth": {}, "rival": None, "reasons": []}
    step = deployment.bot.resume(store.states([name])[name]).step_at(number)
    if not step or not step.move.action or step.move.action == BY_RULE:
        if turn.action:
            raise InputError("The customer started over, so that turn's belief is not kept.")
        return said | {"summary": "No learnt choice was made in this turn."}
    policy, action = deployment.bot.pipelines[step.domain].policy, step.move.action
    if not isinstance(policy, GPPolicy):
        raise InputError("That turn was decided by rules or a committee, which give no reasons.")
    worth, rival, reasons = policy.reasons(step.belief, action)
    summary = f"{action} was the only action allowed."
    if rival:
        lead = worth[action] - worth[rival]
        summary = f"Under {whose}, {action} is worth {abs(lead):.2f} "
        summary += f"more than {rival}." if lead >= 0 else f"less than {rival}."
        if lead < 0 and (turn.probability or 1) < 1:
            summary += (
                f" It was exploring, and took it with a probability of {turn.probability:.2f}."
            )
    found = {"action": action, "worth": worth, "rival": rival, "summary": summary}
    return said | found | {"reasons": [x._asdict() for x in reasons]}
