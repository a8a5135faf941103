"""One dialogue with a person, through any of a bot's domains."""

import json
import secrets
from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from gpdial.adaptation.rating.reward_model import ASKED_ANYWAY, RewardModel, Verdict
from gpdial.adaptation.rating.signs import mark
from gpdial.adaptation.slot_filling import structured_part
from gpdial.adaptation.users import Users, check_user_id
from gpdial.dialogue.acts import (
    BYE,
    HELLO,
    REQMORE,
    SORT,
    UNHEARD,
    Act,
    Move,
    NBest,
    likeliest,
    parse_act,
)
from gpdial.dialogue.answers import Answer, Kind
from gpdial.language.generation.topics import before_any_domain
from gpdial.language.understanding.base import check_length, typed_act
from gpdial.language.understanding.topics import commanded_domain, domain_of_act, split_by_domain
from gpdial.ontology.domain import Constraints
from gpdial.ontology.ranking import Wish
from gpdial.policy.agent import Agent, run_to_end, settled_values
from gpdial.policy.base import Decision, Episode
from gpdial.support.errors import InputError, nearest
from gpdial.support.formats import DIALOGUE
from gpdial.support.settings import BOOLEAN, whole

from .answering import plain_answer
from .booking.ledger import Bookings
from .exchange import Exchange
from .hypotheses import fitted_to, read_nbest
from .pipeline import Pipeline
from .reply import Reply
from .rewards import episode_of, rewards_of
from .settings import BotSettings
from .small_talk import COURTESIES, stock_answer
from .topic import Step, Topic
from .turn import as_pydial_has_it

MAX_TURNS = 1000  # of any kind
_SEED = whole(-(2**64), 2**64)


@dataclass(frozen=True)
class Shared:
    """What all of a bot's dialogues have in common."""

    pipelines: Mapping[str, Pipeline]
    settings: BotSettings
    bookings: Bookings
    users: Users | None
    reward_model: RewardModel


class Dialogue:
    """`Bot.open` and `Bot.resume` make these."""

    def __init__(
        self,
        shared: Shared,
        seed: int | None = None,
        learning: bool = False,
        user: str | None = None,
    ) -> None:
        self._shared, self._users = shared, shared.users
        self._pipelines, self._settings = shared.pipelines, shared.settings
        self.seed = secrets.randbits(48) if seed is None else _SEED.require("seed", seed)
        self.user = None if user is None else check_user_id(user)
        # A user's dialogues teach only their own policy.
        self.learning = BOOLEAN.require("learning", learning) and user is None
        self._starter: int | None = None
        if user is not None:
            if self._users is None:
                raise InputError("To adapt to users, make the bot with users=gpdial.Users(path).")
            for pipeline in self._pipelines.values():
                structured_part(pipeline.policy)
        self.domain = next(iter(self._pipelines)) if len(self._pipelines) == 1 else None
        self.turns = 0
        self.over = False  # goodbye has been said
        self.closed = False  # `end` has been called
        self.success: bool | None = None  # the user's rating
        self.trail: list[str] = []  # what the reward model sees of each turn
        self._rng = Random(0)
        self.topics: dict[str, Topic] = {}  # the latest last
        self._steps: list[Step] = []
        self._held = ""  # what was said before any domain was clear
        self.question = HELLO  # what the user's next turn answers
        self.greeting = self._reply(Answer(Kind.SAY, HELLO))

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
        if domain or len(pipelines) == 1 or self._settings.topic_tracker != "keyword":
            return self._understand(text, domain or self.domain)
        lexicons = {name: pipeline.lexicon for name, pipeline in pipelines.items()}
        *firsts, last = split_by_domain(text, lexicons, self.domain)
        if not firsts or not self._settings.manners:
            return self._understand(*last)
        # Of two questions in one reply, the answer could not be told apart. So both show rows.
        first = self._understand(*firsts[0], showing=True)
        if self.over:
            return first
        self.turns -= 1
        return self._understand(*last, showing=True).after(first)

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
            nbest = fitted_to(pipelines[domain].domain, nbest)
        return self._turn(nbest, domain)

    def drop(self, wish: str) -> Reply:
        """Take back one of the last reply's `wishes`."""
        self._check_open()
        topic, acts = self.topics.get(self.domain or ""), {}
        if topic:
            belief, phrases = topic.agent.belief, self._pipelines[topic.domain.name].english.phrases
            wishes = [*belief.wishes, Wish(SORT, belief.order)]
            acts = dict(zip(phrases.wishes(belief.wishes, belief.order), map(_dropping, wishes)))
        if wish not in acts:
            raise InputError(f"There is no wish {wish!r:.80} in force. {nearest(wish, acts)}")
        return self._turn([(acts[wish], 1.0)], self.domain)

    def end(self, success: bool | None = None) -> float:
        """Give the user's rating, if there is one, and get the total reward.

        With `learning`, the policy learns from the reward model's verdict, which weighs the rating.
        """
        rating = None if success is None else BOOLEAN.require("success", success)
        if self.closed:
            raise InputError("This dialogue already has its outcome.")
        unrated = self.state if self.user else {}
        self.over, self.closed, self.success = True, True, rating
        verdict, total = self.verdict.success, 0.0
        for name in dict.fromkeys(step.domain for step in self._steps):
            steps, judge = self._own_steps(name), self._pipelines[name].judge
            policy = self.topics[name].agent.policy
            rewards = rewards_of(steps, judge, verdict if rating is None else rating)
            total += sum(rewards)
            if self.user and self._users and rating is not None:
                if episode := episode_of(steps, policy, rewards):
                    self._users.record(self.user, name, unrated, episode, rating)
            elif self.learning and (rating is not None or self.is_judged):
                expected = rewards_of(steps, judge, verdict)
                if episode := episode_of(steps, policy, expected):
                    policy.learn(episode)
        if self.learning and rating is not None and self.is_judged:
            self._shared.reward_model.learn(self.trail, rating)
        return total

    @property
    def verdict(self) -> Verdict:
        """The chance that it has succeeded, given the rating too once there is one."""
        if self.is_judged:
            return self._shared.reward_model.verdict(self.trail, self.success)
        return Verdict(0.5, 0.5) if self.success is None else Verdict(float(self.success), 0.0)

    @property
    def wants_rating(self) -> bool:
        """Whether to ask the user how it went. One that learns asks only where that would help."""
        if not (self.learning and self.is_judged):
            return True
        sampled = Random(self.seed).random() < ASKED_ANYWAY
        return sampled or self._shared.reward_model.is_unsure(self.trail)

    @property
    def is_judged(self) -> bool:
        """By the reward model. One begun before version 3 of its state has no whole trail."""
        return self._settings.reward_model and 0 < self.turns <= len(self.trail)

    @property
    def may_wait(self) -> bool:
        """Whether the next turn may book or call a language model, and so take a while."""
        booking = any(topic.form.draft.read_back for topic in self.topics.values())
        return booking or any(pipeline.parser.slow for pipeline in self._pipelines.values())

    @property
    def state(self) -> dict[str, Any]:
        """What was heard, said and shown. Beliefs follow from these, so they are not stored."""
        return {
            "format": "gpdial dialogue", "version": DIALOGUE.version, "seed": self.seed,
            "learning": self.learning, "domain": self.domain, "turns": self.turns,
            "over": self.over, "success": self.success, "user": self.user,
            "starter": self._starter, "held": self._held, "question": str(self.question),
            "closed": self.closed, "trail": list(self.trail),
            "steps": [step.stored for step in self._steps],
            "topics": {name: topic.state() for name, topic in self.topics.items()},
        }  # fmt: skip

    def to_json(self) -> str:
        return json.dumps(self.state)

    @classmethod
    def restored(cls, shared: Shared, stored: str | Mapping[str, Any]) -> "Dialogue":
        try:
            state = json.loads(stored) if isinstance(stored, str) else stored
            version = DIALOGUE.check(state["version"], "This dialogue")
            topics = state["topics"] if version > 1 else dict.fromkeys(x[0] for x in state["steps"])
            if lacking := {state["domain"], *topics} - {None, *shared.pipelines}:
                raise InputError(f"This dialogue is about {lacking.pop()}, which the bot lacks.")
            dialogue = cls(shared, state["seed"], state["learning"], state["user"])
            dialogue._starter = state["starter"]
            for domain, scored, act, action, *turn in state["steps"]:
                nbest = [(parse_act(text), float(p)) for text, p in scored]
                topic = dialogue._topic(domain, anew=nbest[0][0].type == "restart")
                belief = topic.replay(nbest, Move(parse_act(act), action))
                dialogue._steps.append(Step(domain, nbest, belief, topic.agent.move, None, *turn))
            for domain, own in topics.items():
                dialogue._topic(domain).restore(own)
            dialogue.domain, dialogue.turns = state["domain"], int(state["turns"])
            dialogue.over, dialogue.success = bool(state["over"]), state["success"]
            dialogue.closed = bool(state.get("closed", state["success"] is not None))
            dialogue.trail = list(map(str, state.get("trail", ())))
            dialogue._held, dialogue.question = str(state["held"]), parse_act(state["question"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"This is not a stored dialogue: {error!r}.") from None
        return dialogue

    def _understand(self, text: str, domain: str | None, showing: bool = False) -> Reply:
        pipelines = self._pipelines
        if domain is None:
            nbest = next(iter(pipelines.values())).understand(text, HELLO)
            if any(slot != UNHEARD for slot, _ in nbest[0][0].items):
                self._held = text[:200]
            return self._turn(nbest, None)
        question = self.question if domain == self.domain else HELLO
        if domain != self.domain and domain in self.topics and self.topics[domain].view.listed:
            question = REQMORE  # its rows can still be pointed at
        if self._held:
            text, self._held = f"{self._held}. {text[:1700]}", ""
        nbest = pipelines[domain].understand(text, question)
        if domain != self.domain and nbest[0][0].type in ("null", *COURTESIES):
            nbest = [(Act("inform"), 1.0)]  # "I'm hungry" says nothing but the domain
        if showing:
            nbest = [(x._replace(type="list") if x.type == "inform" else x, p) for x, p in nbest]
        return self._turn(nbest, domain)

    def step_at(self, turn: int) -> Step | None:
        """None if the tracker did not hear that turn, or the user has started over since."""
        return next((step for step in reversed(self._steps) if step.turn == turn), None)

    def read(self, text: str, domain: str) -> NBest:
        """What the text would be heard as now."""
        return self._pipelines[domain].understand(text, self.question)

    def _turn(self, nbest: NBest, domain: str | None) -> Reply:
        return run_to_end(self.steps(nbest, domain), Agent.decide)

    def steps(self, nbest: NBest, domain: str | None) -> Generator[Agent, None, Reply]:
        """One turn. If its agent must decide, it pauses for that."""
        self.turns += 1
        heard, manners = likeliest(nbest), self._settings.manners
        if domain != self.domain:
            self.domain, self.question = domain, HELLO
        limit = self._settings.max_turns * max(1, len(self.topics))
        if len(self._steps) >= limit or self.turns >= MAX_TURNS:
            return self._reply(Answer(Kind.ASIDE, BYE), nbest)
        if domain is None:
            aside = Answer(Kind.ASIDE, BYE if heard.type == "bye" else HELLO)
            return self._reply(stock_answer(heard) or aside, nbest)
        if not manners:
            own = self._pipelines[domain].domain
            nbest = [(as_pydial_has_it(act, own), p) for act, p in nbest]

        topic = self._topic(domain, anew=nbest[0][0].type == "restart")
        if manners and heard.type == "restart" and not (heard.items or heard.excluded):
            self._steps = [step for step in self._steps if step.domain != domain]
            return self._reply(Answer(Kind.ASIDE, HELLO), nbest)
        self._rng.seed(self.seed * MAX_TURNS + self.turns)  # so that no generator need be stored
        step: Step | None
        if manners:
            exchange = Exchange(topic, nbest, self.question, self._recall)
            answer = yield from exchange.answer()
            step = exchange.step
        else:
            belief = topic.hear(nbest)
            yield topic.agent
            decision = topic.agent.decisions[-1]
            answer = plain_answer(decision.act, belief)
            step = Step(domain, nbest, belief, topic.agent.move, decision)
        if step:
            step.turn = self.turns
            self._steps.append(step)
        return self._reply(answer, nbest, step.decision if step else None)

    def _reply(self, answer: Answer, nbest: NBest = (), decision: Decision | None = None) -> Reply:
        domain, last = self.domain, answer.parts[-1].act
        # An answer such as a count leaves the rows on show, or the question before, standing.
        if (
            last.named()
            or last.type not in ("inform", "null", "handover")
            or not self._settings.manners
        ):
            self.question = last
        self.over = last.type == "bye"
        decided = decision is not None
        decision = replace(decision, act=answer.act) if decision else Decision(answer.act)
        heard = likeliest(nbest) if nbest else HELLO
        self.trail += [mark(heard, answer)] if nbest else []
        if domain is None:
            domains, settings = [x.domain for x in self._pipelines.values()], self._settings
            by_command = settings.topic_tracker == "switch"
            words = partial(
                before_any_domain, answer, heard, domains, by_command, settings.topic_templates
            )
            return Reply(None, decision, answer, words, nbest)
        pipeline, topic = self._pipelines[domain], self.topics.get(domain)
        belief = topic.agent.belief if topic else None
        words = partial(pipeline.tell, answer, belief, heard)
        reply = Reply(domain, decision, answer, words, nbest, belief, pipeline)
        if topic and decided:
            reply.probability = partial(topic.agent.policy.probability, decision, self.learning)
        return reply

    def _topic(self, domain: str, anew: bool = False) -> Topic:
        """The domain's topic: a new one if it has none yet, or the user starts over."""
        old = topic = self.topics.pop(domain, None)
        if topic is None or anew:
            pipeline = self._pipelines[domain]
            inherited: Constraints = ()
            if self._settings.conditional_beliefs:
                inherited = settled_values(pipeline.domain, (x.agent for x in self.topics.values()))
            belief = pipeline.tracker.start(len(self._pipelines) == 1, inherited)
            policy = pipeline.policy
            if self.user and self._users:
                policy, self._starter = self._users.policy(
                    self.user, pipeline.personal.policy, self._starter, self._replay
                )
            agent = Agent(pipeline.tracker, policy, belief, self._rng, self.learning)
            topic = Topic(agent, self._shared.bookings, old)
        self.topics[domain] = topic
        return topic

    def _recall(self, slot: str) -> str | None:
        """For "the same area": from the other domains, the latest first, and then from this one."""
        *others, own = self.topics.values()
        return next(filter(None, (x.value_of(slot) for x in (*reversed(others), own))), None)

    def _own_steps(self, domain: str) -> list[Step]:
        return [step for step in self._steps if step.domain == domain]

    def _replay(
        self, state: Mapping[str, Any], domain: str, rewards: list[float]
    ) -> Episode | None:
        """One of a user's past dialogues, with today's features."""
        try:
            pipelines = {name: pipeline.personal for name, pipeline in self._pipelines.items()}
            shared = replace(self._shared, pipelines=pipelines, users=None)
            past = self.restored(shared, {**state, "user": None})
        except InputError:
            return None
        return episode_of(past._own_steps(domain), past.topics[domain].agent.policy, rewards)

    def _check_open(self) -> None:
        if self.over:
            raise InputError("This dialogue is over. Open a new one.")


def _dropping(wish: Wish) -> Act:
    return Act("drop", (), (wish[:2],)) if wish.unwanted else Act("drop", (wish[:2],))
