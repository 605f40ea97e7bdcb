"""The HTML export, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE = '<script>document.title="owned"</script><img src="http://127.0.0.1:9/a.png"> ![b](http://127.0.0.1:9/b.png)'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture
def open_export(machine, outside_env):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, env=outside_env)

        def open_export(**options):
            machine.run("session", "export", "-o", "page.html")
            page, requested = browser.new_page(**options), []
            page.on("request", lambda request: requested.append(request.url))
            page.goto((machine.project / "page.html").as_uri(), wait_until="networkidle")
            assert requested == [page.url]
            return page

        yield open_export
        browser.close()


def test_a_citation_lights_its_lines_and_text_stays_text(machine, server, open_export):
    machine.write("notes.md", (machine.project / "notes.md").read_text() + HOSTILE)
    server.respond = lambda request: (
        f'- "4,200 failed logins" [1] {HOSTILE}' if request.agent == "threat_intelligence" else None
    )
    machine.analyze("--name", HOSTILE)
    backgrounds = set()

    for scheme, width in (("light", 1280), ("dark", 375)):
        page = open_export(color_scheme=scheme, viewport={"width": width, "height": 800})
        page.get_by_role("link", name="notes.md:12", exact=True).first.click()

        [lit] = page.locator(".lit").all()
        assert lit.inner_text().startswith("On Saturday night")
        assert 0 < lit.bounding_box()["y"] < 800
        assert page.title() != "owned"
        assert not page.locator("img").count()
        assert HOSTILE in page.locator("aside").inner_text()
        assert HOSTILE in page.locator("main").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (page.locator("svg .agent").count(), page.locator(".call").count()) == (6, 7)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "talk.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nHi.\n\n2\n00:00:09,000 --> 00:00:11,000\nWe agreed on a zebra.\n",
        ),
        ("line.txt", "Some filler is here. " * 200 + "We agreed to adopt a zebra. " + "More filler is here. " * 200),
    ],
    ids=["a time", "a column"],
)
def test_other_kinds_of_place(machine, open_export, name, content):
    machine.write(name, content)
    machine.analyze(file=name)
    page = open_export()

    page.locator("li", has_text="zebra").locator(".cite").first.click()

    [lit] = page.locator(".lit").all_inner_texts()
    assert "zebra" in lit
    assert len(lit) <= 700
