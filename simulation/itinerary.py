"""Which domains a simulated dialogue goes through."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Annotated

from gpdial.support.settings import Count, Probability, Settings, one_of

SAMPLINGS = ("random", "roundrobin")


@dataclass(frozen=True)
class ItinerarySettings(Settings):
    sampling: Annotated[str, one_of(SAMPLINGS)] = "random"
    min_domains: Count = 1
    max_domains: Count = 3
    include_chance: Probability = 0.6
    # With conditional goals: the groups that a domain may share a dialogue with, one at a time.
    partners: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)

    def conflict(self) -> str | None:
        return (
            "`min_domains` is above `max_domains`." if self.min_domains > self.max_domains else None
        )


def draw_itinerary(
    domains: Sequence[str], settings: ItinerarySettings, stream: str, index: int
) -> Sequence[str]:
    """The domains of dialogue number `index` in the named stream, in order."""
    if len(domains) == 1:
        return domains
    if settings.sampling == "roundrobin":
        lap, place = divmod(index, len(domains))
        return [Random(f"{stream} lap {lap}").sample(domains, len(domains))[place]]
    rng = Random(f"{stream} domains {index}")
    root, *others = rng.sample(domains, len(domains))
    if root in settings.partners:
        group = rng.choice(settings.partners[root])
        others = [domain for domain in others if domain in group]
    chosen = [root]
    for domain in others:
        if len(chosen) < settings.max_domains and (
            len(chosen) < settings.min_domains or rng.random() < settings.include_chance
        ):
            chosen.append(domain)
    rng.shuffle(chosen)
    return chosen
