"""Build a prompt from an agent and its material. Nothing here touches a file, a clock or a model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from fga.agents import Agent, pattern_text, rules
from fga.dimensions import Dimension
from fga.findings.citations import Numbering
from fga.sources import Gap, Passage
from fga.text import tokens

TOPICS = "topics"
"""The title of the note that lists the dimensions for the synthesis."""
QUESTION = "question"
"""The title of the note that holds the user's question."""


@dataclass(frozen=True)
class Note:
    """Text in a prompt that is not source: an agent's output, a part's result or the list of topics."""

    title: str
    text: str
    seed: int = 0
    """As for a passage: its rank as a place to cut, which does not change with its text."""
    gap: Gap = Gap.TOPIC

    @property
    def tokens(self) -> int:
        return tokens(self.text)

    def halves(self) -> tuple["Note", "Note"]:
        half = len(self.text) // 2
        breaks = (self.text.rfind(separator, half // 2, half) for separator in ("\n", " "))
        middle = next((index for index in breaks if index > 0), half)
        return replace(self, text=self.text[:middle]), replace(self, text=self.text[middle:].lstrip())


Piece = Passage | Note


def topic_list(dimensions: Iterable[Dimension]) -> Note:
    """No ids and no lines, which would change the prompt whenever the input shifts."""
    return Note(TOPICS, "\n".join(f"- {dimension.title} ({dimension.type})" for dimension in dimensions))


def build_pattern(agent: Agent, *, combining: bool = False) -> str:
    """An agent's instructions, with `{{input}}` where the material goes."""
    pattern = agent.instructions()
    before, _, after = pattern.partition("{{input}}") if "{{input}}" in pattern else (pattern, "", "")
    if not agent.cites and not combining:
        return pattern if "{{input}}" in pattern else f"{pattern}\n{{{{input}}}}"
    sections = [
        before.strip(),
        pattern_text("combine") if combining else "",
        pattern_text("ground_rules") if agent.cites else "",
        "# INPUT\n\n{{input}}",
        # Small models lose the task over a long input, and carry on from its last words.
        after.replace("{{input}}", "the input").strip() or "# END OF INPUT\n\nNow write the output asked for above.",
    ]
    return "\n\n".join(filter(None, sections))


def build_input(pieces: Iterable[Piece], numbering: Numbering, *, numbered: bool = True) -> str:
    """Passages and notes as a model reads them. Each one that can be cited gets its number."""
    blocks: list[str] = []
    for piece in pieces:
        if isinstance(piece, Note):
            text = numbering.to_numbers(piece.text) if numbered else piece.text
            blocks.append(f"=== {piece.title} ===\n{text}")
            continue
        if piece.gap == Gap.TOPIC and blocks and numbered:
            blocks.append("---")
        text = f"({piece.label}) {piece.text}" if piece.label else piece.text
        if numbered:
            checks = dict.fromkeys(hit.rule for hit in rules.check(piece))
            text = f"[{numbering.number(piece)}] {text}"
            text += "".join(f"\nRule check ({rule.severity}): {rule.risk}; {rule.fix}." for rule in checks)
        blocks.append(text)
    return "\n\n".join(blocks)
