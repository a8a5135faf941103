"""The agenda-based simulated user (Schatzmann et al. 2007), behaving as PyDial's does."""

from collections.abc import Container, Sequence
from random import Random

from gpdial.dialogue.acts import NULL, TYPE, Act, Item
from gpdial.ontology.domain import DONTCARE, NOTHING, Constraint, Domain
from gpdial.ontology.table import NAME
from gpdial.support.sampling import pick

from .agenda import Agenda
from .base import User
from .goals import Goal, GoalSampler, GoalSettings
from .habits import UserSettings

P_UNSPOKEN = 0.6  # that a constraint inherited from an earlier goal goes without saying

_REQALTS, _AFFIRM, _NEGATE = Act("reqalts"), Act("affirm"), Act("negate")
_THANKYOU, _ACK, _REPEAT = Act("thankyou"), Act("ack"), Act("repeat")


def _say(kind: str, slot: str, value: str | None) -> Act:
    return Act(kind, ((slot, value),))


class AgendaUser(User):
    goal: Goal

    def __init__(
        self,
        domain: Domain,
        goals: GoalSettings | None = None,
        behaviour: UserSettings | None = None,
    ) -> None:
        super().__init__(domain)
        self.sampler = GoalSampler(domain, goals or GoalSettings())
        self.settings = behaviour or UserSettings()
        self._opening = _say("inform", TYPE, domain.entity_type)

    def draw_goal(self, rng: Random) -> None:
        self.pursue(self.sampler.draw(rng), rng)

    def draw_goal_after(self, earlier: Sequence[User], rng: Random) -> None:
        goals = (user.goal for user in earlier if isinstance(user.goal, Goal))
        inheritable = self.domain.searchable(x for goal in goals for x in goal.constraints.items())
        goal = self.sampler.draw(rng, inheritable)
        unspoken = [
            slot
            for slot, value in inheritable
            if goal.constraints.get(slot) == value and rng.random() < P_UNSPOKEN
        ]
        self.pursue(goal, rng, unspoken)

    def pursue(self, goal: Goal, rng: Random, unspoken: Container[str] = ()) -> None:
        """Begin a dialogue with this goal. The `unspoken` constraints wait to be asked for."""
        self.goal, self.rng = goal, rng
        self.habits = self.settings.draw_habits(rng)
        self.patience = self._full_patience = pick(range(*self.settings.patience), rng)
        informs = [Act("inform", (x,)) for x in goal.constraints.items() if x[0] not in unspoken]
        self.agenda = Agenda([self._opening, *informs])
        self._tried = list(goal.constraints.items())
        self._first_offer, self._gave_up = True, False
        self._heard = self._said = NULL

    def is_satisfied(self) -> bool:
        return self.goal.is_met(self.domain)

    def why_unsatisfied(self) -> str:
        if self.patience < 1:
            return "out of patience with repeats"
        if self._gave_up:
            return "gave up after a mistake"
        return self.goal.shortfall(self.domain)

    def reply(self, act: Act, rng: Random) -> Act:
        self._spend_patience(act)
        habits, draw = self.habits, self.rng.random
        if self.patience < 1:
            self.agenda.leave()
        elif (
            habits.repeat
            and self.patience > 1
            and act.type not in ("repeat", "null")
            and draw() < habits.repeat
        ):
            self.agenda.push(_REPEAT)
        elif habits.null_resp and draw() < habits.null_resp:
            self.agenda.push(NULL)
        else:
            _REACTIONS.get(act.type, AgendaUser._say_it_again)(self, act)
        self._heard = act
        self._said = self.agenda.speak(act, self.goal, habits, self.rng)
        return self._said

    def _spend_patience(self, act: Act) -> None:
        asked_for_repeat = self._said.type == "repeat"
        if asked_for_repeat and act.type == self._heard.type == "repeat":
            self.patience = 0
        elif act.type == "null" or (not asked_for_repeat and act.same_as(self._heard)):
            self.patience -= 1
        elif self.settings.old_style_patience:
            self.patience = self._full_patience

    def _say_it_again(self, act: Act) -> None:
        self.agenda.push(self.agenda.remembered)

    def _on_hello(self, act: Act) -> None:
        if self.rng.random() < self.habits.greeting:
            self.agenda.push(act)

    def _on_bye(self, act: Act) -> None:
        self.agenda.leave()

    def _on_request(self, act: Act) -> None:
        goal, agenda = self.goal, self.agenda
        slot = next((slot for slot, value in act.items if value is None), "")
        if goal.requests[NAME] and (unanswered := self._unanswered()):
            agenda.push(Act("request", ((NAME, goal.requests[NAME]), (unanswered[0], None))))
        elif slot not in self.domain.constraint_slots:
            agenda.push(_NEGATE)
        elif agenda.raise_informs_about(slot) or (
            not self.settings.answer_requests_always and agenda.holds("inform", "request")
        ):
            return
        elif slot in goal.constraints:
            agenda.push(_say("inform", slot, goal.constraints[slot]))
        elif (draw := self.rng.random() - self.habits.new_request_resp1) < 0:
            agenda.push(Act("inform", (pick(self._all_constraints(), self.rng),)))
        else:
            self._tried.append((slot, DONTCARE))
            if draw < self.habits.new_request_resp2:
                agenda.push(_say("inform", "", DONTCARE))
            else:
                goal.constraints[slot] = DONTCARE
                agenda.push(_say("inform", slot, DONTCARE))

    def _on_select(self, act: Act) -> None:
        slot = act.items[0][0]
        self.agenda.push(_say("inform", slot, self.goal.constraints.setdefault(slot, DONTCARE)))

    def _on_confirm(self, act: Act) -> None:
        if self._objects_to(act):
            return
        acts = self.agenda.acts
        if acts[-1].type == "inform" and self.rng.random() < self.habits.affirm_combination:
            acts[-1] = Act("affirm", acts[-1].items)
        else:
            acts.append(_AFFIRM)

    def _on_confreq(self, act: Act) -> None:
        if not self._objects_to(Act("confirm", tuple(x for x in act.items if x[1] is not None))):
            self._on_request(act)

    def _on_reqmore(self, act: Act) -> None:
        agenda, habits, draw = self.agenda, self.habits, self.rng.random()
        top = agenda.acts[-1]
        if len(agenda.acts) > 1 and self._opening.items[0] not in top.items:
            if top.type == "inform" and draw < habits.comb_affirm_with_agd_item:
                agenda.acts[-1] = Act("affirm", top.items)
        elif not (unanswered := self._unanswered()):
            if draw < habits.no_after_reqmore:
                agenda.push(_NEGATE)
            elif not agenda.holds("inform", "confirm"):
                agenda.leave()
        elif self.goal.requests[NAME]:
            agenda.acts += [_say("request", slot, None) for slot in unanswered]
        elif draw < habits.yes_after_reqmore:
            agenda.push(_AFFIRM)
        elif self.goal.rejected:
            agenda.push(_REQALTS)  # the user never says an exclusion aloud
        else:
            concrete = [x for x in self.goal.constraints.items() if x[1] != DONTCARE]
            agenda.push(Act("inform", (*self._opening.items, *concrete)))

    def _on_inform(self, act: Act) -> None:
        goal, habits, named = self.goal, self.habits, act.named()
        for slot, value in act.items:
            if slot == NAME and value not in (NOTHING, goal.requests[NAME]):
                goal.forget_answers()
        if named == NOTHING and NAME in goal.constraints:
            goal.rejected = None
        if self._finds_fault(act, named):
            return
        listed = [value for slot, value in act.excluded if slot == NAME]
        no_match = named == NOTHING and not listed
        if not self.settings.new_goal_scenarios:
            if not no_match:
                self._take(act, None)
            elif self.rng.random() < habits.bye_or_start_over:
                self.agenda.leave()
            else:
                self.agenda.push(self._opening)
            return
        if no_match:
            self.agenda.push(Act("reqalts", (self._change_goal(act),)))
            return
        venue = None if listed else named
        if self._first_offer and self._wants_something_else(act, venue):
            return
        if venue:
            goal.constraints[NAME] = venue
        self._take(act, self._choose_among(listed, act) if listed else None)

    def _objects_to(self, confirm: Act) -> bool:
        constraints = self.goal.constraints
        for slot, value in confirm.items:
            if constraints.get(slot, DONTCARE) not in (value, DONTCARE):
                self._correct(slot, value, self._unstated(confirm, None))
                return True
        for slot, value in confirm.items:
            if slot not in constraints and value != DONTCARE:
                self.agenda.push(_say("negate", slot, DONTCARE))
                return True
        return False

    def _finds_fault(self, act: Act, named: str | None) -> bool:
        """Correct the inform's first mistake, or question it. The database is not consulted."""
        goal, domain = self.goal, self.domain
        unstated = [] if named == NOTHING else self._unstated(act, named)
        questioned = False
        for slot, value in act.items:
            wrong = goal.constraints.get(slot, DONTCARE) not in (value, DONTCARE)
            if slot == NAME:
                if named == NOTHING or not (goal.rejected or NAME in goal.constraints):
                    continue
                if goal.rejected and (wrong or value == goal.rejected):
                    wrong = True
                elif all(other in domain.values for other, _ in act.items):
                    continue  # another venue may be offered, so long as no details are given
            elif slot not in domain.constraint_slots:
                continue
            if wrong:
                self._correct(slot, value, unstated)
                return True
            if (
                unstated
                and not questioned
                and self.rng.random() < self.habits.confirm_random_constr
            ):
                self.agenda.push(Act("confirm", (pick(unstated, self.rng),)))
                questioned = True
        if questioned:
            goal.requests.update(act.items)  # even slots never asked for (quirk Q12)
        return questioned

    def _unstated(self, act: Act, named: str | None) -> list[Constraint]:
        rejected = self.goal.rejected
        name_stated = (rejected and named and named != rejected) or (
            named and named == self.goal.constraints.get(NAME)
        )
        return [
            item
            for item in self._all_constraints()
            if item[1] != DONTCARE
            and (not name_stated if item[0] == NAME else item not in act.items)
        ]

    def _correct(self, slot: str, value: str | None, unstated: list[Constraint]) -> None:
        goal, habits, draw = self.goal, self.habits, self.rng.random
        annoyance = (1 - self.patience / self._full_patience) ** 2
        if not self.settings.old_style_patience and draw() < annoyance:
            self._gave_up = True
            self.agenda.leave()
            return
        if unstated and draw() < habits.overrule_correction:
            act = Act("confirm", (pick(unstated, self.rng),))
        elif slot == NAME and goal.rejected:
            act = _REQALTS
        elif (form := draw() - habits.correcting_act1) < 0:
            act = _say("negate", slot, goal.constraints[slot])
        elif form < habits.correcting_act2:
            act = Act("deny", ((slot, value), (slot, goal.constraints[slot])))
        else:
            act = _say("inform", slot, goal.constraints[slot])
        self.agenda.push(act)
        goal.forget_answers()

    def _wants_something_else(self, act: Act, venue: str | None) -> bool:
        """Once in a dialogue, the user may turn down a good offer or change their mind."""
        self._first_offer = False
        goal, habits = self.goal, self.habits
        draw = self.rng.random() - habits.req_alts_after_ven_rec1
        if draw >= habits.req_alts_after_ven_rec2:
            return False
        if draw >= 0:
            slot, value = self._change_goal(act)
            if self.rng.random() < habits.tell_about_change:
                self.agenda.push(_say("reqalts", slot, value))
                return True
            if value != DONTCARE:
                goal.requests[slot] = venue = None
        goal.rejected = venue
        self.agenda.push(_REQALTS)
        return True

    def _change_goal(self, act: Act) -> Constraint:
        """Change one constraint, with no regard to the database (quirk Q11)."""
        goal, rng = self.goal, self.rng
        named_slots = [
            slot
            for slot, value in act.items
            if slot in self.domain.constraint_slots and value not in (None, DONTCARE)
        ]
        slot = pick(named_slots, rng) if named_slots else pick(self._all_constraints(), rng)[0]
        goal.constraints.pop(NAME, None)
        goal.rejected = None
        value = DONTCARE
        if rng.random() >= self.habits.constraint_relax:
            tried = {value for other, value in self._tried if other == slot}
            untried = [value for value in self.domain.values[slot] if value not in tried]
            if tried and untried:
                value = pick(untried, rng)
            self._tried.append((slot, value))
        goal.constraints.pop(slot, None)
        goal.constraints[slot] = value
        return slot, value

    def _choose_among(self, venues: list[str], act: Act) -> str:
        """Settle for one of the only matches, giving up whatever the act does not mention."""
        goal = self.goal
        accepted = goal.constraints.get(NAME, DONTCARE)
        agreeable = [v for v in venues if v != goal.rejected and accepted in (v, DONTCARE)]
        if not agreeable:
            goal.constraints.pop(NAME, None)
            goal.rejected = None
        mentioned = {slot for slot, _ in act.items}
        given_up = [slot for slot in goal.constraints if slot not in mentioned]
        goal.constraints.update(dict.fromkeys(given_up, DONTCARE))
        self.agenda.drop_statements_about(given_up)
        return pick(agreeable or venues, self.rng)

    def _take(self, act: Act, chosen: str | None) -> None:
        requests, agenda = self.goal.requests, self.agenda
        habits, draw = self.habits, self.rng.random
        for slot, value in act.items:
            if slot in requests:
                requests[slot] = value
        if chosen:
            requests[NAME] = chosen
        if draw() < habits.inform_to_confirm:
            agenda.turn_informs_into_questions()
        if self.settings.new_goal_scenarios:
            courtesy = draw() - habits.thank_ack1
            if courtesy < habits.thank_ack2:
                agenda.push(_THANKYOU if courtesy < 0 else _ACK)
                return
        if len(agenda.acts) > 1 and draw() < habits.deal_with_pending:
            return
        items: list[Item] = []
        for slot in self._unanswered():
            if items and draw() >= habits.add_slot_to_req:
                break
            items.append((slot, None))
        if items:
            agenda.push(Act("request", ((NAME, chosen), *items) if chosen else tuple(items)))

    def _unanswered(self) -> list[str]:
        return [slot for slot, answer in self.goal.requests.items() if answer is None]

    def _all_constraints(self) -> list[Constraint]:
        """A rejected name is among them, and is spoken as if it were wanted (quirk Q13)."""
        constraints = list(self.goal.constraints.items())
        if self.goal.rejected:
            constraints.append((NAME, self.goal.rejected))
        return constraints


_REACTIONS = {
    "hello": AgendaUser._on_hello,
    "bye": AgendaUser._on_bye,
    "request": AgendaUser._on_request,
    "select": AgendaUser._on_select,
    "confirm": AgendaUser._on_confirm,
    "confreq": AgendaUser._on_confreq,
    "reqmore": AgendaUser._on_reqmore,
    "inform": AgendaUser._on_inform,
}
