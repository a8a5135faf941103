"""Training the generic policy. `python -m gpdial.experiment.generic` rebuilds the shipped file."""

import logging
import tomllib
from collections.abc import Mapping
from random import Random
from typing import Any

from gpdial import __version__
from gpdial.ontology.domain import Domain
from gpdial.ontology.generated import generate_domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.policy.generic import SHIPPED, save_generic
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.simulation.simulator import Phase, Simulator
from gpdial.support.files import PACKAGE, read_text
from gpdial.support.threads import one_thread

from .benchmark.environments import Environment
from .benchmark.tasks import POLICIES, environment_config
from .configuration.experiment import Experiment

RECIPE: Mapping[str, Any] = tomllib.loads(read_text(PACKAGE / "config" / "generic.toml"))


def train_generic(recipe: Mapping[str, Any] = RECIPE) -> StructuredLearner:
    rng = Random(recipe["seed"])
    learner = StructuredLearner(GPSettings("structured", memory=recipe["memory"]))
    domains = [load_domain(name) for name in recipe["domains"]] * recipe["copies_of_each"]
    domains += [generate_domain(f"Generated{n}", rng) for n in range(recipe["generated_domains"])]
    worlds = [_world(domain, learner, recipe, rng) for domain in domains]
    with one_thread():
        for index in range(recipe["dialogues"]):
            simulator, phase = rng.choice(worlds)
            simulator.play(phase, index)
    return learner


def _world(
    domain: Domain, learner: StructuredLearner, recipe: Mapping[str, Any], rng: Random
) -> tuple[Simulator, Phase]:
    manners = rng.random() < recipe["manners_share"]
    as_in_chat = rng.random() < recipe["corrective_share"]
    changes = {"tracker": "corrective", "manners": manners} if as_in_chat else {}
    environment = Environment.named(rng.choice(recipe["environments"]), **changes)
    config = environment_config(environment, domain.name, POLICIES["structured"])
    experiment = Experiment(config, recipe["seed"], domains=[domain])
    policy = experiment.policies[domain.name]
    assert isinstance(policy, GPPolicy)
    policy.learner = learner
    return experiment.simulator(), Phase(True, environment.error_percent)


if __name__ == "__main__":
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    posterior = train_generic().posterior
    made = {"command": "python -m gpdial.experiment.generic", "gpdial": __version__, **RECIPE}
    save_generic(posterior.weights, posterior.gram, made, SHIPPED)
    print(f"Wrote {SHIPPED}")
