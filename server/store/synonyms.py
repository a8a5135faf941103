"""Words that the operator has taught the bot. They are in the store, so every worker has them."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.words_file import known_values
from gpdial.support.sql import Database

from .tables import synonyms


class Synonyms:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> Sequence[Any]:
        return self._database.rows(synonyms.select().order_by(synonyms.c.domain, synonyms.c.words))

    def teach(self, domain: str, words: str, slot: str | None, value: str | None) -> None:
        """Without a value the words name the column, and without a slot they are taken back."""
        with self._database.writing() as connection:
            connection.execute(synonyms.delete().filter_by(domain=domain, words=words))
            if slot:
                connection.execute(synonyms.insert().values((domain, words, slot, value)))


def add_synonyms(domain: Domain, taught: Iterable[Any]) -> None:
    """Those for what the table no longer has lie idle."""
    domain.words = own = deepcopy(domain.words)
    for name, words, slot, value in taught:
        if name != domain.name or slot not in (*domain.requestable, *domain.values):
            continue
        if value is None:
            own.slots.setdefault(slot, {}).setdefault("words", []).append(words)
        elif value in known_values(domain, slot):
            own.synonyms.setdefault(slot, {}).setdefault(value, []).append(words)
