"""A Word document reads as it looks."""

import pytest
from support.documents import case, paragraph, run, word

from fga.readers import from_bytes

pytestmark = pytest.mark.quick


def text_of(body, **parts):
    return from_bytes(word(body, **parts), "a.docx").text


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("checkbox", "- [x] Backups restored\n\n- [ ] Keys rotated"),
        ("merged", "| Pier | Owed | Paid |\n| --- | --- | --- |\n| North | 100 | 40 |\n| North | 300 | 0 |"),
        ("numbering", "3. Either side"),
        ("equation", "below d=5mg per day"),
        ("comment", "400 euros.\n\n(Comment by Tomas Reyl: Wrong: the roofer now asks for 900.)"),
        ("header", "DRAFT, not approved"),
        ("footnote", "400[^1] euros in March.\n\n[^1]: Members pay half."),
    ],
)
def test_what_word_shows_is_kept_with_no_notice(name, shown):
    source = case(f"{name}.docx")

    assert shown in source.text
    assert source.notice == ""


def test_what_word_does_not_show_is_named():
    runs = run("Pay ") + run("never ", "<w:vanish/>") + run("not ", '<w:rStyle w:val="S"/>') + run("now.")
    styles = '<w:style w:styleId="S"><w:basedOn w:val="T"/></w:style>'
    styles += '<w:style w:styleId="T"><w:rPr><w:vanish/></w:rPr></w:style>'

    source = from_bytes(word(paragraph(runs + "<w:r><pic:pic/></w:r>"), styles=styles), "a.docx")

    assert (source.text, source.notice) == ("Pay now.", "Left out of a.docx: hidden text, 1 picture.")
    assert case("tracked.docx").text == "The deposit is 900 euros."


def test_clauses_keep_the_numbers_that_the_text_refers_to():
    levels = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("upperRoman", "%4)")]
    numbering = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (form, label) in enumerate(levels)
    )
    numbering = f"""<w:abstractNum w:abstractNumId="0">{numbering}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="0"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
    items = [(1, 0), (1, 1), (1, 2), (1, 2), (1, 3), (1, 0), (1, 1), (2, 0), (2, 0)]
    body = "".join(paragraph("x", f'<w:numPr><w:ilvl w:val="{d}"/><w:numId w:val="{n}"/></w:numPr>') for n, d in items)

    assert text_of(body, numbering=numbering).split()[::2] == ["1.", "1.1", "(a)", "(b)", "I)", "2.", "2.1", "7.", "8."]


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (
            run("10") + run("1", '<w:vertAlign w:val="superscript"/>') + run("2", '<w:vertAlign w:val="superscript"/>'),
            "10^12",
        ),
        (run("Pay ") + run("400 ", "<w:strike/>") + run("900"), "Pay ~~400~~ 900"),
        ("<w:r><w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox></w:r>" + run(" Done"), "- [x] Done"),
        ("<w:r><w:sym w:font='Wingdings' w:char='F0A8'/></w:r>" + run("Open"), "- [ ] Open"),
        (run("5 ") + "<w:r><w:sym w:font='Symbol' w:char='F06D'/></w:r>" + run("g"), "5 μg"),
        ("<m:oMath><m:f><m:num><m:t>a+1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>", "(a+1)/2"),
        ("<m:oMath><m:sSup><m:e><m:t>10</m:t></m:e><m:sup><m:t>6</m:t></m:sup></m:sSup></m:oMath>", "10^6"),
        ("<w:r><w:instrText>REF _Ref1</w:instrText></w:r>" + run("Clause 3"), "Clause 3"),
        (
            run("Be")
            + f"<mc:AlternateContent>{f'<w:txbxContent>{paragraph(str(5))}</w:txbxContent>' * 2}</mc:AlternateContent>"
            + run("side"),
            "Beside\n\n5",
        ),
    ],
)
def test_marks_that_change_the_meaning_stay(content, shown):
    assert text_of(paragraph(content)) == shown


def test_a_cell_across_columns_moves_no_value():
    def cell(text, span=1):
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{paragraph(text)}</w:tc>'

    table = f"<w:tbl><w:tr>{cell('A')}{cell('B')}{cell('C')}</w:tr><w:tr>{cell('Sum', 2)}{cell('9')}</w:tr></w:tbl>"

    assert text_of(table).endswith("| Sum |  | 9 |")


def test_a_teams_transcript_is_speech():
    turns = [
        ("Ann Holt", "0:03", "Who clears the gutter?"),
        ("Bo Reyl", "0:09", "I will."),
        ("Ann Holt", "0:12", "Thanks."),
    ]
    body = "".join(paragraph(f"{run(f'{name}   {time}')}<w:r><w:br/></w:r>{run(words)}") for name, time, words in turns)

    source = from_bytes(word(body), "a.docx")

    assert source.kind == "speech"
    assert "Bo Reyl: I will." in source.text.split("\n")
