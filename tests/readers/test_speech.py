"""Transcripts, captions and chats."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.documents import CASES

import fga
from fga.errors import InputError
from fga.readers import from_text, read
from fga.sources import Span, cut
from fga.sources.structure import structure_of

pytestmark = pytest.mark.quick

PLAIN = (CASES / "speaker-colon.txt").read_text().strip()
TURNS = [line.split(": ") for line in PLAIN.split("\n")]
ROLLING = """WEBVTT
Kind: captions

NOTE made for this test

00:00:01.000 --> 00:00:03.000 align:start
<v Host>we<00:00:01.500><c> agreed</c> to ship

00:00:03.000 --> 00:00:03.010
<v Host>we agreed to ship

cue-3
00:00:03.010 --> 00:00:06.000
<v Host>we agreed to ship
<i>fish &amp; chips</i>

01:00:09.000 --> 01:00:10.000
<v Host>fish &amp; chips
"""
LAYOUTS = {
    "teams vtt": ("WEBVTT\n\n", "a/{s}-0\n00:00:{s}.000 --> 00:00:{s}.900\n<v {name}>{words}</v>\n\n"),
    "teams docx": ("Shed meeting\n\nMarch 4, 2026, 9:00AM\n\n2m 5s\n\n", "**{name}**   0:{s}\n{words}\n\n"),
    "teams docx in paragraphs": ("", "**{name} **0:{s}\n\n{words}\n\n"),
    "teams docx on one line": ("", "{name}   0:{s} {words}\n\n"),
    "older teams docx": ("", "0:0:{s}.0 --> 0:0:{s}.900\n{name}\n{words}\n\n"),
    "older teams docx in paragraphs": ("", "0:0:{s}.0 --> 0:0:{s}.900\n\n{name}\n\n{words}\n\n"),
    "zoom vtt": ("WEBVTT\n\n", "{s}\n00:00:{s}.000 --> 00:00:{s}.900\n{name}: {words}\n\n"),
    "zoom captions": ("", "[{name}] 00:00:{s}\n{words}\n\n"),
    "zoom chat": ("", "00:00:{s} From {name} to Everyone:\n\t{words}\n"),
    "zoom chat with tabs": ("", "00:00:{s}\t{name}:\t{words}\n"),
    "rev": ("", "{name} (00:{s}):\n{words}\n\n"),
    "podcast": ("# Episode 4\n\n", "**{name}** [00:00:{s}]: {words}\n\n"),
    "time first": ("", "[00:00:{s}] {name}: {words}\n"),
    "whisperx srt": ("", "{s}\n00:00:{s},000 --> 00:00:{s},900\n[{name}]: {words}\n\n"),
    "meet sbv": ("", "0:00:{s}.000,0:00:{s}.900\n{name}: {words}\n\n"),
    "whatsapp": ("", "[14.03.26, 00:00:{s}] {name}: {words}\n"),
}


def written(layout):
    opening, form = LAYOUTS[layout]
    return opening + "".join(form.format(s=10 + n, name=name, words=words) for n, (name, words) in enumerate(TURNS))


def at(source, words):
    start = source.text.index(words)
    return Span(source, start, start + len(words))


def topics(text):
    return [(each.title, each.type, each.keywords) for each in fga.analyze(text=text, dry_run=True).dimensions]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("speaker-colon.txt", ":2"),
        ("speaker-meet.txt", " 00:00:00"),
        ("speaker-otter.txt", " 00:00:25"),
        ("speaker-whatsapp.txt", " 09:00:25"),
        ("teams-wrapped.vtt", " 00:00:12"),
        ("slack-day.json", " 04:53:45"),
    ],
)
def test_the_gutter_is_the_second_speakers(name, place):
    source = read(CASES / name)

    task = at(source, "clear the gutter by Friday")

    assert (source.kind, task.speaker, task.place) == ("speech", "Tomas Reyl", name + place)
    assert source.text.count(task.text) == 1
    assert structure_of(source).speakers == ["Mira Holt", "Tomas Reyl"]
    assert not {"mira", "holt", "tomas", "reyl"} & set(str(topics((CASES / name).read_text())).lower().split("'"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_turns_and_topics(layout):
    source = from_text(written(layout), "a")

    task = at(source, "I will clear")

    assert source.text.endswith(PLAIN)
    assert (task.speaker, task.label) == ("Tomas Reyl", "00:00:11")
    assert task.text in written(layout).split("\n")[task.lines[0] - 1]
    assert topics(written(layout)) == topics(PLAIN)


@pytest.mark.parametrize("name", ["speaker-meet.txt", "speaker-otter.txt", "speaker-whatsapp.txt", "slack-day.json"])
def test_the_same_words_give_the_same_topics(name):
    assert topics((CASES / name).read_text()) == topics(PLAIN)


def test_a_name_is_no_topic_even_when_people_keep_saying_it():
    text = "Mira Holt: Tomas, you have the slates, Tomas?\n\nTomas Reyl: Yes Mira. Mira, the slates came.\n\n" * 3

    [(title, _, keywords)] = topics(text)

    assert (title, keywords) == ("Slates", ("slates",))


def test_a_name_with_a_long_title():
    name = "Hon. Ada Vance (Minister of Harbours, Fisheries, Lighthouses and Intergovernmental Affairs)"

    source = from_text(f"Bo  0:01\nWho pays?\n\n{name}  0:05\nI will pay.\n\nBo  0:09\nGood.", "a")

    assert at(source, "I will pay").speaker == name


def test_plain_turns_keep_their_text_and_lines():
    source = from_text(PLAIN.replace("\n", "\n\n"), "a")

    assert (source.kind, source.text, source.marks) == ("speech", PLAIN.replace("\n", "\n\n"), ())


@pytest.mark.parametrize("name", ["speaker-long-turn.txt", "speaker-split-turn.txt"])
def test_every_piece_of_a_long_turn_has_its_speaker(name):
    pieces = [passage for passage in cut(read(CASES / name)) if passage.lines == (2, 2)]

    assert len(pieces) > 1
    assert {half.speaker for piece in pieces for half in piece.halves()} == {"Tomas Reyl"}


def test_a_sentence_over_two_cues_is_one_line():
    assert "deposit from the repair fund before the end of March.\n" in read(CASES / "teams-wrapped.vtt").text


def test_chinese_cues_are_joined_without_a_space():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n屋顶\n\n00:02.000 --> 00:03.000\n漏水。"

    assert from_text(text, "a").text == "屋顶漏水。"


def test_a_monologue_keeps_its_name_and_fine_times_and_survives_a_murmur():
    cues = [f"<v Ann>slate {n} is loose. And then" for n in range(59)]
    cues[3] = "<v Bob>Mm."
    text = "WEBVTT\n\n" + "".join(f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{cue}\n\n" for n, cue in enumerate(cues))

    source = from_text(text, "a")

    assert "And then slate 4 is loose." in source.text
    assert all(line.startswith(("Ann: ", "Bob: ")) and line.endswith(".") for line in source.text.split("\n")[:-1])
    assert at(source, "slate 50").label > "00:00:30"


@pytest.mark.parametrize("name", ["whisper.json", "whisper-console.txt", "youtube.sbv"])
def test_speech_without_names_is_cited_by_time(name):
    source = read(CASES / name)

    assert source.text == "\n".join(words for _, words in TURNS)
    assert (at(source, "clear").place, at(source, "clear").speaker) == (f"{name} 00:00:25", None)


@pytest.mark.parametrize(
    "text",
    [
        "[00:04:46] so the roof of the\n[00:04:48] shed leaks",
        "start\tend\ttext\n286000\t288000\tso the roof of the\n288000\t290000\tshed leaks",
        "0:00\nhello.\n4:46\nso the roof of the\n4:48\nshed leaks",
        '[{"text": "so the roof of the", "start": 286, "duration": 2},'
        '{"text": "shed leaks", "start": 288, "end": 290}]',
        '{"transcription": [{"offsets": {"from": 286000, "to": 290000}, "text": " so the roof of the shed leaks"}]}',
    ],
)
def test_transcripts_of_videos(text):
    assert at(from_text(text, "talk"), "the roof of the shed leaks").place == "talk 00:04:46"


def test_votes_and_angle_brackets_were_really_said():
    assert read(CASES / "votes.srt").text == "Aye.\nAye.\nAye.\nUse List<String> or mail <office@example.org>"


def test_captions_keep_speakers_and_times_but_no_tags_or_rolling_repeats():
    source = from_text(ROLLING, "talk.vtt")

    assert source.text == "Host: we agreed to ship fish & chips\nHost: fish & chips"
    assert cut(source)[0].place == "talk.vtt 00:00:01-01:00:09"
    srt = from_text(
        "1\n00:00:05,00 --> 00:00:07,5\n{\\an8}ANN: It costs\n42\n\n2\n00:01:00,000 --> 00:01:02,000\nBye\n", "a.srt"
    )
    assert (srt.text, srt.marks) == ("ANN: It costs 42\nBye", ((3, "00:00:05"), (8, "00:01:00")))


def test_a_chat_over_days():
    source = from_text(
        "3/12/26, 11:58 PM - Messages are end-to-end encrypted.\n"
        "3/12/26, 11:59 PM - +44 7700 900123: Bring these\nNote: the long ladder\n"
        "3/13/26, 12:05 AM - mum 🌻: Will do",
        "chat",
    )

    ladder, reply = at(source, "ladder"), at(source, "Will do")

    assert (ladder.speaker, ladder.label, ladder.date) == ("+44 7700 900123", "23:59:00", "2026-03-12")
    assert (reply.speaker, reply.label, reply.headings) == ("mum 🌻", "00:05:00", ("2026-03-13",))
    assert source.date == "2026-03-12"


def test_a_date_that_reads_both_ways_is_left_as_it_is():
    source = read(CASES / "speaker-whatsapp.txt")

    assert (source.date, at(source, "gutter").date) == ("", "04/03/2026")


@pytest.mark.parametrize(
    ("users", "alone", "said"),
    [
        ('[{"id": "U1", "profile": {"real_name": "Ann"}}, {"id": "U2", "name": "bo"}]', False, "Ann: Hi @bo"),
        ('[{"id": "U1", "name": "ann"}]', True, "U1: Hi @U2"),
        ('{"torn', False, "U1: Hi @U2"),
    ],
)
def test_a_slack_export_has_its_names_beside_the_channels(tmp_path, users, alone, said):
    (tmp_path / "users.json").write_text(users)
    (tmp_path / "general").mkdir()
    (day := tmp_path / "general/1970-01-01.json").write_text('[{"user": "U1", "ts": "60.1", "text": "Hi <@U2>"}]')

    assert read(day, alone=alone).text.endswith(said)


def test_slack_ids_become_names_where_the_file_has_them():
    messages = [
        {"user": "U1", "ts": "60.1", "text": "<@U2> &amp; <@U3>, see <https://example.org/a|the plan> in <#C1|shed>"},
        {"user": "U2", "ts": "90000", "text": "", "files": [{"name": "a.png"}], "user_profile": {"real_name": "Bo"}},
    ]

    assert from_text(json.dumps(messages), "a").text == (
        "### 1970-01-01\nU1: @Bo & @U3, see the plan (https://example.org/a) in #shed\n\n"
        "### 1970-01-02\nBo: (file: a.png)"
    )


@pytest.mark.parametrize(
    "text",
    [
        "10:00 --> 10:30 Budget\n10:30 --> 11:00 Hiring\n\nThen lunch.",
        "Welcome 9:00\nCoffee in the hall.\n\nBudget 9:30\nWe go through the figures.",
        "[14:29:00] The alert fires.\n[14:31:10] Ann restarts the proxy.\n[14:40:00] All is well.",
        "# Outage\n\n00:00 The job starts.\n00:20 The disk is full.\n\n## Causes\n\nNo quota.",
        "[00:00:01] INFO starting\n[00:00:02] WARN slow disk\n[00:00:03] INFO ready",
        "[2026-03-04 09:00:05] production.ERROR: No such file\n[2026-03-04 09:00:06] production.INFO: Retried",
        "[2026-03-04 09:00:05] worker: started\n[2026-03-04 09:00:06] worker: took a job",
        "2026-03-04 09:00:05 - Mailer: started\n2026-03-04 09:00:06 - Mailer: sent the post",
        "2026-03-04 09:00:05 - Backup started\n2026-03-04 09:10:06 - Backup finished",
    ],
)
def test_other_things_with_times_are_not_speech(text):
    source = from_text(text, "a.txt")

    assert (source.kind, source.text) == ("text", text)


@given(st.sampled_from([*map(written, LAYOUTS), (CASES / "slack-day.json").read_text(), ROLLING]), st.data())
def test_a_damaged_file_is_read_or_refused_and_every_line_has_its_mark(text, data):
    for _ in range(4):
        start = data.draw(st.integers(0, len(text)))
        patch = data.draw(st.sampled_from(["", "\n", ":", "99", "-->", "<v ", '"', "&#10;", "null", "# "]))
        text = text[:start] + patch + text[start + data.draw(st.integers(0, 30)) :]
    try:
        source = from_text(text, "a")
    except InputError:
        return

    assert len(source.marks) in (0, source.text.count("\n") + 1)
    assert all(passage.speaker in (None, *structure_of(source).speakers) for passage in cut(source))
