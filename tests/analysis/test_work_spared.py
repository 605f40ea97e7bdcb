"""Work that fga leaves undone, to be quick."""

import subprocess

import pytest
from support.machine import FGA

import fga

TEXT = "Der Kessel fiel am Montag aus."
DAYS = "Monday", "Friday"


@pytest.fixture
def server(machine, server):
    machine.install_pattern("translate", "Translate it.\n")
    server.respond = lambda request: None if request.agent else TEXT
    machine.write("shed.txt", "The boiler failed on Monday.")
    return server


def test_a_report_points_to_a_translation_and_finds_nothing_in_it(machine, server):
    result = machine.analyze("--agent=translate", file="shed.txt")

    assert "`results/translate.md`" in machine.report()
    assert TEXT not in machine.report()
    assert (machine.output / "results/translate.md").read_text() == TEXT + "\n"
    assert "translate" not in {each["agent"] for each in [*result["findings"], *machine.json("findings")]}


def test_a_translation_that_is_saved_nowhere_stays_in_the_report(machine, server):
    assert TEXT[:-1] in machine.run("analyze", "shed.txt", "--agent=translate", "--no-save").stdout


def test_a_short_pipe_imports_no_reader_and_no_offline_writer(machine, server):
    command, env = [FGA, "-p", "translate", "shed.txt"], machine.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    imported = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr

    assert "fga.analysis.modes.single_pattern" in imported
    assert "fga.readers.formats" not in imported
    assert "fga.offline.page" not in imported


def test_a_list_takes_the_masked_heading_from_the_state_alone():
    session = fga.analyze(text="# Rotate DB_PASSWORD=Zq7vLm42xw\n\nIt leaked on Monday.").session
    (session.path / "input/1.txt").unlink()

    [listed] = fga.list_sessions()

    assert listed.title.startswith("Rotate DB_PASSWORD=SECRET-")


def test_a_merge_copies_no_secret_out_of_a_heading(machine):
    ids = [fga.analyze(text=f"# DB_PASSWORD=Zq7vLm42xw\n\nIt leaked on {day}.").session.id for day in DAYS]

    machine.run("session", "merge", *ids)

    assert {path.parent.name for path in machine.files_with("Zq7vLm42xw")} == {"input"}
