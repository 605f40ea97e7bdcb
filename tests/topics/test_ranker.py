"""The one ranker."""

import pytest

from fga.text.ranker import Index

pytestmark = pytest.mark.quick

TEXTS = [
    "POSTGRES_PASSWORD=hunter2",
    "The committee is reviewing its policies.",
    "call getUserName() on 10.0.0.7",
    "船棚的屋顶漏水了。",
    "The café is shut, and that is that.",
    "Who will do it?",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("password", [0]),
        ("Which policy was reviewed?", [1]),
        ("username getusername", [2]),
        ("10.0.0.7", [2]),
        ("屋顶怎么了", [3]),
        ("cafe", [4]),
        ("who will", [5]),
        ("zebra", []),
        ("", []),
    ],
)
def test_a_query_finds_its_text(query, expected):
    assert Index(TEXTS).best(query) == expected


def test_rare_terms_and_short_texts_rank_first():
    assert Index(["roof and wall and door", "roof", "slate", "roof"]).best("roof slate") == [2, 1, 3, 0]
