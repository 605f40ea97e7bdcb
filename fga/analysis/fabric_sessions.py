"""Keep fabric's session files in step with the session tree, which is the only truth.

A thread is one agent's fabric session, or, for None, the one that bears the session's own name.
"""

from dataclasses import replace

from fga.engines import fabric
from fga.masking import Masker
from fga.settings.loading import load
from fga.store.listing import note_work
from fga.store.session import Session, serialization


def adopt(session: Session, agent: str | None, parent: str | None = None, masker: Masker | None = None) -> None:
    """Take in the turns that the user added to a thread with plain `fabric --session`."""
    name = fabric.session_name(parent or session.name, agent)
    if not (found := fabric.users_turns(name)):
        return
    masker = masker or _masker(session)
    added = tuple(replace(turn, content=masker.restore(masker.without_secrets(turn.content))) for turn in found)
    turns = session.turns(agent)
    if turns.messages()[-len(added) :] != added:  # else a kill came between these two writes last time
        turns.add(*added)
        if session.tree.folder:
            note_work(session.tree.folder)
        session.log(f"adopted {len(added)} messages from the fabric session {name}")
    if session.tree.folder and not parent:
        _write(session, agent, masker)


def adopt_all(session: Session, parent: str | None = None, masker: Masker | None = None) -> None:
    for agent in _threads(session):
        adopt(session, agent, parent, masker)


def derive(session: Session, masker: Masker | None = None, *, used_fabric: bool = False) -> None:
    """Write every thread, so that fabric can continue even a run that made no call."""
    adopt_all(session, masker=masker)
    if session.tree.folder and (used_fabric or session.state.engine == fabric.NAME):
        masker = masker or _masker(session)
        for agent in _threads(session):
            _write(session, agent, masker)


def _write(session: Session, agent: str | None, masker: Masker) -> None:
    """Masked, since plain `fabric --session` sends the file as it is."""
    steps = [step for step in session.state.steps if agent == (None if step.shared_output else step.thread)]
    conversations = [*(session.transcript(step.agent) for step in steps if step.finished), session.turns(agent)]
    messages = [replace(each, content=masker.mask(each.content)) for own in conversations for each in own.messages()]
    if messages:
        fabric.write_session(fabric.session_name(session.name, agent), messages)


def _masker(session: Session) -> Masker:
    """For when there is no job to lend one. It learns the session's values from its input."""
    masker = Masker.of(load({}, session.info.workflow.settings).settings)
    for source in serialization.load_sources(session, masker):
        masker.places(source)
    return masker


def _threads(session: Session) -> list[str | None]:
    return [None, *(step.agent for step in session.state.readers)]
