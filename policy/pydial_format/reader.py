"""PyDial's saved GP policies, `.dct` and `.prm`, as a weight-space posterior."""

from itertools import islice
from pathlib import Path

import numpy as np

from gpdial.dialogue.belief import DISCOURSE_ACTS, METHODS
from gpdial.policy.gp.linear import LinearGP
from gpdial.policy.gp.regression import Floats
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.kernels import Polysort
from gpdial.policy.sorted.action_kernels import action_kernel
from gpdial.policy.sorted.features import Layout, layout_of
from gpdial.support.archive import MAX_BYTES, nested, reporting_damage
from gpdial.support.errors import InputError

from .pickles import as_array, read_pickles

DICTIONARY, PARAMETERS = ".dct", ".prm"
# Python 2 wrote these two blocks in hash order (quirk Q16).
_PYTHON_2_ORDER = {
    "goal_method": (
        METHODS,
        ("none", "byname", "byalternatives", "finished", "byconstraints", "restart"),
    ),
    "goal_discourseAct": (
        DISCOURSE_ACTS,
        ("none", "repeat", "ack", "thankyou", "bye", "hello", "silence"),
    ),
}


def restore_from_pydial(policy: GPPolicy, path: Path) -> None:
    """The files record no settings, so the policy's own action kernel and sigma are assumed."""
    settings = policy.settings
    if not isinstance(policy.kernel, Polysort):
        raise InputError(f"{path} is PyDial's, so it needs --set gppolicy.kernel=polysort.")
    for file in (path, path.with_suffix(PARAMETERS)):
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is missing, or over the limit of {MAX_BYTES >> 30} GB.")
    names = policy.view.action_names
    with reporting_damage(path):
        layout, states, actions = _read_dictionary(path, bool(settings.aliases))
    if layout != layout_of(policy.domain, settings.aliases) or not set(actions) <= set(names):
        raise InputError(
            f"{path} was trained on another domain than {policy.domain.name}, "
            "or with other actions."
        )
    with reporting_damage(path.with_suffix(PARAMETERS)):
        alpha, curvature = _read_parameters(path.with_suffix(PARAMETERS), len(states))
    gp = LinearGP(states.shape[1], action_kernel(names, settings), settings.sigma)
    gp.set_from_dictionary(states, [names.index(action) for action in actions], alpha, curvature)
    policy.restore({**policy.arrays(), "priors": np.array(0), **nested("gp", gp.arrays())})


def _read_dictionary(path: Path, abstract: bool) -> tuple[Layout, Floats, list[str]]:
    points = next(read_pickles(path), None)
    if not points:
        raise InputError(f"{path} holds an untrained policy.")
    first = points[0][0].state
    if bool(first.get("is_abstract")) != abstract:
        mend = "abstractslots=False" if abstract else "unabstractslots=True"
        raise InputError(
            f"{path} differs from this policy in its slots' names. Add --set gppolicy.{mend}."
        )
    blocks = sorted(item for item in first["_bstate"].items() if item[0] != "hist_location")
    layout = {name: len(as_array(block)) for name, block in blocks}
    states = np.array([as_array(state.state["beliefStateVec"]) for state, _ in points])
    if states.shape[1] != sum(layout.values()) or not np.isfinite(states).all():
        raise ValueError("its vectors do not fit their blocks")
    with path.open("rb") as file:
        from_python_2 = not b"\x80\x03" <= file.read(2) < b"\x81"  # 3 has protocols from 3 on
    if from_python_2:
        starts = dict(zip(layout, np.cumsum([0, *layout.values()])))
        for block, (ours, theirs) in _PYTHON_2_ORDER.items():
            at = starts[block]
            states[:, at : at + len(ours)] = states[:, [at + theirs.index(name) for name in ours]]
    return layout, states, [str(action.state["act"]) for _, action in points]


def _read_parameters(path: Path, size: int) -> tuple[Floats, Floats]:
    """alpha and C: the mean is k.alpha, and the variance k(x, x) - k'Ck. A prior has only alpha."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
    if zipped:
        with np.load(path, allow_pickle=False) as saved:
            alpha, curvature = saved["_alpha_tilda"], saved["_C_tilda"]
    elif len(parts := list(islice(read_pickles(path), 5))) == 1:
        alpha, curvature = as_array(parts[0]), np.zeros((size, size))
    else:
        alpha, curvature = as_array(parts[4]), as_array(parts[1])
    if not (np.isfinite(alpha).all() and np.isfinite(curvature).all()):
        raise ValueError("it holds numbers that are not finite")
    return alpha.reshape(size), curvature.reshape(size, size)
