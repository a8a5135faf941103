"""Turns that speak of particular rows: their facts, how they compare, and choosing one."""

from gpdial.dialogue.acts import REQMORE, ROW, Act
from gpdial.dialogue.answers import SHOWN, Answer, Kind
from gpdial.ontology.domain import members
from gpdial.ontology.ranking import meets, row_set

from .answering import no_such_row
from .references import ALL, AMONG, DESCRIBED, NEXT, at_place, meant, one_if_alike, picked
from .topic import Topic
from .turn import Turn, sort_act
from .view import Rows

_CHOOSING = ("book", "choose")


class AboutRows:
    """`pending` is the act that raised a "which one?", which this turn may answer."""

    def __init__(self, topic: Topic, turn: Turn, pending: Act | None) -> None:
        self._domain, self._view, self._form = topic.domain, topic.view, topic.form
        self._answers, self._turn = topic.answers, turn
        self._sets = meant(self._domain, self._view, turn, topic.agent.belief.matches.rows)
        if pending:
            self._resume(sort_act(pending, self._domain, lambda slot: None))

    def answer(self) -> Answer | None:
        """None if the turn is about no row in particular."""
        turn, sets = self._turn, self._sets
        if self._means_a_lost_row():
            return Answer(Kind.GONE, REQMORE, then=self._answers.results())
        if not sets:
            return self._about_those_in_hand()
        if not all(sets):
            names = [value for slot, value in turn.pointers if slot != ROW]
            return self._answers.more() if NEXT in turn.pointers else no_such_row(*names[:1])
        if turn.act.type == "request":
            sets = [one_if_alike(self._domain, rows, turn.asked) for rows in sets]
        if unsure := next((rows for rows in sets if rows.bit_count() > 1), 0):
            return self._ask_which(unsure)
        rows = tuple(dict.fromkeys(next(members(rows)) for rows in sets))[:SHOWN]
        lone = len(rows) == 1 and DESCRIBED not in turn.pointers
        if lone and turn.act.type == "inform" and turn.ranking:  # "like the Swift, but cheaper"
            self._view.in_hand = rows
            return None
        return self._tell_of(rows)

    def _means_a_lost_row(self) -> bool:
        turn, view = self._turn, self._view
        if turn.pointers:
            return any(None in at_place(view, x) for slot, x in turn.pointers if slot == ROW)
        about_it = turn.act.type in ("request", *_CHOOSING) and not turn.searches
        return view.hand_emptied and (about_it or turn.act.type == "confirm")

    def _resume(self, earlier: Turn) -> None:
        turn = self._turn
        if turn.act.type not in ("inform", "choose", "reqalts") or turn.asked:
            return
        if rows := picked(self._domain, self._view, earlier, turn):
            if earlier.act.type != "confirm":  # so that a further answer narrows further
                narrowing = tuple(x[:2] for x in turn.conditions if not x.unwanted)
                earlier.act = earlier.act._replace(items=earlier.act.items + narrowing)
            self._turn, self._sets = earlier, [rows]

    def _ask_which(self, rows: int) -> Answer:
        self._view.pending = self._turn.act
        return self._answers.which(rows)

    def _about_those_in_hand(self) -> Answer | None:
        turn, kind, rows = self._turn, self._turn.act.type, self._view.in_hand
        if kind == "compare":
            rows = rows if len(rows) > 1 else self._view.listed[-SHOWN:]
            return self._tell_of(rows) if len(rows) > 1 else None
        if kind == "confirm":
            return self._tell_of(rows) if rows and turn.searches else None
        if not rows or turn.searches:
            return None
        asking = turn.asked and kind in ("request", *_CHOOSING)
        booking = kind in _CHOOSING or (turn.details and len(rows) == 1)
        return self._tell_of(rows) if asking or booking else None

    def _tell_of(self, rows: Rows) -> Answer:
        turn, answers, kind = self._turn, self._answers, self._turn.act.type
        if turn.ranking and (len(rows) > 1 or kind == "confirm"):
            if not turn.order and len(rows) == 1:  # "is it cheaper?", "...than the second?"
                both = tuple(dict.fromkeys((*self._view.in_hand, *rows)))
                rows = both if len(both) > 1 else self._view.listed[-SHOWN:] or rows
            return answers.extreme(rows, turn.ranking)
        # In "is the red one waterproof?", the first condition only describes.
        describing = kind == "confirm" and DESCRIBED in turn.pointers
        conditions = turn.conditions[1:] if describing else turn.conditions
        missed = any(not meets(self._domain, row, x) for row in rows for x in conditions)
        if conditions and (missed or kind == "confirm" or AMONG in turn.pointers):
            return answers.check(rows, conditions)
        if kind == "compare" and len(rows) == 1:  # "compare it with the Swift"
            rows = tuple(dict.fromkeys((*self._view.in_hand[: SHOWN - 1], *rows)))
        if kind == "compare" and len(rows) > 1:
            return answers.compare(rows, turn.asked)
        answer = answers.facts(rows, turn.asked, kind == "request" and ALL not in turn.pointers)
        # Whoever has given details of a booking, and now picks a row, means to book that one.
        wanting = self._form.row is not None or self._form.draft.details
        picking = wanting and kind == "inform" and len(rows) == 1 and rows != (self._form.row,)
        return self._book(answer) if kind in _CHOOSING or turn.details or picking else answer

    def _book(self, described: Answer) -> Answer:
        rows, booking = described.rows, self._turn.act.type == "book"
        if len(rows) > 1 and (self._domain.fields or not booking):
            return self._ask_which(row_set(rows))
        question = self._form.begin(rows[0], another=booking and bool(self._turn.details))
        if booking and not self._turn.asked and not described.misses:
            return question
        described.then = question
        return described
