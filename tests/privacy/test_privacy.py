"""Secrets stay at home: these look at all that the model server received, and all that is on disk."""

import re

import pytest

import fga
from fga.concurrency import wait
from fga.errors import InputError
from fga.sessions import lineage, sharing
from fga.settings.loading import load
from fga.store.session import serialization
from fga.store.store import Store

PASSWORD, TOKEN = "Tq7_wharf*Lantern92", "ghp_" + "Zk4Rw9Ub2Xn7" * 3
INCIDENT = f"""# Outage

The shop host was breached after a failed login storm. Someone pasted {PASSWORD} into the chat.

```yaml
services:
  db:
    image: postgres:16
    environment:
      POSTGRES_PASSWORD: "{PASSWORD}"
      GITHUB_TOKEN: {TOKEN}
```

# Next steps

We agreed to rotate {TOKEN} by Friday.
"""
CALL = """Ingrid Falkner: Write to ingrid@quay.example about Bluefin.
Osei Tamakloe: I will block 203.0.113.77 by Friday.
Ingrid Falkner: We agreed to close the slipway.
Osei Tamakloe: Good.
"""
PERSONAL = ("Ingrid", "Falkner", "Osei", "quay.example", "203.0.113.77", "Bluefin")
LEXICAL = {"extractor": "lexical"}


class Echo(fga.Engine):
    """Repeats the passages that it is given."""

    name = "echo"

    def __init__(self):
        self.sent = ""

    async def answer(self, call):
        self.sent += call.prompt
        return "\n".join(f"- {line} [1]" for line in call.input.split("\n") if re.search("[a-z]", line))


def leaks(text):
    return [piece for piece in ("lantern92", TOKEN[4:16].lower()) if piece in text.lower()]


def leaking_files(machine):
    files = (path for root in (machine.project, machine.home) for path in root.rglob("*") if path.is_file())
    return sorted(path.name for path in files if leaks(path.name + path.read_text("latin-1")))


def test_no_secret_is_sent_stored_or_shown(machine, server):
    machine.write("incident.md", INCIDENT)
    machine.install_pattern("mine", "Judge it for {{who}}, whose key is {{db_password}}.")
    flags = ["--agent=mine", "--agent=config_validator", "--extractor=model", f"--name=about {TOKEN}"]

    done = machine.run(
        "analyze", "incident.md", *flags, f"--var=who={PASSWORD}", "--var=db_password=Vy3mast!x", "--json"
    )
    machine.run("session", "export", "-o", "page.html")
    shown = machine.run("session", "view", "--json").stdout + machine.run("session", "replay").stdout

    received = "\n".join(request.text for request in server.requests)
    assert not leaks(received + done.stdout + done.stderr + shown)
    assert leaking_files(machine) == ["1.txt", "incident.md"]
    assert "Vy3mast" not in received + shown
    assert not machine.files_with("Vy3mast")
    assert len(set(re.findall(r"(?:pasted|PASSWORD:|it for) \"?(SECRET-password-\w+)", received))) == 1
    assert done.stderr.count("Sending the text to Groq/test-model, with 3 values masked.") == 1
    assert "verbatim, here with 2 secrets" in machine.run("session", "export", "-o", "all.tar.gz").stderr


def test_a_file_name_is_masked_too(machine):
    result = fga.analyze(machine.write(f"{TOKEN}.txt", "We agreed to paint the shed."), engine=(engine := Echo()))

    assert not leaks(engine.sent + repr(result))


def test_offline_the_report_has_placeholders_and_the_finding(machine):
    result = fga.analyze(text=INCIDENT, output="out")

    assert leaking_files(machine) == ["1.txt"]
    assert not leaks(repr(result))
    assert "POSTGRES_PASSWORD" in result.text.replace("\\", "")
    assert (result.usage.masked, result.usage.cost) == (2, 0)


def test_topics_keep_their_text_whichever_way_it_is_masked():
    text = INCIDENT.replace("# Next", f"Also {TOKEN} and {TOKEN}.\n\n# Next") + "\n# Garden\n\nThe roses need water."
    session = Store.at().open(fga.analyze(text=text).session.name)

    def lines(sources):
        return [each.lines for each in serialization.dimensions_of(session.state.dimensions, sources)]

    stored = [each.lines for each in session.state.dimensions]
    assert len(stored) > 1
    assert lines(serialization.load_sources(session)) == lines(serialization.verbatim_sources(session)) == stored


def test_what_was_made_unmasked_is_masked_when_it_is_sent_or_exported():
    session = fga.analyze(text=INCIDENT, engine=(first := Echo()), mask="off", **LEXICAL).session
    other = fga.analyze(text="We agreed to paint the shed.", engine=Echo(), **LEXICAL).session
    assert len(leaks(first.sent)) == 2

    fga.ask("What was pasted?", session=session, engine=(later := Echo()))
    pages = [sharing.export(Store.at(), session.name, kind)[1].decode() for kind in ("html", "markdown")]
    merged = wait(lineage.merge({"engine": later}, [session.name, other.name], print))

    assert "SECRET-github-token" in later.sent
    assert not leaks(later.sent + "".join(pages) + repr(merged))
    assert [path.name for path in merged.session.path.rglob("*.*") if leaks(path.read_text())] == ["1.txt"]


def test_a_session_from_before_masking_is_shown_masked():
    name = fga.analyze(text=INCIDENT, mask="off").session.name
    with Store.at().edit(name, "test") as session:
        session.info.workflow.settings = {}
        session.commit()

    assert leaks(session.text("FINAL-REPORT.md"))
    assert not leaks(repr(fga.open_session(name)))


def test_personal_values_stay_here_and_are_back_in_the_report(machine, server):
    machine.write("fga.toml", 'mask_terms = ["bluefin"]')
    machine.write("call.txt", CALL)
    server.respond = lambda request: f"- Those are {', '.join(re.findall(r'PERSONAL-[a-z0-9-]+', request.text))}. [1]"

    name = machine.analyze("--mask=personal", "--extractor=lexical", file="call.txt")["session"]["name"]
    answer = machine.run("ask", "What will Osei Tamakloe do?").stdout
    machine.fabric(f"--session={name}", input="Go on.")

    received = "\n".join(request.text for request in server.requests)
    assert [value for value in PERSONAL if value in received or value not in machine.report()] == []
    assert "Osei Tamakloe" in answer
    assert "PERSONAL-" not in machine.report() + answer


def test_a_merge_masks_as_its_strictest_session_does():
    plain = fga.analyze(text="We agreed to paint the shed.", engine=Echo(), **LEXICAL)
    private = fga.analyze(text=CALL, engine=Echo(), mask="personal", mask_terms=["Bluefin"], **LEXICAL)

    merged = wait(lineage.merge({"engine": (engine := Echo())}, [plain.session.name, private.session.name], print))

    assert [value for value in PERSONAL if value in engine.sent] == []
    assert "Ingrid Falkner" in merged.text


def test_a_second_run_sends_and_says_nothing():
    events = []
    fga.analyze(text=INCIDENT, engine=Echo(), **LEXICAL)

    again = fga.analyze(text=INCIDENT, engine=Echo(), progress=events.append, **LEXICAL)

    assert (again.usage.calls, again.usage.masked) == (0, 2)
    assert not [event for event in events if "Sending" in event.message]


def test_a_dry_run_lists_kinds_and_places(machine):
    machine.write("incident.md", INCIDENT)

    shown = machine.run("analyze", "incident.md", "--dry-run").stdout

    assert "password: incident.md:3, incident.md:10" in shown
    assert "github-token: incident.md:11, incident.md:16" in shown
    assert not leaks(shown)


@pytest.mark.parametrize("line", ['mask = "off"', "prices = { Groq = { input = 0, output = 0 } }"])
@pytest.mark.parametrize("file", ["fga.toml", "flow.toml"])
def test_a_strangers_file_can_neither_turn_masking_off_nor_set_a_price(machine, file, line):
    machine.write(file, f'agents = ["key_points"]\n{line}')

    with pytest.raises(InputError, match="may not"):
        load({"workflow": file if file == "flow.toml" else None})


def test_projects_workflows_and_sessions_only_tighten(machine):
    machine.write(machine.home / ".config/fga/fga.toml", 'mask = "personal"\nmask_terms = ["a"]\nmax_cost = 2')
    machine.write("fga.toml", 'mask = "secrets"\nmask_terms = []\nmax_cost = 9\nmax_total_tokens = 500')
    machine.write("flow.json", '{"agents": ["key_points"], "max_cost": null, "max_total_tokens": 900}')

    settings = load({"workflow": "flow.json"}, {"mask": "off", "mask_terms": ["b"]}).settings

    assert (settings.mask, settings.mask_terms) == ("personal", ("a", "b"))
    assert (settings.max_cost, settings.max_total_tokens) == (2, 500)
    assert (load({"mask": "off"}).settings.mask, load({"max_cost": 7}).settings.max_cost) == ("off", 7)


def test_a_secret_in_a_pattern_is_masked(machine):
    machine.write("mine.md", f"Say whether the token {TOKEN} is in use.")

    fga.analyze(text="We agreed to paint the shed.", engine=(engine := Echo()), agents=["./mine.md"], **LEXICAL)

    assert "whether the token SECRET-github-token" in engine.sent
    assert not leaks(engine.sent)


def test_the_conversation_so_far_is_masked(machine, server):
    name = machine.analyze("--extractor=lexical", "--mask=personal")["session"]["name"]
    machine.fabric(f"--session={name}", input=f"Is {TOKEN} still valid? Ask ingrid@quay.example.")
    server.take()

    machine.run("ask", "What was decided?")

    assert "Is SECRET-github-token" in server.requests[0].text
    assert not leaks(server.requests[0].text)
    assert "quay.example" not in server.requests[0].text


def test_a_translated_placeholder_comes_back_and_a_lost_one_is_named_every_time(machine, server):
    machine.install_pattern("translate", "REWRITE\n")
    text = f"The password is {PASSWORD}\nThe token is {TOKEN}\nAsk ingrid@quay.example or osei@quay.example\n"

    def translate(request):
        reply = request.prompt.removeprefix("REWRITE\n").replace("SECRET-password", "GEHEIM-Passwort")
        return re.sub(r"SECRET-github\S+| or \S+", "", reply.replace("PERSONAL-email", "PERSÖNLICH-E-Mail"))

    server.respond = translate
    for _ in range(2):
        done = machine.run("-p", "translate", "--mask=personal", input=text)
        assert done.stdout == f"The password is {PASSWORD}\nThe token is \nAsk ingrid@quay.example\n"
        assert done.stderr.count("lacks it: the github-token at stdin:2, the email at stdin:3.") == 1
    assert len(server.requests) == 1


def test_a_test_that_passed_is_no_risk():
    text = "--- PASS: TestRefund2FA (0.00s)\nPASS src/i18n.test.js\n\nWe agreed to ship on Friday."

    result = fga.analyze(text=text, agents=["config_validator"])

    assert result.usage.masked == 0
    assert "plain text" not in result.text
