"""A turn with a person. What has one right answer is answered by rule; the policy has the rest."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from gpdial.dialogue.acts import (
    BYE,
    NULL,
    REFERENCE,
    REQMORE,
    ROW,
    Act,
    Move,
    NBest,
    likeliest,
)
from gpdial.dialogue.answers import BOOKING, SHOWN, Answer, Kind
from gpdial.ontology.domain import NOTHING, members
from gpdial.ontology.ranking import fitting, meets, row_set
from gpdial.ontology.table import NAME
from gpdial.policy.base import Decision

from .answering import Answers, no_such_row
from .references import ALL, AMONG, DESCRIBED, NEXT, meant, one_if_alike
from .small_talk import means_goodbye, small_talk, stock_answer
from .topic import BY_RULE, UNDO, Step, Topic
from .turn import sort_act
from .view import Rows
from .wishing import standing_act

SURE_YES = 0.8  # the confidence that a yes needs, to book


class Exchange:
    """One turn and its answer. Afterwards `step` holds what the tracker heard, if it heard any."""

    def __init__(
        self, topic: Topic, nbest: NBest, question: Act, recall: Callable[[str], str | None]
    ) -> None:
        self._topic, self._domain, self._question = topic, topic.domain, question
        self._view, self._desk = topic.view, topic.desk
        self._nbest, self._recall = nbest, recall
        self._turn = sort_act(likeliest(nbest), topic.domain, recall)
        self._heard: NBest | None = None
        self._decision: Decision | None = None
        self.step: Step | None = None

    def answer(self) -> Answer:
        topic, turn, view = self._topic, self._turn, self._view
        unheard, pending = tuple(turn.unheard), view.pending
        changed = self._desk.note(turn.details)
        answer = self._about_the_booking(changed) or self._about_rows() or self._about_the_search()
        if view.pending is pending and answer.kind not in (Kind.ASIDE, Kind.WHICH):
            view.pending = None
        if self._desk.row is not None and answer.kind not in BOOKING and answer.act != BYE:
            answer.then = (
                answer.then if answer.parts[-1].kind in BOOKING else self._desk.next_question()
            )
        elif changed and self._desk.row is None and not answer.parts[-1].details:
            answer.noted = tuple(
                x for x in self._desk.draft.details.items() if x[0] in turn.details
            )
        if self._heard is not None:
            action = self._decision.action if self._decision else BY_RULE
            topic.agent.move = Move(answer.act, action)
            self.step = Step(
                self._domain.name, self._heard, topic.agent.belief, topic.agent.move, self._decision
            )
        if answer.kind == Kind.CANNOT_BOOK:  # then the details of the booking are no news
            unheard = ()
        belief = topic.agent.belief
        answer.wishes, answer.matches = belief.wishes, belief.matches.size
        answer.order, answer.unheard = answer.order or belief.order, unheard
        return answer

    @property
    def _answers(self) -> Answers:
        return Answers(self._topic.agent.belief, self._view)

    def _about_the_booking(self, changed: bool) -> Answer | None:
        desk, turn, kind = self._desk, self._turn, self._turn.act.type
        if REFERENCE in turn.asked and REFERENCE not in self._domain.slots:
            return desk.last(Kind.ALREADY_BOOKED)
        if turn.pointers or turn.searches or turn.asked:
            return None
        if desk.row is None:
            just_booked = (REFERENCE in dict(self._question.items)) and desk.draft.booked
            if desk.draft.booked and (
                kind == "cancel" or (changed and just_booked and kind != "book")
            ):
                return desk.last(Kind.CANNOT_CHANGE)
            return desk.last(Kind.ALREADY_BOOKED) if just_booked and kind == "affirm" else None
        if kind == "cancel":
            return desk.drop()
        if changed:
            return desk.next_question()
        if kind == "negate":
            return desk.decline()
        if kind in ("affirm", "book") and not turn.unheard and self._question.type == "confirm":
            sure = sum(p for act, p in self._nbest if act.type == kind) >= SURE_YES
            return desk.commit() if sure else desk.next_question()
        stays = (
            "affirm",
            "book",
            "choose",
            "inform",
            "null",
            "silence",
            "ack",
            "thankyou",
            "repeat",
            "hello",
            "help",
        )
        return desk.next_question() if kind in stays else None

    def _about_rows(self) -> Answer | None:
        """A turn that speaks of particular rows, if it is one."""
        view, matches = self._view, self._topic.agent.belief.matches.rows
        self._resume_pending()
        turn = self._turn
        sets = meant(self._domain, view, turn, matches)
        if not sets:
            return self._about_those_in_hand()
        if not all(sets) and NEXT in turn.pointers:
            return self._answers.more()
        if turn.act.type == "request":
            sets = [one_if_alike(self._domain, rows, turn.asked) for rows in sets]
        if not all(sets):
            names = [value for slot, value in turn.pointers if slot != ROW]
            return no_such_row(names[0] if names else "")
        if unsure := next((rows for rows in sets if rows.bit_count() > 1), 0):
            return self._ask_which(unsure)
        rows = tuple(dict.fromkeys(next(members(rows)) for rows in sets))[:SHOWN]
        if (
            turn.act.type == "inform"
            and turn.ranking
            and len(rows) == 1
            and DESCRIBED not in turn.pointers
        ):
            return self._search(rows)  # "like the Swift, but cheaper"
        return self._tell_of(rows)

    def _resume_pending(self) -> None:
        """An answer to "which one?" completes the turn that raised the question."""
        pending, turn, domain = self._view.pending, self._turn, self._domain
        if not pending or turn.act.type not in ("inform", "choose", "reqalts") or turn.asked:
            return
        settled = any(x != DESCRIBED for x in turn.pointers)
        earlier = sort_act(pending, domain, self._recall)
        kept = [x for x in pending.items if not (settled and x in earlier.pointers)]
        both = sort_act(
            Act(pending.type, (*turn.act.items, *kept), turn.act.excluded), domain, self._recall
        )
        sets = meant(domain, self._view, both, domain.every_row)
        if settled or (
            sets
            and sets[0] & fitting(domain, turn.conditions)
            and (turn.searches or turn.act.type == "reqalts")
        ):
            if (
                pending.type == "confirm" and not settled
            ):  # the answer points; it is not asked about
                both.pointers, both.wishes = (
                    [
                        (NAME, domain.entities[row][NAME] or "")
                        for row in islice(
                            members(sets[0] & fitting(domain, turn.conditions)), SHOWN
                        )
                    ],
                    earlier.wishes,
                )
            self._turn = both

    def _ask_which(self, rows: int) -> Answer:
        answer, self._view.pending = self._answers.which(rows), self._turn.act
        return answer

    def _about_those_in_hand(self) -> Answer | None:
        turn, view, kind = self._turn, self._view, self._turn.act.type
        rows = view.in_hand
        if kind == "compare":
            rows = rows if len(rows) > 1 else view.listed[-SHOWN:]
            return self._tell_of(rows) if len(rows) > 1 else None
        if not rows or (turn.searches and kind != "confirm"):
            return None
        if turn.asked or (kind == "confirm" and turn.searches):
            return self._tell_of(rows) if kind in ("request", "confirm", "choose", "book") else None
        if kind in ("book", "choose") or (turn.details and len(rows) == 1 and self._domain.fields):
            several = len(rows) > 1 and (self._domain.fields or kind == "choose")
            return self._ask_which(row_set(rows)) if several else self._tell_of(rows)
        return None

    def _tell_of(self, rows: Rows) -> Answer:
        turn, answers, kind = self._turn, self._answers, self._turn.act.type
        self._hear([(NULL, 1.0)])
        conditions = turn.conditions[kind == "confirm" and DESCRIBED in turn.pointers :]
        if turn.ranking and (len(rows) > 1 or kind == "confirm"):
            both = rows if turn.order or len(rows) > 1 else self._view.listed[-SHOWN:]
            return answers.extreme(both or rows, turn.ranking)
        missed = any(not meets(self._domain, row, x) for row in rows for x in conditions)
        if conditions and (missed or kind == "confirm" or AMONG in turn.pointers):
            return answers.check(rows, conditions)
        if kind == "compare" and len(rows) == 1:  # "compare it with the Swift"
            rows = tuple(dict.fromkeys((*self._view.in_hand[: SHOWN - 1], *rows)))
        if kind == "compare" and len(rows) > 1:
            return answers.compare(rows, turn.asked)
        answer = answers.facts(
            rows, turn.asked, fully=kind == "request" and ALL not in turn.pointers
        )
        changing = self._desk.row is not None and not turn.asked and rows != (self._desk.row,)
        if kind in ("book", "choose") or turn.details or changing:
            if len(rows) > 1 and self._domain.fields:
                return self._ask_which(row_set(rows))
            booking = self._desk.begin(rows[0], another=kind == "book" and bool(turn.details))
            if kind == "book" and not turn.asked:
                return booking
            answer.then = booking
        return answer

    def _about_the_search(self) -> Answer:
        turn, kind = self._turn, self._turn.act.type
        if stock := stock_answer(turn.act):
            return stock
        if kind in ("back", "undo"):
            return self._go_back()
        if kind == "options" and turn.asked:
            if turn.searches:
                self._hear(
                    [
                        (
                            standing_act(
                                replace(turn, asked=[]), self._topic.agent.belief, self._view, ()
                            ),
                            1.0,
                        )
                    ]
                )
            return Answer(
                Kind.OPTIONS, Act("request", ((turn.asked[0], None),)), slots=(turn.asked[0],)
            )
        if turn.searches or turn.asked or turn.details or kind in ("count", "list", "reqalts"):
            return self._search(self._view.in_hand)
        if turn.unheard:
            again = Answer(Kind.SAY, self._question) if self._question.type == "request" else None
            asks = kind != "inform"
            return Answer(Kind.NO_INFORMATION if asks else Kind.CANNOT_SEARCH, then=again)
        if kind in ("book", "choose", "compare"):
            return (
                self._search(())
                if self._domain.fields or kind != "book"
                else Answer(Kind.CANNOT_BOOK)
            )
        if kind == "cancel":
            return Answer(Kind.ASIDE, REQMORE)
        if kind == "repeat" and self._question.named() and self._view.in_hand:
            asked = [slot for slot, _ in self._question.items if slot in self._domain.slots]
            return self._answers.facts(self._view.in_hand, asked)
        if means_goodbye(turn.act, self._question):
            self._nbest = [(BYE, 1.0)]
        elif aside := small_talk(self._nbest, kind, self._question, self._domain):
            return Answer(Kind.ASIDE, aside)
        return self._search(self._view.in_hand)

    def _go_back(self) -> Answer:
        topic = self._topic
        if self._desk.row is not None:
            return self._desk.drop()
        if (
            self._turn.act.type == "back"
            and self._question.named() == NOTHING
            and self._topic.agent.belief.matches.size
            and self._view.listed
        ):
            return self._answers.again()
        paging = self._turn.act.type == "back" and self._in_this_search()
        if paging and (answer := self._answers.back()):
            return answer
        if not topic.undoable:
            return Answer(Kind.NO_EARLIER)
        self._hear(UNDO)
        return self._answers.results()

    def _in_this_search(self) -> bool:
        """Whether what came before was another page, or the list that the row in hand is from."""
        view = self._view
        picked = len(view.in_hand) == 1 < len(view.listed) and not self._topic.agent.belief.order
        before = view.listed if picked else view.earlier[-1] if view.earlier else None
        return before is not None and set(before[:SHOWN]) <= set(view.seen)

    def _search(self, in_hand: Rows) -> Answer:
        topic, turn, view, kind = self._topic, self._turn, self._view, self._turn.act.type
        turns = [
            (turn if act == turn.act else sort_act(act, self._domain, self._recall), p)
            for act, p in self._nbest
        ]
        self._hear([(standing_act(x, topic.agent.belief, view, in_hand), p) for x, p in turns])
        if turn.searches and self._desk.row is not None:
            self._desk.drop()
        answers, belief = self._answers, topic.agent.belief
        if kind == "count":
            return answers.count()
        if kind in ("list", "reqalts") and self._is_sure():
            unseen = belief.matches.rows & ~row_set(view.seen)
            return answers.more() if unseen or kind == "reqalts" else answers.results()
        if (
            turn.asked
            and (belief.wishes or belief.order or belief.matches.size == 1)
            and self._is_sure()
        ):
            return answers.results(turn.asked)
        answer = self._decide()
        if kind == "book" and len(answer.rows) == belief.matches.size == 1:
            answer.then = self._desk.begin(answer.rows[0])
        elif kind == "book" and not self._domain.fields:
            answer.then = Answer(Kind.CANNOT_BOOK)
        elif kind == "book" and answer.rows:
            view.pending = Act("book")
        return answer

    def _is_sure(self) -> bool:
        return not self._turn.searches or max(p for _, p in self._nbest) >= SURE_YES

    def _decide(self) -> Answer:
        """The policy chooses whether to ask or to show. What is shown must fit every wish."""
        domain = self._domain
        self._decision = decision = self._topic.agent.decide()
        if not (name := decision.act.named()):
            return Answer(Kind.SAY, decision.act)
        named = list(islice(members(domain.rows_with(NAME, name)), 1)) if name != NOTHING else []
        answer = self._answers.results(first=named)
        if answer.act.named() == name:
            answer.act = decision.act
        return answer

    def _hear(self, nbest: NBest) -> None:
        self._heard = nbest
        self._topic.hear(nbest)
