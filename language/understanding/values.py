"""The words of a clause once they are linked to slots, and which slots do not matter."""

import re

from gpdial.ontology.columns.column import FREE_FORM, ColumnType
from gpdial.ontology.domain import Domain

from .linking.candidates import Candidate, Match
from .spans import ANYTHING, DEGREE, SLOT, THING, VALUE, Sense, Span

NEAR = 3  # spans between a value and the slot's word that supports it
_OPENING_UP = re.compile(r"((^|in |a )(other|another|different)|\bno|(i|we) do not have an?)$")
_LINKS = (
    ",", "and", "or", "the", "of", "a", "an", "about", "what", "which", "type", "kind", "sort",
    "its", "their",
)  # fmt: skip
_ENDS_OF_ANY = (
    "", ",", "is", "will", "would", "one", "1", "type", "kind", "ofthem", "really", "please",
    "works", "of", "are", "range",
)  # fmt: skip


def linked(spans: list[Span], links: list[Candidate], domain: Domain) -> list[Span]:
    """The spans with only those values and yes/no columns that `links` give them."""
    chosen: dict[int, list[Sense]] = {}
    for own in (x for x in links if not x.amount):
        sense = Sense(VALUE if own.value else SLOT, own.target.slot, own.value or "own")
        degrees = [x for x in spans[own.start].senses if x.kind == DEGREE and own.value]
        chosen |= {at: [Sense("idle")] for at in range(own.start + 1, own.end)}
        chosen[own.start] = [sense, *(degrees if own.match == Match.EXACT else ())]

    def rest(span: Span) -> list[Sense]:
        return [x for x in span.senses if x.kind != VALUE and x.slot not in domain.yes_no_slots]

    return [
        Span(x.text, x.words, chosen.get(at) or rest(x), x.misspelt, x.topic)
        if x.senses or at in chosen
        else x
        for at, x in enumerate(spans)
    ]


class Values:
    def __init__(self, domain: Domain, clause: list[Span]) -> None:
        self._domain, self._clause = domain, clause
        self._values = {at: x for at, span in enumerate(clause) if (x := span.sense(VALUE))}

    def at(self, at: int) -> Sense | None:
        return self._values.get(at)

    def describes_value(self, at: int) -> bool:
        """Whether a slot's word only goes with a value, as in "thai food"."""
        slots = {sense.slot for sense in self._clause[at].senses if sense.kind == SLOT}
        for other in range(max(0, at - 2), min(len(self._clause), at + NEAR + 1)) if slots else ():
            if other != at and (value := self.at(other)) and value.slot in slots:
                return True
        return False

    def indifference(self, used: set[int]) -> tuple[list[str], bool]:
        """The slots said not to matter, and whether that is said of none in particular."""
        slots, vague = list[str](), False
        for at, span in enumerate(self._clause):
            if at in used:
                continue
            if sense := span.sense(ANYTHING):
                if all(value.slot != sense.slot for value in self._values.values()):
                    slots.append(sense.slot)
                used.add(at)
            elif (slot := self._searched_after(at)) and self._opens_up(at):
                slots.append(slot)
                used.add(at + 1)
            elif span.sense("indifferent", "unneeded", "any", "forget"):
                named, unnamed = self._waived_by(at, used)
                slots, vague = slots + named, vague or unnamed
        return slots, vague

    def _waived_by(self, at: int, used: set[int]) -> tuple[list[str], bool]:
        """The same for one cue, such as "don't mind", "any" or "forget"."""
        clause, span, slots = self._clause, self._clause[at], []
        weak, dropping = span.sense("any"), span.sense("forget", "unneeded")
        near = self._slots_from(at, 1, 2 if weak or span.text == "whichever" else 5)
        if not near and not weak:
            near = self._slots_from(at, -1, 3)
        places = [x for x in near if x not in used]
        used.add(at)
        for place in places:
            # In "any ticket class", the last word says what is meant.
            slot = None if place + 1 in places else self._searched_slot(clause[place])
            if slot and not (weak and slot in self._domain.yes_no_slots):
                slots.append(slot)
                used.add(place)
            elif not weak:
                used.add(place)
        if places:
            return slots, False
        if dropping:  # "forget the Italian"
            values = {x: value for x in range(at + 1, at + 4) if (value := self.at(x))}
            used.update(values)
            return [value.slot for value in values.values()], False
        following = clause[at + 1].text if at + 1 < len(clause) else ""
        denied = span.text == "either" and any(x.sense("not") for x in clause[:at])
        return [], not weak or (following in _ENDS_OF_ANY and span.text != "all" and not denied)

    def _opens_up(self, at: int) -> bool:
        """ "In another area", "no price range", "I don't have a price range"."""
        said = " ".join(span.text for span in self._clause[max(0, at - 4) : at + 1])
        return bool(_OPENING_UP.search(said))

    def _searched_after(self, at: int) -> str | None:
        following = self._clause[at + 1 : at + 2]
        plain = following and following[0].sense(SLOT) and not self.describes_value(at + 1)
        slot = self._searched_slot(following[0]) if plain else None
        column = self._domain.table.columns.get(slot or "")
        # "No stops" and "no airbags" are wishes.
        wish = column and (column.type != ColumnType.CATEGORY or "none" in column.values)
        return slot if slot in self._domain.constraint_slots and not wish else None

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
        slots = [sense.slot for sense in span.senses if sense.kind == SLOT]
        columns = self._domain.table.columns
        others = (x for x in slots if x in columns and columns[x].type not in FREE_FORM)
        return next(
            (slot for slot in slots if slot in self._domain.constraint_slots), next(others, None)
        )
