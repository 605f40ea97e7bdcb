"""The lexical extractor, the context selector, and the properties that must hold for any text."""

import re
from dataclasses import dataclass, field

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from support.texts import mixed_text

import fga
from fga.readers import from_text
from fga.sources import cut
from fga.store.session import serialization
from fga.store.store import Store
from fga.text import printable

FRAGMENTS = [
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "# Title\n",
    "```\n",
    "- ",
    "Ann: ",
    "key: 1\n",
    "}\n",
    "Done. ",
    "[2]",
    "漢字。",
    "x" * 900,
    "ab " * 300,
    "Mar  3 03:00:01 host sshd[1000]: Failed password for root\n" * 400,
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(exclude_categories=["Cc", "Cs"])), max_size=60).map(
    "".join
)
shares_the_machine = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow], max_examples=30
)


def solid(text):
    return "".join(text.split())


@dataclass
class Wordy(fga.Engine):
    words: int
    calls: list = field(default_factory=list)
    name = "wordy"

    async def answer(self, call):
        self.calls.append(call)
        return f"- reply {len(self.calls)} {'word ' * self.words}[1]"


def test_the_selector():
    dimensions = [
        fga.Dimension("dim1", "Server", "technical", ("hardware",)),
        fga.Dimension("dim2", "Logins", "security", ("threat",)),
        fga.Dimension("dim3", "Bare", "general"),
    ]
    outputs = ["question_narrowing", "key_points"]

    def select(agent):
        chosen = fga.select_context(agent, dimensions, outputs)
        return chosen.dimensions, chosen.previous_outputs

    assert select(fga.get_agent("threat_intelligence")) == (("dim2",), ("question_narrowing",))
    assert select(fga.get_agent("wisdom_synthesis")) == ((), tuple(outputs))
    assert select(fga.Agent(name="buyer", keywords=("Hardware",))) == (("dim1",), ())
    assert select(fga.Agent(name="reader")) == (("dim1", "dim2", "dim3"), ())


def test_topics_are_found_without_headings_and_a_returning_one_is_grouped():
    dimensions = fga.analyze(text=mixed_text(9000), dry_run=True).dimensions

    assert len(dimensions) == 8
    assert [each.type for each in dimensions[:5]] == ["security", "configuration", "planning", "questions", "general"]
    assert len(dimensions[4].lines) == 2
    assert re.search(
        "tomato|compost|seedling|trellis|mulch|orchard|pruning|harvest|greenhouse|soil|bean|frost|hedge",
        dimensions[4].title.lower(),
    )


def test_a_log_that_repeats_a_few_words():
    line = "Mar  3 03:00:01 host sshd[{}]: Failed password for root from 203.0.113.9 port 4000 ssh2\n"

    result = fga.analyze(text="".join(map(line.format, range(600))), no_save=True)

    assert (result.status, result.domain) == ("complete", "security")
    assert "600" in result.text.partition("## Summary")[2]


@given(texts)
def test_passages_cover_any_text_exactly_once(text):
    assume(printable(text).replace("\u200b", "").strip())
    source = from_text(text, "a.txt")

    passages = cut(source)

    assert solid("".join(passage.text for passage in passages)) == solid(source.text)
    assert all(passage.text.strip() for passage in passages)


@shares_the_machine
@given(texts)
def test_dimensions_cover_any_text_exactly_once_and_each_is_read(text):
    assume(printable(text).replace("\u200b", "").strip())

    result = fga.analyze(text=text)

    session = Store.at().open(result.session.id)
    [source] = serialization.load_sources(session)
    dimensions = serialization.dimensions_of(session.state.dimensions, [source])
    passages = sorted((each for dimension in dimensions for each in dimension.passages), key=lambda each: each.start)
    assert solid("".join(passage.text for passage in passages)) == solid(source.text)
    assert {id for step in result.steps for id in step.dimensions} == {dimension.id for dimension in dimensions}
    assert result.status == "complete"


@shares_the_machine
@given(st.integers(200, 9000), st.integers(1200, 6000), st.sampled_from([5, 150, 3000]), st.integers(0, 9), texts)
def test_no_prompt_exceeds_the_budget_and_every_paragraph_is_sent(words, budget, reply_words, seed, noise):
    text, engine = mixed_text(words, seed), Wordy(reply_words)

    result = fga.analyze(text=f"{text}\n{noise}", engine=engine, context_tokens=budget, no_save=True)

    assert result.status == "complete"
    assert max(call.tokens for call in engine.calls) <= budget
    read = "".join(call.input for call in engine.calls if call.agent != "dimension_extractor_ultra")
    assert set(re.findall(r"ref\d+x", text)) <= set(re.findall(r"ref\d+x", read))
