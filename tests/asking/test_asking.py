"""Ask about a session, or about files."""

import json
import os
import re

import pytest
from support.machine import snapshot
from support.texts import mixed_text

import fga

KEY_LINE = "The spare key is under the zebra statue, by the door."
PASSWORD = "Tr0ub4dor-3xq9"


class Scripted(fga.Engine):
    """Gives its replies in turn, the last one for ever. `{word}` cites the passage that has the word."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies, self.calls = list(replies) or ["It says so. [1]"], []

    async def answer(self, call):
        self.calls.append(call)
        reply = self.replies.pop(0) if self.replies[1:] else self.replies[0]
        passages = re.findall(r"(?ms)^\[(\d+)\] (.*?)(?=^\[\d+\] |^=== |\Z)", self.sent)
        return re.sub(r"\{(\w+)\}", lambda word: next(f"[{n}]" for n, text in passages if word[1] in text), reply)

    @property
    def sent(self):
        return "\n".join([*(message.content for message in self.calls[-1].history), self.calls[-1].prompt])


@pytest.mark.quick
def test_ask_selects_cites_and_records(machine, server):
    machine.write("long.txt", mixed_text(9000) + "\nThe spare key is under the zebra statue, by the door.\n")
    machine.analyze(file="long.txt")
    server.take()

    def respond(request):
        return f"Under the statue [{next(n for n, text in request.passages.items() if 'zebra' in text)}]"

    server.respond = respond
    answer = machine.json("ask", "Where is the spare key?")["answer"]
    server.respond = lambda request: None
    assert "Read all of long.txt." in machine.run("ask", "Are you sure?").stdout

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

    asked = machine.run("ask", "Is the soup safe?", "--agent", "threat_intelligence")

    assert "Read all of what threat_intelligence read of notes.md." in asked.stdout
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


def test_a_document_that_fits_is_sent_whole_and_follow_ups_keep_the_prefix(machine):
    engine = Scripted()
    first = fga.ask("Who logged in?", "notes.md", engine=engine)
    opening = engine.sent
    fga.ask("And when?", session=first.session, engine=engine)

    lines = (machine.project / "notes.md").read_text().splitlines()
    assert all(line.strip() in opening.partition("Who logged in?")[0] for line in lines)
    assert "File: notes.md" in opening
    assert engine.sent.startswith(f"{opening}\nIt says so. [1]\n")
    assert engine.sent.count(lines[-1]) == 1
    assert (first.read.share, first.read.text) == (1, "Read all of notes.md.")


def test_a_long_document_gives_its_best_passages_and_the_summary(machine):
    text = f"{mixed_text(6000)}\n\nPOSTGRES_TIMEOUT is 45 here.\n\nThat was raised in May.\n\n{mixed_text(3000)}"
    session = fga.analyze(text=text, engine="offline").session
    engine = Scripted("It is 45. {POSTGRES}")

    answer = fga.ask("Which timeouts are set?", session=session, engine=engine, context_tokens=5000)

    assert "raised in May" in engine.sent
    assert "=== from the report on it ===" in engine.sent
    assert 3000 < engine.calls[0].tokens <= 3750
    assert [(each.check, each.evidence[0].quote) for each in answer.findings] == [
        ("ok", "POSTGRES_TIMEOUT is 45 here.\n\nThat was raised in May.")
    ]
    assert re.fullmatch(r"Read \d\d% of input: \d+ passages. To read all, add --all.", answer.read.text)


def test_an_answer_that_the_source_does_not_bear_out_is_flagged(machine):
    machine.write("fee.txt", "The berth fee is $40,000 a year.")

    answer = fga.ask("What is the fee?", "fee.txt", engine=Scripted("The berth fee is $90,000 a year. {berth}"))

    assert answer.findings[0].check == "flagged"
    assert "flagged: " in answer.answer


@pytest.mark.parametrize("miss", ["Only failures.\n**SEARCH:** Accepted, opened", "I see no line that says Accepted."])
def test_a_miss_is_searched_again_in_the_models_words(machine, miss):
    lines = [f"Dec 10 07:{n // 60:02}:{n % 60:02} box sshd[{n}]: Failed login for root, port {n}" for n in range(2000)]
    lines[1333] = "Dec 10 07:22:13 box sshd[7]: Accepted publickey for marek"
    machine.write("auth.log", "\n".join(lines))
    engine = Scripted(miss, "Yes, marek. {Accepted}\nSEARCH: more")

    answer = fga.ask("Did anyone get in?", "auth.log", engine=engine, every_line=True, context_tokens=4000)

    assert ["Accepted" in call.input for call in engine.calls] == [False, True]
    assert answer.answer == "Yes, marek. [auth.log:1334-1339]"
    digested = fga.ask("Did anyone get in?", "auth.log", engine=Scripted("Yes, marek. {Accepted}"))
    assert (digested.answer, digested.read.text) == (
        "Yes, marek. [auth.log:1334]",
        "Read all of the digest of auth.log.",
    )


def test_all_reads_every_part_and_keeps_the_citations(machine):
    path = machine.write("long.txt", f"{mixed_text(6000)}\n\n{KEY_LINE}\n")

    class Reader(Scripted):
        async def answer(self, call):
            merged = re.search(r"(?m)^=== notes on a part ===\n(.*)", call.input)
            self.replies = [
                merged[1] if merged else "Under the statue. {zebra}" if "zebra" in call.input else "NOTHING."
            ]
            return await super().answer(call)

    engine = Reader()
    with pytest.raises(fga.InputError, match="Nothing was sent"):
        fga.ask("Where?", path, engine=engine, all=True, context_tokens=3000, max_total_tokens=5000)
    assert not engine.calls
    answer = fga.ask("Where?", path, engine=engine, all=True, context_tokens=3000)

    sent = "".join("".join(call.input for call in engine.calls).split())
    assert all("".join(line.split()[:6]) in sent for line in path.read_text().splitlines())
    assert answer.answer == f"Under the statue. [long.txt:{path.read_text().count(chr(10))}]"
    assert answer.read.share == 1


def test_a_refused_prompt_is_sent_again_shorter():
    class Small(Scripted):
        async def answer(self, call):
            if call.tokens > 3000:
                raise fga.TooLongError("too long")
            return await super().answer(call)

    answer = fga.ask("Where is the key?", text=f"{mixed_text(5000)}\n\n{KEY_LINE}", engine=Small("There. {zebra}"))

    assert 0 < answer.read.share < 1
    assert answer.findings[0].evidence[0].quote == KEY_LINE


@pytest.mark.quick
def test_a_folder_is_asked_in_one_call_and_followed_in_one_session(machine, server):
    machine.write("wiki/standup_2026-03-02.md", "The launch is on a Monday.")
    os.utime(machine.write("wiki/sub/ideas.md", "We could sell kites."), (1e9, 1e9))
    machine.write("wiki/blob.bin", b"\0\1\2" * 999)

    first = machine.run("ask", "When is the launch?", "wiki")
    [request] = server.take()
    assert "(File: standup_2026-03-02.md; Date: 2026-03-02)" in request.text
    assert re.search(r"File: sub/ideas.md; Date: 2001-09-0\d", request.text)
    assert "Read all of 2 files." in first.stdout
    assert "Left out 1 file" in first.stderr

    machine.write("wiki/standup_2026-03-02.md", "The launch is on a Friday.")
    machine.write("wiki/new.md", "Kites are sold out.")
    machine.run("ask", "And now?", cwd=machine.project / "wiki")
    [request] = server.take()
    assert all(each in request.text for each in ("on a Friday", "sold out", "When is the launch?"))
    assert "on a Monday" not in request.text

    answer = machine.json("ask", "Anything else?", "./wiki/")
    assert answer["findings"][0]["evidence"][0]["source"] == "sub/ideas.md"
    assert len(machine.sessions()) == 1
    assert "Anything else?" in machine.run("session", "export", "--format=markdown", "-o", "-").stdout
    machine.run("session", "verify")


def test_a_large_folder_is_searched_and_its_secrets_are_known_everywhere(machine):
    for number in range(150):
        machine.write(f"wiki/{number}.md", f"# Note {number}\n\n{mixed_text(500)}")
    machine.write("wiki/env.txt", f"DB_PASSWORD={PASSWORD}\n")
    machine.write("wiki/key.md", f"---\ndate: 2025-05-06\n---\n{KEY_LINE} The safe opens with {PASSWORD}.")
    machine.write("wiki/船.md", "船棚的屋顶漏水，周五修理。")
    engine = Scripted("Under the statue. {zebra}", "周五。 {屋顶}")

    answer = fga.ask(f"Where are the spare keys? Is it {PASSWORD}?", "wiki", engine=engine, context_tokens=4000)

    assert answer.answer == "Under the statue. [key.md:4]"
    assert "Date: 2025-05-06" in engine.sent
    assert (answer.read.of_files, len(engine.calls)) == (153, 1)
    assert PASSWORD not in engine.sent + repr(answer)
    assert not machine.files_with(PASSWORD)
    assert "船.md:1" in fga.ask("屋顶什么时候修理？", "wiki", engine=engine, context_tokens=4000).answer


def test_piped_text_is_kept_for_follow_ups_and_a_later_analysis(machine):
    for _ in range(2):
        assert "[stdin:1]" in machine.run("ask", "Where is the key?", "-", input=KEY_LINE).stdout

    assert "[stdin:1]" in machine.run("ask", "Which statue?").stdout
    assert len(machine.sessions()) == 1
    assert machine.json("run")["status"] == "complete"


def test_a_stock_patterns_session_is_asked_with_its_output(machine, server):
    machine.install_pattern("ideas", "List the ideas.")
    server.respond = lambda request: "- Idea three: sell kites" if "List the ideas" in request.text else None
    session = fga.analyze("notes.md", agents=["ideas"], extractor="lexical").session
    store = fga.store.store.Store.at()
    with store.edit(session.id, "test") as opened:
        opened.state.steps = opened.state.readers
        opened.commit()

    fga.ask("Expand on idea three", session=session)

    assert "sell kites" in server.requests[-1].text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " ", "inputs": "notes.md"}, "question is empty"),
        ({"question": "What", "inputs": ["was", "decided?"]}, "question in quotes"),
        ({"question": "Who?", "inputs": "notes.md", "session": "abc"}, "not several"),
        ({"question": "Who?", "inputs": "notes.md", "agent": "key_points"}, "analyzed session"),
        ({"question": "Who?", "inputs": "empty.md"}, "is empty"),
    ],
)
def test_a_bad_question_leaves_nothing(machine, arguments, message):
    machine.write("empty.md", "")

    with pytest.raises(fga.InputError, match=message):
        fga.ask(**arguments)

    assert not machine.sessions()


def test_the_list_of_followed_files_is_not_taken_on_trust(machine):
    session = fga.ask("Who logged in?", "notes.md").session
    listed = session.path / "followed.json"
    machine.run("session", "export", session.id, "-o", "a.tar.gz")
    imported = machine.json("session", "import", "a.tar.gz")["session"]
    assert not [path for path, data in snapshot(imported["path"]).items() if str(machine.project).encode() in data]

    listed.write_text(json.dumps(json.loads(listed.read_text()) | {"paths": [str(machine.write("other.txt", "Hm."))]}))

    with pytest.raises(fga.InputError, match="has no input"):
        fga.ask("Who?", session=session)


def test_search_looks_in_files_when_told_to_and_suggests_that(machine):
    machine.write("notes/a.md", "# Kiln\n\nThe buffer tank leaks.\nIts password: Kv83mTq7!z opens the buffers.\n")
    machine.write("notes/b.md", "Nothing here.\n")

    assert "fga search Buffer --in notes/" in machine.run("search", "Buffer", "notes/").stderr
    found = machine.json("search", "Buffer", "--in", "notes/")

    assert found[0] == {"place": "a.md:3", "text": "The buffer tank leaks."}
    assert [each["place"] for each in found if "Kv83" not in each["text"]] == ["a.md:3", "a.md:4"]
    assert "No file" in machine.run("search", "zebra", "--in", "notes").stderr
    assert "absent" in machine.run("search", "zebra", "--in", "absent", code=2).stderr
