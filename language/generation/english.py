"""English for every system act, in any domain."""

from collections.abc import Iterable, Sequence

from gpdial.dialogue.acts import NULL, Act, Item
from gpdial.dialogue.answers import Answer, Kind
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.ontology.columns.column import MEASURED
from gpdial.ontology.domain import DONTCARE, NOTHING, UNKNOWN, Constraint, Constraints, Domain
from gpdial.ontology.ranking import first_rows
from gpdial.ontology.table import NAME
from gpdial.support.parts import Seam

from .answers import AnswerWriter
from .base import Passthrough, Wording
from .choices import commonest_values, other_matches
from .phrases import Phrases, is_or_are, joined, sentence, with_article
from .templates import Templates

EXAMPLES, LISTED_OPTIONS, LISTED_NAMES = 3, 12, 3
NOT_CAUGHT = "Sorry, I didn't catch that. "


def lead_in(heard: Act) -> str:
    """How a reply to small talk begins."""
    leads = {"null": NOT_CAUGHT, "silence": NOT_CAUGHT, "thankyou": "You're welcome. "}
    return leads.get(heard.type, "")


class English(Wording):
    """A template's words if one fits, and else our own."""

    def __init__(self, domain: Domain, templates: Templates | None = None) -> None:
        super().__init__(domain)
        self._templates = templates
        self.phrases = phrases = Phrases(domain)
        self.noun, self._words = phrases.noun, phrases.words
        self._writer = AnswerWriter(phrases, self._template)

    def words(self, act: Act, belief: Belief | None = None, heard: Act = NULL) -> str:
        """`belief` adds examples to a question, and `heard` lets an answer begin with yes or no."""
        return self._template(act) or self._own_words(act, belief, heard)

    def tell(self, answer: Answer, belief: Belief | None, heard: Act) -> str:
        if answer.kind == Kind.OPTIONS:
            lead = f"{self._writer.fit(answer)}. " if answer.wishes else ""
            said = lead + self._options(answer.slots[0], belief)
        elif answer.kind == Kind.ASIDE:
            said = self.aside(answer.act, belief, heard)
        elif answer.kind != Kind.SAY:
            said = self._writer.tell(answer)
        elif answer.act.type == "request" and answer.wishes and not self._template(answer.act):
            said = f"{self._writer.fit(answer)}. {self.words(answer.act, belief)}"
        else:
            said = self.words(answer.act, belief, heard)
        return (self._writer.notes(answer) + said).strip()

    def aside(self, act: Act, belief: Belief | None, heard: Act) -> str:
        lead = lead_in(heard)
        lost = lead == NOT_CAUGHT and act.type in ("hello", "inform", "reqmore")
        if act.type == "bye":
            return self.words(act, belief, heard)
        if heard.type == "help" or lost:
            return lead + self._options(asked_slot(act), belief)
        if act.type == "hello":
            leads = {"restart": "Let's start again. ", "hello": "Hello! "}
            return leads.get(heard.type, "") + "What are you looking for?"
        return lead + self.words(act, belief, heard)

    def _template(self, act: Act) -> str | None:
        if not self._templates:
            return None
        written, named = self.phrases.written, self.domain.named
        return self._templates.words(act, lambda value: written(value, value in named))

    def _own_words(self, act: Act, belief: Belief | None, heard: Act) -> str:
        items = [(slot, value) for slot, value in act.items if slot in self._words]
        items = items[:1] if act.type == "request" else items  # the rest is the row on show
        asked = next((slot for slot, value in items if value is None), None)
        valued = [(slot, value) for slot, value in items if value is not None]
        if act.type == "inform" and act.named() == NOTHING:
            asking = heard.type in ("request", "confirm") and NAME not in dict(heard.items)
            lead = self._acknowledge(heard) if asking else ""
            return lead + self._none(valued, act.excluded)
        if act.type == "inform" and valued:
            return self._inform(valued, heard)
        if act.type == "select" and valued:
            return self._select(valued)
        if act.type == "confirm" and valued:
            return f"{self._wish(valued)}, is that right?"
        if act.type in ("request", "confreq") and asked:
            lead = f"{self._wish(valued)}. " if valued else self._acknowledge(heard)
            return lead + self._question(asked, belief)
        if act.type == "hello":
            labels = [self._words[slot].label for slot in self.domain.constraint_slots]
            by = joined([*labels[:4], "more"]) if len(labels) > 4 else joined(labels, "or")
            thing = with_article(self.noun)
            return f"Hello! I can find you {thing} by {by or 'name'}. What are you looking for?"
        stock = {"bye": "Goodbye!", "reqmore": "Is there anything else I can help you with?"}
        return stock.get(act.type, "Sorry, could you say that again?")

    def _options(self, slot: str | None, belief: Belief | None) -> str:
        """What a user who asks for help can say next."""
        column = self.domain.table.columns.get(self.domain.binned.get(slot or "", slot or ""))
        if slot and column and column.type in MEASURED and len(column.texts) > LISTED_OPTIONS:
            rows = other_matches(self.domain, slot, belief)
            ends = [first_rows(self.domain, rows, way + column.slot, 1) for way in ("", "-")]
            if all(cells := [x and self.phrases.cell(x[0], column.slot) for x in ends]):
                return f"The {self.phrases.label(column.slot)} goes from {cells[0]} to {cells[1]}."
        if slot and slot not in self.domain.yes_no_slots:
            values = commonest_values(self.phrases, slot, belief)
            shown = [self.phrases.value(slot, value) for value in values[:LISTED_OPTIONS]]
            if rest := len(values) - len(shown):
                shown.append(f"{rest} more")
            if shown:
                return f"I have {joined(shown)}. Or say that you don't mind."
        details = [
            self._words[slot].label
            for slot in self.domain.requestable
            if slot not in (NAME, *self.domain.constraint_slots)
        ][:LISTED_OPTIONS]
        ask = (
            f" Once I suggest one, you can ask for its {joined(details, 'or')}." if details else ""
        )
        return f"I can search by {self._writer.searchable()}.{ask}"

    def _wish(self, items: Sequence[Constraint]) -> str:
        concrete = [self.phrases.does(slot, value) for slot, value in items if value != DONTCARE]
        if concrete:
            return f"You'd like {with_article(self.noun)} that {joined(concrete)}"
        return f"You don't mind about the {joined([self._words[slot].label for slot, _ in items])}"

    def _acknowledge(self, heard: Act) -> str:
        """Show that a turn was understood, since the next question may be the last one again."""
        if heard.type in ("request", "confirm"):
            return f"I can tell you that once we have found {with_article(self.noun)}. "
        ruled_out = [
            self.phrases.value(slot, value)
            for slot, value in heard.excluded
            if slot not in self.domain.yes_no_slots
        ]
        if ruled_out:
            return f"OK, not {joined(ruled_out, 'or')}. "
        return "OK. " if any(slot in self.domain.values for slot, _ in heard.items) else ""

    def _select(self, items: Sequence[Constraint]) -> str:
        choices = [
            f"any {self._words[slot].label}"
            if value == DONTCARE
            else f"one that {self.phrases.does(slot, value)}"
            for slot, value in items
        ]
        return f"Would you like {', or '.join(choices)}?"

    def _question(self, slot: str, belief: Belief | None) -> str:
        question = self._words[slot].question
        if (
            belief is None
            or slot in self.domain.yes_no_slots
            or slot not in self.domain.constraint_slots
        ):
            return question
        values = [
            self.phrases.value(slot, value)
            for value in commonest_values(self.phrases, slot, belief)
        ]
        if len(values) < 2:
            return question
        if len(values) > EXAMPLES:
            return f"{question} For example, {joined(values[:EXAMPLES], 'or')}."
        return f"{question} I have {joined(values)}."

    def _none(self, items: Sequence[Constraint], excluded: Constraints) -> str:
        wanted = tuple(x for x in items if x[1] != DONTCARE and x != (NAME, NOTHING))
        that = f" that {joined([self.phrases.does(*item) for item in wanted])}" if wanted else ""
        names = [self.phrases.value(slot, value) for slot, value in excluded if slot == NAME]
        others = tuple(item for item in excluded if item[0] != NAME)
        apart = names or [f"{self.phrases.value(*item)} ones" for item in others]
        lack = f"{self.noun}{that}" + (f", apart from {joined(apart)}" if apart else "")
        if len(names) > LISTED_NAMES:
            lack = f"other {self.noun}{that}"
        return f"Sorry, I have no {lack}. {self._way_out(wanted, others, len(names))}"

    def _way_out(self, wanted: Constraints, excluded: Constraints, seen: int) -> str:
        """Name the wishes that, each given up alone, would leave something new."""
        slots = dict.fromkeys(slot for slot, _ in wanted + excluded if slot in self.domain.values)

        def helps(slot: str) -> bool:
            rest = (
                tuple(x for x in part if x[0] != slot and x[0] in slots)
                for part in (wanted, excluded)
            )
            return self.domain.search(*rest).size > seen

        labels = [self._words[slot].label for slot in slots if helps(slot)]
        if labels and len(slots) > 1:
            return f"I do if you change the {joined(labels, 'or')}."
        return "Would you like to change something?"

    def _inform(self, items: Sequence[Constraint], heard: Act) -> str:
        cells = dict(items)
        name = self.phrases.written(cells.pop(NAME, "it"), capitals=True)
        qualities, unknown = [], []
        details: list[str] = []
        for slot, value in cells.items():
            label = self._words[slot].label
            if value in ("", UNKNOWN, NOTHING) and value not in self.domain.position.get(slot, ()):
                unknown.append(label)
            elif slot in self.domain.constraint_slots or self.phrases.is_yes_or_no(slot, value):
                qualities.append(self.phrases.does(slot, value))
            else:
                named = details or cells.keys() & self.domain.constraint_slots
                owner = "" if named else f" of {name}"
                details.append(
                    f"the {label}{owner} {is_or_are(label)} {self.phrases.written(value)}"
                )
        sentences = [f"{name} {joined(qualities)}"] if qualities else []
        sentences += [joined(details)] if details else []
        sentences += [f"I don't know the {joined(unknown, 'or')} of {name}"] if unknown else []
        text = " ".join(map(sentence, sentences)) or f"How about {name}?"
        answerable = heard.type == "confirm" and not unknown
        return _yes_or_no(heard.items if answerable else (), cells) + text


def _yes_or_no(questions: Iterable[Item], cells: dict[str, str]) -> str:
    answers = [cells[slot] == value for slot, value in questions if slot in cells]
    return "" if len(set(answers)) != 1 else "Yes. " if answers[0] else "No. "


# Under PyDial's names.
WORDINGS: Seam[Wording] = Seam(Wording, {"BasicSemO": English, "PassthroughSemO": Passthrough})
