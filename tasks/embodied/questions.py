"""Questions, as small programs that run on a house (Das et al. 2018, section 3.2)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import log
from typing import NamedTuple

from gpdial.support.sampling import entropy

from .furniture import COLOURS, FLOORS
from .grid import Grid, Ints
from .house import House, Thing

NEXT_TO = 0.5  # metres
LEAST_COUNT, LEAST_ENTROPY = 4, 0.5


class Match(NamedTuple):
    """The thing that a question names, and the one that it asks about."""

    named: Thing
    asked: Thing


Step = Callable[[House, list[Match]], list[Match]]


class Question(NamedTuple):
    type: str
    text: str
    answer: str
    thing: int  # the one that is named, by its place in the house


def unique(key: Callable[[House, Match], Hashable]) -> Step:
    def step(house: House, matches: list[Match]) -> list[Match]:
        counts = Counter(key(house, match) for match in matches)
        return [match for match in matches if counts[key(house, match)] == 1]

    return step


def related(holds: Callable[[Thing, Thing], bool]) -> Step:
    return lambda house, matches: [
        Match(named, other)
        for named, _ in matches
        for other in house.things
        if other != named and house.room_of(other) == house.room_of(named) and holds(other, named)
    ]


def _on(upper: Thing, lower: Thing) -> bool:
    return upper.z > lower.z and lower.box.holds(upper.x, upper.y)


def _next_to(one: Thing, other: Thing) -> bool:
    return one.z == other.z == 0 and one.box.gap(other.box) < NEXT_TO


in_house = unique(lambda _, match: match.named.kind.name)
in_room = unique(lambda house, match: (match.named.kind.name, house.room_of(match.named).name))

# The steps, the wording, and the answer.
PROGRAMS: dict[str, tuple[Sequence[Step], str, str]] = {
    "location": ([in_house], "what room is the {thing} in?", "{room}"),
    "color": ([in_house], "what colour is the {thing}?", "{colour}"),
    "color_room": ([in_room], "what colour is the {thing} in the {room}?", "{colour}"),
    "on": ([in_room, related(_on), in_room], "what is on the {thing} in the {room}?", "{other}"),
    "below": (
        [in_room, related(lambda lower, upper: _on(upper, lower)), in_room],
        "what is below the {thing} in the {room}?",
        "{other}",
    ),
    "next_to": (
        [in_room, related(_next_to), in_room],
        "what is next to the {thing} in the {room}?",
        "{other}",
    ),
}


def questions_about(house: House) -> Iterable[Question]:
    for name, (steps, wording, answer) in PROGRAMS.items():
        matches = [Match(thing, thing) for thing in house.things]
        for step in steps:
            matches = step(house, matches)
        for named, asked in matches:
            facts = {
                "thing": named.kind.name,
                "room": house.room_of(named).name,
                "colour": asked.colour,
                "other": asked.kind.name,
            }
            place = house.things.index(named)
            yield Question(name, wording.format(**facts), answer.format(**facts), place)


def reachable_questions(grid: Grid) -> list[tuple[Question, Ints]]:
    """Those whose thing can be seen well, each with every pose's distance from such a view."""
    fields = [grid.distances(thing) for thing in grid.house.things]
    asked = ((question, fields[question.thing]) for question in questions_about(grid.house))
    return [(question, distances) for question, distances in asked if distances is not None]


def possible_answers(kinds: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*COLOURS, *FLOORS, *kinds]))


def spreads(questions: Iterable[Question]) -> dict[str, tuple[int, float]]:
    """For each wording: how often it occurs, and the normalised entropy of its answers."""
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for question in questions:
        answers[question.text][question.answer] += 1
    return {
        text: (counts.total(), entropy(counts) / log(len(counts)) if len(counts) > 1 else 0.0)
        for text, counts in answers.items()
    }


def is_hard_to_guess(count: int, spread: float) -> bool:
    return count >= LEAST_COUNT and spread >= LEAST_ENTROPY
