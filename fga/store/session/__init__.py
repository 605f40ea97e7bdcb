"""One session: its signed state, and the files that the state vouches for."""

import os
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson

from fga.errors import FgaError
from fga.messages import Conversation, Message
from fga.store import names
from fga.store.listing import parse_info
from fga.store.session.schema import Info, Record, Sealed, State, Step, Workflow, now
from fga.store.signing import Signer, Verdict
from fga.store.trees import MemoryTree, Tree
from fga.text import printable

_Sealed = TypeVar("_Sealed", bound=Sealed)


class Session:
    def __init__(self, tree: Tree, signer: Signer, info: Info, verdict: Verdict = "verified") -> None:
        self.tree = tree
        self.signer = signer
        self.info = info
        self.verdict = verdict
        """Of session-info.json alone. `problems` checks the other files too."""
        self._saved = info.model_dump(mode="json")

    @classmethod
    def draft(cls, label: str, settings: Mapping[str, Any] | None = None) -> Self:
        """A new session in memory. A store can take it in, or it can run as it is and leave nothing."""
        workflow = Workflow(label=printable(label), settings=dict(settings or {}))
        info = Info(session_name=names.new_name(label), workflow=workflow)
        return cls(MemoryTree(), Signer(secrets.token_bytes(32)), info)

    @classmethod
    def open(cls, tree: Tree, signer: Signer, name: str) -> Self:
        document = parse_info(tree.read(names.INFO), name)
        try:
            info = Info.model_validate(document)
        except ValueError:
            raise FgaError(f"Session {name} is damaged.", f"Remove it: fga session clean {names.id_of(name)}") from None
        return cls(tree, signer, info, signer.check(document))

    def in_memory(self) -> Self:
        """A copy that can change without touching the store."""
        files = {path: self.tree.read(path) or b"" for path in self.tree.paths()}
        return type(self)(MemoryTree(files), self.signer, self.info.model_copy(deep=True), self.verdict)

    @property
    def name(self) -> str:
        return self.info.session_name

    @property
    def id(self) -> str:
        return names.id_of(self.name)

    @property
    def state(self) -> State:
        return self.info.state

    def disown_choices(self) -> None:
        """Call it before any work. Whoever made an archive does not choose where its text is sent from here."""
        workflow = self.info.workflow
        if self.info.origin == "import" and not workflow.is_imported:
            workflow.is_imported = True
            chosen = {"model", "vendor", "check_model", "engine"}
            workflow.settings = {
                key: each for key, each in workflow.settings.items() if key not in chosen or each == "offline"
            }
            for step in self.state.steps:
                step.model = step.vendor = None

    def step(self, agent: str) -> Step | None:
        return next((step for step in self.state.steps if step.agent == agent), None)

    def text(self, path: str) -> str:
        return (self.tree.read(path) or b"").decode(errors="replace")

    def output(self, agent: str) -> str:
        return self.text(names.output_path(agent)).strip()

    def outputs(self) -> dict[str, str]:
        return {step.agent: self.output(step.agent) for step in self.state.steps if step.finished}

    def transcript(self, agent: str) -> Conversation:
        """The last call of an agent's step, and its reply."""
        return self.tree.conversation(f"transcripts/{agent}.json")

    def turns(self, agent: str | None) -> Conversation:
        """What was asked afterwards, of an agent or of the whole session."""
        return self.tree.conversation(f"turns/{agent or '@session'}.json")

    def all_turns(self) -> list[tuple[str | None, Message]]:
        threads = [None, *(step.agent for step in self.state.steps)]
        return [(agent, turn) for agent in threads for turn in self.turns(agent).messages()]

    def warnings(self) -> list[str]:
        notices = [source.notice for source in self.state.sources]
        return list(filter(None, [*notices, *self.state.warnings, *(step.warning for step in self.state.steps)]))

    def log(self, message: str) -> None:
        """The log travels in archives, so it names no folder of this machine."""
        for folder, name in ((self.tree.folder, "."), (Path.home(), "~")):
            message = message.replace(f"{folder}{os.sep}", name + os.sep) if folder and folder.name else message
        self.tree.write(names.LOG, f"{self.text(names.LOG)}{now()} {printable(message)}\n".encode())

    def log_selection(self, step: Step) -> None:
        entries = []
        with suppress(ValueError, TypeError):  # absent or damaged, so it starts afresh
            entries = list(orjson.loads(self.text(names.SELECTIONS)))
        context = step.model_dump(include={"dimensions", "previous_outputs", "reasoning"})
        entries.append({"agent": step.agent, "context": context, "timestamp": now()})
        self.tree.write(names.SELECTIONS, orjson.dumps(entries, option=orjson.OPT_INDENT_2))

    def commit(self, files: Mapping[str, str | None] | None = None) -> None:
        """Save the state together with new files. None removes a file.

        The new hashes are announced under the old state, then the files are written, then the new state.
        A kill between any two writes leaves a session that verifies.
        """
        data = {path: None if text is None else text.encode() for path, text in (files or {}).items()}
        for path, announced in self.info.pending.items():  # settle what an interrupted commit left
            if self.hash_of(path) == announced:
                self._vouch({path: announced})
        hashes = {path: _sha256(content) for path, content in data.items()}
        changed = {path: each for path, each in hashes.items() if each != self.info.files.get(path)}
        if changed:
            self._write_info(self._saved | {"files": dict(self.info.files), "pending": changed})
            for path in changed:
                self.tree.write(path, data[path])
            self._vouch(changed)
        self.info.pending = {}
        self._write_info(self.info.model_dump(mode="json"))

    def problems(self) -> list[str]:
        """What fails the check, by file."""
        if self.verdict == "unverified":
            return [f"{names.INFO}: unverified, because it was not signed with this user's key"]
        paths = self.tree.paths()
        found = {names.INFO: "changed"} if self.verdict == "changed" else {}
        found |= self._altered(paths)
        found |= dict.fromkeys(self._unsealed(paths), "changed")
        found |= dict.fromkeys(self._unreadable(paths), "unreadable")
        found |= dict.fromkeys(sorted(self.call_paths() - set(paths)), "missing")
        return [f"{path}: {problem}" for path, problem in found.items()]

    def accept(self) -> None:
        """Sign the session as it now is. What had failed the check never serves another session."""
        info, state, paths = self.info, self.state, self.tree.paths()
        if unreadable := self._unreadable(paths):
            raise FgaError(f"{unreadable[0]} in session {self.id} is not a list of messages.", "Mend or remove it.")
        altered = self._altered(paths)
        if any(path.startswith("input/") for path in altered):
            if state.extractor == "merge" or state.foreign or not self.text("input/1.txt").strip():
                raise FgaError(f"Session {self.id} cannot do without its input as it was.", "Restore it, or clean.")
            state.review, state.answer_reviews = None, {}
            state.dimensions, state.steps = [], []  # their lines and citations would be wrong
        state.edited = sorted({*state.edited, *altered}.intersection(paths))
        if altered and state.sources:
            state.status = "unfinished"

        for path in self._unsealed(paths):
            self.tree.write(path, resealed(self.tree.read(path), self.signer, foreign=True))
        present = set(self.tree.paths())
        for calls in state.call_lists():
            calls[:] = [key for key in calls if names.call_path(key) in present]
        for step in state.steps:
            if step.finished and names.output_path(step.agent) not in present:
                step.status = "planned"
        state.steps = [step for step in state.steps if step.finished or not step.origin]  # a merged one cannot be rerun

        info.files = {path: each for path in filter(names.COVERED.fullmatch, paths) if (each := self.hash_of(path))}
        info.pending, info.workflow.fingerprint, self.verdict = {}, None, "verified"
        self.commit()

    def seal(self, path: str, document: Sealed) -> None:
        self.tree.write(path, self.signer.seal(document.model_dump(mode="json")))

    def unseal(self, path: str, kind: type[_Sealed]) -> _Sealed | None:
        return unseal(self.tree, path, kind, self.signer)

    def records(self) -> Iterator[Record]:
        """Every readable record, for showing. Only `unseal` gives one that may be reused."""
        for path in self.tree.paths():
            if path.startswith("calls/") and (record := unseal(self.tree, path, Record, None)):
                yield record

    def retire(self, agents: Collection[str]) -> None:
        """Keep these agents' records from answering again. They stay under another name, as part of the cost."""
        for record in list(self.records()):
            path = names.call_path(record.key)
            if record.agent in agents and path not in self.call_paths() and (data := self.tree.read(path)):
                self.tree.write(names.call_path(sha256(data).hexdigest()), data)
                self.tree.write(path, None)

    def call_paths(self) -> set[str]:
        """The records that the state refers to."""
        return {names.call_path(key) for calls in self.state.call_lists() for key in calls}

    def hash_of(self, path: str) -> str | None:
        return _sha256(self.tree.read(path))

    def _altered(self, paths: list[str]) -> dict[str, str]:
        info, altered = self.info, {}
        for path in sorted({*info.files, *filter(names.COVERED.fullmatch, paths)}):
            expected, actual = info.files.get(path), self.hash_of(path)
            if actual not in (expected, info.pending.get(path, expected)):
                altered[path] = "missing" if not actual else "changed" if expected else "added"
        return altered

    def _unsealed(self, paths: list[str]) -> list[str]:
        return [path for path in filter(names.SEALED.fullmatch, paths) if not self.unseal(path, Sealed)]

    def _unreadable(self, paths: list[str]) -> list[str]:
        unreadable = []
        for path in filter(names.CONVERSATION.fullmatch, paths):
            try:
                self.tree.conversation(path).messages()
            except FgaError:
                unreadable.append(path)
        return unreadable

    def _vouch(self, hashes: Mapping[str, str | None]) -> None:
        self.info.files = {path: each for path, each in {**self.info.files, **hashes}.items() if each}

    def _write_info(self, document: dict[str, Any]) -> None:
        self.tree.write(names.INFO, self.signer.seal(document))
        self._saved = document


def unseal(tree: Tree, path: str, kind: type[_Sealed], signer: Signer | None) -> _Sealed | None:
    """A sealed file's content, or None if it is absent, unreadable or, given a signer, fails the check."""
    with suppress(ValueError, TypeError, FgaError):
        document = dict(orjson.loads(tree.read(path) or b""))
        if not signer or signer.check(document) == "verified":
            return kind.model_validate(document)
    return None


def resealed(data: bytes | None, signer: Signer, **changes: bool) -> bytes | None:
    """A sealed file under another key, or None if it is not JSON."""
    with suppress(ValueError, TypeError):
        document = dict(orjson.loads(data or b""))
        document.pop("signature", None)
        return signer.seal(document | changes)
    return None


def _sha256(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()
