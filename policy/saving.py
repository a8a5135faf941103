"""Saving a policy, and loading it only where it fits."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gpdial.dialogue.actions.summary import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.support.archive import SUFFIX, read_about, read_arrays, reporting_damage, write_archive
from gpdial.support.errors import InputError

from .base import Policy
from .gp_policy import GPPolicy
from .gp_settings import GPSettings
from .pydial_format.reader import DICTIONARY, PARAMETERS, restore_from_pydial

# What gives a posterior its meaning, under the names that a config has for it.
_DEFINING = {
    "kernel": "gppolicy.kernel",
    "action_kernel": "gppolicy.actionkerneltype",
    "theta": "gppolicy.thetafile",
    "word_length_scale": "gppolicy.distlength",
}


def policy_type(policy: Policy) -> str:
    kind = type(policy)
    return "gp" if kind is GPPolicy else f"{kind.__module__}.{kind.__qualname__}"


def save_policy(policy: Policy, path: str | Path, **more: Any) -> None:
    """Write the file atomically. `more` goes into its JSON note."""
    about = {
        "type": policy_type(policy),
        "domain": policy.domain.name,
        "fingerprint": policy.domain.fingerprint,
        "dialogues": policy.trained_dialogues,
        "summary": asdict(policy.actions.settings),
        "settings": asdict(policy.settings) if isinstance(policy, GPPolicy) else {},
    }
    write_archive(Path(path), "policy", about | more, policy.arrays())


def load_policy(path: str | Path, domain: Domain) -> GPPolicy:
    """A GP policy with the settings that it was saved with. PyDial's `.dct` files load too."""
    found = existing_policy(Path(path))
    if found is None:
        raise InputError(f"There is no policy {path}.")
    with reporting_damage(found):
        summary = {} if found.suffix == DICTIONARY else read_about(found, "policy")["summary"]
        policy = GPPolicy(domain, SummarySettings(**summary), saved_settings(found))
    restore_policy(policy, found)
    return policy


def existing_policy(path: Path) -> Path | None:
    """The file of ours, or else of PyDial's, that a name with or without its ending means."""
    name = re.sub(r"\.(npz|dct|prm)$", "", path.name)
    endings = (DICTIONARY,) if path.suffix in (DICTIONARY, PARAMETERS) else (SUFFIX, DICTIONARY, "")
    return next(
        (file for ending in endings if (file := path.parent / (name + ending)).is_file()), None
    )


def saved_settings(path: Path) -> GPSettings:
    if path.suffix == DICTIONARY:
        return GPSettings(scale=3)
    about = read_about(path, "policy")
    with reporting_damage(path):
        if about["type"] != "gp":
            raise InputError(
                f"{path} holds a {about['type']}: add --set policy.policytype={about['type']}."
            )
        settings = about["settings"]
        return GPSettings(**settings | {"theta": tuple(settings["theta"])})


def restore_policy(policy: Policy, path: Path, any_domain: bool = False) -> int:
    """Load a file into `policy`, and say how many dialogues it was trained on."""
    if path.suffix == DICTIONARY:
        if not isinstance(policy, GPPolicy):
            raise InputError(f"{path} is a GP policy of PyDial's. Add --set policy.policytype=gp.")
        restore_from_pydial(policy, path)
        return 0  # its files do not say
    about = read_about(path, "policy")
    with reporting_damage(path):
        if about["type"] != policy_type(policy):
            raise InputError(
                f"{path} was trained with policytype = {about['type']}, not {policy_type(policy)}. "
                f"Add --set policy.policytype={about['type']}."
            )
        if isinstance(policy, GPPolicy):
            saved = saved_settings(path)
            _check_kernel(policy.settings, saved, path)
            any_domain = any_domain or bool(saved.aliases and about["domain"] != policy.domain.name)
        if not any_domain:
            _check_domain(policy, about, path)
        policy.restore(read_arrays(path))
        policy.trained_dialogues = int(about["dialogues"])
    return policy.trained_dialogues


def _check_kernel(wanted: GPSettings, saved: GPSettings, path: Path) -> None:
    for field, option in _DEFINING.items():
        if getattr(saved, field) != getattr(wanted, field):
            raise InputError(
                f"{path} was trained with {getattr(saved, field)} for {option}, and the config "
                f"has {getattr(wanted, field)}. Make them agree, with --set {option}=..."
            )
    if bool(saved.aliases) != bool(wanted.aliases) and saved.kernel != "structured":
        mend = "unabstractslots=True" if saved.aliases else "abstractslots=False"
        raise InputError(
            f"{path} was trained {'with' if saved.aliases else 'without'} abstract slots, unlike "
            f"this policy. Add --set gppolicy.{mend}."
        )


def _check_domain(policy: Policy, about: dict[str, Any], path: Path) -> None:
    domain = policy.domain
    if about["fingerprint"] != domain.fingerprint:
        trained_on = about["domain"]
        if trained_on == domain.name:
            raise InputError(
                f"{path} was trained on another version of {domain.name}: its slots, values or "
                "rows have changed. Train again, or restore the domain."
            )
        raise InputError(f"{path} was trained on {trained_on}, not on {domain.name}.")
    if about["summary"]["use_confreq"] != policy.actions.settings.use_confreq:
        raise InputError(
            f"{path} has other actions than this policy. "
            f"Add --set policy.useconfreq={about['summary']['use_confreq']}."
        )
