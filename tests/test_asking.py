"""Ask about a session, or about files."""

from support.texts import mixed_text

import fga


def test_ask_selects_cites_and_records(machine, server):
    machine.write("long.txt", mixed_text(9000) + "\nThe spare key is under the zebra statue, by the door.\n")
    machine.analyze(file="long.txt")
    server.take()

    def respond(request):
        return f"Under the statue [{next(n for n, text in request.passages.items() if 'zebra' in text)}]"

    server.respond = respond
    answer = machine.json("ask", "Where is the spare key?")["answer"]
    machine.run("ask", "Are you sure?")

    assert answer == f"Under the statue [long.txt:{(machine.project / 'long.txt').read_text().count(chr(10))}]"
    assert [role for role, _ in server.requests[1].messages] == ["user", "assistant", "user"]
    assert [turn["content"] for turn in machine.json("session", "view")["turns"]][:2] == [
        "Where is the spare key?",
        answer,
    ]
    machine.run("session", "verify")


def test_asking_one_agent_keeps_to_what_it_read(machine, server):
    name = machine.analyze()["session"]["name"]
    server.take()

    machine.run("ask", "Is the soup safe?", "--agent", "threat_intelligence")

    assert "CVE-2024-6387" in server.requests[0].text
    assert "lentil" not in server.requests[0].text
    assert "Is the soup safe?" in (machine.fabric_home / f"sessions/{name}-agent-threat_intelligence.json").read_text()
    assert "key_points" in machine.run("ask", "Hm?", "--agent", "keypoints", code=2).stderr


def test_a_long_conversation_stays_within_the_limit():
    class Talkative(fga.Engine):
        name, largest = "talkative", 0

        async def answer(self, call):
            self.largest = max(self.largest, call.tokens)
            return "A long answer. " * 100

    engine = Talkative()
    id = fga.analyze(text=mixed_text(5000), engine="offline").session.id

    for number in range(12):
        fga.ask(f"What about tomato {number}?", session=id, engine=engine, context_tokens=2000)

    assert 500 < engine.largest <= 2000
    assert len(fga.open_session(id).turns) == 24


def test_offline_ask_quotes_the_best_match(machine):
    machine.analyze()

    assert "with lemon juice.” [notes.md:53]" in machine.run("ask", "What goes in the soup?").stdout
    assert "No passage" in machine.run("ask", "Any giraffes?").stdout
