"""What the operator sees: the report, synonyms, the CSV and the metrics."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from visiting import OPERATOR, admin, begin, eventually, say, talk

pytest.importorskip("fastapi")


def test_the_report_and_its_command(serve, store, pydial):
    client = serve(f"--store={store}", "--domain=DemoShop")
    begin(client)
    talk(client, "a xanthic tent", "yellow", success=True)
    talk(client, "Xanthic boots", "xanthic", success=False)
    talk(client, "a tent under £2", success=None)
    formula = talk(client, " =1+1 100% CRÈME")
    report = admin(client, "report")
    assert {x: report["total"][x] for x in ("dialogues", "turns", "rated")} == {
        "dialogues": 4,
        "turns": 6,
        "rated": 2,
    }
    assert report["total"]["success"] == pytest.approx(
        {"share": 0.5, "low": 0.0945, "high": 0.9055}, abs=1e-4
    )
    first = report["unheard"][0]
    assert (first["words"], first["dialogues"], first["meaning"]) == (
        "xanthic",
        2,
        "colour: Yellow",
    )
    assert [x["words"] for x in report["unmet"]] == ["category: Tent; price under £2"]
    for words, count in (
        ("XANTHIC", 2),
        ("0%", 1),
        ("_", 0),
        ("crème", 1),
        ("", 4),
        (formula[11:], 1),
    ):
        assert len(admin(client, "dialogues", search=words)) == count, words

    def command(*flags):
        return pydial("report", f"--store={store}", *flags).stdout

    assert json.loads(command("--json"))["total"] == report["total"]
    assert "xanthic" in command()
    assert "=1+1" in command(f"--dialogue={formula[11:]}")
    sheet = client.get("/admin/turns.csv", headers=OPERATOR).content.decode("utf-8-sig")
    cells = [x["user"] for x in csv.DictReader(io.StringIO(sheet))]
    assert "' =1+1 100% CRÈME" in cells
    assert command("--csv").count("\n") == sheet.count("\n")


@given(
    st.lists(
        st.none() | st.integers(0) | st.floats(0, 1) | st.text("a\"',\n\r\t =+-@é"), min_size=2
    )
)
def test_a_line_of_the_export_is_what_the_library_writes(cells):
    from gpdial.server.store.reports import _csv_line

    safe = [f"'{x}" if str(x).lstrip().startswith(tuple("=+-@")) else x for x in cells]
    csv.writer(plain := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(safe)
    assert _csv_line(*cells) == plain.getvalue()


def test_a_synonym_reaches_every_server_and_can_be_taken_back(serve, store):
    one, other = (serve(f"--store={store}", "--domain=DemoShop") for _ in range(2))

    def teach(**meaning):
        return one.post("/admin/synonyms", json={"domain": "DemoShop", **meaning}, headers=OPERATOR)

    path = talk(one, "a xanthic tent")
    assert "no such value" in teach(words="xanthic", slot="colour", value="x").json()["detail"]
    teach(words="Xanthic", slot="colour", value="yellow").raise_for_status()
    teach(words="heft", slot="weight").raise_for_status()
    assert admin(one, "report")["unheard"] == []
    assert say(one, path, "xanthic")["wishes"] == ["category: Tent", "colour: Yellow"]
    assert "weight" in say(one, path, "what is the heft of the first one?")["text"]
    eventually(lambda: say(other, begin(other), "xanthic")["wishes"])
    teach(words="xanthic").raise_for_status()
    assert say(one, begin(one), "xanthic")["wishes"] == []


def test_metrics_count_for_all_servers(serve, store):
    from prometheus_client.parser import text_string_to_metric_families

    one, other = (serve(f"--store={store}") for _ in range(2))
    talk(one, "cheap", "thai", success=True), talk(other, "cheap")

    def scraped():
        families = text_string_to_metric_families(one.get("/metrics", headers=OPERATOR).text)
        found = {(x.name, *x.labels.values()): x.value for own in families for x in own.samples}
        return found["gpdial_turn_seconds_count",] == 3 and found

    found = eventually(scraped)
    names = (
        ("gpdial_turns_total",),
        ("gpdial_outcomes_total", "success"),
        ("gpdial_open_dialogues",),
    )
    assert [found[name] for name in names] == [3, 1, 1]


def test_a_missing_store_is_not_made(pydial):
    assert "None is in _logs" in pydial.refusal("report")
    assert "There is no store" in pydial.refusal("policy", "list", "--domain=DemoShop")
