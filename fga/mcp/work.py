"""The tools that read documents and call a model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from fga import readers
from fga.analysis.modes import foreign_text, stored
from fga.analysis.request import Request
from fga.asking import conversations
from fga.asking.answering import Question
from fga.concurrency import aside
from fga.errors import InputError
from fga.mcp import schemas
from fga.mcp.toolset import ChatId, LedgerPath, SessionId, Toolset
from fga.readers import folders
from fga.settings import CheckedBy, EngineName, Extractor, Settings, Strategy
from fga.sources import Source

Check = Annotated[CheckedBy | None, Field(description="model reads for meaning, in a call of its own. rules does not.")]


class Work(Toolset):
    async def analyze(
        self,
        session_id: ChatId = None,
        text: Annotated[str | None, Field(description="The document itself. Give this or path.")] = None,
        path: Annotated[str | None, Field(description="A file inside the project folder.")] = None,
        agents: Annotated[
            list[str] | None, Field(description="Agents or fabric patterns, if not fga's choice.")
        ] = None,
        strategy: Annotated[Strategy | None, Field(description="What each agent reads. hybrid suits most.")] = None,
        extractor: Annotated[Extractor | None, Field(description="What finds the topics. auto suits most.")] = None,
        engine: Annotated[EngineName | None, Field(description="offline quotes the input, with no model.")] = None,
        since: Annotated[
            str | None,
            Field(description="An earlier session's id. The report then says what became of its open items."),
        ] = None,
        check: Check = None,
        ledger: LedgerPath = None,
        date: Annotated[str | None, Field(description="The document's date, as YYYY-MM-DD, if it has none.")] = None,
    ) -> schemas.Analysis:
        """Analyze a text or a file into a report, whose findings are cited and checked against the source.

        A session takes one document. A second one gets a new session: use the session_id that comes back.
        """
        earlier = since and self._require(since).name
        file = None if path is None else self._file(path)
        chosen = {"agents": agents, "strategy": strategy, "extractor": extractor, "engine": engine, "since": earlier}
        chosen |= {"check": check, "date": date, "ledger": ledger and str(self._inside(ledger, may_be_new=True))}
        request = Request.of(self._options(**chosen))
        source = await aside(partial(_source, text, file, request.settings))
        hidden = request.masker().without_secrets
        session = self._require(session_id) if session_id else self._start(hidden(Path(source.name).stem))
        with self._action(session, path=path and hidden(path), characters=text and len(text), **chosen):
            result = await stored.analyze_into(request.telling(self._progress), session.name, source, file)
            return schemas.Analysis.of(result, self._attended((result.session or session).id))

    async def check(
        self,
        paths: Annotated[list[str], Field(description="The sources: files inside the project folder.", min_length=1)],
        text: Annotated[str | None, Field(description="The summary to check. Give this or path.")] = None,
        path: Annotated[str | None, Field(description="The summary, as a file inside the project folder.")] = None,
        session_id: ChatId = None,
        check: Check = None,
    ) -> schemas.Analysis:
        """Check a summary that fga did not write against its sources: what in it is wrong, and what is missing.

        The check gets a session of its own, whose id comes back.
        """
        request = foreign_text.request_for(self._options(check=check))
        settings, file = request.settings, None if path is None else self._file(path)
        summary = await aside(partial(_source, text, file, replace(settings, every_line=True)))
        found = folders.find([self._file(each) for each in paths], (), lambda _: False).documents
        read = await aside(
            lambda: [each.read(settings.encoding, every_line=settings.every_line, alone=True) for each in found]
        )
        with self._action(self._chat(session_id), paths=len(paths), characters=len(summary.text)):
            result = await foreign_text.check(request.telling(self._progress), summary, read, current=False)
            return schemas.Analysis.of(result, self._attended(result.session.id if result.session else ""))

    async def ask(
        self,
        session_id: SessionId,
        question: Annotated[str, Field(description="What you want to know. It may follow on from the last.")],
        agent: Annotated[str | None, Field(description="Keep to what this agent of the session read.")] = None,
        paths: Annotated[
            list[str] | None, Field(description="Files and folders in the project, in place of the session's document.")
        ] = None,
        all: Annotated[bool, Field(description="Read everything, in as many calls as it takes.")] = False,
        check: Check = None,
    ) -> schemas.Answered:
        """Ask about a session's document, or about files that need no analysis first. The answer is cited and checked.

        `read` says how much was read. Questions about paths get a session of their own: follow up with its id.
        """
        known = self._require(session_id)
        # The question may hold a secret that only the document gives away. The session's turns have it, masked.
        with self._action(known, agent=agent, paths=paths and len(paths), all=all or None):
            inside = tuple(map(self._inside, paths or ()))
            subject = conversations.Subject(None if inside else known.name, inside, confined_to=self._readable)
            asked = Question(question, agent, all)
            answer = await conversations.ask(asked, subject, self._options(check=check), self._progress)
            return schemas.Answered.model_validate(vars(answer) | {"session_id": self._attended(answer.session.id)})

    def _attended(self, session_id: str) -> str:
        self._attend(self._require(session_id))
        return session_id

    def _file(self, path: str) -> Path:
        if not (file := self._inside(path)).is_file():
            raise InputError(f"{path} is not a file inside the project folder.", "ask takes folders too.")
        return file


def _source(text: str | None, file: Path | None, settings: Settings) -> Source:
    if text is not None and not file:
        return readers.from_text(text, "input", every_line=settings.every_line)
    if text is None and file:
        return readers.read(file, settings.encoding, every_line=settings.every_line, alone=True)
    raise InputError("The tool takes either text or path.", "Give exactly one.")
