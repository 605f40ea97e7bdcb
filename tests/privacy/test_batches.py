"""A secret that one document gives away is masked in all. Every secret here is made up."""

import asyncio
import re
from pathlib import Path

import pytest

import fga
from fga.analysis.modes import batch
from fga.analysis.request import Request
from fga.readers import folders
from fga.report import output_files
from fga.store.store import Store

MAIL, DATABASE = "postKw5521yy", "Gr4nite-q77w"


@pytest.fixture
def docs(machine):
    machine.write("docs/a.md", f"# Use of {MAIL}\n\nThey tried {MAIL} on the VPN. Bob will rotate {MAIL} by Friday.\n")
    machine.write("docs/b.txt", "The garden needs water. Ann will buy a hose by Monday.\n")
    machine.write("docs/z.env", f"SMTP_PASS={MAIL}\nDB_PASSWORD={DATABASE}\nOLD_PASSWORD={MAIL}\n")
    return folders.find([Path("docs")], [], output_files.wrote, print)


def analyze(docs, **options):
    request, results = Request.of({"engine": "offline", **options}), {}

    def report(document, result):
        results[document and document.name] = result

    asyncio.run(batch.analyze_all(request, docs, None, report))
    return request, results


def test_it_stays_masked_when_the_session_is_opened_later(machine, server, docs):
    shown = [machine.run("analyze", "docs", "--combine")]
    sessions = {path.name.split("-")[1]: path for path in Store.at(None).root.glob("fga-*")}
    for session in (sessions["a"].name, sessions["combined"].name):
        shown.append(machine.run("ask", "-s", session, "What did they try on the VPN?"))
        shown.append(machine.run("run", "-s", session, "--no-cache"))
        machine.run("session", "export", session, "-o", f"{session}.html")
    shown += [machine.run("search", "VPN"), machine.run("session", "list")]

    assert "They tried SECRET-password-" in str(server.requests)
    assert "reused, 2 values masked" in shown[0].stderr
    assert MAIL not in str(server.requests) + "".join(each.stdout + each.stderr for each in shown)
    files = [path for path in machine.project.rglob("*") if path.is_file()]
    assert {path.parent.name for path in files if MAIL.encode() in path.read_bytes()} == {"docs", "input"}
    assert not [path for path in sessions["a"].rglob("*.*") if DATABASE.encode() in path.read_bytes()]


@pytest.mark.parametrize("kept", [0, 1000])
def test_only_a_document_with_a_newly_known_secret_is_analyzed_again(docs, monkeypatch, kept):
    monkeypatch.setattr(batch, "_KEPT", kept)
    _, before = analyze(docs[:2])
    _, after = analyze(docs)
    _, again = analyze(docs)

    assert MAIL in before["a.md"].text
    assert MAIL not in after["a.md"].text
    assert before["b.txt"].session == after["b.txt"].session
    assert all(again[name].session == after[name].session for name in after)


def test_a_document_notes_only_what_it_cannot_find_itself(docs):
    sources = batch.Documents(Request.of({"engine": "offline"}))
    asyncio.run(sources.survey(docs))

    assert [len(sources.source(each).given_away) for each in docs] == [1, 0, 0]


@pytest.mark.parametrize("options", [{"dry_run": True}, {"combine": True}])
def test_a_value_counts_once_in_a_batch(docs, options):
    request, _ = analyze(docs, **options)

    assert len(request.placeholders) == 2


@pytest.mark.parametrize("time", ["2026-01-02T03:14:01Z", "Fri Dec 25 03:14:01", "[25/Dec/2026:03:14:01 +0000]"])
def test_no_topic_is_named_after_a_placeholder_or_a_timestamp(machine, time):
    text = f"{time} mailer pwd={MAIL}\n{time} mailer pwd={DATABASE}\n{time} billing sk_live_{'Fake0Made1' * 2}\n"

    [topic] = fga.analyze(text=text, engine="offline", no_save=True, every_line=True).dimensions

    assert set(re.findall(r"\w+", topic.title.lower())) <= {"mailer", "pwd", "billing", "settings"}
    assert not {"t03", "dec", "fri", "stripe"} & set(topic.keywords)
