"""Prometheus's metrics. Each worker adds its counts to the store's, so any can answer for all."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

import sqlalchemy as sa
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from gpdial.support.sql import Conflict, Database

from .store.dialogues import Store
from .store.tables import counters
from .store.versions import Versions

BOUNDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5)  # seconds
_BUCKETS = (*map(str, BOUNDS), "+Inf")
_COUNTED = {"dialogues": "Dialogues started", "turns": "Turns taken", "bookings": "Bookings made"}
_ADD = counters.update().where(counters.c.name == sa.bindparam("counter"))
_ADD = _ADD.values(value=counters.c.value + sa.bindparam("more"))


def count_wait(counts: Counter[str], seconds: float) -> None:
    counts[_BUCKETS[bisect_left(BOUNDS, seconds)]] += 1
    counts["microseconds"] += round(1e6 * seconds)


def store_counts(counts: Counter[str], database: Database) -> None:
    if not counts:
        return
    # If another worker adds the same counter just now, these wait for the next time.
    with suppress(Conflict):
        with database.writing() as connection:
            for name, more in sorted(counts.items()):
                if not connection.execute(_ADD, {"counter": name, "more": more}).rowcount:
                    connection.execute(counters.insert(), {"name": name, "value": more})
        counts.clear()


class Metrics(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        store = self._store
        totals = Counter({x.name: x.value for x in store.database.rows(counters.select())})
        for name, meaning in _COUNTED.items():
            yield CounterMetricFamily(f"gpdial_{name}", meaning, totals[name])
        outcomes = CounterMetricFamily("gpdial_outcomes", "Outcomes sent", labels=["rating"])
        for rating in ("success", "failure", "none"):
            outcomes.add_metric([rating], totals[rating])
        yield outcomes
        yield HistogramMetricFamily(
            "gpdial_turn_seconds",
            "The time that a turn took",
            list(zip(_BUCKETS, accumulate(totals[x] for x in _BUCKETS))),
            totals["microseconds"] / 1e6,
        )
        yield GaugeMetricFamily("gpdial_open_dialogues", "Dialogues open now", store.open_count())
        if version := Versions(store.database).serving():
            yield GaugeMetricFamily("gpdial_policy_version", "The one that serves", version.number)
