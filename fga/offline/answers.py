"""Tell what a call asks for: an answer, a merge, a specialist's findings or the report's page."""

import re
from collections.abc import Mapping, Sequence

from fga.agents import SYNTHESIS, Agent, Cue
from fga.agents.prompts import TOPICS, Note
from fga.engines.base import Call
from fga.offline.cues import Quotable, line_of
from fga.offline.layout import HEADINGS, PageLine, PageSection, fitted
from fga.offline.merging import NOTHING_FOUND, merged
from fga.offline.page import USUAL_WORDS, page
from fga.offline.picking import matching, picked
from fga.replies.citations import Numbering
from fga.replies.fields import Section
from fga.sources import Passage

_SPECIALIST_WORDS = 1500
_NO_MATCH = "No passage has the words of that question. Try the words that the input would use."


def answer(call: Call, agents: Mapping[str, Agent]) -> str:
    brief = call.brief
    passages = [piece for piece in call.pieces if isinstance(piece, Passage)]
    notes = [piece for piece in call.pieces if isinstance(piece, Note) and piece.title != TOPICS]
    if brief.question:
        lines = {each.key: line_of(each) for each in matching(Quotable(passages).all, brief.question, 5)}
        return "\n".join(f"- {line.text}{line.citation}" for line in lines.values()) or _NO_MATCH
    if not passages:
        # A reply cites by number, and this gives each place the number that the call has for it.
        numbering = Numbering(passage.source for topic in brief.topics for passage in topic.passages[:1])
        outputs = [(note.title in brief.shown, numbering.to_numbers(note.text)) for note in notes]
        shown = "\n".join(text for is_shown, text in outputs if is_shown)
        return merged([text for is_shown, text in outputs if not is_shown], brief.words or USUAL_WORDS, shown)
    if call.agent != SYNTHESIS:
        return _findings(Quotable(passages), agents.get(call.agent) or Agent(name=call.agent))
    cues = [cue for agent in agents.values() if agent.routed for cue in _cues(agent)]
    return page(passages, cues, brief, "\n".join(note.text for note in notes if note.title in brief.shown))


def _cues(agent: Agent) -> Sequence[Cue]:
    """An agent with no cues has its keywords."""
    keywords = "|".join(re.escape(keyword.lower()) for keyword in agent.keywords)
    return agent.cues or ([Cue(heading="Mentions", match=re.compile(rf"\b(?:{keywords})"))] if keywords else [])


def _findings(text: Quotable, agent: Agent) -> str:
    found: dict[str, list[PageLine]] = {}
    for cue in _cues(agent):
        found.setdefault(cue.heading, []).extend(text.cued(cue))
    if not agent.keywords:
        found.setdefault(HEADINGS["point"], []).extend(map(line_of, picked(text.prose, 10)))
    sections = [
        PageSection(name, lines, is_topic=Section().under(name).kind == "point") for name, lines in found.items()
    ]
    return fitted(sections, _SPECIALIST_WORDS) or NOTHING_FOUND
