"""The built-in policies, by their names in a config."""

from gpdial.support.parts import Seam

from .base import Policy
from .catalogue.rules import AlwaysShow, AskFirst
from .generic import generic_policy
from .gp_policy import GPPolicy
from .hdc import HDCPolicy

POLICY_TYPES: Seam[Policy] = Seam(
    Policy,
    {
        "hdc": HDCPolicy,
        "gp": GPPolicy,
        "generic": generic_policy,
        "always-show": AlwaysShow,
        "ask-first": AskFirst,
    },
)
