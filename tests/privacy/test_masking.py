"""Finding secrets and personal values, masking them and putting them back. Every secret here is made up."""

import json
import random
import re
from urllib.parse import quote

import pytest

from fga.folders import state_folder
from fga.masking import Masker, find_secrets
from fga.readers import from_text
from fga.sources import Source

pytestmark = pytest.mark.quick

KEY = b"a key for tests"
FILL = "Fake0Made1Up2" * 8
KEY_LINES = [f"{number}{FILL}"[:64] for number in range(3)] + ["Fake=="]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))


def secrets_in(text):
    return [text[found.start : found.end] for found in find_secrets(text)]


@pytest.mark.parametrize(
    ("token", "kind"),
    [
        ("AKIA" + "FAKE" * 4, "aws-key"),
        ("ghp" + "_" + FILL[:36], "github-token"),
        ("github" + "_pat_" + FILL[:82], "github-token"),
        ("glpat" + "-" + FILL[:20], "gitlab-token"),
        ("xoxb" + "-1234-5678-" + FILL[:24], "slack-token"),
        ("sk" + "_live_" + FILL[:24], "stripe-key"),
        ("AIza" + FILL[:35], "google-key"),
        ("sk" + "-ant-api03-" + FILL, "api-key"),
        ("sk" + "-" + FILL[:48], "api-key"),
        ("hf" + "_" + FILL[:34], "api-key"),
        ("SG" + f".{FILL[:22]}.{FILL[:43]}", "api-key"),
        ("npm" + "_" + FILL[:36], "token"),
        ("hvs" + "." + FILL[:90], "token"),
        ("123456789" + ":AA" + FILL[:33], "token"),
        ("eyJ" + f"{FILL[:20]}.eyJ{FILL[:30]}.{FILL[:43]}", "jwt"),
        ("$2b" + "$12$" + FILL[:53], "password-hash"),
    ],
)
def test_a_token_is_known_by_its_shape(token, kind):
    for text in (token, f"We used {token} on Monday.", f"API_KEY={token}", json.dumps(f"é\n{token}")):
        assert [(text[start:end], found) for start, end, found in find_secrets(text)] == [(token, kind)]


@pytest.mark.parametrize(
    "layout",
    [
        "POSTGRES_PASSWORD=@@",
        "export AWS_SECRET_ACCESS_KEY='@@'",
        "  - SECRET_KEY=@@",
        '  - "DB_PASS=@@"',
        "\tpassword:\t@@  # rotate",
        "db.password = @@",
        "DB_PASSWORD: ${DB_PASSWORD:-@@}",
        '{"user": "ann", "clientSecret": "@@", "port": 1}',
        '{"body": "{\\"password\\":\\"@@\\"}"}',
        "- name: DB_PASSWORD\n  value: @@",
        "password: |\n  @@",
        "<password>@@</password>",
        "define('DB_PASSWORD', '@@');",
        'os.environ["API_KEY"] = "@@"',
        "12:00:01 login user=ann password=@@ from=web",
        "GET /login?user=ann&access_token=@@&next=1 HTTP/1.1",
        "Server=db;Uid=ann;Pwd=@@;Port=1",
        "run --password @@ --fast",
        "ENV API_TOKEN @@",
        "\toption key '@@'",
        "requirepass @@",
        "PrivateKey = @@",
        "postgres://ann:@@@db:5432/shop",
        "redis://:@@@cache",
        "Authorization: Bearer @@",
        "X-Api-Key: @@",
        '{"token": "@@"}',
        "db pass: @@",
        "Cookie: theme=dark; sessionid=@@",
        "curl -s -u ann:@@ https://example.com",
        "mysql -u root -p@@ shop",
        "CREATE USER ann IDENTIFIED BY '@@';",
        "**Password:** `@@`",
        "Ann said that the password is @@.",
        "the password for web01 is @@, thanks",
        "login admin, pw: @@",
        "creds are admin / @@",
        "here is the new password:\n@@",
        "Passwort: @@",
        "Contraseña: @@",
        "Lösenordet är @@",
        "Zugangsdaten: ann / @@",
        "Le mot de passe du serveur est @@.",
        "数据库密码是@@，请保存",
        "db.example.com:5432:shop:ann:@@",
        'ConvertTo-SecureString "@@" -AsPlainText -Force',
        "| Host | Password | Note |\n|---|---|---|\n| web01 | @@ | rack12 |\n| web02 | none | rack13 |",
        'user,note,password\nann42x,"one, two",@@\n',
        "USER ann\nPASS @@",
        'host,"user,password,pin"\nweb01,@@',
        "POS_PASSWORD=@@",
    ],
)
def test_a_secret_is_known_by_what_is_around_it(layout):
    text = layout.replace("@@", "madeUp-42x", 1)
    assert secrets_in(text) == ["madeUp-42x"]
    masker = Masker("personal", KEY)
    masked = masker.mask(text)
    assert masked == text.replace("madeUp-42x", masker.mask("madeUp-42x")) != text
    assert masker.mask(masked) == masked
    assert masker.restore(masked) == masked
    assert masker.restore(masked, secrets=True) == text


@pytest.mark.parametrize(
    "value",
    [
        "postgres",
        "password",
        "123456",
        "p@ss;w#rd&(1)",
        "made up horse battery",
        "пароль123",
        "$ecret!9",
        "Summer(2024)",
        "made.up",
        "Enter_Sandman1991",
    ],
)
@pytest.mark.parametrize("layout", ["DB_PASSWORD={}", "  password: {}", '"password": "{}",'])
def test_a_password_may_look_like_anything(layout, value):
    assert secrets_in(layout.format(value)) == [value]


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY=your_api_key_here",
        "PASSWORD=${DB_PASSWORD}\nTOKEN=$TOKEN\nSECRET=$(cat secret)\nPASS=%PASS%",
        "password: '{{ vault_password }}'\ntoken: ${{ secrets.TOKEN }}",
        "password: <your password>\nsecret: ********\napi_key: sk-" + "x" * 40,
        "PASSWORD=\nUSER=ann",
        '"user,password,note"\nrelease2024b',
        "--- PASS: TestRefund2FA (0.00s)\nPASS src/i18n.test.js\nPASS: refund\n[PASS] oauth2_login",
        "Failed password for invalid user test123 from web01.example.com",
        "The password reset for Office365 is OPS-4411, and the password was changed in 2024.",
        '{"password": null, "session": "aB3dE5fG7x"}',
        "key := MasterSecret(sha256.New, plaintextSHA256)",
        "Use Argon2id as the password hash. Bitwarden2 is our password manager.",
        "Connect pin 13, and pin the release to 2024.",
        "$login = connect(password: $dbPassword);",
        "MYSQL_ALLOW_EMPTY_PASSWORD=no\nMYSQL_RANDOM_ROOT_PASSWORD=yes",
        "POSTGRES_PASSWORD_FILE=/run/secrets/db\nPWD=/home/ann",
        "PasswordAuthentication yes\nPermitRootLogin prohibit-password",
        f"public_key: {FILL[:32]}\nsecret_id={FILL[:32]}\n?author={FILL[:16]}",
        "max_tokens: 4096\nprimary_key: id\nTOKEN_EXPIRY=3600",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b\nkey: 123e4567-e89b-12d3-a456-426614174000",
        "Failed password for root from 192.0.2.1 port 22 ssh2",
        "The secret: nobody reads it. Password: must be changed monthly. The key is trust.",
        "def login(password: str, token=None):\n    self.password = password\n    call(password=password, a=1)",
        'password = os.environ["PASSWORD"]\nsecret = settings.secret',
        'password = password[:32]\nDAY_TOKEN = re.compile("a")\nprivate_key: ed25519.Ed25519PrivateKey',
        "https://example.com:8080/a@b and postgres://ann:${PASSWORD}@db",
        f"It opens with {BEGIN} and closes with {END}.",
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert secrets_in(text) == []


@pytest.mark.parametrize("between", ["\n", "\n    ", "\\n", "\n> ", "\n12:00:01 app: "])
def test_a_private_key_keeps_its_lines_and_counts_once(between):
    text = between.join(["before", BEGIN, *KEY_LINES, END, "after"])
    masker = Masker("secrets", KEY)
    masked = masker.mask(text)
    assert "Fake" not in masked
    assert masked.count("\n") == text.count("\n")
    assert masker.count == 1
    assert masker.mask(masked) == masked
    assert masker.restore(masked, secrets=True) == text


@pytest.mark.parametrize(
    ("layout", "value"),
    [
        ("the password for the staging db is {}", "Gull5&Anchor"),
        ("For the password try {} first", "Osprey#4411"),
        ("Door code is {}", "7391"),
        ("Use `{}` as the password for the VPN", "Dunlin#77x"),
        ("Hi all,\n{} is the new admin password.", "Puffin#2040"),
        ("p/w: {}", "Snipe_61z"),
        ("recovery code: {}", "7HQ2-KD93-PL4X"),
        ("https://hooks.slack.com/services/{}", f"T00/B00/{FILL[:24]}"),
        ("https://discord.com/api/webhooks/12/{}", FILL[:40]),
        ("https://a.webhook.office.com/webhookb2/{}", f"{FILL[:24]}@a/b"),
        ("https://example.com/a?signature={}", FILL[:40]),
        ("Alarm PIN: {}", "448291"),
        ("ROOT_PASSWORD={}", "$uperSecret"),
        ("HEROKU_KEY={}", "123e4567-e89b-12d3-a456-426614174000"),
        ("  .dockerconfigjson: {}", "eyJhdXRocyI6eyJtYWRlLXVwIjp7fX19"),
    ],
)
def test_a_label_gives_away_a_value_near_it(layout, value):
    assert secrets_in(layout.format(value)) == [value]


@pytest.mark.parametrize(
    "label", ["GEHEIM-Passwort-", "SECRET-mot de passe-", "GEHEIM-API-Schlüssel-", "секрет-пароль-", "秘密-密码-", ""]
)
@pytest.mark.parametrize("before", ["Das WLAN-Passwort ist ", "DB_PASSWORD=", "你的密码是"])
def test_a_translated_placeholder_is_known_by_its_hash(before, label):
    masker = Masker("secrets", KEY)
    reply = f"{before}{label}{masker.mask('PASSWORD=madeUp-42x')[-8:]}, Build-Nummer-0123abcd"
    assert masker.restore(reply, secrets=True) == f"{before}madeUp-42x, Build-Nummer-0123abcd"
    assert masker.restore(reply) == reply


def test_a_private_key_that_is_cut_short_is_masked():
    assert secrets_in(f"{BEGIN}\n{KEY_LINES[0]}\n\nThat was all.") == [KEY_LINES[0]]


@pytest.mark.parametrize("others", [0, 300])
def test_a_value_found_once_is_masked_in_every_spelling(others):
    value = 'made/up@"42'
    masker = Masker("secrets", KEY)
    masker.mask("".join(f"PASSWORD={number}madeup\n" for number in range(others)))
    placeholder = masker.mask(f"PASSWORD='{value}'")[10:-1]
    assert re.fullmatch("SECRET-password-[0-9a-f]{8}", placeholder)
    for spelling in (value, quote(value, safe=""), json.dumps(value)[1:-1]):
        assert masker.mask(f"Try {spelling} now") == f"Try {placeholder} now"
    assert masker.count == others + 1


def test_a_short_word_is_masked_only_where_it_is_a_password():
    masked = Masker("secrets", KEY).mask("image: postgres\nPOSTGRES_PASSWORD: postgres\nurl: postgres://a:postgres@db")
    assert (
        re.sub(r"SECRET-password-\w+", "#", masked) == "image: postgres\nPOSTGRES_PASSWORD: #\nurl: postgres://a:#@db"
    )


def test_a_placeholder_depends_on_the_value_and_the_key_alone():
    def placeholder(text, key=KEY):
        return re.findall(r"SECRET-[\w-]+", Masker("secrets", key).mask(text))[-1]

    first = placeholder("PASSWORD=made@up42")
    assert first == placeholder("PASS=other1\nAPI_KEY: made@up42") == placeholder("db://a:made%40up42@db")
    assert first != placeholder("PASSWORD=made@up42", b"another key")


def test_a_source_keeps_its_lines_and_offsets_convert():
    text = "Ann Lee: one\nPASSWORD=madeup42\ntwo madeup42 three"
    source = Source("madeup42.txt", text, ((3, ""), (5, ""), (9, "")), title="About madeup42")
    masker = Masker("personal", KEY)
    copy = masker.source(source)
    assert "madeup42" not in copy.text + copy.name + copy.title
    assert copy.marks == source.marks
    assert copy.text.startswith("Ann Lee: one\n")
    offsets = copy.offsets
    for word in ("one", "two", " three"):
        assert offsets.to_masked(text.index(word)) == copy.text.index(word)
        assert offsets.to_verbatim(copy.text.index(word)) == text.index(word)
    assert offsets.to_masked(len(text)) == len(copy.text)
    assert masker.places(copy)[-2:] == [("password", f"{copy.name}:5"), ("password", f"{copy.name}:9")]


def test_sources_share_their_secrets_and_a_clean_one_is_not_copied():
    sources = [from_text(text, "a") for text in ("We tried madeup42.", "PASSWORD=madeup42", "Nothing.")]
    first, _, clean = Masker("secrets", KEY).sources(sources)
    assert "madeup42" not in first.text
    assert clean is sources[2]
    off = Masker("off", KEY)
    assert off.source(sources[1]) is sources[1]
    assert off.mask(sources[1].text) == sources[1].text


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("ann.lee+x@example.co.uk", "email"),
        ("+44 20 7946 0000", "phone"),
        ("(202) 555-0100", "phone"),
        ("202-555-0100", "phone"),
        ("020 7946 0000", "phone"),
        ("4111 1111 1111 1111", "card"),
        ("GB82 WEST 1234 5698 7654 32", "account"),
        ("192.0.2.17", "ip"),
        ("2001:db8::17", "ip"),
        ("project  BLUEBIRD", "term"),
    ],
)
def test_personal_values_are_masked_and_put_back(value, kind):
    text = f"Use {value}, or {value}."
    assert Masker("secrets", KEY).mask(text) == text
    masker = Masker("personal", KEY, ["Project Bluebird"])
    masked = masker.mask(text)
    assert re.fullmatch(rf"Use (PERSONAL-{kind}-[0-9a-f]{{8}}), or \1\.", masked)
    for reply in (masked, masked.replace("-", "\\-"), masked.replace("PERSONAL-", "Personal_")):
        assert masker.restore(reply) == text


def test_dates_times_versions_and_amounts_are_not_personal():
    text = (
        "2024-03-05 10:15:30,123 05/03/2024 05.03.2024 01-02-2024 1015 v1.2.3.4 10.0.19041.1 $1,250,000.00"
        " 1 250 000 000 +1200.50 +0100 1709633730123 4111 1111 1111 1112 127.0.0.1 0.0.0.0 std::map 00:04:46"
    )
    assert Masker("personal", KEY).mask(text) == text


def test_speakers_are_masked_and_turns_stay_turns():
    text = "Ann Lee: Will, can you?\nWill Okafor: I will, Ann. Lee's annual plan.\nAnn Lee: Thanks.\nWill Okafor: Yes."
    masker = Masker("personal", KEY)
    masker.source(from_text(text, "a"))
    masked = masker.mask(text)
    assert not re.search("Ann|Lee|Will|Okafor", masked)
    assert "I will" in masked
    first, _ = Source("a", masked).speakers
    assert masker.mask("**Ann Lee**: hello") == f"**{first}**: hello"
    assert masker.restore(masked) == text


def test_names_and_terms_are_found_in_file_names_and_in_chinese():
    masker = Masker("personal", KEY, ["蓝鸟", "Acme"])
    masker.source(from_text("Ann Lee: One.\nBo Kim: Two.\nAnn Lee: Three.\nBo Kim: Four.", "a"))
    masked = masker.mask("ann_lee.txt 我们的蓝鸟项目是Acme的 Acmeist")
    assert re.sub(r"PERSONAL-(name|term)-[0-9a-f]{8}", "#", masked) == "#.txt 我们的#项目是#的 Acmeist"


def test_any_text_comes_back_whole():
    pieces = [*"PASSWORD = : ' \" madeup42 a:// @ , token ann@example.com 192.0.2.1 é İ \\ -".split(), " ", "\n"]  # noqa: SIM905
    pieces += [BEGIN, END, KEY_LINES[0], "AKIA" + "FAKE" * 4]
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=12))
        masker = Masker("personal", KEY)
        masked = masker.mask(text)
        assert masked.count("\n") == text.count("\n")
        assert masker.restore(masked, secrets=True) == text


def test_the_users_key_is_kept():
    text = "PASSWORD=madeup42"
    first, second = Masker().mask(text), Masker().mask(text)
    assert first == second == Masker(key=(state_folder() / "masking.key").read_bytes()).mask(text)


def test_a_key_that_cannot_be_kept_still_masks():
    state_folder().parent.mkdir(parents=True, exist_ok=True)
    state_folder().write_text("A file is in the way.")
    assert "madeup42" not in Masker().mask("PASSWORD=madeup42")


@pytest.mark.parametrize(
    "line",
    [
        "JWT_SIGNING={}",
        "cookieEncryption: {}",
        "WARN echo 'root:{}' | chpasswd",
        'RUN echo "$USER:{}"|sudo /usr/sbin/chpasswd',
        "printf 'ann:{}\\n' | chpasswd",
        "chpasswd <<< 'root:{}'",
        "chpasswd <<EOF\nroot:{}\nEOF",
        "echo {} | passwd --stdin ann",
        "echo -n '{}' | sudo -S reboot",
        "echo {} | docker login -u ann --password-stdin",
        "htpasswd -bc /etc/users ann {}",
        "htpasswd -nb ann {}",
    ],
)
def test_a_secret_is_known_by_its_purpose_or_by_the_command_that_gets_it(line):
    assert secrets_in(line.format("hs256Wd47KpRtu19")) == ["hs256Wd47KpRtu19"]


@pytest.mark.parametrize(
    "line",
    [
        "JWT_SIGNING=RS256",
        "SIGNING=true",
        "signing: SHA256withRSAandMGF1",
        "ENCRYPTION=aes256gcm128sha384",
        "JWT_SIGNING=ecdsa-sha2-nistp256",
        'echo "root:$ROOT_PASSWORD" | chpasswd',
        "echo $TOKEN | docker login --password-stdin",
        "echo 'root:admin' | tee owners",
        "echo done | sudo tee log",
        "htpasswd -c /etc/users ann and then restart",
    ],
)
def test_an_algorithm_a_switch_or_a_variable_is_no_secret(line):
    assert not secrets_in(line)


@pytest.mark.parametrize(
    "text",
    [
        "Ann: here is the new password:\nAnn: {}\nBob: thanks",
        "[10:32] Ann: here is the new password:\n[10:33] Ann: {}",
        "here is the new password:\n```\n{}\n```",
        "here is the new password:\n- {}",
        "here is the new password:\n> {}",
        "## Password\n\n{}",
        "| Host | Password (prod) |\n|---|---|\n| db | {} |",
        "host,password,note\nweb,Wren7&Mast\ndb,{},old",
    ],
)
def test_a_password_below_its_label_is_masked(text):
    assert "Avocet" not in Masker().mask("Hi Bob.\n\n" + text.format("Avocet3!9e"))


@pytest.mark.parametrize("value", ["1234abcd", "77gull", "@Gull5Anchor", "%Gull5Anchor", "TestMe99!"])
def test_a_password_that_is_a_little_like_an_amount_a_handle_or_a_test_is_masked(value):
    assert value not in Masker().mask(f"Hi Bob.\n\nthe password is {value}\n")
