"""Quotations, evidence and passages agree on where a sentence ends."""

import pytest

from fga.checks.corpus import sentences_of
from fga.readers import from_text
from fga.sources import cut
from fga.text.sentences import sentences

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "expected",
    [
        ["Das Gerüst steht am 8. und 9. Mai. ", "Es kostet viel."],
        ["It opened in 2021. ", "March was slow."],
        ["Dr. Oh saw it, e.g. in the shed. ", "She left!"],
        ["The roofer said that the slates on the north side were laid by\nMarco Bell. ", "He is right."],
        ["Buy slates\n", "Call the roofer"],
        ["屋顶漏水了。", "工人下周才有空。"],
    ],
)
def test_a_text_and_a_source_are_split_alike(expected):
    text = "".join(expected)

    assert list(sentences(text)) == [" ".join(each.split()) for each in expected]
    assert [each.text for each in sentences_of(from_text(text, "a"))] == [each.strip() for each in expected]


def test_no_passage_ends_inside_a_date():
    text = " ".join(f"Das Gerüst Nummer {day} steht am {day}. Mai vor dem Haus." for day in range(1, 31)) * 3

    assert {passage.text[-5:] for passage in cut(from_text(text, "a"))} == {"Haus."}
