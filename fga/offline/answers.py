"""Tell what a call asks for: an answer, a merge, a specialist's findings or the report's page."""

import re
from collections.abc import Mapping, Sequence

from fga.agents import SYNTHESIS, Agent, Cue
from fga.agents.prompts import TOPICS, Note
from fga.engines.base import Call
from fga.offline.cues import Quotable
from fga.offline.layout import HEADINGS, PageSection, fitted
from fga.offline.lines import line_of
from fga.offline.merging import NOTHING_FOUND, merged
from fga.offline.page import page
from fga.offline.picking import matching, picked
from fga.replies.citations import Numbering
from fga.sources import Passage

_NO_MATCH = "No passage has the words of that question. Try the words that the input would use."


def answer(call: Call, agents: Mapping[str, Agent]) -> str:
    brief = call.brief
    passages = [piece for piece in call.pieces if isinstance(piece, Passage)]
    notes = [piece for piece in call.pieces if isinstance(piece, Note) and piece.title != TOPICS]
    if brief.question:
        lines = {line.key: line for line in map(line_of, matching(Quotable(passages).all, brief.question))}
        return "\n".join(f"- {line.text}{line.citation}" for line in lines.values()) or _NO_MATCH
    shown = "\n".join(note.text for note in notes if note.title in brief.shown)
    if not passages:
        # A reply cites by number, and this gives each place the number that the call has for it.
        numbering = Numbering(passage.source for topic in brief.topics for passage in topic.passages[:1])
        outputs = [(note.title, numbering.to_numbers(note.text)) for note in notes]
        rest = [text for title, text in outputs if title not in brief.shown]
        return merged(rest, brief.words, numbering.to_numbers(shown))
    if call.agent != SYNTHESIS:
        return _findings(Quotable(passages), agents.get(call.agent) or Agent(name=call.agent))
    return page(passages, [cue for agent in agents.values() if agent.routed for cue in _cues(agent)], brief, shown)


def _cues(agent: Agent) -> Sequence[Cue]:
    """An agent with no cues has its keywords."""
    keywords = "|".join(re.escape(keyword.lower()) for keyword in agent.keywords)
    return agent.cues or ([Cue(heading="Mentions", match=re.compile(rf"\b(?:{keywords})"))] if keywords else [])


def _findings(text: Quotable, agent: Agent) -> str:
    headings = dict.fromkeys(cue.heading for cue in _cues(agent))
    sections = [PageSection(name, text.cued(cue for cue in _cues(agent) if cue.heading == name)) for name in headings]
    points = [] if agent.keywords else list(map(line_of, picked(text.prose, 10)))
    return fitted([*sections, PageSection(HEADINGS["point"], points)], words=1500) or NOTHING_FOUND
