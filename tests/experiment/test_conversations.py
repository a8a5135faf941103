"""`pydial domain check --conversations`."""

import json
from pathlib import Path

import pytest

EXAMPLES = """# A budget
> a red jacket under £100
shows: Fellside Jacket
never: Larch Tent
each: Price < 100
each: colour = Red
> how much is the Fellside Jacket?
says: £81.99

> a tent
each: Category = tent
matches: 14
> the cheapest that is waterproof
each: Waterproof = Yes
"""
CHECK = "domain", "check", "DemoShop", "--conversations=examples.txt"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_examples_that_hold(pydial, newline):
    Path("examples.txt").write_text(EXAMPLES, "utf-8-sig", newline=newline)
    done = pydial(*CHECK)
    assert (done.returncode, done.stdout) == (0, "8 of 8 expectations hold.\n")


def test_each_kind_can_fail(pydial):
    wrong = (
        "shows: Larch Tent",
        "first: GP-48885",
        "never: Fellside Jacket",
        "each: Price > 90",
        "matches: 84",
        "says: free",
    )
    Path("examples.txt").write_text(
        "\n".join(["> a red jacket under £100", *wrong, "> bye", "> tents", "says: tent"])
    )
    done = pydial(*CHECK, "--json")
    assert done.returncode == 1
    assert [x["line"] for x in json.loads(done.stdout)["failures"]] == [2, 3, 4, 5, 6, 7, 10]
    assert "examples.txt, line 2: shows: Larch Tent\n  > a red jacket" in pydial(*CHECK).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("> tents\nshow: Larch Tent", "line 2: Nothing can be expected with `show:`"),
        ("> tents\nnever: Larch Tnet", "No row has the name"),
        ("> tents\neach: Cost < 9", "no column Cost"),
        ("> tents\neach: Colour != mauve", "No row has 'mauve'"),
        ("> tents\nmatches: many", "whole number"),
        ("shows: Larch Tent", "line 1"),
        ("> tents", "expects nothing"),
    ],
)
def test_a_file_that_cannot_be_checked(pydial, text, message):
    Path("examples.txt").write_text(text)
    assert message in pydial.refusal(*CHECK)
