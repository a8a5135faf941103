"""The questions as the slots of a domain, so that the built-in parser can read replies."""

from collections.abc import Sequence
from typing import NamedTuple

from gpdial.language.words import COMMON, bare_words, key
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME
from gpdial.ontology.words import DomainWords
from gpdial.tasks.visual.questions import Question

A_PHOTO = "photo0"


class Slot(NamedTuple):
    number: int  # of its question
    topic: tuple[str, ...]  # the question's words that say what it is about
    values: list[str]  # for each option
    keys: list[set[str]]  # of each option's spellings
    yes_no: bool


def slots_of(questions: Sequence[Question]) -> dict[str, Slot]:
    slots = {}
    for number, question in enumerate(questions):
        keys = [set(map(key, names)) for names in question.spellings]
        yes_no = sorted(question.options) == ["no", "yes"]
        values = [" ".join(bare_words(x)) or x for x in question.options]
        topic = (x for x in bare_words(question.text) if not COMMON.union(*keys) & {x})
        slots[f"question{number}"] = Slot(
            number,
            tuple(topic),
            [str(int(x == "yes")) for x in values] if yes_no else values,
            keys,
            yes_no,
        )
    return slots


def domain_of(questions: Sequence[Question], slots: dict[str, Slot]) -> Domain:
    """Its rows only hold the options. The photos are ranked by their chances, not by a query."""
    listed, words = [x for x in slots.values() if not x.yes_no], DomainWords()
    taken = {"".join(x.topic) for x in listed}.union(*(keys for x in listed for keys in x.keys))
    for (name, slot), question in zip(slots.items(), questions):
        if slot.topic and not (slot.yes_no and "".join(slot.topic) in taken):
            words.slots[name] = {"label": " ".join(slot.topic)}
        if not slot.yes_no:
            words.synonyms[name] = dict(zip(slot.values, map(list, question.spellings)))
    values = {name: slot.values for name, slot in slots.items()}
    rows = [
        {NAME: f"photo{row}"} | {name: own[row % len(own)] for name, own in values.items()}
        for row in range(2 * max(map(len, values.values())))
    ]
    names = {NAME: [row[NAME] for row in rows]}
    return Domain("Photos", "photo", values | names, list(slots), [], rows, words)
