"""Rasa's reading of a message, joined with ours.

Our parser reads the words, since it knows "not", "or" and "under". Rasa adds what that missed:
entities, their roles, and an intent.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.pipeline import Pipeline
from gpdial.conversation.reply import Reply
from gpdial.dialogue.acts import NULL, UNHEARD, USER_ACT_TYPES, Act, Item, likeliest
from gpdial.language.glossary import role_of
from gpdial.language.understanding.base import check_length
from gpdial.language.understanding.topics import split_by_domain
from gpdial.ontology.columns.column import MEASURED
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.conditions import AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import Domain

Message = Mapping[str, Any]
# The usual names in Rasa's projects. Its `deny` is a plain no.
INTENTS = {name: name for name in USER_ACT_TYPES} | {
    "greet": "hello", "goodbye": "bye", "deny": "negate", "thank": "thankyou",
    "thanks": "thankyou", "thank_you": "thankyou", "bot_challenge": "identity",
}  # fmt: skip
NEGATED_ROLES = ("negated", "not", "excluded")
BOUND_ROLES = {"min": ">=", "max": "<="}
_NEED_ENTITIES = ("inform", "request", "confirm")


class Entity(NamedTuple):
    slot: str
    value: str | None  # None asks for the slot
    role: str
    confidence: float


def reply_to(message: Message, dialogue: Dialogue, bot: Bot) -> Reply:
    check_length(said := message.get("text") or "")
    text = "" if said.startswith("/") else said  # `/intent{...}` is Rasa's to read
    pipeline = _pipeline_for(message, text, dialogue, bot)
    name, entities = pipeline.domain.name, list(_entities(message, pipeline))
    text = text and _with_synonyms(text, message, pipeline.domain)
    ours = likeliest(dialogue.read(text, name)) if text else NULL
    # Rasa's extractors tag stray words. Where ours has used every word, they need to be values.
    settled = _is_understood(ours) and UNHEARD not in dict(ours.items)
    news = [
        x for x in entities if not _has(ours, x) and (not settled or _exists(x, pipeline.domain))
    ]
    intents = _intents(message)
    if news:
        joined = _joined(ours, news)
        kind, sure = intents[0] if intents else ("inform", 1.0)
        if _is_understood(ours) and (ours.items or ours.excluded):
            kind, sure = ours.type, 1.0
        sure *= min(entity.confidence for entity in news)
        return dialogue.hear([(joined._replace(type=kind), sure), (ours, 1 - sure)], name)
    if intents and not _is_understood(ours) and (not text or intents[0][0] not in _NEED_ENTITIES):
        return dialogue.hear([(Act(kind), p) for kind, p in intents])
    return dialogue.say(text)


def _is_understood(act: Act) -> bool:
    only_unheard = act.items and not act.excluded and all(x == UNHEARD for x, _ in act.items)
    return act.type != "null" and not only_unheard


def _intents(message: Message) -> list[tuple[str, float]]:
    """As act types, the likeliest first. None, unless Rasa's own choice is one."""
    chosen = message.get("intent") or {}
    if chosen.get("name") not in INTENTS:
        return []
    others = [x for x in message.get("intent_ranking") or () if x.get("name") != chosen["name"]]
    known = [x for x in (chosen, *others) if x.get("name") in INTENTS]
    scored = [(INTENTS[x["name"]], _confidence(x, "confidence")) for x in known]
    total = max(1.0, sum(p for _, p in scored))
    return [(kind, p / total) for kind, p in scored]


def _confidence(found: Message, key: str) -> float:
    return 1.0 if found.get(key) is None else min(1.0, max(0.0, found[key]))


def _pipeline_for(message: Message, text: str, dialogue: Dialogue, bot: Bot) -> Pipeline:
    """That of the domain which has most of the entities, and which the words are about."""
    spoken_of = dialogue.domain
    if len(bot.pipelines) > 1 and text:
        lexicons = {name: pipeline.lexicon for name, pipeline in bot.pipelines.items()}
        spoken_of = split_by_domain(text, lexicons, dialogue.domain)[-1][1]

    def fit(pipeline: Pipeline) -> tuple[int, bool]:
        slots = [_slot_of(entity, pipeline.domain) for entity in message.get("entities") or ()]
        return sum(map(bool, slots)), pipeline.domain.name == spoken_of

    return max(bot.pipelines.values(), key=fit)


def _slot_named(name: object, domain: Domain) -> str | None:
    """`price_range` names the slot `pricerange`, and `people` a booking's field."""
    slots = {x.name: x.slot for x in domain.fields} | {x.slot: x.slot for x in domain.fields}
    keyed = {_key(x): slot for x, slot in (slots | {x: x for x in domain.requestable}).items()}
    return keyed.get(_key(str(name)))


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _slot_of(entity: Message, domain: Domain) -> str | None:
    """A role may name the slot, as `destination` or `to` does for the entity `city`."""
    if entity.get("entity") == "slot":
        return _slot_named(entity.get("value"), domain)
    role, value = entity.get("role") or "", normalise(str(entity.get("value")))
    in_role = (
        slot
        for slot, column in domain.table.columns.items()
        if role and role_of(column.heading) == (role_of(role) or role)
        if column.equal_to(value).any() or (column.number_of(value) is not None)
    )
    return _slot_named(role, domain) or next(in_role, _slot_named(entity.get("entity"), domain))


def _entities(message: Message, pipeline: Pipeline) -> Iterator[Entity]:
    for entity in message.get("entities") or ():
        if (slot := _slot_of(entity, pipeline.domain)) and entity.get("value") is not None:
            asking, given = entity.get("entity") == "slot", entity["value"]
            # A button's `/inform{"food": ["thai", "greek"]}` may come as one entity.
            for value in given if isinstance(given, list) else [given]:
                spelt = None if asking else _as_spelt(pipeline, slot, normalise(str(value)))
                role = str(entity.get("role") or "").lower()
                yield Entity(slot, spelt, role, _confidence(entity, "confidence_entity"))


def _as_spelt(pipeline: Pipeline, slot: str, value: str) -> str:
    """A value that the domain lacks may be a synonym or a misspelling of one that it has."""
    domain = pipeline.domain
    if slot in domain.yes_no_slots and value in ("yes", "true", "no", "false"):
        return str(int(value in ("yes", "true")))
    if value in domain.position.get(slot, ()):
        return value
    column = domain.table.columns.get(slot)
    if column and column.type in MEASURED and (number := column.number_of(value)) is not None:
        return column.value_at(number)
    understood = likeliest(pipeline.understand(value, Act("request", ((slot, None),))))
    return dict(understood.items).get(slot) or value


def _with_synonyms(text: str, message: Message, domain: Domain) -> str:
    """The text with each entity's value in place of its words."""
    spans = {
        (x["start"], x["end"]): x["value"]
        for x in message.get("entities") or ()
        if isinstance(x.get("value"), str) and x.get("end") and x.get("entity") != "slot"
        if _slot_of(x, domain)
    }
    free = len(text)
    for (start, end), value in sorted(spans.items(), reverse=True):
        if end <= free:  # two extractors may mark the same words
            text, free = text[:start] + value + text[end:], start
    return text


def _exists(entity: Entity, domain: Domain) -> bool:
    slot, value = entity[:2]
    return value is None or slot not in domain.values or value in domain.position[slot]


def _has(act: Act, entity: Entity) -> bool:
    """Whether our reading has the entity, in whatever sense its role allows."""
    slot, value, role, _ = entity
    if role in NEGATED_ROLES:
        return (slot, value) in act.excluded
    for own in (x for other, x in act.items + act.excluded if other == slot):
        bounds = own.bounds if isinstance(own, Between) else ()
        if role in BOUND_ROLES:
            return any(sign[0] == BOUND_ROLES[role][0] and x == value for sign, x in bounds)
        if own == value or value in (*values_in(own or ""), *(x for _, x in bounds)):
            return True
    return False


def _joined(ours: Act, news: list[Entity]) -> Act:
    """Rasa's entities overrule what we made of the same values, and words that we left unheard."""
    values = {entity.value for entity in news} - {None}
    items = [x for x in ours.items if x[0] != UNHEARD and x[1] not in values]
    excluded = [*ours.excluded, *((x.slot, x.value or "") for x in news if x.role in NEGATED_ROLES)]
    wanted: list[Item] = [(x.slot, None) for x in news if x.value is None]
    for slot in dict.fromkeys(x.slot for x in news):
        own = [x for x in news if x.slot == slot and x.role not in NEGATED_ROLES and x.value]
        earlier = dict(items).get(slot)
        if bounds := [(BOUND_ROLES[x.role], x.value or "") for x in own if x.role in BOUND_ROLES]:
            kept = earlier.bounds if isinstance(earlier, Between) else ()
            wanted.append((slot, Between([*kept, *bounds])))
        elif own:
            listed = () if not earlier or isinstance(earlier, Between) else values_in(earlier)
            several = AllOf if isinstance(earlier, AllOf) else AnyOf
            wanted.append((slot, several.of([*listed, *(x.value or "" for x in own)])))
    stated = {slot for slot, value in wanted if value}
    kept_items = [x for x in items if x[0] not in stated]
    return Act(ours.type, (*kept_items, *wanted), tuple(excluded))
