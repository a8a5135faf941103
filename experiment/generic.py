"""Training the generic policy. `python -m gpdial.experiment.generic` rebuilds the shipped file."""

import logging
from random import Random

from gpdial.ontology.domain import Domain
from gpdial.ontology.generated import generate_domain
from gpdial.ontology.pydial_format.reader import ONTOLOGIES, RULES, load_domain
from gpdial.policy.generic import SHIPPED, save_generic
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.gp_settings import GPSettings
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.simulation.simulator import Phase, Simulator
from gpdial.support.files import PACKAGE
from gpdial.support.threads import one_thread

from .benchmark.tasks import task_config
from .configuration.experiment import Experiment

DIALOGUES, GENERATED_DOMAINS, MEMORY = 40_000, 200, 40_000
# With and without masks and noise. Most real recognisers err, so the noisy ones count more.
ENVIRONMENTS = ("env1", "env2", "env3", "env3", "env3", "env3", "env4", "env4", "env5", "env6")


def train_generic(
    dialogues: int = DIALOGUES, generated: int = GENERATED_DOMAINS
) -> StructuredLearner:
    rng = Random(0)
    learner = StructuredLearner(GPSettings("structured", memory=MEMORY))
    demos = [
        path.name.removesuffix(RULES) for path in sorted((PACKAGE / ONTOLOGIES).glob(f"*{RULES}"))
    ]
    domains = [load_domain(name) for name in demos] * (1 + generated // 40)
    domains += [generate_domain(f"Generated{number}", rng) for number in range(generated)]
    worlds = [_world(domain, learner, rng) for domain in domains]
    with one_thread():
        for index in range(dialogues):
            simulator, phase = rng.choice(worlds)
            simulator.play(phase, index)
    return learner


def _world(domain: Domain, learner: StructuredLearner, rng: Random) -> tuple[Simulator, Phase]:
    """A third of them have the corrective tracker, as chat does, and half of those manners."""
    chat = ["policy.belieftype=corrective", f"agent.manners={rng.random() < 0.5}"] * (
        rng.random() < 1 / 3
    )
    config = task_config(f"{rng.choice(ENVIRONMENTS)}-{domain.name}", "structured", overrides=chat)
    experiment = Experiment(config, seed=0, domains=[domain])
    policy = experiment.policies[domain.name]
    assert isinstance(policy, GPPolicy)
    policy.learner = learner
    return experiment.simulator(), Phase(True, config.run.train_error)


if __name__ == "__main__":
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    save_generic(train_generic(), SHIPPED)
    print(f"Wrote {SHIPPED}")
