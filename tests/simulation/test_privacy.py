"""A policy must never see the user's goal."""

import gc
from types import BuiltinFunctionType, FunctionType, ModuleType

import pytest

import gpdial
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.simulation.simulator import Phase
from gpdial.simulation.users.agenda import Agenda
from gpdial.simulation.users.agenda_user import AgendaUser
from gpdial.simulation.users.goals import Goal


def reachable(*roots):
    """Every object that these hold, through closures too, but not through modules or classes."""
    seen, waiting = {}, list(roots)
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, type | ModuleType | BuiltinFunctionType):
            continue
        seen[id(thing)] = thing
        if isinstance(thing, FunctionType):
            waiting += [thing.__closure__, thing.__defaults__]
        else:
            waiting += gc.get_referents(thing)
    return seen


def leaks(experiment):
    """The secrets that can be reached from the policy and its arguments, in a few dialogues."""
    simulator, found, checked = experiment.simulator(), [], 0
    for index in range(2):
        for agent, user, score in simulator.turns(Phase(True, 15), index):
            agent.decide()
            held = reachable(agent.policy, agent.belief, agent.rng, agent.decisions, score.rewards)
            own = user.goal.constraints, user.goal.requests, user.rng, score.transcript.turns
            found += [x for x in own if id(x) in held]
            found += [
                x
                for x in held.values()
                if isinstance(x, Goal | Agenda | gpdial.User | gpdial.Transcript)
            ]
            checked += 1
    assert checked
    return found


@pytest.mark.parametrize(
    "overrides",
    [
        ["policy.policytype=hdc", "policycommittee.bcm=False"],
        ["gppolicy.kernel=polysort", "agent.manners=True"],
        [
            "conditional.conditionalsimuser=True",
            "conditional.conditionalbeliefs=True",
            "simulate.domainsampling=random",
        ],
    ],
)
def test_nothing_that_a_policy_is_given_holds_the_goal(overrides):
    assert not leaks(Experiment(load_config("config/Tut-bcm-Multidomain.cfg", overrides)))


def test_a_leak_would_be_found(monkeypatch):
    def tell(user, rng):
        user.pursue(goal := user.sampler.draw(rng), rng)
        user.domain.hint = lambda: goal.constraints

    monkeypatch.setattr(AgendaUser, "draw_goal", tell)
    assert leaks(Experiment(load_config("config/Tut-gp-Restaurants.cfg")))
