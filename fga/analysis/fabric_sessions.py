"""Keep fabric's session files in step with the session tree, which is the only truth.

A thread is one agent's fabric session, or, for None, the one that bears the session's own name.
"""

from fga.engines import fabric
from fga.messages import Message
from fga.store.listing import note_work
from fga.store.session import Session


def adopt(session: Session, agent: str | None, parent: str | None = None) -> None:
    """Take in the turns that the user added to a thread with plain `fabric --session`."""
    name = fabric.session_name(parent or session.name, agent)
    added = tuple(fabric.users_turns(name))
    if not added:
        return
    turns = session.turns(agent)
    if turns.messages()[-len(added) :] != added:  # else a kill came between these two writes last time
        turns.add(*added)
        if session.tree.folder:
            note_work(session.tree.folder)
        session.log(f"adopted {len(added)} messages from the fabric session {name}")
    if session.tree.folder and not parent:
        fabric.write_session(name, _thread(session, agent))


def adopt_all(session: Session, parent: str | None = None) -> None:
    for agent in _threads(session):
        adopt(session, agent, parent)


def derive(session: Session, *, used_fabric: bool = False) -> None:
    """Write every thread, so that fabric can continue even a run that made no call."""
    adopt_all(session)
    if session.tree.folder and (used_fabric or session.state.engine == fabric.NAME):
        for agent in _threads(session):
            if messages := _thread(session, agent):
                fabric.write_session(fabric.session_name(session.name, agent), messages)


def _threads(session: Session) -> list[str | None]:
    return [None, *(step.agent for step in session.state.readers)]


def _thread(session: Session, agent: str | None) -> list[Message]:
    finished = [step for step in session.state.steps if step.finished]
    if agent:
        steps = [step for step in finished if step.agent == agent and not step.shared_output]
    else:
        steps = [step for step in finished if step.is_writer or step.shared_output]
    analysis = [message for step in steps for message in session.transcript(step.agent).messages()]
    return [*analysis, *session.turns(agent).messages()]
