"""The MCP server, with the SDK's own client over real stdio."""

import asyncio
import os
import signal
from contextlib import asynccontextmanager, suppress

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation
from support.machine import FGA, age, processes_of, until
from support.model_server import judging

import fga


@asynccontextmanager
async def connect(machine, name="chat-app"):
    parameters = StdioServerParameters(
        command=FGA, args=["mcp", "--project", str(machine.project)], env=machine.env, cwd=machine.home
    )
    async with Client(parameters, client_info=Implementation(name=name, version="2.1")) as client:

        async def call(tool, progress=None, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=progress)
            return {"error": result.content[0].text} if result.is_error else result.structured_content

        call.client = client
        yield call


def story(test):
    """Run an async test to its end."""

    def run(machine, server, hold):
        asyncio.run(test(machine, server, hold))

    return run


@pytest.mark.quick
@story
async def test_a_chat_from_init_to_read(machine, server, hold):
    terminal = machine.json("session", "create", "notes.md")["session"]["id"]
    machine.env["FGA_USER"] = "tester"
    progress = []

    async def on_progress(done, total, message):
        progress.append(message)

    async with connect(machine) as call:
        assert (await call("status"))["status"] == "not_initialized"
        assert (await call("status", session_id="0000000"))["status"] == "expired"
        started = await call("init", task="review notes")
        id, briefing = started["session_id"], started["briefing"]
        assert (started["status"], briefing["user"], briefing["current_session"]) == ("initialized", "tester", terminal)
        assert f"fga run --session {terminal}" in briefing["next_steps"][0]
        assert await call("init", session_id=id) == {
            "status": "already_initialized",
            "session_id": id,
            "revived": False,
            "briefing": None,
        }

        first = await call("analyze", on_progress, session_id=id, path="notes.md")
        assert (first["session_id"], first["status"]) == (id, "complete")
        assert "wisdom_synthesis: done" in progress
        assert "[notes.md:" in (await call("ask", session_id=id, question="Who logged in?"))["answer"]
        assert "of key_points-" in (await call("read", session_id=id, kind="output", name="key_points"))["text"]
        long = "We agreed to sell kites. " * 1000
        second = (await call("analyze", session_id=id, text=long, extractor="lexical", engine="offline"))["session_id"]
        page = await call("read", session_id=second, kind="dimension", name="dim1", page=2)
        assert (page["page"], second != id) == (2, True)

        me = await call("who_am_i", session_id=id)
        assert (me["client_name"], me["client_version"], me["current_task"], me["other_sessions"]) == (
            "chat-app",
            "2.1",
            "review notes",
            [second],
        )
        assert (await call("status", session_id=id))["action_count"] == 8
        assert (await call("list_sessions"))["total"] == 3
        found = (await call("list_sessions", query="Notes.md"))["sessions"]
        assert {each["session_id"] for each in found} == {id, terminal}

    assert (machine.store / "current-session").read_text() == terminal
    messages = fga.FileConversation(fga.open_session(id).path / "turns/@tools.json").messages()
    assert (messages[0].tool_calls[0].name, messages[1].tool_call_id) == ("init", messages[0].tool_calls[0].id)
    machine.run("session", "verify", id)


@story
async def test_no_tool_reads_outside_the_project(machine, server, hold):
    secret = machine.write(machine.home / "secret.txt", "A private text.")
    (machine.project / "link.txt").symlink_to(secret)

    async with connect(machine) as call:
        id = (await call("init"))["session_id"]
        for path in (str(secret), "../home/secret.txt", "link.txt"):
            assert "inside the project" in (await call("analyze", session_id=id, path=path))["error"]
        assert (
            "no such output"
            in (await call("read", session_id=id, kind="output", name="../../../../../home/secret"))["error"]
        )

    assert not server.requests


@story
async def test_two_clients_a_killed_server_and_expiry(machine, server, hold):
    async with connect(machine) as survivor:
        mine = (await survivor("init"))["session_id"]
        with suppress(Exception):  # the client objects to its server's death
            async with connect(machine) as doomed:
                theirs = (await doomed("init", task="tidy up"))["session_id"]
                online = {each["session_id"]: each["pid"] for each in (await survivor("list_online"))["online"]}
                os.kill(online[theirs], signal.SIGKILL)
        assert online.keys() == {mine, theirs}
        assert mine != theirs
        await asyncio.to_thread(until, lambda: len(machine.json("session", "list", "--active")) == 1)
        assert [each["session_id"] for each in (await survivor("list_online"))["online"]] == [mine]

    async with connect(machine) as restarted:
        assert (await restarted("status", session_id=theirs))["status"] == "active"
        assert (await restarted("who_am_i", session_id=theirs))["current_task"] == "tidy up"
        age(fga.open_session(theirs).path, days=1.1)
        for _ in range(2):
            assert (await restarted("status", session_id=theirs))["status"] == "expired"
        revived = await restarted("init", session_id=theirs)
        assert (revived["status"], revived["session_id"], revived["revived"]) == ("initialized", theirs, True)
        assert (await restarted("status", session_id=theirs))["status"] == "active"
        machine.run("session", "clean", theirs)
        assert not (await restarted("list_online"))["online"]


@story
async def test_cancelling_stops_fabric_and_frees_the_session(machine, server, hold):
    release = hold("key_points")
    async with connect(machine) as call:
        id = (await call("init"))["session_id"]
        analysis = asyncio.create_task(call("analyze", session_id=id, path="notes.md"))
        await asyncio.to_thread(until, lambda: server.of("key_points"))
        assert (await call("who_am_i"))["current_task"] == "analyze"

        analysis.cancel()
        with pytest.raises(asyncio.CancelledError):
            await analysis
        await asyncio.to_thread(until, lambda: not processes_of(machine))
        release.set()

        assert machine.json("run", "--session", id)["status"] == "complete"


@story
async def test_a_chat_asks_about_files_and_finds_things_again(machine, server, hold):
    private = machine.write(machine.home / "private/diary.txt", "The zeppelin is hidden in the barn.")
    machine.write("wiki/boat.md", "# Boat club\n\nThe flares are in the locker.\n\nDB_PASSWORD=Tr0ub4dor-3xq9\n")
    (machine.project / "wiki/link.txt").symlink_to(private)
    (machine.project / "wiki/linked").symlink_to(private.parent)
    outside = fga.ask("Where is it?", private, engine="offline").session.id
    fga.analyze(private, engine="offline", cache_dir=machine.home / "elsewhere")

    async with connect(machine) as call:
        id = (await call("init"))["session_id"]
        asked = await call("ask", session_id=id, question="Is it Tr0ub4dor-3xq9?", paths=["wiki"], all=True)
        again = await call("ask", session_id=asked["session_id"], question="Where are the flares?")
        assert (again["read"]["text"], again["findings"][0]["agent"]) == ("Read all of boat.md.", "ask")
        assert not machine.files_with("Tr0ub4dor")
        for path in ("wiki/link.txt", "wiki/linked", "..", str(private)):
            assert "inside the project" in (await call("ask", session_id=id, question="Hm?", paths=[path]))["error"]
        assert "inside the project" in (await call("ask", session_id=outside, question="Hm?"))["error"]

        analysis = await call("analyze", session_id=id, path="wiki/boat.md")
        found = await call("findings", session_id=id, limit=1)
        assert (found["findings"], found["total"]) == (analysis["findings"][:1], len(analysis["findings"]))
        assert (found["checked_by"], found["tally"]) == ("model", analysis["tally"])
        assert (await call("search", words="flare"))["hits"][0] == {
            "session_id": id,
            "place": "boat.md:3",
            "text": "The flares are in the locker.",
        }
        assert (await call("search", words="zeppelin"))["hits"] == []
        await call("pin", session_id=id)
        [listed] = (await call("list_sessions", query="boat club"))["sessions"]
        assert (listed["title"], listed["pinned"]) == ("Boat club", True)

    assert not [request for request in server.requests if "zeppelin" in request.text or "Tr0ub4dor" in request.text]


@story
async def test_tools_are_described_and_failure_and_slowness_are_told(machine, server, hold):
    async with connect(machine) as call:
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
        assert all(each["description"] for tool in tools.values() for each in tool.input_schema["properties"].values())
        assert {name for name, tool in tools.items() if tool.annotations.open_world_hint} == {"analyze", "ask", "check"}
        writers = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
        assert writers == {"init", "analyze", "ask", "check", "pin", "close_task"}

        server.respond = lambda request: (400, "no")
        failed = await call.client.call_tool("analyze", {"text": "We agreed to sell kites.", "extractor": "lexical"})
        assert failed.is_error

        release = hold("ask")

        async def on_progress(done, total, message):
            if message == "Still working.":
                release.set()

        id = (await call("init"))["session_id"]
        await call("ask", on_progress, session_id=id, question="Who logged in?", paths=["notes.md"])
        assert release.is_set()


@story
async def test_a_chat_has_a_text_checked(machine, server, hold):
    wrong = {"verdict": "contradicted", "reason": "Nobody was working."}
    server.respond = lambda request: judging(request, {"whole team": wrong})
    async with connect(machine) as call:
        checked = await call("check", text="The whole team was working. Checkout is slow.", paths=["notes.md"])
        assert [each["verdict"] for each in checked["findings"]] == ["contradicted", "confirmed"]
        assert checked["tally"] == "2 findings: 1 confirmed by Groq/test-model, 1 flagged."
        assert (await call("findings", session_id=checked["session_id"], flagged=True))["total"] == 1
        assert "inside the project" in (await call("check", text="It is.", paths=["../home"]))["error"]


@story
async def test_a_chat_lists_and_closes_the_ledgers_tasks_and_stays_in_the_project(machine, server, hold):
    machine.write(
        "team.md", "## Tasks\n\n- [ ] **Ines:** Oil the gate. ^g6wn\n- [ ] **Tomas:** Paint the door. ^k3f7\n"
    )
    outside = machine.home / "private.md"
    outside.write_text("- [ ] Buy a present. ^p2rs\n")

    async with connect(machine) as call:
        assert "Oil the gate" in str(await call("list_tasks", ledger="team.md", owner="ines"))
        assert (await call("close_task", id="g6wn", ledger="team.md"))["status"] == "done"
        assert "Oil the gate" not in str(await call("list_tasks", ledger="team.md"))
        assert "error" in await call("close_task", id="p2rs", ledger=str(outside))

    assert "- [x] **Ines:** Oil the gate. ^g6wn" in (machine.project / "team.md").read_text()
    assert outside.read_text() == "- [ ] Buy a present. ^p2rs\n"
