"""Read a batch's documents so that a secret which one of them gives away is masked in all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fga.analysis.request import Request
from fga.concurrency import aside
from fga.readers.folders import InputFile
from fga.sources import Source

_KEPT = 2_000_000
"""Characters of text that wait for their turn. The rest is read again, so that memory stays flat."""


class Documents:
    def __init__(self, request: Request) -> None:
        self.masker = request.masker()
        """It knows the secrets of all that was surveyed."""
        self._request = request
        self._piped: dict[InputFile, Source | Exception] = {}
        self._kept: dict[InputFile, Source] = {}

    async def survey(self, documents: Sequence[InputFile]) -> Request:
        """Learn every document's secrets before any is sent. Gives the request without them."""
        room = _KEPT
        for document in documents if len(documents) > 1 and self.masker.level != "off" else ():
            room -= await aside(partial(self._learn, document, room))
        request = self._request.masked_by(self.masker)
        name = request.settings.name and self.masker.without_secrets(request.settings.name)
        return replace(request, settings=replace(request.settings, name=name))

    def source(self, document: InputFile) -> Source:
        return self.masker.marked(self._kept.pop(document) if document in self._kept else self._read(document))

    def _learn(self, document: InputFile, room: int) -> int:
        """Gives the room that the document takes."""
        with suppress(Exception):  # it is raised again, and reported, when the document's turn comes
            source = self._read(document)
            self.masker.learn(source)
            if len(source.text) <= room:
                self._kept[document] = source
                return len(source.text)
        return 0

    def _read(self, document: InputFile) -> Source:
        settings = self._request.settings
        reading = partial(document.read, settings.encoding, every_line=settings.every_line)
        if document not in self._piped:
            if document.path.is_file():
                return reading()
            try:  # a pipe can be read only once
                self._piped[document] = reading()
            except Exception as error:
                self._piped[document] = error
        if isinstance(piped := self._piped[document], Exception):
            raise piped
        return piped
