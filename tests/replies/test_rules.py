"""The risky-setting rules."""

import pytest
from support.documents import CASES

from fga.agents import rules
from fga.masking import Masker
from fga.readers import from_text
from fga.sources import cut

pytestmark = pytest.mark.quick


def hits(text):
    return [hit for passage in cut(from_text(text, "a")) for hit in rules.check(passage)]


@pytest.mark.parametrize(
    ("risky", "safe"),
    [
        ("permitrootlogin yes", "PermitRootLogin prohibit-password"),
        ("ssl_protocols TLSv1 TLSv1.2;", "ssl_protocols TLSv1.2 TLSv1.3;"),
        ("location / { autoindex on; }", "location / { autoindex off; } # autoindex on;"),
        ("ssl_ciphers HIGH:RC4;", "ssl_ciphers HIGH:!aNULL:!MD5;"),
        (
            "config zone\n option name 'wan'\n option input 'ACCEPT'",
            "config zone\n option name 'lan'\n option input 'ACCEPT'\nconfig zone\n option name 'wan'",
        ),
        ("option encryption 'none'", "option encryption 'psk2'"),
        ('  ports: ["80:80", "5432:5432"]', '  ports: ["80:80"]'),
        ("  - /:/host", "<!--\n  - /:/host\n-->"),
        ("  DATABASE_URL: postgres://me:hunter2@db/x", "  DATABASE_URL: postgres://db/x"),
        ("  privileged: true", "  privileged: false"),
        ('  - "5432:5432"', '  - "127.0.0.1:5432:5432"'),
        ("  cap_add:\n    - NET_RAW\n    - SYS_ADMIN", "  cap_drop:\n    - ALL"),
        ("  DB_PASSWORD: hunter2", "  DB_PASSWORD: ${DB_PASSWORD}"),
        ("  - AWS_SECRET_ACCESS_KEY=hunter2", "  - AWS_SECRET_ACCESS_KEY=your_key_here"),
        ("SECRET_KEY = 'hunter2'", "SECRET_KEY = '<secret>'"),
        ("  - MYSQL_ROOT_PASSWORD=hunter2", "  - MYSQL_RANDOM_ROOT_PASSWORD=yes"),
        ("  - MYSQL_ALLOW_EMPTY_PASSWORD=yes", "  - MYSQL_ALLOW_EMPTY_PASSWORD=no"),
        ("  use_api_socket: true", "  use_api_socket: false"),
        ("option RootPasswordAuth on", "option PasswordAuth off\n option RootPasswordAuth on"),
        ("option PasswordAuth on", "option PasswordAuth on\n option enable 0"),
        ("option wps_pushbutton 1", "option wps_pushbutton 1\n option disabled 1"),
        ("option enable_upnp 0\n option enable_natpmp 1", "option enabled 0\n option enable_natpmp 1"),
        ("config forwarding\n option src '*'", "config forwarding\n option src lan\n option dest '*'"),
        ("config forwarding\n option src wan_b", "config forwarding\n option src wanda"),
        ("option name wan\n option input ACCEPT", "option name wan\n option input ACCEPT\n option enabled 0"),
        ("  POSTGRES_HOST_AUTH_METHOD: trust", "  POSTGRES_HOST_AUTH_METHOD: scram-sha-256"),
        ("GITHUB=" + "ghp" + "_" + "hunter2" * 6, "GITHUB=octocat"),
        ("-----BEGIN PRIVATE" + " KEY-----" + ("\n" + "hunter2" * 9) * 3, "-----BEGIN PUBLIC KEY-----\n" + "A" * 64),
        ("Ciphers arcfour", "Ciphers -arcfour,*-cbc"),
        ("Ciphers = +aes128-cbc", "Ciphers aes128-ctr"),
        ("MACs hmac-md5", "MACs hmac-sha2-256"),
        ("KexAlgorithms +diffie-hellman-group1-sha1", "KexAlgorithms curve25519-sha256"),
        ("PermitEmptyPasswords yes", "PermitEmptyPasswords no"),
        ('StrictModes "no"', "StrictModes yes"),
        ("Protocol 2,1", "Protocol 2"),
        ("ssl_ciphers ECDHE-RSA-RC4-SHA;", "ssl_ciphers HIGH:!ECDHE-RSA-RC4-SHA:-RC4:!EDH-RSA-DES-CBC3-SHA;"),
        ("ssl_ciphers\n 'HIGH:EDH-RSA-DES-CBC3-SHA';", "ssl_ciphers ECDHE-RSA-AES128-GCM-SHA256;"),
        ("user root root;", "user www-data;"),
        ("server_tokens build;", "server_tokens off;"),
        ("add_header Access-Control-Allow-Origin '*' always;", "add_header Access-Control-Allow-Origin https://a.b;"),
        (
            "config zone\n option input ACCEPT\n\n option name wan",
            "config zone\n option name 'wan'\n option forward 'ACCEPT'",
        ),
        (
            "config forwarding\n option src wan\n option dest lan",
            "config forwarding\n option src lan\n option dest wan\nconfig rule\n option src wan",
        ),
        (
            "config redirect\n option src 'wan'\n option src_dport '22'",
            "config redirect\n option src 'wan'\n option src_dport '22'\n option dest_port '8080'",
        ),
        (
            "config redirect\n option src wan\n option src_dport 22\n option dest_port 22",
            "config redirect\n option src wan\n option src_dport 22\n option enabled 'off'",
        ),
        (
            "config rule\n option src wan\n option dest_port '80 3389'\n option target ACCEPT",
            "config rule\n option src wan\n option dest_port 22\n option src_ip 192.0.2.1\n option target ACCEPT",
        ),
        (
            "config rule\n option src wan\n option dest_port 22\n option target 'ACCEPT'",
            "config rule\n option src wan\n option dest_port 22",
        ),
        ("option encryption 'psk-mixed'", "option encryption 'sae-mixed'"),
        ("option encryption 'psk2+tkip+ccmp'", "option encryption 'psk2+ccmp'"),
        ("option encryption wpa-mixed+aes", "option encryption wpa3-mixed"),
        ("  cap_add:\n    - CAP_SYS_ADMIN", "  cap_add:\n    - NET_RAW\n  cap_drop:\n    - CAP_SYS_ADMIN"),
        ('  cap_add: [NET_RAW, "CAP_SYS_MODULE"]', "  cap_add: [NET_RAW]\n  cap_drop: [ALL]"),
        ('  - "${DB_PORT:-5432}:5432"', '  - "127.0.0.1:${DB_PORT:-5432}:5432"'),
        ("  - 0.0.0.0:$PORT:6379/tcp", "  - 8080:54321"),
        ('  ports:\n    - "5432"', '  expose:\n    - "5432"'),
        ("  - published: 1\n    target: 5432", "  - target: 5432\n    published: 1\n    host_ip: 127.0.0.1"),
        ("  network_mode: host", "  network_mode: host-only"),
        ("  security_opt: [seccomp=unconfined]", "  security_opt: [no-new-privileges]"),
        ("  image: redis:latest", "  image: redis:latest@sha256:abc"),
        ("  - /var/run/docker.sock:/var/run/docker.sock:ro", "  - ./data:/data"),
    ],
)
@pytest.mark.parametrize("space", [" ", "\t", " \t  "])
def test_setting_rules(risky, safe, space):
    if "PRIVATE" not in risky:
        risky, safe = risky.replace(" ", space), safe.replace(" ", space)
    [hit] = hits(risky)
    assert "hunter2" not in str(hit) + hit.line.text
    assert [str(each) for each in hits(Masker("secrets", b"key").mask(risky))] == [str(hit)]
    assert not hits(safe)
    assert not hits("#" + risky.replace("\n", "\n#"))


@pytest.mark.parametrize("name", ["firewall-tabs.config", "firewall-spaces.config"])
def test_an_open_wan_zone_is_found_with_tabs_or_spaces(name):
    [hit] = hits((CASES / name).read_text())
    assert hit.rule.severity == "high"
    assert "input ACCEPT" in str(hit).replace("'", "")


def test_a_placeholder_in_a_manual_is_no_secret():
    assert not hits((CASES / "placeholder.md").read_text())


def test_each_setting_in_a_long_file_is_found_once_on_its_line():
    text = "".join("X11Forwarding yes\n" + "Port 22\n" * gap for gap in (0, 1, 100, 130, 260, 900, 0))
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("X11")]
    assert [hit.line.lines[0] for hit in hits(text)] == lines


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("PasswordAuthentication yes", "KbdInteractiveAuthentication no"),
        ("Protocol 1", "later ones ignore the line"),
        ("proxy_ssl_protocols TLSv1;", "Fix: list only TLSv1.2"),
        ("option RootPasswordAuth on", "set PasswordAuth to off"),
        ("option enable_upnp 1", "enabled option to 0"),
        ("  pid: host", "in place of the host's network"),
        ("  POSTGRES_HOST_AUTH_METHOD: trust", "an existing database keeps its old access"),
    ],
)
def test_the_advice_fits_what_the_program_does(setting, advice):
    [hit] = hits(setting)
    assert advice in str(hit)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("2026-01-02T03:14:01Z WARN redis-cli -a {} FLUSHALL", "redis-cli -a"),
        ("2026-01-02T03:14:01Z sudo: COMMAND=/usr/bin/sshpass -p {} ssh db1", "sshpass -p"),
        ("2026-01-02T03:14:01Z INFO GET /api?user=bob&api_key={} 200", "api_key"),
        ("GET https://example.org/api?user=bob&api_key={}", "api_key"),
        ("mysql -h db -u root -p{}", "mysql"),
        ("deploy --token {}", "--token"),
        ("REDIS_URL=redis://:{}@cache:6379/0", "REDIS_URL"),
        ('  "url": "postgres://ann:{}@db/x"', "url"),
        ("Connecting to postgres://ann:{}@db/x", "postgres"),
        ("Ann reset it, and the new password is now {}.", "password"),
        ("Authorization: Bearer {}", "Authorization"),
        ("  option key '{}'", "option key"),
        ("spring.datasource.password={}", "spring.datasource.password"),
    ],
)
def test_a_written_secret_is_named_by_its_setting_or_command(line, name):
    [hit] = hits(line.format("Hv62nQe81xLd07Tz"))
    assert str(hit).startswith(f"**high** `{name}`: a secret is in plain text. Fix: rotate it")


@pytest.mark.parametrize("mark", ["e02e0838", "78becd0d", "12345678"])
def test_a_masked_secret_is_found_whatever_its_hash(mark):
    assert len(hits(f"ALTER USER app WITH PASSWORD 'SECRET-password-{mark}' failed")) == 1
