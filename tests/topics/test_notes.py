"""The topics of short notes."""

import pytest
from support.documents import CASES

import fga

pytestmark = pytest.mark.quick

ONE_SUBJECT = """
The roof of the boat shed has leaked since the January storm. Water comes in over the north bay, where six
slates are missing, and runs down the wall behind the workbench. Two sails stored there have mildew.

A roofer looked at it on Monday. He says the slates can be matched, but the battens under them are rotten and
about four square metres of the roof must be stripped. His quote is nine hundred pounds, without the scaffold.

The repair fund holds eleven hundred, so it covers the quote but not the scaffold. The harbour office has a
tower that it lent us two years ago, and the roofer is content to work from that if it has been inspected.

Until the work is done, nothing should be stored in the north bay. A tarpaulin is tied over the hole in the
roof, and somebody should check it after every gale, since the shed faces the weather.
"""
BAKING = """
The rye loaf came out dense again. I gave the dough twelve hours in the fridge and it barely rose, so the starter
is probably too weak after the holiday.

Next time I will feed the starter twice before mixing, and bake the loaf in the iron pot with the lid on.
"""
SETTINGS = {
    "ssh": "The server, as of today:\n\n    PermitRootLogin yes\n    PasswordAuthentication yes\n    Port 22\n",
    "nginx": "    server {\n        listen 80;\n        autoindex on;\n        ssl_protocols TLSv1 TLSv1.1;\n    }\n",
    "with words in common": "    oven_port = 8080\n    starter = systemd\n    debug = true\n    verify_ssl = false\n",
    "fenced": "```\nDEBUG=true\nALLOWED_HOSTS=*\nSESSION_COOKIE_SECURE=false\n```\n",
}


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("order", ["{settings}{baking}", "{baking}\n{settings}"])
def test_the_security_agents_get_the_settings_and_not_the_baking(kind, order):
    result = fga.analyze(text=order.format(settings=SETTINGS[kind], baking=BAKING), dry_run=True)

    baking, settings = sorted(result.dimensions, key=lambda each: each.type != "general")
    assert (baking.title, settings.type) == ("The rye loaf came out dense again", "configuration")
    assert fga.select_context(fga.get_agent("config_validator"), result.dimensions).dimensions == (settings.id,)
    assert all(baking.id not in step.dimensions for step in result.steps if step.agent != "wisdom_synthesis")


def test_an_opening_line_stays_with_the_settings_that_it_introduces():
    note = f"I changed the server today and want it reviewed.\n\n    PermitRootLogin yes\n    Port 22\n{BAKING}"

    settings, _ = fga.analyze(text=note, dry_run=True).dimensions

    assert (settings.type, settings.lines) == ("configuration", ((1, 4),))


def test_one_sentence_can_be_a_topic():
    note = (
        "The boiler is leaking again and the plumber cannot come until Monday.\n\n"
        "An attacker got into the club's mail with a stolen password and sent phishing to members.\n\n"
        "Grandad turns ninety in May, and wants a picnic by the river with all the cousins.\n"
    )

    assert [each.type for each in fga.analyze(text=note, dry_run=True).dimensions] == ["general", "security", "general"]


def test_speech_is_named_by_a_phrase_that_recurs():
    talk = "Ann: The scroll wheel costs more.\nBo: I like the scroll wheel.\nAnn: Is a scroll wheel cheap?\nBo: No.\n"

    assert [each.title for each in fga.analyze(text=talk, dry_run=True).dimensions] == ["Scroll wheel"]


def test_each_subject_of_a_note_is_a_topic():
    note = (CASES / "bakery-note.txt").read_text()

    for text in (note, note.replace("\n\n", "\n")):
        titles = [each.title for each in fga.analyze(text=text, dry_run=True).dimensions]

        assert titles == [
            "On Tuesday night there was a break-in at the bakery",
            "The rye bread is still too dense",
            "At the staff meeting on Thursday we agreed to change the…",
            "Should we open a second shop?",
        ]


def test_paragraphs_on_one_subject_stay_together():
    [topic] = fga.analyze(text=ONE_SUBJECT, dry_run=True).dimensions

    assert topic.title.startswith("The roof of the boat shed")
