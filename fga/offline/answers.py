"""Tell what a call asks for: an answer, a specialist's findings or the report's page."""

import re
from collections.abc import Iterable, Mapping

from fga.agents import SYNTHESIS, Agent, Cue
from fga.agents.prompts import Note
from fga.engines.base import Call
from fga.offline.brief import Outline, Shown, Topics, topics_of
from fga.offline.cues import Text, item
from fga.offline.layout import HEADINGS, Item, Part, fitted
from fga.offline.merging import NOTHING_FOUND, regrouped
from fga.offline.page import page
from fga.replies.fields import Section
from fga.sources import Passage

_SPECIALIST_WORDS = 1500
_ANSWER_LINES = 5


def answer(call: Call, agents: Mapping[str, Agent]) -> str:
    passages = [piece for piece in call.pieces if isinstance(piece, Passage)]
    notes = [piece for piece in call.pieces if isinstance(piece, Note)]
    notes = [Shown(note.title, note.text) if note.title in call.brief.shown else note for note in notes]
    notes += [topics_of(call.brief.topics)] if call.brief.topics else []
    if call.brief.question:
        return _best_matches(call.brief.question, Text(passages, (), {}))
    if not passages:
        return regrouped(call.input, notes, Outline.of(call.pattern))
    if call.agent != SYNTHESIS:
        agent = agents.get(call.agent) or Agent(name=call.agent)
        return _findings(Text(passages, _cues(agent), {}), has_subject=bool(agent.keywords))
    cues = [cue for agent in agents.values() if agent.routed for cue in _cues(agent)]
    titles = next((note.titles for note in notes if isinstance(note, Topics)), {})
    shown = "\n".join(note.text for note in notes if isinstance(note, Shown))
    return page(Text(passages, cues, titles), Outline.of(call.pattern), shown)


def _cues(agent: Agent) -> Iterable[Cue]:
    """An agent with no cues has its keywords."""
    keywords = "|".join(re.escape(keyword.lower()) for keyword in agent.keywords)
    return agent.cues or ([Cue(heading="Mentions", match=re.compile(rf"\b(?:{keywords})"))] if keywords else [])


def _findings(text: Text, *, has_subject: bool) -> str:
    sections: dict[str, list[Item]] = {}
    for cue in text.cues:
        sections.setdefault(cue.heading, []).extend(text.cued(cue))
    if not has_subject:
        taken = {each.key for found in sections.values() for each in found}
        sections[HEADINGS["point"]] = [each for each in map(item, text.ranking.spread(10)) if each.key not in taken]
    parts = [
        Part(heading, found, is_topic=Section().under(heading).kind == "point") for heading, found in sections.items()
    ]
    return fitted(parts, _SPECIALIST_WORDS) or NOTHING_FOUND


def _best_matches(question: str, text: Text) -> str:
    found = {each.key: each for each in map(item, text.ranking.matching(question, _ANSWER_LINES))}
    lines = [f"- {each.text}" for each in found.values()]
    return "\n".join(lines) or "No passage has the words of that question. Try the words that the input would use."
