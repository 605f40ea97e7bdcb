"""Check a session against its signatures, and sign a deliberate edit."""

from fga.errors import FgaError
from fga.store import names
from fga.store.session import Session, resealed
from fga.store.session.schema import Sealed


def problems(session: Session) -> list[str]:
    """What fails the check, by file."""
    if session.verdict == "unverified":
        return [f"{names.INFO}: unverified, because it was not signed with this user's key"]
    paths = session.tree.paths()
    found = {names.INFO: "changed"} if session.verdict == "changed" else {}
    found |= _altered(session, paths)
    found |= dict.fromkeys(_unsealed(session, paths), "changed")
    found |= dict.fromkeys(_unreadable(session, paths), "unreadable")
    found |= dict.fromkeys(sorted(session.call_paths() - set(paths)), "missing")
    return [f"{path}: {problem}" for path, problem in found.items()]


def accept(session: Session) -> None:
    """Sign the session as it now is. What had failed the check never serves another session."""
    info, state, paths = session.info, session.state, session.tree.paths()
    if unreadable := _unreadable(session, paths):
        raise FgaError(f"{unreadable[0]} in session {session.id} is not a list of messages.", "Mend or remove it.")
    altered = _altered(session, paths)
    if any(path.startswith("input/") for path in altered):
        if state.extractor == "merge" or state.foreign or not session.text("input/1.txt").strip():
            raise FgaError(f"Session {session.id} cannot do without its input as it was.", "Restore it, or clean.")
        state.review, state.answer_reviews = None, {}
        state.dimensions, state.steps = [], []  # their lines and citations would be wrong
    state.edited = sorted({*state.edited, *altered}.intersection(paths))
    if altered and state.sources:
        state.status = "unfinished"

    for path in _unsealed(session, paths):
        session.tree.write(path, resealed(session.tree.read(path), session.signer, foreign=True))
    present = set(session.tree.paths())
    for calls in state.call_lists():
        calls[:] = [key for key in calls if names.call_path(key) in present]
    for step in state.steps:
        if step.finished and names.output_path(step.agent) not in present:
            step.status = "planned"
    state.steps = [step for step in state.steps if step.finished or not step.origin]  # a merged one cannot be rerun

    info.files = {path: each for path in filter(names.COVERED.fullmatch, paths) if (each := session.hash_of(path))}
    info.pending, info.workflow.fingerprint, session.verdict = {}, None, "verified"
    session.commit()


def _altered(session: Session, paths: list[str]) -> dict[str, str]:
    info, altered = session.info, {}
    for path in sorted({*info.files, *filter(names.COVERED.fullmatch, paths)}):
        expected, actual = info.files.get(path), session.hash_of(path)
        if actual not in (expected, info.pending.get(path, expected)):
            altered[path] = "missing" if not actual else "changed" if expected else "added"
    return altered


def _unsealed(session: Session, paths: list[str]) -> list[str]:
    return [path for path in filter(names.SEALED.fullmatch, paths) if not session.unseal(path, Sealed)]


def _unreadable(session: Session, paths: list[str]) -> list[str]:
    unreadable = []
    for path in filter(names.CONVERSATION.fullmatch, paths):
        try:
            session.tree.conversation(path).messages()
        except FgaError:
            unreadable.append(path)
    return unreadable
