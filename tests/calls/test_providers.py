"""Failures that give no reason, replies that are cut off, and fabric's own files."""

import pytest
from support.texts import mixed_text

import fga
from fga.calls import gateway
from fga.calls.replies import looks_cut_off, loops
from fga.engines.fabric import home
from fga.engines.fabric.home import FabricHome
from fga.engines.fabric.printed import diagnose
from fga.errors import FgaError

pytestmark = pytest.mark.quick

ONE_AGENT = {"agents": ["key_points"], "extractor": "lexical", "strategy": "selective", "no_save": True}
LONG = mixed_text(5000)


class Failing(fga.Engine):
    name = "failing"

    def __init__(self, said, when=lambda call: True):
        self.said, self.when, self.failed = said, when, 0

    async def answer(self, call):
        if self.when(call):
            self.failed += 1
            raise diagnose(self.said.format(self.failed), call.tokens)
        return "- A point. [1]"


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(gateway, "_LONGEST_BACKOFF", 0)


@pytest.mark.parametrize(
    "said", ["400 Bad Request", "400 This account may not do that (req_x{})", "400 Too few tokens"]
)
def test_the_same_refusal_at_every_size_stops_the_run(said):
    with pytest.raises(FgaError, match="refuses every request"):
        fga.analyze(text=mixed_text(30_000), engine=(engine := Failing(said)), **ONE_AGENT)

    assert engine.failed <= 8


@pytest.mark.parametrize("said", ["400 Bad Request", "400 Unhappy", "unexpected status code: 500", "empty response"])
def test_an_unexplained_failure_of_a_large_prompt_is_tried_in_halves(said):
    engine = Failing(said, lambda call: call.tokens > 6000)

    assert fga.analyze(text=LONG, engine=engine, **ONE_AGENT).status == "complete"
    assert 1 <= engine.failed <= 4


def test_a_refusal_of_one_passage_is_a_gap_and_is_halved_only_once():
    engine = Failing("400 Unhappy", lambda call: "ref1x" in call.input and call.agent == "key_points")

    result = fga.analyze(text=LONG, engine=engine, **ONE_AGENT)

    assert (engine.failed, result.status) == (2, "partial")


@pytest.mark.parametrize(
    ("reply", "is_cut"),
    [
        ("- One is done. [1]\n- Two is due on Friday and", True),
        ("- One is done. [1]\n- Two is due. [1, ", True),
        ("Run this:\n```sh\nls", True),
        ("| a | b |\n|---|---|\n| one | tw", True),
        ("- A is so. [1]\n- B is so. [2]\n- C is so. [3]\n- The fourth thing was agr", True),
        ("- Paint the shed\n- Mend the roof\n- Water the roses\n- Call the man next door", False),
        ("- A is so. [1]\n- B is so. [2]\n- C is so. [3]\n\n## Risks\n\n- None", False),
        ("Run this:\n```sh\nls\n```", False),
        ("Friday", False),
        ("- One is done. [1]\n-", True),
        ("1. One is done.\n2.", True),
        ("The team met on Monday. They then went", True),
        ("- One is done. [1]\n- The second thing was agr", True),
        ("Die Sitzung war kurz. Danach wurde das Budget", True),
        ("会议很短。然后我们讨论了预", True),
        ("- Paint the shed. Owner: Maya Lin", False),
        ("It is done. See https://example.test/notes", False),
        ("To do:\n- Call the man next door", False),
        ("A short title for the notes", False),
    ],
)
def test_cut_off_replies(reply, is_cut):
    assert looks_cut_off(reply, fga.Model()) is is_cut


@pytest.mark.parametrize(
    ("reply", "is_loop"),
    [
        ("- The roof leaks. [1]\n" * 7 + "-", True),
        ("".join(f"{n}. Maya will call the bank. [{n}]\n" for n in range(1, 6)), True),
        ("It began well" + ", and then it went on" * 9, True),
        ("- 屋顶需要修理。\n- 周五之前完成。\n" * 4, True),
        ("".join(f"- Server {n} was patched on Friday.\n" for n in range(9)), False),
        ("".join(f"## {name}\n\nNothing was said about this.\n" for name in "ABCDE"), False),
        ("| May |" + " 0 |" * 30, False),
        ("No, no, no, no.", False),
    ],
)
def test_replies_that_loop(reply, is_loop):
    assert loops(reply) is is_loop


def test_a_reply_at_the_vendors_cap_is_cut_off_and_the_report_says_so():
    class Capped(fga.Engine):
        name = "capped"

        def resolve(self, model, vendor, pattern):
            return fga.Model(reply_tokens=100)

        async def answer(self, call):
            return "word " * 100

    assert "looks cut off" in fga.analyze(text="We agreed to paint.", engine=Capped(), **ONE_AGENT).text


def test_the_env_file_is_read_as_fabric_reads_it():
    text = "# A=no\nA: one # remark\nexport B=$A-${A}\r\nC='$A'\nD=\"x\\ny \\$A\"\nE=${HOME}/p\nF=a#b\nG=\nH=http://h:1"

    assert home.parse(text) == dict(
        zip("ABCDEFGH", ["one", "one-one", "$A", "x\ny $A", "/p", "a#b", "", "http://h:1"], strict=True)
    )


def test_thinking_off_is_a_word(machine):
    machine.write(machine.fabric_home / "config.yaml", "thinking: off\nmodel: 4.10\nraw: off")

    assert FabricHome().options == {"thinking": "off", "model": "4.10", "raw": False}
