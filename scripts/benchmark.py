#!/usr/bin/env python3
"""Measure fga at a loopback model server. docs/benchmark.md has the method and the current figures.

It uses the real fabric named in REAL_FABRIC or found on PATH, else the tests' stand-in.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.machine import FGA, NOTE, REAL_FABRICS, Machine, age
from support.model_server import ModelServer, sensible
from support.texts import mixed_text

import fga
from fga.agents.prompts import build_pattern
from fga.store import names
from fga.store.cache import Cache
from fga.store.store import Store

FABRIC = next(iter(REAL_FABRICS), None) or shutil.which("fabric") or shutil.which("fabric-ai")
LATENCY = 5
CORPUS = []
INSTANT_FABRIC = f"""#!/bin/sh
[ "$1" = --version ] && echo v1.4.470 && exit
/bin/cat >/dev/null
echo '[{{"title": "Start", "passages": [1]}}] {"word " * 300}'
"""


def text_of(words, seed=0):
    """Generated text, or the given corpus up to that many words."""
    if not CORPUS:
        return mixed_text(words, seed)
    lines, count = [], 0
    for line in CORPUS:
        lines += [line] if count < words else []
        count += len(line.split())
    return "\n".join(lines)


@contextmanager
def bench(latency=0):
    """A scratch machine whose model answers with 300 words."""
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        machine = Machine(Path(folder))
        machine.install_fabric(server.url, real=FABRIC)
        server.respond = lambda request: time.sleep(latency) or sensible(request, 300)
        yield machine, server


def sent(server):
    return sum(len(request.text) for request in server.take())


def measure(machine, *command):
    """Seconds, and the peak megabytes of the largest process."""
    probe = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdin=-3, stdout=-3, stderr=-3);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", probe, *map(str, command)], cwd=machine.project, env=machine.env
    )
    seconds, peak = map(float, output.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def side_by_side(*runs, rounds=9):
    """The median seconds of each (machine, *command), taken in turns so that they share any noise."""
    return [median(each) for each in zip(*([measure(*run)[0] for run in runs] for _ in range(rounds)), strict=True)]


def prompts():
    """All prompt text, against the input and the two baselines."""
    for text in (NOTE.read_text(), *map(text_of, (5_000, 20_000, 50_000))):
        with bench() as (machine, server):
            machine.write("input.txt", text)
            for extractor in ("lexical", "model"):
                result = machine.analyze("--extractor", extractor, "--no-cache", file="input.txt")
                ours, baselines = sent(server), []
                for session in ([], [f"--session={extractor}"]):
                    for step in result["steps"]:
                        pattern = machine.write("pattern.md", build_pattern(fga.get_agent(step["agent"])))
                        machine.fabric("--raw", f"--pattern={pattern}", *session, input=text).check_returncode()
                    baselines.append(ours / sent(server))
                yield (
                    f"{len(text.split()):6,} words, {extractor:7}, {len(result['steps']) - 1} agents reading: "
                    f"{ours / len(text):.2f}x input, {baselines[0]:.2f}x A, {baselines[1]:.2f}x B"
                )


def wall():
    """Wall time at 5 s a call, start-up included, against the longest chain of calls."""
    for text in (NOTE.read_text(), *map(text_of, (5_000, 20_000, 50_000))):
        with bench(LATENCY) as (machine, _):
            seconds, _ = measure(machine, FGA, "analyze", machine.write("input.txt", text))
            ends = {}
            for step in machine.json("session", "replay")["steps"]:
                combining = sum("# THIS STEP" in call["prompt"] for call in step["calls"])
                start = ends.get("dimension_extractor_ultra", 0)
                ready = max([start + min(combining, 2), *(ends[name] for name in step["previous_outputs"])])
                ends[step["agent"]] = ready + 1
            path = max(ends.values()) * LATENCY
            yield f"{len(text.split()):6,} words: {seconds:.1f} s, {seconds / path:.2f}x the critical path of {path} s"


def edit():
    """The prompt text that one added line costs, in 50,000 words at --context-tokens 8000."""
    for extractor in ("lexical", "model"):
        with bench() as (machine, server):
            flags, lines = ("--context-tokens=8000", f"--extractor={extractor}"), text_of(50_000).split("\n")
            machine.analyze(*flags, file=machine.write("input.txt", "\n".join(lines)))
            first, shares = sent(server), []
            for row in (0, 1, 3, 8, 13, 21, 34, 55):
                machine.write("input.txt", "\n".join([*lines[:row], "One line that was added later.", *lines[row:]]))
                machine.analyze(*flags, file="input.txt")
                shares.append(sent(server) / first)
            yield f"{extractor:7}: median {median(shares):.1%}, worst {max(shares):.1%} of the first run, over 8 edits"


def overhead():
    """fga's own time."""

    class Instant(fga.Engine):
        name = "instant"

        async def answer(self, call):
            return '[{"title": "All", "passages": [1]}]' if "extractor" in call.agent else "- " + "word " * 300

    def milliseconds(action):
        times = []
        for _ in range(15):
            start = time.perf_counter()
            action()
            times.append(time.perf_counter() - start)
        return f"{median(times) * 1000:.1f} ms"

    with bench() as (machine, _):
        note = ("analyze", "notes.md", "--no-cache")
        echo = machine.write("echo", INSTANT_FABRIC)
        echo.chmod(0o755)
        runs = {
            "offline": (FGA, *note, "--engine=offline"),
            "with a fabric that takes no time": ("/usr/bin/env", f"FGA_FABRIC={echo}", FGA, *note),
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

    def compare(what, small, large):
        ratios = f"{large[0] / small[0]:.1f}x and {large[1] / small[1]:.1f}x those of a tenth"
        return f"{what}: {large[0]:.1f} s and {large[1]:.0f} MB, {ratios}"

    with bench() as (machine, _):
        text = "\n".join(CORPUS) or mixed_text(1_750_000)
        text = (text * (10**7 // len(text) + 1))[: 10**7]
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
            memory = measure(many, FGA, *command)[1] / measure(tenth, FGA, *command)[1]
            ratios = f"{large / small:.1f}x the time and {memory:.1f}x the memory of 1,000"
            yield f"{' '.join(command)}: {large:.2f} s, {ratios}"
        for command in (("analyze", "notes.md"), ("session", "view")):
            small, large = side_by_side((few, FGA, *command), (many, FGA, *command))
            yield f"{' '.join(command)}: {large / small:.2f}x its time with ten sessions"


def busy():
    """Calls in flight with --jobs 64 and replies that take 5 s, from the first request to the last reply."""
    with bench(LATENCY) as (machine, server):
        for number in range(400):
            machine.write(f"docs/{number}.txt", f"Document {number}.\n\n{mixed_text(300, number)}")
        machine.run("analyze", "docs", "--jobs=64")
        span = max(each.ended for each in server.requests) - min(each.started for each in server.requests)
        in_flight = sum(each.ended - each.started for each in server.requests) / span
        yield f"{in_flight:.1f} on average, over {len(server.requests):,} calls"


def main():
    sections = {
        section.__name__: section for section in (prompts, wall, edit, overhead, startup, scale, sessions, busy)
    }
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
