"""Take a session out of the store, as an archive or a document, and bring an archive in."""

from io import BytesIO
from typing import BinaryIO

from fga.analysis import drafts, fabric_sessions
from fga.engines import fabric
from fga.masking import Masker
from fga.report import html, markdown
from fga.sessions import viewing
from fga.settings import Masking
from fga.store.session import Session, archive, masked, serialization
from fga.store.store import Store


def export(store: Store, ref: str | None, kind: str, mask: Masking = "secrets") -> tuple[Session, bytes, int]:
    """The session, the file, and how many secrets are in it: an archive has the input verbatim.

    Only a verified session goes out: the reader has no way to check it against our key.
    """
    with store.inspect(ref, "session export") as stored:
        session = stored.in_memory()
    fabric_sessions.adopt_all(session)
    if kind == "archive":
        archive.pack(session, packed := BytesIO())
        serialization.load_sources(session, finder := Masker())
        return stored, packed.getvalue(), finder.count
    masker = Masker(mask)
    session = masked.without_secrets(session, masker)
    sources = serialization.load_sources(session, masker)
    dimensions = serialization.dimensions_of(session.state.dimensions, sources)
    if kind == "html":
        return stored, html.export(session, sources, dimensions).encode(), 0
    return stored, markdown.export(session, viewing.page(session), dimensions).encode(), 0


def import_archive(store: Store, source: BinaryIO) -> Session:
    draft = archive.unpack(source)
    draft.info.origin, draft.info.parents = "import", [draft.name]
    with drafts.adding(store, draft, "session import") as session:
        session.log("imported")
        if fabric.is_set_up():
            fabric_sessions.derive(session)
        return session
