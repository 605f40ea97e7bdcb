"""Numbers in a reply become places, and only citations are citations."""

import pytest
from support.documents import CASES

from fga.readers import from_text
from fga.replies.places import Numbering
from fga.sources import cut

pytestmark = pytest.mark.quick


def test_false_citations_are_removed_and_false_quotations_flagged(machine, server):
    reply = '- Real "4,200 failed logins from" [1]\n- Invented "the attacker was caught" [1, 99]\n- Wild [notes.md:1]'
    server.respond = lambda request: reply if request.agent == "threat_intelligence" else "Fine."

    machine.analyze("--agent", "threat_intelligence", "--extractor", "lexical")

    report = machine.report()
    assert '- Real "4,200 failed logins from" [notes.md:12-13]\n' in report
    assert "*(flagged: “the attacker was caught” is not in the cited lines)*\n- Wild\n" in report
    assert "1 flagged" in report
    assert "Removed: 2 citations" in report
    assert "Only figures and quotations were checked" in report


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A [1][3].", "A [a:1] [a:5]."),
        ("A [1-2] and [P3]", "A [a:1-3] and [a:5]"),
        ("Ends in a word[2].", "Ends in a word [a:3]."),
        ("`ports: [1, 2]` and list[1] and [1](http://x.test)", None),
        ("See:\n```\n[2]\n```", None),
        ("```markdown\n- A **[2]** (passage 3)\n```", "- A **[a:3]** [a:5]"),
        ("At [db.internal:5432], [ERROR 12:00:01] and [SECRET_password_3fa9c1]", None),
        ("``a ` [1]`` and\n~~~\n[2]\n~~~", None),
        ("A [3, 1, 2]", "A [a:1-5]"),
        ("It opens port [443] to all", None),
        ("A [1, and 3] \\[2\\] 【3†L1-L9】 [1](#9) [1\u20112]", "A [a:1] [a:5] [a:3] [a:5] [a:1] [a:1-3]"),
        ("A (Passage 1, Passage 3) (Source: Passage 2) `[2]`.", "A [a:1] [a:5] [a:3] [a:3]."),
        ("Ends in a word[1][3].", "Ends in a word [a:1] [a:5]."),
        ("Set it to `[80, 443]`.", None),
        ("As Jones [2] says [2]", "As Jones [2] says [a:3]"),
        ("Here:\n```markdown\n- A [1]\n```sh\n[2]\n```\n```\nBye", "Here:\n- A [a:1]\n```sh\n[2]\n```\nBye"),
    ],
)
def test_what_counts_as_a_citation(reply, expected):
    numbering = numbered("\n\n".join(f"paragraph {name} has port [443] as Jones [2] says." for name in "xyz"))

    assert numbering.to_places(reply) == (expected or reply, 0)


def numbered(text):
    source = from_text(text, "a")
    numbering = Numbering([source])
    for passage in cut(source):
        numbering.number(passage)
    return numbering


def test_a_source_keeps_its_own_footnote_marks():
    numbering = numbered((CASES / "footnote-marks.md").read_text())

    reply, removed = numbering.to_places("The berth fee rises in March.[2] [1]")

    assert (reply.partition(" [a:1")[0], reply.count("[a:"), removed) == ("The berth fee rises in March.[2]", 1, 0)


def test_only_places_in_a_source_become_numbers():
    assert numbered("One.").to_numbers("[ERROR 12:00:01] [localhost:80] [a:1]") == "[ERROR 12:00:01] [localhost:80] [2]"
