"""The whole path with a real model. It is opt-in, and asserts structure only, since a small model says little."""

import os
import re
from pathlib import Path

import pytest
from support.machine import REAL_FABRICS

URL = os.environ.get("REAL_MODEL_URL")

OLLAMA_URL, OLLAMA_MODEL = os.environ.get("REAL_OLLAMA_URL"), os.environ.get("REAL_OLLAMA_MODEL")
OLLAMA_LOG = os.environ.get("REAL_OLLAMA_LOG")
needs_ollama = pytest.mark.skipif(
    not (OLLAMA_URL and OLLAMA_MODEL and REAL_FABRICS), reason="set REAL_FABRIC, REAL_OLLAMA_URL and REAL_OLLAMA_MODEL"
)


@pytest.fixture
def ollama(machine):
    machine.install_fabric(OLLAMA_URL, "Ollama", real=REAL_FABRICS[0])
    machine.configure_fabric(OLLAMA_URL, "Ollama", DEFAULT_MODEL=OLLAMA_MODEL)


@pytest.mark.skipif(not (URL and REAL_FABRICS), reason="set REAL_FABRIC, and REAL_MODEL_URL to a local model server")
def test_a_real_model_through_real_fabric(machine):
    machine.install_fabric(URL, "LM Studio", real=REAL_FABRICS[0])

    analyze_and_ask(machine)


@needs_ollama
def test_a_real_ollama_through_real_fabric(machine, ollama):
    analyze_and_ask(machine)


@needs_ollama
def test_doctor_learns_from_a_real_ollama(machine, ollama):
    machine.env["FGA_CONTEXT_TOKENS"] = "99000000"

    checks = {each["name"]: each for each in machine.json("doctor")["checks"]}

    assert re.fullmatch(r"([\d,]+) tokens, of the model's \1", checks["context"]["detail"])
    machine.configure_fabric(OLLAMA_URL, "Ollama", DEFAULT_MODEL="never-pulled")
    assert "Ollama has no model 'never-pulled'" in machine.run("doctor", code=1).stdout


@needs_ollama
@pytest.mark.skipif(not OLLAMA_LOG, reason="set REAL_OLLAMA_LOG to the server's log, which alone tells of a cut")
def test_a_real_ollama_cuts_no_table_of_figures(machine, ollama):
    """By the usual estimate it would fit in one call."""
    machine.write("sum.md", "Give the largest amount.")
    machine.write("sums.csv", "\n".join(f"{n},{7919**3 * n},{104729**2 * n}" for n in range(1, 50)))
    log = Path(OLLAMA_LOG)
    before = log.stat().st_size

    result = machine.json("-p", "./sum.md", "sums.csv", "--context-tokens=1400", "--jobs=1", code=None)

    logged = log.read_bytes()[before:]
    assert logged.count(b"/api/chat") == result["usage"]["calls"] > 1
    assert b"truncating input" not in logged


def analyze_and_ask(machine):
    result = machine.analyze("--context-tokens=8000", "--jobs=2", code=None)

    errors = [step["error"] for step in result["steps"] if step["error"]]
    assert all("loops" in error for error in errors)
    assert (result["status"], result["engine"]) == ("partial" if errors else "complete", "fabric")
    assert {id for step in result["steps"] for id in step["dimensions"]} == {
        each["id"] for each in result["dimensions"]
    }
    assert all((machine.output / f"results/{step['agent']}.md").read_text().strip() for step in result["steps"])
    assert (result["checked_by"] == "model") != ("Meaning was not checked" in machine.report())
    assert "## Coverage" in machine.report()
    assert result["session"]["name"] in machine.fabric_sessions()
    assert machine.json("ask", "Which account was used?")["answer"]
    again = machine.analyze("--context-tokens=8000", code=None)
    assert (again["usage"]["calls"], again["status"], again["warnings"]) == (0, result["status"], result["warnings"])
