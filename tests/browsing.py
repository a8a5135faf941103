"""What the tests of pages share."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
MARKUP = "<img src=x onerror=alert(1)>"


def write(page, text):
    count = page.locator(".system").count()
    page.locator("#text").fill(text)
    page.locator("#text").press("Enter")
    expect(page.locator(".system")).to_have_count(count + 1)


def check_usable(page):
    """By axe-core's rules in both colour schemes, and by the size of what can be pressed."""
    from axe_playwright_python.sync_playwright import Axe

    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
    small = page.evaluate("""[...document.querySelectorAll("button, input, select, summary")]
        .filter((x) => x.checkVisibility() && Math.min(x.offsetWidth, x.offsetHeight) < 44)
        .map((x) => x.outerHTML)""")
    assert small == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
