"""The HTML page, in a real browser."""

import os
import re
import shutil
import subprocess
import sys
from io import BytesIO

import pytest
from fpdf import FPDF
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from support.machine import ROOT
from support.model_server import judging

import fga
from fga.report import html
from fga.report.contents import Report
from fga.sessions import sharing
from fga.store.names import output_path
from fga.store.session import Session
from fga.store.store import Store

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PHONE = {"viewport": {"width": 375, "height": 700}}
DESK = {"viewport": {"width": 1280, "height": 700}}
on_both_screens = pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])

LOGINS = "On Saturday night the auth log showed 4,200 failed logins"
REPLY = f"""\
## Tasks

- [ ] **On-call engineer:** rotate every password and key on the shop host by Tuesday.

## Key points

- {LOGINS}.
- A trial index on staging brought the query from 950 ms down to 40 ms [1].
- Morale seems fine.
"""
LONG_REPLY = REPLY + "".join(f"- {LOGINS}.\n" for _ in range(40))

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


class Replying(fga.Engine):
    name = "replying"

    def __init__(self, reply):
        self.reply = reply

    async def answer(self, call):
        return self.reply


def analyze(reply=REPLY, file="notes.md", **options):
    return fga.analyze(file, engine=Replying(reply), extractor="lexical", **options).session.name


def exported(session):
    return sharing.export(Store.at(None), session, "html")[1]


@pytest.fixture(scope="module")
def browser():
    """Made before `machine` replaces the environment."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, env=dict(os.environ))


@pytest.fixture
def show(browser, machine):
    """show(content) opens a page. No test may leave an error in the console, or a request for anything else."""
    file, requests, errors = machine.project / "page.html", set(), []

    def show(content, fragment="", **options):
        machine.write(file, content)
        page = browser.new_page(**DESK | options)
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri() + fragment)
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert (requests, errors) == ({file.as_uri()}, [])


def citation(page, words):
    return page.locator(".finding", has_text=words).locator(".cite")


def marked(page):
    return " ".join(page.locator("mark").all_text_contents())


def is_uncovered(locator):
    """Whether its first and last line are in the window, with nothing on top of them."""
    return locator.evaluate("""element => {
        const lines = [...element.getClientRects()].filter(line => line.width);
        return [lines[0], lines.at(-1)].every(line =>
            element.contains(document.elementFromPoint(line.x + line.width / 2, line.y + line.height / 2)));
    }""")


def printed(page):
    return [sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf())).pages]


def captions(*cues):
    return "".join(
        f"{n}\n00:00:{at:02},000 --> 00:00:{at + 2:02},000\n{said}\n\n" for n, (at, said) in enumerate(cues, 1)
    )


def test_each_finding_shows_its_check_and_the_filter_picks_flags_or_tasks(show):
    page = show(exported(analyze()))
    findings, headings = page.locator("article .finding:visible"), page.locator("article h2:visible")
    everything = findings.all_inner_texts()

    assert not re.search("✓|confirmed", " ".join(everything))
    assert re.search("Flagged: .*950", everything[2])
    assert everything[3] == "Morale seems fine. no citation"
    assert "1 flagged" in page.locator("header").inner_text()
    for choice, kept, heading in (("Flagged", everything[2], "Key points"), ("Tasks", everything[0], "Tasks")):
        page.get_by_role("radio", name=choice).check()
        assert (findings.all_inner_texts(), headings.all_inner_texts()) == ([kept], [heading])
    page.get_by_role("radio", name="All").check()
    assert findings.all_inner_texts() == everything


def test_approval_is_a_word_and_flags_in_answers_count(machine, server, show):
    wrong = {"verdict": "contradicted", "reason": "It was 800 ms.", "in": [1], "quotes": ["800 ms"]}
    replies = {"wisdom_synthesis": REPLY, "ask": "There were 9,900 failed logins. [3]"}
    server.respond = lambda request: judging(request, {"950": wrong}) or replies.get(request.agent)
    session = machine.analyze("--extractor=lexical")["session"]["name"]
    machine.run("ask", "How many?")
    page = show(exported(session))

    assert page.locator("article .task").inner_text().endswith(" confirmed")
    assert "✓" not in page.locator("main").inner_text()
    assert re.search(r"3 confirmed by Groq/test-model, 2 flagged", page.locator(".tally p").inner_text())
    assert re.search(r"(?s)950 ms.*It was 800 ms.*The source: .*800 ms.*9,900", page.locator("#flags").inner_text())
    page.get_by_role("radio", name="Flagged 2").check()
    assert page.locator(".finding:visible").count() == page.locator(".flagged").count() == 2
    page.get_by_role("radio", name="Tasks").check()
    page.locator("#flags a", has_text="9,900").click()
    expect(page.locator(".answer .flagged")).to_be_in_viewport()


def test_a_citation_names_speaker_and_time_and_marks_the_very_sentence(machine, show):
    sentence = "The zebra enclosure opens in March."
    turns = [(1, "Mira: Hello, can you hear me?"), (9, f"Tom: I love 🦓🦓 so much. {sentence} Lunch is late.")]
    machine.write("talk.srt", captions(*turns, (20, "Mira: Thanks, I agree."), (30, "Tom: Bye for now.")))
    page = show(exported(analyze(f"- {sentence}", "talk.srt")))
    source = page.locator("#text").inner_text()

    citation(page, "zebra").click()

    assert citation(page, "zebra").inner_text() == "Tom · 00:00:09"
    assert marked(page) == sentence
    page.keyboard.press("Escape")
    assert (marked(page), page.locator("#text").inner_text()) == ("", source)


def test_many_places_share_one_link(machine, show):
    crops = ["red tomato", "green cucumber", "sweet pepper", "purple aubergine", "winter squash"]
    facts = [f"{amount} kg of {crop}" for amount, crop in zip(range(11, 60, 11), crops, strict=True)]
    machine.write("crops.txt", "".join(f"We picked {fact}.\nIt rained.\nThen it cleared.\n" for fact in facts))
    page = show(exported(analyze(f"- They picked {', '.join(facts)} [1].", "crops.txt")))

    citation(page, "picked").last.click()

    assert citation(page, "picked").all_inner_texts() == ["line 1", "line 4", "3 more"]
    assert marked(page) == " ".join(f"We picked {fact}." for fact in facts[2:])


def test_print_is_the_same_after_a_citation_is_clicked(show):
    page = show(exported(analyze(LONG_REPLY)), **PHONE, color_scheme="dark")
    before = [sorted("".join(sheet.split())) for sheet in printed(page)]

    citation(page, LOGINS).first.click()

    assert [sorted("".join(sheet.split())) for sheet in printed(page)] == before
    page.emulate_media(media="print")
    expect(page.locator("aside")).to_have_css("position", "static")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_long_code_and_wide_tables_are_printed_whole_and_do_not_widen_a_phone(show):
    names = [f"column_{number}_with_a_long_name" for number in range(9)]
    table = f"|{'|'.join(names)}|last|\n{'|---' * 10}|\n{'|value' * 9}|Ω|"
    page = show(exported(analyze(f"{table}\n\n```\n{'--flag ' * 60}{'x' * 200}Σ\n```")), **PHONE)

    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.emulate_media(media="print")
    widths = page.locator("html, pre, .wide").evaluate_all(
        "all => all.map(each => each.scrollWidth - each.clientWidth)"
    )
    assert set(widths) == {0}
    assert "Σ" in "".join(printed(page))


@on_both_screens
def test_the_keyboard_goes_into_the_source_and_back(show, screen):
    page = show(exported(analyze()), **screen)
    link = citation(page, LOGINS)
    link.focus()

    for way_back in (["Escape", "Escape"], ["Shift+Tab", "Enter"]):
        page.keyboard.press("Enter")
        expect(page.locator("#text")).to_be_focused()
        assert marked(page).startswith(LOGINS)
        assert is_uncovered(page.locator("mark").first)
        for key in way_back:
            page.keyboard.press(key)
        expect(link).to_be_focused()
        assert page.locator("aside").is_visible() == (screen is DESK)
        page.wait_for_function("() => history.state === null")


@on_both_screens
def test_back_closes_the_source_and_stays_at_the_last_finding(show, screen):
    page = show(exported(analyze(LONG_REPLY)), **screen)
    first, last = citation(page, LOGINS).first, citation(page, LOGINS).last
    first.click()
    last.click()

    page.go_back()

    expect(page.locator("mark")).to_have_count(0)
    expect(last).to_be_focused()
    assert is_uncovered(last)
    page.go_forward()
    expect(page.locator("mark").first).to_contain_text(LOGINS)


def test_a_phones_sheet_leaves_the_tapped_finding_in_view(show):
    page = show(exported(analyze(LONG_REPLY)), **PHONE, has_touch=True)
    finding = page.locator(".finding").nth(20)
    finding.evaluate("finding => finding.scrollIntoView({block: 'end'})")

    finding.locator(".cite").tap()

    assert is_uncovered(finding)
    assert is_uncovered(page.locator("mark").first)


def test_a_topic_is_a_link_to_all_of_its_places(machine, show):
    garden, music = "Tomato compost and seedling mulch fill the orchard. ", "Violin and cello rehearse the sonata. "
    parts = [("Garden", garden, "first"), ("Music", music, "between"), ("Garden", garden, "second")]
    machine.write(
        "a.md", "".join(f"## {title}\n\n" + f"{text * 3}\n\n" * 12 + f"{text}{end}\n\n" for title, text, end in parts)
    )
    page = show(exported(analyze(file="a.md")))
    page.get_by_role("navigation").get_by_text("Topics").click()

    page.locator("#topics").get_by_role("link", name="Garden").click()

    assert re.findall("first|between|second", marked(page)) == ["first", "second"]
    page.get_by_role("button", name="Next place").click()
    assert page.locator("#where").inner_text() == "2 of 2 · Garden"
    assert is_uncovered(page.locator("mark", has_text="## Garden").last)


TALK = """\
Mira Holt: Tomas, please clear the gutter by Friday.
Tomas Reyl: Fine.
Tomas Reyl: The weather holds.
Tomas Reyl: Mira has signed the lease.
Mira Holt: I will hire a skip.
Mira Holt: The gutter is full of leaves.
"""
TASKS = """\
## Tasks

- [ ] **Tomas Reyl:** Clear the gutter. Due: Friday. [talk.txt:1] [talk.txt:6]
- [x] **Mira Holt:** Sign the lease. [talk.txt:4]
- [ ] Hire 40 skips. [talk.txt:5]
"""
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def edited(machine, output, text=TALK):
    """A session whose report has exactly these places, which a model cannot give."""
    machine.write("talk.txt", text)
    session = analyze("- Fine.", "talk.txt", date="2026-03-02")
    with Store.at(None).edit(session, "test") as opened:
        opened.commit({output_path("wisdom_synthesis"): output})
    return session


def clipboard(page):
    return [" ".join(line.split()) for line in page.evaluate("navigator.clipboard.readText()").splitlines() if line]


def copied_by_hand(page, selector="article"):
    page.locator(selector).select_text()
    page.keyboard.press("ControlOrMeta+C")
    return clipboard(page)


def copied_by_button(page):
    page.get_by_role("button", name="Copy tasks").click()
    expect(page.locator("#copied")).to_contain_text("Copied")
    return clipboard(page)


@on_both_screens
def test_copied_tasks_keep_their_status_owner_date_and_place(machine, show, screen):
    page = show(exported(edited(machine, TASKS)), **screen, **CLIPBOARD)

    assert copied_by_hand(page) == [
        "Tasks",
        "[ ] Tomas Reyl: Clear the gutter. Due: Friday. [said by Mira Holt · line 1] [line 6]",
        "[x] Mira Holt: Sign the lease. [said by Tomas Reyl · line 4]",
        "[ ] Hire 40 skips. [said by Mira Holt · line 5]",
        "Flagged: 40 is not in the cited lines",
    ]
    assert copied_by_button(page) == [
        "[ ] Tomas Reyl: Clear the gutter. Due: 2026-03-06 (Friday). [talk.txt:1; talk.txt:6]",
        "[x] Mira Holt: Sign the lease. [talk.txt:4]",
        "[ ] Hire 40 skips. [talk.txt:5] (flagged: 40 is not in the cited lines)",
    ]
    expect(page.locator("#copied")).to_have_text("Copied 3 tasks.")


def test_a_confirmed_task_is_not_copied_as_if_it_were_done(machine, server, show):
    server.respond = lambda request: judging(request, {}) or {"wisdom_synthesis": REPLY}.get(request.agent)
    page = show(exported(machine.analyze("--extractor=lexical")["session"]["name"]), **CLIPBOARD)

    expect(page.locator("article .task")).to_contain_text("confirmed")
    assert re.fullmatch(r"\[ \] On-call engineer: .* by Tuesday\. \[lines? [\d–]+\]", copied_by_hand(page)[1])


def test_the_button_copies_a_table_of_tasks_and_markup_as_text(machine, show):
    table = "|Task|Owner|Due|Status|\n|-|-|-|-|\n|Sign the lease </textarea>&amp;|Mira Holt|soon|done [talk.txt:4]|"
    page = show(exported(edited(machine, table)), **CLIPBOARD)

    assert copied_by_button(page) == ["[x] Mira Holt: Sign the lease </textarea>&amp; Due: soon. [talk.txt:4]"]


def test_without_the_clipboard_the_button_shows_the_tasks(machine, show):
    page = show(exported(edited(machine, TASKS)))
    page.evaluate("delete Navigator.prototype.clipboard")

    page.get_by_role("button", name="Copy tasks").click()

    box = page.get_by_role("textbox", name="The tasks as text")
    expect(box).to_be_visible()
    assert "\n[x] Mira Holt: Sign the lease." in box.input_value()


@pytest.mark.parametrize("way", ["since", "ledger"])
def test_earlier_items_read_rightly_and_their_source_is_an_excerpt(machine, show, way):
    chores = ["Clear the gutter", "Order the slates", "Hire a skip", *(f"Mend berth {n}" for n in range(11))]
    machine.write("2026-03-02.txt", "".join(f"Tomas Reyl: I will {each.lower()}.\n" for each in chores))
    machine.write("2026-03-09.txt", "Mira Holt: The gutter is clear. I order the slates in June. We need no skip.")
    tasks = "".join(f"- [ ] **Tomas Reyl:** {each}. [1]\n" for each in chores)
    first = analyze(tasks, "2026-03-02.txt", **{"ledger": "team.md"} if way == "ledger" else {})
    verdicts = {
        "Clear the gutter": "done: The gutter is clear.",
        "Order the slates": "changed: **Mira Holt:** Order the slates. Due: June.",
        "Hire a skip": "dropped: No skip is needed.",
    }

    class Following(Replying):
        async def answer(self, call):
            listed = re.findall(r"(?m)^(C\d+) \((.*)", call.prompt) if call.agent == "what_changed" else ()
            said = [f"- {id} {each} [1]" for id, item in listed for sign, each in verdicts.items() if sign in item]
            return "\n".join(said) or "None"

    second = fga.analyze("2026-03-09.txt", engine=Following(""), **{way: first if way == "since" else "team.md"})
    page = show(exported(second.session.name), **CLIPBOARD)

    by_button = copied_by_button(page)
    for lines in (by_button, copied_by_hand(page)):
        text = "\n".join(re.sub(r" \[[^]]{2,}\]", "", line) for line in lines)
        assert "[x] Tomas Reyl: Clear the gutter. Now: The gutter is clear.\n" in text
        assert "\n[ ] Mira Holt: Order the slates. Due: 2026-06-30 (June). Was: Order the slates. (Tomas Reyl)" in text
        assert "\nDropped: Tomas Reyl: Hire a skip. Now: No skip is needed.\n" in text
    assert sum(line.startswith("[ ] Tomas Reyl: Mend berth") for line in by_button) == 11  # the page lists ten
    citation(page, "Clear the gutter").first.click()
    assert "2026-03-02.txt:1, excerpt" in page.locator("#where").inner_text()
    assert ["Excerpt" in each for each in page.locator("#text h2").all_inner_texts()] == [False, True]
    assert page.locator("#coverage").inner_text().endswith("Earlier documents were seen only in excerpts.")


def test_neighbouring_turns_are_one_highlight(machine, show):
    page = show(exported(edited(machine, "- They talked it over. [talk.txt:1] [talk.txt:2] [talk.txt:4]")))

    citation(page, "talked").click()

    assert page.locator("#text p:has(mark)").count() == 3
    assert page.locator("#where").inner_text() == "talk.txt:1-4, Mira Holt, Tomas Reyl"
    expect(page.get_by_role("button", name="Next place")).to_be_hidden()


@on_both_screens
@pytest.mark.parametrize(("row", "words"), [(3, "Mira has signed the lease."), (2, "The weather holds.")])
def test_an_address_in_the_source_opens_it_there(machine, show, screen, row, words):
    page = show(exported(edited(machine, TASKS)), f"#r{row}", **screen)

    assert marked(page).endswith(words)
    assert is_uncovered(page.locator("mark").last)
    page.reload()
    assert marked(page).endswith(words)
    page.get_by_role("button", name="Close").click()
    page.wait_for_function("() => history.state === null")
    assert (marked(page), page.title()) == ("", "Report on talk.txt")
    page.evaluate("location.hash = '#r4'")
    expect(page.locator("mark").last).to_contain_text("I will hire a skip.")


@on_both_screens
def test_shift_tab_leads_from_the_source_back_to_the_citation(show, screen):
    page = show(exported(analyze(LONG_REPLY)), **screen)
    link = citation(page, LOGINS).nth(5)
    link.click()
    scrolled = page.evaluate("scrollY")

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")

    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scrolled


def test_the_chosen_filter_stands_out_in_high_contrast(show):
    page = show(exported(analyze()), forced_colors="active")
    page.get_by_role("radio", name="Tasks").check()

    colours = page.locator("#filter label").evaluate_all("all => all.map(each => getComputedStyle(each).background)")

    assert colours[0] == colours[1] != colours[2]
    assert "rgba(255, 255, 255" not in colours[2]


def test_a_recipient_sees_plain_topics_and_no_machinery(machine, show):
    machine.write("talk.txt", TALK)
    machine.write("a.md", f"# [The roof](https://example.org/{'roof/' * 15}) in May\n\nWe agreed to mend the roof.\n")
    sessions = [fga.analyze(name, engine="offline").session.name for name in ("a.md", "talk.txt")]
    page = show(exported(machine.json("session", "merge", *sessions, "--engine=offline")["session"]["name"]), **PHONE)

    topics = page.locator("#topics li")
    assert topics.first.inner_text() == "The roof in May a.md:1-3"
    assert topics.last.locator(".cite").inner_text() == "talk.txt:1-6"
    assert page.locator("#coverage").inner_text() == "The whole text was read."
    assert "Offline report" in page.locator(".notice").inner_text()
    assert not re.search(r"`|fga |\w_\w|dim\d|@", page.locator("main").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_text("How this report was made").click()
    expect(page.locator("svg .agent").last).to_contain_text("wisdom_synthesis")


def test_a_topic_that_was_not_read_says_so(show):
    page = show(exported(analyze(agents=["config_validator"], strategy="full")))

    assert page.locator("#coverage").inner_text().startswith("Not read: ")
    expect(page.locator("#topics li", has_text="Team lunch")).to_contain_text("Not read")
    expect(page.locator("#topics li", has_text="Server settings")).not_to_contain_text("Not read")


def pdf(*pages):
    document = FPDF()
    document.set_font("Helvetica")
    for text in pages:
        document.add_page()
        document.multi_cell(0, 8, text)
    return bytes(document.output())


ZEBRA = "We agreed to adopt a zebra from the northern sanctuary."
FILLER = "Some filler is here. " * 200
NOISE = "".join(f"Mar  3 10:{n // 60:02}:{n % 60:02} web cron[{n}]: session opened for root\n" for n in range(300))


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("restart.srt", captions((5, "Ann: Hi."), (50, "Bo: Part one ends."), (2, f"Ann: {ZEBRA}")), "00:00:02"),
        ("twice.srt", captions((5, "Ann: Hi."), (50, "Bo: Part one ends."), (5, f"Ann: {ZEBRA}")), "00:00:05"),
        ("line.txt", f"{FILLER}{ZEBRA} {FILLER}", "line 1"),
        ("paper.pdf", pdf("The garden has grown well during this long summer.", ZEBRA), "p. 2"),
        ("system.log", f"{NOISE}Mar  3 10:05:01 web zoo[7]: error: {ZEBRA}\n", "line 301"),
        ("__init__.md", f"# Zoo\n\nThe garden has grown. {ZEBRA}", "line 3"),
    ],
    ids=lambda value: value if len(value) < 14 else "",
)
def test_every_kind_of_place_leads_to_its_sentence(machine, show, name, content, label):
    machine.write(name, content)
    page = show(exported(analyze(f"- {ZEBRA}", name)))

    citation(page, "zebra").click()

    assert citation(page, "zebra").inner_text().endswith(label)
    assert marked(page) == ZEBRA or (name == "system.log" and ZEBRA in marked(page))
    assert is_uncovered(page.locator("mark").last)
    assert page.title() == f"Report on {name}"


def test_a_huge_line_is_shown_whole_in_short_rows(machine, show):
    text = f"{FILLER * 60}{ZEBRA} {FILLER * 20}".strip()
    machine.write("line.txt", text)
    page = show(exported(analyze(f"- {ZEBRA}", "line.txt")))

    citation(page, "zebra").click()

    expect(page.locator("mark", has_text=ZEBRA)).to_be_in_viewport()
    rows = page.locator("#text p").all_text_contents()
    assert "".join(rows) == text
    assert max(map(len, rows)) < 2000


def test_text_stays_text(machine, show):
    markup = '<script>document.title="changed"</script><img src="a.png"> </style> &#x202e;'
    question = f"Is __init__.py 2*3*4?\n\n    # {markup} [notes.md:3]"
    reply = f"## {markup}\n\n- ``{markup}`` ![b](b.png) [more](other.html)\n\n|{markup}|\n|-|\n|x|\n\n```\n{markup}"
    machine.write("notes.md", f"# {markup}\n\nThe page held {markup}\n")
    session = analyze(reply, name=markup)
    fga.ask(question, session=session, engine=Replying(reply))

    page = show(exported(session))

    assert page.locator(".asked").inner_text() == question
    for part, times in (("header", 1), ("article", 4), (".answer", 4), ("aside", 2)):
        assert page.locator(part).inner_text().count(markup) == times
    assert "more (other.html)" in page.locator("article").inner_text()
    assert (page.locator("img, a:not([href^='#'])").count(), page.locator("script").count()) == (0, 1)
    assert page.title() == "Report on notes.md"


def test_a_session_of_format_1_has_its_conversation_and_its_diagrams(machine, show):
    shutil.copytree(ROOT / "tests/fixtures/format-1/sessions", machine.store)
    machine.write(machine.home / ".local/state/fga/signing.key", b"a public key for the fixtures..!")
    page = show(machine.run("session", "export", "--format", "html").stdout, color_scheme="dark")

    page.get_by_role("navigation").get_by_text("Conversation").click()
    assert is_uncovered(page.get_by_text("What happened?"))
    expect(page.locator("#conversation").get_by_role("heading", name="Answer").first).to_be_visible()
    page.locator(".answer").get_by_role("link", name="standup.txt:3").first.click()

    assert marked(page).startswith("We agreed to rotate the keys")
    assert (page.locator("svg .agent").count(), page.locator(".call").count()) == (3, 5)
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_merged_offline_session_links_into_each_source(machine, show):
    machine.write("zoo.txt", f"The garden has grown well.\n\n{ZEBRA}")
    sessions = [fga.analyze(name, engine="offline").session.name for name in ("notes.md", "zoo.txt")]
    page = show(exported(machine.json("session", "merge", *sessions, "--engine", "offline")["session"]["name"]))

    page.locator("article").get_by_text("notes.md:47", exact=True).first.click()
    assert "add the stock index" in marked(page)
    page.locator("#topics").get_by_text("zoo.txt:1-3", exact=True).click()
    assert marked(page) == f"The garden has grown well. {ZEBRA}"
    assert "Offline report" in page.locator("header").inner_text()


def test_a_stock_patterns_findings_are_cited_by_their_words(machine, show):
    machine.install_pattern("extract_wisdom", "Extract the facts.")
    session = analyze(f"# FACTS\n\n- {LOGINS}.", agents=["extract_wisdom"])
    with Store.at(None).edit(session, "test") as opened:
        opened.state.steps = [opened.step("extract_wisdom")]
        opened.commit()
    page = show(exported(session))

    page.locator("article .matched").click()

    assert marked(page).startswith(LOGINS)


def test_a_session_with_no_report_says_so(show):
    page = show(html.page(Report.of(Session.draft("Plans"), [])))

    assert page.title() == "Plans"
    assert "No report yet" in page.locator("main").inner_text()


def test_without_scripts_a_citation_still_goes_to_its_line(show):
    page = show(exported(analyze()), **PHONE, java_script_enabled=False)

    citation(page, LOGINS).click()

    expect(page.locator(":target")).to_contain_text(LOGINS)
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_readmes_picture_is_small(machine, outside_env):
    page, picture = machine.write("page.html", exported(analyze(LONG_REPLY))), machine.project / "report.png"

    subprocess.run([sys.executable, ROOT / "scripts/screenshot.py", page, "-o", picture], env=outside_env, check=True)

    assert picture.read_bytes().startswith(b"\x89PNG")
    assert picture.stat().st_size < 200_000
