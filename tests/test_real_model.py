"""The whole path with a real model. It is opt-in, and asserts structure only, since a small model says little."""

import os

import pytest
from support.machine import REAL_FABRICS

URL = os.environ.get("REAL_MODEL_URL")


@pytest.mark.skipif(not (URL and REAL_FABRICS), reason="set REAL_FABRIC, and REAL_MODEL_URL to a local model server")
def test_a_real_model_through_real_fabric(machine):
    machine.install_fabric(URL, "LM Studio", real=REAL_FABRICS[0])

    result = machine.analyze("--context-tokens=8000", "--jobs=2")

    assert (result["status"], result["engine"]) == ("complete", "fabric")
    assert {id for step in result["steps"] for id in step["dimensions"]} == {
        each["id"] for each in result["dimensions"]
    }
    assert all((machine.output / f"results/{step['agent']}.md").read_text().strip() for step in result["steps"])
    assert (result["checked_by"] == "model") != ("Meaning was not checked" in machine.report())
    assert "## Coverage" in machine.report()
    assert result["session"]["name"] in machine.fabric_sessions()
    assert machine.json("ask", "Which account was used?")["answer"]
    assert machine.analyze("--context-tokens=8000")["usage"]["calls"] == 0
