"""Drive the plug-in through a list of batches, and print each one's mean reward by domain.

Run in a real PyDial checkout, this uses its simulator. Anywhere else it is a small host of our
own, which makes the calls that PyDial makes, with the arguments that PyDial gives.
"""

import configparser
import json
import sys
from importlib import import_module
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np


def real_batch(config, dialogues):
    sys.path.insert(0, "")
    simulate, settings = import_module("Simulate"), import_module("utils.Settings")
    for level in ("debug", "info", "dial", "warning", "results"):
        setattr(import_module("utils.ContextLogger").ContextLogger, level, lambda *arguments: None)
    import_module("belieftracking.BeliefTracker").pprint = SimpleNamespace(
        pformat=lambda belief: ""
    )
    settings.config = config
    settings.set_seed(1)
    settings.load_root()
    if import_module("ontology.Ontology").global_ontology is None:
        import_module("ontology.Ontology").init_global_ontology()
    simulator = simulate.SimulationSystem(error_rate=0)
    judges = simulator.agent_factory.agents["Smith"].evaluation_manager.domainEvaluators
    simulator.run_dialogs(dialogues)
    return {domain: judges[domain].rewards for domain in config["GENERAL"]["domains"].split(",")}


def as_pydial_state(belief, nbest):
    beliefs = {
        slot: {**heard.values, "**NONE**": heard.none} for slot, heard in belief.slots.items()
    }
    beliefs["method"] = dict(zip(import_module("gpdial.dialogue.belief").METHODS, belief.method))
    beliefs |= {"discourseAct": dict(belief.discourse), "requested": dict(belief.requested)}
    state = {"beliefs": beliefs, "userActs": [(str(act), p) for act, p in nbest]}
    return SimpleNamespace(getDomainState=lambda domain: state)


class Calls:
    """The manager's calls, made on lone policies."""

    def __init__(self, config):
        module, _, name = config["policy"]["policytype"].rpartition(".")
        self.make, self.learning = (
            getattr(import_module(module), name),
            config.getboolean("policy", "learning"),
        )
        self.domainPolicies = {}

    def bootup(self, domain):
        self.domainPolicies[domain] = self.make(domain, self.learning)

    def __getattr__(self, call):
        each = {
            "restart": lambda policy, domain: policy.restart(),
            "finalizeRecord": lambda policy, domain, domainRewards: policy.finalizeRecord(
                domainRewards.get(domain, 0), domain
            ),
            "train": lambda policy, domain, flags: policy.learning and policy.train(),
            "savePolicy": lambda policy, domain, force: policy.savePolicy(force),
        }[call]
        return lambda *a, **k: [
            each(policy, domain, *a, **k) for domain, policy in self.domainPolicies.items()
        ]

    def act_on(self, dstring, state):
        return self.domainPolicies[dstring].act_on(state=state)

    def record(self, domainString, reward):
        self.domainPolicies[domainString].record(reward)

    def getLastSystemAction(self, domain):
        return self.domainPolicies[domain].lastSystemAction


def own_batch(config, dialogues):
    import gpdial
    from gpdial.experiment.configuration.config import make_config
    from gpdial.experiment.configuration.experiment import Experiment
    from gpdial.simulation.simulator import Phase

    sys.modules["utils.Settings"] = SimpleNamespace(
        config=config, root="", random=np.random.RandomState(1)
    )
    sys.modules["utils.DiaAct"] = SimpleNamespace(DiaAct=gpdial.parse_act)
    hook = config.get("agent", "policymanager", fallback="").rpartition(".")
    manager = getattr(import_module(hook[0]), hook[2])() if hook[0] else Calls(config)
    shared = [
        f"{s}.{k}={v}" for s in ("GENERAL", "simulate", "usermodel") for k, v in config[s].items()
    ]
    simulator, rewards = Experiment(make_config("host", shared), 1).simulator(), {}
    heard = []
    for stage in simulator.domains.values():
        stage.channel.transmit = lambda act, *rest: heard.append([(act, 1.0)]) or heard[-1]
    for index in range(dialogues):
        manager.restart()
        for visit in simulator.turns(Phase(False, 0), index):
            belief, domain = visit.agent.belief, visit.user.domain.name
            if domain not in manager.domainPolicies:
                manager.bootup(domain)
            if simulator.settings.single_domain and len(belief.moves) == 1:
                manager.domainPolicies[domain].startwithhello = True
                assert manager.act_on(dstring=domain, state=None).type == "hello"
            act = manager.act_on(dstring=domain, state=as_pydial_state(belief, heard[-1]))
            assert gpdial.parse_act(manager.getLastSystemAction(domain)) == act
            visit.agent.commit(gpdial.Decision(act))
            manager.record(domainString=domain, reward=-1)
        manager.finalizeRecord(domainRewards={domain: visit.score.rewards[-1] + 1})
        manager.train(dict.fromkeys(simulator.domains, True))
        rewards.setdefault(domain, []).append(sum(visit.score.rewards))
    manager.savePolicy(True)
    return rewards


if __name__ == "__main__":
    batch = real_batch if Path("Simulate.py").is_file() else own_batch
    means = []
    for sections, dialogues in json.loads(sys.argv[1]):
        config = configparser.ConfigParser()
        config.read_dict(sections)
        means.append(
            {domain: fmean(rewards) for domain, rewards in batch(config, dialogues).items()}
        )
    print(json.dumps(means))
