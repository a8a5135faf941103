"""Training the generic policy. `python -m gpdial.experiment.generic` rebuilds its part for PyDial.

With the argument `catalogue`, it rebuilds the part that shows lists.
"""

import logging
import sys
import tomllib
from collections.abc import Mapping
from random import Random
from typing import Any

from gpdial import __version__
from gpdial.ontology.domain import Domain
from gpdial.ontology.generated import generate_domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.policy.catalogue.learner import CatalogueEncoder, CatalogueLearner
from gpdial.policy.generic import SHIPPED, SHIPPED_CATALOGUE, save_generic
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.learner import EVEN_LEARNER
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.simulation.simulator import Phase, Simulator
from gpdial.support.files import PACKAGE, read_text
from gpdial.support.threads import one_thread

from .benchmark.environments import Environment
from .benchmark.tasks import POLICIES, environment_config
from .configuration.experiment import Experiment
from .understanding.tables import made_domain

RECIPE: Mapping[str, Any] = tomllib.loads(read_text(PACKAGE / "config" / "generic.toml"))


def train_generic(recipe: Mapping[str, Any] = RECIPE) -> StructuredLearner:
    rng = Random(recipe["seed"])
    learner = StructuredLearner(GPSettings("structured", memory=recipe["memory"], **EVEN_LEARNER))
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


def made_tables(count: int, rng: Random) -> list[Domain]:
    """Most have columns of every type, and a third have skewed ones that go together."""
    sizes = (round(25 * 400 ** rng.random()) for _ in range(count))
    return [
        made_domain(rng, size, 16) if n % 3 else generate_domain(f"Generated{n}", rng, rows=size)
        for n, size in enumerate(sizes)
    ]


def train_for_catalogues(recipe: Mapping[str, Any] = RECIPE["catalogue"]) -> StructuredLearner:
    """Only the shared weights. Some tables never keep their counts, as a new one has none."""
    rng, settings = Random(recipe["seed"]), GPSettings("structured", **recipe["learner"])
    domains = made_tables(recipe["tables"], rng)
    learner, worlds = CatalogueLearner(domains[0], settings, own=False), []
    # A refit over so long a memory is slow.
    learner.refit_every = {0: 1, 200: 20, 1000: 100, 5000: 500, 20_000: 2000}
    for domain in domains:
        environment = Environment.named(rng.choice(recipe["environments"]))
        config = environment_config(environment, domain.name, POLICIES["structured"])
        experiment = Experiment(config, recipe["seed"], domains=[domain])
        policy = experiment.policies[domain.name]
        assert isinstance(policy, GPPolicy)
        policy.take_catalogue(learner)
        stranger = rng.random() < recipe["stranger_share"]
        encoding = CatalogueEncoder(domain, own=False)
        worlds.append((experiment.simulator(), environment.error_percent, encoding, stranger))
    with one_thread():
        for index in range(recipe["dialogues"]):
            simulator, error_percent, learner.encoding, stranger = rng.choice(worlds)
            simulator.play(Phase(True, error_percent), index)
            if stranger:
                learner.encoding.features.interests.forget()
    return learner


if __name__ == "__main__":
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    part = sys.argv[1:] == ["catalogue"]
    learner, path = (
        (train_for_catalogues(), SHIPPED_CATALOGUE) if part else (train_generic(), SHIPPED)
    )
    command = " ".join(["python -m gpdial.experiment.generic", *sys.argv[1:]])
    save_generic(learner, {"command": command, "gpdial": __version__, **RECIPE}, path)
    print(f"Wrote {path}")
