"""What an assistant is told when a chat begins."""

import getpass
from contextlib import suppress
from pathlib import Path

from fga.mcp import schemas
from fga.settings import Settings
from fga.store.session import Session
from fga.store.store import Store


def user_name(settings: Settings) -> str:
    with suppress(OSError, KeyError):
        return settings.user or getpass.getuser()
    return "unknown"


def briefing(store: Store, session: Session, settings: Settings, project: Path) -> schemas.Briefing:
    others = [each for each in store.summaries() if each.id != session.id and each.status != "empty"]
    current = store.current_id()
    steps = [
        f"Session {each.id} is {each.status}: the user can finish it with `fga run --session {each.id}`."
        for each in others[:5]
        if each.status in ("created", "unfinished", "partial", "failed")
    ]
    steps += [f"The terminal is in session {current}: read or ask about it with that id."] if current else []
    steps.append(
        "Ask about this session's document."
        if session.state.sources
        else "Call analyze with a text or a file, or ask with paths."
    )
    shown = ("engine", "model", "vendor", "strategy", "extractor", "jobs", "context_tokens")
    return schemas.Briefing(
        user=user_name(settings),
        project=str(project),
        settings={key: getattr(settings, key) for key in shown},
        current_session=current,
        recent_sessions=[schemas.Listed.of(each) for each in others[:5]],
        next_steps=steps,
    )
