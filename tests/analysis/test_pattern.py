"""fga -p: any fabric pattern in a pipe, at any length."""

import json
import re
import threading

import pytest
from support.machine import NOTE, statuses
from support.model_server import Stream
from support.texts import mixed_text

import fga
from fga.cli import as_command
from fga.engines.fabric.printed import surely_not_thinking, without_thinking
from fga.masking import Masker

TEXT = "The boiler in the boat shed failed on Monday night.\n\nA plumber quoted 480 euros for a new valve.\n"
TABLE = "| Berth | Note |\n|---|---|\n" + "".join(f"| B{n} | {'It is worn. ' * 70}|\n" for n in range(12))
CODE = "```python\n" + "".join(f"def step_{n}():\n    return {n}\n\n" for n in range(400)) + "```"


@pytest.fixture
def server(machine, server):
    machine.install_pattern("gist", "# IDENTITY\n\nGive the gist.\n\nINPUT:\n")
    machine.install_pattern("translate", "REWRITE\n")
    return server


def echo(request):
    return request.prompt.removeprefix("REWRITE\n").upper() if request.prompt.startswith("REWRITE") else None


@pytest.mark.quick
def test_a_pipe_prints_the_result_alone_and_can_be_asked_about(machine, server):
    server.respond = lambda request: None if request.agent else "The boiler failed."

    done = machine.run("-sp", "gist", input=TEXT, cold=True)

    assert (done.stdout, len(server.take())) == ("The boiler failed.\n", 1)
    assert sorted(path.name for path in machine.project.iterdir()) == ["notes.md"]
    assert machine.json("session", "list")[0]["name"].startswith("fga-gist-the-boiler-in-the-boat")
    assert (
        machine.json("pattern", "gist", input=TEXT)["usage"] | {"calls": 0, "cached": 1}
        == machine.json("-p", "gist", input=TEXT)["usage"]
    )
    assert (machine.json("run")["usage"]["calls"], server.requests) == (0, [])
    machine.run("ask", "What did the valve cost?")
    assert "480 euros" in server.requests[0].prompt


@pytest.mark.parametrize(
    ("given", "read_as"),
    [
        ("-sp gist -v=#role:expert", "pattern -sp gist -v #role:expert"),
        ("-m=big --pattern=gist", "pattern -m big --pattern=gist"),
        ("-y URL -p gist", "pattern -y URL -p gist"),
        ("analyze -p", "analyze -p"),
        ("--help", "--help"),
    ],
)
def test_fabrics_spellings(given, read_as):
    assert as_command(given.split()) == read_as.split()


def test_a_pipes_session_gets_its_report_when_it_is_looked_at(machine, server):
    server.respond = lambda request: "- The auth log showed 4,200 failed logins."
    machine.install_pattern("gist", "Give the gist.")
    machine.store.mkdir(parents=True)
    machine.run("-p", "gist", "notes.md")

    session = fga.open_session()

    assert (session.verified, session.report, session.findings[-1].check) == (True, None, "ok")
    assert "failed logins. [notes.md:" in session.text
    assert "failed logins. [notes.md:" in machine.run("session", "export", "--format", "markdown").stdout
    assert len(machine.json("-p", "gist", "notes.md")["findings"]) == len(session.findings)


def test_fabrics_flags_mean_what_they_mean_there(machine, server):
    machine.write("mine.md", "Act as {{role}}.")
    machine.write(machine.fabric_home / "contexts/boats", "We run a {{marina}}.\n")
    machine.write(machine.fabric_home / "strategies/cot.json", json.dumps({"prompt": "Think in steps."}))
    flags = ["-p", "./mine.md", "-v=#role:an expert", "-C", "boats", "--strategy=cot", "-m", "other", "-g=de"]

    done = machine.run(*flags, "-o", "out.md", input=TEXT)

    [request] = server.requests
    assert request.prompt.startswith(f"Think in steps.\nWe run a {{{{marina}}}}.\nAct as an expert.\n{TEXT}")
    assert (request.model, " de " in request.prompt) == ("other", True)
    assert (machine.project / "out.md").read_text() == done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p gist -P 0.2", "does not take -P"),
        ("-p gist --thinking hard", "thinking cannot be 'hard'"),
        ("-p gist -T 2", "topp cannot be 2"),
        ("-cp gist", "does not take -c"),
        ("-p gist --session=x", "does not take --session"),
        ("-p gits", "Did you mean 'gist'"),
        ("-p ./absent.md", "no pattern file"),
        ("-p gist -C absent", "no context"),
        ("-p gist -v role", "NAME:VALUE"),
        ("-p gist -o notes.md", "there already"),
        ("-p gist https://youtu.be/abc", "put -y before it"),
        ("analyze https://example.org/page", "put -u before it"),
    ],
)
def test_a_mistake_gets_one_line_and_no_call(machine, server, arguments, message):
    done = machine.run(*arguments.split(), input=TEXT, code=2)

    assert (message in done.stderr, done.stderr.count("\n"), server.requests) == (True, 1, [])


def test_secrets_stay_at_home_and_come_back_in_the_result(machine, server):
    server.respond = echo

    done = machine.run("-p", "translate", input="Use DB_PASSWORD=Zq7vLm42xw tonight.")

    assert "Zq7vLm42xw" not in server.requests[0].text
    assert done.stdout == "USE DB_PASSWORD=Zq7vLm42xw TONIGHT.\n"


def test_cite_adds_citations_and_checks_at_no_cost(machine, server):
    server.respond = lambda request: "# GIST\n\n- A plumber quoted 840 euros for a new valve."
    machine.write("shed.txt", TEXT)
    machine.run("-p", "gist", "shed.txt")

    cited = machine.run("-p", "gist", "shed.txt", "--cite").stdout

    assert re.fullmatch(r"# GIST\n\n- A plumber .* \[shed.txt:3\] \*\(flagged: .*840.*\n", cited)
    assert len(server.requests) == 1


@pytest.mark.parametrize("command", [["-p", "translate"], ["analyze", "--agent=translate"]])
def test_a_rewritten_book_comes_back_whole_and_in_order(machine, server, command):
    book = f"{mixed_text(3000)}\n{CODE}\n\n{TABLE}\n{mixed_text(2000, seed=1)}"
    machine.write("book.md", book)
    server.respond = echo

    done = machine.run(*command, "book.md")

    assert (done.stdout if "-p" in command else (machine.output / "results/translate.md").read_text()) == book.upper()
    parts = [request.prompt for request in server.of(None)]
    assert len(parts) > 4
    assert sum(CODE in part for part in parts) == 1
    assert all(line.endswith("|") for part in parts for line in part.splitlines() if line.startswith("|"))


@pytest.mark.quick
def test_a_part_that_comes_back_short_is_retried_in_halves_or_named(machine, server):
    text = mixed_text(3000)
    server.respond = lambda request: "Too long." if len(request.prompt) > 4500 else echo(request)
    assert machine.run("-p", "translate", input=text).stdout == text.upper()

    server.respond = lambda request: "A summary." if "ref7x" in request.prompt else echo(request)
    done = machine.run("-p", "translate", "--no-cache", input=text, code=3)
    assert re.search(r"stdin:\d+(-\d+)? came back at \d% of its length", done.stderr)
    assert "REF30X" in done.stdout

    server.respond = lambda request: "A summary."
    assert machine.run("-p", "translate", "--parts=merge", input=text).stdout == "A summary.\n"


def test_a_videos_citations_link_to_their_moment(machine, server):
    lines = (f"[00:0{minute}:05] {line}" for minute, line in enumerate(TEXT.split("\n\n")))
    machine.write(machine.fabric_home / "fetched/abc", "\n".join(lines))
    machine.write(machine.fabric_home / "config.yaml", "pattern: gist\n")
    server.respond = lambda request: "- A plumber quoted 480 euros for a new valve."

    for command in (["analyze"], ["-p", "gist", "--cite"]):
        done = machine.run(*command, "-y", "https://youtu.be/abc")
        assert "YouTube" in done.stderr
        assert "[video abc 00:01:05](https://youtu.be/abc?t=65)" in done.stdout
    assert 'href="https://youtu.be/abc?t=65"' in machine.run("session", "export", "--format=html").stdout
    assert "no transcript" in machine.run("analyze", "-y", "https://youtu.be/gone", code=1).stderr


def test_a_page_is_fetched_and_a_refusal_is_no_text(machine, server):
    machine.write(machine.fabric_home / "fetched/shed", TEXT)
    machine.write(machine.fabric_home / "fetched/gone", "Title: x\n\nWarning: Target URL returned error 404: Not Found")

    assert "r.jina.ai" in machine.run("-p", "gist", "-u", "https://example.org/shed").stderr
    assert "480 euros" in server.take()[0].prompt
    assert "404" in machine.run("analyze", "-u", "https://example.org/gone", code=1).stderr
    assert not server.requests


def test_writing_an_agent_pays_only_for_the_edit(machine, server):
    machine.write("mine.md", "List the figures.")
    flags = ["--agent=./mine.md", "--agent=action_items"]
    machine.analyze(*flags)

    for rerun in (lambda: machine.analyze(*flags), lambda: machine.json("run")):
        machine.write("mine.md", (machine.project / "mine.md").read_text() + " Be brief.")
        assert statuses(rerun()) == {"mine": "done", "action_items": "cached", "wisdom_synthesis": "done"}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("# Moss\n\n## Abstract\n\nWe show that moss grows, as Lee et al. did.", "analyze_paper"),
        ("Mar  3 10:00:07 web sshd[7]: Failed password for root from 203.0.113.4\n" * 80, "analyze_logs"),
        ("Ann: Shall we start?\nBo: Yes, with the roof.\nAnn: It leaks.\nBo: I will call.", "summarize_meeting"),
        (TEXT, "summarize"),
        ("Moss grows slowly, as this shows.\n" * 5 + "```\nimport moss\ndef grow():\n    return 1\n```\n", "summarize"),
    ],
)
def test_patterns_are_suggested_for_an_input(machine, server, text, first):
    for name in ("summarize", "analyze_paper", "analyze_logs", "summarize_meeting", "explain_code"):
        machine.install_pattern(name, "Do it.")
    machine.write("my file.txt", text)

    best = machine.json("agents", "--for", "my file.txt")[0]

    assert (best["name"], best["command"], server.requests) == (first, f"fga -p {first} 'my file.txt'", [])


def test_agents_are_ranked_by_words_and_listed_in_one_line_each(machine, server):
    for name in ("summarize", "summarize_meeting", "tweet"):
        machine.install_pattern(name, "You are an expert. " * 20)
    machine.install_pattern("summarize_board_meeting", "You summarize a meeting, and summarize the next meeting.")
    machine.write(machine.fabric_home / "patterns/pattern_explanations.md", "1. **tweet**: Writes a short post.")

    assert machine.json("agents", "summarize", "a", "meeting")[0]["name"] == "summarize_meeting"
    assert [each["name"] for each in machine.json("agents", "posts")] == ["tweet"]
    lines = machine.run("agents").stdout.splitlines()
    assert (len(lines), max(map(len, lines)) <= 80) == (len(machine.json("agents")), True)


def test_report_writes_one_file_and_no_folder(machine):
    machine.analyze("--report", "vault/monday.md")
    machine.analyze("--report", "monday.html")
    machine.analyze("-o", "folder.md")

    assert re.match(r"---\ntitle: notes\n.*?\n---\n\n# Report", (machine.project / "vault/monday.md").read_text(), re.S)
    assert (machine.project / "monday.html").read_text().startswith("<!doctype html>")
    assert ((machine.project / "folder.md").is_dir(), machine.output.exists()) == (True, False)
    assert "is the input" in machine.run("analyze", "notes.md", "--report=notes.md", code=2).stderr
    assert (machine.project / "notes.md").read_text() == NOTE.read_text()


def test_a_rewrite_that_is_refused_as_too_long_is_halved(machine, server):
    text = mixed_text(1000)
    server.respond = lambda request: (400, "prompt is too long") if len(request.prompt) > 4500 else echo(request)

    assert machine.run("-p", "translate", input=text).stdout == text.upper()
    assert server.requests[0].status == 400


def test_a_text_of_which_nothing_was_rewritten_is_no_result(machine, server):
    server.respond = lambda request: (400, "content policy")

    done = machine.run("-p", "translate", input=TEXT, code=1)

    assert (done.stdout, "content policy" in done.stderr) == ("", True)


def test_a_missing_variable_can_be_given_as_the_error_says(machine, server):
    machine.write("mine.md", "Act as {{role}} in {{town}}.")
    assert "--var role=VALUE" in machine.run("-p", "./mine.md", input=TEXT, code=2).stderr

    machine.run("-p", "./mine.md", "--var", "role=a=b:c", "-v", "town:x=y", "-q", input=TEXT)

    assert server.requests[0].prompt.startswith("Act as a=b:c in x=y.")


@pytest.mark.parametrize("pattern", ["gist", "translate"])
def test_a_dry_run_counts_the_calls_and_leaves_nothing(machine, server, pattern):
    server.respond = echo
    text = mixed_text(3000)

    shown = machine.run("-p", pattern, "--dry-run", "-o", "out.md", input=text).stdout
    planned = machine.json("-p", pattern, "--dry-run", input=text)["usage"]["planned"]

    assert re.search(rf"Estimated: {planned} calls? .* tokens in", shown)
    assert (server.requests, machine.json("session", "list"), (machine.project / "out.md").exists()) == ([], [], False)
    assert machine.json("-p", pattern, input=text)["usage"]["calls"] == planned


def test_each_model_option_has_its_own_place_in_the_cache(machine, server):
    options = ["-q", "-t0", "-t0.2", "-T0.5", "-r", "--seed=1", "--thinking=low", "--modelContextLength=9000"]

    for option in options * 2:
        machine.run("-p", "gist", option, input=TEXT)

    assert len(server.requests) == len(options)


@pytest.mark.parametrize("mask", ["secrets", "personal"])
@pytest.mark.parametrize(
    "spell", [str, str.lower, lambda text: text.replace("SECRET-password", "SEGREDO-palavra de passe")]
)
def test_no_start_of_a_reply_shows_what_its_whole_does_not(mask, spell):
    masker = Masker(mask)
    reply = "<think>Hm,\nso.</think>\n" + spell(masker.mask("Mail ann@boats.example, DB_PASSWORD=Zq7vLm42xw is set.\n"))
    whole = masker.restore(without_thinking(reply), secrets=True)

    starts = [masker.restore_so_far(surely_not_thinking(reply[:end])) for end in range(len(reply) + 1)]

    assert [start for start in starts if not whole.startswith(start)] == []
    assert (starts[-1], "Zq7vLm42xw" in whole) == (whole, True)


@pytest.mark.parametrize(
    ("arguments", "streams"),
    [
        ("gist", True),
        ("key_points", True),
        ("translate shed.txt", True),
        ("gist --cite", False),
        ("gist notes.md notes.md shed.txt --context-tokens=1000", False),
    ],
)
def test_streaming_changes_nothing_that_is_printed(machine, server, arguments, streams):
    machine.write("shed.txt", f"{TEXT * 6}Use DB_PASSWORD=Zq7vLm42xw tonight.")
    server.respond = echo
    arguments, text = arguments.split(), NOTE.read_text()

    streamed = machine.run("-sp", *arguments, "-o", "out.md", input=text).stdout

    assert {request.options["stream"] for request in server.requests} == {streams}
    assert streamed == (machine.project / "out.md").read_text()
    assert streamed == machine.run("-p", *arguments, "--no-cache", input=text).stdout


def test_json_and_an_old_fabric_are_not_streamed(machine, server):
    assert machine.json("-sp", "gist", input=TEXT)["text"].startswith("## Findings")
    machine.env["STAND_IN_VERSION"] = "v1.4.261"
    assert machine.run("-sp", "gist", "--no-cache", input=TEXT).stdout.startswith("## Findings")
    assert [request.options["stream"] for request in server.requests] == [False, False]


def test_a_rewrite_that_comes_back_short_is_not_streamed(machine, server):
    text = mixed_text(1000)
    server.respond = lambda request: "Too long." if len(request.prompt) > 4500 else echo(request)

    assert machine.run("-sp", "translate", input=text).stdout == text.upper()


def test_a_retry_that_differs_from_the_stream_is_kept_and_not_printed(machine, server):
    server.respond = lambda request: Stream(["It rains."], "broken") if request.options["stream"] else "It pours."

    done = machine.run("-sp", "gist", "-o", "out.md", input=TEXT, code=3)

    assert (done.stdout, "incomplete" in done.stderr) == ("It rains.\n", True)
    assert machine.run("-sp", "gist", input=TEXT).stdout == (machine.project / "out.md").read_text() == "It pours.\n"


def test_a_stream_that_stalls_times_out(machine, server):
    over = threading.Event()
    server.respond = lambda request: Stream(each for each in ("It rains.", "") if each or over.wait(60))

    done = machine.run("-sp", "gist", "--timeout=3", "--retries=0", input=TEXT, code=1)
    over.set()

    assert "No reply within 3 s" in done.stderr


def test_thinking_that_had_no_opening_tag_is_followed_by_the_reply(machine, server):
    seen = threading.Event()
    server.respond = lambda request: Stream(each for each in ("Hm.", "</think>\nYes.") if "Hm" in each or seen.wait(60))

    with machine.start("-sp", "gist", "notes.md") as process:
        assert process.stdout.read(3) == "Hm."
        seen.set()
        assert (process.stdout.read(), "thinking" in process.stderr.read(), process.wait()) == ("\nYes.\n", True, 0)
