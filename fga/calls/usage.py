"""What calls have cost."""

from dataclasses import dataclass


@dataclass
class Usage:
    """Tokens are those of the calls that were sent, estimated from their text."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated: bool = True

    def add(self, other: "Usage") -> None:
        self.calls += other.calls
        self.cached += other.cached
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens
