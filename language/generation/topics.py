"""What is said before the user has chosen among several domains."""

from collections.abc import Sequence

from gpdial.dialogue.acts import BYE, Act
from gpdial.dialogue.answers import Answer, Kind
from gpdial.language.glossary import entity_noun
from gpdial.language.words import ENGLISH
from gpdial.ontology.domain import Domain

from .english import lead_in
from .phrases import joined, with_article
from .templates import Templates


def before_any_domain(
    answer: Answer,
    heard: Act,
    domains: Sequence[Domain],
    by_command: bool,
    templates: Templates | None,
) -> str:
    question = _ask_for_domain(domains, by_command)
    if answer.kind == Kind.HAND_OVER:
        return str(ENGLISH["replies"][answer.kind])
    if answer.kind != Kind.SAY and answer.act != BYE:
        return ("I'm a bot. " if answer.kind == Kind.IDENTITY else lead_in(heard)) + question
    ours = "Goodbye!" if answer.act == BYE else f"Hello! {question}"
    return (templates and templates.words(answer.act)) or ours


def _ask_for_domain(domains: Sequence[Domain], by_command: bool) -> str:
    if by_command:
        commands = [f'switch("{domain.name}")' for domain in domains]
        return f"Choose a domain with {joined(commands, 'or')}."
    nouns = [with_article(entity_noun(domain)) for domain in domains]
    choices = nouns if len(set(nouns)) == len(nouns) else [domain.name for domain in domains]
    return f"Are you looking for {joined(choices, 'or')}?"
