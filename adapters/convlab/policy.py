"""A bot behind ConvLab's `Policy` interface. It imports nothing of ConvLab's."""

from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random
from typing import Any

from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.conversation.bot import Bot
from gpdial.conversation.settings import BotSettings
from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.dialogue.acts import ROW, Act
from gpdial.dialogue.answers import Answer, Kind
from gpdial.ontology.domain import Domain
from gpdial.policy import base
from gpdial.policy.catalogue.rules import AlwaysShow, ShowFirst
from gpdial.policy.generic import generic_policy
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.saving import restore_policy, save_policy
from gpdial.support.errors import InputError, nearest

from .acts import Quad, Translator
from .tables import SCHEMAS, load_domains

PolicyMaker = Callable[[Domain], base.Policy]
POLICIES: dict[str, PolicyMaker] = {
    "generic": generic_policy,
    "gp": lambda domain: GPPolicy(domain, settings=GPSettings("structured")),
    "showfirst": ShowFirst,
    "alwaysshow": AlwaysShow,
    "random": base.RandomPolicy,
}
_THE_FIRST = Act("inform", ((ROW, "1"),))


class Policy:
    """`policy` is one of `POLICIES`, or a function from a domain to a policy of ours."""

    info_dict = None  # ConvLab's agent asks for it

    def __init__(
        self,
        policy: str | PolicyMaker = "generic",
        load_path: str | Path | None = None,
        tables: str | Path | None = None,
        seed: int = 0,
        is_train: bool = False,
    ) -> None:
        if not callable(policy) and policy not in POLICIES:
            raise InputError(f"There is no policy {policy}. {nearest(str(policy), POLICIES)}")
        make, domains = policy if callable(policy) else POLICIES[policy], load_domains(tables)
        self.is_train, self._rng = is_train, Random(seed)
        self.policies = {domain.name: make(domain) for domain in domains}
        self._translators = {domain.name: Translator(domain) for domain in domains}
        for own in self.policies.values():
            own.mask_for_people = CatalogueMask
        self._bot = Bot(
            self.policies.values(), BotSettings(reward_model=False), bookings=PretendBookings()
        )
        if load_path:
            self.load(load_path)
        self.init_session()

    def init_session(self) -> None:
        """While `is_train` is set, the dialogue explores."""
        self._dialogue = self._bot.open(self._rng.getrandbits(48), bool(self.is_train))
        self._believed: dict[tuple[str, str], str] = {}

    def predict(self, state: Mapping[str, Any]) -> list[list[str]]:
        quads, believed = self._heard(state), state["belief_state"]
        acts = []
        for domain in dict.fromkeys(x[1] for x in quads if x[1] in SCHEMAS):
            own = [(intent, slot, value) for intent, about, slot, value in quads if about == domain]
            translator = self._translators[domain]
            heard = translator.user_act(
                {slot: value for intent, slot, value in own if intent == "inform"},
                [slot for intent, slot, _ in own if intent == "request"],
                believed.get(domain, {}).get(SCHEMAS[domain].name, ""),
            )
            if not self._dialogue.over:
                requested = state.get("request_state", {}).get(domain, ())
                acts += translator.system_acts(self._answer(heard, domain), heard, requested)
        leaving = self._dialogue.over or any(x[0] == "bye" for x in quads)
        return acts or [["bye" if leaving else "reqmore", "general", "", ""]]

    def learn(self, success: bool) -> None:
        """From the dialogue that has just ended, if it began with `is_train` set."""
        self._dialogue.end(bool(success))

    def save(self, folder: str | Path) -> None:
        for name, policy in self.policies.items():
            save_policy(policy, Path(folder, f"{name}.npz"))

    def load(self, folder: str | Path) -> None:
        for name, policy in self.policies.items():
            restore_policy(policy, Path(folder, f"{name}.npz"))

    def _heard(self, state: Mapping[str, Any]) -> list[Quad]:
        """The user's acts, with values as the tracker has them, and whatever else it changed."""
        said = state.get("user_action")
        quads = [[str(x).lower() for x in quad] for quad in said] if isinstance(said, list) else []
        before = self._believed
        self._believed = {
            (domain, slot): value.lower()
            for domain, slots in state["belief_state"].items()
            for slot, value in slots.items()
            if value
        }
        informed = {(domain, slot) for intent, domain, slot, _ in quads if intent == "inform"}
        tracked = [
            ["inform", *key, value]
            for key, value in self._believed.items()
            if key in informed or value != before.get(key)
        ]
        return [*quads, *tracked]

    def _answer(self, heard: Act, domain: str) -> Answer:
        """ConvLab's user cannot pick from a list, and books without a read-back."""
        answer = self._dialogue.hear([(heard, 1.0)], domain).answer
        booking_from_a_list = heard.type == "book" and answer.kind in (Kind.LIST, Kind.MORE)
        if answer.kind == Kind.WHICH or (booking_from_a_list and len(answer.rows) > 1):
            answer = self._dialogue.hear([(_THE_FIRST, 1.0)], domain).answer
        if answer.parts[-1].kind == Kind.READ_BACK:
            answer = self._dialogue.hear([(Act("affirm"), 1.0)], domain).answer
        return answer


def train(policy: Policy, environment: Any, dialogues: int) -> list[float]:
    """In ConvLab's `Environment`, from its evaluator's verdicts. Gives each dialogue's return."""
    returns, was_training, policy.is_train = [], policy.is_train, True
    try:
        for _ in range(dialogues):
            policy.init_session()
            state, total, over = environment.reset(), 0.0, False
            while not over:
                state, reward, over = environment.step(policy.predict(state))
                total += reward
            policy.learn(environment.evaluator.task_success())
            returns.append(total)
    finally:
        policy.is_train = was_training
    return returns
