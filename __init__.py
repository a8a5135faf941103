"""Dialogue policies learnt with Gaussian processes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .conversation.bot import Bot as Bot
    from .conversation.bot import BotSettings as BotSettings
    from .conversation.dialogue import Dialogue as Dialogue
    from .conversation.reply import Reply as Reply
    from .conversation.users import Users as Users
    from .dialogue.acts import Act as Act
    from .dialogue.acts import parse_act as parse_act
    from .dialogue.belief import Belief as Belief
    from .errors import InputError as InputError
    from .experiment.api import evaluate as evaluate
    from .experiment.api import train as train
    from .experiment.conformance import check_policy as check_policy
    from .ontology.reader import load_domain as load_domain
    from .policy.base import Decision as Decision
    from .policy.base import Episode as Episode
    from .policy.base import Policy as Policy
    from .policy.committee import CommitteeMember as CommitteeMember
    from .policy.committee import PolicyCommittee as PolicyCommittee
    from .policy.generic import generic_policy as generic_policy
    from .policy.gp_policy import GPPolicy as GPPolicy
    from .policy.gp_settings import GPSettings as GPSettings
    from .policy.hdc import HDCPolicy as HDCPolicy
    from .policy.store import load_policy as load_policy
    from .policy.store import save_policy as save_policy

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {
    "Act": "dialogue.acts",
    "Belief": "dialogue.belief",
    "Bot": "conversation.bot",
    "BotSettings": "conversation.bot",
    "CommitteeMember": "policy.committee",
    "Decision": "policy.base",
    "Dialogue": "conversation.dialogue",
    "Episode": "policy.base",
    "GPPolicy": "policy.gp_policy",
    "GPSettings": "policy.gp_settings",
    "HDCPolicy": "policy.hdc",
    "InputError": "errors",
    "Policy": "policy.base",
    "PolicyCommittee": "policy.committee",
    "Reply": "conversation.reply",
    "Users": "conversation.users",
    "check_policy": "experiment.conformance",
    "evaluate": "experiment.api",
    "generic_policy": "policy.generic",
    "load_domain": "ontology.reader",
    "load_policy": "policy.store",
    "parse_act": "dialogue.acts",
    "save_policy": "policy.store",
    "train": "experiment.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
