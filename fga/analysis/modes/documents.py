"""Read a batch's documents so that a secret which one of them gives away is masked in all."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from fga.analysis.request import Request
from fga.concurrency import aside
from fga.ledger.dates import dating
from fga.readers.folders import InputFile
from fga.sources import Source

_KEPT = 2_000_000
"""Characters of text that wait for their turn. The rest is read again, so that memory stays flat."""


class Documents:
    def __init__(self, request: Request) -> None:
        self.masker = request.masker()
        """It knows the secrets of all that was surveyed."""
        self._request = request
        self._kept: dict[InputFile, Source | Exception] = {}
        self._room = _KEPT

    async def survey(self, documents: Sequence[InputFile]) -> Request:
        """Learn every document's secrets before any is sent. Gives the request without them."""
        for document in documents if len(documents) > 1 and self.masker.level != "off" else ():
            with suppress(Exception):  # it is raised again, and reported, when the document's turn comes
                self.masker.learn(await aside(partial(self._read, document)))
        request = self._request.masked_by(self.masker)
        return request.with_settings(name=request.settings.name and self.masker.without_secrets(request.settings.name))

    def source(self, document: InputFile) -> Source:
        return self.masker.marked(self._read(document))

    def date(self, document: InputFile) -> str:
        with suppress(Exception):
            return dating(self._read(document), document.path, None)[0]
        return ""

    def _read(self, document: InputFile) -> Source:
        settings, known = self._request.settings, self._kept.get(document)
        if isinstance(known, Exception):
            raise known
        try:
            source = known or document.read(settings.encoding, every_line=settings.every_line)
        except Exception as error:
            self._kept[document] = error
            raise
        if not known and (len(source.text) <= self._room or not document.path.is_file()):  # a pipe is read only once
            self._kept[document] = source
            self._room -= len(source.text)
        return source
