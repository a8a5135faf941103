"""Trying a domain with shoppers who speak in words, to find where its bot fails them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpdial.dialogue.acts import Act, likeliest
from gpdial.experiment.benchmark.environments import Environment
from gpdial.experiment.benchmark.tasks import POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.results import Result, Tally
from gpdial.ontology.domain import Domain
from gpdial.ontology.fields import FIELD
from gpdial.simulation.simulator import Exchange, Phase
from gpdial.simulation.users.shopper import ShopperSettings


class Misread(NamedTuple):
    slot: str
    wishes: int  # about it, that were said
    misread: int
    said: str  # one of them
    heard: str


class Trial(NamedTuple):
    result: Result
    left: dict[str, int]  # how many gave up, by their reason
    misread: list[Misread]  # the worst first


def try_with_shoppers(
    name: str, root: Path | None, overrides: Sequence[str], dialogues: int = 200
) -> tuple[Domain, Trial]:
    environment = Environment.named("shop1", shopper=ShopperSettings(0.8, in_words=True))
    experiment = Experiment(
        environment_config(environment, name, POLICIES["generic"], root, overrides), 0
    )
    simulator, tally, left = experiment.simulator(), Tally(), Counter[str]()
    said, misread, examples = Counter[str](), Counter[str](), dict[str, tuple[str, str]]()
    for index in range(dialogues):
        turns: list[Exchange] = []
        tally.add(outcomes := simulator.play(Phase(False, 0), index, turns))
        left.update(x.reason for x in outcomes if not x.success)
        for turn in turns:
            for slot in _slots(turn.user_act):
                said[slot] += 1
                if not _is_heard(slot, turn, experiment.domains[name]):
                    misread[slot] += 1
                    examples.setdefault(slot, (turn.text, str(likeliest(turn.nbest))))
    worst = [
        Misread(slot, said[slot], count, *examples[slot]) for slot, count in misread.most_common()
    ]
    (result,) = experiment.results(tally, "test", 0, 0)
    return experiment.domains[name], Trial(result, dict(left.most_common()), worst)


def _slots(act: Act) -> set[str]:
    wishing = act.type in ("inform", "negate")
    return {slot for slot, _ in act.items + act.excluded if wishing and not slot.startswith(FIELD)}


def _is_heard(slot: str, turn: Exchange, domain: Domain) -> bool:
    """Whether what was heard about the slot keeps the same rows as what was meant."""
    slots = slot, domain.binned.get(slot), *(x for x in domain.binned if domain.binned[x] == slot)

    def rows(act: Act) -> int | None:
        wanted = tuple((s, v) for s, v in act.items if s in slots and v)
        unwanted = tuple(x for x in act.excluded if x[0] in slots)
        return domain.search(wanted, unwanted).rows if wanted or unwanted else None

    return rows(turn.user_act) == rows(likeliest(turn.nbest))
