"""Where a session's files are: on disk, or in memory for a session that is not saved."""

import os
from pathlib import Path

import orjson

from fga.errors import FgaError
from fga.folders import write_atomically
from fga.messages import Conversation, MemoryConversation, Message
from fga.store import names


class FileConversation:
    """A conversation in a JSON file, which threads and processes can share."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)

    @property
    def id(self) -> str:
        return self._path.stem

    def add(self, *messages: Message) -> None:
        self._rewrite(messages, keep=True)

    def messages(self) -> tuple[Message, ...]:
        try:
            return _decode(self._path.read_bytes(), self._path)
        except FileNotFoundError:
            return ()

    def clear(self) -> None:
        self._rewrite((), keep=False)

    def _rewrite(self, messages: tuple[Message, ...], *, keep: bool) -> None:
        from filelock import FileLock

        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._path.with_name(".conversations.lock"), mode=0o600):
            everything = (self.messages() if keep else ()) + messages
            write_atomically(self._path, _encode(everything), durable=keep)


class DiskTree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def paths(self) -> list[str]:
        """The session's files. Temporary files, and whatever else was put there, are left out."""
        found = (Path(folder, file) for folder, _, files in os.walk(self.folder) for file in files)
        return sorted(filter(names.belongs, (path.relative_to(self.folder).as_posix() for path in found)))

    def read(self, path: str, limit: int = -1) -> bytes | None:
        try:
            with self._inside(path).open("rb") as file:
                return file.read(limit)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    def write(self, path: str, data: bytes | None) -> None:
        """Replace a file atomically. None removes it."""
        if data is None:
            self._inside(path).unlink(missing_ok=True)
        else:
            # What was paid for, and what vouches for it, must outlast a power cut.
            durable = not path.startswith(("dimensions/", "logs/"))
            write_atomically(self._inside(path), data, durable=durable)

    def conversation(self, path: str) -> Conversation:
        return FileConversation(self._inside(path))

    def _inside(self, path: str) -> Path:
        """A session may have come with a cloned repository, so its links are never followed."""
        file = self.folder / path
        if not names.belongs(path) or file.is_symlink() or file.parent.is_symlink():
            raise FgaError(f"{file} is a link, or no part of a session.", "Remove it, or clean the session.")
        return file


class MemoryTree:
    folder = None

    def __init__(self, files: dict[str, bytes] | None = None) -> None:
        self._files = files or {}
        self._conversations: dict[str, Conversation] = {}

    def paths(self) -> list[str]:
        return sorted({*self._files, *(path for path, each in self._conversations.items() if each.messages())})

    def read(self, path: str) -> bytes | None:
        conversation = self._conversations.get(path)
        return _encode(conversation.messages()) if conversation else self._files.get(path)

    def write(self, path: str, data: bytes | None) -> None:
        if data is None:
            self._files.pop(path, None)
        else:
            self._files[path] = data

    def conversation(self, path: str) -> Conversation:
        if path not in self._conversations:
            stored = _decode(self._files.get(path, b"[]"), path)
            self._conversations[path] = MemoryConversation(Path(path).stem)
            self._conversations[path].add(*stored)
        return self._conversations[path]


Tree = DiskTree | MemoryTree


def _encode(messages: tuple[Message, ...]) -> bytes:
    return orjson.dumps([message.to_dict() for message in messages], option=orjson.OPT_INDENT_2)


def _decode(data: bytes, path: str | Path) -> tuple[Message, ...]:
    try:
        return tuple(map(Message.from_dict, orjson.loads(data)))
    except (ValueError, TypeError, KeyError, AttributeError):
        raise FgaError(f"{path} is not a list of messages.", "Mend or remove it.") from None
