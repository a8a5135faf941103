"""A simulated user who is shown lists of rows, and takes one that meets all their wishes."""

import datetime
from dataclasses import dataclass
from random import Random
from typing import Annotated, NamedTuple

from gpdial.dialogue.acts import BYE, ROW, Act
from gpdial.ontology.domain import DONTCARE, Constraints, Domain
from gpdial.ontology.fields import FIELD
from gpdial.ontology.ranking import Wish, fitting, meets
from gpdial.ontology.table import NAME
from gpdial.support.settings import Probability, Settings, real

from .base import User
from .shopping_goals import ShoppingGoals

MOST_TURNS, MOST_USELESS, MOST_REJECTED = 15, 6, 6
ASKS_A_DETAIL, CHANGES_MIND = 0.3, 0.5  # before taking a row; and at a list, if they are to


@dataclass(frozen=True)
class ShopperSettings(Settings):
    gives_reason: Probability = 0.5
    rejection_cost: Annotated[float, real(0)] = 0.0  # beside the turn's own
    in_words: bool = False
    leaves_quietly: Probability = 0.0  # content with a row, without telling the bot
    settles: Probability = 0.0  # on giving up, takes a row that will not do
    population: str = ""  # with another name, they care about other columns


class Screen(NamedTuple):
    """What a reply puts before a person, beside its question."""

    rows: tuple[int, ...] = ()
    wishes: tuple[Wish, ...] = ()  # as the bot has understood them
    nothing_fits: bool = False
    booked: bool = False


class Shopper(User):
    def __init__(self, domain: Domain, shopper: ShopperSettings | None = None) -> None:
        super().__init__(domain)
        self.settings = shopper or ShopperSettings()
        self.goals = ShoppingGoals(domain, self.settings.population)

    def draw_goal(self, rng: Random) -> None:
        self.goal = self.goals.draw(rng)
        self._wishes: dict[str, Wish] = dict(self.goal.wishes)
        self._second_thought, self._flexible = self.goal.second_thought, self.goal.flexible
        self.screen, self.left_because = Screen(), ""
        self.turns = self.useless = self.rejected = 0
        self._said, self._satisfied = Act("hello"), False
        self._taken: int | None = None
        # With neither habit, nothing is drawn.
        habits = self.settings.leaves_quietly, self.settings.settles
        self._quiet, self._settling = (bool(x) and rng.random() < x for x in habits)

    def is_satisfied(self) -> bool:
        return self._satisfied

    def why_unsatisfied(self) -> str:
        return self.left_because or super().why_unsatisfied()

    def reply(self, act: Act, rng: Random) -> Act:
        """`act` is the last thing that the bot said, and `screen` has the rest."""
        if self.left_because:  # they have settled for a row
            return BYE
        said = self._close(act) if self._taken is not None else self._search(act, rng)
        limits = {
            "too many useless questions": self.useless >= MOST_USELESS,
            "too many lists that would not do": self.rejected >= MOST_REJECTED,
            "too many turns": self.turns >= MOST_TURNS,
        }
        if not self._satisfied and any(limits.values()):
            said, self.left_because = BYE, max(limits, key=limits.__getitem__)
            if self._settling and self.screen.rows and self._taken is None:
                said = Act("choose", ((ROW, "1"),) if len(self.screen.rows) > 1 else ())
        self.turns, self._said = self.turns + 1, said
        return said

    def _search(self, act: Act, rng: Random) -> Act:
        screen, wishes = self.screen, self._wishes
        if not self.turns:
            return _stating(rng.sample(list(wishes.values()), min(len(wishes), rng.randint(1, 2))))
        if screen.rows:
            return self._look(act, rng)
        if act.type in ("request", "confirm", "select"):
            return self._answer(act)
        return self._said  # they were not understood

    def _look(self, act: Act, rng: Random) -> Act:
        screen, wishes = self.screen, self._wishes
        if self._second_thought and rng.random() < CHANGES_MIND:
            new, self._second_thought = self._second_thought, None
            wishes[new.slot] = new
            return _stating([new])
        if screen.nothing_fits and self._flexible in (x.slot for x in screen.wishes):
            del wishes[self._flexible or ""]
            self._flexible = None
        fit = fitting(self.domain, list(wishes.values()))
        if places := [at for at, row in enumerate(screen.rows) if fit >> row & 1]:
            self._taken = screen.rows[places[0]]
            self._point()
            details = [x for x in self.domain.requestable if x != NAME]
            if details and rng.random() < ASKS_A_DETAIL:
                return Act("request", (*self._place, (rng.choice(details), None)))
            return self._taking()
        self.rejected += 1
        said = self._answer(act) if act.type == "request" else Act("reqalts")
        told = said.excluded or any(value != DONTCARE for _, value in said.items)
        if not told and rng.random() < self.settings.gives_reason and (reasons := self._reasons()):
            reason = rng.choice(reasons)
            return _stating(
                [*(Wish(x, DONTCARE) for x, _ in said.items if x != reason.slot), reason]
            )
        return said

    def _reasons(self) -> list[Wish]:
        """What the bot has got wrong, or else what the rows lack."""
        wrong = [x.slot for x in self.screen.wishes if self._wishes.get(x.slot) != x]
        missed = [
            wish
            for wish in self._wishes.values()
            if not all(meets(self.domain, row, wish) for row in self.screen.rows)
        ]
        return [self._stance(slot) for slot in wrong] or missed

    def _stance(self, slot: str) -> Wish:
        column = slot if slot in self._wishes else self.domain.binned.get(slot, slot)
        return self._wishes.get(column, Wish(slot, DONTCARE))

    def _answer(self, question: Act) -> Act:
        slot, value = question.items[0]
        stance = self._stance(slot)
        if question.type == "confirm" and stance == (slot, value, False):
            return Act("affirm")
        if question.type == "request" and (
            stance.value == DONTCARE or stance in self.screen.wishes
        ):
            self.useless += 1
        return _stating([stance], "negate" if question.type == "confirm" else "inform")

    def _close(self, act: Act) -> Act:
        screen, right = self.screen, self.screen.rows[:1] == (self._taken,)
        booking = any(slot.startswith(FIELD) for slot, _ in act.items)
        if right and (screen.booked or (self._said.type == "choose" and len(screen.rows) == 1)):
            self._satisfied = True
            return BYE
        if right and booking and act.type == "confirm":
            return Act("affirm")
        if booking and act.type == "request":
            return Act("inform", tuple(x for x in self._details() if x[0] == act.items[0][0]))
        if len(screen.rows) > 1 or (screen.rows and not right):
            self._point()
        return self._taking()

    def _point(self) -> None:
        """By its place in the list on show, or else by its name."""
        rows, row = self.screen.rows, self._taken or 0
        self._place: Constraints = ((NAME, self.domain.entities[row][NAME] or ""),)
        if row in rows:
            self._place = ((ROW, str(rows.index(row) + 1)),) if len(rows) > 1 else ()

    def _taking(self) -> Act:
        if self._quiet:
            self._satisfied = True
            return BYE
        return Act("book" if self.domain.fields else "choose", (*self._place, *self._details()))

    def _details(self) -> Constraints:
        soon = (datetime.date.today() + datetime.timedelta(7)).isoformat()
        usual = {"count": "2", "day": "friday", "date": soon, "time": "19:30", "text": "Guest"}
        usual |= {"phone": "01632 960000", "email": "guest@example.org"}
        return tuple((x.slot, usual.get(x.type) or x.options[0]) for x in self.domain.fields)


def _stating(wishes: list[Wish], kind: str = "inform") -> Act:
    wanted, unwanted = (tuple(x[:2] for x in wishes if x.unwanted == no) for no in (False, True))
    return Act(kind, wanted, unwanted)
