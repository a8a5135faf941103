"""What a worker does between requests: tidying, forgetting, and taking up a new edition."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from gpdial.support.errors import Unavailable

from .forgetting import Forgetter
from .metrics import store_counts
from .service import Service

CHORE_SECONDS = 1

log = logging.getLogger(__name__)


@asynccontextmanager
async def doing_chores(service: Service, forgetter: Forgetter) -> AsyncIterator[None]:
    chores = asyncio.create_task(_do_chores(service, forgetter))
    try:
        yield
    finally:
        chores.cancel()
        with suppress(Unavailable):
            store_counts(service.counts, service.store.database)


async def _do_chores(service: Service, forgetter: Forgetter) -> None:
    limits = service.setup.limits
    while True:
        await asyncio.sleep(min(CHORE_SECONDS, limits.idle_seconds))
        try:
            store_counts(service.counts, service.store.database)
            while service.store.tidy(limits.idle_seconds, limits.keep_days):
                await asyncio.sleep(0.05)
            await asyncio.to_thread(forgetter.finish)
            await service.refresh()
        except Unavailable as error:
            log.error("%s", error)
        except Exception:  # the next round may go better, and must come
            log.exception("A chore failed.")
