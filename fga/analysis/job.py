"""One session while it is being worked on."""

from collections.abc import Collection
from functools import cached_property

from fga.analysis import fabric_sessions
from fga.analysis.request import Request
from fga.calls.account import Account
from fga.calls.gateway import GATEWAY
from fga.calls.usage import Usage
from fga.dimensions import Dimension
from fga.engines import fabric
from fga.engines.base import Call
from fga.sources import Passage, Source
from fga.store import serialization
from fga.store.schema import Record
from fga.store.session import Session


class Job:
    def __init__(self, request: Request, account: Account, session: Session, source: Source | None = None) -> None:
        self.request = request
        self.account = account
        self.session = session
        self.sources = [source] if source else serialization.load_sources(session)
        self.usage = Usage()
        self.worked: set[str] = set()
        """The steps that ran this time, as opposed to those that were up to date."""

    @cached_property
    def dimensions(self) -> list[Dimension]:
        return serialization.dimensions_of(self.session.state.dimensions, self.sources)

    def passages(self, dimensions: Collection[str]) -> list[Passage]:
        """In the order of the source, whatever their dimensions, so that a new grouping keeps the old parts."""
        order = {source: index for index, source in enumerate(self.sources)}
        wanted = set(dimensions)
        passages = [passage for each in self.dimensions if each.id in wanted for passage in each.passages]
        return sorted(passages, key=lambda passage: (order[passage.source], passage.start))

    async def reply(self, call: Call) -> Record:
        record = await GATEWAY.reply(call, self.session, self.account)
        self.usage.add(
            Usage(cached=1) if record.reused else Usage(1, 0, record.prompt_tokens, record.completion_tokens)
        )
        return record

    def fabric_session(self, thread: str | None) -> str | None:
        """The fabric session that a call may now overwrite: the user's turns in it are taken in first."""
        if not self.session.tree.folder:
            return None
        fabric_sessions.adopt(self.session, thread)
        return fabric.session_name(self.session.name, thread)

    def warn(self, message: str) -> None:
        if message not in self.session.state.warnings:
            self.session.state.warnings.append(message)
            self.session.log(message)
            self.account.notice(message)
