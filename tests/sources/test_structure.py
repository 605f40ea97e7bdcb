"""What a span knows from the text alone: its speaker, headings, date and column names."""

import pytest

from fga.sources import Source, Span

pytestmark = pytest.mark.quick


def at(text, words, **fields):
    start = text.index(words)
    return Span(Source("a.txt", text, **fields), start, start + len(words))


@pytest.mark.parametrize(
    "names",
    [
        ["Mira Holt", "Tomas Reyl"],
        ["mira", "tomas_r"],
        ["PhD A", "Speaker 2"],
        ["Hon. Mary Ng (Minister of Trade, Lib.)", "The Chair (Hon. A. Rota (North, Lib.))"],
        ["Mr. Chris d'Entremont", "Ольга"],
        ["Ольга", "Émile van der Berg"],
        ["田中", "محمد"],
        ["SPEAKER_00", "Holt, Mira"],
    ],
)
@pytest.mark.parametrize("form", ["{}: {}\n", "{}: {}\n\n", "**{}:** {}\n\n", "**{}**: {}\n", "{}:\n{}\n\n"])
def test_names_of_every_sort(names, form):
    said = ["Who will clear the gutter?", "I will clear it by Friday.", "Then I will call the roofer."]
    text = "".join(map(form.format, [*names, names[0]], said))

    assert Source("a.txt", text).speakers == names
    assert at(text, "by Friday").speaker == names[1]


@pytest.mark.parametrize(
    "text",
    [
        "Note: I will be late.\nTODO: we must call the roofer.\nNote: you have the key.",
        "name: web\nimage: nginx\nrestart: always\n\nname: db\nimage: postgres\nrestart: always",
        "Impact: We lost two hours of orders.\nRoot cause: We had filled the disk.",
        "Bread: I baked a rye loaf and it sank.\n\nGarden: I will prune the pear tree.",
        "Host: example.org\nAccept: text/html\n\nHost: example.com\nAccept: text/plain",
        "A script:\n\n```\nAnn: Will you come?\nBob: I will.\nAnn: Then we go.\n```",
        "One thing is sure: we will be late.\nThe other is this: I do not mind.",
    ],
)
def test_labels_that_are_no_speakers(text):
    assert Source("a.txt", text).speakers == []


def test_a_turn_runs_over_lines_and_paragraphs_but_not_into_a_note():
    text = (
        "Ann: Will you see to the roof of the shed this week?\nBob: I will clear\nthe gutter.\n\nAnd the drain.\n\n"
        "Ann: Thank you, that is a great help.\nNote: bring a ladder.\nBob: I have one.\n\nFiled in March."
    )

    found = [at(text, words).speaker for words in ("the gutter", "the drain", "a ladder", "Filed")]

    assert found == ["Bob", "Bob", None, None]


def test_people_who_speak_once_in_the_middle_of_notes():
    text = "The shed was inspected on a wet day. " * 9 + "\n\nAnn: I will call the roofer.\nBob: I will get slates."

    assert (at(text, "slates").speaker, at(text, "wet").speaker) == ("Bob", None)


def test_headings():
    text = "Shed\n====\n\nRoof\n----\n\n```sh\n# install\nls\n```\n\n### In C#\n\nSlates.\n\n## Door\nport: 22"

    assert at(text, "Slates").headings == ("Shed", "Roof", "In C#")
    assert at(text, "port").headings == ("Shed", "Door")
    assert at("# Logging\n\nLogLevel INFO\n\n# Login\nPermitRootLogin yes", "Permit").headings == ()
    assert at("Roof\n\nIt leaks.\n\nFront door\n\nIt sticks.", "sticks").headings == ("Front door",)


def test_the_date_in_force():
    text = (
        "Opening.\n\n### 19. April, 11:00\n\nDown.\n\n### 11:07\n\nDue on 3 May, we said. Paged.\n\n"
        "**Friday, April 20th, 2018**\n\nMended.\n\n- 2018-04-21 09:00 Checked.\n- 09:30 Closed.\n\n"
        "## Version 1.2.3\n\nEnd."
    )

    dates = [at(text, words).date for words in ("Opening", "Paged", "Mended", "Closed", "End")]

    assert dates == ["", "19. April", "April 20th, 2018", "2018-04-21", "2018-04-21"]
    assert at(text, "Opening", date="2018-04-18").date == "2018-04-18"


def test_column_names():
    text = "| Berth | Owed |\n|---|--:|\n| 1 | 300 |\n\nAfter.\n\nBoat | Feet\n--- | ---\nTern | 22"

    headers = [at(text, words).table_header for words in ("Berth", "300", "After", "Tern")]

    assert headers == ["", "| Berth | Owed |", "", "Boat | Feet"]
    assert at("berth;owed\n1;300\n2;0\n3;12", "3;12").table_header == "berth;owed"
    assert at("Well, yes.\nNo, never.\nFine, then.", "Fine").table_header == ""
