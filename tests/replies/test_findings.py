"""Replies become typed findings, and are written back as Markdown in which text stays text."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import fga
from fga.checks.checker import Checker
from fga.errors import InputError
from fga.readers import from_text
from fga.replies import Places
from fga.replies.writing import literal_lines
from fga.report import tables
from fga.report.markdown import safe_output, short_citations
from fga.sources import Source

pytestmark = pytest.mark.quick

TEXT = "Tomas will clear the gutter by Friday.\n\nWe agreed to pay the deposit.\n\nWho pays for the scaffold?\n"
VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(reply, name="a"):
    return Checker([from_text(TEXT, name)]).read(reply, "writer")


def test_a_finding_is_its_json():
    (finding,) = read("## Tasks\n\n- [ ] **Tomas:** clear the gutter. Due: Friday. [a:1]").findings

    quote = "Tomas will clear the gutter by Friday."
    evidence = {"source": "a", "lines": [1, 1], "place": "a:1", "quote": quote, "speaker": None, "by": "model"}
    assert orjson.loads(orjson.dumps(finding)) == {
        "id": "f1",
        "agent": "writer",
        "kind": "task",
        "text": "clear the gutter.",
        "owner": "Tomas",
        "due": "Friday",
        "status": "open",
        "severity": None,
        "evidence": [evidence],
        "check": "ok",
        "problems": [],
        "verdict": None,
        "correction": None,
        "due_date": None,
        "places": ["a:1"],
    }


LABELS = ("Due:", "Owner:", "**Ann Lee:**", "Deadline:", "Reminder:", "**high**", "(", ")", ".", ";", ",", "|")
WORDS = ("no later than Friday", "not before May", "Dr. Kowal", "J. R. Okoro", "3 March", "pay", "blocked", "x" * 90)


@settings(max_examples=400)
@given(
    st.sampled_from(
        ["- [ ] {}", "## Tasks\n- {}", "## Risks\n- {}", "| Task | Owner | Who | Status |\n|-|-|-|-|\n| {}"]
    ),
    st.lists(st.sampled_from(LABELS + WORDS), min_size=1, max_size=7).filter(lambda parts: parts.count("|") < 4),
)
def test_fields_never_lose_words(form, parts):
    findings = read(form.format(" ".join(["Go", *parts, "on"]))).findings

    kept = "".join(f"{each.text} {each.owner} {each.due} {each.severity} " for each in findings)
    labels = {"Due", "Owner", "Deadline"}
    assert not Counter(word for word in re.findall(r"\w+", " ".join(parts)) if word not in labels) - Counter(
        re.findall(r"\w+", kept)
    )


@pytest.mark.parametrize(
    ("reply", "fields"),
    [
        ("- [ ] Call. Due: no later than Friday.", {"text": "Call.", "due": "no later than Friday"}),
        ("- [ ] Sign. Owner: Dr. Kowal. Due: not given.", {"text": "Sign.", "owner": "Dr. Kowal", "due": None}),
        ("- [ ] Sell the van. Owner: St. John", {"text": "Sell the van.", "owner": "St. John"}),
        ("- [ ] Sell the cart. Owner: Ines, Tobias", {"text": "Sell the cart.", "owner": "Ines, Tobias"}),
        ("- [x] Call the roofer", {"kind": "task", "status": "done", "owner": None, "due": None}),
        ("## Action items\n- **Tomas**: clear it by Friday", {"kind": "task", "owner": "Tomas", "due": "Friday"}),
        ("## Next steps\n1. **No owner**: clear it", {"kind": "task", "owner": None, "text": "clear it"}),
        ("**Tasks:**\n\n* Clear it (Owner: Tomas, Due: 3 May)", {"owner": "Tomas", "due": "3 May", "text": "Clear it"}),
        ("# NEXT STEPS:\n- Tomas: clear it", {"kind": "task", "owner": "Tomas"}),
        ("## Tasks\n- **Clear the gutter** soon", {"kind": "task", "owner": None}),
        (
            "| Task | Owner | Due |\n|-|-|-|\n| Clear it | Tomas | TBD |",
            {"kind": "task", "owner": "Tomas", "due": None},
        ),
        ("- Decisions:\n  - Pay the deposit", {"kind": "decision", "text": "Pay the deposit", "status": None}),
        ("## Decisions\n### Roof\n- Pay", {"kind": "decision"}),
        ("## Entscheidungen (Decisions)\n- Wir zahlen", {"kind": "decision"}),
        ("## Offene Fragen (Open questions)\n- Wer zahlt?", {"kind": "question", "status": "open"}),
        ("## Roof\n- Decided: pay", {"kind": "decision", "text": "pay"}),
        ("## Roof\n- **Open:** who pays?", {"kind": "question", "text": "who pays?"}),
        ("## Risk of frost\n- It is cold", {"kind": "point"}),
        ("- **high** The roof leaks", {"kind": "risk", "severity": "high", "text": "The roof leaks"}),
        ("- **14:29** It leaks", {"kind": "event", "text": "14:29 It leaks"}),
        ("## Done\n- **Tomas:** clear it", {"kind": "task", "status": "done", "owner": "Tomas"}),
        ("- We agreed to pay *(not found in the source)* [a:3]", {"text": "We agreed to pay", "check": "ok"}),
        ("- See [db.internal:5432] at [ERROR 12:00:01]", {"text": "See [db.internal:5432] at [ERROR 12:00:01]"}),
    ],
)
def test_a_reply_of_any_shape_gives_findings(reply, fields):
    (finding,) = read(reply).findings

    assert {name: getattr(finding, name) for name in fields} == fields


def test_a_paragraph_has_a_finding_for_each_cited_claim():
    findings = read(
        "It rained. Tomas clears the gutter [a:1]. We pay the deposit. [a:3] Dr. Oh left. So did I."
    ).findings

    texts = ["It rained. Tomas clears the gutter.", "We pay the deposit.", "Dr. Oh left.", "So did I."]
    assert [(each.id, each.text) for each in findings] == list(zip(["f1", "f2", "f3", "f4"], texts, strict=True))


def test_a_page_shows_flags_and_can_be_read_again():
    page = read("# Entscheidungen (Decisions)\n\n- We pay the $300 deposit. [a:3]").markdown(3)

    assert page == "### Entscheidungen\n\n- We pay the $300 deposit. [a:3] *(flagged: $300 is not in the cited lines)*"
    assert read(page).markdown(3) == page


def test_a_file_named_like_emphasis_keeps_its_citations():
    document = read("- Pay the deposit [__init__.md:3]", "__init__.md")

    assert "[__init__.md:3]" in VIEWER.render(document.markdown())
    assert read(document.markdown(), "__init__.md").findings == document.findings


def test_a_place_may_stand_for_several_stretches():
    times = [(1, "00:00:05"), (2, "00:00:09"), (3, "00:01:00"), (4, "00:00:05"), (5, "00:00:09")]
    places = Places([Source("t.vtt", "a\nb\nc\nd\ne", tuple(times))])

    def texts(place):
        return [span.text for span in places.spans_at(place)]

    assert texts("t.vtt 00:00:05-00:00:09") == ["a\nb", "d\ne"]
    assert texts("t.vtt 00:00:30-00:02:00") == ["c"]
    assert texts("t.vtt 00:07:00") == texts("other.vtt 00:00:05") == []


def live(markdown):
    tokens = [token for block in VIEWER.parse(markdown) for token in (block, *(block.children or ()))]
    return [each for each in tokens if each.type in ("html_inline", "html_block", "image") or "\u202e" in each.content]


@pytest.mark.parametrize(
    "reply",
    [
        "<script>alert(1)</script>",
        "``a`` `` ` `` <img src=x> `",
        "    ```\n<img src=x>",
        "`wrapped\ncode` <img src=x> `b`",
        "![](http://x.test/a.png) ![a][b]\n\n[b]: http://x.test/b.png",
        "| a | b |\n|-|-|\n| `x | <img src=x>` |",
        "evil &#x202e; text",
        "[a \\![b](http://x.test) <b>",
    ],
)
def test_nothing_in_a_reply_is_live(reply):
    assert not live(read(reply).markdown())
    assert not live(safe_output(reply))


PIECES = [
    "`",
    "``",
    "```",
    "~~",
    "\n",
    "\n\n",
    "    ",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "|-|-|",
    "*",
    "**",
    "_",
    "\\",
    "!",
]
PIECES += [
    "[",
    "]",
    "(",
    ")",
    "(u)",
    ":",
    "<img src=x>",
    "<",
    "b>",
    "&#x202e;",
    "&",
    "[a:1]",
    "deposit",
    ". ",
    " ",
    '"',
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_reply_is_live_or_spills_into_the_rest_of_the_page(reply):
    page = read(reply).markdown() + "\n\n## Coverage"

    assert not live(page)
    assert not live(safe_output(reply))
    assert VIEWER.render(page).endswith("<h2>Coverage</h2>\n")


def test_a_reply_cut_off_inside_a_fence_ends_there():
    assert read("- Run:\n  ```sh\n  ls").markdown() == "- Run:\n\n  ```sh\n  ls\n  ```"


def test_a_harmless_output_stays_byte_for_byte():
    output = "# IDEAS:\n\n* a < b, `<img>` and [a link](https://x.test)  \n\n\n```html\n<script>\n```"

    assert safe_output(output) == output
    assert "](javascript" not in safe_output("[x](javascript:alert(1))")


@pytest.mark.parametrize("question", ["Is __init__.py 2*3*4?", "# not a title", "1. a ~~b~~ [c](d) \\ `e`", "---"])
def test_a_question_is_shown_as_it_was_typed(question):
    assert VIEWER.render(literal_lines(question)) == f"<p>{question}</p>\n"


def test_citations_are_short_in_a_terminal():
    report = "- One [a.md:3] [a.md:8-9] [b.vtt 00:00:05], not [localhost:80] or `[a.md:3]`\n"

    assert short_citations(report, ["a.md", "b.vtt"]).startswith("- One [a.md:3, 8-9; b.vtt 00:00:05], not [localhost")
    assert short_citations("One. [a.md:3] [a.md:8-9] `[a.md:3]`", ["a.md"]) == "One. [lines 3, 8-9] `[a.md:3]`"
    assert short_citations("One. [a.md:45]", ["a.md"]) == "One. [line 45]"


LIST = """- [ ] **Tomas:** clear the gutter. Due: Friday. [a:1]
- [x] **Tom:** =SUM(A1) the $5 deposit [a:3]
- Open: who pays for the scaffold? [a:5]
"""


def test_findings_are_filtered():
    def ids(**filters):
        return [each.id for each in tables.select(read(LIST).findings, **filters)]

    assert ids(kind="tasks") == ["f1", "f2"]
    assert ids(open=True) == ["f1", "f3"]
    assert ids(owner="tom") == ids(flagged=True) == ["f2"]
    with pytest.raises(InputError, match="no kind"):
        ids(kind="tsak")


def test_findings_as_markdown_read_back_the_same():
    findings = read(LIST).findings

    assert read(tables.as_markdown(findings)).findings == findings


def test_a_spreadsheet_runs_nothing_in_the_csv():
    rows = list(csv.DictReader(io.StringIO(tables.as_csv(read(LIST).findings))))

    assert (rows[0]["owner"], rows[0]["places"]) == ("Tomas", "a:1")
    assert rows[1]["text"] == "'=SUM(A1) the $5 deposit"


def test_every_outline_s_english_headings_are_left_off_a_translated_page():
    outlines = (Path(fga.__file__).parent / "agents" / "outlines").glob("*.md")
    names = [line[3:] for path in outlines for line in path.read_text().splitlines() if line.startswith("## ")]
    assert "Key points" in names

    for name in (*names, *(f"New {name.lower()}" for name in names), "Still open", "Carried over"):
        assert Checker([]).read(f"## Titel ({name})", "w").markdown() == "## Titel"
    assert Checker([]).read("## Umzug (Berlin)", "w").markdown() == "## Umzug (Berlin)"


@pytest.mark.parametrize(
    ("ending", "due"),
    [
        ("Fällig: 9. Mai.", "9. Mai"),
        ("Due: 9. Mai.", "9. Mai"),
        ("Échéance : vendredi.", "vendredi"),
        ("Uiterlijk: 2026-05-09.", "2026-05-09"),
        ("Budget: 900 Euro.", None),
    ],
)
def test_a_translated_label_gives_the_due_date(ending, due):
    (task,) = Checker([]).read(f"- [ ] **Ute:** Ziegel bestellen. {ending}", "w").findings

    assert task.due == due
    assert task.text == ("Ziegel bestellen." if ending[0] in "FDÉ" else f"Ziegel bestellen. {ending}")
