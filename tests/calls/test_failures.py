"""What goes wrong is named, and never becomes a result."""

import signal

import pytest
from support.machine import KEY, processes_of, statuses, until
from support.model_server import DROP

from fga.engines import base
from fga.engines.fabric.printed import diagnose
from fga.errors import FgaError

ONE_AGENT = ("--agent=key_points", "--extractor=lexical")


@pytest.mark.quick
def test_a_failed_agent_is_a_gap_that_run_fills(machine, server):
    server.respond = lambda request: (400, "no thanks") if request.agent == "question_narrowing" else None

    result = machine.analyze(code=3)

    assert result["status"] == "partial"
    assert [agent for agent, status in statuses(result).items() if status != "done"] == ["question_narrowing"]
    assert "**Gap.** question_narrowing failed" in machine.report()
    assert not (machine.output / "results/question_narrowing.md").exists()

    server.respond = lambda request: None
    server.take()
    assert machine.json("run")["status"] == "complete"
    assert [request.agent for request in server.requests] == [
        "question_narrowing",
        "threat_intelligence",
        "wisdom_synthesis",
        "meaning_check",
    ]


def test_when_every_agent_fails_there_is_no_synthesis(machine, server):
    server.respond = lambda request: (400, "content policy")

    result = machine.analyze(*ONE_AGENT, "--strategy=full", code=1)

    assert (result["status"], statuses(result)["wisdom_synthesis"]) == ("failed", "skipped")


@pytest.mark.parametrize(
    ("refusal", "mend"),
    [
        ((401, f"Incorrect API key provided: {KEY}"), "fabric --setup"),
        ((429, "You exceeded your current quota"), "Add credit"),
    ],
)
def test_a_bad_key_or_an_empty_quota_stops_at_once(machine, server, refusal, mend):
    server.respond = lambda request: refusal

    done = machine.run("analyze", "notes.md", *ONE_AGENT, code=1)

    assert mend in done.stderr
    assert len(server.requests) == 1
    assert KEY not in done.stderr
    assert machine.files_with(KEY) == [machine.fabric_home / ".env"]


@pytest.mark.quick
def test_a_broken_fabric_is_an_error_and_doctor_says_how_to_mend_it(machine, server):
    assert {"vendor": "Groq", "model": "test-model", "version": "v1.4.470"}.items() <= {
        check["name"]: check["detail"] for check in machine.json("doctor")["checks"]
    }.items()

    (machine.fabric_home / ".env").unlink()
    assert "fabric --setup" in machine.run("analyze", "notes.md", code=1).stderr
    assert "fabric --setup" in machine.run("doctor", code=1).stdout
    assert not machine.sessions()

    machine.configure_fabric(server.url)
    (machine.bin / "fabric").write_text("#!/bin/sh\necho 'Fabric 3.2.2'\n")
    assert "not a working fabric" in machine.run("analyze", "notes.md", code=1).stderr


def test_asking_for_a_fabric_that_is_not_there(machine):
    assert "no fabric or fabric-ai" in machine.run("analyze", "notes.md", "--engine", "fabric", code=1).stderr
    machine.env["FGA_FABRIC"] = "/nowhere/fabric"
    assert "FGA_FABRIC" in machine.run("analyze", "notes.md", code=1).stderr


def test_a_server_that_is_down_stops_the_run(machine, server):
    server.__exit__()

    assert "cannot be reached" in machine.run("analyze", "notes.md", "--retries", "1", code=1).stderr


def test_a_call_times_out_and_its_process_goes(machine, server, hold):
    hold("wisdom_synthesis")
    machine.analyze("--agent", "key_points", "--timeout", "4", "--retries", "0", code=3)

    assert "No reply within 4 s" in machine.report()
    assert "of key_points-" in machine.report()
    assert not processes_of(machine)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_child(machine, server, hold, interruption):
    hold("key_points")
    with machine.start("analyze", "notes.md", *ONE_AGENT) as process:
        until(lambda: server.of("key_points"))
        assert processes_of(machine)
        process.send_signal(interruption)
        _, stderr = process.communicate()

    assert process.returncode == 130
    assert "fga run" in stderr
    assert not processes_of(machine)


@pytest.mark.parametrize("reply", ["", " \n ", "<think>cut off while thinking"])
def test_a_blank_reply_is_no_output(machine, server, reply):
    server.respond = lambda request: reply if request.agent == "key_points" else None

    assert statuses(machine.analyze(*ONE_AGENT, "--agent=question_narrowing", code=3))["key_points"] == "failed"
    assert len(server.of("key_points")) == 2


@pytest.mark.parametrize(
    "thought",
    [
        "[THINK]secret\n[/THINK]",
        "<thought>secret</thought>",
        "◁think▷secret◁/think▷",
        "<|channel|>analysis<|message|>secret<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
def test_each_models_thinking_is_no_output(machine, server, thought):
    server.respond = lambda request: f"{thought}- It logs [THINK] tags."

    machine.analyze("--agent=key_points", "--extractor=lexical")

    assert (machine.output / "results/key_points.md").read_text() == "- It logs [THINK] tags.\n"


@pytest.mark.parametrize("failure", [(500, "oops"), (503, "overloaded"), DROP])
def test_a_passing_failure_is_retried(machine, server, failure):
    server.respond = lambda request: failure if len(server.requests) == 1 else None

    done = machine.run("analyze", "notes.md", "--extractor=model")

    assert "retrying in" in done.stderr
    assert len(server.of("dimension_extractor_ultra")) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "empty"), (b" \n\n", "empty"), (bytes(range(256)) * 9, "binary")],
)
def test_bad_input_gets_one_line_and_no_session(machine, server, content, cause):
    if content is not None:
        machine.write("bad.txt", content)

    done = machine.run("analyze", "bad.txt", code=2)

    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert not machine.store.exists()


def test_users_text_stays_text(machine, server):
    text = "--wipesession=x [bold red]loud[/] {{plugin:sys:env:HOME}} {{input}} \x1b]0;title\x07\x1b[31mred $(id)"
    server.respond = lambda request: "- [/oops] \x1b[2J<img src=x> ![a](http://x.test/a.png) [1]"
    machine.write("-[b]..md", text)

    done = machine.run("analyze", "--name=../../-x/[i]", "--extractor=lexical", "--", "-[b]..md")

    assert "[bold red]loud[/] {{plugin:sys:env:HOME}} {{input}} red $(id)" in server.requests[0].text
    assert machine.sessions()[0].name.startswith("fga-x-i-")
    assert "\\<img src=x> \\![a]" in done.stdout
    for shown in (done, machine.run("session", "view"), machine.run("session", "replay")):
        assert "\x1b" not in shown.stdout + shown.stderr
        assert "[/oops]" in shown.stdout


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "kind", "details"),
    [
        ('POST "u": 429 Too Many Requests TPM: Limit 7000, Requested 12903', base.TooLongError, {"fitting": 5425}),
        ('POST "u": 429 tokens: Limit 7000, Used 0, Requested 12903. Please try again in 50s', base.TooLongError, {}),
        ("429 This request would exceed your rate limit of 8,000 input tokens per minute", base.TooLongError, {}),
        (
            "Error 429, Quota exceeded for metric: input_token_count, limit: 6000. Please retry in 9s",
            base.TooLongError,
            {},
        ),
        (
            "400 maximum context length is 8000 tokens. Your messages resulted in 20000",
            base.TooLongError,
            {"fitting": 4000},
        ),
        ("400 prompt is too long: 20000 tokens \\u003e 8000 maximum", base.TooLongError, {"fitting": 4000}),
        (
            "400 The decoder prompt is longer than the maximum model length of 8000.",
            base.RefusedError,
            {"hints_at_size": True},
        ),
        (
            "400 maximum prompt length is 8000 but the request contains 20000 tokens",
            base.TooLongError,
            {"fitting": 4000},
        ),
        ("422 `inputs` tokens + `max_new_tokens` must be <= 8000. Given: 20000", base.TooLongError, {"fitting": 4000}),
        ("400 Range of input length should be [1, 8000]", base.RefusedError, {"hints_at_size": True}),
        ("400 max_tokens must be at least 1, got -19898.", base.RefusedError, {"hints_at_size": True}),
        ("402 Prompt tokens limit exceeded: 20000 > 8000", base.TooLongError, {"fitting": 4000}),
        ("429 the rate limit for your organization (1f2e) of 8,000 input tokens per minute", base.TooLongError, {}),
        ("429 the rate limit for your organization of 40,000 input tokens per minute", base.TransientError, {}),
        ('Error 429, Please retry in 1s. "quotaId": "GenerateRequestsPerDayPerProject"', FgaError, {}),
        ("429 Your account is not active, please check your billing details", FgaError, {}),
        ("429 Your team has reached its monthly spending limit", FgaError, {}),
        ("429 A trial key is limited to 1000 API calls / month", FgaError, {}),
        ("400 You have reached your specified API usage limits", FgaError, {}),
        ("400 API key expired. Please renew the API key.", FgaError, {}),
        ("unexpected status code: 400", base.RefusedError, {"hints_at_size": True}),
        ('POST "u": 400 Bad Request', base.RefusedError, {"hints_at_size": True}),
        ("400 Not allowed here. See https://x.test/context-window", base.RefusedError, {"hints_at_size": False}),
        ("400 The model `big-1.5` does not exist", FgaError, {}),
        ("400 Invalid model: big", FgaError, {}),
        ("500 This model requires more GPU memory than you have", FgaError, {}),
        ("429 tokens per day: Limit 90000, Used 89000, Requested 9000. Please try again in 7m", FgaError, {}),
        ("500 llama runner process has terminated: cudaMalloc failed: out of memory", FgaError, {}),
        ("500 llama-server process has terminated: signal: killed", FgaError, {}),
        ("500 vk::Device::allocateMemory: ErrorOutOfDeviceMemory", FgaError, {}),
        ("503 Out of memory for now. Try again in 5s", base.TransientError, {"wait": 5}),
        ("unexpected status code: 500", base.TransientError, {"unexplained": True}),
        ("500 Something broke, so try again", base.TransientError, {"unexplained": False}),
        (
            "429 tokens: Limit 70000, Used 65000, Requested 9000. Please try again in 1m6.5s",
            base.TransientError,
            {"wait": 66.5},
        ),
        (
            "429 Rate limit reached. Please try again in 250ms. See /settings/billing",
            base.TransientError,
            {"wait": 0.25},
        ),
        ("Error 429, You exceeded your current quota. Please retry in 20 seconds", base.TransientError, {"wait": 20}),
        ("429 Too many tokens, please wait before trying again.", base.TransientError, {"shared": True}),
        ("504 the upstream request took too long", base.TransientError, {}),
        ("400 Some tokens of the prompt set off the content filter", base.CallError, {}),
        ("403 Your input was flagged by moderation", base.CallError, {}),
        ("unexpected status code: 429", base.TransientError, {"shared": True}),
        ('Post "http://127.0.0.1:40129/v1": unexpected EOF', base.TransientError, {"shared": False}),
        ("429 tokens per day: Limit 500000, Used 499000, Requested 9000. Please try again in 2h3m", FgaError, {}),
        ("400 Your credit balance is too low", FgaError, {}),
        ("unexpected status code: 401", FgaError, {}),
        ('POST "u": 400 Bad Request content policy', base.CallError, {}),
    ],
)
def test_providers_words(text, kind, details):
    error = diagnose(text, prompt_tokens=10_000)

    assert type(error) is kind
    assert details.items() <= vars(error).items()


@pytest.mark.parametrize(
    ("reply", "words", "code"),
    [
        ("- The roof leaks. [1]\n" * 7 + "-", "loops", 3),
        ("- The roof leaks. [1]\n" * 7, "repeats itself", 0),
        ("The team met. [1] They then went", "looks cut off", 0),
    ],
)
def test_a_broken_reply_is_named_at_every_reuse(machine, server, reply, words, code):
    server.respond = lambda request: reply if request.agent == "key_points" else None
    analyze = ("analyze", "notes.md", *ONE_AGENT)

    for command in (analyze, analyze, ("run",), ("analyze", "notes.md", "--name=again", *ONE_AGENT)):
        done = machine.run(*command, code=code)
        assert (done.stderr.count(words), done.stdout.count(words)) == (1, 1)
    assert len(server.of("key_points")) == 1

    server.respond = lambda request: None
    done = machine.run("run", "--no-cache")
    assert words not in done.stderr + done.stdout


def test_a_faithful_rewriting_is_not_taken_for_a_broken_reply(machine, server):
    song = "We sing it all night long.\n" * 6 + "And then we sing some more"
    machine.install_pattern("translate", "Translate this.")
    server.respond = lambda request: song

    assert "A reply" not in machine.run("-p", "translate", input=song).stderr


def test_a_hosted_call_that_times_out_is_tried_once_more(machine, server, hold):
    hold("key_points")

    assert "without end" in machine.run("-p", "key_points", "notes.md", "--timeout=3", code=1).stderr
    assert len(server.requests) == 2
