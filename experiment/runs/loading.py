"""Finding saved policies and priors, and loading them into an experiment."""

import logging
from dataclasses import replace
from pathlib import Path

from gpdial.experiment.configuration.experiment import SINGLE_MODEL, Experiment
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.hdc import HDCPolicy
from gpdial.policy.saving import existing_policy, restore_policy, saved_settings
from gpdial.support.archive import SUFFIX, read_about
from gpdial.support.errors import InputError
from gpdial.support.formats import POLICY

from .naming import RunFiles

log = logging.getLogger(__name__)


def load_saved(files: RunFiles, which: int | str) -> int:
    """Load an iteration, or a policy by name or path. Gives the dialogues it was trained on."""
    experiment, trained = files.experiment, 0
    for key, policy in experiment.learners.items():
        needs_no_file = which == 0 and experiment.choice(policy.domain.name).type == "generic"
        if not needs_no_file:
            trained = max(trained, _load(experiment, key, _find(files, key, which)))
    return trained


def load_configured(files: RunFiles, untrained: bool = False, warn: bool = True) -> int:
    """Load each policy's `inpolicyfile`, or else its newest iteration.

    With `untrained`, one that names no file and has none is left as it is, with a warning.
    """
    experiment, trained = files.experiment, 0
    for key, policy in experiment.learners.items():
        choice = experiment.choice(policy.domain.name)
        named = choice.in_file not in ("", "auto")
        which = choice.in_file if named else max(files.iterations(key), default=1)
        if not _search(files, key, which):
            if choice.type == "generic" and not named:
                continue
            # PyDial's Simulate.py configs name a file that is not there, to start from nothing.
            from_nothing = choice.learning and choice.out_file not in ("", "auto")
            if from_nothing or (untrained and not named):
                if warn:
                    log.warning(
                        "%s is UNTRAINED. To train it, run pydial train.", policy.domain.name
                    )
                continue
        path = _find(files, key, which)
        log.info("Using %s.", path)
        trained = max(trained, _load(experiment, key, path))
    return trained


def load_start(files: RunFiles) -> int:
    """Load what training starts from: a source iteration, a prior, or nothing."""
    experiment, trained = files.experiment, 0
    source = experiment.config.run.source_iteration
    for key, policy in experiment.learners.items():
        if isinstance(policy, GPPolicy) and (prior := _prior_to_adopt(files, key, source)):
            teacher = GPPolicy(policy.domain, policy.actions.settings, policy.settings)
            restore_policy(teacher, prior, any_domain=policy.portable)
            policy.adopt_prior(teacher)
            experiment.loaded.append(prior)
        elif source:
            trained = max(trained, _load(experiment, key, _find(files, key, source)))
    return trained


def find_run(files: RunFiles) -> RunFiles:
    """The names under which this config's policies were saved, with or without a seed in them."""
    keys = files.experiment.file_keys
    if any(files.iterations(key) for key in keys):
        return files
    seeds = sorted({seed for key in keys for seed in files.seeds_saved(key)})
    if files.seed_flag is None and len(seeds) > 1 and files.experiment.learners:
        raise InputError(f"Policies were trained with the seeds {seeds}. Choose one with --seed.")
    only_seed = seeds[0] if files.seed_flag is None and len(seeds) == 1 else None
    found = replace(files, seed_flag=only_seed)
    if not any(found.iterations(key) for key in keys):
        return files
    log.warning("No policy is named %s: using those named %s.", files.run, found.run)
    return found


def saved_type(files: RunFiles, which: int | str) -> list[str]:
    """Overrides that let a config for HDC test the GP that was trained from it with `--set`."""
    experiment, overrides = files.experiment, []
    for key, domain in experiment.file_keys.items():
        means_a_file = isinstance(which, str) or (which > 0 and files.iterations(key))
        if means_a_file and type(experiment.policies[domain]) is HDCPolicy:
            saved = saved_settings(path := _find(files, key, which))
            log.warning("%s is a trained GP policy: testing it, and not the config's hdc.", path)
            overrides += [
                f"policy_{domain}.policytype=gp",
                f"gppolicy_{domain}.kernel={saved.kernel}",
                f"gppolicy_{domain}.actionkerneltype={saved.action_kernel}",
                f"gppolicy_{domain}.abstractslots={bool(saved.aliases)}",
            ]
    return overrides


def _load(experiment: Experiment, key: str, path: Path) -> int:
    experiment.loaded.append(path)
    return restore_policy(experiment.learners[key], path, any_domain=key == SINGLE_MODEL)


def _prior_to_adopt(files: RunFiles, key: str, source: int) -> Path | None:
    choice = files.experiment.choice(files.experiment.file_keys[key])
    if not (choice.prior_file or choice.priors):
        return None
    going_on = _search(files, key, source) if source else None
    ours = going_on and going_on.suffix == SUFFIX
    if going_on and ours and read_about(going_on, POLICY).get("priors") == choice.priors:
        return None  # the source iteration was itself learnt on this prior, and holds it
    if choice.prior_file:
        return _find(files, key, choice.prior_file)
    ending = f".{choice.priors - 1}.prior"
    if choice.in_file not in ("", "auto"):
        return _find(files, key, choice.in_file + ending)
    if saved := files.iterations(key, ending):
        return saved.get(source) or saved[max(saved)]
    raise InputError(
        f"numprior = {choice.priors} needs {key}{files.run}.N{ending}{SUFFIX} in "
        f"{files.folder(key)}. Train first with saveasprior and numprior = {choice.priors - 1}."
    )


def _search(files: RunFiles, key: str, which: int | str) -> Path | None:
    if isinstance(which, int):
        return existing_policy(files.policy(key, which))
    given = Path(which)
    spellings = given.parent / (key + given.name), given
    places = (folder / spelling for spelling in spellings for folder in (Path(), files.folder(key)))
    return next(filter(None, map(existing_policy, places)), None)


def _find(files: RunFiles, key: str, which: int | str) -> Path:
    if path := _search(files, key, which):
        return path
    if isinstance(which, str):
        raise InputError(f"There is no policy {which} here or in {files.folder(key)}.")
    saved = ", ".join(map(str, files.iterations(key)))
    mend = f"The saved iterations are {saved}." if saved else "Run pydial train first."
    raise InputError(f"There is no policy {files.policy(key, which)}. {mend}")
