"""Saving a policy, and loading it only where it fits."""

import re
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.support.archive import SUFFIX, read_about, read_arrays, reporting_damage, write_archive
from gpdial.support.errors import InputError
from gpdial.support.formats import POLICY
from gpdial.support.parts import Choice, class_path
from gpdial.support.settings import instance

from .base import Policy
from .committee.policy import PolicyCommittee
from .gp_policy import GPPolicy, GPSettings
from .kernels import KERNELS, Kernel
from .learner import EVEN_LEARNER
from .pydial_format.reader import DICTIONARY, PARAMETERS, restore_from_pydial

# What gives a posterior its meaning, under the names that a config has for it.
_DEFINING = {
    "kernel": "gppolicy.kernel",
    "action_kernel": "gppolicy.actionkerneltype",
    "theta": "gppolicy.thetafile",
    "word_length_scale": "gppolicy.distlength",
}


def save_policy(policy: Policy, path: str | Path, **more: Any) -> None:
    """Write the file atomically. `more` goes into its JSON note."""
    if isinstance(policy, PolicyCommittee):
        raise InputError("A committee holds nothing of its own. Save each of its members.")
    about = {
        "type": _type_name(instance(Policy).require("policy", policy)),
        "domain": policy.domain.name,
        "fingerprint": policy.domain.fingerprint,
        "dialogues": policy.trained_dialogues,
        "summary": asdict(policy.actions.settings),
        "settings": {},
    }
    if isinstance(policy, GPPolicy):
        about |= {"settings": _stored(policy), "kernel_parameters": policy.kernel.parameters}
    write_archive(Path(path), POLICY, about | more, policy.arrays())


def load_policy(path: str | Path, domain: Domain, kernel: Choice[Kernel] | None = None) -> GPPolicy:
    """A GP policy with the settings that it was saved with. PyDial's `.dct` files load too.

    A file never causes code to be imported, so a kernel of your own must be given.
    """
    found = existing_policy(Path(path))
    if found is None:
        raise InputError(f"There is no policy {path}.")
    with reporting_damage(found):
        summary = {} if found.suffix == DICTIONARY else read_about(found, POLICY)["summary"]
        policy = GPPolicy(domain, SummarySettings(**summary), saved_settings(found, kernel))
    restore_policy(policy, found)
    return policy


def existing_policy(path: Path) -> Path | None:
    """The file of ours, or else of PyDial's, that a name with or without its ending means."""
    name = re.sub(r"\.(npz|dct|prm)$", "", path.name)
    endings = (DICTIONARY,) if path.suffix in (DICTIONARY, PARAMETERS) else (SUFFIX, DICTIONARY, "")
    return next(
        (file for ending in endings if (file := path.parent / (name + ending)).is_file()), None
    )


def saved_settings(path: Path, kernel: Choice[Kernel] | None = None) -> GPSettings:
    if path.suffix == DICTIONARY:
        return GPSettings(scale=3)
    about = read_about(path, POLICY)
    with reporting_damage(path):
        if about["type"] != "gp":
            raise InputError(
                f"{path} holds a {about['type']}: add --set policy.policytype={about['type']}."
            )
        name = about["settings"]["kernel"]
        if kernel is None and name not in KERNELS.built_in:
            raise InputError(
                f"{path} was trained with the kernel {name}. Give it to load_policy as `kernel`, "
                f"or add --set policy.policytype=gp --set gppolicy.kernel={name}."
            )
        return GPSettings(**{**EVEN_LEARNER, **about["settings"], "kernel": kernel or name})


def restore_policy(policy: Policy, path: Path, any_domain: bool = False) -> int:
    """Load a file into `policy`, and say how many dialogues it was trained on."""
    if path.suffix == DICTIONARY:
        if not isinstance(policy, GPPolicy):
            raise InputError(f"{path} is a GP policy of PyDial's. Add --set policy.policytype=gp.")
        restore_from_pydial(policy, path)
        return 0  # its files do not say
    about = read_about(path, POLICY)
    with reporting_damage(path):
        if about["type"] != _type_name(policy):
            raise InputError(
                f"{path} was trained with policytype = {about['type']}, not {_type_name(policy)}. "
                f"Add --set policy.policytype={about['type']}."
            )
        if isinstance(policy, GPPolicy):
            _check_kernel(policy, about, path)
            abstract = about["settings"]["aliases"] and about["domain"] != policy.domain.name
            any_domain = any_domain or bool(abstract)
        if not any_domain:
            _check_domain(policy, about, path)
        policy.restore(read_arrays(path))
        policy.trained_dialogues = int(about["dialogues"])
    return policy.trained_dialogues


def _type_name(policy: Policy) -> str:
    return "gp" if type(policy) is GPPolicy else class_path(policy)


def _stored(policy: GPPolicy) -> dict[str, Any]:
    """The settings as JSON has them."""
    settings = {field.name: getattr(policy.settings, field.name) for field in fields(GPSettings)}
    return settings | {"kernel": KERNELS.name_of(policy.kernel), "theta": list(settings["theta"])}


def _check_kernel(policy: GPPolicy, about: dict[str, Any], path: Path) -> None:
    saved, wanted = about["settings"], _stored(policy)
    for field, option in _DEFINING.items():
        if saved[field] != wanted[field]:
            raise InputError(
                f"{path} was trained with {saved[field]} for {option}, and the config "
                f"has {wanted[field]}. Make them agree, with --set {option}=..."
            )
    for name, value in about.get("kernel_parameters", {}).items():
        if policy.kernel.parameters.get(name, value) != value:
            raise InputError(
                f"{path} was trained with {name} = {value} in {saved['kernel']}, and here it is "
                f"{policy.kernel.parameters[name]}. Make them agree."
            )
    if bool(saved["aliases"]) != bool(wanted["aliases"]) and not policy.kernel.portable:
        mend = "unabstractslots=True" if saved["aliases"] else "abstractslots=False"
        raise InputError(
            f"{path} was trained {'with' if saved['aliases'] else 'without'} abstract slots, "
            f"unlike this policy. Add --set gppolicy.{mend}."
        )


def _check_domain(policy: Policy, about: dict[str, Any], path: Path) -> None:
    domain = policy.domain
    if about["fingerprint"] != domain.fingerprint:
        if about["domain"] != domain.name:
            raise InputError(f"{path} was trained on {about['domain']}, not on {domain.name}.")
        if not policy.portable:
            raise InputError(
                f"{path} was trained on another version of {domain.name}: its slots, values or "
                "rows have changed. Train again, or restore the domain. A structured or generic "
                "policy outlives such changes."
            )
    if about["summary"]["use_confreq"] != policy.actions.settings.use_confreq:
        raise InputError(
            f"{path} has other actions than this policy. "
            f"Add --set policy.useconfreq={about['summary']['use_confreq']}."
        )
