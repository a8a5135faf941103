"""Which meaning a word has where it stands, and the phrases that say a slot does not matter."""

from gpdial.language.glossary import role_of
from gpdial.language.words import ENGLISH, EVERYDAY
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME

from .lexicon import ANYTHING, SLOT, THING, VALUE, Sense, Span

NEAR = 3  # spans between a value and the slot's word that supports it
_ADJECTIVES = frozenset(ENGLISH["everyday_adjectives"].split())
_LINKS = (
    ",", "and", "or", "the", "of", "a", "an", "about", "what", "which", "type", "kind", "sort",
    "its", "their",
)  # fmt: skip
_ENDS_OF_ANY = (
    "", ",", "is", "will", "would", "one", "1", "type", "kind", "ofthem", "really", "please",
    "works", "of", "are",
)  # fmt: skip
_ROLES = {word: role for role, words in ENGLISH["role_words"].items() for word in words.split()}


class Values:
    """`asked` is the slot that the system has just asked about, if any."""

    def __init__(self, domain: Domain, asked: str | None, clause: list[Span]) -> None:
        self._domain, self._asked, self._clause = domain, asked, clause
        self._found: dict[tuple[int, str], Sense | None] = {}

    def at(self, at: int, of: str = "") -> Sense | None:
        """The value that a span stands for. Words near it, or the question, settle any doubt."""
        if (at, of) not in self._found:
            values = [s for s in self._clause[at].senses if s.kind == VALUE and of in ("", s.slot)]
            self._found[at, of] = self._choose(at, values) if values else None
        return self._found[at, of]

    def _choose(self, at: int, values: list[Sense]) -> Sense | None:
        clause, span = self._clause, self._clause[at]
        if by_role := self._by_role(at, values):
            return by_role
        around = sorted(
            range(max(0, at - NEAR), min(len(clause), at + NEAR + 1)), key=lambda i: abs(i - at)
        )
        near = [s.slot for i in around if i != at for s in clause[i].senses if s.kind == SLOT]
        if (at and clause[at - 1].sense("naming")) or (
            len(clause) == 1 and all(x.weak or x.slot == NAME for x in values)
        ):
            near.append(NAME)
        for slot in near:
            for sense in values:
                if sense.slot == slot and (not sense.weak or self._stands_out(at, slot)):
                    return sense
        short_answer = len([other for other in clause if other.text != ","]) <= 6
        alone = len(clause) == 1 and len(span.senses) == 1 and len(span.text) > 2
        for sense in values:
            if (sense.slot == self._asked or alone) and (
                not sense.weak or (short_answer and _can_answer(clause, at))
            ):
                return sense
        following = [x for other in clause[at + 1 : at + 2] for x in other.senses if not x.weak]
        if span.text in _ADJECTIVES and any(x.kind in (THING, VALUE) for x in following):
            return values[0]  # "free games"
        # A domain's type may be a value too: "a hotel" alone does not rule out a guesthouse.
        return (
            None if span.sense(THING) else next((sense for sense in values if not sense.weak), None)
        )

    def _by_role(self, at: int, values: list[Sense]) -> Sense | None:
        """A place that trains go both from and to. In "Ely to Hull", the first is where from."""
        columns, clause = self._domain.table.columns, self._clause
        roles = {role_of(x.heading): slot for slot, x in reversed(columns.items()) if x.members}
        own = next(
            (x for x in values if not x.weak and x.slot in (roles.get("from"), roles.get("to"))),
            None,
        )
        if not own or not {"from", "to"} <= roles.keys():
            return None
        before = [
            word
            for span in clause[max(0, at - 3) : at]
            for word in span.words
            if word not in ("the", "is", "at", "be", "will", "in", "for", "city", "station")
        ]
        role = _ROLES.get(before[-1]) if before else None
        if not role and at + 1 < len(clause) and clause[at + 1].text == "to":
            role = "from" if any(span.sense(VALUE) for span in clause[at + 2 : at + 4]) else None
        if role == "from" and before[-1:] != ["from"] and at and clause[at - 1].text == "for":
            role = "to"  # "leaving for Hull"
        if not role:
            return None
        return next((x for x in values if x.slot == roles[role]), own._replace(slot=roles[role]))

    def _stands_out(self, at: int, slot: str) -> bool:
        """Whether an everyday word is the likeliest value for the slot's word near it."""
        clause = self._clause
        if slot == NAME:
            return all(x.slot for x in clause[at].senses) and (
                len(clause) > 1 or clause[at].text not in EVERYDAY
            )
        rivals = (s for other in clause for s in other.senses if s.kind == VALUE and s.slot == slot)
        return not any(not rival.weak for rival in rivals) and _can_answer(clause, at)

    def describes_value(self, at: int) -> bool:
        """Whether a slot's word only goes with a value, as in "thai food"."""
        slots = {sense.slot for sense in self._clause[at].senses if sense.kind == SLOT}
        for other in range(max(0, at - 2), min(len(self._clause), at + NEAR + 1)) if slots else ():
            if other != at and (value := self.at(other)) and value.slot in slots:
                return True
        return False

    def indifference(self, used: set[int]) -> tuple[list[str], bool]:
        """The slots said not to matter, and whether that is said of none in particular."""
        clause, slots, vague, yes_no = self._clause, [], False, self._domain.yes_no_slots
        for at, span in enumerate(clause):
            if at in used:
                continue
            if sense := span.sense(ANYTHING):
                if not any(self.at(other, sense.slot) for other in range(len(clause))):
                    slots.append(sense.slot)
                used.add(at)
            elif span.sense("indifferent", "unneeded", "any", "forget"):
                weak = span.sense("any")
                after = self._slots_from(at, 1, 2 if weak else 5)
                places = [
                    x
                    for x in after or ([] if weak else self._slots_from(at, -1, 3))
                    if x not in used
                ]
                following = clause[at + 1].text if at + 1 < len(clause) else ""
                for place in places:
                    slot = self._searched_slot(clause[place])
                    if slot and not (weak and slot in yes_no):
                        slots.append(slot)
                    if not weak or (slot and slot not in yes_no):
                        used.add(place)
                for place in (
                    range(at + 1, min(len(clause), at + 4))
                    if span.sense("forget", "unneeded") and not places
                    else ()
                ):
                    if value := self.at(place):  # "forget the Italian"
                        slots.append(value.slot)
                        used.add(place)
                if not places and not span.sense("unneeded", "forget"):
                    vague |= not weak or (following in _ENDS_OF_ANY and span.text != "all")
                used.add(at)
        return slots, vague

    def _slots_from(self, at: int, step: int, reach: int) -> list[int]:
        """The run of slots' words that starts within `reach` of `at`: "the area or the price"."""
        clause, places = self._clause, list[int]()
        for place in range(at + step, len(clause) if step > 0 else -1, step):
            span = clause[place]
            if self.at(place) or self.describes_value(place):
                break
            if span.sense(SLOT) and (not places or self._searched_slot(span)):
                places.append(place)
            elif (places and span.text not in _LINKS) or (
                not places
                and (abs(place - at) >= reach or span.text in (",", "and") or span.sense(THING))
            ):
                break
        return places

    def _searched_slot(self, span: Span) -> str | None:
        """One that the system asks about, or else any that people search by."""
        slots, columns = (
            [sense.slot for sense in span.senses if sense.kind == SLOT],
            self._domain.table.columns,
        )
        others = (
            x
            for x in slots
            if x in columns and columns[x].type not in (ColumnType.TEXT, ColumnType.CODE)
        )
        return next(
            (slot for slot in slots if slot in self._domain.constraint_slots), next(others, None)
        )


def _can_answer(clause: list[Span], at: int) -> bool:
    """Not the "a" of "a big one", nor the "one" of it."""
    text, following = clause[at].text, clause[at + 1 : at + 2]
    if text == "a":
        return (
            not following or following[0].text in (",", "please") or bool(following[0].sense(SLOT))
        )
    return (
        text != "1"
        or not at
        or bool(following and following[0].sense(SLOT))
        or clause[at - 1].text == ","
    )
