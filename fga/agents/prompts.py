"""Build a prompt from an agent and its material. Nothing here touches a file, a clock or a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from fga.agents import Agent, pattern_text, rules
from fga.replies.places import Numbering
from fga.sources import Gap, Passage
from fga.text import shorten, tokens
from fga.topics import Dimension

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


@dataclass(frozen=True)
class Brief:
    """What a run adds to an agent's own pattern."""

    language: str | None = None
    outlines: tuple[str, ...] = ()
    """For the writer. Given several, it chooses."""
    words: int = 0
    carried: str = ""
    """What it must know of the items that are carried over from an earlier session."""
    topics: Sequence[Dimension] = ()
    shown: tuple[str, ...] = ()
    """The titles of the notes that have their own section in the report, which the writer need not repeat."""
    question: str = ""


Stage = Literal["whole", "part", "merge", "last merge"]
"""Long material is read in parts, whose results are merged in one level or several."""


def topic_list(dimensions: Iterable[Dimension]) -> Note:
    """No ids and no lines, which would change the prompt whenever the input shifts."""
    return Note(TOPICS, "\n".join(dict.fromkeys(f"- {each.title} ({each.type})" for each in dimensions)))


def unseen_topics(dimensions: Iterable[Dimension]) -> Note:
    titles = shorten("; ".join(dict.fromkeys(each.title for each in dimensions)), 500)
    return Note("not shown", f"Others read these topics: {titles}\nSo never say that the document lacks something.")


def report_length(words: int) -> int:
    """Words for the report on so many. It is rounded, so that an edit seldom changes the prompt."""
    most = 400 if words < 15_000 else 700
    return min(max(round(11 * words**0.5 / 50) * 50, 100), most)


def build_pattern(agent: Agent, stage: Stage = "whole", brief: Brief | None = None) -> str:
    """An agent's instructions, with `{{input}}` where the material goes."""
    pattern, brief, is_merge = agent.instructions(), brief or Brief(), stage.endswith("merge")
    before, marker, after = pattern.partition("{{input}}")
    if (not agent.cites or agent.parts == "join") and not is_merge:
        return pattern if marker else pattern.removesuffix("\n") + "\n{{input}}"
    choice = "Then follow this outline." if len(brief.outlines) == 1 else "Then follow the one outline that fits best."
    ground_rules = pattern_text("ground_rules").replace("{{language}}", brief.language or "the language of the input")
    sections = [
        before.strip(),
        *([choice, *(f"<outline>\n{each}\n</outline>" for each in brief.outlines)] if brief.outlines else []),
        brief.carried,
        f"Use at most {brief.words} words in all." if brief.words and stage in ("whole", "last merge") else "",
        pattern_text("combine") if is_merge else pattern_text("part") if stage == "part" else "",
        ground_rules if agent.cites else "",
        after.replace("{{input}}", "the input").strip(),
        "Now write the output asked for, from the input at the top.",
    ]
    return input_first("\n\n".join(filter(None, sections)))


def input_first(instructions: str) -> str:
    """Calls on one document then share a prefix, which providers bill at a fraction and local servers keep."""
    return "# INPUT\n\n{{input}}\n\n# END OF INPUT\n\n" + instructions


def build_input(pieces: Iterable[Piece], numbering: Numbering, *, numbered: bool = True) -> str:
    """Passages and notes as a model reads them. Each one that can be cited gets its number."""
    pieces = list(pieces)
    several = len({piece.source for piece in pieces if isinstance(piece, Passage)}) > 1
    text: list[str] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if isinstance(piece, Note):
            text += ["\n\n", f"=== {piece.title} ===\n{numbering.to_numbers(piece.text) if numbered else piece.text}"]
        elif not isinstance(before, Passage) or not before.is_followed_by(piece):
            is_new = several and not (isinstance(before, Passage) and before.source is piece.source)
            rule = "\n\n---\n\n" if before and numbered else "\n\n"
            text += [rule, _setting(piece, with_name=is_new), _excerpt(piece, numbering if numbered else None)]
        elif numbered or piece.label:
            text += ["\n\n", _excerpt(piece, numbering if numbered else None)]
        else:  # a stock pattern gets the text exactly as fabric would give it
            text.append(piece.source.text[before.end : piece.end])
    return "".join(text[1:])


def _setting(passage: Passage, *, with_name: bool) -> str:
    """What the text above an excerpt would have told its reader."""
    headings = [each for each in passage.headings if each not in passage.text[:200]]
    date = passage.date if not any(passage.date in each for each in (*headings, passage.text[:200])) else ""
    facts = {"File": passage.source.name if with_name else "", "Under": " > ".join(headings), "Date": date}
    line = "; ".join(f"{name}: {value}" for name, value in facts.items() if value)
    return "".join(f"{each}\n" for each in (line and f"({line})", passage.table_header) if each)


def _excerpt(passage: Passage, numbering: Numbering | None) -> str:
    speaker = passage.speaker
    text = f"{speaker}: {passage.text}" if speaker and speaker not in passage.text[: len(speaker) + 8] else passage.text
    text = f"({passage.label}) {text}" if passage.label else text
    if not numbering:
        return text
    checks = dict.fromkeys(hit.rule for hit in rules.check(passage))
    notes = "".join(f"\nRule check ({rule.severity}): {rule.risk}; {rule.fix}." for rule in checks)
    return f"[{numbering.number(passage)}] {text}{notes}"
