"""Abstract slot names, under which domains can share what they learn (Gasic et al. 2015)."""

from collections import Counter
from pathlib import Path

from gpdial.support.errors import InputError
from gpdial.support.files import read_json
from gpdial.support.sampling import entropy

from .domain import UNKNOWN, Domain
from .table import NAME


def derive_aliases(domain: Domain) -> dict[str, str]:
    """`slot00`... for constraint slots and `infoslot00`... for others, by entropy per value."""

    def entropy_per_value(slot: str) -> float:
        counts = Counter(entity[slot] for entity in domain.entities if entity[slot] != UNKNOWN)
        return entropy(counts) / max(1, len(counts))

    others = {*domain.requestable, *domain.values} - {NAME, *domain.constraint_slots}
    aliases = {NAME: NAME}
    for prefix, slots in (("slot", domain.constraint_slots), ("infoslot", sorted(others))):
        ranked = sorted(slots, key=entropy_per_value, reverse=True)
        aliases |= {slot: f"{prefix}{rank:02}" for rank, slot in enumerate(ranked)}
    return aliases


def read_aliases(path: Path, domain: Domain) -> dict[str, str]:
    """The `real2abstract` table of one of PyDial's slot abstraction files."""
    content = read_json(path)
    table = content.get("real2abstract") if isinstance(content, dict) else None
    if not isinstance(table, dict) or not all(isinstance(alias, str) for alias in table.values()):
        raise InputError(f'{path}: "real2abstract" must map each slot to its abstract name.')
    if missing := [slot for slot in domain.constraint_slots if slot not in table]:
        raise InputError(f"{path} has no abstract name for {missing[0]}, a slot of {domain.name}.")
    aliases = {slot: table.get(slot, slot) for slot in (*domain.requestable, *domain.values)}
    alias, uses = Counter(aliases.values()).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{path} gives the abstract name {alias} to {uses} slots.")
    return aliases
