"""The names in a store. Kept apart from the schema, so that listing sessions imports little."""

import re
import secrets
from datetime import datetime

from fga.text import slug

FORMAT = 1
SESSION_NAME = re.compile(r"fga-([a-z0-9_-]+)-\d{8}-\d{6}-([0-9a-f]{7})")

INFO = "session-info.json"
REPORT = "FINAL-REPORT.md"
LABELS = "labels.json"
AGENTS = "agents.json"
LOG = "logs/execution.log"
SELECTIONS = "logs/context-selections.json"
TOOL_CALLS = "turns/@tools.json"
PIN = "pinned"
OPEN_TASKS = "open-tasks"
FOLLOWED = "followed.json"
"""These three are about this machine. They do not `belong`, so no branch or archive has them."""

_NAME = r"[A-Za-z0-9_@][A-Za-z0-9_.@-]*"
COVERED = re.compile(rf"input/\d+\.(?:txt|json)|(?:dimensions|agent-outputs)/{_NAME}\.md|{REPORT}|{AGENTS}")
"""Files whose hashes are in the signed session-info.json."""
SEALED = re.compile(rf"calls/[0-9a-f]{{64}}\.json|{LABELS}")
"""Files that carry their own signature."""
CONVERSATION = re.compile(rf"(?:transcripts|turns)/{_NAME}\.json")


def belongs(path: str) -> bool:
    """Whether a path is one that a session can have."""
    return path in (INFO, LOG, SELECTIONS) or any(kind.fullmatch(path) for kind in (COVERED, SEALED, CONVERSATION))


def new_name(label: str) -> str:
    return f"fga-{slug(label) or 'input'}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)[:7]}"


def id_of(name: str) -> str:
    return name[-7:]


def label_of(name: str) -> str:
    return name[len("fga-") : -len("-YYYYMMDD-HHMMSS-1234567")]


def output_path(agent: str) -> str:
    return f"agent-outputs/{agent}.md"


def dimension_path(id: str) -> str:
    return f"dimensions/{id}.md"


def call_path(key: str) -> str:
    return f"calls/{key}.json"
