"""A call, what answers it, and the ways in which that can fail."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Protocol, Self

from fga.agents.prompts import Brief, Piece
from fga.errors import FgaError
from fga.messages import Message
from fga.text import digest, regex, tokens

DEFAULT_CONTEXT_TOKENS = 32_000
_ENGLISH = regex(r"\b(?:the|and|of|to|that|with|for|this|you|are|it|not|from|have)\b")


def most_tokens(text: str) -> int:
    """What a small, English vocabulary makes of `text`: a token for each digit or sign, and other languages in bits."""
    small, capitals = (len(re.findall(letters, text)) for letters in ("[a-z]", "[A-Z]"))
    plain = len(text.encode("ascii", "ignore"))
    signs, foreign = plain - small - capitals - text.count(" "), len(text.encode(errors="replace")) - plain
    words = 0.45 * small + 0.6 * capitals - 3 * len(_ENGLISH.findall(text))
    return max(tokens(text), int(signs + 0.8 * foreign + words))


@dataclass(frozen=True)
class Model:
    """The model in force, with whatever else shapes its replies."""

    name: str = ""
    vendor: str = ""
    language: str = ""
    options: str = ""
    """Any text that changes when the engine's own options do."""
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    is_free: bool = False
    """It is certain to run on this machine."""
    reply_tokens: int = 0
    """The length at which its replies are cut, where that is known."""
    thinking_tokens: int = 0
    """How much it may think in each call without showing it. That is billed as output."""
    max_context_tokens: int = 0
    """The most that its server allows, whatever is asked for, where that is known."""
    cuts_silently: bool = False
    """Its server may drop part of a long prompt, and not refuse it."""
    quotes: bool = False
    """It is no model, and only quotes its input: nothing leaves the machine, and no length is too much."""

    @property
    def context(self) -> int:
        return min(self.context_tokens, self.max_context_tokens or self.context_tokens)

    def __str__(self) -> str:
        return "/".join(filter(None, (self.vendor, self.name)))


@dataclass(frozen=True)
class Call:
    """One request to a model. Equal keys mean that one reply serves both."""

    agent: str
    pattern: str
    """The instructions, with `{{input}}` where the input goes."""
    input: str
    model: Model = Model()
    history: tuple[Message, ...] = ()
    template: str | None = None
    """An installed pattern that has plugins, which only fabric can expand, with `variables`."""
    variables: Mapping[str, str] = field(default_factory=dict)
    fabric_session: str | None = None
    pieces: tuple[Piece, ...] = ()
    """What `input` was built from, in order."""
    can_wait: bool = False
    """No other call needs its reply, so an engine may let others go first."""
    is_optional: bool = False
    """The run is whole without it, so it gets only what a budget has to spare."""
    rewrites: bool = False
    """Its reply is the input in another form, and about as long."""
    brief: Brief = field(default_factory=Brief, compare=False, repr=False)
    """What `pattern` was built from, for an engine that takes values and not a prompt."""
    listener: Callable[[str], object] | None = field(default=None, compare=False, repr=False)
    """An engine that can stream may tell it all of the reply so far, whenever that grows."""

    @cached_property
    def prompt(self) -> str:
        return self.pattern.replace("{{input}}", self.input)

    @cached_property
    def tokens(self) -> int:
        return tokens(self.prompt) + sum(tokens(message.content) for message in self.history)

    @cached_property
    def room(self) -> int:
        """The context that it needs. Where no refusal would correct a low estimate, the estimate is a high one."""
        if not self.model.cuts_silently:
            return self.tokens
        texts = [self.prompt, *(message.content for message in self.history), self.input if self.rewrites else ""]
        return sum(map(most_tokens, texts))

    def key(self, engine: str) -> str:
        model = self.model
        history = [message.to_dict() for message in self.history]
        return digest(
            1, engine, self.agent, model.vendor, model.name, model.language, model.options, history, self.prompt
        )


class Reply(str):
    """A reply with what its text does not show."""

    thinking_tokens = 0
    may_be_cut = False


class Engine(Protocol):
    """Answers calls. Subclass it to inherit `resolve`. Splitting, caching and retries are done for you."""

    name: str

    def resolve(self, model: str | None, vendor: str | None, pattern: str | None) -> Model:
        """The model that would answer. None asks for the default, or for that of an installed `pattern`."""
        return Model(model or "", vendor or "")

    async def answer(self, call: Call) -> str:
        """The reply. Raise `CallError` to fail one agent, or any other `FgaError` to stop the run."""
        ...


class CallError(FgaError):
    """One call failed. The other agents can go on."""


class RefusedError(CallError):
    """The provider rejected the request, for no reason that fga knows."""

    def __init__(self, message: str, hint: str = "", *, hints_at_size: bool = False) -> None:
        super().__init__(message, hint)
        self.hints_at_size = hints_at_size
        """Its words, or its lack of any, suggest a prompt that is too long."""


@dataclass(eq=False)
class TransientError(CallError):
    """The same call may succeed later."""

    message: str
    hint: str = ""
    _: KW_ONLY
    wait: float = 0
    """The seconds that the provider asked for."""
    shared: bool = False
    """Whether every call would now be refused, as under a rate limit."""
    retries: int | None = None
    """A limit on retries for a failure that is slow or paid for."""
    unexplained: bool = False
    """Some servers fail in this way when a prompt is too long."""
    billed: bool = False
    """The model has probably read the prompt."""
    unreachable: bool = False
    """Nothing listens at the model's address."""

    @classmethod
    def blank(cls) -> Self:
        return cls("The model's reply was empty.", retries=1, unexplained=True, billed=True)


class TooLongError(CallError):
    """The prompt must be split. `fitting` is the size that would pass, in fga's tokens, where that is known."""

    def __init__(self, message: str, hint: str = "", *, fitting: int | None = None) -> None:
        super().__init__(message, hint)
        self.fitting = fitting
