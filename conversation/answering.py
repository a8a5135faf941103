"""Answers that follow from the table: lists, facts, checks and comparisons."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from gpdial.dialogue.actions.informs import no_match
from gpdial.dialogue.acts import Act
from gpdial.dialogue.answers import SHOWN, Answer, Kind, row_act
from gpdial.dialogue.belief import Belief
from gpdial.language.glossary import role_of
from gpdial.ontology.columns.column import IN_TIME, MEASURED, ColumnType
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import MENTIONS, NOTHING, Domain
from gpdial.ontology.ranking import Wish, first_rows, fitting, meets, nearest_rows, row_set
from gpdial.ontology.table import NAME, bitset

from .view import Rows, View

USUAL_FACTS, DESCRIBING_FACTS, COMPARED_FACTS = 3, 12, 10


class Answers:
    """The answers for one belief. Each also puts its rows into the view."""

    def __init__(self, belief: Belief, view: View) -> None:
        self._belief, self._view, self._domain = belief, view, belief.domain

    def results(self, asked: Sequence[str] = (), first: Iterable[int] = ()) -> Answer:
        """The best matches, or else the nearest rows. Without an order, `first` may lead."""
        belief, rows = self._belief, self._belief.matches.rows
        self._view.seen = ()
        if not rows:
            return self.nearest(asked)
        leading = [
            row for row in first if rows >> row & 1 and not self._order and not self._named_for
        ]
        best = dict.fromkeys((*leading, *self._best(rows)))
        return self._list(Kind.LIST, tuple(best)[:SHOWN], asked, bool(belief.order))

    def more(self) -> Answer:
        belief, view = self._belief, self._view
        if not view.seen or not belief.matches.rows:
            return self.results()
        unseen = belief.matches.rows & ~row_set(view.seen)
        if rows := self._best(unseen):
            return self._list(Kind.MORE, tuple(rows))
        names = tuple((NAME, self._domain.entities[row][NAME] or "") for row in view.seen)
        return Answer(Kind.NO_MORE, no_match(belief.accepted)._replace(excluded=names))

    def again(self) -> Answer:
        rows = self._view.listed = self._view.listed[:SHOWN]
        return self._with_misses(self._list(Kind.BACK, rows))

    def count(self) -> Answer:
        size = self._belief.matches.size
        return (
            Answer(Kind.COUNT, Act("inform", (("count", str(size)),))) if size else self.results()
        )

    def which(self, rows: int) -> Answer:
        """Several rows could be meant. They are shown with facts that tell them apart."""
        domain, view = self._domain, self._view
        own = [row for row in view.listed if rows >> row & 1]
        if row_set(own) != rows:
            own = first_rows(domain, rows, "", SHOWN)
        slots = self._differences(own[:SHOWN], USUAL_FACTS)
        view.show(own := own[:SHOWN])
        act = Act("select", tuple((NAME, domain.entities[row][NAME]) for row in own))
        return self._with_misses(Answer(Kind.WHICH, act, tuple(own), slots, among=rows.bit_count()))

    def facts(self, rows: Rows, asked: Sequence[str], fully: bool = False) -> Answer:
        """Those asked for, or else a description."""
        slots, kind = tuple(x for x in asked if x != NAME), Kind.FACTS
        if not slots:
            most = DESCRIBING_FACTS if fully and len(rows) == 1 else USUAL_FACTS
            slots, kind = self._telling(rows, (), most), Kind.DESCRIBE
        return self._with_misses(self._about(kind, rows, slots))

    def check(self, rows: Rows, conditions: Sequence[Wish]) -> Answer:
        answer = self._about(Kind.CHECK, rows, tuple(dict.fromkeys(x.slot for x in conditions)))
        answer.asked = tuple(conditions)
        answer.verdicts = tuple(self._verdict(row, conditions) for row in rows)
        return answer

    def extreme(self, rows: Rows, order: str) -> Answer:
        """Which of these rows comes first. Of one row: whether it does among the matches."""
        domain, slot = self._domain, order.removeprefix("-")
        numbers = domain.table.columns[slot].by_row
        others = [x for x in self._belief.wishes if domain.binned.get(x.slot, x.slot) != slot]
        among = row_set(rows) | (fitting(domain, others) if len(rows) == 1 else 0)
        best = first_rows(domain, among, order, SHOWN if len(rows) == 1 else len(rows))
        if len(rows) > 1:
            told = tuple(best)
        else:
            told = rows if numbers[rows[0]] == numbers[best[0]] else (best[0], *rows)
        answer = self._about(Kind.EXTREME, told, (slot,), rows if len(rows) > 1 else told)
        answer.order, answer.among = order, len(rows)
        answer.verdicts = tuple(bool(numbers[row] == numbers[best[0]]) for row in told)
        self._view.in_hand = rows if len(rows) == 1 else tuple(best[:1])
        return answer

    def compare(self, rows: Rows, asked: Sequence[str]) -> Answer:
        slots = tuple(x for x in asked if x != NAME) or self._differences(rows, COMPARED_FACTS)
        if all(_is_long(self._domain, x, rows) for x in slots) and not asked:  # they are alike
            slots = self._telling(rows, (), USUAL_FACTS)
        self._view.show(rows)
        return self._with_misses(self._about(Kind.COMPARE, rows, slots))

    def nearest(self, asked: Sequence[str] = (), without: str = "") -> Answer:
        """When nothing fits. `without` is the slot to give up, if one has been chosen."""
        belief = self._belief
        nearest = nearest_rows(self._domain, belief.wishes, belief.order, SHOWN, without)
        answer = self._list(Kind.NOTHING_FITS, tuple(nearest), asked)
        answer.act, answer.misses = no_match(belief.accepted, belief.excluded), (*nearest.values(),)
        return answer

    def _list(
        self, kind: Kind, rows: Rows, asked: Sequence[str] = (), ranked: bool = False
    ) -> Answer:
        belief, domain = self._belief, self._domain
        self._view.show(rows, ranked)
        asked = (*asked, *belief.wanted)
        slots = self._telling(rows, asked, USUAL_FACTS)
        act = row_act(domain, rows[0], slots)
        if len(rows) > 1 and kind in (Kind.LIST, Kind.MORE):
            # A list leaves out what its rows share, unless that is a number or was asked for.
            columns, wanted = domain.table.columns, self._columns(asked)
            needed = [
                x
                for x in self._wished(asked)
                if x in wanted or columns[x].type in MEASURED or _tells_apart(domain, x, rows)
            ]
            others = (x for x in self._by_interest() if x not in needed)
            differing = (x for x in others if _tells_apart(domain, x, rows))
            slots = (*needed, *islice(differing, max(0, USUAL_FACTS - len(needed))))
        return Answer(kind, act, rows, slots)

    def _best(self, rows: int) -> list[int]:
        """Rows with the wished words in their names come before those that only mention them."""
        named = rows & self._named_for if not self._order else 0
        best = first_rows(self._domain, named, "", SHOWN)
        return best + first_rows(self._domain, rows & ~named, self._order, SHOWN - len(best))

    @cached_property
    def _named_for(self) -> int:
        words = dict(self._belief.accepted).get(MENTIONS)
        names = self._domain.table.columns.get(NAME)
        return bitset(names.meeting(words)) if words and names else 0

    @cached_property
    def _order(self) -> str:
        """Unless another is wished, "after ten" starts from ten, and "by five" from five."""
        if self._belief.order:
            return self._belief.order
        for slot, value, unwanted in self._belief.wishes:
            column = self._domain.table.columns.get(slot)
            if isinstance(value, Between) and not unwanted and column and column.type in IN_TIME:
                return slot if value.bounds[0][0].startswith(">") else f"-{slot}"
        return ""

    def _about(self, kind: Kind, rows: Rows, slots: tuple[str, ...], listed: Rows = ()) -> Answer:
        view = self._view
        if not set(rows) <= set(view.listed):
            view.show(listed or rows)
        view.in_hand, view.hand_emptied = rows, False
        return Answer(kind, row_act(self._domain, rows[0], slots), rows, slots)

    def _wished(self, asked: Sequence[str]) -> list[str]:
        """The columns that were wished for or asked for, and the price."""
        belief, price = self._belief, self._domain.table.price
        wished = [x.slot for x in belief.wishes] + [belief.order.removeprefix("-")]
        return self._columns([*wished, *asked, price.slot if price else ""])

    def _telling(self, rows: Rows, asked: Sequence[str], least: int) -> tuple[str, ...]:
        """Those columns, made up to `least` with others that are known for all the rows."""
        domain, slots = self._domain, self._wished(asked)
        columns = domain.table.columns
        others = self._columns([*domain.constraint_slots, *columns])
        known = (x for x in others if x not in slots and all(map(columns[x].is_known, rows)))
        brief = (x for x in known if least > USUAL_FACTS or not _is_long(domain, x, rows))
        return (*slots, *islice(brief, max(0, least - len(slots))))

    def _differences(self, rows: Sequence[int], most: int) -> tuple[str, ...]:
        """Short facts that tell the rows apart, or else one long one."""
        domain, slots = self._domain, self._by_interest()
        short = tuple(islice((x for x in slots if _tells_apart(domain, x, rows)), most))
        return short or tuple(islice((x for x in slots if _differs(domain, x, rows)), 1))

    def _by_interest(self) -> list[str]:
        """All columns: the wished ones, the times of a journey, those asked about, and the rest."""
        domain, columns = self._domain, self._domain.table.columns
        timed = [
            slot
            for slot, column in columns.items()
            if column.type in IN_TIME and (role_of(column.heading) or slot in ("date", "time"))
        ]
        return self._columns([*self._wished(()), *timed, *domain.constraint_slots, *columns])

    def _columns(self, slots: Iterable[str]) -> list[str]:
        """A slot of bins that is no column is told by its numbers."""
        columns, binned = self._domain.table.columns, self._domain.binned
        own = (slot if slot in columns else binned.get(slot, "") for slot in slots)
        return [slot for slot in dict.fromkeys(own) if slot in columns and slot != NAME]

    def _verdict(self, row: int, conditions: Sequence[Wish]) -> bool | None:
        """A blank cell, or a text that is silent on a word, says neither yes nor no."""
        domain, columns = self._domain, self._domain.table.columns
        failed = [x.slot for x in conditions if not meets(domain, row, x)]
        known = (
            columns[x].is_known(row) for x in self._columns(x for x in failed if x != MENTIONS)
        )
        return not failed or (False if any(known) else None)

    def _with_misses(self, answer: Answer) -> Answer:
        misses = tuple(map(self._missed, answer.rows))
        answer.misses = misses if any(misses) else ()
        return answer

    def _missed(self, row: int) -> tuple[Wish, ...]:
        if self._belief.matches.rows >> row & 1:
            return ()
        wishes = self._belief.wishes
        relative = tuple(x for x in wishes if self._domain.is_relative(x.slot, x.value))
        return (
            tuple(x for x in wishes if x not in relative and not meets(self._domain, row, x))
            or relative
        )


def no_such_row(name: str = "") -> Answer:
    named = ((NAME, name),) if name else ()
    return Answer(Kind.NO_SUCH_ROW, Act("inform", ((NAME, NOTHING), *named)), note=name)


def _differs(domain: Domain, slot: str, rows: Sequence[int]) -> bool:
    return len(set(map(domain.table.columns[slot].text, rows))) > 1


def _tells_apart(domain: Domain, slot: str, rows: Sequence[int]) -> bool:
    return _differs(domain, slot, rows) and not _is_long(domain, slot, rows)


def _is_long(domain: Domain, slot: str, rows: Sequence[int]) -> bool:
    column = domain.table.columns[slot]
    return column.type == ColumnType.CODE or any(len(column.text(row)) > 40 for row in rows)


def plain_answer(act: Act, belief: Belief) -> Answer:
    """A policy's act as it stands, for a bot without manners."""
    named = belief.domain.rows_with(NAME, name) if (name := act.named()) else 0
    return Answer(Kind.SAY, act, tuple(first_rows(belief.domain, named, "", 1)))
