"""English for the answers that say more than one of PyDial's acts can."""

import datetime
from collections.abc import Callable

from gpdial.dialogue.acts import Act
from gpdial.dialogue.answers import BOOKING, Answer, Kind, row_act
from gpdial.language.words import ENGLISH
from gpdial.ontology.columns.column import FREE_FORM, MEASURED
from gpdial.ontology.conditions import Between, values_in
from gpdial.ontology.domain import MENTIONS, Constraints
from gpdial.ontology.fields import Field
from gpdial.ontology.ranking import Wish, fitting, meets
from gpdial.ontology.table import NAME

from .phrases import Phrases, joined, plural, sentence, with_article

_REPLIES: dict[str, str] = ENGLISH["replies"]
LISTED_SLOTS = 8


class AnswerWriter:
    """`template` gives a user's own words for a row's act, if they have any."""

    def __init__(self, phrases: Phrases, template: Callable[[Act], str | None]) -> None:
        self._phrases, self._domain, self._template = phrases, phrases.domain, template
        self._fields = {field.slot: field for field in self._domain.fields}
        self._writers: dict[Kind, Callable[[Answer], str]] = {
            Kind.LIST: self._list,
            Kind.NOTHING_FITS: self._nothing_fits,
            Kind.DESCRIBE: self._facts,
            Kind.FACTS: self._facts,
            Kind.CHECK: self._check,
            Kind.EXTREME: self._extreme,
            Kind.ASK_FIELD: self._ask_field,
        }

    def tell(self, answer: Answer) -> str:
        if writer := self._writers.get(answer.kind):
            return writer(answer)
        wording = (
            _REPLIES.get(f"{answer.kind}_with_note" if answer.note else "") or _REPLIES[answer.kind]
        )
        phrases = self._phrases
        parts: dict[str, Callable[[], object]] = {
            "rows": lambda: self._numbered(answer),
            "row": lambda: joined([phrases.title(row) for row in answer.rows]) or "it",
            "fit": lambda: self.fit(answer),
            "among": lambda: f"{answer.among:,}",
            "noun": lambda: phrases.noun,
            "a_noun": lambda: with_article(phrases.noun),
            "nouns": lambda: plural(phrases.noun),
            "details": lambda: self.details(answer.details),
            "note": lambda: answer.note.rstrip(". "),
            "unheard": lambda: self._unheard(answer),
            "searchable": self.searchable,
        }
        return wording.format(**{x: part() for x, part in parts.items() if f"{{{x}}}" in wording})

    def notes(self, answer: Answer) -> str:
        """What comes before any answer: the words that were not used, and details that were."""
        said = ""
        if answer.unheard and answer.kind not in (Kind.NO_INFORMATION, Kind.CANNOT_SEARCH):
            asked = answer.kind in (Kind.FACTS, Kind.DESCRIBE, Kind.CHECK)
            reply = "unheard_of_row" if asked else "unused" if answer.kind in BOOKING else "unheard"
            said = _REPLIES[reply].format(unheard=self._unheard(answer))
        if answer.noted:
            said += _REPLIES["noted"].format(details=self.details(answer.noted))
        return said

    def searchable(self) -> str:
        domain, columns = self._domain, self._domain.table.columns
        asked = [x if x in columns else domain.binned.get(x, x) for x in domain.constraint_slots]
        sources = set(domain.binned.values())
        others = [x for x, own in columns.items() if own.type not in FREE_FORM and x not in sources]
        labels = [self._phrases.label(x) for x in dict.fromkeys((*asked, *others)) if x != NAME]
        return (
            joined([*labels[:LISTED_SLOTS], "more"] if len(labels) > LISTED_SLOTS else labels)
            or "name"
        )

    def details(self, details: Constraints) -> str:
        return "; ".join(
            f"{self._fields[x].label}: {detail_text(self._fields[x], value)}"
            for x, value in details
        )

    def _unheard(self, answer: Answer) -> str:
        return joined([f'"{words}"' for words in answer.unheard], "or")

    def fit(self, answer: Answer) -> str:
        """ "12 hotels fit (area: north)"."""
        noun, size = self._phrases.noun, answer.matches
        things = (
            f"one {noun}" if size == 1 else f"{size:,} {plural(noun)}" if size else f"no {noun}"
        )
        wishes = "; ".join(self._phrases.wishes(answer.wishes, answer.order if size > 1 else ""))
        if not answer.wishes:
            return f"I have {things}" + (f" ({wishes})" if wishes else "")
        return f"{things[0].upper()}{things[1:]} {'fit' if size > 1 else 'fits'} ({wishes})"

    def _numbered(self, answer: Answer) -> str:
        lines = []
        for row, missed in zip(answer.rows, answer.misses or [()] * len(answer.rows)):
            own = self._template(row_act(self._domain, row, answer.slots))
            misses = f', which misses "{"; ".join(self._phrases.wishes(missed))}"' if missed else ""
            lines.append((own or self._phrases.brief(row, answer.slots)) + misses)
        if len(lines) == 1:
            return " " + sentence(lines[0], False)
        return "".join(f"\n{place}. {line}" for place, line in enumerate(lines, 1))

    def _list(self, answer: Answer) -> str:
        if len(answer.rows) == 1:
            return (
                self._template(answer.act)
                or f"{self.fit(answer)}. {self._phrases.told(answer.rows[0], answer.slots)}"
            )
        rest = ". Here are the first three" if answer.matches > len(answer.rows) else ""
        return f"{self.fit(answer)}{rest}:{self._numbered(answer)}"

    def _nothing_fits(self, answer: Answer) -> str:
        lacking = [x for wish in answer.wishes if (x := self._lacking(wish))]
        lead = self._template(answer.act) or " ".join(
            [f"Sorry, {self.fit(answer).replace('No', 'no', 1)}.", *lacking]
        )
        verb = "is" if len(answer.rows) == 1 else "are:"
        return f"{lead} The nearest {verb}{self._numbered(answer)}"

    def _lacking(self, wish: Wish) -> str:
        """A sentence that says so, if no row at all has the wished value."""
        slot, value, unwanted = wish
        column = self._domain.table.columns.get(slot)
        if unwanted or not column or column.type in MEASURED or isinstance(value, Between):
            return ""
        absent = [x for x in values_in(value) if not fitting(self._domain, [Wish(slot, x)])]
        what = joined([self._phrases.does(slot, x) for x in absent], "or")
        return f"I have no {self._phrases.noun} at all that {what}." if absent else ""

    def _facts(self, answer: Answer) -> str:
        if answer.misses:
            return self._numbered(answer).lstrip(" ")
        return "\n".join(
            self._template(row_act(self._domain, row, answer.slots))
            or self._phrases.told(row, answer.slots)
            for row in answer.rows
        )

    def _check(self, answer: Answer) -> str:
        phrases, verdicts = self._phrases, set(answer.verdicts)
        slots = [x for x in answer.slots if x != MENTIONS or x in phrases.words]
        lines = []
        for row in answer.rows:
            said = [phrases.told(row, slots)] if slots else []
            for wish in (x for x in answer.asked if x.slot not in slots):
                title, words = phrases.title(row), phrases.value(wish.slot, wish.value)
                if meets(self._domain, row, wish._replace(unwanted=False)):
                    said.append(f"What I have on {title} mentions {words}.")
                else:
                    said.append(f"I have no information on {words} for {title}.")
            lines.append(" ".join(said))
        lead = "Yes. " if verdicts == {True} else "No. " if verdicts == {False} else ""
        return lead + "\n".join(lines)

    def _extreme(self, answer: Answer) -> str:
        phrases, slot = self._phrases, answer.slots[0]
        facts = [
            f"{phrases.title(row)} ({phrases.cell(row, slot) or 'unknown'})" for row in answer.rows
        ]
        best = [fact for fact, first in zip(facts, answer.verdicts) if first]
        others = [fact for fact in facts if fact not in best]
        if not best:
            return f"I don't know their {phrases.label(slot)}."
        lead = "" if answer.among > 1 else "No. " if others else "Yes. "
        verb = "has" if len(best) == 1 else "share"
        said = f"{joined(best)} {verb} the {phrases.extreme(answer.order)}"
        return f"{lead}{said}, against {joined(others)}." if others else f"{lead}{said}."

    def _ask_field(self, answer: Answer) -> str:
        field = self._fields[answer.act.items[0][0]]
        label, kind = field.label.removeprefix("number of "), f"ask_{field.type}"
        if field.type == "count" and not label.endswith(("s", "people", "children")):
            kind += "_of_one"
        elif f"{kind}_of" in _REPLIES and (label := label.removesuffix(field.type).strip()):
            kind += "_of"
        question = _REPLIES[kind].format(label=label, options=joined(field.options, "or"))
        if answer.note:
            return f'I can\'t take "{answer.note}" for the {field.label}. {question}'
        so_far = f" ({self.details(answer.details)})" if answer.details else ""
        return f"To book {self._phrases.title(answer.rows[0])}{so_far}: {question}"


def detail_text(field: Field, value: str) -> str:
    if field.type == "date":
        date = datetime.date.fromisoformat(value)
        return f"{date:%A} {date.day} {date:%B %Y}"
    return value.capitalize() if field.type == "day" else value
