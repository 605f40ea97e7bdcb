"""One session while it is being worked on."""

from functools import cached_property

from fga.analysis import fabric_sessions
from fga.analysis.request import Runtime
from fga.calls.usage import Usage
from fga.dimensions import Dimension
from fga.engines.base import Call
from fga.engines.fabric import session_files
from fga.findings.citations import Quotations
from fga.sources import Source
from fga.store import serialization
from fga.store.schema import Record
from fga.store.session import Session


class Job:
    def __init__(self, runtime: Runtime, session: Session, sources: list[Source] | None = None) -> None:
        self.runtime = runtime
        self.session = session
        self.sources = sources or serialization.load_sources(session)
        self.quotations = Quotations(self.sources)
        self.usage = Usage()
        self.worked: set[str] = set()
        """The steps that ran this time, as opposed to those that were up to date."""

    @cached_property
    def dimensions(self) -> list[Dimension]:
        return serialization.dimensions_of(self.session.state.dimensions, self.sources)

    async def reply(self, call: Call) -> Record:
        record = await self.runtime.caller.reply(call, self.session)
        self.usage.add(
            Usage(cached=1) if record.reused else Usage(1, 0, record.prompt_tokens, record.completion_tokens)
        )
        return record

    def fabric_session(self, agent: str | None) -> str | None:
        """The fabric session that a call may now overwrite: the user's turns in it are taken in first."""
        if not self.session.tree.folder:
            return None
        fabric_sessions.adopt(self.session, agent)
        return session_files.name_of(self.session.name, agent)

    def warn(self, message: str) -> None:
        if message not in self.session.state.warnings:
            self.session.state.warnings.append(message)
            self.session.log(message)
            self.runtime.notice(message)
