import os
import threading

import pytest
from hypothesis import settings
from support.machine import Machine
from support.model_server import ModelServer
from support.warm import taking_turns

from fga.calls.gateway import PACERS

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start the real command for every run, and fork none")


@pytest.fixture(scope="session")
def warm(request):
    with taking_turns() as processes:
        yield None if request.config.getoption("--cold") else processes


@pytest.fixture
def outside_env():
    """The environment from before `machine` replaced it, for the tests that need pip or a browser."""
    return dict(os.environ)


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch, outside_env, warm):
    """Every test gets a machine of its own, with no fabric. In-process code sees it too."""
    machine = Machine(tmp_path.resolve(), warm)
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    PACERS.clear()  # they outlive a test, as they outlive a call
    monkeypatch.chdir(machine.project)
    return machine


@pytest.fixture
def bare_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(machine, bare_server):
    """A model server, with the stand-in fabric installed and pointed at it."""
    machine.install_fabric(bare_server.url)
    return bare_server


@pytest.fixture
def hold(bare_server):
    """hold(*agents) makes those agents' calls hang, until the event that it returns is set."""
    release = threading.Event()

    def hold(*agents):
        bare_server.respond = lambda request: None if request.agent not in agents or release.wait(120) else ""
        return release

    yield hold
    release.set()
