"""One dialogue with a person, through any of a bot's domains."""

import json
import logging
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import Any

from gpdial.adaptation.slot_filling import structured_part
from gpdial.adaptation.users import Users, check_user_id
from gpdial.dialogue.acts import BYE, HELLO, Act, Move, NBest, likeliest, parse_act
from gpdial.dialogue.belief import Belief
from gpdial.language.generation.english import lead_in
from gpdial.language.generation.topics import ask_for_domain
from gpdial.language.understanding.base import check_length, typed_act
from gpdial.language.understanding.topics import commanded_domain, domain_of_act, likeliest_domain
from gpdial.ontology.domain import Constraints
from gpdial.policy.agent import Agent, settled_values
from gpdial.policy.base import Decision, Episode
from gpdial.simulation.judge import Score
from gpdial.support.errors import InputError, nearest
from gpdial.support.formats import DIALOGUE
from gpdial.support.settings import BOOLEAN, whole

from .hypotheses import check_slots, read_nbest
from .pipeline import Pipeline
from .reply import Reply
from .settings import BotSettings
from .small_talk import COURTESIES, means_goodbye, small_talk

MAX_TURNS = 1000  # of any kind
_SEED = whole(-(2**64), 2**64)

log = logging.getLogger(__name__)


@dataclass
class _Step:
    """A turn that a policy decided."""

    domain: str
    nbest: NBest
    belief: Belief
    move: Move
    decision: Decision | None  # None once stored and restored

    @cached_property
    def stored(self) -> tuple[Any, ...]:
        """A server stores the whole dialogue after every turn."""
        scored = tuple((str(act), confidence) for act, confidence in self.nbest)
        return self.domain, scored, str(self.move.act), self.move.action


class Dialogue:
    """`Bot.open` and `Bot.resume` make these."""

    def __init__(
        self,
        pipelines: Mapping[str, Pipeline],
        settings: BotSettings,
        users: Users | None = None,
        seed: int | None = None,
        learning: bool = False,
        user: str | None = None,
    ) -> None:
        self._pipelines, self._settings, self._users = pipelines, settings, users
        self.seed = secrets.randbits(48) if seed is None else _SEED.require("seed", seed)
        self.user = None if user is None else check_user_id(user)
        # A user's dialogues teach only their own policy.
        self.learning = BOOLEAN.require("learning", learning) and user is None
        self._starter: int | None = None
        if user is not None:
            if users is None:
                raise InputError("To adapt to users, make the bot with users=gpdial.Users(path).")
            for pipeline in pipelines.values():
                structured_part(pipeline.policy)
        self.domain = next(iter(pipelines)) if len(pipelines) == 1 else None
        self.turns = 0
        self.over = False  # goodbye has been said
        self.success: bool | None = None
        self._rng = Random(0)
        self._agents: dict[str, Agent] = {}
        self._steps: list[_Step] = []
        self._held = ""  # what was said before any domain was clear
        self._question = HELLO  # the last thing the system said, whether or not a policy chose it
        self.greeting = self._aside(HELLO)

    def say(self, text: str) -> Reply:
        """Reply to words, or to a typed act such as `inform(food=thai)`."""
        self._check_open()
        check_length(text)
        pipelines = self._pipelines
        domain, text = commanded_domain(text, pipelines)
        if domain and not text:
            text = "hello()"
        if typed := typed_act(text):
            return self.hear([(typed, 1.0)], domain)
        if not domain and len(pipelines) > 1 and self._settings.topic_tracker == "keyword":
            lexicons = {name: pipeline.lexicon for name, pipeline in pipelines.items()}
            domain = likeliest_domain(text, lexicons, self.domain)
        domain = domain or self.domain
        if domain is None:
            nbest = next(iter(pipelines.values())).understand(text, HELLO)
            if nbest[0][0].items:
                self._held = text[:200]
            return self._turn(nbest, None)
        question = self._question if domain == self.domain else HELLO
        if self._held:
            text, self._held = f"{self._held}. {text[:1700]}", ""
        nbest = pipelines[domain].understand(text, question)
        if domain != self.domain and nbest[0][0].type in ("null", *COURTESIES):
            nbest = [(Act("inform"), 1.0)]  # "I'm hungry" says nothing but the domain
        return self._turn(nbest, domain)

    def hear(self, scored: Iterable[tuple[Act | str, float]], domain: str | None = None) -> Reply:
        """Reply to an n-best list from an understanding of your own."""
        self._check_open()
        nbest, pipelines = read_nbest(scored), self._pipelines
        if domain is not None and domain not in pipelines:
            raise InputError(
                f"There is no domain {domain} in this dialogue. {nearest(domain, pipelines)}"
            )
        domain = domain or domain_of_act(
            nbest[0][0], [pipeline.domain for pipeline in pipelines.values()], self.domain
        )
        if domain:
            check_slots(nbest, pipelines[domain].domain)
        return self._turn(nbest, domain)

    def end(self, success: bool) -> float:
        """Give the outcome and get the total reward. With `learning`, the policy learns."""
        success = BOOLEAN.require("success", success)
        if self.success is not None:
            raise InputError("This dialogue already has its outcome.")
        total = 0.0
        for name in dict.fromkeys(step.domain for step in self._steps):
            rewards = self._rewards(name, success)
            total += sum(rewards)
            if (self.learning or self.user) and (episode := self._episode(name, rewards)):
                if self.user and self._users:
                    self._users.record(self.user, name, self.state, episode, success)
                else:
                    self._agents[name].policy.learn(episode)
        self.over, self.success = True, success
        return total

    @property
    def state(self) -> dict[str, Any]:
        """What was heard and said. Beliefs follow from these, so they are not stored."""
        return {
            "format": "gpdial dialogue", "version": DIALOGUE.version, "seed": self.seed,
            "learning": self.learning, "domain": self.domain, "turns": self.turns,
            "over": self.over, "success": self.success, "user": self.user,
            "starter": self._starter, "held": self._held, "question": str(self._question),
            "steps": [step.stored for step in self._steps],
        }  # fmt: skip

    def to_json(self) -> str:
        return json.dumps(self.state)

    @classmethod
    def restored(
        cls,
        pipelines: Mapping[str, Pipeline],
        settings: BotSettings,
        users: Users | None,
        stored: str | Mapping[str, Any],
    ) -> "Dialogue":
        try:
            state = json.loads(stored) if isinstance(stored, str) else stored
            DIALOGUE.check(state["version"], "This dialogue")
            domains = {state["domain"], *(step[0] for step in state["steps"])}
            if lacking := domains - {None, *pipelines}:
                raise InputError(f"This dialogue is about {lacking.pop()}, which the bot lacks.")
            dialogue = cls(
                pipelines, settings, users, state["seed"], state["learning"], state["user"]
            )
            dialogue._starter = state["starter"]
            for domain, scored, act, action in state["steps"]:
                nbest = [(parse_act(text), float(p)) for text, p in scored]
                agent = dialogue._agent(domain, nbest)
                belief = agent.hear(nbest)
                agent.move = Move(parse_act(act), action)
                dialogue._steps.append(_Step(domain, nbest, belief, agent.move, None))
            dialogue.domain, dialogue.turns = state["domain"], int(state["turns"])
            dialogue.over, dialogue.success = bool(state["over"]), state["success"]
            dialogue._held, dialogue._question = str(state["held"]), parse_act(state["question"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"This is not a stored dialogue: {error!r}.") from None
        return dialogue

    def _turn(self, nbest: NBest, domain: str | None) -> Reply:
        self.turns += 1
        heard = likeliest(nbest)
        if domain != self.domain:
            self.domain, self._question = domain, HELLO
        limit = self._settings.max_turns * max(1, len(self._agents))
        if len(self._steps) >= limit or self.turns >= MAX_TURNS:
            return self._aside(BYE, nbest)
        if domain is None:
            return self._aside(BYE if heard.type == "bye" else HELLO, nbest, heard)
        if self._settings.manners:
            if means_goodbye(heard, self._question):
                nbest = [(BYE, 1.0)]
            elif aside := small_talk(
                nbest, heard.type, self._question, self._pipelines[domain].domain
            ):
                return self._aside(aside, nbest, heard)

        agent = self._agent(domain, nbest)
        self._rng.seed(self.seed * MAX_TURNS + self.turns)  # so that no generator need be stored
        agent.hear(nbest)
        decision = agent.decide()
        self._steps.append(_Step(domain, nbest, agent.belief, agent.move, decision))
        return self._reply(decision, nbest, heard, aside=False)

    def _aside(self, act: Act, nbest: NBest = (), heard: Act = HELLO) -> Reply:
        if heard.type == "restart" and self.domain:
            self._forget(self.domain)
        return self._reply(Decision(act), nbest, heard, aside=True)

    def _reply(self, decision: Decision, nbest: NBest, heard: Act, aside: bool) -> Reply:
        domain, act = self.domain, decision.act
        belief = self._agents[domain].belief if domain in self._agents else None
        self._question, self.over = act, act.type == "bye"
        aside = aside and bool(self.turns)
        words = partial(self._words, domain, act, belief, heard, aside)
        return Reply(domain, decision, words, nbest, belief)

    def _words(
        self, domain: str | None, act: Act, belief: Belief | None, heard: Act, aside: bool
    ) -> str:
        if domain is not None:
            wording = self._pipelines[domain].wording
            return (wording.aside if aside else wording.words)(act, belief, heard)
        templates, by_command = (
            self._settings.topic_templates,
            self._settings.topic_tracker == "switch",
        )
        question = ask_for_domain([x.domain for x in self._pipelines.values()], by_command)
        if aside and act != BYE:
            return lead_in(heard) + question
        ours = "Goodbye!" if act == BYE else f"Hello! {question}"
        return (templates and templates.words(act)) or ours

    def _agent(self, domain: str, nbest: NBest) -> Agent:
        """The domain's agent: a new one if it has none yet, or the user starts over."""
        if domain not in self._agents or nbest[0][0].type == "restart":
            pipeline = self._pipelines[domain]
            inherited: Constraints = ()
            if self._settings.conditional_beliefs:
                others = [agent for name, agent in self._agents.items() if name != domain]
                inherited = settled_values(pipeline.domain, others)
            belief = pipeline.tracker.start(len(self._pipelines) == 1, inherited)
            policy = pipeline.policy
            if self.user and self._users:
                policy, self._starter = self._users.policy(
                    self.user, policy, self._starter, self._replay
                )
            self._agents[domain] = Agent(pipeline.tracker, policy, belief, self._rng, self.learning)
        return self._agents[domain]

    def _rewards(self, domain: str, success: bool) -> list[float]:
        score = Score(self._pipelines[domain].judge)
        for step in self._steps:
            if step.domain == domain:
                score.add_turn(likeliest(step.nbest), step.move.act)
        score.close(success)
        return score.rewards

    def _episode(self, domain: str, rewards: list[float]) -> Episode | None:
        """None if the dialogue was stored with an action that the policy does not have."""
        policy, steps = self._agents[domain].policy, [x for x in self._steps if x.domain == domain]
        try:
            return Episode([x.decision or policy.recall(x.belief, x.move) for x in steps], rewards)
        except InputError as error:
            log.warning("A stored dialogue is not learnt from. %s", error)
            return None

    def _replay(
        self, state: Mapping[str, Any], domain: str, rewards: list[float]
    ) -> Episode | None:
        """One of a user's past dialogues, with today's features."""
        try:
            past = self.restored(self._pipelines, self._settings, None, {**state, "user": None})
        except InputError:
            return None
        return past._episode(domain, rewards)

    def _forget(self, domain: str) -> None:
        self._agents.pop(domain, None)
        self._steps = [step for step in self._steps if step.domain != domain]

    def _check_open(self) -> None:
        if self.over:
            raise InputError("This dialogue is over. Open a new one.")
