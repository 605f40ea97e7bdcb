"""The one definition that the router, the context selector and the offline engine all read."""

import re
import shlex
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from fga.errors import InputError
from fga.settings import Parts
from fga.settings.loading import NAME
from fga.text.terms import terms
from fga.topics import Dimension

SYNTHESIS = "wisdom_synthesis"
"""The agent that writes the report. It is in every plan, and comes last."""

FOLLOW_UP = "what_changed"
"""The agent that judges the items carried over from an earlier session."""

Name = Annotated[str, StringConstraints(pattern=f"^{NAME}$")]
Origin = Literal["built-in", "fabric", "user", "project", "workflow"]

_VARIABLE = re.compile(r"\{\{(?!input\}\}|plugin:|ext:)([\w#.-]+)\}\}")
_FABRICS_VARIABLE = re.compile(r"\{\{(?!input\}\}|plugin:|ext:)([^{}]+)\}\}")
_STEERED = re.compile(r"\{\{(?:ext|plugin:(?:file|fetch|sys)):[^{}]*\{\{(?!input\}\})")


def has_plugins(pattern: str) -> bool:
    return "{{plugin:" in pattern or "{{ext:" in pattern


@lru_cache(maxsize=1 << 12)
def _stemmed(keyword: str) -> str:
    """One spelling for 'policy' and 'Policies'. Signs stay, or 'C++' would be 'C#'."""
    return re.sub(r"[^\W_]+", lambda word: next(terms(word[0]), word[0]), keyword.casefold())


class Cue(BaseModel):
    """A sign in the text that an agent has work there. Offline, what matches is quoted under `heading`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    heading: str
    match: re.Pattern[str] | None = None
    """Searched for in lower-case text, in which a space stands before every word."""
    section: re.Pattern[str] | None = None
    """Matches the heading of a section whose every item counts."""
    rules: bool = False
    """Whether the risky-setting rules count."""
    weight: float = 2
    """How many keywords a match is worth to the router."""
    weight_in_dialogue: float | None = None
    """Where that differs: people ask and hedge as a way of talking."""
    decisive: bool = False
    """Whether one match is hard evidence, which brings the agent in whoever else reads the topic."""
    feeds: str = "Findings"
    """The section of the offline report that takes the matches, by its heading or by what that means."""
    unless: re.Pattern[str] | None = None
    """Offline, a sentence that has this is not quoted, though it matches."""
    severity: Literal["high", "medium", "low"] | None = None
    """Offline, that of each match that is a risk."""


class Agent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    pattern: str = ""
    """The pattern's text."""
    description: str = ""
    domain: str | None = None
    keywords: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    """Agents whose outputs it reads, and that join the plan for it. `*` is every other agent in the plan."""
    uses: tuple[str, ...] = ()
    """Agents whose outputs it reads only if they are in the plan anyway."""
    cues: tuple[Cue, ...] = ()
    model: str | None = None
    vendor: str | None = None
    variables: dict[str, str | int | float] = {}
    cites: bool = True
    reads_source: bool = True
    routed: bool = True
    """Whether the router may choose it. Otherwise it runs only when it is named."""
    origin: Origin = "user"
    installed_as: str | None = None
    """What fabric knows `pattern` by: an installed one's name, or the path of a file that the user has named."""
    also_reads: tuple[str, ...] = ()
    """Types of topic that it gets as background, but that do not bring it into a plan."""
    preamble: str = ""
    """Text that goes before the pattern, and is never searched for variables."""
    parts: Parts = "merge"
    """What becomes of the results for a long input's parts. A pattern that rewrites its input needs `join`."""

    @property
    def is_writer(self) -> bool:
        return self.name == SYNTHESIS

    @property
    def is_specialist(self) -> bool:
        return bool(self.domain or self.keywords)

    def reason_to_read(self, dimension: Dimension) -> str | None:
        if not self.reads_source:
            return None
        if not self.is_specialist:
            return "it reads everything"
        if self.domain and self.domain.casefold() == dimension.type.casefold():
            return f"type {dimension.type}"
        wanted = set(map(_stemmed, self.keywords))
        shared = [keyword for keyword in dimension.keywords if _stemmed(keyword) in wanted]
        return f"keyword {', '.join(shared)}" if shared else None

    def template(self) -> dict[str, str] | None:
        """The variables to give fabric, if this is a trusted pattern with plugins that only it can expand."""
        if not self.installed_as or not has_plugins(self.pattern):
            return None
        variables = {name: str(self.variables[name]) for name in _FABRICS_VARIABLE.findall(self.pattern)}
        # Variables may come from a stranger's fga.toml, and fabric would expand what is in them.
        if _STEERED.search(self.pattern) or any(re.search("[{}]", value) for value in variables.values()):
            raise InputError(
                f"The variables of {self.name} could make fabric read a file, fetch a page or run a program.",
                "Keep braces out of their values, and variables out of those plugins' arguments.",
            )
        return variables

    def instructions(self) -> str:
        """The pattern with its variables filled in. A value is never searched for more variables."""
        variables = _FABRICS_VARIABLE if self.installed_as else _VARIABLE
        if missing := sorted(set(variables.findall(self.pattern)) - self.variables.keys()):
            raise InputError(
                f"The pattern of {self.name} needs the variable {', '.join(missing)}.",
                f"Give it with --var {shlex.quote(missing[0] + '=VALUE')}, or under variables in fga.toml.",
            )
        filled = variables.sub(lambda variable: str(self.variables[variable[1]]), self.pattern)
        return f"{self.preamble}\n{filled.lstrip()}" if self.preamble else filled
