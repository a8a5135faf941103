"""What is said before the user has chosen among several domains."""

from collections.abc import Sequence

from gpdial.language.glossary import entity_noun
from gpdial.ontology.domain import Domain

from .english import joined, with_article


def ask_for_domain(domains: Sequence[Domain], by_command: bool) -> str:
    if by_command:
        commands = [f'switch("{domain.name}")' for domain in domains]
        return f"Choose a domain with {joined(commands, 'or')}."
    nouns = [with_article(entity_noun(domain)) for domain in domains]
    choices = nouns if len(set(nouns)) == len(nouns) else [domain.name for domain in domains]
    return f"Are you looking for {joined(choices, 'or')}?"
