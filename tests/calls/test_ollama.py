"""Ollama cuts a long prompt without a word, so fga asks for its limit and keeps well inside it."""

import re

import pytest
from support.machine import REAL_FABRICS
from support.model_server import ModelServer
from support.texts import mixed_text

ONE_AGENT = ("--agent=key_points", "--extractor=lexical", "--check=rules")


@pytest.fixture(params=[None, *REAL_FABRICS], ids=lambda real: "real" if real else "stand-in")
def ollama(request, machine, bare_server):
    machine.install_fabric(bare_server.url, "Ollama", real=request.param)
    return bare_server


def checks(machine, code=0):
    found = machine.json("doctor", code=code)["checks"]
    return {each["name"]: f"{each['state']} {each['detail']} {each['mend']}".strip() for each in found}


@pytest.mark.parametrize("flags", [(), ("--context-tokens=32000",)])
def test_a_small_model_gets_the_whole_text_in_parts_that_fit(machine, ollama, flags):
    ollama.context_length = 3000
    machine.write("long.md", text := mixed_text(3000))

    machine.analyze(*ONE_AGENT, *flags, file="long.md")

    assert {request.num_ctx for request in ollama.requests} == {3000}
    assert max(len(request.text) for request in ollama.requests) < 3000 * 3
    assert set(text.split()) <= {word for request in ollama.requests for word in request.text.split()} | {"#", "##"}
    assert len(ollama.shown) == 1


@pytest.mark.parametrize(
    ("line", "count", "token"),
    [
        ("{},20260314,918273645,5647382910", 300, r"\S|\n"),
        ("{} 회의에서 예산을 다음 주까지 확정하기로 했습니다.", 200, r"[가-힣]|(?<=[가-힣])|\d"),
        ("{} Kokouksessa sovittiin talousarvion vahvistamisesta ensi viikolla.", 260, r"[A-Za-z]{1,2}|\d"),
    ],
)
def test_digits_and_other_languages_fit_a_small_vocabulary(machine, ollama, line, count, token):
    machine.install_pattern("gist", "Give the gist.")
    lines = [line.format(number) for number in range(count)]

    machine.run("-p", "gist", input="\n".join(lines))

    assert max(len(re.findall(token, request.text)) for request in ollama.requests) < 8192
    assert all(any(each in request.text for request in ollama.requests) for each in lines)


def test_a_reply_at_the_modelfiles_cap_is_cut_off(machine, ollama):
    ollama.parameters = 'num_predict                    18\nstop "<end>"'
    ollama.respond = lambda request: "- The team agreed to move the launch to the second week in March because Maya had"

    assert "looks cut off" in machine.run("analyze", "notes.md", *ONE_AGENT).stderr


def test_an_endless_reply_costs_one_timeout(machine, ollama, hold):
    hold("key_points")

    done = machine.run("-p", "key_points", "notes.md", "--timeout=3", code=1)

    assert len(ollama.requests) == 1
    assert "num_predict" in done.stderr


def test_a_model_that_never_ends_a_reply_costs_two_timeouts(machine, ollama, hold):
    hold("dimension_extractor_ultra", "key_points", "action_items", "config_validator", "question_narrowing")

    done = machine.run("analyze", "notes.md", "--timeout=3", "--jobs=1", code=1)

    assert len(ollama.requests) == 2
    assert "answers nothing" in done.stderr


def test_a_model_too_large_for_the_card_stops_at_once(machine, ollama):
    ollama.respond = lambda request: (500, "llama runner process has terminated: cudaMalloc failed: out of memory")

    assert "smaller model" in machine.run("analyze", "notes.md", *ONE_AGENT, code=1).stderr
    assert len(ollama.requests) == 1


def test_a_check_that_cannot_load_its_model_leaves_the_run_complete(machine, ollama):
    ollama.respond = lambda request: (500, "out of memory") if request.agent == "meaning_check" else None

    assert machine.analyze()["status"] == "complete"
    assert "Meaning was not checked" in machine.report()


def test_a_limit_that_cannot_be_learnt_is_named(machine, ollama):
    ollama.context_length = None

    assert "taken to be 8,192 tokens" in machine.run("analyze", "notes.md", *ONE_AGENT).stderr


def test_doctor_asks_ollama_about_the_model(machine, ollama):
    assert checks(machine)["context"] == "ok 8,192 tokens, of the model's 131,072"

    ollama.models = ["other"]
    assert "Ollama has no model 'test-model'" in checks(machine, code=1)["model"]
    ollama.__exit__()
    assert "does not answer" in checks(machine, code=1)["model"]
    assert not ollama.requests


def test_only_fabrics_address_is_asked_and_with_its_key(machine, ollama):
    machine.configure_fabric(f"{ollama.url}/llm/", "Ollama", OLLAMA_API_KEY="made-up")
    with ModelServer() as other:
        machine.env |= {"http_proxy": other.url, "OLLAMA_HOST": other.url}
        checks(machine)

    assert (ollama.shown, other.shown) == ([("/llm/api/show", "Bearer made-up")], [])


def test_doctor_shows_every_vendor_in_force(machine, server):
    with ModelServer() as local:
        local.models = ["judge", "reader"]
        machine.configure_fabric(server.url, OLLAMA_API_URL=local.url)
        agents = '[agents.key_points]\nmodel = "reader"\n[agents.action_items]\nmodel = "absent"'
        machine.write("fga.toml", f'check_model = "judge"\n{agents}')

        found = checks(machine, code=1)

    assert (found["vendor"], found["model"]) == ("ok Groq", "ok test-model")
    assert (found["agent key_points"], found["check_model"]) == ("ok Ollama/reader", "ok Ollama/judge")
    assert found["agent action_items"].startswith("problem No vendor lists")


def test_advice_can_be_typed_where_fabric_has_another_name(machine, bare_server):
    machine.install_fabric(bare_server.url, name="fabric-ai")

    machine.run(*checks(machine)["server"].partition("echo hello | fga ")[2].split(), input="hello")

    assert len(bare_server.requests) == 1
    bare_server.respond = lambda request: (401, "no")
    assert "`fabric-ai --setup`" in machine.run("analyze", "notes.md", code=1).stderr
    (machine.fabric_home / ".env").unlink()
    assert "`fabric-ai --setup`" in checks(machine, code=1)["fabric"]
