"""What a release offered stays. Lines are only ever added to the fixture, when a release adds to the interface."""

import pytest
from support import surface
from support.machine import ROOT

RELEASED = (ROOT / "tests/fixtures/released-interface.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("prefixes", "offered"),
    [
        (("fga.", "setting "), lambda machine: surface.python_api()),
        ("$ ", lambda machine: surface.commands()),
        ("json ", surface.json_output),
        ("mcp ", surface.mcp_tools),
    ],
    ids=["API", "flags", "JSON", "MCP"],
)
def test_nothing_released_has_gone(machine, server, prefixes, offered):
    promised = {line for line in RELEASED if line.startswith(prefixes)}

    assert promised
    assert sorted(promised - set(offered(machine))) == []
