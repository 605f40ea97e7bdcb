"""Errors that a user can act on. Each says what happened, to what, and what to do next."""

from collections.abc import Iterable


class FgaError(Exception):
    """The work could not be done. `hint` is the mend."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(FgaError):
    """The command, a setting or the input is wrong."""

    exit_code = 2


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for a misspelt name, or nothing when no known name is close."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1)
    return f"Did you mean '{close[0]}'?" if close else ""


def missing_extra(extra: str, purpose: str) -> InputError:
    return InputError(
        f"{purpose} needs the '{extra}' extra of fabric-graph-agents.",
        f'In a clone of fga, run: pip install ".[{extra}]"',
    )
