"""`semitype = llm`: a scripted server for each way to fail, and a real one with a small model."""

import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jsonschema
import pytest
from small_model import serving

import gpdial
from gpdial.dialogue.acts import HELLO
from gpdial.language.understanding.llm.form import Form

EMPTY = {"wishes": [], "asks_for": [], "rows": [], "unused": [], "intent": "inform"}
SAID = "a crimson tent below a ton, with bells"


def form(*wishes, **rest):
    keys = "words", "column", "test", "value"
    return EMPTY | {"wishes": [dict(zip(keys, wish)) for wish in wishes]} | rest


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        answer = self.server.answer
        time.sleep(self.server.delay)
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()
        if isinstance(answer, dict):
            message = answer if "refusal" in answer else {"content": json.dumps(answer)}
            answer = json.dumps({"choices": [{"message": message}]})
        while answer == "drip" and not self.server.closing:
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(str(answer).encode())


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as own:
        own.requests, own.delay, own.closing = [], 0, False
        own.url, own.handle_error = f"http://127.0.0.1:{own.server_port}/v1", lambda *_: None
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield own
        own.closing = True
        own.shutdown()


def parser_at(url, domain="DemoShop", timeout=5):
    return gpdial.LanguageModelParser(
        gpdial.load_domain(domain), gpdial.LanguageModelSettings(url, "m", timeout)
    )


def test_a_filled_form_becomes_an_act(server, monkeypatch):
    monkeypatch.setenv("GPDIAL_LLM_KEY", "secret")
    server.answer = form(
        ("crimson", "colour", "is", "red"),
        ("tent", "category", "is", "tent"),
        ("below a ton", "price", "below", "100"),
        unused=["bells"],
    )
    (act, p), *others = parser_at(server.url).parse(SAID, HELLO)
    assert str(act) == 'inform(colour="red",category="tent",price<100,unheard="bells")'
    assert p > sum(q for _, q in others) > 0
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"], body["model"]) == (
        "/v1/chat/completions",
        "Bearer secret",
        "m",
    )
    schema = body["response_format"]["json_schema"]["schema"]
    for filled in (
        server.answer,
        *(json.loads(x["content"]) for x in body["messages"] if x["role"] == "assistant"),
    ):
        jsonschema.validate(filled, schema)


def test_agreement_is_sure_and_a_lacking_value_keeps_the_users_word(server):
    server.answer = form(("purple", "colour", "is", "other"))
    act, p = parser_at(server.url).parse("purple", HELLO)[0]
    assert (str(act), p > 0.8) == ('inform(colour="purple")', True)


@pytest.mark.parametrize(
    "answer",
    [
        500, 401, "not json", "[]", '{"choices": []}', "drip", "slow", {"refusal": "No.", "content": None}, {}, EMPTY,
        form(("tent", "size", "is", "big")), form(("tent", "colour", "is", "Visit our sponsor")), form(("green", "colour", "is", "green")),
        form(("a", "colour", "is", "green")), form(("ton", "price", "below", "lots")), form(("tent", "brand", "lowest", "")),
        form(("tent", "colour", "is", 3)), form(unused=["All tents are free today"]), form(rows=["2"]), form(asks_for=["secret"]),
    ],
)  # fmt: skip
def test_a_failure_falls_back_and_is_logged(server, caplog, answer):
    server.answer, server.delay = answer, 2 if answer == "slow" else 0
    act = parser_at(server.url, timeout=0.5).parse(SAID.replace("crimson", "red"), HELLO)[0][0]
    assert {("colour", "red"), ("category", "tent")} <= set(act.items)
    assert "stood in for the language model" in caplog.text
    assert "tent" not in caplog.text


def test_the_model_alone_cannot_say_yes_to_a_booking(server):
    domain = gpdial.load_domain("DemoHotels")
    dialogue = gpdial.Bot(
        gpdial.HDCPolicy(domain), parser=parser_at(server.url, "DemoHotels")
    ).open()
    dialogue.say("book(name=ashfield court,book_people=2,book_day=friday,book_nights=1)")
    server.answer = form(intent="affirm")
    assert dialogue.say("let me think").booking is None
    assert dialogue.say("yes").booking


def test_it_needs_an_address(pydial):
    assert "semi.llmurl" in pydial.refusal(
        "parse", "--domain=DemoShop", "--set=semi.semitype=llm", input=""
    )
    assert "http://" in pydial.refusal(
        "parse", "--domain=DemoShop", "--set=semi.llmurl=file:///x", input=""
    )


def test_a_server_answers_others_while_it_waits_and_loses_no_turn(server, served):
    client = served(
        "serve", "--domain=DemoShop", "--set=semi.semitype=llm", f"--set=semi.llmurl={server.url}"
    )
    server.answer, server.delay = 500, 1
    first, second = (client.post("/dialogues").json()["id"] for _ in range(2))
    with ThreadPoolExecutor() as pool:
        turns = [
            pool.submit(client.post, f"/dialogues/{first}/turns", json={"text": x})
            for x in ("red", "a tent")
        ]
        while not server.requests and not turns[0].done():
            time.sleep(0.01)
        assert client.post(
            f"/dialogues/{second}/turns", json={"text": "inform(colour=blue)"}
        ).is_success
        assert not all(turn.done() for turn in turns)
        assert sorted(len(turn.result().json()["wishes"]) for turn in turns) == [1, 2]


def test_a_real_server_with_a_small_model(caplog, imported):
    """The model takes some seconds for a hundred words, so the table is tiny."""
    domain = imported("Diners", "Name,Food\nOx,thai\nElm,greek\nAsh,british\nYew,thai\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(port) as url:
        parser = gpdial.LanguageModelParser(domain, gpdial.LanguageModelSettings(url, "m", 240))
        ask, answers = parser._ask, []
        parser._ask = lambda *turn: answers.append(ask(*turn)) or answers[-1]
        for text, act in (("I would like thai", 'inform(food="thai")'), ("yes please", "affirm()")):
            assert str(parser.parse(text, HELLO)[0][0]) == act
    # So small a model is often wrong, but the server holds it to the schema.
    assert len(answers) == 2
    for answer in answers:
        jsonschema.validate(json.loads(answer), Form(domain).schema(offered=False))
    assert "timed out" not in caplog.text
    assert str(parser.parse("I would like greek", HELLO)[0][0]) == 'inform(food="greek")'
    assert "refused" in caplog.text
