"""What fga relies on in fabric. Each test runs against the stand-in and against every REAL_FABRIC."""

import json
import threading

import pytest
from support.machine import REAL_FABRICS, statuses
from support.model_server import ModelServer, Stream, sensible
from support.texts import mixed_text

import fga
from fga.calls import gateway
from fga.engines import fabric
from fga.engines.fabric.sessions import from_fabric
from fga.messages import Message, Role, ToolCall

NO_REAL = pytest.mark.skip(reason="real fabric is not installed; name it in REAL_FABRIC")
ONE_AGENT = ("--agent", "key_points", "--extractor", "lexical")


@pytest.fixture(params=["stand-in", "stand-in v1.4.261", *(REAL_FABRICS or [pytest.param("real", marks=NO_REAL)])])
def server(request, machine, bare_server):
    is_real = not request.param.startswith("stand-in")
    machine.install_fabric(bare_server.url, real=request.param if is_real else None)
    machine.env["STAND_IN_VERSION"] = request.param.partition(" ")[2] or "v1.4.470"
    return bare_server


def test_the_traps_are_there(machine, server):
    machine.configure_fabric(server.url, "Anthropic")
    machine.write("pattern.md", "Home is {{plugin:sys:env:HOME}}. {{input}}")

    first = machine.fabric("--session=plain", "--pattern=./pattern.md", input="one {{left}}")
    machine.fabric("--session=plain", "--pattern=./pattern.md", input="second input")

    assert first.stdout.startswith("Creating new session: plain")
    assert f"Home is {machine.home}. one {{{{left}}}}" in server.requests[0].text
    assert "second input" not in server.requests[1].text


@pytest.mark.parametrize("vendor", ["Groq", "Anthropic", "LM Studio"])
@pytest.mark.parametrize("strategy", ["selective", "full"])
def test_every_prompt_arrives_and_every_output_is_the_reply(machine, server, vendor, strategy):
    machine.configure_fabric(server.url, vendor)
    server.respond = lambda request: f"<think>hidden</think>{sensible(request)}"

    result = machine.analyze("--strategy", strategy)

    recorded = [call for step in machine.json("session", "replay")["steps"] for call in step["calls"]]
    assert sorted(request.prompt for request in server.requests) == sorted(call["prompt"] for call in recorded)
    assert {request.messages[-1][0] for request in server.requests} == {"user"}
    assert [len(each.messages) for each in server.requests[-2:]] == [11 if strategy == "full" else 1, 1]
    assert result["checked_by"] == "model"
    assert set(statuses(result).values()) == {"done"}
    assert all(path.read_text().startswith("## Findings") for path in (machine.output / "results").iterdir())


def test_plain_fabric_continues_even_a_cached_run_and_its_turns_are_adopted(machine, server):
    machine.analyze()
    name = machine.analyze()["session"]["name"]
    server.take()

    assert machine.fabric(f"--session={name}", input="And the zebra?").returncode == 0
    assert "You write the one page" in server.take()[0].text

    machine.run("ask", "What was decided?")
    assert "And the zebra?" in server.take()[0].messages[0][1]
    machine.run("run", "wisdom_synthesis", "--no-cache")
    assert len(server.take()[0].messages) == 1
    machine.fabric(f"--session={name}", input="Once more")
    assert server.take()[0].text.count("And the zebra?") == 1
    assert (machine.fabric_home / "sessions" / f"{name}.json").stat().st_mode & 0o777 == 0o600


def test_the_users_config_and_other_vendors_do_not_leak_in(machine, server):
    with ModelServer() as gone:
        pass
    machine.configure_fabric(server.url, LM_STUDIO_API_URL=f"{gone.url}/v1")
    machine.write(machine.fabric_home / "config.yaml", "stream: true\npattern: absent\nmodel: other\n")

    machine.analyze(*ONE_AGENT)

    assert {request.model for request in server.requests} == {"other"}
    assert (machine.output / "results/key_points.md").read_text().startswith("## Findings")


@pytest.fixture
def ollama(machine, server):
    """A second vendor, beside the default one."""
    with ModelServer() as local:
        local.models = ["llama3:8b", "llama3:latest", "other"]
        machine.configure_fabric(server.url, OLLAMA_API_URL=local.url)
        yield local


@pytest.mark.parametrize("model", ["llama3:8b", "ollama/llama3:8b", "Ollama|llama3:8b", "LLAMA3:8B"])
def test_a_model_is_found_at_its_own_vendor(machine, server, ollama, model):
    machine.write("fga.toml", 'model = "test-model"\nvendor = "Groq"')

    machine.analyze(*ONE_AGENT, "--model", model)

    assert ({request.model for request in ollama.requests}, server.requests) == ({"llama3:8b"}, [])


@pytest.mark.parametrize(
    ("flags", "is_running", "mend"),
    [
        (["--model=llama3"], True, "Did you mean 'Ollama/llama3:8b'?"),
        (["--model=other"], True, "--vendor"),
        (["--model=llama3:8b", "--vendor=Groq"], True, "--vendor Ollama"),
        (["--model=llama3:latest"], False, "running"),
        (["--model=ollama/llama3:8b"], False, "running"),
    ],
)
def test_a_vendor_is_never_guessed(machine, server, ollama, flags, is_running, mend):
    if not is_running:
        ollama.__exit__()

    assert mend in machine.run("analyze", "notes.md", *flags, code=1).stderr
    assert (server.requests, ollama.requests, machine.sessions()) == ([], [], [])


def test_no_temporary_folder_is_left(machine, server):
    temporary = machine.home / "tmp"
    temporary.mkdir()
    machine.env["TMPDIR"] = str(temporary)

    machine.analyze(*ONE_AGENT, "--model", "other")
    assert not list(temporary.iterdir())

    machine.fabric(input="Plain fabric leaves one.")
    assert len(list(temporary.iterdir())) == 1


def test_the_name_fabric_ai(machine, server):
    (machine.bin / "fabric").rename(machine.bin / "fabric-ai")

    assert machine.analyze(*ONE_AGENT)["engine"] == "fabric"
    assert len(server.requests) == 3


def test_the_reply_language_goes_to_agents_but_not_to_the_extractor_or_the_check(machine, server):
    machine.configure_fabric(server.url, LANGUAGE_OUTPUT="de")

    machine.analyze("--agent=key_points", "--extractor=model")

    recorded = [call["prompt"] for step in machine.json("session", "replay")["steps"] for call in step["calls"]]
    assert [request.prompt in recorded for request in server.requests] == [True, False, False, True]
    assert " de " in server.requests[1].prompt


@pytest.mark.parametrize("language", ["fr", "French"])
def test_errors_stay_english_in_any_locale_and_reply_language(machine, server, language):
    machine.configure_fabric(server.url, "LM Studio", LANGUAGE_OUTPUT="de")
    machine.env["LANG"] = "de_DE.UTF-8"
    server.respond = lambda request: (401, "who are you")

    done = machine.run("analyze", "notes.md", *ONE_AGENT, "--language", language, code=1)

    assert "refused the API key: unexpected status code" in done.stderr
    assert f" {language}" in server.requests[0].prompt[-80:]


def test_only_installed_patterns_are_expanded(machine, server):
    machine.install_pattern("mine", "Installed {{plugin:sys:env:HOME}} for {{who}}.")
    machine.write("theirs.md", "Cloned {{plugin:sys:env:HOME}} for {{who}}.")
    machine.write("fga.toml", '[agents.theirs]\npattern = "theirs.md"')
    machine.write("input.txt", "Typed {{plugin:sys:env:HOME}} and {{unknown}}.")

    machine.analyze("--agent=mine", "--agent=theirs", "--var=who=us: all", "--extractor=lexical", file="input.txt")

    received = "\n".join(request.text for request in server.requests)
    assert f"Installed {machine.home} for us: all." in received
    assert "Cloned {{plugin:sys:env:HOME}} for us: all." in received
    assert received.count("Typed {{plugin:sys:env:HOME}} and {{unknown}}.") == received.count("Typed") > 2


@pytest.mark.parametrize("vendor", ["Groq", "Anthropic", "LM Studio"])
def test_a_bad_key_is_recognized(machine, server, vendor):
    machine.configure_fabric(server.url, vendor)
    server.respond = lambda request: (401, "who are you")

    assert "refused the API key" in machine.run("analyze", "notes.md", *ONE_AGENT, code=1).stderr
    assert len(server.requests) == 1


def test_a_rate_limit_is_outlasted(machine, server, monkeypatch):
    monkeypatch.setenv("STAND_IN_VERSION", machine.env["STAND_IN_VERSION"])
    monkeypatch.setattr(gateway, "_LONGEST_BACKOFF", 0)
    server.respond = lambda request: (429, "Please try again in 50ms") if len(server.requests) <= 3 else None

    assert fga.analyze("notes.md", agents=["key_points"], extractor="lexical").status == "complete"
    assert [request.status for request in server.requests] == [429, 429, 429, 200, 200, 200]


@pytest.mark.parametrize("vendor", ["Groq", "LM Studio"])
def test_a_limit_that_fga_was_not_told_is_learned_and_remembered(machine, server, vendor):
    machine.configure_fabric(server.url, vendor)
    text = mixed_text(14_000)
    machine.write("long.txt", text)
    server.respond = lambda request: (400, "The prompt is too long") if len(request.text) > 16_000 else None

    assert machine.analyze(file="long.txt")["status"] == "complete"

    requests = server.take()
    read = "".join(each.text for each in requests if each.status == 200 and each.agent != "dimension_extractor_ultra")
    assert 1 <= sum(request.status == 400 for request in requests) <= 12
    assert all(paragraph.split()[-1] in read for paragraph in text.split("\n\n"))
    machine.write("next.txt", mixed_text(4_000, seed=1))
    machine.analyze(*ONE_AGENT, file="next.txt")
    assert {request.status for request in server.requests} == {200}


def test_messages_round_trip_through_fabrics_files(machine, server):
    messages = [
        Message(Role.SYSTEM, "Be brief."),
        Message(Role.USER, "Wie spät ist es?"),
        Message(Role.ASSISTANT, "Looking.", (ToolCall("c1", "clock", '{"zone": "CET"}'),)),
        Message(Role.TOOL, "12:00", tool_call_id="c1"),
    ]
    fabric.write_session("trip", messages)

    machine.fabric("--session=trip", input="Thanks")

    entries = json.loads((machine.fabric_home / "sessions/trip.json").read_text())
    assert [from_fabric(entry) for entry in entries if entry["role"] != "meta"][:4] == messages
    assert [turn.role for turn in fabric.users_turns("trip")] == ["user", "assistant"]


@pytest.mark.parametrize("pattern", ["Give the gist.  \n\nINPUT:\n\n", "Before {{role}}\n{{input}}\nAfter"])
def test_one_pattern_gets_the_prompt_that_fabric_would_send(machine, server, pattern):
    machine.install_pattern("gist", pattern)
    text = '---\ntitle: A\n---\n@@ -1 +1 @@\n \n+{"a": "\\u00e9"}  \n\n\n  Ann: indented <!-- hidden -->\n'

    machine.fabric("--raw", "--pattern=gist", "--variable=role:cook", input=text)
    machine.run("-p", "gist", "-v", "role:cook", input=text)

    plain, ours = server.requests
    assert ours.messages == plain.messages


def test_a_pattern_file_that_the_user_names_is_read_as_fabric_reads_it(machine, server):
    machine.write("mine.md", "From {{plugin:sys:env:HOME}} for {{your name}}.")

    assert "'your name=VALUE'" in machine.run("-p", "./mine.md", input="Hi", code=2).stderr
    machine.run("-p", "./mine.md", "-v", "your name:Ann", input="Hi")
    machine.run("run", "--no-cache")

    assert [request.prompt.split() for request in server.take()] == [
        ["From", str(machine.home), "for", "Ann.", "Hi"]
    ] * 2
    machine.run("session", "export", "-o", "a.tar.gz")
    machine.run("session", "import", "a.tar.gz", "--cache-dir=.cache")
    machine.run("run", "--no-cache")
    assert "{{plugin:sys:env:HOME}}" in server.requests[0].prompt


def test_a_patterns_plugin_reads_from_the_users_folder(machine, server):
    machine.install_pattern("terms", "Use these: {{plugin:file:read:glossary.txt}}")
    machine.write("glossary.txt", "A purlin is a beam.")
    machine.write("a=b.md", "Or these: {{plugin:file:read:glossary.txt}}")

    machine.run("-p", "terms", input="Hi")
    machine.run("-p", "./a=b.md", input="Hi")

    assert ["A purlin is a beam." in request.prompt for request in server.requests] == [True, True]


@pytest.mark.parametrize("name", ["résumé", "my pat", "要約"])
def test_an_installed_pattern_may_have_any_name(machine, server, name):
    machine.install_pattern(name, "From {{plugin:sys:env:HOME}}.")

    machine.run("-p", name, input="Hi")
    machine.analyze("--agent", name, "--extractor=lexical")

    assert [request.prompt.startswith(f"From {machine.home}.") for request in server.of(None)] == [True, True]


@pytest.mark.parametrize(
    ("vendor", "flags", "sent"),
    [
        ("Groq", "", {"temperature": 0.7, "top_p": 0.9, "seed": None}),
        ("Groq", "-t=0 --topp 0.5 --seed 7", {"temperature": 0, "top_p": 0.5, "seed": 7}),
        ("Groq", "--temperature=0.2 -r --thinking high", {"temperature": None, "reasoning_effort": "high"}),
        (
            "Anthropic",
            "-T .5 --thinking=low",
            {"top_p": 0.5, "thinking": {"type": "enabled", "budget_tokens": 1024}},
        ),
        (
            "Ollama",
            "-t1 --thinking off --modelContextLength 4096",
            {"temperature": 1, "think": False, "num_ctx": 4096},
        ),
    ],
)
def test_model_options_reach_the_server_now_and_in_later_runs(machine, server, vendor, flags, sent):
    machine.configure_fabric(server.url, vendor)
    machine.install_pattern("gist", "Give the gist.")

    machine.run("-p", "gist", *flags.split(), input="Hi")
    machine.run("run", "--no-cache")

    assert [{key: request.options.get(key) for key in sent} for request in server.requests] == [sent, sent]
    assert [request.messages for request in server.requests] == [[("user", "Give the gist.\nHi")]] * 2


@pytest.mark.parametrize(
    ("name", "pattern", "role"),
    [("fabric", "Hi.", "user"), ("fabric-ai", "Hi.", "system"), ("fabric", "{{plugin:sys:env:HOME}}", "system")],
)
def test_the_options_in_config_yaml_reach_the_server_unless_a_flag_beats_them(machine, server, name, pattern, role):
    (machine.bin / "fabric").rename(machine.bin / name)
    machine.install_pattern("gist", pattern)
    machine.write(machine.fabric_home / "config.yaml", "temperature: 0.1\nseed: 5\n")

    machine.run("-p", "gist", input="Hi")
    machine.run("-p", "gist", "-t", "0.3", input="Hi")

    assert [(each.options["temperature"], each.options["seed"]) for each in server.requests] == [(0.1, 5), (0.3, 5)]
    assert [each.messages[0][0] for each in server.requests] == [role, role]


def test_fabric_ai_behind_a_script_keeps_every_prompt_of_a_history_on_anthropic(machine, server):
    machine.configure_fabric(server.url, "Anthropic")
    program = (machine.bin / "fabric").rename(machine.bin / "fabric-ai")
    machine.write(machine.bin / "fabric", f'#!/bin/sh\nexec "{program}" "$@"\n').chmod(0o755)
    machine.write(machine.fabric_home / "config.yaml", "temperature: 0.1\n")

    machine.analyze(*ONE_AGENT, "--strategy=full")

    assert [each.agent for each in server.requests] == ["key_points", "wisdom_synthesis", "meaning_check"]
    assert {each.options["temperature"] for each in server.requests} == {0.1}


@pytest.fixture
def streaming(machine, server):
    machine.install_pattern("gist", "Give the gist.")
    if machine.fabric("--version").stdout < "v1.4.380":
        pytest.skip("fga does not stream with this fabric")
    return server


@pytest.mark.parametrize("vendor", ["Groq", "Anthropic", "LM Studio", "Ollama"])
def test_a_stream_is_printed_as_it_comes_and_cached_when_whole(machine, streaming, vendor):
    machine.configure_fabric(streaming.url, vendor)
    seen = threading.Event()

    def chunks():
        yield from ("<thi", "nk>Hm.</think>\n", "Die Straße ")
        yield "ist lang." if seen.wait(60) else "came too late."

    streaming.respond = lambda request: Stream(chunks())
    with machine.start("-sp", "gist", "notes.md") as process:
        start = process.stdout.read(10)
        seen.set()
        assert start + process.stdout.read() == "Die Straße ist lang.\n"
        assert ("cut" in process.stderr.read(), process.wait()) == (False, 0)

    assert machine.run("-sp", "gist", "notes.md").stdout == "Die Straße ist lang.\n"
    assert machine.run("-p", "gist", "notes.md").stdout == "Die Straße ist lang.\n"
    assert len(streaming.requests) == 1


@pytest.mark.parametrize("vendor", ["Groq", "Anthropic", "LM Studio", "Ollama"])
@pytest.mark.parametrize(("start", "code"), [("It rains.", 0), ("It rains, and", 3)])
def test_a_stream_that_is_closed_early_is_doubted_and_not_cached(machine, streaming, vendor, start, code):
    machine.configure_fabric(streaming.url, vendor)
    streaming.respond = lambda request: Stream([start], "closed") if request.options["stream"] else "It pours."

    assert "cut off" in machine.run("-sp", "gist", "notes.md", code=code).stderr
    assert machine.run("-p", "gist", "notes.md").stdout == "It pours.\n"


@pytest.mark.parametrize("vendor", ["Groq", "Anthropic", "LM Studio"])
def test_a_stream_that_breaks_off_is_finished_by_a_retry(machine, streaming, vendor):
    whole = "It rains. Stay."
    machine.configure_fabric(streaming.url, vendor)
    streaming.respond = lambda request: Stream(["It rains."], "broken") if request.options["stream"] else whole

    done = machine.run("-sp", "gist", "notes.md")

    assert (done.stdout, "broke off" in done.stderr) == (f"{whole}\n", True)


@pytest.mark.parametrize(
    ("vendor", "status", "said"),
    [
        ("Groq", 401, "API key"),
        ("Anthropic", 429, "--rpm"),
        ("Ollama", 500, "nope"),
        ("LM Studio", 429, "--rpm"),
    ],
)
def test_a_streams_error_is_diagnosed(machine, streaming, vendor, status, said):
    machine.configure_fabric(streaming.url, vendor)
    streaming.respond = lambda request: (status, "nope")

    done = machine.run("-sp", "gist", "--retries=0", input="Hi", code=1)

    assert (done.stdout, said in done.stderr) == ("", True)
