"""Logs are read as digests that cite the log's own lines."""

import random
import re
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import logs
from support.logs import RARE, log
from support.texts import mixed_text

import fga
from fga.readers import from_text
from fga.sources import cut
from fga.sources.timeline import timeline_key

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
    assert timeline_key(rare.text, year=2026) == datetime(2026, 3, 4, 9, 17, 30)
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

    digest = from_text(text + key, "a.log").text

    assert not re.search("(?<!password='red )(?<!Bearer )(?<!token is )(apple|berry|cherry|damson)|MIIE|AbCd", digest)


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
