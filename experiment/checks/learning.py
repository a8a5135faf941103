"""The contracts of a policy and of a kernel."""

from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.dialogue.acts import ACT_TYPES, Act
from gpdial.experiment.api import train
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Decision, Policy
from gpdial.policy.built_in import POLICY_TYPES
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.kernels import KERNELS, Kernel
from gpdial.policy.named_learner import feature_rows
from gpdial.policy.saving import restore_policy, save_policy
from gpdial.support.errors import InputError
from gpdial.support.parts import Choice

from .samples import (
    contents,
    domain_for,
    require,
    require_known_slots,
    require_number,
    require_repeatable,
    sample_beliefs,
)


def check_policy(policy: Choice[Policy], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the class of policy is sound."""
    if isinstance(policy, Policy):
        raise InputError("The check trains new policies, so give it the class and not an object.")
    domain = domain_for(policy, domain)
    _check_policy(lambda: POLICY_TYPES.make(policy, domain, SummarySettings()), domain)


def check_kernel(kernel: Choice[Kernel], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the kernel is sound."""
    domain, made = domain_for(kernel, domain), KERNELS.make(kernel)
    actions = SummaryActions(domain, SummarySettings())
    pairs = [(b, actions.all[n]) for b in sample_beliefs(domain)[:30] for n in actions.allowed(b)]
    named = require_repeatable(
        lambda pair: made.features(*pair),
        pairs,
        "features must depend only on the belief and the action.",
    )
    for features in named:
        require(
            isinstance(features, Mapping) and all(isinstance(name, str) for name in features),
            f"features must map names to numbers, not give {features!r:.80}.",
        )
        for name, value in features.items():
            require_number(
                value + 0 if isinstance(value, np.bool_) else value, f"The feature {name}"
            )
    rows = feature_rows(named, {})
    gram, part = (
        np.asarray(made.covariance(rows, rows)),
        np.asarray(made.covariance(rows[:2], rows)),
    )
    require(
        gram.shape == (len(rows),) * 2 and part.shape == (2, len(rows)),
        "covariance must give an (n, m) array for n and m rows.",
    )
    require(np.allclose(gram, gram.T), "covariance must be symmetric and finite.")
    require(np.allclose(gram[:2], part), "The covariance of two rows must not depend on the rest.")
    require(
        np.linalg.eigvalsh(gram)[0] > -1e-6 * np.trace(gram) and np.trace(gram) > 0,
        "covariance must be positive semi-definite, and not all zero.",
    )
    _check_policy(lambda: GPPolicy(domain, settings=GPSettings(kernel, scale=3.0)), domain)


def _check_policy(make: Callable[[], Policy], domain: Domain) -> None:
    policy, beliefs = make(), sample_beliefs(domain)
    for belief in beliefs:
        before = contents(belief)
        _check_decision(policy.decide(belief, Random(0), True), domain)
        require(contents(belief) == before, "decide must not change the belief.")

    def acts(policy: Policy) -> list[Act]:
        return require_repeatable(
            lambda belief: policy.decide(belief, Random(len(belief.moves)), False).act,
            beliefs,
            "decide must depend only on the belief, on rng and on what was learnt: a policy serves "
            "many dialogues at once, so it may keep no state about one, nor use other randomness.",
        )

    def are_alike(one: Policy, other: Policy) -> bool:
        own, others = one.arrays(), other.arrays()
        same = (np.array_equal(x, others.get(name, ())) for name, x in own.items())
        return acts(one) == acts(other) and all(same)

    twin, fresh = make(), make()
    require(
        are_alike(policy, twin),
        "Two new policies must decide alike: draw first weights from the constructor's `rng`.",
    )
    require(
        are_alike(train(policy, 20), train(twin, 20)),
        "Two policies must learn alike from one seed: seed every generator that learning uses, "
        "PyTorch's and NumPy's too, from the constructor's `rng`.",
    )
    trained = acts(policy)
    if policy.learns:
        with TemporaryDirectory() as folder:
            save_policy(policy, Path(folder, "policy.npz"))
            restore_policy(fresh, Path(folder, "policy.npz"))
    require(acts(fresh) == trained, "arrays and restore must carry all that was learnt.")


def _check_decision(decision: Decision, domain: Domain) -> None:
    require(
        isinstance(decision, Decision) and isinstance(decision.act, Act),
        f"decide must return a Decision that holds an Act, not {decision!r}.",
    )
    kind, items, _ = decision.act
    fewest = ACT_TYPES[kind].system_items if kind in ACT_TYPES else None
    require(fewest is not None and len(items) >= fewest, f"{decision.act} is not a system act.")
    require_known_slots(decision.act, domain)
