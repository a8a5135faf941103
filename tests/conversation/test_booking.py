"""Never without a yes, and never twice."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpdial

ASK = "book The Gilded Quince for 4 on friday at 7pm"
FIELDS = {"people": 4, "day": "friday", "time": "19:00"}


class Backend:
    """Gives each outcome in turn, and then references."""

    def __init__(self, *outcomes):
        self.outcomes, self.calls = list(outcomes), []

    def __call__(self, booking):
        self.calls.append(booking)
        if self.outcomes:
            raise self.outcomes.pop(0)
        return f"R{len(self.calls)}"


def bot_of(backend, *names):
    domains = map(gpdial.load_domain, names or ["DemoRestaurants"])
    bookings = gpdial.Bookings("book.sqlite", backend)
    return gpdial.Bot(map(gpdial.generic_policy, domains), bookings=bookings)


def talk(dialogue, *lines):
    return [dialogue.say(line) for line in lines][-1]


@pytest.mark.parametrize(
    "lines",
    [
        ASK,
        "The Gilded Quince | book it | four | Friday | 7 in the evening",
        "book a table for four at 7 on friday | cheap italian in the north | the first",
        "a table for 4 at 7pm | I'll take The Gilded Quince | friday",
        "book The Gilded Quince | at 19:00 on Friday | what's the address? | 0 | we are 4",
        "book The Gilded Quince for 2 on monday at 7pm | no | friday | yes, but for 4 people",
        "book The Jolly Olive for 4 on friday at 7pm | actually The Gilded Quince",
    ],
)
def test_details_in_any_order_and_corrections(lines):
    dialogue = bot_of(backend := Backend()).open()
    reply = talk(dialogue, *lines.split(" | "))
    assert reply.text.endswith("I book The Gilded Quince (people: 4; day: Friday; time: 19:00)?")
    assert not backend.calls
    booking = dialogue.say("yes please").booking
    assert (booking["reference"], booking["fields"]) == ("R1", FIELDS)
    assert booking["row"]["phone"] == "01632 960605"
    for line in ("yes", "book it", "what is my reference number?"):
        reply = dialogue.say(line)
        assert (reply.booking, "R1" in reply.text, len(backend.calls)) == (None, True, 1)


@pytest.mark.parametrize(
    "line",
    ["no", "don't book it", "cancel", "ok let me think", "yes, wait", "maybe", "yes?", "not sure",
     "thanks", "yes if it has a terrace", "can I book later?", "bye", "hold on", "sure, but not now"],
)  # fmt: skip
def test_only_a_plain_yes_books(line):
    assert talk(bot_of(backend := Backend()).open(), ASK, line).booking is None
    assert not backend.calls


@pytest.mark.parametrize("line", ["ok", "yes", "great, thanks"])
def test_a_yes_to_a_hand_over_books_nothing(line):
    reply = talk(bot_of(backend := Backend()).open(), ASK, "let me talk to a person", line)
    assert (reply.booking, backend.calls) == (None, [])


def test_a_doubtful_yes_is_asked_for_again():
    dialogue = bot_of(backend := Backend()).open()
    assert dialogue.say(ASK).text == dialogue.hear([("affirm()", 0.6)]).text
    assert not backend.calls


SAYINGS = [ASK, "yes", "no", "cancel", "for 2 people", "the second one", "thai", "undo", "go back",
           "start over", "book it", "its phone?", "show more", "a person please", "compare them"]  # fmt: skip


@given(st.lists(st.sampled_from(SAYINGS), max_size=12))
def test_what_is_booked_was_just_read_back(restaurants, tmp_path_factory, lines):
    ledger = gpdial.Bookings(tmp_path_factory.mktemp("any") / "b.sqlite", backend := Backend())
    bot = gpdial.Bot(gpdial.generic_policy(restaurants), bookings=ledger)
    dialogue, before, made = bot.open(0), "", 0
    for line in [ASK, *lines]:
        if (dialogue := bot.resume(dialogue.to_json())).over:
            break
        reply = dialogue.say(line)
        if booking := reply.booking:
            made += 1
            assert line in ("yes", "book it", ASK)
            read_back = (
                f"shall i book {booking['row']['name']} (people: {booking['fields']['people']};"
            )
            assert read_back in before.lower()
        assert len(backend.calls) == made
        before = reply.text


def test_a_yes_that_is_retried_from_an_old_state_books_once():
    bot = bot_of(backend := Backend())
    (dialogue := bot.open()).say(ASK)
    state = dialogue.to_json()
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda _: bot.resume(state).say("yes").booking, range(4)))
    assert ([x["reference"] for x in made], len(backend.calls)) == (["R1"] * 4, 1)
    reply = talk(bot.resume(state), "make it 5 people", "yes")
    assert (reply.booking, len(backend.calls)) == (None, 1)
    assert "earlier try did go through, and its reference is R1" in reply.text


def test_a_refusal_gives_its_reason_and_the_dialogue_goes_on():
    dialogue = bot_of(backend := Backend(gpdial.Refused("Full at seven"))).open()
    assert "Full at seven" in talk(dialogue, ASK, "yes").text
    assert talk(dialogue, "try 8pm", "yes").booking["fields"]["time"] == "20:00"
    assert len({call.key for call in backend.calls}) == 2


def test_after_a_time_out_the_same_booking_is_sent_again():
    dialogue = bot_of(backend := Backend(TimeoutError())).open()
    assert "can't tell whether" in talk(dialogue, ASK, "yes").text
    assert talk(dialogue, "make it 6 people", "yes").booking["fields"] == FIELDS
    assert backend.calls[0] == backend.calls[1]


def test_a_booking_that_was_given_up_is_not_sent_again():
    dialogue = bot_of(backend := Backend(TimeoutError())).open()
    reply = talk(dialogue, ASK, "yes", "cancel", "book The Jolly Olive", "yes")
    assert (reply.booking, "may have gone through" in reply.text) == (None, True)
    dialogue.say("yes")
    assert [x.row["name"] for x in backend.calls] == ["the gilded quince", "the jolly olive"]


def test_typed_fields_keep_their_text():
    dialogue = bot_of(None, "DemoShop").open()
    lines = "the cheapest stove", "I'll take it", "2", "Zoë O'Neil", "zoe@", "Zoe.O@example.org"
    fields = talk(dialogue, *lines, "yes").booking["fields"]
    assert fields == {"quantity": 2, "name": "Zoë O'Neil", "email": "Zoe.O@example.org"}


def test_the_same_day_carries_over():
    dialogue = bot_of(None, "DemoRestaurants", "DemoHotels").open()
    talk(dialogue, ASK, "yes", "book Hollyhurst House for the same day, 2 people, 3 nights")
    assert dialogue.say("yes").booking["fields"] == {"people": 2, "day": "friday", "nights": 3}


def test_chat_books_into_the_store_and_the_command_lists_it(pydial):
    assert pydial.results("bookings") == []
    done = pydial("chat", "--domain=DemoRestaurants", "--json", input=f"{ASK}\nyes\n")
    booking = json.loads(done.stdout.splitlines()[-1])["booking"]
    (listed,) = pydial.results("bookings")
    assert booking.items() <= listed.items()
    assert booking["reference"] in pydial("bookings").stdout
    assert "no file" in pydial.refusal("bookings", "nowhere.sqlite")
    assert "http://" in pydial.refusal("chat", "--domain=DemoShop", "--webhook=example")


@pytest.fixture
def hook():
    """A back end on loopback, which answers from `script` and hangs where that holds None."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.headers["Idempotency-Key"], body))
            if (answer := server.script.pop(0)) is None:
                server.hanging.set()
                server.released.wait(60)
                return
            self.send_response(answer[0])
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.url = [], f"http://127.0.0.1:{server.server_port}/"
        server.hanging, server.released = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def test_a_webhook_may_hang_fail_refuse_or_book(hook):
    hook.script = [None, (500, {}), (409, {"reason": "Closed"}), (200, {"reference": "W7"})]
    dialogue = bot_of(gpdial.Webhook(hook.url, timeout=0.3)).open()
    dialogue.say(ASK)
    assert all("can't tell" in dialogue.say("yes").text for _ in range(2))
    assert "Closed" in dialogue.say("yes").text
    assert talk(dialogue, "saturday", "yes").booking["reference"] == "W7"
    keys = [key for key, _ in hook.calls]
    assert keys[0] == keys[1] == keys[2] != keys[3]
    assert hook.calls[0][1]["fields"] == FIELDS


def test_a_server_killed_in_the_middle_of_a_booking(hook, served, pydial):
    hook.script = [None, (200, {"reference": "W1"})]
    command = "serve", "--domain=DemoRestaurants", "--store=s.sqlite", f"--webhook={hook.url}"
    client = served(*command)
    path = f"/dialogues/{client.post('/dialogues').json()['id']}/turns"
    client.post(path, json={"text": ASK})
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, path, json={"text": "yes"})
        assert hook.hanging.wait(30)
        assert client.get("/health", timeout=5).is_success  # others are served meanwhile
        client.process.kill()
        assert isinstance(waiting.exception(), httpx.TransportError)
    assert [x["status"] for x in pydial.results("bookings", "--store=s.sqlite")] == ["unconfirmed"]
    client = served(*command)
    replies = [client.post(path, json={"text": "yes"}).json() for _ in range(2)]
    assert [x["booking"] and x["booking"]["reference"] for x in replies] == ["W1", None]
    assert hook.calls == hook.calls[:1] * 2
    assert [x["reference"] for x in pydial.results("bookings", Path("s.bookings.sqlite"))] == ["W1"]


@pytest.mark.parametrize(
    "give",
    [
        lambda x: talk(x, "book Stew", "Ann McKay", 'No "NUTS"'),
        lambda x: x.say('book(name=Stew, BOOK_NAME=Ann McKay, book_note="No \\"NUTS\\"")'),
        lambda x: x.hear([(gpdial.Act("book", (("name", "Stew"), ("book_name", "Ann McKay"), ("book_note", 'No "NUTS"'))), 1.0)]),
    ],
)  # fmt: skip
def test_free_text_is_booked_as_it_was_written(give, imported):
    menu = imported("Menu", "Name,Kind\nStew,main\nBroth,soup\n", booking="name:text,note:text")
    bot = gpdial.Bot(gpdial.HDCPolicy(menu))
    give(dialogue := bot.open())
    booking = bot.resume(dialogue.to_json()).say("yes").booking
    assert booking["fields"] == {"name": "Ann McKay", "note": 'No "NUTS"'}


def test_a_column_named_like_a_field_is_still_searched_in_any_case():
    rows = [{"name": "emma", "book_type": "hardback"}, {"name": "kim", "book_type": "paperback"}]
    values = {slot: [row[slot] for row in rows] for slot in rows[0]}
    books = gpdial.Domain("Books", "book", values, ["book_type"], list(values), rows)
    assert gpdial.Bot(gpdial.HDCPolicy(books)).open().say("inform(book_type=Hardback)").matches == 1
