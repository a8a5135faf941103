"""What a domain's slots and entities are called, from its own words and from general English."""

from dataclasses import dataclass

from gpdial.ontology.domain import Domain

from .words import ENGLISH, EVERYDAY, key, listed, name_parts

_SLOT_KINDS = {name: kind for kind in ENGLISH["slots"] for name in listed(kind["names"])}
_FILLERS = frozenset(ENGLISH["filler_parts"].split())
_VERBS = {"is": "is not", "has": "has no", "accepts": "does not accept"}


@dataclass(frozen=True)
class SlotWords:
    label: str  # "price range"
    own: list[str]  # the slot's name, whole
    related: list[str]  # other words for it, which give way to another slot's own
    asks: list[str]  # "how much"
    anything: list[str]  # "anywhere"
    question: str
    says: str  # "is in the {value} price range"
    yes: str  # for a yes/no slot: "has parking"
    no: str


def slot_words(domain: Domain, slot: str) -> SlotWords:
    kind = _SLOT_KINDS.get(key(slot), {})
    stated = domain.words.slots.get(slot, {})
    wording = kind | stated
    parts = name_parts(slot)
    core = [part for part in parts if part not in _FILLERS] or list(parts)
    label = wording.get("label", " ".join(parts))
    verb, *rest = parts if parts and parts[0] in _VERBS else ("has", *parts)
    yes = wording.get("yes", f"{verb} {' '.join(rest)}")
    question = f"What {label} would you like?"
    if slot in domain.yes_no_slots:
        question = f"Do you want one that {yes}?"
    return SlotWords(
        label=label,
        own=[slot, label, *stated.get("words", [])],
        related=[
            *listed(kind.get("words", "")),
            " ".join(core),
            *(part for part in core if part not in EVERYDAY),
        ],
        asks=[*listed(kind.get("asks", "")), *stated.get("asks", [])],
        anything=listed(kind.get("anything", "")),
        question=wording.get("question", question),
        says=wording.get(
            "says", "has {value} as its " + label.replace("{", "{{").replace("}", "}}")
        ),
        yes=yes,
        no=wording.get("no", f"{_VERBS[verb]} {' '.join(rest)}"),
    )


def entity_noun(domain: Domain) -> str:
    nouns = {
        name: noun for thing in ENGLISH["things"] for name, noun in thing.get("noun", {}).items()
    }
    return str(nouns.get(domain.entity_type, domain.entity_type))


def topic_words(domain: Domain) -> list[str]:
    """What calls the domain up, apart from its type."""
    things = [
        thing for thing in ENGLISH["things"] if key(domain.entity_type) in listed(thing["types"])
    ]
    return [*domain.words.topic, *(word for thing in things for word in listed(thing["words"]))]
