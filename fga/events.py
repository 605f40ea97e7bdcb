"""What a run tells its caller along the way. The library never prints."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    """`planned` and `finished` count an agent's step, and `document` a document of a batch."""

    kind: Literal["notice", "planned", "started", "finished", "waiting", "document"]
    message: str
    agent: str | None = None


Progress = Callable[[Event], object]
