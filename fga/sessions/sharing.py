"""Take a session out of the store, as an archive or a document, and bring an archive in."""

import tarfile
import time
import zlib
from hashlib import sha256
from io import BytesIO
from typing import BinaryIO

from fga.analysis import fabric_sessions
from fga.analysis.job import adding
from fga.engines import fabric
from fga.errors import FgaError, InputError
from fga.masking import Masker
from fga.report import html, markdown
from fga.report.contents import Report
from fga.sessions import viewing
from fga.settings import Masking
from fga.store import names
from fga.store.listing import parse_info
from fga.store.session import Session, masked, resealed, serialization
from fga.store.session.schema import Info
from fga.store.store import Store
from fga.store.trees import MemoryTree

SIZE_LIMIT = 512 * 1024 * 1024
FILE_LIMIT = 100_000
"""The most that an archive may unpack to."""

_CHECKSUMS = "SHA256SUMS"


def export(store: Store, ref: str | None, kind: str, mask: Masking = "secrets") -> tuple[Session, bytes, int]:
    """The session, the file, and how many secrets are in it: an archive has the input verbatim.

    Only a verified session goes out: the reader has no way to check it against our key.
    """
    with store.inspect(ref, "session export") as stored:
        session = stored.in_memory()
    fabric_sessions.adopt_all(session)
    if kind == "archive":
        serialization.load_sources(session, finder := Masker())
        return stored, pack(session), finder.count
    masker = Masker(mask)
    session = masked.without_secrets(session, masker)
    report = Report.of(session, serialization.load_sources(session, masker))
    page = html.page(report) if kind == "html" else markdown.export(report, viewing.page(session, report))
    return stored, page.encode(), 0


def import_archive(store: Store, source: BinaryIO) -> Session:
    draft = unpack(source)
    draft.info.origin, draft.info.parents = "import", [draft.name]
    with adding(store, draft, "session import") as session:
        session.log("imported")
        if fabric.folder().is_dir():
            fabric_sessions.derive(session)
        return session


def pack(session: Session) -> bytes:
    """The members have no owner and no path of this machine, and the session's files have no key."""
    files = {path: session.tree.read(path) or b"" for path in session.tree.paths()}
    files[_CHECKSUMS] = "".join(f"{sha256(data).hexdigest()}  {path}\n" for path, data in files.items()).encode()
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w|gz") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(f"{session.name}/{path}")
            member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
            archive.addfile(member, BytesIO(data))
    return packed.getvalue()


def unpack(source: BinaryIO) -> Session:
    """Check an archive and return it as a draft. Nothing is written, and no member's name is used as given."""
    files = _members(source)
    if _CHECKSUMS not in files:  # it is packed last
        raise _refusal("it is not a whole export")
    listed = files.pop(_CHECKSUMS).decode(errors="replace").splitlines()
    expected = {line[66:]: line[:64] for line in listed}
    actual = {path: sha256(data).hexdigest() for path, data in files.items()}
    try:
        info = Info.model_validate(parse_info(files.get(names.INFO), None))
    except ValueError:
        raise _refusal(f"its {names.INFO} is not valid") from None
    except FgaError as error:
        raise InputError(error.message, error.hint) from None
    for path in sorted({*expected, *actual, *info.files}):
        vouched = (info.files.get(path), info.pending.get(path, "")) if names.COVERED.fullmatch(path) else None
        if expected.get(path) != actual.get(path) or (vouched and actual.get(path) not in vouched):
            raise _refusal(f"{path} does not match its hash")
    info.files = {path: each for path, each in actual.items() if names.COVERED.fullmatch(path)}
    info.workflow.settings.pop("engine", None)  # what can answer depends on the machine
    info.pending, info.workflow.fingerprint = {}, None
    info.workflow.pattern_files = {}  # a stranger must not choose files of this machine for a prompt
    draft = Session(MemoryTree(files), Session.draft("").signer, info)
    for path in draft.tree.paths():
        if names.SEALED.fullmatch(path):
            draft.tree.write(path, resealed(files[path], draft.signer, foreign=True))
    if problems := draft.problems():
        raise _refusal(problems[0])
    return draft


def _members(source: BinaryIO) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size = 0
    try:
        with tarfile.open(fileobj=source, mode="r|*") as archive:
            for count, member in enumerate(archive):
                size += member.size
                if size > SIZE_LIMIT or count > FILE_LIMIT:
                    raise _refusal(f"it unpacks to more than 512 MB or {FILE_LIMIT:,} files")
                folder, _, path = member.name.removeprefix("./").partition("/")
                if member.isdir() and ".." not in member.name:
                    continue
                if not member.isreg():
                    raise _refusal(f"{member.name} is a link or a device")
                if not names.SESSION_NAME.fullmatch(folder) or not (names.belongs(path) or path == _CHECKSUMS):
                    raise _refusal(f"{member.name} is no part of a session")
                content = archive.extractfile(member)
                files[path] = content.read() if content else b""
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise _refusal(f"it is not a whole .tar.gz file ({error})") from None
    return files


def _refusal(reason: str) -> InputError:
    return InputError(f"The archive was not imported: {reason}.", "Ask for a new `fga session export`.")
