"""All that a server is started with. Each of its processes is given the same."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from gpdial.conversation.booking.entries import Booking
from gpdial.experiment.configuration.config import Config
from gpdial.support.places import Place
from gpdial.support.settings import Count, Settings, real


@dataclass(frozen=True)
class Limits(Settings):
    idle_seconds: Annotated[float, real(0.1, math.inf)] = 3600
    open_dialogues: Count = 10_000
    keep_days: Annotated[float, real(0)] = 30


@dataclass(frozen=True)
class Setup:
    config: Config
    seed: int | None
    store: Place
    ledger: Place
    backend: Callable[[Booking], Any] | None = None
    starters: Path | None = None
    limits: Limits = Limits()
    learning: bool = False
    gated: bool = True
    # The digest of the policy that it was started with. If the store knows that one, the store's
    # latest version serves in its place.
    origin: str = ""
    mcp: bool = False  # whether it has tools for agents too
