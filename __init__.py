"""Dialogue policies learnt with Gaussian processes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .dialogue.acts import Act as Act
    from .dialogue.acts import parse_act as parse_act
    from .dialogue.belief import Belief as Belief
    from .errors import InputError as InputError
    from .ontology.reader import load_domain as load_domain
    from .policy.base import Decision as Decision
    from .policy.base import Episode as Episode
    from .policy.base import Policy as Policy
    from .policy.committee import CommitteeMember as CommitteeMember
    from .policy.committee import PolicyCommittee as PolicyCommittee
    from .policy.gp_policy import GPPolicy as GPPolicy
    from .policy.gp_settings import GPSettings as GPSettings
    from .policy.hdc import HDCPolicy as HDCPolicy

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {
    "Act": "dialogue.acts",
    "Belief": "dialogue.belief",
    "CommitteeMember": "policy.committee",
    "Decision": "policy.base",
    "Episode": "policy.base",
    "GPPolicy": "policy.gp_policy",
    "GPSettings": "policy.gp_settings",
    "HDCPolicy": "policy.hdc",
    "InputError": "errors",
    "Policy": "policy.base",
    "PolicyCommittee": "policy.committee",
    "load_domain": "ontology.reader",
    "parse_act": "dialogue.acts",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
