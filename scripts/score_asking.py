#!/usr/bin/env python3
"""Measure `ask` and `search` on a folder of QMSum meetings. No model is called.

Evidence is the text of the turns that QMSum's annotators marked for a question. It is counted in the first prompt.
Times are CPU seconds of the whole command, the least of three runs.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from score_topics import transcript

import fga
from fga.store.session import Session, serialization
from fga.store.store import Store

FGA = shutil.which("fga", path=Path(sys.executable).parent)
QUESTION = "What was decided about the battery?"


class Listener(fga.Engine):
    name = "listener"

    def __init__(self) -> None:
        self.calls: list[fga.Call] = []

    async def answer(self, call: fga.Call) -> str:
        self.calls.append(call)
        return "It is here. [1]"


def evidence(meeting: dict, **settings: int) -> list[tuple[int, int]]:
    """For each question, asked first after an analysis, the characters of its evidence that were sent, and all."""
    text, counts = transcript(meeting), []
    session = fga.analyze(text=text, engine="offline").session
    for question in meeting["specific_query_list"]:
        listener = Listener()
        fga.ask(question["query"], session=session, engine=listener, no_cache=True, **settings)
        shutil.rmtree(session.path / "turns")
        passages = [piece for piece in listener.calls[0].pieces if hasattr(piece, "source")]
        source = passages[0].source
        sent = {offset for passage in passages for offset in range(passage.start, passage.end)}
        starts = [*source.line_starts, len(source.text)]
        spans = [range(starts[int(first)], starts[int(last) + 1]) for first, last in question["relevant_text_span"]]
        marked = {offset for span in spans for offset in span if not source.text[offset].isspace()}
        counts.append((len(marked & sent), len(marked)))
    return counts


def seconds(*arguments: str) -> float:
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([FGA, *arguments], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def time_notes(texts: list[str]) -> None:
    joined = "\n".join(texts)
    joined *= 5_000_000 // len(joined) + 1
    Path("notes").mkdir()
    for number in range(1000):
        Path(f"notes/{number}.md").write_text(f"# Note {number}\n\n{joined[number * 5000 : (number + 1) * 5000]}")
    print(f"ask, 1,000 notes of 5 MB, offline: {seconds('ask', QUESTION, 'notes', '--engine=offline'):.1f} s")


def time_search() -> None:
    """The analyzed meetings are copied until there are a thousand."""
    store = Store.at()
    meetings = [session for name in store.session_names() if (session := store.open(name)).state.steps]
    for number in range(1000 - len(store.session_names())):
        draft = meetings[number % len(meetings)].in_memory()
        draft.info.session_name = Session.draft("copy").name
        for path in draft.tree.paths():
            if path.startswith(("calls/", "transcripts/", "dimensions/")):  # a search never opens these
                draft.tree.write(path, None)
        with store.add(draft, "copy"):
            pass
    size = mean(len(serialization.load_sources(each)[0].text) for each in meetings) / 1000
    for words in ("zeppelin", "battery", "remote control design", "the"):
        print(f"search '{words}', 1,000 sessions of {size:.0f} kB: {seconds('search', words):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of QMSum .json files")
    parser.add_argument("--times", action="store_true", help="measure the times, and not the evidence")
    arguments = parser.parse_args()
    meetings = [json.loads(path.read_bytes()) for path in sorted(arguments.folder.glob("*.json"))]
    if not meetings:
        parser.error("that folder has no .json files")
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ["HOME"] = home
        os.chdir(home)
        if arguments.times:
            for meeting in meetings:
                fga.analyze(text=transcript(meeting), engine="offline")
            time_notes(list(map(transcript, meetings)))
            time_search()
            return
        for name, settings in (("the defaults", {}), ("--context-tokens 5000", {"context_tokens": 5000})):
            counts = [count for meeting in meetings for count in evidence(meeting, **settings) if count[1]]
            pooled = sum(sent for sent, _ in counts) / sum(marked for _, marked in counts)
            each = mean(sent / marked for sent, marked in counts)
            print(f"With {name}: {pooled:.1%} of all the evidence, a mean of {each:.1%} over {len(counts)} questions")


if __name__ == "__main__":
    main()
