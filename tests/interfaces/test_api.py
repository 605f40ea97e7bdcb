"""The Python API, the message type and the conversations."""

import asyncio
import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import fga
from fga import Message, Role, ToolCall, api
from fga.settings import SETTINGS

pytestmark = pytest.mark.quick


def test_analyze_is_silent_typed_and_reports_progress(machine, server, capfd):
    events = []

    result = fga.analyze("notes.md", progress=events.append)

    assert capfd.readouterr() == ("", "")
    assert (result.status, result.report.read_text()) == ("complete", result.text)
    assert {event.agent for event in events if event.kind == "finished"} > set(result.outputs)
    assert [each.id for each in fga.list_sessions()] == [result.session.id]
    assert fga.open_session(result.session.id).outputs == result.outputs
    assert not machine.output.exists()
    assert not (machine.store / "current-session").exists()


def test_it_works_inside_a_running_loop():
    async def notebook():
        return fga.analyze(text="We agreed to meet.", no_save=True)

    assert "We agreed to meet." in asyncio.run(notebook()).text


def test_mistakes_are_input_errors():
    with pytest.raises(fga.InputError, match="either a path or a text"):
        fga.analyze()
    with pytest.raises(fga.InputError, match="Did you mean 'strategy'"):
        fga.analyze("notes.md", stratgy="full")


def test_every_public_name_exists():
    assert all(getattr(fga, name) for name in fga.__all__)
    assert not hasattr(fga, "Request")


def test_a_message_round_trips_through_json():
    for message in (
        Message(Role.ASSISTANT, "", (ToolCall("1", "read", "{}"),)),
        Message(Role.TOOL, "ok", tool_call_id="1"),
    ):
        assert Message.from_dict(json.loads(json.dumps(message.to_dict()))) == message


@pytest.fixture(params=["memory", "file"])
def conversation(request, tmp_path):
    return fga.MemoryConversation("chat") if request.param == "memory" else fga.FileConversation(tmp_path / "chat.json")


def test_a_conversation_adds_lists_and_clears(conversation):
    assert (conversation.id, conversation.messages()) == ("chat", ())
    conversation.add(Message(Role.USER, "Hi"))
    conversation.add(Message(Role.ASSISTANT, "Hello"))
    assert [message.content for message in conversation.messages()] == ["Hi", "Hello"]
    conversation.clear()
    assert conversation.messages() == ()


def test_a_conversation_cannot_be_altered_from_outside(conversation):
    calls = [ToolCall("1", "read", "{}")]
    conversation.add(Message(Role.ASSISTANT, "", calls))
    seen = conversation.messages()

    calls.clear()
    with pytest.raises(dataclasses.FrozenInstanceError):
        seen[0].content = "changed"
    conversation.add(Message(Role.USER, "later"))

    assert seen == conversation.messages()[:1] == (Message(Role.ASSISTANT, "", (ToolCall("1", "read", "{}"),)),)


def test_a_conversation_is_safe_under_threads(conversation):
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda n: conversation.add(Message(Role.USER, str(n)), Message(Role.ASSISTANT, str(n))), range(60))
        )

    contents = [message.content for message in conversation.messages()]
    assert contents[::2] == contents[1::2]
    assert sorted(map(int, contents[::2])) == list(range(60))


def test_a_session_of_ones_own_engine_does_not_go_to_fabric_unasked(machine, server):
    class Local(fga.Engine):
        name = "local"

        async def answer(self, call):
            return "- Answered here [1]"

    session = fga.analyze("notes.md", engine=Local(), extractor="lexical").session

    with pytest.raises(fga.InputError, match="own engine, 'local'"):
        fga.ask("Who logged in?", session=session)
    for option in ("no_save", "dry_run"):
        with pytest.raises(fga.InputError, match="for a new analysis"):
            fga.ask("Who logged in?", session=session, engine=Local(), **{option: True})
    assert "Answered here" in fga.ask("Who logged in?", session=session, engine=Local()).answer
    assert len(fga.open_session(session).turns) == 2
    assert not server.requests


def test_a_message_takes_nothing_that_could_change_later():
    with pytest.raises(TypeError, match="JSON text"):
        ToolCall("1", "read", {"page": 2})
    with pytest.raises(TypeError, match="text"):
        Message(Role.USER, ["Hi"])


def test_the_typed_keywords_are_settings():
    assert set(api.AnalyzeOptions.__annotations__) - set(SETTINGS) == {"workflow"}
