"""What is known of a candidate, as named features that hold in any domain."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from functools import cache

from gpdial.language.understanding.measures import are_years, is_money
from gpdial.language.understanding.situation import Situation
from gpdial.language.understanding.spans import SLOT, Span
from gpdial.language.words import COMMON, COUNTED, ENGLISH, key, stems
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.units import MONEY

from .candidates import Candidate, Clause, Match
from .meanings import steps

_BANDS = (100, 400, 1500, 4000, 8000, 10**5)  # of a word's rank in English
_ROLES = {word: role for role, words in ENGLISH["role_words"].items() for word in words.split()}
_CAPITALS = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z]\w*|\b[A-Z]{2,}\b")


class Describer:
    """For the clauses of one utterance."""

    def __init__(
        self,
        text: str,
        clauses: list[Clause],
        situation: Situation,
        ranks: Mapping[str, int],
    ) -> None:
        self._situation, self._ranks = situation, ranks
        self._capitals = {word.lower(): word.isupper() for word in _CAPITALS.findall(text)}
        self._spelt = [(x, c) for c in clauses for x in c.candidates if _is_spelt_out(x)]
        words = sum(x.text.isalnum() for clause in clauses for x in clause.spans)
        self._length = [f"words over {n}" for n in (1, 2, 4, 8, 16) if words > n]
        self._general = ["booking"] if situation.booking else []
        self._general += ["talk of booking"] if situation.talk_of_booking else []
        if any(x.sense("indifferent") for clause in clauses for x in clause.spans):
            self._general.append("indifferent")

    def describe(self, clause: Clause) -> Iterator[list[str]]:
        spans, self._clause = clause.spans, clause
        if not clause.candidates:
            return
        self._tags = [self._tags_of(span) for span in spans]
        for x in (x for amount in clause.amounts for x in amount.quantities):
            self._tags[x.start : x.end] = [[f"<{x.type}>"]] * (x.end - x.start)
        self._said = {word for span in spans for word in span.words}
        # On a wide table many candidates have the same words, and so share all of this.
        context, overlapping = cache(self._context), cache(self._overlapping_with)
        naming = cache(lambda target: list(map(target.is_named_by, spans)))
        for own in clause.candidates:
            self._overlapping = overlapping(own.start, own.end, own.match == Match.MEANING)
            yield [
                f"match {own.match}",
                *own.notes,
                *own.target.traits,
                *context(own.start, own.end, own.network),
                *self._question(own),
                *self._naming(own, naming(own.target)),
                *self._roles(own),
                *self._rivals(own),
                *(self._of_amount(own) if own.amount else self._of_value(own)),
            ]

    def _overlapping_with(self, start: int, end: int, meanings: bool) -> list[Candidate]:
        """Only a meaning looks at other meanings, so the rest score the same with no encoder."""
        found = [x for x in self._clause.candidates if x.start < end and start < x.end]
        return found if meanings else [x for x in found if x.match != Match.MEANING]

    def _band(self, word: str) -> int:
        """From 0 for the commonest words of English to 6 for those that are not ordinary words."""
        return bisect(_BANDS, min(self._ranks.get(x, 10**6) for x in (word, *stems(word))))

    def _tags_of(self, span: Span) -> list[str]:
        """Only general words go by their own spelling."""
        tags = [f"<{kind}>" for kind in sorted({x.kind for x in span.senses if not x.weak})]
        tags += ["<topic>"] if span.topic and not tags else []
        word = span.words[-1]
        tags += ["<counted>"] if word in COUNTED else []
        if word in COMMON or word in _ROLES or not word.isalnum():
            return [*tags, word]
        return tags or ["<rare>" if self._band(word) > 4 else "<word>"]

    def _spelling(self, start: int, end: int) -> list[str]:
        words = [word for span in self._clause.spans[start:end] for word in span.words]
        bands = [self._band(word) for word in words]
        found = [f"words {min(len(words), 4)}", f"commonest {min(bands)}", f"rarest {max(bands)}"]
        found += [f"letters over {n}" for n in (1, 2, 3, 5, 8) if len("".join(words)) > n]
        found += {f"is {tag}" for own in self._tags[start:end] for tag in own}
        found += {f"capitals {self._capitals.get(word)}" for word in words}
        for side, at in (("before", start - 1), ("after", end)):
            if 0 <= at < len(self._tags) and self._clause.spans[at].words[0] in self._capitals:
                found.append(f"capital {side}")
        # Where nothing has a capital, its lack says nothing.
        return [*found, "has capitals"] if self._capitals.keys() - {"i"} else found

    def _context(self, start: int, end: int, network: str) -> list[str]:
        """The words around. Times and days get fewer, as they have few examples to learn from."""
        found = self._general if network == "moment" else self._general + self._length
        found = found + ([] if network in ("moment", "number") else self._spelling(start, end))
        for offset in (-1, 1) if network == "moment" else (-3, -2, -1, 1, 2):
            at = start + offset if offset < 0 else end + offset - 1
            tags = self._tags[at] if 0 <= at < len(self._tags) else ["<edge>"]
            found += [f"{offset} {tag}" for tag in tags]
        return found

    def _question(self, own: Candidate) -> list[str]:
        wanted, target = self._situation.wanted, own.target
        if wanted is None:
            return ["not asked"]
        if wanted in target.slots:
            return ["asked", f"asked {own.match}"]
        rival = any(wanted in x.target.slots for x in self._overlapping)
        return ["asked a rival" if rival else "asked another"]

    def _naming(self, own: Candidate, named: list[bool]) -> Iterator[str]:
        """The nearest words of a slot on each side, and whether they are this one's."""
        spans, target = self._clause.spans, own.target
        if any(named[own.start : own.end]):
            yield "names itself"
        sides = {"after": range(own.end, len(spans)), "before": range(own.start - 1, -1, -1)}
        for side, places in sides.items():
            parted = ""
            for distance, at in enumerate(places[:7]):
                # In "7 seats under 10", the seats have their number.
                if side == "before" and ["<number>"] in self._tags[max(0, at - 2) : at]:
                    parted = " apart"
                if named[at]:
                    yield f"named {side}{parted}"
                    yield f"named {side} {distance}{parted}"
                    break
                if spans[at].sense(SLOT) and distance < 3 and not parted:
                    yield f"another named {side} {distance}"
                if spans[at].text in (",", "and", "with") or self._tags[at] == ["<number>"]:
                    parted = " apart"
        if shared := len(self._said & target.heading):
            rivals = (x.target.heading for x in self._overlapping)
            behind = any(len(self._said & heading) > shared for heading in rivals)
            yield "less of the heading" if behind else f"of the heading {min(shared, 2)}"

    def _roles(self, own: Candidate) -> Iterator[str]:
        """From or to: the words around, each paired with the end that this column is."""
        if not (role := own.target.role):
            return
        spans, start = self._clause.spans, own.amount.start if own.amount else own.start
        for offset, at in ((-3, start - 3), (-2, start - 2), (-1, start - 1), (1, own.end)):
            for tag in self._tags[at] if 0 <= at < len(spans) else ["<edge>"]:
                yield f"{role} {own.target.type} {offset} {tag}"
        if own.amount:
            yield f"{role} sign {own.amount.word}"
        before = [word for span in spans[:start] for word in span.words][::-1]
        cues = [(n, x) for n, x in enumerate(before[:8]) if x in _ROLES]
        if cues:
            yield f"role {_ROLES[cues[0][1]] == role} at {min(cues[0][0], 4)}"
        if verb := next((x for _, x in cues if len(x) > 4), None):
            yield f"{own.target.type} verb {_ROLES[verb] == role}"
        for other, clause in self._spelt:
            if other.target in own.target.twins and not (
                clause is self._clause and other.overlaps(own)
            ):
                earlier = clause.spans[other.start - 1].words[-1] if other.start else ""
                if earlier in _ROLES:
                    yield f"the other's role {_ROLES[earlier] == role}"
                if clause is self._clause:
                    yield f"{role} comes first {own.start < other.start}"
                break

    def _rivals(self, own: Candidate) -> set[str]:
        kinds, found, target = set(), set(), own.target
        for other in self._overlapping:
            if other is own or (own.amount and other.amount):
                continue
            if other.target not in target.twins and "weak" not in other.notes:
                searched = "searched" in other.target.traits
                match, closer = other.match, other.closeness > own.closeness
                size = (other.end - other.start) - (own.end - own.start)
                kinds.add((match, size, other.target is target, closer, searched, other.notes[:1]))
        for match, size, same, closer, searched, notes in kinds:  # many rivals are of one kind
            length = "longer" if size > 0 else "shorter" if size else "as long"
            whose = "same" if same else "other"
            if match == Match.MEANING and closer:
                whose += " closer"
            elif match == Match.SHORT:
                whose += f" {notes[0]}"
            found.add(f"rival {match} {length} {whose}")
            if searched and not same:
                found.add(f"searched rival {match}")
        for other, clause in self._spelt:
            if other.target is not own.target and not 0 <= own.start - other.end <= 1:
                continue
            apart = clause is not self._clause or not other.overlaps(own)
            if other.target is own.target and apart and not own.target.role:
                found.add("said again" if other.value == own.value else "slot has another")
            if apart and clause is self._clause and 0 <= own.start - other.end <= 1:
                between = "".join(x.text for x in clause.spans[other.end : own.start])
                if between in ("", ",", "or", "and"):
                    found.add(f"follows {between} own {other.target is own.target}")
        return found

    def _of_value(self, own: Candidate) -> list[str]:
        column, spans = own.target.column, self._clause.spans
        if own.match in (Match.LACKING, Match.HEADING) or not column:
            return []
        share = own.rows / len(column.codes)
        found = [f"rows over {least}" for least in (0.003, 0.02, 0.08, 0.3) if share > least]
        if own.match == Match.SHORT:
            return found + steps("letters said", own.closeness, 0.15, 0.9, 0.15)
        said = "".join(spans[own.start].words)
        if own.match == Match.EXACT and key(own.value) not in (said, *stems(said)):
            found.append("synonym")
        return found

    def _of_amount(self, own: Candidate) -> Iterator[str]:
        assert own.amount
        amount, column = own.amount, own.target.column
        given, unit = amount.quantities[0], amount.quantities[0].unit
        yield from (f"{given.type} for {own.target.type}", f"sign {amount.sign[:1]}")
        yield f"sign word {amount.word}"
        if given.type == ColumnType.NUMBER:
            yield from (f"over {n}" for n in (1, 6, 12, 31, 200) if given.low > n)
            first = self._clause.spans[given.start].words[-1]
            spelling = "one" if first == "one" else f"digits {first.isdigit()}"
            yield "implied" if given.implied else spelling
            kind = "year" if are_years(given.low) else "whole" if given.low % 1 == 0 else "fraction"
            said = f"{'unit' if unit else kind} {'bound' if amount.sign else 'bare'}"
            yield from (f"{said} {trait}" for trait in ("", *own.target.traits))
        if amount.degree:
            yield f"degree {amount.degree.slot == own.target.slot}"
        if amount.start < own.start:
            at = amount.start - 1
            yield from (f"before sign {x}" for x in (self._tags[at] if at >= 0 else ["<edge>"]))
        noun = self._tags[own.end] if own.end < len(self._tags) and not unit else ()
        counts = {"<counted>", "<word>", "<rare>", f"<{SLOT}>"}.intersection(noun)
        if counts and not own.target.is_named_by(self._clause.spans[own.end]):
            yield "counts something else"
        if unit:
            fits = column and (column.unit or is_money(column))
            fits = fits or unit.symbol.lower() in own.target.heading
            yield f"unit fits {bool(fits)} money {unit.dimension == MONEY}"
            yield f"same unit {column is not None and unit.symbol == column.unit}"
        if column and own.numbers and given.type == ColumnType.NUMBER:
            (least, most), number = column.span, own.numbers[0]
            beyond = max(least - number, number - most) / (most - least + 0.1 * abs(most) + 1e-9)
            yield from (f"outside {n}" for n in (0, 0.3, 2, 20) if beyond > n)
            yield from (f"below {n}" for n in (2, 10) if 0 <= n * number < least)
            yield f"a row has it {number in column.known_numbers}"


def _is_spelt_out(own: Candidate) -> bool:
    return own.match == Match.EXACT and not own.notes
