"""One dialogue with a person, through any of a bot's domains."""

import json
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any

from gpdial.adaptation.users import check_user
from gpdial.dialogue.acts import BYE, HELLO, Act, Move, NBest, parse_act
from gpdial.dialogue.belief import Belief
from gpdial.language.understanding.parser import check_length, typed_act
from gpdial.language.understanding.topics import commanded_domain, domain_of_act, likeliest_domain
from gpdial.policy.agent import Agent, settled_values
from gpdial.policy.base import Decision, Episode
from gpdial.support.errors import InputError, nearest

from .hypotheses import check_slots, read_nbest
from .reply import Reply
from .small_talk import COURTESIES, means_goodbye, small_talk
from .voice import Voice

if TYPE_CHECKING:
    from .bot import Bot

VERSION = 1
MAX_TURNS = 1000  # of any kind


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
    def __init__(
        self, bot: "Bot", seed: int | None = None, learning: bool = False, user: str | None = None
    ) -> None:
        self.bot = bot
        self.seed = secrets.randbits(48) if seed is None else seed
        self.user = None if user is None else check_user(user)
        self.learning = learning and user is None  # a user's dialogues teach only their own policy
        self._starter: int | None = None
        if user is not None:
            bot.check_can_adapt()
        self.domain = next(iter(bot.desks)) if len(bot.desks) == 1 else None
        self.turns = 0
        self.over = False  # goodbye has been said
        self.success: bool | None = None
        self._voice = Voice(bot)
        self._rng = Random(0)
        self._agents: dict[str, Agent] = {}
        self._steps: list[_Step] = []
        self._held = ""  # what was said before any domain was clear
        self._question = HELLO  # the last thing the system said, be it the policy's or not
        self.greeting = self._aside(HELLO)

    def say(self, text: str) -> Reply:
        """Reply to words, or to a typed act such as `inform(food=thai)`."""
        self._check_open()
        check_length(text)
        desks = self.bot.desks
        domain, text = commanded_domain(text, desks)
        if domain and not text:
            text = "hello()"
        if typed := typed_act(text):
            return self.hear([(typed, 1.0)], domain)
        if not domain and len(desks) > 1 and self.bot.settings.topic_tracker == "keyword":
            lexicons = {name: desk.parser.lexicon for name, desk in desks.items()}
            domain = likeliest_domain(text, lexicons, self.domain)
        domain = domain or self.domain
        if domain is None:
            nbest = next(iter(desks.values())).parser.parse(text, HELLO)
            if nbest[0][0].items:
                self._held = text[:200]
            return self._turn(nbest, None)
        question = self._question if domain == self.domain else HELLO
        if self._held:
            text, self._held = f"{self._held}. {text[:1700]}", ""
        nbest = desks[domain].parser.parse(text, question)
        if domain != self.domain and nbest[0][0].type in ("null", *COURTESIES):
            nbest = [(Act("inform"), 1.0)]  # "I'm hungry" says nothing but the domain
        return self._turn(nbest, domain)

    def hear(self, scored: Iterable[tuple[Act | str, float]], domain: str | None = None) -> Reply:
        """Reply to an n-best list from an understanding of your own."""
        self._check_open()
        nbest, desks = read_nbest(scored), self.bot.desks
        if domain is not None and domain not in desks:
            raise InputError(
                f"There is no domain {domain} in this dialogue. {nearest(domain, desks)}"
            )
        domain = domain or domain_of_act(
            nbest[0][0], [desk.domain for desk in desks.values()], self.domain
        )
        if domain:
            check_slots(nbest, desks[domain].domain)
        return self._turn(nbest, domain)

    def end(self, success: bool) -> float:
        """Give the outcome and get the total reward. With `learning`, the policy learns."""
        if self.success is not None:
            raise InputError("This dialogue already has its outcome.")
        total, key = 0.0, self.to_json() if self.user else ""
        for name in dict.fromkeys(step.domain for step in self._steps):
            desk = self.bot.desks[name]
            steps = [step for step in self._steps if step.domain == name]
            rewards = [desk.rewards.turn_reward(turn) for turn in range(len(steps))]
            rewards[-1] += desk.rewards.closing_reward(bool(success))
            total += sum(rewards)
            if self.learning or self.user:
                policy = self._agents[name].policy
                episode = Episode(
                    [x.decision or policy.recall(x.belief, x.move) for x in steps], rewards
                )
                if self.user and self.bot.users:
                    self.bot.users.record(
                        self.user, episode, bool(success), self._starter, f"{name} {key}"
                    )
                else:
                    policy.learn(episode)
        self.over, self.success = True, bool(success)
        return total

    @property
    def state(self) -> dict[str, Any]:
        """What was heard and said. Beliefs follow from these, so they are not stored."""
        return {
            "format": "gpdial dialogue", "version": VERSION, "seed": self.seed,
            "learning": self.learning, "domain": self.domain, "turns": self.turns,
            "over": self.over, "success": self.success, "user": self.user,
            "starter": self._starter, "held": self._held, "question": str(self._question),
            "steps": [step.stored for step in self._steps],
        }  # fmt: skip

    def to_json(self) -> str:
        return json.dumps(self.state)

    @classmethod
    def restored(cls, bot: "Bot", stored: str | Mapping[str, Any]) -> "Dialogue":
        try:
            state = json.loads(stored) if isinstance(stored, str) else stored
            if state["version"] > VERSION:
                raise InputError("This dialogue was stored by a later gpdial. Upgrade gpdial.")
            domains = {state["domain"], *(step[0] for step in state["steps"])}
            if lacking := domains - {None, *bot.desks}:
                raise InputError(f"This dialogue is about {lacking.pop()}, which the bot lacks.")
            dialogue = cls(bot, int(state["seed"]), bool(state["learning"]), state["user"])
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
        heard = max(nbest, key=lambda scored: scored[1])[0]
        if domain != self.domain:
            self.domain, self._question = domain, HELLO
        limit = self.bot.settings.max_turns * max(1, len(self._agents))
        if len(self._steps) >= limit or self.turns >= MAX_TURNS:
            return self._aside(BYE, nbest)
        if domain is None:
            return self._aside(BYE if heard.type == "bye" else HELLO, nbest, heard)
        if self.bot.settings.manners:
            if means_goodbye(heard, self._question):
                nbest = [(BYE, 1.0)]
            elif aside := small_talk(
                nbest, heard.type, self._question, self.bot.desks[domain].domain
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
        domain, act, first = self.domain, decision.act, not self.turns
        belief = self._agents[domain].belief if domain in self._agents else None
        self._question, self.over = act, act.type == "bye"
        speak = self._voice.aside if aside and not first else self._voice.words
        return Reply(domain, decision, lambda: speak(domain, act, belief, heard), nbest, belief)

    def _agent(self, domain: str, nbest: NBest) -> Agent:
        """The domain's agent: a new one if it has none yet, or the user starts over."""
        if domain not in self._agents or nbest[0][0].type == "restart":
            desk, settings = self.bot.desks[domain], self.bot.settings
            others = [agent for name, agent in self._agents.items() if name != domain]
            inherited = settled_values(desk.domain, others) if settings.conditional_beliefs else ()
            belief = desk.tracker.start(len(self.bot.desks) == 1, inherited, settings.manners)
            policy = desk.policy
            if self.user and self.bot.users:
                policy, self._starter = self.bot.users.policy(self.user, policy, self._starter)
            self._agents[domain] = Agent(desk.tracker, policy, belief, self._rng, self.learning)
        return self._agents[domain]

    def _forget(self, domain: str) -> None:
        self._agents.pop(domain, None)
        self._steps = [step for step in self._steps if step.domain != domain]

    def _check_open(self) -> None:
        if self.over:
            raise InputError("This dialogue is over. Open a new one.")
