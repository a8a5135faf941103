"""With the SDK's own client, against the real command."""

import asyncio
import csv
import io
import json
import operator
import os
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest

mcp = pytest.importorskip("mcp")

BOUNDS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
DETAILS = {"guest": "Ann O'Neil", "nights": 2}


def inns():
    rng, sheet = Random(0), io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(["Name", "Town", "Price", "Dogs allowed", "Opens", "Has", "Phone"])
    for n in range(120):
        has = rng.sample(["Sauna", "Pool", "Garden", "Bar"], rng.randint(1, 3))
        town, opens = rng.choice(["Ely", "York", "Bath", "St Ives"]), f"{rng.randint(6, 11):02}:30"
        row = town, f"£{rng.randint(30, 200)}", rng.choice(["yes", "no"]), opens, "; ".join(has)
        writer.writerow([f"The {['Swan', 'Bell', 'Ox'][n % 3]} {n // 6}", *row, f"01632 960{n:03}"])
    return sheet.getvalue()


@pytest.fixture(autouse=True)
def table(imported):
    imported("Inns", inns(), booking="guest:text,nights:count")


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def talk(pydial):
    def run(script, *flags, **options):
        program, *arguments = *pydial.argv, "mcp", "--domain=Inns", "--store=s.sqlite", *flags
        started = mcp.StdioServerParameters(command=program, args=arguments, env=dict(os.environ))

        async def connected():
            async with mcp.Client(started, **options) as client:
                return await script(Agent(client))

        return asyncio.run(connected())

    return run


def fits(row, wishes):
    """The plain reference."""
    cells = {"town": {row["Town"].lower()}, "has": set(row["Has"].lower().split("; "))}
    ordered = {"price": int(row["Price"][1:]), "opens": row["Opens"]}
    for column, wish in wishes.items():
        for test, x in wish.items():
            if test in BOUNDS:
                met = BOUNDS[test](ordered[column], x)
            elif column == "dogsallowed" or test == "any":
                met = test == "any" or x == (row["Dogs allowed"] == "yes")
            else:
                shared = cells[column] & set(x)
                met = {"is": bool(shared), "is_not": not shared, "has_all": shared == set(x)}[test]
            if not met:
                return False
    return True


def some_wishes(rng):
    def among(values, tests):
        return {rng.choice(tests): rng.sample(values, rng.randint(1, 2))}

    low, high = sorted(rng.sample(range(30, 200), 2))
    towns = rng.sample(["ely", "york", "bath", "st ives"], 4)
    wishes = {
        "town": rng.choice(
            [among(towns, ["is", "is_not"]), {"is": towns[:2], "is_not": towns[3:]}]
        ),
        "has": among(["sauna", "pool", "garden", "bar"], ["is", "is_not", "has_all"]),
        "price": rng.choice([{"above": low, "at_most": high}, {"below": high}, {"at_least": low}]),
        "opens": {rng.choice(list(BOUNDS)): rng.choice(["07:30", "09:00"])},
        "dogsallowed": {"is": rng.random() < 0.5},
    }
    chosen = rng.sample(sorted(wishes), rng.randint(1, 2))
    return {x: {"any": True} if rng.random() < 0.2 else wishes[x] for x in chosen}


def test_searches_agree_with_a_plain_filter(talk):
    rows, rng = list(csv.DictReader(io.StringIO(inns()))), Random(1)

    async def script(call):
        (schema,) = (
            x.input_schema for x in (await call.client.list_tools()).tools if x.name == "search"
        )
        validator = pytest.importorskip("jsonschema").Draft202012Validator(schema)
        asked = 0
        for _ in range(25):
            in_force, going_on = {}, {}
            for _ in range(8):
                in_force |= (new := some_wishes(rng))
                validator.validate({"wishes": new})
                found = await call("search", wishes=new, **going_on)
                going_on, right = (
                    {"dialogue_id": found["dialogue_id"]},
                    [x for x in rows if fits(x, in_force)],
                )
                assert found["matches"] == len(right), (in_force, found["wishes"])
                assert all(x["cells"] in right for x in found["rows"])
                assert bool(found["rows"]) == bool(right) != ("nearest" in found)
                asked += bool(found["question"])
        assert asked > 20

    talk(script)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_order_more_and_looking_up(talk, mode):
    async def script(call):
        first = await call(
            "search", wishes={"town": {"is": ["York"]}}, sort_by="price", dialogue_id=None
        )
        more = await call("search", dialogue_id=first["dialogue_id"], more=True)
        prices = [int(x["cells"]["Price"][1:]) for x in first["rows"] + more["rows"]]
        every = [
            int(x["Price"][1:]) for x in csv.DictReader(io.StringIO(inns())) if x["Town"] == "York"
        ]
        assert prices == sorted(every)[:6]
        row = first["rows"][0]
        assert (await call("look_up", id=row["id"]))["rows"] == [row]
        assert (await call("look_up", name=row["cells"]["Phone"].replace(" ", "")))["rows"] == [row]
        assert [
            (await call("look_up", name=x))["matches"] for x in ("the ox 3", "swan", "ritz")
        ] == [2, 40, 0]
        assert (await call("search"))["question"]["before_showing_rows"]

    talk(script, mode=mode)


def test_mistakes_are_named(talk):
    async def script(call):
        for wishes, said in [
            ({"town": {"is": ["Yrok"]}}, "Did you mean york?"),
            ({"twon": {"is": ["york"]}}, "It takes: town, price"),
            ({"town": "york"}, "$.wishes.town"),
            ({"price": {"at_most": "cheap"}}, "is not of type 'number'"),
            ({"price": {"at_most": 50, "below": 40}}, "clash"),
            ({"opens": {"below": "soon"}}, "HH:MM"),
            ({"town": {"is": ["ely"], "is_not": ["ely"]}}, "both"),
        ]:
            assert said in await call.error("search", wishes=wishes)
        assert "no such dialogue" in await call.error("search", dialogue_id="gone")
        assert "has the id 999" in await call.error("look_up", id=999)
        assert "Did you mean look_up?" in await call.error("lookup")

    talk(script)
    assert sqlite3.connect("s.sqlite").execute("SELECT count(*) FROM dialogues").fetchone() == (0,)


def test_each_booking_is_of_its_own_row_and_made_once(talk, pydial):
    async def script(call):
        dialogue_id = (await call("search", wishes={"town": {"is": ["ely"]}}))["dialogue_id"]
        # Rows 1 and 4 have one name.
        calls = [(4, DETAILS), (4, DETAILS), (1, DETAILS), (1, DETAILS | {"nights": 3})]
        made = await asyncio.gather(
            *(call("book", dialogue_id=dialogue_id, id=x, details=own) for x, own in calls)
        )
        made.append(await call("book", dialogue_id=dialogue_id, id=4, details=DETAILS))
        assert "nights" in await call.error(
            "book", dialogue_id=dialogue_id, id=1, details={"guest": "x"}
        )
        assert (await call("report_outcome", dialogue_id=dialogue_id, success=True))["reward"] > 0
        assert "outcome" in await call.error("search", dialogue_id=dialogue_id)
        return [x["reference"] for x in made]

    references = talk(script)
    assert references[0] == references[1] == references[4]
    booked = json.loads(pydial("bookings", "--store=s.sqlite", "--json").stdout)["results"]
    assert [(x["row"]["Phone"][-1], x["fields"]["nights"]) for x in booked] == [
        ("3", 2),
        ("0", 2),
        ("0", 3),
    ]


def test_an_id_is_not_mistaken_for_another_rows_name(talk, imported, pydial):
    sheet = inns().replace("The Swan 0", "#7", 1).replace("The Bell 0", "#07", 1)
    imported("Rooms", sheet, booking="guest:text,nights:count")

    async def script(call):
        dialogue_id = (await call("search_Rooms"))["dialogue_id"]
        for row in (7, 1):
            await call("book_Rooms", dialogue_id=dialogue_id, id=row, details=DETAILS)

    talk(script, "--domain=Rooms")
    assert [x["row"]["Name"] for x in pydial.results("bookings", "--store=s.sqlite")] == [
        "The Swan 1",
        "#7",
    ]


def test_a_back_end_that_fails_or_refuses(talk):
    statuses, keys = [500, 200, 409], []

    class BackEnd(BaseHTTPRequestHandler):
        def do_POST(self):
            keys.append(self.headers["Idempotency-Key"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(statuses.pop(0))
            self.end_headers()
            self.wfile.write(
                b'{"reference": "R1"}' if len(statuses) == 1 else b'{"reason": "It is full."}'
            )

    async def script(call):
        booking = {"dialogue_id": (await call("search"))["dialogue_id"], "details": DETAILS}
        assert "may or may not" in await call.error("book", id=2, **booking)
        assert "may or may not" in await call.error("book", id=3, **booking)
        assert (await call("book", id=2, **booking))["reference"] == "R1"
        assert "It is full" in await call.error("book", id=3, **booking)

    with HTTPServer(("127.0.0.1", 0), BackEnd) as back_end:
        threading.Thread(target=back_end.serve_forever, daemon=True).start()
        talk(script, f"--webhook=http://127.0.0.1:{back_end.server_port}/")
        back_end.shutdown()
    assert keys[0] == keys[1] != keys[2]


def test_outcomes_are_learnt_from(talk):
    async def script(call):
        found = await call("search", wishes={"town": {"is": ["ely"]}})
        await call("report_outcome", dialogue_id=found["dialogue_id"], success=True)
        while (
            not sqlite3.connect("s.sqlite").execute("SELECT outcome FROM dialogues").fetchone()[0]
        ):
            await asyncio.sleep(0.1)

    talk(lambda call: asyncio.wait_for(script(call), 60), "--learn", "--no-gate")


def test_over_http_with_several_domains_and_workers(served, pydial):
    from httpx2 import AsyncClient
    from mcp.client.streamable_http import streamable_http_client

    flags = "--http", "--domain=Inns,DemoRestaurants"
    assert "needs a secret" in pydial.refusal("mcp", *flags, "--host=0.0.0.0")
    assert (
        served("mcp", *flags)
        .post("/mcp", json={}, headers={"Origin": "https://a.example"})
        .status_code
        == 403
    )
    site = served("mcp", *flags, "--token=t", "--workers=2")
    assert site.post("/mcp", json={}).status_code == 401
    assert (
        site.post("/mcp", content=b" " * 70_000, headers={"Authorization": "Bearer t"}).status_code
        == 413
    )

    async def script():
        async with (
            AsyncClient(headers={"Authorization": "Bearer t"}, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{site.base_url}mcp", http_client=http)) as client,
        ):
            call = Agent(client)
            inn = await call("search_Inns", wishes={"town": {"is": ["ely"]}})
            meal = await call(
                "search_DemoRestaurants",
                dialogue_id=inn["dialogue_id"],
                wishes={"food": {"is": ["thai"]}},
            )
            assert meal["wishes"] == ["kind of food: Thai"]
            return inn["dialogue_id"]

    kept = site.get(
        f"/dialogues/{asyncio.run(script())}", headers={"Authorization": "Bearer t"}
    ).json()
    assert [turn["user"] for turn in kept["transcript"]] == [
        'inform(town="ely")',
        'inform(food="thai")',
    ]
