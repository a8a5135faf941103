"""`pydial bookings`."""

import datetime
from pathlib import Path

import click

from gpdial.support.errors import InputError
from gpdial.support.places import Place, named

from .arguments import FILE, json_flag
from .display import print_json, print_table, say
from .sources import ledger_place, store_flag


@click.command()
@click.argument("file", type=FILE, required=False)
@store_flag("The one that chat or serve was given, in place of FILE.")
@click.option("--all", "everything", is_flag=True, help="Also those that were refused.")
@json_flag
def bookings(file: Path | None, store: Place | None, everything: bool, as_json: bool) -> None:
    """List the bookings that chat and serve have made, or those in FILE."""
    from gpdial.conversation.booking.entries import BOOKED, REFUSED
    from gpdial.conversation.booking.ledger import Bookings

    ledger = Bookings(place := file or ledger_place(store))
    if not ledger.exist and (file or (isinstance(store, Path) and not store.exists())):
        raise InputError(f"There is no file {place}.")
    entries = [x for x in ledger.entries() if everything or x.status != REFUSED]
    listed = [
        {
            "reference": answer if status == BOOKED else None,
            "status": status,
            "reason": answer if status == REFUSED else None,
            "made": datetime.datetime.fromtimestamp(made).astimezone().isoformat(" ", "seconds"),
            **booking._asdict(),
        }
        for booking, made, status, answer in entries
    ]
    if as_json:
        print_json(listed)
    elif not listed:
        say("There are no bookings in %s.", named(place))
    else:
        rows = [
            [
                x["reference"] or x["status"],
                x["made"][:16],
                x["domain"],
                ", ".join(list(x["row"].values())[:3])[:60],
                ", ".join(f"{name} {value}" for name, value in x["fields"].items()),
            ]
            for x in listed
        ]
        print_table(["reference", "made", "domain", "row", "details"], rows, words=5)
