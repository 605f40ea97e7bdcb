"""What a model's check found, as a session stores it."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

CHECKER = "meaning_check"
"""The agent that the check's calls are recorded under. It is no step of a plan."""


class Verdict(BaseModel):
    """On one statement. `places` and `quotes` point at the source, from which fga takes the words that it shows."""

    verdict: Literal["confirmed", "contradicted", "unsupported", "advice"]
    reason: str = ""
    correction: str = ""
    places: list[str] = []
    quotes: list[str] = []


class Review(BaseModel):
    """The check of one report or answer. It has no verdicts until a model that passed the controls has given some."""

    model: str = ""
    verdicts: dict[str, Verdict] = {}
    """By a hash of the statement's heading and words, so that one which is edited has none."""
    missed: str | None = None
    """What the report lacks, as a cited list in Markdown. None if that was not looked for."""
    problem: str = ""
    """Why some or all of the statements have no verdict."""
    basis: str = ""
    """A hash of the statements, once every call has been answered."""
    calls: list[Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]] = []
