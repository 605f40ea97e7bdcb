"""The risky-setting rules."""

import pytest

from fga.agents import rules
from fga.sources import cut, from_text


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
    ],
)
def test_setting_rules(risky, safe):
    def hits(text):
        return [hit for passage in cut(from_text(text, "a")) for hit in rules.check(passage)]

    assert len(hits(risky)) == 1
    assert "hunter2" not in str(hits(risky)[0])
    assert not hits(safe)
    assert not hits("#" + risky.replace("\n", "\n#"))
