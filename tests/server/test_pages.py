"""Both pages in Chromium, at the widths of a desktop and of a phone."""

import hmac
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browsing import MARKUP, check_usable, expect, write
from visiting import OPERATOR, admin, eventually, talk


@pytest.fixture(params=[1200, 390])
def page(request, browser):
    page, errors = browser.new_page(viewport={"width": request.param, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert errors == []


@pytest.fixture
def site():
    """Another site, which serves the working folder."""
    handler = partial(SimpleHTTPRequestHandler, directory=Path.cwd())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_from_a_wish_to_a_booking_and_a_rating(serve, page):
    client, asked = serve(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address := str(client.base_url))
    expect(page.locator(".system")).to_have_count(1)
    write(page, f"{MARKUP} cheap and in the north")
    assert (page.locator(".user").inner_text()[:28], page.locator("img").count()) == (MARKUP, 0)
    expect(page.locator("#belief")).to_be_hidden()
    page.click("#inspect")
    expect(page.locator("#belief")).to_contain_text("north")
    expect(page.locator("#actions .chosen .figure")).to_contain_text("±")
    check_usable(page)
    page.click("#inspect")
    page.get_by_label("Remove area: north").press("Enter")
    expect(page.locator(".chip")).to_have_text(["price range: cheap×"])
    expect(page.locator("#text")).to_be_focused()
    check_usable(page)
    second = page.locator(".system").last.locator(".card").nth(1)
    name = second.locator("strong").inner_text()
    second.get_by_role("button").click()
    page.get_by_role("button", name="2", exact=True).dblclick(delay=150)
    expect(page.locator(".system")).to_have_count(5)
    write(page, "Friday at 7pm")
    expect(page.locator(".summary")).to_contain_text(name)
    page.get_by_role("button", name="Yes").click()
    expect(page.locator(".booked")).to_contain_text("reference")
    page.get_by_role("button", name="That's all").click()
    expect(page.locator("#outcome")).to_be_visible()
    check_usable(page)

    before = page.locator("#messages").inner_text()
    page.reload()
    expect(page.locator("#outcome")).to_be_visible()
    page.goto(f"{address}health")
    page.go_back()
    expect(page.locator("#outcome")).to_be_visible()
    assert page.locator("#messages").inner_text() == before
    page.click("button[value=yes]")
    expect(page.locator(".notice")).to_have_text("Thank you for telling us.")
    total = admin(client, "report")["total"]
    assert (total["turns"], total["rated"], client.get("/health").json()["open_dialogues"]) == (
        7,
        1,
        0,
    )
    assert all(url.startswith(address) for url in asked)


def test_what_fails_is_kept_and_counts_once(serve, page):
    client = serve()
    page.goto(str(client.base_url))
    expect(page.locator(".system")).to_have_count(1)
    page.route("**/turns*", lambda route: (route.fetch(), route.abort()))  # the reply is lost
    page.fill("#text", "thai")
    page.press("#text", "Enter")
    expect(page.locator("#trouble")).to_contain_text("has not been sent")
    page.reload()
    expect(page.locator("#trouble")).to_be_visible()
    check_usable(page)
    page.unroute("**/turns*")
    page.click("#retry")
    expect(page.locator(".system")).to_have_count(2)
    expect(page.locator(".user")).to_have_text(["thai"])
    write(page, "bye")
    page.route("**/outcome*", lambda route: route.fulfill(status=502, body="<html>"))
    page.click("button[value=no]")
    expect(page.locator("#trouble")).to_contain_text("Your answer has not been sent")
    page.unroute("**/outcome*")
    page.click("#retry")
    expect(page.locator(".notice")).to_be_visible()
    total = admin(client, "report")["total"]
    assert (total["turns"], total["rated"]) == (2, 1)
    for _ in range(2):
        page.dblclick("#restart", delay=100)
        expect(page.locator(".message")).to_have_count(1)
        write(page, "thai")
    assert client.get("/health").json()["open_dialogues"] == 1


def test_a_token_and_an_expired_dialogue(serve, page, browser):
    client = serve("--token=a+b/ü=", "--idle=4")
    page.goto(f"{client.base_url}#token=a+b/ü=")
    expect(page.locator(".system")).to_have_count(1)
    assert "token" not in page.url
    eventually(lambda: not client.get("/health").json()["open_dialogues"])
    write(page, "thai")
    expect(page.locator(".notice")).to_contain_text("a new one")
    expect(page.locator("#text")).to_have_value("thai")
    write(page, "thai")
    expect(page.locator(".chip")).to_have_count(1)
    other = browser.new_page(viewport=page.viewport_size)
    other.goto(str(client.base_url))
    for token, prompt in ("guess", "needs a token"), ("a+b/ü=", "not right"):
        expect(other.locator("#unlock")).to_contain_text(prompt)
        check_usable(other)
        other.fill("#token", token)
        other.press("#token", "Enter")
    expect(other.locator(".system")).to_have_count(1)


def test_embedded_in_a_site_with_pictures_and_a_signed_user(serve, page, site, imported):
    Path("a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    rows = [f"Tea {x},{'green' if x < 'D' else 'black'},{site}/a.svg?{x}" for x in "ABCDEF"]
    imported("Teas", "\n".join(["name,colour,link", *rows]))
    signature = hmac.new(b"hush", b"ann", "sha256").hexdigest()

    def embed(client):
        script = f'<script src="{client.base_url}embed.js" data-user="ann" data-signature="{signature}"></script>'
        Path("index.html").write_text(f"<!doctype html><title>Shop</title>{script}")
        page.goto(f"{site}/?{client.base_url.port}")

    embed(client := serve("--domain=Teas", f"--allow-origin={site}/"))
    assert client.get("/health").json()["open_dialogues"] == 0
    page.get_by_role("button", name="Chat").click()
    expect((frame := page.frame_locator("iframe")).locator(".system")).to_have_count(1)
    write(frame, "list the green ones")
    expect(frame.locator(".card img")).to_have_count(3)
    expect(frame.locator(".card img").first).to_have_js_property("naturalWidth", 9)
    page.reload()
    expect(frame.locator(".card")).to_have_count(3)
    assert [x["user"] for x in admin(client, "dialogues")] == ["ann"]
    call = "(url) => fetch(url, {method: 'POST'}).then((x) => x.status, () => 0)"
    assert page.evaluate(call, f"{client.base_url}dialogues") == 201
    with page.expect_console_message(lambda x: "frame-ancestors" in x.text):
        embed(closed := serve("--domain=Teas", "--store=other.sqlite"))
    assert page.evaluate(call, f"{closed.base_url}dialogues") == 0


def test_scripts_have_their_type_whatever_the_system_says(monkeypatch):
    import mimetypes

    from gpdial.server.pages import page_file

    monkeypatch.setattr(mimetypes.MimeTypes, "guess_type", lambda *_: ("text/plain", None))
    assert page_file("chat.js").media_type == "text/javascript"


def test_the_operators_page(serve, page):
    client = serve("--domain=DemoShop", "--learn", "--no-gate")
    for _ in range(50):
        talk(client, "a xanthic tent", "yellow", success=True)
    talk(client, f"{MARKUP} a tent under £2")
    eventually(lambda: len(admin(client, "report")["versions"]) == 2)
    page.goto(f"{client.base_url}admin")
    check_usable(page)
    page.fill("#secret", "hush")
    page.press("#secret", "Enter")
    expect(page.locator("#totals")).to_contain_text("51")
    page.locator("#dialogues summary").first.click()
    expect(page.locator(".transcript .user")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    expect(page.locator("#unmet")).to_contain_text("price under £2")
    check_usable(page)
    page.get_by_label("Teach xanthic").click()
    expect(page.locator("#synonyms")).to_contain_text("colour: yellow")
    page.fill("#search", "under £2")
    page.press("#search", "Enter")
    expect(page.locator("#dialogues details")).to_have_count(1)
    with page.expect_download() as download:
        page.click("#download")
    assert (
        download.value.path().read_bytes()
        == client.get("/admin/turns.csv", headers=OPERATOR).content
    )
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Go back").click()
    expect(page.locator("#versions")).to_contain_text("Back to version 1")
