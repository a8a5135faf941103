"""A turn with a person. Rules answer what has one right answer, and the policy the rest."""

from collections.abc import Callable, Generator
from dataclasses import replace

from gpdial.dialogue.actions.masks import GUESSED
from gpdial.dialogue.acts import BYE, NULL, REQMORE, Act, Move, NBest
from gpdial.dialogue.answers import BOOKING, Answer, Kind
from gpdial.ontology.domain import DONTCARE, NOTHING
from gpdial.ontology.ranking import first_rows, row_set
from gpdial.ontology.table import NAME
from gpdial.policy.agent import Agent
from gpdial.policy.base import Decision

from .about_rows import AboutRows
from .booking.replies import SURE, about_the_booking
from .small_talk import means_goodbye, small_talk, stock_answer
from .topic import BY_RULE, UNDO, Step, Topic
from .turn import Turn, order_of, sort_act
from .wishing import standing_act


class Exchange:
    """One turn and its answer. Afterwards `step` holds what the tracker heard, if it heard any."""

    def __init__(
        self, topic: Topic, nbest: NBest, question: Act, recall: Callable[[str], str | None]
    ) -> None:
        self._topic, self._view, self._form = topic, topic.view, topic.form
        total = sum(p for _, p in nbest)
        self._question, self._nbest = question, [(act, p / total) for act, p in nbest]
        self._turns = [(sort_act(act, topic.domain, recall), p) for act, p in nbest]
        self._turn = max(self._turns, key=lambda scored: scored[1])[0]
        self._heard: NBest | None = None
        self._decision: Decision | None = None
        self.step: Step | None = None

    def answer(self) -> Generator[Agent, None, Answer]:
        """It pauses if the agent must decide."""
        topic, turn, form = self._topic, self._turn, self._form
        pending, self._view.pending = self._view.pending, None
        changed = form.note(turn.details)
        answer = (
            self._drop_wishes()
            or self._booking_of_a_lost_row()
            or about_the_booking(form, turn, self._nbest, self._question, changed)
            or self._about_rows(pending)
            or self._about_the_table()
            or self._small_talk()
            or self._search()
        )
        if answer is None:
            yield topic.agent
            answer = self._offer_to_book(self._decided())
        if answer.kind == Kind.ASIDE:
            self._view.pending = pending
        last = answer.parts[-1]
        if form.row is not None and last.kind not in BOOKING and last.act != BYE:
            answer.then = form.next_question()
        elif changed and form.row is None and not last.details:
            answer.noted = tuple(x for x in form.draft.details.items() if x[0] in turn.details)
        belief = topic.agent.belief
        if self._heard is not None:
            decision = self._decision
            move = topic.agent.move = Move(answer.act, decision.action if decision else BY_RULE)
            self.step = Step(topic.domain.name, self._heard, belief, move, decision)
        answer.wishes, answer.matches = belief.wishes, belief.matches.size
        answer.order = answer.order or belief.order
        # Where nothing can be booked, it is no news that the details went unheard.
        # Nor are words unheard while the bot asks whether it has understood them.
        guessing = answer.act.type == "confirm" and answer.act.items[0] not in turn.act.items
        quiet = answer.kind == Kind.CANNOT_BOOK or (guessing and answer.kind == Kind.SAY)
        answer.unheard = () if quiet else tuple(turn.unheard)
        return answer

    def _drop_wishes(self) -> Answer | None:
        if self._turn.act.type != "drop":
            return None
        self._hear([(self._turn.act, 1.0)])
        self._view.reverting = None
        if self._form.row is not None:
            self._form.drop()
        return self._topic.answers.results()

    def _booking_of_a_lost_row(self) -> Answer | None:
        if self._form.draft.row is None or self._form.row is not None:
            return None
        dropped = self._form.drop()
        moved_on = self._turn.searches or self._turn.act.type == "bye"
        return None if moved_on and not dropped.note else Answer(Kind.GONE, REQMORE, then=dropped)

    def _about_rows(self, pending: Act | None) -> Answer | None:
        answer = AboutRows(self._topic, self._turn, pending).answer()
        if answer:
            self._hear([(NULL, 1.0)])
        return answer

    def _about_the_table(self) -> Answer | None:
        turn, kind = self._turn, self._turn.act.type
        if kind in ("back", "undo"):
            return self._go_back()
        if kind == "options" and turn.asked:
            self._hear_wishes([(replace(turn, asked=[]), 1.0)])
            return Answer(
                Kind.OPTIONS, Act("request", ((turn.asked[0], None),)), slots=(turn.asked[0],)
            )
        if kind == "count":
            self._hear_wishes(self._turns)
            return self._topic.answers.count()
        return None

    def _go_back(self) -> Answer:
        topic = self._topic
        if self._form.row is not None:
            return self._form.drop()
        if self._turn.act.type == "back" and topic.agent.belief.matches.size:
            exhausted = self._question.named() == NOTHING and self._view.listed
            if exhausted or self._view.go_back(ranked=bool(topic.agent.belief.order)):
                return topic.answers.again()
        if not topic.undoable:
            return Answer(Kind.NO_EARLIER)
        self._hear(UNDO)
        return topic.answers.results()

    def _small_talk(self) -> Answer | None:
        """For a turn that gives a search nothing to go on."""
        turn, kind, question = self._turn, self._turn.act.type, self._question
        # The policy may confirm a guess.
        guessed = any(x.searches and p > GUESSED for x, p in self._turns)
        if turn.searches or guessed or turn.asked or turn.details or kind in ("list", "reqalts"):
            return None
        if kind == "book" and not self._topic.domain.fields:
            return Answer(Kind.CANNOT_BOOK)
        if turn.unheard:
            again = Answer(Kind.SAY, question) if question.type == "request" else None
            return Answer(
                Kind.CANNOT_SEARCH if kind == "inform" else Kind.NO_INFORMATION, then=again
            )
        if kind == "repeat" and question.named() and self._view.in_hand:
            asked = [slot for slot, _ in question.items if slot in self._topic.domain.slots]
            return self._topic.answers.facts(self._view.in_hand, asked)
        if means_goodbye(turn.act, question):
            self._turns = [(Turn(BYE), 1.0)]
            return None
        wishing = [(x.act, p) for x, p in self._turns if x.searches or x is turn]
        aside = (
            REQMORE if kind == "cancel" else small_talk(wishing, kind, question, self._topic.domain)
        )
        return Answer(Kind.ASIDE, aside) if aside else stock_answer(turn.act)

    def _search(self) -> Answer | None:
        """None if it is for the policy to decide."""
        topic, turn, kind = self._topic, self._turn, self._turn.act.type
        self._hear_wishes(self._turns)
        belief = topic.agent.belief
        sure = not turn.searches or max(p for _, p in self._nbest) >= SURE
        unseen = belief.matches.rows & ~row_set(self._view.seen)
        # A policy that shows lists may answer a wish for more rows with a question as well.
        narrowing = topic.agent.policy.actions.mask.lists and (unseen or not belief.matches.rows)
        if sure and (kind == "list" or (kind == "reqalts" and not narrowing)):
            return topic.answers.more() if unseen or kind == "reqalts" else topic.answers.results()
        if sure and turn.asked and (belief.wishes or belief.order or belief.matches.size == 1):
            return topic.answers.results(turn.asked)
        return None

    def _offer_to_book(self, answer: Answer) -> Answer:
        topic, kind, belief = self._topic, self._turn.act.type, self._topic.agent.belief
        if kind == "book" and not topic.domain.fields:
            answer.then = Answer(Kind.CANNOT_BOOK)
        elif kind == "book" and len(answer.rows) == belief.matches.size == 1:
            answer.then = self._form.begin(answer.rows[0])
        elif kind == "book" and answer.rows:
            self._view.pending = Act("book")
        return answer

    def _decided(self) -> Answer:
        """The policy chooses whether to ask or to show. What is shown must fit every wish."""
        self._decision = decision = self._topic.agent.decisions[-1]
        if not (name := decision.act.named()):
            return Answer(Kind.SAY, decision.act)
        domain, actions = self._topic.domain, self._topic.agent.policy.actions
        if actions.mask.lists and decision.action in actions.names:
            return self._listing(*actions.all[actions.number(decision.action)])
        named = first_rows(domain, domain.rows_with(NAME, name), "", 1)
        answer = self._topic.answers.results(first=named)
        if answer.act.named() == name:
            answer.act = decision.act
        return answer

    def _listing(self, kind: str, slots: tuple[str, ...]) -> Answer:
        answers, rows = self._topic.answers, self._topic.agent.belief.matches.rows
        if kind == "relax":
            return answers.nearest(without=slots[0])
        # Rows that were turned down, or passed over to answer a question, are not shown again.
        turn, asked = self._turn, {slot for slot, _ in self._question.items[:1]}
        passed = turn.act.type != "inform" or not asked.isdisjoint(x.slot for x in turn.wishes)
        going_on = passed and rows & ~row_set(self._view.seen) and not turn.asked
        answer = answers.more() if going_on else answers.results()
        if kind == "narrow":  # the name tells the parser that rows are on show
            answer.then = Answer(Kind.SAY, Act("request", ((slots[0], None), answer.act.items[0])))
        return answer

    def _hear_wishes(self, turns: list[tuple[Turn, float]]) -> None:
        belief = self._topic.agent.belief
        self._hear([(standing_act(turn, belief, self._view), p) for turn, p in turns])
        if not self._turn.searches:
            return
        held, relative = dict(belief.accepted), [x.slot for x in self._turn.wishes if order_of(x)]
        before = Act("inform", tuple((slot, held.get(slot, DONTCARE)) for slot in relative))
        self._view.reverting = None if self._topic.agent.belief.matches.size else before
        if self._form.row is not None:
            self._form.drop()

    def _hear(self, nbest: NBest) -> None:
        self._heard = nbest
        self._topic.hear(nbest)
