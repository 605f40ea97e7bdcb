"""Every setting, declared once. The flags, the `FGA_*` variables and the keys of fga.toml all follow from this.

It imports little, because every command's options are built from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, Literal

Strategy = Literal["hybrid", "selective", "full"]
Extractor = Literal["auto", "model", "lexical"]
EngineName = Literal["auto", "fabric", "offline"]
CheckedBy = Literal["model", "rules"]
Parts = Literal["merge", "join"]
Masking = Literal["off", "secrets", "personal"]
"""From the weakest to the strictest."""


def setting(default: object, help: str, metavar: str = "", *, flags: Sequence[str] = (), **limits: float | str) -> Any:
    """`flags` are its spellings, where they are not its name."""
    metadata = {"help": help, "metavar": metavar or None, "flags": flags, **limits}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens, and for each request."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    input: float = field(metadata={"ge": 0})
    output: float = field(metadata={"ge": 0})
    request: float = field(default=0, metadata={"ge": 0})


@dataclass(frozen=True)
class _Remembered:
    """The settings that a session keeps for its later runs."""

    agents: tuple[str, ...] = setting(
        (), "Run this agent, pattern or pattern file, not fga's choice.", "NAME", flags=["--agent"]
    )
    variables: dict[str, str] = setting({}, "A variable for patterns.", "NAME=VALUE", flags=["--var"])
    strategy: Strategy = setting("hybrid", "hybrid, the default, chooses the cheapest plan that loses nothing.")
    extractor: Extractor = setting("auto", "What finds the topics. auto asks the model only where that can help.")
    outline: str | None = setting(None, "The kind of report, such as meeting or incident.", "NAME")
    outlines: dict[str, str] = setting({}, "Your own outlines, in Markdown, by name.")
    language: str | None = setting(None, "The language to write in.", "LANGUAGE", flags=["--language", "-g"])
    full: bool = setting(False, "Append every agent's output to the report.")
    parts: Parts | None = setting(None, "Merge the results for long input, or join them in order.")

    engine: EngineName = setting("auto", "auto, the default, is offline only without fabric.")
    model: str | None = setting(None, "The model. By default fabric's own.", "MODEL", flags=["--model", "-m"])
    vendor: str | None = setting(None, "The model's vendor, as fabric names it.", "VENDOR", flags=["--vendor", "-V"])
    one_vendor: bool = setting(False, "Let no agent choose another vendor. --vendor sets it.")
    temperature: float | None = setting(None, "0.7 by default.", "N", flags=["--temperature", "-t"], ge=0)
    topp: float | None = setting(None, "Top P. 0.9 by default.", "N", flags=["--topp", "-T"], ge=0, le=1)
    seed: int | None = setting(None, "The model's seed.", "N", flags=["--seed", "-e"], gt=-1e18, lt=1e18)
    raw: bool = setting(False, "Send no temperature, top P or seed.", flags=["--raw", "-r"])
    thinking: str | None = setting(
        None, "off, low, medium, high, or tokens.", "LEVEL", pattern=r"^(off|low|medium|high|\d+)$"
    )
    model_context_length: int | None = setting(
        None, "As --context-tokens.", "N", flags=["--modelContextLength"], ge=1000
    )
    check: CheckedBy | None = setting(None, "What checks the findings. rules makes no call for it.")
    check_model: str | None = setting(None, "The model that checks. By default the writer's.", "MODEL")
    context_tokens: int | None = setting(None, "The model's context. 32000, or 8192 for Ollama.", "N", ge=1000)
    jobs: int = setting(4, "Calls at a time. 4 by default.", "N", ge=1, le=1024)
    rpm: float | None = setting(None, "At most this many requests a minute.", "N", gt=0)
    tpm: int | None = setting(None, "At most this many tokens a minute.", "N", ge=1000)
    timeout: float = setting(300, "How long to wait for a reply. 300 by default.", "SECONDS", gt=0)
    mask: Masking = setting("secrets", "What to replace by placeholders. secrets by default.")
    mask_terms: tuple[str, ...] = setting((), "More words for --mask personal to replace.")


@dataclass(frozen=True)
class Settings(_Remembered):
    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False, "coerce_numbers_to_str": True}

    every_line: bool = setting(False, "Read a log line by line, not as a digest.")
    name: str | None = setting(None, "The label in the session's name.", "LABEL")
    encoding: str | None = setting(None, "The input's encoding, where it is not evident.", "NAME")
    combine: bool = setting(False, "Add one report across all documents.")
    output: Path | None = setting(None, "The folder for the report.", "DIR", flags=["--output", "-o"])
    report: Path | None = setting(None, "Write only the report, to this .md or .html file.", "FILE")
    since: str | None = setting(None, "Carry over the open items of this earlier session.", "REF")
    ledger: Path | None = setting(None, "The Markdown file that keeps tasks, questions and decisions.", "FILE")
    date: str | None = setting(None, "The document's date, from which its deadlines count.", "YYYY-MM-DD")
    no_save: bool = setting(False, "Leave nothing in the store or in fabric's folder.")
    dry_run: bool = setting(False, "Show the plan and its estimated cost.")

    retries: int = setting(7, "Tries after a passing failure. 7 by default.", "N", ge=0)
    no_cache: bool = setting(False, "Send every call afresh.")
    max_cost: float | None = setting(None, "Spend at most this many US dollars.", "USD", ge=0)
    max_total_tokens: int | None = setting(None, "Spend at most this many tokens, in and out.", "N", ge=0)
    prices: dict[str, Price] = setting({}, "Your own prices, by VENDOR/MODEL, MODEL or VENDOR.")

    cache_dir: Path | None = setting(None, "Keep the store in DIR/sessions.", "DIR")
    fabric: str | None = setting(None, "The fabric program.")
    user: str | None = setting(None, "The name in the MCP briefing.")

    def remembered(self) -> dict[str, Any]:
        """The choices that a session keeps for its later runs, as JSON values."""
        defaults = vars(Settings(check="model" if self.check else None))  # or every later question would be checked
        chosen = {key: value for key, value in vars(self).items() if key in REMEMBERED and value != defaults[key]}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in chosen.items()}


SETTINGS = {each.name: each for each in fields(Settings)}
REMEMBERED = {each.name for each in fields(_Remembered)}
MODEL_OPTIONS = ("temperature", "topp", "seed", "raw", "thinking", "model_context_length")
"""The settings that fabric passes on to the model's server."""
SHAPING = {"variables", "language", "outline", "outlines", "parts"}
"""The settings that go into prompts. A step that ran with other values is out of date."""
