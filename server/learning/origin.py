"""Telling whether a server's policy is one of the store's versions, or a new start."""

from contextlib import suppress

from gpdial.experiment.deployment import Deployment
from gpdial.server.store.dialogues import Store
from gpdial.server.store.versions import START, Versions, digest_of
from gpdial.support.sql import Conflict


def settle_origin(deployment: Deployment, store: Store, learning: bool) -> str:
    """The digest by which workers know to follow the store's versions.

    A server that learns makes an unknown policy the start of a new line of versions. So it does
    with an iteration that is asked for by number, unless the present line began that way.
    """
    experiment, versions = deployment.experiment, Versions(store.database)
    asked = experiment.config.run.source_iteration
    files = [path.read_bytes() for path in experiment.loaded]
    kinds = {name: experiment.choice(name).type for name in experiment.domains}
    origin = digest_of([*files, repr((kinds, asked)).encode()] if asked or not files else files)
    if not learning:
        return "" if asked else origin
    while True:
        last = versions.last()
        if last and (versions.start().digest == origin if asked else versions.knows(origin)):
            return origin
        # A store from before there were versions has only the policy's own note to go by.
        fresh = not last and not asked
        learnt_to = deployment.outcomes_learnt(store.id) if fresh else versions.last_outcome()
        with suppress(Conflict):
            versions.add(
                last,
                deployment.snapshot(),
                kind=START,
                digest=origin,
                dialogues=deployment.trained,
                learnt_to=learnt_to,
                reason=", ".join(path.name for path in experiment.loaded)
                or "As configured, with no saved file.",
            )
