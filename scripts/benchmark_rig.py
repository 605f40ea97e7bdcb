"""The scratch machine, the stopwatch and the inputs of benchmark.py."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from support.machine import FGA, REAL_FABRICS, Machine
from support.model_server import ModelServer, sensible
from support.texts import mixed_text

FABRIC = next(iter(REAL_FABRICS), None) or shutil.which("fabric") or shutil.which("fabric-ai")
CORPUS = []
"""The lines of the text given with --corpus."""
REMARKS = ("Yeah, okay.", "Um, I think so.", "I will check the battery.", "What about the remote control design?")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    processor_seconds: float

    def __str__(self):
        return f"{self.seconds:.1f} s and {self.megabytes:.0f} MB"


def text_of(words, seed=0):
    """Generated text, or the given corpus up to that many words."""
    if not CORPUS:
        return mixed_text(words, seed)
    lines, count = [], 0
    for line in CORPUS:
        lines += [line] if count < words else []
        count += len(line.split())
    return "\n".join(lines)


def prose_of(size):
    text = "\n".join(CORPUS) or mixed_text(size // 5)
    return (text * (size // len(text) + 1))[:size]


def turns_of(size, seed=0):
    """Speakers and their words, of about so many characters: sentences of generated text, with small talk between."""
    chance = random.Random(seed)
    for sentence in " ".join(mixed_text(size // 5, seed).split())[: int(size * 0.83)].split(". "):
        for words in (f"{sentence}.", *chance.sample(REMARKS, chance.random() < 0.4)):
            yield chance.choice(("Ann", "Bob", "Chen", "Dara")), words


def speech_of(size):
    return "\n".join(f"{speaker}: {words}" for speaker, words in turns_of(size))


def json_of(size):
    notes = mixed_text(size // 5).split(". ")[: size // 155]
    records = [{"id": number, "price": number % 977 / 4, "note": note} for number, note in enumerate(notes)]
    return json.dumps(records, indent=2)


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


def shared_prefix(server):
    if len(checks := server.of("meaning_check")) != 1:
        return ""
    check, writer = checks[0].prompt, server.of("wisdom_synthesis")[-1].prompt
    same = next(index for index, (one, other) in enumerate(zip(check, writer, strict=False)) if one != other)
    return f"; {same / len(check):.0%} of the check's prompt is the writer's prefix"


def with_fabric(machine, script):
    """The `fga` command, with a shell script for its fabric."""
    program = machine.write("script", f'#!/bin/sh\n[ "$1" = --version ] && echo v1.4.470 && exit\n{script}\n')
    program.chmod(0o755)
    return "/usr/bin/env", f"FGA_FABRIC={program}", FGA


def measure(machine, *command):
    probe = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdin=-3, stdout=-3, stderr=-3);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", probe, *map(str, command)], cwd=machine.project, env=machine.env
    )
    seconds, peak, processor = map(float, output.split())
    return Run(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), processor)


def side_by_side(*runs, rounds=9):
    """The median seconds of each (machine, *command), taken in turns so that they share any noise."""
    taken = [[measure(*run).seconds for run in runs] for _ in range(rounds)]
    return [median(each) for each in zip(*taken, strict=True)]


def compare(what, small, large):
    ratios = f"{large.seconds / small.seconds:.1f}x and {large.megabytes / small.megabytes:.1f}x"
    return f"{what}: {large}, {ratios} those of a tenth"
