"""The estimate of tokens, against counts by Llama 3's tokenizer."""

import json

import pytest
from support.documents import CASES

from fga.text import tokens

pytestmark = pytest.mark.quick

REFERENCE = json.loads((CASES / "token-counts.json").read_text("utf-8"))


@pytest.mark.parametrize("kind", REFERENCE)
def test_the_estimate_is_close_and_on_the_safe_side(kind):
    assert 0.9 <= tokens(REFERENCE[kind]["text"]) / REFERENCE[kind]["llama3"] <= 1.25


def test_the_estimates_of_pieces_add_up():
    pieces = [each["text"] for each in REFERENCE.values()]
    assert 0 <= sum(map(tokens, pieces)) - tokens("".join(pieces)) <= len(pieces)


def test_only_nothing_is_free():
    assert tokens("") == 0
    assert all(tokens(chr(code)) for code in range(0, 0x20000, 37))
