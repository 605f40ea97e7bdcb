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

pytestmark = pytest.mark.quick

PLAIN = (CASES / "speaker-colon.txt").read_text().strip()
TURNS = [line.split(": ") for line in PLAIN.split("\n")]
DAMAGEABLE = [
    CASES / name for name in ("slack-day.json", "telegram-result.json", "whatsapp-fr.txt", "slack-copied.txt")
]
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
    "whisper.cpp": ("", "[00:00:{s}.000 --> 00:00:{s}.900]  ({name}) {words}\n"),
    "faster-whisper": ("", "[{s}.00s -> {s}.90s] {name}: {words}\n"),
    "fathom": ("", "@0:{s} - {name}\n  {words}\n\n"),
    "headings": ("", "### {name} (00:{s})\n{words}\n\n"),
    "teams copied": ("", "XY\n\n{name}\n0 Minuten {s} Sekunden0:{s}\n{name} 0 Minuten {s} Sekunden\n{words}\n"),
    "whatsapp": ("", "[14.03.26, 00:00:{s}] {name}: {words}\n"),
}

# Each starts at 15:10. Those in the first list do so on 14 March 2026.
DATED_CHATS = [
    "14/03/26 15.{m} - {name}: {words}",
    "14.3.2026 klo 15.{m} - {name}: {words}",
    "14.03.26, 3:{m} nachm. - {name}: {words}",
    "2026. 3. 14. 오후 3:{m} - {name}: {words}",
    "2026/3/14 下午3:{m} - {name}: {words}",
    "14/3/26, 3:{m} p. m. - {name}: {words}",
    "14.03.26 г., 15:{m} ч. - {name}: {words}",
    "2026-03-14, 15 h {m} - {name}: {words}",
    "[3:{m} PM, 3/14/2026] {name}: {words}",
    "[14.3.2026 15.{m}.00] {name}: {words}",
    "[2026-03-14 15:{m}:00] {name}: {words}",
    "2026년 3월 14일 오후 3:{m}, {name} : {words}",
    "2026-03-14 15:{m}:00\t{name}\t{words}",
    "2026-03-14 15:{m}:00 De {name} à Tout le monde:\n\t{words}\n",
    "March 14, 2026     3:{m} PM     from {name} to everyone:    {words}",
    "Mar 14, 2026  3:{m}:00 PM\n{name}\n{words}\n",
    "{name}, [14 Mar 2026 at 3:{m}:00 PM]:\n{words}\n",
    "{name} 2026-03-14 15:{m}:00\n{words}\n",
    "{name}\n — \n14/03/2026 15:{m}\n{words}",
]
CHATS = [
    "15:{m} <{name}> {words}",
    "15:{m}:00\t From  {name} : {words}",
    "15:{m}:00 開始 {name} に 全員:\n\t{words}",
    "(15:{m}:00) {name}: {words}",
    "[3:{m} PM] {name}\n{words}\n",
    "[{name}] [오후 3:{m}] {words}",
    "{name}, Mar 14, 3:{m} PM\n{words}\n",
    "{name} — heute um 15:{m} Uhr\n{words}",
    "{name} (to Everyone): 3:{m} PM: {words}",
    "{name}3:{m} PM\n{words}",
]
EXPORTS = {
    "discord": lambda m, name, words: {
        "timestamp": f"2026-03-14T15:{m}:00.123+01:00",
        "author": {"name": "login", "nickname": name},
        "content": words,
    },
    "teams": lambda m, name, words: {
        "createdDateTime": f"2026-03-14T15:{m}:00.12Z",
        "from": {"application": None, "user": {"displayName": name}},
        "body": {"contentType": "html", "content": f"<p>{words.replace('gutter', '<b>gutter</b>')}</p>"},
    },
    "google chat": lambda m, name, words: {
        "created_date": f"Saturday, March 14, 2026 at 3:{m}:00\u202fPM UTC",
        "creator": {"name": name},
        "text": words,
    },
    "messenger": lambda m, name, words: {
        "timestamp_ms": (1773500400 + 60 * m) * 1000,
        "sender_name": name,
        "content": words,
    },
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
    assert source.speakers == ["Mira Holt", "Tomas Reyl"]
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


@pytest.mark.parametrize("form", DATED_CHATS + CHATS)
def test_a_chat_is_read_whatever_its_header(form):
    text = "\n".join(form.format(m=10 + n, name=name, words=words) for n, (name, words) in enumerate(TURNS))

    source = from_text(text, "a")

    assert source.text.endswith(PLAIN)
    assert (at(source, "I will clear").label, source.date) == ("15:11:00", "2026-03-14" * (form in DATED_CHATS))


@pytest.mark.parametrize("app", EXPORTS)
def test_an_export_is_read_in_the_order_of_time(app):
    messages = [EXPORTS[app](10 + n, name, words) for n, (name, words) in enumerate(TURNS)]

    source = from_text(json.dumps({"messages": messages[::-1]}), "a")

    assert (source.text, at(source, "I will clear").label) == (f"### 2026-03-14\n{PLAIN}", "15:11:00")


@pytest.mark.parametrize(
    ("name", "time", "date"),
    [
        ("zoom-cloud-chat.txt", "00:04:07", ""),
        ("teams-copied.txt", "00:00:23", ""),
        ("gemini-transcript.md", "00:00:00", "2026-02-10"),
        ("telegram-result.json", "09:04:00", "2026-03-14"),
        ("discord-export.txt", "09:06:00", "2026-03-14"),
        ("slack-copied.txt", "09:08:00", ""),
        ("whatsapp-fr.txt", "18:04:00", "2026-03-14"),
    ],
)
def test_what_apps_export_and_people_copy(name, time, date):
    source = read(CASES / name)

    assert (
        "Odile Brandt: The kiln controller failed twice last week.\n"
        "Ravi Menon: I will order a new relay from Tessaro by Thursday.\n"
        "Odile Brandt: What does the relay cost?\n"
    ) in source.text
    assert (at(source, "I will order").label, source.date) == (time, date)
    assert source.speakers == ["Odile Brandt", "Ravi Menon", "Wen Castell"]
    assert source.text.split("\n")[-1].startswith("Wen Castell: ")


def test_a_long_chat_is_no_log():
    source = read(CASES / "zoom-chat-es.txt")

    assert len(source.turns) == 25
    assert source.speakers == ["Nuria Beltrán", "Iago Sobral", "Pilar Quesada"]


@pytest.mark.parametrize("names", [["ana"], ["Ana Paz", "bo", "iPhone (3)"]])
def test_a_meetings_chat_in_which_nobody_writes_twice(names):
    text = "\n".join(f"00:2{n}:10\t{name}:\thola" for n, name in enumerate(names))

    assert from_text(text, "a").speakers == names


def test_a_time_in_a_message_opens_no_turn():
    source = from_text("Ann\n 9:05 AM\nWhen?\n\nBo\n 9:07 AM\nSay\n9:30\nor at 9:45 AM\n\nAnn\n 9:08 AM\nOK", "a")

    assert source.text == "Ann: When?\nBo: Say 9:30 or at 9:45 AM\nAnn: OK"


def test_days_may_stand_between_the_messages():
    source = from_text("2026/03/14(Sat)\n23:58\tAnn\tAwake?\n23:59\tBo\tNo\n\n2026/03/15(Sun)\n08:01\tAnn\tNow?", "a")

    assert source.text.endswith("### 2026-03-14\nAnn: Awake?\nBo: No\n\n### 2026-03-15\nAnn: Now?")


@pytest.mark.parametrize(
    ("name", "line", "time"),
    [
        ("youtube-entities.txt", ">> Our R&D budget was about 40,000 dollars in all.", "00:00:07"),
        (
            "youtube-copied.txt",
            "Start at the hole beside the valve and work around the rim in one direction.",
            "00:00:34",
        ),
        ("youtube-copied.txt", "Tighten each spoke by half a turn.", "00:01:08"),
        ("whisper-loop.txt", "Thank you. [60 times]", "00:00:12"),
        ("meetily-late-start.md", "The kiln controller failed twice last week.", "00:01:12"),
        ("slack-bot-blocks.json", "Kilnwatch: Kiln 2 is overheating The probe reads *1,340 degrees*.", "09:00:00"),
    ],
)
def test_words_come_out_clean(name, line, time):
    source = read(CASES / name)

    assert (source.kind, source.text.split("\n").count(line), at(source, line).label) == ("speech", 1, time)


def test_fabrics_transcript_without_times_is_decoded_too():
    assert from_text("&gt;&gt; Our R&amp;D&nbsp;budget isn&#39;t big.", "a").text == ">> Our R&D budget isn't big."


def test_speakers_in_brackets():
    assert read(CASES / "whisperx-diarized.txt").speakers == ["SPEAKER_00", "SPEAKER_01", "SPEAKER_02"]


def test_slack_shows_the_fields_of_an_attachment_and_typed_words_once():
    typed = {"type": "rich_text", "elements": [{"elements": [{"text": "Look"}, {"text": "here"}]}]}
    alert = {"fallback": "Alert", "title": "Kiln 2", "fields": [{"title": "Heat", "value": "1,340"}]}
    message = {"user": "U1", "ts": "60.1", "text": "Look *here*", "blocks": [typed], "attachments": [alert]}

    assert from_text(json.dumps([message]), "a").text.endswith("U1: Look *here* Kiln 2 Heat 1,340")


@pytest.mark.parametrize("name", ["slack-day.json", "whisper.json"])
def test_an_export_that_is_cut_off_is_kept_and_says_so(name):
    source = from_text((CASES / name).read_text()[:-20], name)

    assert "clear the gutter" in source.text
    assert source.notice.startswith(f"{name} has invalid JSON")


@pytest.mark.parametrize(
    "records",
    [
        [{"timestamp": "2026-03-14T09:10:00Z", "username": "ann", "text": "signed in", "level": "info"}],
        [{"created_at": "2026-03-14T09:10:00Z", "author": "ann", "title": "Roof", "body": "It leaks."}],
        {"messages": [{"role": "user", "content": "Hello"}]},
    ],
)
def test_other_records_are_no_chat(records):
    source = from_text(json.dumps(records), "a")

    assert (source.text, source.notice) == (json.dumps(records), "")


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
        'start,end,text\n286000,290000," so the roof of the shed leaks"',
        '{"segments": [{"start": 286, "end": 290, "text": "so the roof of the shed leaks", "avg_logprob": NaN}]}',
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
        "09:00 Ann Lee: Welcome\n09:30 Bo Chen: Where are we?\n10:00 Ann Lee: Hiring\n10:30 Ann Lee: Close",
        "## Intro (00:00)\nWhat we cover.\n\n## Tools (02:10)\nI list them.\n\n## Build (05:00)\nWe build it.",
        "Outage\nIt was short.\n14:02 Ann: paged\n14:05 Bo: looked\n14:09 Ann: mended\nCauses\nNo quota.\nNo alarm.",
        "# Outage\n\n### 4 March, 09:10\n\nAnn was paged.\n\n### 9:30 AM\n\nWe cleared the disk.",
        "2026-03-04 09:00\nI went to the shed.\n\n2026-03-05 10:00\nI mended the roof.",
        "On Mar 4, 2026, at 9:05 AM, Ann wrote:\n> Can we?\n\nOn Mar 3, 2026, at 8:05 AM, Bo wrote:\n> I think so.",
        "\n".join(f"Mar 14 09:1{n}:00 web {'kernel' if n % 2 else 'cron'}: is job {n} ok?" for n in range(9)),
        "\n".join(f"2026-03-14 09:1{n}\t{name}\t{words}\t{n}.50" for n, (name, words) in enumerate(TURNS)),
        "2026-03-04 09:00:05 - Backup started\n2026-03-04 09:10:06 - Backup finished",
    ],
)
def test_other_things_with_times_are_not_speech(text):
    source = from_text(text, "a.txt")

    assert (source.kind, source.text) == ("text", text)


@given(st.sampled_from([*map(written, LAYOUTS), *(path.read_text() for path in DAMAGEABLE), ROLLING]), st.data())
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
    assert all(passage.speaker in (None, *source.speakers) for passage in cut(source))


@pytest.mark.parametrize("name", ["Dave the plumber", "Dave plumber", "Tom de loodgieter"])
def test_a_contact_may_be_saved_under_any_words(name):
    turns = [(name, "I can come on Friday."), ("Ann", "Can you do Thursday?"), (name, "No."), ("Ann", "OK, Friday.")]
    chat = "\n".join(f"14/03/2026, 09:1{minute} - {who}: {words}" for minute, (who, words) in enumerate(turns))

    source = from_text(chat, "chat.txt")

    assert source.text.split("\n")[1:] == [f"{who}: {words}" for who, words in turns]


def test_a_message_that_ends_in_a_time_is_no_header():
    chat = "Ann Lee 09:10\nCan we move it?\nBob Ray 09:12\nI will ask.\nTalk to the driver before 11:30\n"
    chat += "Ann Lee 09:15\nThanks, I will.\nBob Ray 09:20\nGood, see you."

    source = from_text(chat, "chat.txt")

    assert "Bob Ray: I will ask. Talk to the driver before 11:30" in source.text


def test_messengers_bytes_become_letters():
    def as_facebook(text):
        return text.encode().decode("latin-1")

    said = [("Renée", "I’ll pay 20 €"), ("Bob", "Привет")]
    messages = [
        {"sender_name": as_facebook(who), "timestamp_ms": 1773480000000 + at * 60_000, "content": as_facebook(words)}
        for at, (who, words) in enumerate(said)
    ]

    assert from_text(json.dumps({"messages": messages}), "a.json").text.endswith("Renée: I’ll pay 20 €\nBob: Привет")
