#!/usr/bin/env python3
"""Measure fga at a loopback model server. docs/benchmark.md has the method and the current figures.

It uses the real fabric named in REAL_FABRIC or found on PATH, else the tests' stand-in.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from math import ceil
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from benchmark_rig import (
    CORPUS,
    FABRIC,
    bench,
    compare,
    json_of,
    measure,
    prose_of,
    sent,
    shared_prefix,
    side_by_side,
    speech_of,
    text_of,
    turns_of,
    with_fabric,
)
from support import logs
from support.machine import FGA, NOTE, age
from support.model_server import filler
from support.texts import mixed_text

import fga
from fga.store import names
from fga.store.cache import Cache
from fga.store.store import Store
from fga.text import plural

LATENCY = 5
PATTERN = ("Summarize the input, and list its decisions and its tasks. " * 40)[:1900]
INSTANT_FABRIC = f"""/bin/cat >/dev/null; echo '[{{"title": "Start", "passages": [1]}}] {filler(300)}.'"""
PARROT_FABRIC = "/bin/cat"


def prompts():
    """All prompt text, against one plain `fabric -p` call with a pattern of 1,900 characters."""
    for words in (1_000, 8_000, 20_000, 50_000):
        with bench() as (machine, server):
            machine.write("input.txt", text := text_of(words))
            machine.install_pattern("plain", PATTERN)
            machine.fabric("--pattern=plain", input=text).check_returncode()
            plain = sent(server)
            for command in (("analyze",), ("analyze", "--check=rules", "--no-cache"), ("-p", "plain")):
                machine.run(*command, "input.txt")
                calls, shared, ours = len(server.requests), shared_prefix(server), sent(server)
                ratios = f"{ours / plain:.2f}x the plain call, {ours / len(text):.2f}x the input"
                yield f"{words:6,} words, {' '.join(command[:2]):21}: {ratios}, in {plural(calls, 'call')}{shared}"


def wall():
    """Wall time at 5 s a call, start-up included, against the longest chain of calls, were no call to queue."""
    for words, *flags in ((0,), (5_000,), (20_000,), (50_000,), (50_000, "--jobs=16")):
        text = text_of(words) if words else NOTE.read_text()
        with bench(LATENCY) as (machine, server):
            seconds = measure(machine, FGA, "analyze", machine.write("input.txt", text), *flags).seconds
            ends = {}
            for step in machine.json("session", "replay")["steps"]:
                combining = sum("# THIS STEP" in call["prompt"] for call in step["calls"])
                start = ends.get("dimension_extractor_ultra", 0)
                ready = max([start + min(combining, 2), *(ends[name] for name in step["previous_outputs"])])
                ends[step["agent"]] = (max(ends.values()) if step["agent"] == "meaning_check" else ready) + 1
            path = max(ends.values()) * LATENCY
            size = " ".join([f"{len(text.split()):6,} words in {plural(len(server.requests), 'call')}", *flags])
            yield f"{size}: {seconds:.1f} s, {seconds / path:.2f}x the critical path of {path} s"


def edit():
    """The prompt text that one added line costs, in 50,000 words."""
    with bench() as (machine, server):
        lines = text_of(50_000).split("\n")
        machine.analyze(file=machine.write("input.txt", "\n".join(lines)))
        first, shares = sent(server), []
        for row in (0, 1, 3, 8, 13, 21, 34, 55):
            machine.write("input.txt", "\n".join([*lines[:row], "One line that was added later.", *lines[row:]]))
            machine.analyze(file="input.txt")
            shares.append(sent(server) / first)
        yield f"median {median(shares):.1%}, worst {max(shares):.1%} of the first run, over 8 edits"


def pattern():
    """`fga -p` from start to end, with 255 patterns installed, a priced model and a fabric that takes no time."""
    with bench() as (machine, server):
        machine.configure_fabric(server.url, DEFAULT_MODEL="llama-3.3-70b-versatile")
        for name in ("plain", "translate", *(f"other_{number}" for number in range(253))):
            machine.install_pattern(name, PATTERN)
        note = (*with_fabric(machine, INSTANT_FABRIC), "-p", "plain", "notes.md", "--no-cache")
        measure(machine, *note)  # the day's first run looks the price up
        empty = (sys.executable, machine.write("empty.py", "import pydantic, typer\ntyper.run(lambda: None)\n"))
        taken = [[measure(machine, *each).processor_seconds for each in (note, empty)] for _ in range(15)]
        ours, base = map(median, zip(*taken, strict=True))
        yield f"one note: {ours:.2f} s of processor time, {ours / base:.2f}x an empty Typer command with pydantic"
        book = machine.write("book.txt", mixed_text(120_000)[:600_000])
        yield f"translating 600 kB: {measure(machine, *with_fabric(machine, PARROT_FABRIC), '-p', 'translate', book)}"


def overhead():
    """fga's own time."""

    class Instant(fga.Engine):
        name = "instant"

        async def answer(self, call):
            return '[{"title": "All", "passages": [1]}]' if "extractor" in call.agent else f"-{filler(300)}."

    def milliseconds(action):
        times = []
        for _ in range(15):
            start = time.perf_counter()
            action()
            times.append(time.perf_counter() - start)
        return f"{median(times) * 1000:.1f} ms"

    with bench() as (machine, _):
        note = ("analyze", "notes.md", "--no-cache")
        runs = {
            "offline": (FGA, *note, "--engine=offline"),
            "with a fabric that takes no time": (*with_fabric(machine, INSTANT_FABRIC), *note),
            "with fabric's own runs": (FGA, *note),
        }
        start_up, *times = side_by_side(
            (machine, FGA, "session", "status"), *((machine, *run) for run in runs.values())
        )
        for name, seconds in zip(runs, times, strict=True):
            yield f"one note beyond start-up, {name}: {seconds - start_up:.2f} s"
        options = {"engine": Instant(), "cache_dir": machine.store.parent, "no_cache": True}
        yield f"one note in process, instant engine: {milliseconds(lambda: fga.analyze(NOTE, **options))}"
        dimensions = [fga.Dimension(f"dim{n}", "Title", "general", tuple("abcde")) for n in range(200)]
        agent, store = fga.get_agent("threat_intelligence"), Store(machine.store)
        yield f"selecting among 200 dimensions: {milliseconds(lambda: fga.select_context(agent, dimensions))}"
        session, cache = store.open(fga.analyze(NOTE, **options).session.id), Cache(store)
        record = next(session.records())
        yield f"cache read: {milliseconds(lambda: cache.record(record.key).reply)}"
        write = milliseconds(
            lambda: (cache.announce(session, [record.key]), session.seal(names.call_path(record.key), record))
        )
        yield f"cache write: {write}"


def startup():
    """Start-up, against an empty Typer command and, if it is on PATH, `llm logs list`."""
    with bench() as (machine, _):
        machine.analyze()
        empty = machine.write("empty.py", "import typer\ntyper.run(lambda: None)\n")
        commands = {"session list": (FGA, "session", "list"), "--help": (FGA, "--help")}
        if llm := shutil.which("llm"):
            subprocess.run([llm, "logs", "on"], env=machine.env, check=True)
            commands["llm logs list"] = ("/bin/sh", "-c", f'"{llm}" logs list || true')
        base, *times = side_by_side(
            (machine, sys.executable, empty), *((machine, *each) for each in commands.values()), rounds=21
        )
        for name, seconds in zip(commands, times, strict=True):
            yield f"{name}: {seconds * 1000:.0f} ms, {seconds / base:.2f}x an empty Typer command"


def scale():
    """Ten times the input, the documents or the sessions."""
    with bench() as (machine, _):
        text = prose_of(10**7)
        for shape, content in (("text", text), ("one line", " ".join(text.replace(".", "").lower().split()))):
            runs = [
                measure(machine, FGA, "analyze", machine.write("input.txt", content[:size]), "--dry-run")
                for size in (10**6, 10**7)
            ]
            yield compare(f"planning 10 MB of {shape}", *runs)
        runs, combined = [], []
        for count in (100, 1000):
            for number in range(count):
                machine.write(f"docs{count}/{number}.txt", mixed_text(600, number))
            command = (FGA, "analyze", f"docs{count}", "--engine=offline", f"--cache-dir=store{count}", f"-oout{count}")
            runs.append(measure(machine, *command))
            combined.append(measure(machine, *command, "--combine"))
        yield compare("1,000 documents", *runs)
        yield compare("the same again, with --combine", *combined)


def log():
    """A log of 46 MB, offline."""
    with bench() as (machine, _):
        file = machine.write("auth.log", logs.log(logs.sshd, 520_000)[: 46 * 10**6])
        yield str(measure(machine, FGA, "analyze", file, "--engine=offline"))


def offline():
    """5 MB with no model, against 0.5 MB."""
    with bench() as (machine, _):
        for name, make in (("data.json", json_of), ("prose.txt", prose_of), ("speech.txt", speech_of)):
            files = (machine.write(name, make(size)) for size in (500_000, 5_000_000))
            yield compare(name, *(measure(machine, FGA, "analyze", file, "--engine=offline") for file in files))


def asking():
    """`ask` over 1,000 notes and `search` over 1,000 sessions, in processor time, by score_asking.py."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(8):
            said = [{"speaker": speaker, "content": words} for speaker, words in turns_of(50_000, seed)]
            Path(folder, f"{seed}.json").write_text(json.dumps({"meeting_transcripts": said}))
        script = Path(__file__).with_name("score_asking.py")
        yield from subprocess.check_output([sys.executable, script, folder, "--times"], text=True).splitlines()


def sessions():
    """A store of 10,000 sessions, against smaller ones."""
    with bench() as (few, _), bench() as (tenth, _), bench() as (many, _):
        for machine, count in ((few, 10), (tenth, 1000), (many, 10_000)):
            model = Path(machine.analyze()["session"]["path"])
            age(model, days=30)
            for number in range(count - 1):
                copy = model.with_name(f"{model.name[:-7]}{number:07x}")
                shutil.copytree(model, copy, copy_function=os.link)
                info = (model / names.INFO).read_text().replace(model.name, copy.name)
                (copy / names.INFO).unlink()
                (copy / names.INFO).write_text(info)
                os.utime(copy / names.INFO, (0, 0))
            (machine.store / ".fga/index.sqlite").unlink()
            machine.analyze()  # which rebuilds the index
        for command in (("session", "list"), ("session", "clean", "--dry-run")):
            small, large = side_by_side((tenth, FGA, *command), (many, FGA, *command), rounds=3)
            memory = measure(many, FGA, *command).megabytes / measure(tenth, FGA, *command).megabytes
            ratios = f"{large / small:.1f}x the time and {memory:.1f}x the memory of 1,000"
            yield f"{' '.join(command)}: {large:.2f} s, {ratios}"
        for command in (("analyze", "notes.md"), ("session", "view")):
            small, large = side_by_side((few, FGA, *command), (many, FGA, *command))
            yield f"{' '.join(command)}: {large / small:.2f}x its time with ten sessions"


def tasks():
    """`fga tasks` on 5,000 items, against ten."""
    with bench() as (machine, _):
        for count in (10, 5000):
            item = (
                "- [ ] **Ines:** Repaint berth {0}. Due: 2026-03-06. ^{0:04}\n  - 2026-03-02 added (`week1.vtt:{0}`)\n"
            )
            machine.write(f"{count}.md", "## Tasks\n\n" + "".join(map(item.format, range(count))))
        few, many = side_by_side(*((machine, FGA, "tasks", f"--ledger={count}.md") for count in (10, 5000)))
        yield f"{many:.2f} s, {many / few:.2f}x its time on ten"


def page():
    """The HTML page of a report with 3,000 findings."""
    with bench() as (machine, server):
        lines = [f"Berth {number} was repainted for {number * 7} euros." for number in range(1000)]
        report = "\n".join(f"- {who} says: {line}" for who in ("Ann", "Bob", "Chen") for line in lines)
        server.respond = lambda request: report if request.agent == "wisdom_synthesis" else None
        machine.analyze("--check=rules", "--context-tokens=200000", file=machine.write("in.txt", "\n".join(lines)))
        count = len(machine.json("findings"))
        yield f"{count:,} findings: {measure(machine, FGA, 'session', 'export', '-opage.html')}"


def busy():
    """Calls in flight with --jobs 64 and replies that take 5 s, over 400 documents."""
    with bench(LATENCY) as (machine, server):
        for number in range(400):
            machine.write(f"docs/{number}.txt", f"Document {number}.\n\n{mixed_text(300, number)}")
        machine.run("analyze", "docs", "--jobs=64")
        calls = server.take()

    def average(start, end):
        return sum(max(min(each.ended, end) - max(each.started, start), 0) for each in calls) / (end - start)

    starts, ends = [each.started for each in calls], [each.ended for each in calls]
    most = len(calls) / ceil(len(calls) / 64)  # the last wave is not full
    whole = average(min(starts), max(ends))
    yield f"first request to last reply: {whole:.1f}, where {len(calls):,} calls allow {most:.1f} at most"
    yield f"first reply to last request, while work is waiting: {average(min(ends), max(starts)):.1f}"


def main():
    every = (prompts, wall, edit, pattern, overhead, startup, scale, log, offline, asking, sessions, tasks, page, busy)
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(sections)}; by default all")
    parser.add_argument("--corpus", type=Path, help="a text of 50,000 words or more, in place of generated text")
    arguments = parser.parse_args()
    CORPUS.extend(arguments.corpus.read_text().split("\n") if arguments.corpus else [])
    print(f"fabric: {FABRIC or 'the stand-in'}; {os.cpu_count()} cores; Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_STATE_HOME=home, XDG_CONFIG_HOME=home)
        for name in arguments.sections or sections:
            print(f"\n{name}: {sections[name].__doc__}")
            for line in sections[name]():
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
