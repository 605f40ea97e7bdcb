"""The topics of short notes."""

import pytest
from support.documents import CASES

import fga

pytestmark = pytest.mark.quick

ONE_SUBJECT = """
The roof of the boat shed has leaked since the January storm. Water comes in over the north bay, where six
slates are missing, and runs down the wall behind the workbench. Two sails stored there have mildew.

A roofer looked at it on Monday. He says the slates can be matched, but the battens under them are rotten and
about four square metres of the roof must be stripped. His quote is nine hundred pounds, without the scaffold.

The repair fund holds eleven hundred, so it covers the quote but not the scaffold. The harbour office has a
tower that it lent us two years ago, and the roofer is content to work from that if it has been inspected.

Until the work is done, nothing should be stored in the north bay. A tarpaulin is tied over the hole in the
roof, and somebody should check it after every gale, since the shed faces the weather.
"""


def test_each_subject_of_a_note_is_a_topic():
    note = (CASES / "bakery-note.txt").read_text()

    for text in (note, note.replace("\n\n", "\n")):
        titles = [each.title.split(", ")[0] for each in fga.analyze(text=text, dry_run=True).dimensions]

        assert titles == ["Break-in", "Rye bread", "Staff meeting", "Shop"]


def test_paragraphs_on_one_subject_stay_together():
    [topic] = fga.analyze(text=ONE_SUBJECT, dry_run=True).dimensions

    assert topic.title.startswith("Roof")
