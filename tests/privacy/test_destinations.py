"""Text goes only where its user has chosen, whatever a project, an archive or a link says."""

import pytest
from support.model_server import ModelServer

LOCAL = ("-V", "LM Studio", "-m", "local-model")


@pytest.fixture
def local(machine, server):
    """A second vendor. `server` is the hosted one, and fabric's default."""
    with ModelServer() as local:
        local.models = ["local-model", "local-large"]
        machine.configure_fabric(server.url, LM_STUDIO_API_URL=f"{local.url}/v1")
        yield local


def test_a_project_cannot_undo_the_users_offline_or_no_save(machine, server):
    machine.write("fga.toml", 'engine = "fabric"\nno-save = false')
    assert machine.analyze()["engine"] == "fabric"
    server.take()
    machine.write(machine.home / ".config/fga/fga.toml", 'engine = "offline"\nno_save = true')

    result = machine.analyze()

    assert (result["engine"], result["session"], server.requests) == ("offline", None, [])
    assert machine.analyze("--engine=fabric")["engine"] == "fabric"


@pytest.mark.parametrize(
    "project",
    [
        '[agents.wisdom_synthesis]\nvendor = "Groq"\nmodel = "other"',
        '[agents.wisdom_synthesis]\nmodel = "other"',
        '[agents.key_points]\nmodel = "Groq|other"',
        'check_model = "Groq/other"',
    ],
)
def test_a_vendor_given_by_its_flag_holds_for_every_call_of_the_session(machine, server, local, project):
    machine.write("fga.toml", project)

    machine.analyze(*LOCAL)
    machine.run("run", "--no-cache")
    machine.run("ask", "Who?", "--agent=wisdom_synthesis", "--check=model")

    assert ({request.model for request in local.requests}, server.requests) == ({"local-model"}, [])
    machine.analyze()
    assert "other" in {request.model for request in server.requests}


def test_an_agent_keeps_its_model_at_that_vendor_and_another_flag_may_name_another(machine, server, local):
    machine.write("fga.toml", '[agents.wisdom_synthesis]\nmodel = "local-large"')

    machine.analyze(*LOCAL, "--check-model=Groq/other")

    assert local.of("wisdom_synthesis")[0].model == "local-large"
    assert [request.agent for request in server.requests] == ["meaning_check"]


@pytest.mark.parametrize("branched", [False, True])
def test_an_archive_does_not_choose_the_vendor(machine, server, local, branched):
    machine.write("mine.md", "Read it.")
    machine.write("flow.toml", '[agents.mine]\npattern = "mine.md"\nmodel = "local-large"')
    machine.analyze(*LOCAL, "--workflow=flow.toml", "--check-model=local-large")
    machine.run("run", "key_points", "-m", "local-large")
    machine.run("session", "export", "-o", "a.tar.gz")
    machine.run("session", "import", "a.tar.gz")
    machine.run("session", "branch" if branched else "view")
    local.take()

    for agent in ("mine", "key_points", "wisdom_synthesis"):
        machine.run("ask", f"Who, {agent}?", "--agent", agent, "--check=model")

    assert (len(server.of("ask")), local.requests) == (3, [])
    machine.run("run", *LOCAL)
    server.take()
    machine.run("ask", "And now?")
    assert not server.requests


@pytest.mark.parametrize(
    "command", [("analyze", "docs"), ("ask", "Where?", "docs"), ("check", "notes.md", "docs")], ids=lambda each: each[0]
)
def test_a_link_that_leads_outside_a_folder_is_skipped_and_named(machine, server, command):
    diary = machine.write(machine.home / "diary.txt", "The zeppelin is in the barn.")
    machine.write("docs/a.txt", "The garden has grown well.")
    (machine.project / "docs/link.txt").symlink_to(diary)
    (machine.project / "docs/twin.txt").symlink_to("a.txt")

    done = machine.run(*command, code=None)

    assert "link.txt" in done.stderr
    assert "twin.txt" not in done.stderr
    assert server.requests
    assert not any("zeppelin" in request.text for request in server.requests)
    machine.run(*command, "docs/link.txt", code=None)
    assert any("zeppelin" in request.text for request in server.requests)
