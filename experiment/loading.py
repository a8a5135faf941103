"""Finding saved policies and priors, and loading them into an experiment."""

import logging
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..policy.archive import SUFFIX, read_about
from ..policy.base import Policy
from ..policy.gp_policy import GPPolicy
from ..policy.hdc import HDCPolicy
from ..policy.store import existing_policy, restore_policy, saved_settings
from .assembly import SINGLE_MODEL, Experiment
from .naming import Names

log = logging.getLogger(__name__)


def load_iteration(names: Names, iteration: int) -> int:
    """Load what `train` saved, and say how many dialogues it was trained on."""
    experiment, trained = names.experiment, 0
    for key, policy in experiment.learners.items():
        path = names.policy(key, iteration)
        if found := existing_policy(path):
            trained = max(trained, load_file(experiment, key, found))
        elif iteration or experiment.choice(policy.domain.name).type != "generic":
            saved = ", ".join(map(str, names.iterations(key)))
            mend = f"The saved iterations are {saved}." if saved else "Run pydial train first."
            raise InputError(f"There is no policy {path}. {mend}")
    return trained


def load_named(names: Names, name: str) -> int:
    """Load the policy that a path or a base name means, for every domain."""
    experiment = names.experiment
    return max(
        (load_file(experiment, key, _find(names, key, name)) for key in experiment.learners),
        default=0,
    )


def load_configured(names: Names, untrained: bool = False) -> int:
    """Load each policy's `inpolicyfile`, or else its newest iteration.

    With `untrained`, one that names no file and has none is left as it is, with a warning.
    """
    experiment, trained = names.experiment, 0
    for key, policy in experiment.learners.items():
        choice = experiment.choice(policy.domain.name)
        literal, saved = choice.in_file not in ("", "auto"), names.iterations(key)
        path = _search(names, key, choice.in_file) if literal else saved.get(max(saved, default=0))
        if path:
            log.info("Using %s.", path)
            trained = max(trained, load_file(experiment, key, path))
        elif choice.learning and choice.out_file not in ("", "auto"):
            # PyDial's Simulate.py configs name a file that is not there to start from nothing.
            log.warning(
                "%s is UNTRAINED: this config is written to learn from nothing. "
                "To do that, run pydial train.",
                policy.domain.name,
            )
        elif literal:
            _find(names, key, choice.in_file)
        elif choice.type == "generic":
            continue
        elif untrained:
            log.warning("%s is UNTRAINED, and will talk nonsense. Run pydial train first.", policy.domain.name)
        else:
            raise InputError(
                f"There is no trained policy {names.policy(key, 1)}, nor a later one. "
                "Run pydial train first, or name a file in [policy] inpolicyfile."
            )
    return trained


def load_file(experiment: Experiment, key: str, path: Path) -> int:
    experiment.loaded.append(path)
    return restore_policy(experiment.learners[key], path, any_domain=key == SINGLE_MODEL)


def load_start(names: Names) -> tuple[int, list[Path]]:
    """Set up what training starts from: a source iteration, a prior, or nothing.

    Gives the dialogues already trained on, and the files that were read.
    """
    experiment = names.experiment
    source, trained, read = experiment.config.run.source_iteration, 0, []
    for key, policy in experiment.learners.items():
        path = existing_policy(names.policy(key, source)) or names.policy(key, source)
        prior = _prior_file(names, key, policy)
        # An iteration that was itself learnt on this prior goes on; an earlier one is the prior.
        depth = experiment.choice(policy.domain.name).priors
        resumes = prior and path.suffix == SUFFIX and path.is_file() and read_about(path, "policy").get("priors") == depth
        if source and (resumes or not prior):
            if not path.is_file():
                raise InputError(
                    f"There is no policy {path} to go on from. "
                    f"The saved iterations are: {', '.join(map(str, names.iterations(key))) or 'none'}."
                )
            trained = max(trained, load_file(experiment, key, path))
            read.append(path)
        elif prior and isinstance(policy, GPPolicy):
            teacher = GPPolicy(policy.domain, policy.actions.settings, policy.settings)
            restore_policy(teacher, prior, any_domain=policy.settings.kernel == "structured")
            policy.adopt_prior(teacher)
            read.append(prior)
    return trained, read


def find_run(names: Names) -> Names:
    """The names under which this config's policies were saved, with or without a seed in them."""
    keys = names.experiment.file_keys
    if any(names.iterations(key) for key in keys):
        return names
    if names.seed_flag is not None:
        found = replace(names, seed_flag=None)
    elif len(seeds := sorted({seed for key in keys for seed in names.seeds_saved(key)})) == 1:
        found = replace(names, seed_flag=seeds[0])
    elif seeds and names.experiment.learners:
        raise InputError(f"Policies were trained with the seeds {seeds}. Choose one with --seed.")
    else:
        return names
    if not any(found.iterations(key) for key in keys):
        return names
    log.warning("No policy is named %s: using those named %s.", names.run, found.run)
    return found


def adopt_saved_type(names: Names, which: int | str) -> list[str]:
    """Overrides that let a config for HDC test the GP that was trained from it with `--set`."""
    experiment, overrides = names.experiment, []
    for key, domain in experiment.file_keys.items():
        path = existing_policy(names.policy(key, which)) if isinstance(which, int) else _search(names, key, which)
        if isinstance(experiment.policies.get(domain), HDCPolicy):
            if path:
                saved = saved_settings(path)
                log.warning("%s is a trained GP policy: testing it, and not the config's hdc.", path)
                overrides += [
                    f"policy_{domain}.policytype=gp",
                    f"gppolicy_{domain}.kernel={saved.kernel}",
                    f"gppolicy_{domain}.actionkerneltype={saved.action_kernel}",
                    f"gppolicy_{domain}.abstractslots={bool(saved.aliases)}",
                ]
            elif isinstance(which, str):
                _find(names, key, which)
            elif saved_iterations := ", ".join(map(str, names.iterations(key))) if which else "":
                raise InputError(f"There is no policy {names.policy(key, which)}. The saved iterations are {saved_iterations}.")
    return overrides


def _prior_file(names: Names, key: str, policy: Policy) -> Path | None:
    choice = names.experiment.choice(policy.domain.name)
    if choice.prior_file:
        return _find(names, key, choice.prior_file)
    if not choice.priors:
        return None
    ending = f".{choice.priors - 1}.prior"
    if choice.in_file not in ("", "auto"):
        return _find(names, key, choice.in_file + ending)
    saved = names.iterations(key, ending)
    if not saved:
        raise InputError(
            f"numprior = {choice.priors} needs a prior {names.folder(key) / (key + names.run)}.N{ending}{SUFFIX}. "
            f"Train first with saveasprior = True and numprior = {choice.priors - 1}."
        )
    return saved.get(names.experiment.config.run.source_iteration) or saved[max(saved)]


def _search(names: Names, key: str, name: str) -> Path | None:
    given = Path(name)
    spellings = given.parent / (key + given.name), given
    places = (folder / spelling for spelling in spellings for folder in (Path(), names.folder(key)))
    return next(filter(None, map(existing_policy, places)), None)


def _find(names: Names, key: str, name: str) -> Path:
    if path := _search(names, key, name):
        return path
    raise InputError(
        f"There is no policy {name} in the working folder or in "
        f"{names.folder(key)}."
    )
