"""Finding a server's store, for the commands that read it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpdial.support.errors import InputError
from gpdial.support.places import Place

from .arguments import message_flags, overrides_flag, root_flag, together
from .sources import source_config, source_flags, store_flag, usual_store

if TYPE_CHECKING:
    from gpdial.server.store.dialogues import Store

stored_flags: Callable[[Any], Any] = together(
    source_flags,
    store_flag("As for serve. By default the config's or the domain's, or the only one here."),
    root_flag,
    overrides_flag,
    message_flags,
)


def open_store(store: Place | None, **source: Any) -> "Store":
    from gpdial.server.store.dialogues import Store

    if not store and (source["config"] or source["domains"]):
        store = usual_store(source_config(**source))
    if not store:
        found = sorted(Path().glob("_*logs/*.dialogues.sqlite"))
        if len(found) != 1:
            listed = f"There are {', '.join(map(str, found))}" if found else "None is in _logs"
            raise InputError(f"{listed}. Name the store with --store, a config or --domain.")
        (store,) = found
    if isinstance(store, Path) and not store.is_file():
        raise InputError(f"There is no store {store}. It is made by pydial serve.")
    return Store(store)


def as_share(share: Mapping[str, float] | None) -> str:
    return "{share:.0%} ({low:.0%} to {high:.0%})".format(**share) if share else ""
