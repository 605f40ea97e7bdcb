"""What calls have cost."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Usage:
    """Tokens are those of the calls that were sent, estimated from their text. A dry run forecasts them."""

    calls: int = 0
    """The requests that were sent, whether or not they failed."""
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    """The model's thinking is part of these."""
    estimated: bool = True
    cost: float | None = 0.0
    """In US dollars, or None if a model with an unknown price was used."""
    masked: int = 0
    """How many different values were replaced by placeholders."""
    failed: int = 0
    planned: int = 0
    """The requests that a dry run would send."""

    def add(self, other: "Usage") -> None:
        for count in ("calls", "cached", "prompt_tokens", "completion_tokens", "masked", "failed", "planned"):
            setattr(self, count, getattr(self, count) + getattr(other, count))
        self.cost = None if self.cost is None or other.cost is None else round(self.cost + other.cost, 9)


def dollars(amount: float) -> str:
    """To the cent, or to two digits where that is more."""
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${Decimal(f'{amount:.2g}'):f}"
