"""English for every system act, in any domain."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from gpdial.dialogue.acts import NULL, Act, Item
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.language.glossary import entity_noun, slot_words
from gpdial.language.words import ENGLISH, name_parts
from gpdial.ontology.domain import (
    DONTCARE,
    NOTHING,
    UNKNOWN,
    Constraint,
    Constraints,
    Domain,
    members,
)
from gpdial.ontology.table import NAME
from gpdial.support.parts import Seam

from .base import Passthrough, Wording
from .templates import Templates

EXAMPLES, LISTED_OPTIONS, LISTED_NAMES = 3, 12, 3
_SAMPLED_ROWS = 300  # enough to find a slot's commonest values
_SMALL_WORDS = frozenset(("a", "an", "and", "at", "by", "de", "in", "of", "on", "the"))
_NEVER_CAPITAL = frozenset(ENGLISH["never_capital"].split())
_PLAIN_PLACES = frozenset(ENGLISH["plain_places"].split())
NOT_CAUGHT = "Sorry, I didn't catch that. "


def lead_in(heard: Act) -> str:
    """How a reply to small talk begins."""
    leads = {"null": NOT_CAUGHT, "silence": NOT_CAUGHT, "thankyou": "You're welcome. "}
    return leads.get(heard.type, "")


def joined(phrases: Sequence[str], conjunction: str = "and") -> str:
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} {conjunction} {phrases[-1]}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


class English(Wording):
    """A template's words if one fits, and else our own."""

    def __init__(self, domain: Domain, templates: Templates | None = None) -> None:
        super().__init__(domain)
        self._templates = templates
        self.noun = entity_noun(domain)
        self._words = {
            slot: slot_words(domain, slot) for slot in (*domain.requestable, *domain.values)
        }

    def words(self, act: Act, belief: Belief | None = None, heard: Act = NULL) -> str:
        """`belief` adds examples to a question, and `heard` lets an answer begin with yes or no."""
        theirs = self._templates and self._templates.words(
            act, lambda value: self.written(value, value in self.domain.named)
        )
        return theirs or self._own_words(act, belief, heard)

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

    def _own_words(self, act: Act, belief: Belief | None, heard: Act) -> str:
        items = [(slot, value) for slot, value in act.items if slot in self._words]
        asked = next((slot for slot, value in items if value is None), None)
        valued = [(slot, value) for slot, value in items if value is not None]
        if act.type == "inform" and act.named() == NOTHING:
            asking = heard.type in ("request", "confirm") and NAME not in dict(heard.items)
            return self._acknowledge(heard) * asking + self._none(valued, act.excluded)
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
            by = joined(
                [*labels[:4], *["more"] * (len(labels) > 4)], "and" if len(labels) > 4 else "or"
            )
            thing = with_article(self.noun)
            return f"Hello! I can find you {thing} by {by}. What are you looking for?"
        stock = {"bye": "Goodbye!", "reqmore": "Is there anything else I can help you with?"}
        return stock.get(act.type, "Sorry, could you say that again?")

    def _options(self, slot: str | None, belief: Belief | None) -> str:
        """What a user who asks for help can say next."""
        if slot in self.domain.constraint_slots and slot not in self.domain.yes_no_slots:
            values = [self._shown(slot, value) for value in self._commonest(slot, belief)]
            shown = values[:LISTED_OPTIONS] + ["more"] * (len(values) > LISTED_OPTIONS)
            if shown:
                return f"I have {joined(shown)}. Or say that you don't mind."
        searchable = [self._words[slot].label for slot in self.domain.constraint_slots]
        details = [
            self._words[slot].label
            for slot in self.domain.requestable
            if slot not in (NAME, *self.domain.constraint_slots)
        ]
        ask = (
            f" Once I suggest one, you can ask for its {joined(details, 'or')}." if details else ""
        )
        return f"I can search by {joined(searchable)}.{ask}"

    def written(self, value: str, capitals: bool = False) -> str:
        if value in self.domain.words.spellings:
            return self.domain.words.spellings[value]
        if not capitals or value in _NEVER_CAPITAL:
            return value
        first, *rest = value.split(" ")
        return " ".join(
            [first.capitalize(), *(w if w in _SMALL_WORDS else w.capitalize() for w in rest)]
        )

    def _does(self, slot: str, value: str) -> str:
        """What an entity with this value does: "is in the north"."""
        words = self._words[slot]
        if slot == NAME:
            return f"is called {self.written(value, capitals=True)}"
        if self._is_yes_or_no(slot, value):
            return words.no if value == "0" else words.yes
        plain, capitals = self.written(value), self.written(value, capitals=True)
        the_place = f"the {plain}" if set(value.split()) <= _PLAIN_PLACES else capitals
        return words.says.format(
            value=plain, Value=capitals, a_value=with_article(plain), the_place=the_place
        )

    def _wish(self, items: Sequence[Constraint]) -> str:
        concrete = [self._does(slot, value) for slot, value in items if value != DONTCARE]
        if concrete:
            return f"You'd like {with_article(self.noun)} that {joined(concrete)}"
        return f"You don't mind about the {joined([self._words[slot].label for slot, _ in items])}"

    def _acknowledge(self, heard: Act) -> str:
        """Show that a turn was understood, since the next question may be the last one again."""
        if heard.type in ("request", "confirm"):
            return f"I can tell you that once we have found {with_article(self.noun)}. "
        ruled_out = [
            self._shown(slot, value)
            for slot, value in heard.excluded
            if slot not in self.domain.yes_no_slots
        ]
        if ruled_out:
            return f"OK, not {joined(ruled_out, 'or')}. "
        return "OK. " if any(slot in self.domain.values for slot, _ in heard.items) else ""

    def _shown(self, slot: str, value: str) -> str:
        return self.written(value, slot == NAME or "{Value}" in self._words[slot].says)

    def _select(self, items: Sequence[Constraint]) -> str:
        choices = [
            f"any {self._words[slot].label}"
            if value == DONTCARE
            else f"one that {self._does(slot, value)}"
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
        values = [self._shown(slot, value) for value in self._commonest(slot, belief)]
        if len(values) < 2:
            return question
        if len(values) > EXAMPLES:
            return f"{question} For example, {joined(values[:EXAMPLES], 'or')}."
        return f"{question} I have {joined(values)}."

    def _commonest(self, slot: str, belief: Belief | None) -> list[str]:
        accepted, excluded = (belief.accepted, belief.excluded) if belief else ((), ())
        others = tuple(item for item in accepted if item[0] != slot)
        rows = islice(members(self.domain.search(others, excluded).rows), _SAMPLED_ROWS)
        counts = Counter(self.domain.entities[row][slot] for row in rows)
        return [value for value, _ in counts.most_common() if value and value != UNKNOWN]

    def _none(self, items: Sequence[Constraint], excluded: Constraints) -> str:
        wanted = tuple(x for x in items if x[1] != DONTCARE and x != (NAME, NOTHING))
        that = f" that {joined([self._does(*item) for item in wanted])}" if wanted else ""
        names = [self._shown(slot, value) for slot, value in excluded if slot == NAME]
        others = tuple(item for item in excluded if item[0] != NAME)
        apart = names or [f"{self._shown(*item)} ones" for item in others]
        lack = f"{self.noun}{that}" + f", apart from {joined(apart)}" * bool(apart)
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
        name = self.written(cells.pop(NAME, "it"), capitals=True)
        qualities, unknown = [], []
        details: list[str] = []
        for slot, value in cells.items():
            label = self._words[slot].label
            if value in ("", UNKNOWN, NOTHING) and value not in self.domain.position.get(slot, ()):
                unknown.append(label)
            elif slot in self.domain.constraint_slots or self._is_yes_or_no(slot, value):
                qualities.append(self._does(slot, value))
            else:
                owner = (
                    ""
                    if details or len(cells.keys() & self.domain.constraint_slots)
                    else f" of {name}"
                )
                verb = "are" if label.endswith("s") and not label.endswith("ss") else "is"
                details.append(f"the {label}{owner} {verb} {self.written(value)}")
        sentences = [f"{name} {joined(qualities)}"] if qualities else []
        sentences += [joined(details)] if details else []
        sentences += [f"I don't know the {joined(unknown, 'or')} of {name}"] if unknown else []
        text = " ".join(map(sentence, sentences)) or f"How about {name}?"
        answerable = heard.type == "confirm" and not unknown
        return _yes_or_no(heard.items if answerable else (), cells) + text

    def _is_yes_or_no(self, slot: str, value: str) -> bool:
        named_so = name_parts(slot)[:1] in (("has",), ("is",), ("accepts",))
        return slot in self.domain.yes_no_slots or (named_so and value in ("0", "1"))


def _yes_or_no(questions: Iterable[Item], cells: dict[str, str]) -> str:
    answers = [cells[slot] == value for slot, value in questions if slot in cells]
    return "" if len(set(answers)) != 1 else "Yes. " if answers[0] else "No. "


# Under PyDial's names.
WORDINGS: Seam[Wording] = Seam(Wording, {"BasicSemO": English, "PassthroughSemO": Passthrough})
