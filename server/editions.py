"""Keeping a process's bot up to date with its table, its synonyms and its policy's version."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpdial.experiment.deployment import Deployment
from gpdial.ontology.pydial_format.reader import domain_files, load_domain
from gpdial.support.errors import InputError, Unavailable

from .settings import Setup
from .store.dialogues import Store
from .store.synonyms import Synonyms, add_synonyms
from .store.versions import Versions

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Edition:
    """A bot as it was at one time. A change makes a new one, so that no turn sees half of it."""

    deployment: Deployment
    version: int | None
    tables: Any  # the files' stamps and the synonyms that it was made from


class Editions:
    def __init__(self, setup: Setup, store: Store) -> None:
        self._setup = setup
        self._versions, self._synonyms = Versions(store.database), Synonyms(store.database)
        self._tried = self._wanted()
        self.latest = self._make(*self._tried, None)

    def update(self) -> None:
        """What cannot be loaded is reported once, and the bot goes on as it was."""
        if (wanted := self._wanted()) == self._tried:
            return
        try:
            self.latest = self._make(*wanted, self.latest)
        except Unavailable:
            raise
        except InputError as error:
            log.error("The bot goes on as it was. %s", error)
        self._tried = wanted

    def _wanted(self) -> tuple[int | None, Any]:
        config = self._setup.config
        files = (domain_files(x, config.root, config.databases) for x in config.run.domains)
        stamps = [_stamp(path) for own in files for path in own]
        following = self._versions.knows(self._setup.origin)
        version = self._versions.serving().number if following else None
        return version, (stamps, self._synonyms.all())

    def _make(self, version: int | None, tables: Any, old: Edition | None) -> Edition:
        config = self._setup.config
        kept = old.deployment if old and old.tables == tables else None
        if kept:
            domains = list(kept.experiment.domains.values())
        else:
            domains = [load_domain(x, config.root, config.databases) for x in config.run.domains]
            for domain in domains:
                add_synonyms(domain, tables[1])
        deployment = Deployment(config, self._setup.seed, domains)
        if version is not None:
            deployment.restore(self._versions.snapshot(version))
        if kept:
            for name, pipeline in kept.bot.pipelines.items():
                deployment.bot.pipelines[name].take_parser(pipeline)
        return Edition(deployment, version, tables)


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
    return ()
