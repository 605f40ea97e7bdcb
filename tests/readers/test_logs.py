"""Logs are read as digests that cite the log's own lines."""

import json
import random
import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import logs
from support.documents import CASES, case
from support.logs import RARE, log
from support.texts import mixed_text

import fga
from fga.readers import from_text
from fga.readers.file import File
from fga.readers.formats.logs import read as digest
from fga.sources import cut

pytestmark = pytest.mark.quick

PROGRAMS = {
    logs.sshd: "Accepted password for deploy",
    logs.nginx: '/boats/7 HTTP/1.1" 502',
    logs.json_lines: "ERROR disk is full",
    logs.journald: "Out of memory",
    logs.python: "gateway.CardDeclined: limit reached",
    logs.java: "Caused by: java.net.SocketException: pool is drained",
    logs.windows: "bad block",
    logs.kubernetes: "Back-off restarting",
    logs.logfmt: 'msg="certificate expires soon"',
}


def bullets(text, section):
    source = from_text(text, "a.log")
    return [each for each in cut(source) if each.headings == (section,) and each.text.startswith("- ")]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
def test_a_digest_is_short_and_cites_the_rare_event_with_its_time(program):
    text = log(program, 1000)

    events = bullets(text, "Events")

    [rare] = [each for each in events if PROGRAMS[program] in each.text]
    assert rare.place == f"a.log:{RARE + 1}"
    assert rare.text.startswith(("- 2026-03-04 09:17:30:", "- Mar 4 09:17:30:"))
    assert sum(int(count[1]) if (count := re.search(r"(\d+) times,", each.text)) else 1 for each in events) == 1000
    assert len(rare.source.text) < 0.05 * len(text)
    assert "--every-line" in rare.source.notice


def test_the_overview_says_who_attacked_and_who_got_in():
    text = log(logs.sshd)
    attacks = [line for line in text.split("\n") if "Failed" in line and "203.0.113.9 " in line]
    earlier = "\n".join(text.split("\n")[:RARE]).count("203.0.113.9 ")

    attack, login, size = bullets(text, "Overview")

    assert attack.text.startswith(f"- 399 failed logins, Mar 4 09:00:00 to 09:46:33, from 203.0.113.9 ({len(attacks)})")
    assert text.split("\n")[attack.lines[0] - 1] == attacks[0]
    assert login.text.startswith(
        f"- Successful login: deploy from 203.0.113.9 at Mar 4 09:17:30, with {earlier} earlier"
    )
    assert login.lines == (RARE + 1, RARE + 1)
    assert "400 lines" in size.text


def test_one_attempt_counts_once_and_a_repeated_message_counts_in_full():
    attempt = (
        "Mar  4 09:00:00 web sshd[1]: Invalid user 10.0.0.1 from 2001:db8::7\n"
        "Mar  4 09:00:00 web sshd[1]: pam_unix(sshd:auth): authentication failure; rhost=2001:db8::7\n"
        "Mar  4 09:00:01 web sshd[1]: Failed password for invalid user 10.0.0.1 from 2001:db8::7 port 5 ssh2\n"
    )
    again = "Mar  4 09:00:09 web sshd[1]: message repeated 5 times: [ Failed password for pi from 2001:db8::7 port 5]"

    attack, nobody, *_ = bullets(attempt * 40 + again, "Overview")

    assert "45 failed logins" in attack.text
    assert "from 2001:db8::7 (45)." in attack.text
    assert "no successful login" in nobody.text


def test_logins_to_a_site():
    line = '198.51.100.4 - - [04/Mar/2026:09:00:05 +0000] "POST /login HTTP/1.1" {} 12 "-" "curl/8"\n'

    attack, login, *_ = bullets(line.format(401) * 80 + line.format(302), "Overview")

    assert ("80 failed logins" in attack.text, login.lines) == (True, (81, 81))


def test_an_attack_and_a_rare_page_stand_out_from_visits():
    pages = [f"/{name * 3}" for name in "ghijklmnopqrstuvwxyz"] * 30 + ["/ggg?id=1%27--", "/.env"]
    text = "".join(f'::1 - - [04/Mar/2026:09:00:05 +0000] "GET {page} HTTP/1.1" 200 12\n' for page in pages)

    assert [each.lines[0] for each in bullets(text, "Events")[-2:]] == [601, 602]


def test_a_burst_is_named():
    text = log(logs.python) + "\n2026-03-04 09:50:10,000 - WARNING pay: retrying" * 200

    assert "Burst, 2026-03-04 09:50:10: 200 events" in bullets(text, "Overview")[-1].text


def test_good_and_bad_news_are_never_one_kind():
    words = ["queued", "started", "finished", "archived"] * 50 + ["failed", "cancelled"]
    text = "".join(f"2026-03-04 09:00:05 INFO nightly backup of the shop {word}\n" for word in words)

    assert [each.lines[0] for each in bullets(text, "Events")] == [1, 2, 3, 4, 201, 202]


def test_january_follows_december():
    text = "Dec 31 23:59:00 web cron[1]: tick\n" * 50 + "Jan  1 00:01:00 web cron[1]: tick\n" * 50

    assert bullets(text, "Events")[0].text.startswith("- Dec 31 23:59:00 to Jan 1 00:01:00, 100 times")


def test_secrets_stay_whole_beside_their_names_or_stay_out():
    forms = ["password='red {}'", "Authorization: Bearer {}", "the token is {}", "x " * 340 + "api_key={}" + "z" * 40]
    values = ["apple", "berry", "cherry", "damson"] * 20
    text = "".join(f"2026-03-04 09:00:05 INFO call made with {form.format(v)}\n" for form in forms for v in values)
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nAbCd==\n-----END PRIVATE KEY-----"

    said = from_text(text + key, "a.log").text

    assert not re.search("(?<!password='red )(?<!Bearer )(?<!token is )(apple|berry|cherry|damson)|MIIE|AbCd", said)


def test_a_log_is_one_topic():
    [topic] = fga.analyze(text=log(logs.sshd), dry_run=True).dimensions

    assert (topic.title, topic.type) == ("Log of sshd", "security")


def test_a_short_log_and_every_line_are_read_as_they_are_and_are_no_settings():
    short, long = log(logs.json_lines, 8), log(logs.json_lines)

    sources = from_text(short, "a"), from_text(long, "a", every_line=True)

    assert [(each.kind, each.text) for each in sources] == [("text", short), ("text", long)]
    assert not any(passage.is_code for passage in cut(sources[0]))


SENTENCES = [each for each in mixed_text(6000).replace("\n\n", " ").split(". ") if len(each) > 30]


@pytest.mark.parametrize(
    "form",
    [
        "{time} {words}.",
        "- {time} UTC: {words}.",
        "[{time:%T}] {words}",
        "[{time}] <ann> {words}",
        "[{time:%d/%m/%Y, %T}] Ann: {words}",
        "| {time} | {words} |",
        "{time},21.{n},{n}",
        '{{"date": "{time}", "item": "rope", "price": {n}}}',
    ],
)
def test_timelines_chats_and_data_are_no_logs(form):
    times = (logs.START.replace(minute=n // 60, second=n % 60) for n in range(len(SENTENCES)))
    text = "\n".join(
        form.format(time=time, words=words, n=len(words)) for time, words in zip(times, SENTENCES, strict=True)
    )

    assert from_text(text, "a").kind != "log"


@pytest.mark.parametrize("name", ["zoom-chat-es.txt", "whisper-loop.txt"])
def test_speech_is_no_log_even_if_nothing_else_recognises_it(name):
    assert digest(File(name, (CASES / name).read_bytes())) is None


@pytest.mark.parametrize(
    "form",
    [
        "{time} Von {who} an Alle:\n\t{words}",
        "[{time}] {who}#1234\n{words}",
        "[{time} UTC] {who}: {words} 100",
        "{time}\t{who}\t{words}",
        "[{time}] Thank you.",
        '{{"timestamp": "{time}", "from": "{who}", "message": "{words}", "status": "read"}}',
        '{{"date": "{time}", "item": "rope", "status": "shipped"}}',
        '{{"level": 3, "message": "{words}"}}',
        "{day} mood={n} walked {n} km",
        "{day} +0100 Bump lodash to 4.{n}",
    ],
)
def test_what_people_write_is_no_log_however_much_it_repeats(form):
    lines = (
        form.format(
            time=logs.START + timedelta(seconds=9 * n),
            day=logs.START + timedelta(days=n),
            who=["ute7", "jo77"][n % 2],
            words=["ok", "danke", "gut"][n % 3] if n % 5 else f"wer holt {logs.USERS[n % 7]} ab",
            n=n,
        )
        for n in range(200)
    )

    assert digest(File("a", "\n".join(lines).encode())) is None


def test_a_program_that_names_no_levels_still_gets_a_digest():
    text = "".join(f"2026/03/04 09:{n // 6:02}:{n % 6}0 stored order {n}\n" for n in range(90))

    assert from_text(text, "a").notice == (
        "a: a digest of its 90 lines was read, in which 90 entries were folded into 1 kind of event."
        " --every-line reads every line."
    )


def test_the_kernels_own_log_has_no_dates_and_no_levels():
    text = "".join(f"[{n:5}.120345] usb 1-1: reset device number {n}\n" for n in range(90))

    assert "90 times" in from_text(text, "a").text


def each_line(wrap):
    return lambda lines: "\n".join(map(wrap, lines))


def from_gcloud(lines):
    records = ({"insertId": f"k{n or ''}", "jsonPayload": json.loads(line)} for n, line in enumerate(lines))
    return json.dumps(list(records)[::-1], indent=2)


JOURNAL = {"__REALTIME_TIMESTAMP": "1772614800000000", "PRIORITY": "6"}
WRAPPINGS = {
    "compose": each_line("shop-1  | {}".format),
    "kubectl": each_line("[pod/shop-7d9/shop] 2026-03-04T09:00:00.5Z {}".format),
    "CRI": each_line("2026-03-04T09:00:00.123456789Z stdout F {}".format),
    "syslog": each_line("Mar  4 09:00:00 web shop[7]: {}".format),
    "Docker": each_line(lambda line: json.dumps({"log": f"{line}\n", "time": json.loads(line)["time"]})),
    "journald": each_line(lambda line: json.dumps({**JOURNAL, "MESSAGE": list(f"\x1b[1m{line}".encode())})),
    "jq": each_line(lambda line: json.dumps(json.loads(line), indent=2)),
    "one line": lambda lines: f"[{','.join(lines)}]",
    "CloudWatch": lambda lines: json.dumps({"events": [{"message": each} for each in lines], "more": []}, indent=4),
    "gcloud": from_gcloud,
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_records_are_read_in_any_wrapping(wrapping):
    text = WRAPPINGS[wrapping](log(logs.json_lines).split("\n"))

    size, error, *_ = bullets(text, "Overview")

    assert "from 2026-03-04 09:00:00 to 09:46:33. Levels: info (399), error (1)." in size.text
    assert re.search("first at 2026-03-04 09:17:30: .*ERROR disk is full", error.text)
    assert wrapping == "journald" or "disk is full" in "".join(text.split("\n")[error.lines[0] - 1 :][:6])


def test_the_first_error_is_the_oldest_when_the_newest_line_comes_first():
    text = log(logs.python) + "\n2026-03-04 09:50:10,000 - ERROR pay: gave up"
    lines = [line for line in text.split("\n") if line.startswith("2026")]

    assert "First error, 1 time, first at 2026-03-04 09:17:30" in from_text("\n".join(lines[::-1]), "a").text


def test_json_that_holds_much_besides_a_log_is_read_whole():
    records = [json.loads(line) for line in log(logs.json_lines).split("\n")]

    assert from_text(json.dumps({"log": records, "notes": mixed_text(9000)}, indent=1), "a").kind != "log"


@pytest.mark.parametrize(
    ("name", "overview"),
    [
        ("journal-bytes.json", "Levels: info (82), error (7), fatal (1)."),
        ("iis-w3c.log", "2 kinds of event, from 2026-03-04 09:00:00 to 09:16:19. Statuses: 200 (82), 502 (8)."),
        ("iis-w3c.log", "Most frequent addresses: 198.51.100.7 (23)"),
        ("laravel.log", "2 kinds of event"),
        ("laravel.log", "19 times, such as: production.ERROR: Card gateway"),
        ("laravel.log", "… ⏎ [previous exception] [object] (PDOException"),
    ],
)
def test_the_logs_of_journald_iis_and_laravel(name, overview):
    assert overview in case(name).text


@pytest.mark.parametrize(
    ("month", "day"),
    [
        *((month, "Mar 4") for month in ("Mär", "mars", "mrt", "мар", "maalis", " 3月", " 3월", "Thg 3", "de març")),
        ("juil.", "Jul 4"),
        ("marras", "Nov 4"),
        ("मार्च", "day 4,"),
    ],
)
def test_journalctl_in_any_language(month, day):
    text = log(logs.sshd).replace("Mar  4", f"{month} 04")

    assert f"399 failed logins, {day} 09:00:00 to 09:46:33" in from_text(text, "a").text


def test_a_report_that_quotes_a_log_is_read_whole():
    assert from_text(f"# Outage\n\nWe were attacked.\n\n{log(logs.sshd)}", "a").kind == "text"


@settings(max_examples=40)
@given(st.sampled_from(list(PROGRAMS)), st.integers(0, 10**6))
def test_a_damaged_log_still_cites_its_own_lines(program, seed):
    chance, text = random.Random(seed), log(program, 160)
    for _ in range(30):
        start = chance.randrange(len(text))
        patch = chance.choice(["", "\n", "\n ", "99", '"', "\\n", "\\u001b", "{", "é", "x" * 3000])
        text = text[:start] + patch + text[start + chance.randrange(20) :]

    source = from_text(text, "a")

    lines = text.split("\n")
    assert len(source.marks) in (0, source.text.count("\n") + 1)
    assert all(lines[line - 1].strip() for line, _ in source.marks)
    assert "\x1b" not in source.text


def test_a_message_below_its_logger_tells_its_kind():
    entries = [("fail", "Payment failed") if at % 10 == 0 else ("info", f"Handled job {at}") for at in range(100)]
    entries[55] = "info", "Refund approved"
    text = "".join(
        f"2026-03-14 09:{at // 60:02}:{at % 60:02} {level}: App.Worker[0]\n      {words}\n"
        for at, (level, words) in enumerate(entries)
    )

    source = from_text(text, "a.log")

    assert source.is_digest
    assert "Refund approved" in source.text
