"""Turns of WOZ 2.0 understood exactly: the same values informed and slots requested.

    python benchmarks/woz.py WOZ_FILE --root PYDIAL_FILES [--errors]

The method: lower-cased text; the first slot that the system asked for as its act, or else
`hello()`; the top hypothesis; and of its items those about food, area and price range.
"""

import argparse
import json
from pathlib import Path

from gpdial import Act, load_domain
from gpdial.language.understanding.rules import RuleParser

RENAMED = {"price range": "pricerange", "address": "addr", "center": "centre"}
SCORED = ("food", "area", "pricerange")


def score(path, root, show_errors=False):
    parser = RuleParser(load_domain("CamRestaurants", root))
    turns = [turn for dialogue in json.loads(path.read_text()) for turn in dialogue["dialogue"]]
    right = 0
    for turn in turns:
        asked = [RENAMED.get(act, act) for act in turn["system_acts"] if isinstance(act, str)]
        question = Act("request", ((asked[0], None),)) if asked else Act("hello")
        act = parser.parse(turn["transcript"].lower(), question)[0][0]
        found = {
            (slot, value)
            for slot, value in act.items
            if slot in SCORED and value and act.type != "confirm"
        }
        found |= {
            ("request", slot) for slot, value in act.items if value is None or act.type == "confirm"
        }
        wanted = {
            tuple(RENAMED.get(word.strip(), word.strip()) for word in pair)
            for pair in turn["turn_label"]
        }
        right += found == wanted
        if show_errors and found != wanted:
            print(
                f"{asked[:1]} {turn['transcript']!r} "
                f"missed {wanted - found or ''} extra {found - wanted or ''}"
            )
    return right, len(turns)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("file", type=Path)
    arguments.add_argument("--root", type=Path, required=True)
    arguments.add_argument("--errors", action="store_true")
    given = arguments.parse_args()
    right, turns = score(given.file, given.root, given.errors)
    print(f"{right} of {turns} turns exactly right: {100 * right / turns:.1f}%")
