"""Citations and quotations in replies."""

import pytest

from fga.findings.citations import Numbering, Quotations
from fga.sources import cut, from_text


def test_false_citations_are_removed_and_false_quotations_marked(machine, server):
    reply = '- Real "4,200 failed logins from" [1]\n- Invented "the attacker was caught" [1, 99]\n- Wild [notes.md:1]'
    server.respond = lambda request: reply if request.agent == "threat_intelligence" else "Fine."

    machine.analyze("--agent", "threat_intelligence", "--extractor", "lexical")

    report = machine.report()
    assert '- Real "4,200 failed logins from" [notes.md:12]\n' in report
    assert '"the attacker was caught" *(not found in the source)* [notes.md:10-15]\n- Wild\n' in report
    assert "2 of 3 findings carry a citation" in report
    assert "Removed: 2 citations" in report
    assert "does not prove the claim" in report


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A [1][3].", "A [a:1] [a:5]."),
        ("A [1-2] and [P3]", "A [a:1-3] and [a:5]"),
        ("Ends in a word[2].", "Ends in a word [a:3]."),
        ("`ports: [1, 2]` and list[1] and [1](http://x.test)", None),
        ("See:\n```\n[2]\n```", None),
        ("```markdown\n- A **[2]** (passage 3)\n```", "- A **[a:3]** [a:5]"),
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
    source = from_text("\n\n".join(f"paragraph {name} has port [443] as Jones [2] says." for name in "xyz"), "a")
    numbering = Numbering([source])
    for passage in cut(source):
        numbering.number(passage)

    assert numbering.to_places(reply) == (expected or reply, 0)


def test_a_quotation_may_differ_in_form_but_not_in_words():
    quotations = Quotations([from_text("We don't ship on\nFridays, ever, said the lead.", "a")])

    for faithful in (
        "“we don’t ship on Fridays”",
        '"We don\'t ship … said the lead"',
        'a 5" disk or a 3" one',
        'A["a node of a diagram"]',
        "'We don't ship on Fridays', not the team's or the users' wish",
        "> We don't ship on Fridays [a:1]\n> A remark of the model's own",
    ):
        assert quotations.mark(faithful) == faithful
    for form in ('"{}"', "'{}'", "‘{}’", "> {} [a:1]"):
        marked = quotations.mark(form.format("We always ship on Fridays"))
        assert "not found" in marked
        assert quotations.mark(marked) == marked
