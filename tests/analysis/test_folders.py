"""Many documents in one run."""

import asyncio
import json
import resource
from pathlib import Path

import pytest

import fga
from fga.analysis.modes import batch
from fga.analysis.request import Request
from fga.readers import folders
from fga.report import output_files


def documents_in(folder):
    return folders.find([Path(folder)], [], output_files.wrote, print)


@pytest.mark.quick
def test_a_folder_with_twins_a_bad_file_and_a_rerun(machine, server):
    (machine.project / "notes.md").unlink()
    for name in ("a/notes.md", "b/notes.md", "b/notes.txt", ".hidden/x.md", ".x.md"):
        machine.write(name, f"The garden of {name} has grown well this year.")
    machine.write("bad.bin", bytes(range(256)))

    def analyze():
        done = machine.run("analyze", ".", "a/notes.md", "--combine", "--extractor=lexical", "--json", code=3)
        assert "bad.bin is a binary file" in done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    first = analyze()
    assert sorted(each["status"] for each in first) == ["complete"] * 4 + ["failed"]
    assert len(list(machine.output.glob("*/FINAL-REPORT.md"))) == 3
    assert "| bad.bin | skipped |" in (machine.output / "INDEX.md").read_text()
    assert all(f"[{name}:1]" in machine.report() for name in ("a/notes.md", "b/notes.md", "b/notes.txt"))
    assert "bad.bin is left out" in machine.report()
    server.take()

    analyze()
    assert (len(server.requests), len(machine.sessions())) == (0, 4)

    (machine.project / "b/notes.txt").unlink()
    machine.write("a/notes.md", "The garden is now a pond.")
    analyze()
    assert [request.agent for request in server.requests] == ["wisdom_synthesis", "meaning_check"] * 2
    assert len(list(machine.output.glob("*/FINAL-REPORT.md"))) == 2


def test_a_bug_that_one_document_brings_out_spares_the_others(machine):
    class Fragile(fga.Engine):
        name = "fragile"

        async def answer(self, call):
            return f"- {1 / ('zebra' not in call.input)} [1]"

    for name in ("garden", "zebra"):
        machine.write(f"docs/{name}.txt", f"All about the {name}.")
    request, documents = Request.of({"engine": Fragile(), "extractor": "lexical"}), documents_in("docs")

    garden, zebra = asyncio.run(batch.analyze_all(request, documents, None, lambda *result: None))

    assert (garden.status, zebra.status) == ("complete", "skipped")
    assert zebra.note.startswith("zebra.txt: unexpected ZeroDivisionError")


def test_a_batch_of_typos_leaves_the_last_results(machine):
    machine.analyze()

    machine.run("analyze", "dcos/a.md", "dcos/b.md", code=2)

    assert "# Report on notes.md" in machine.report()
    assert (machine.output / "results/wisdom_synthesis.md").exists()


@pytest.mark.quick
@pytest.mark.parametrize("jobs", [2, 5])
def test_one_pool_serves_a_whole_batch(machine, jobs):
    class Slow(fga.Engine):
        name, running, most = "slow", 0, 0

        async def answer(self, call):
            self.running += 1
            self.most = max(self.most, self.running)
            while self.most < jobs:
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.1)  # time for a call too many to arrive
            self.running -= 1
            return "- A point [1]"

    for number in range(12):
        machine.write(f"docs/{number}.txt", f"Document {number} is about gardens.")
    request = Request.of({"engine": Slow(), "extractor": "lexical", "jobs": jobs, "timeout": 20, "retries": 0})

    asyncio.run(batch.analyze_all(request, documents_in("docs"), None, lambda *_: None))

    assert request.engine.most == jobs


def test_many_jobs_under_a_low_limit_on_open_files(machine, server):
    for number in range(30):
        machine.write(f"docs/{number}.txt", f"Document {number} is about gardens.")
    limit = 32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]

    flags = "--jobs=16", "--extractor=lexical"
    machine.run("analyze", "docs", *flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit))

    assert len(list(machine.output.glob("*/FINAL-REPORT.md"))) == 30
