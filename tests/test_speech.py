"""Transcripts, captions and chats."""

from fga.sources import cut, from_text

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
fish &amp; chips
"""


def test_captions_keep_speakers_and_times_but_no_tags_or_rolling_repeats():
    source = from_text(ROLLING, "talk.vtt")

    assert source.text == "Host: we agreed to ship\nfish & chips\nfish & chips"
    assert cut(source)[0].place == "talk.vtt 00:00:01-01:00:09"
    srt = from_text(
        "1\n00:00:05,00 --> 00:00:07,5\n{\\an8}ANN: It costs\n42\n\n2\n00:01:00,000 --> 00:01:02,000\nBye\n", "a.srt"
    )
    assert (srt.text, srt.marks) == ("ANN: It costs\n42\nBye", ((3, "00:00:05"), (4, "00:00:05"), (8, "00:01:00")))


def test_an_agenda_is_not_taken_for_captions():
    agenda = "10:00 --> 10:30 Budget\n10:30 --> 11:00 Hiring\n\nThen lunch."

    assert from_text(agenda, "a.txt").text == agenda
