"""A finding is checked against its own evidence, and its citation is narrowed, moved or attached."""

import pytest
from support.documents import CASES

from fga.checks.checker import Checker
from fga.readers import from_text, read
from fga.sources import Span

pytestmark = pytest.mark.quick

NOTES = """# Harbour trust, 4 March 2026

The dredging budget is $40,000 for this year. Berth income changed by -5% against last spring. The crane lifts 12 kg.

Priya Nair will order the pontoon bolts by Friday. The survey found three cracks in the north wall.

The gateway db-01.harbour.internal is open to CVE-2024-6387. It runs version 9.2.1 and restarts at 14:29.

The cafe sold 1,250 breakfasts in February. Its lease runs for seven years. Henrik signed it on 19 January.
"""
TALK = """Ana Ruiz: Um ninety one point two percent of the the members would uh pay more for a w warm shower .
Ben Cole: Mm-hmm .
Ben Cole: The boiler costs twelve fifty a day , and we have two hundred and forty members on the T_V_ list .
Ana Ruiz: I think the slipway needs new rails before the regatta .
Ben Cole: I will paint the changing room at half past three . Ana , you take the raffle tickets .
"""


def finding(line, text=NOTES, heading="Findings", given=None):
    source = from_text(text, "a")
    spans = given and [Span(source, text.index(given), text.index(given) + len(given))]
    (only,) = Checker([source]).read(f"## {heading}\n\n- {line}", "writer", spans).findings
    return only


@pytest.mark.parametrize(
    ("template", "true", "false"),
    [
        ("The dredging budget is {}. [a:3]", "$40,000", "$90,000"),
        ("The dredging budget is {}. [a:3]", "40k dollars", "€40,000"),
        ("The dredging budget is {}. [a:3]", "USD 40000", "$40 million"),
        ('The budget "is {} for this year". [a:3]', "$40,000", "€40,000"),
        ('Income "changed by {}". [a:3]', "-5%", "+5%"),
        ('Income changed by "{}". [a:3]', "-5%", "5%"),
        ("Berth income changed by {}. [a:3]", "\u22125 percent", "+5%"),
        ("Berth income {}. [a:3]", "fell 5%", "fell 15%"),
        ("The crane lifts {}. [a:3]", "twelve kilograms", "12 g"),
        ("The gateway is open to {}. [a:7]", "CVE-2024-6387", "CVE-2024-6388"),
        ("The host `{}` is exposed. [a:7]", "db-01.harbour.internal", "db-02.harbour.internal"),
        ("It runs version {}. [a:7]", "9.2.1", "9.2.4"),
        ("**{}** The gateway restarts. [a:7]", "14:29", "14:39"),
        ("The cafe sold {} breakfasts. [a:9]", "about 1,300", "1,300"),
        ("The lease runs for {}. [a:9]", "7 years", "7 months"),
        ("The lease was signed on {}. [a:9]", "January 19th", "21 January"),
        ("The trust met on {} about the dredging budget. [a:3]", "2026-03-04", "2026-03-05"),
        ("The dredging budget rose to {}. [a:3]", "40,000", "3"),
    ],
)
def test_one_changed_value_is_flagged(template, true, false):
    assert finding(template.format(true)).problems == ()
    assert finding(template.format(false)).check == "flagged"


@pytest.mark.parametrize(
    ("template", "true", "false"),
    [
        ("{} of members would pay more. [a:1]", "91.2%", "92.1%"),
        ("The boiler costs {} a day. [a:3]", "€12.50", "€15.20"),
        ("The TV list has {} members. [a:3]", "240", "420"),
        ("“the members would pay more for a {} shower” [a:1]", "warm", "cold"),
    ],
)
def test_speech_is_checked_as_it_is_spoken(template, true, false):
    assert finding(template.format(true), TALK).problems == ()
    assert finding(template.format(false), TALK).check == "flagged"


@pytest.mark.parametrize(
    ("said", "true", "false"),
    [
        ("one point five million dollars", "$1.5 million", "$1.5 billion"),
        ("two and a half million", "2.5 million", "3.5 million"),
        ("half a million", "500,000", "600,000"),
        ("three million two hundred thousand", "3.2 million", "3.4 million"),
        ("one thousand two hundred and five", "1205", "1250"),
        ("two to three hundred", "200", "400"),
        ("zero point oh five", "0.05", "0.5"),
        ("in 2020 five people", "5", "6"),
        ("eighty and four four three", "443", "434"),
        ("half an hour", "30 minutes", "30 hours"),
        ("eight thirty", "8:30", "8:13"),
        ("3,5 Mio. Euro", "3.500.000 Euro", "3.600.000 Euro"),
    ],
)
def test_a_figure_is_read_in_any_notation(said, true, false):
    text = f"The need is {said}."

    assert finding(f"The need is {true}. [a:1]", text).problems == ()
    assert finding(f"The need is {false}. [a:1]", text).check == "flagged"


def test_a_risk_is_held_to_the_source_up_to_its_fix():
    line = "**high** The gateway is exposed. It runs version {}. Fix: move to 9.8.1. [a:7]"

    assert finding(line.format("9.2.1")).problems == ()
    assert finding(line.format("9.2.4")).check == "flagged"


@pytest.mark.parametrize(
    "line",
    [
        "Jonas will order five bolts by Monday. [a:5]",
        "Berth income rose by 5% in April. [a:3]",
        "The gateway may be open over IPv6 too. [a:7]",
    ],
)
def test_meaning_is_left_to_the_model(line):
    assert finding(line).check == "ok"


def checked_case(name):
    source = read(CASES / "checks" / f"{name}.txt")
    return Checker([source]).read((CASES / "checks" / f"{name}.reply.md").read_text(), "writer").findings


def test_wrong_digits_are_flagged_with_or_without_a_citation():
    assert [each.id for each in checked_case("shop") if each.check == "flagged"] == ["f1", "f2", "f6"]


def test_a_figure_or_a_date_in_another_notation_passes():
    assert [each.id for each in checked_case("figures-de") if each.check == "flagged"] == ["f5"]


def test_a_flag_gives_its_reason():
    assert finding("The dredging budget is $90,000. [a:3]").problems == ("$90,000 is not in the cited lines",)
    assert finding("The budget is fine. [a:99]").problems == ("there is no a:99",)


@pytest.mark.parametrize("form", ['"{}" [a:1]', "'{}' [a:1]", "‘{}’", "«{}» [a:1]", "Said:\n  > {} [a:1]"])
def test_a_quotation_may_differ_in_form_but_not_in_words(form):
    text = "We don't ship on\nFridays, ever, said the e-mail."

    for faithful in ("we don’t ship on Fridays", "We don't ship … said the email", "We don't ship [at all] on Fridays"):
        assert finding(form.format(faithful), text).check == "ok"
    for changed in ("We always ship on Fridays", "We ship on Fridays"):
        assert finding(form.format(changed), text).check == "flagged"


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Recommendations", "Set aside $55,000 and ask Lloyds for a quote within 30 days. [a:3]"),
        ("Risks", "**high** The gateway is open to CVE-2024-6387. Fix: upgrade to `9.8p1` within 48 hours. [a:7]"),
        ("Risks", "**low** The Docker gateway runs 9.2.1; upgrade to 9.8p1, and it should be `pinned`. [a:7]"),
        ("Tasks", "[ ] Guard the gateway with Fail2ban. [a:7]"),
        ("Findings", "There are two worries: the wall's cracks and the bolts. [a:5]"),
        ("Findings", "It is a 5\" crack or a 3\" one in the wall, not the team's or the users' fault. [a:5]"),
        ("Findings", 'The gateway "restarts at SECRET-password-3fa9c1d2", with `SECRET-key-0011aabb`. [a:7]'),
        ("Findings", "The gateway's password is SECRET-password-3fa9c1d2. [a:7]"),
        ("Aufgaben (Tasks)", "[ ] **Priya Nair:** bestellt die Bolzen für den Ponton. Due: Freitag. [a:5]"),
        ("Ergebnisse", "Das Budget für die Baggerarbeiten ist 40.000 $ und „gilt für dieses Jahr“. [a:3]"),
        ("结论", "今年的疏浚预算是4万美元，泊位收入有所下降。 [a:3]"),
    ],
)
def test_no_wolf_is_cried(heading, line):
    problems = finding(line, NOTES.replace("three cracks", "a 5 or 3 inch crack"), heading).problems
    assert problems == ()


def test_advice_is_held_to_its_reasons_and_a_translation_to_its_figures():
    assert finding("Raise fees, because the dredging budget is $70,000. [a:3]", heading="Recommendations").problems
    assert finding("Das Budget für die Baggerarbeiten ist 90.000 $. [a:3]").problems


def test_a_quotation_across_two_cues_is_found():
    source = read(CASES / "teams-wrapped.vtt", name="a")
    reply = f"- “pay the roofer's deposit from the repair fund” [{Span(source, 0, len(source.text)).place}]"

    (found,) = Checker([source]).read(reply, "w").findings

    assert (found.check, found.evidence[0].speaker) == ("ok", "Mira Holt")


def test_a_short_citation_stays_whole():
    (evidence,) = finding("The lease lasts seven years. [a:9]").evidence

    assert (evidence.place, evidence.lines, evidence.by) == ("a:9", (9, 9), "model")
    assert evidence.quote == NOTES.split("\n")[8]


def test_the_evidence_for_a_task_has_its_acceptance():
    source = read(CASES / "checks" / "sync-2026-03-04.vtt", name="a")

    for place in ("a 00:03:02-00:03:50", "a 00:00:03-00:09:54"):
        (task,) = Checker([source]).read(f"- Aisha will fix the tax ID failures. [{place}]", "w").findings
        assert "I can take it" in " ".join(each.quote for each in task.evidence if each.speaker == "Aisha Khan")


FILLING = "".join(f"Nothing else changed in bay {number}.\n\n" for number in range(40))


def test_a_long_citation_keeps_what_stands_under_a_heading():
    text = f"{FILLING}### 15:36\n\nWe shipped the repaired reaper.\n\n{FILLING}"

    quote = " ".join(each.quote for each in finding("**15:36** Culler fix deployed. [a:1-163]", text).evidence)

    assert quote == "### 15:36\n\nWe shipped the repaired reaper."


def test_a_long_citation_keeps_both_halves_of_a_finding():
    text = f"The winch cable costs $900.\n\n{FILLING}The slipway is rotten.\n\n{FILLING}"

    evidence = finding("A winch cable is $900, and the slipway needs work. [a:1-163]", text).evidence

    assert [each.quote for each in evidence] == [
        "The winch cable costs $900.",
        "The slipway is rotten.",
    ]


def test_citations_are_sorted_merged_and_given_once():
    checker = Checker([from_text(NOTES, "a")])
    reply = "- Seven years of lease [a:9], the dredging budget [a:3] [a:3], and cracks in the wall ([a:5], [a:9])."

    page = checker.read(reply, "w").markdown()

    assert page == "- Seven years of lease, the dredging budget, and cracks in the wall [a:3-5] [a:9]."


@pytest.mark.parametrize(
    "line",
    ["“The dredging budget is $40,000”", "The budget is $40,000.", "Dredging has its own budget this year."],
)
def test_a_citation_moves_to_the_support(line):
    moved = finding(f"{line} [a:9]", NOTES.replace("\n\nThe cafe", " Nothing else changed." * 30 + "\n\nThe cafe"))

    assert (moved.check, [(each.place, each.by) for each in moved.evidence]) == ("ok", [("a:3", "match")])


def test_a_citation_moves_only_within_what_the_call_was_given():
    assert finding("The budget is $40,000. [a:9]", given=NOTES.split("\n")[8]).check == "flagged"


def test_a_finding_without_a_citation_gets_one_only_if_the_match_is_clear():
    attached = finding("A survey revealed cracks in the north wall.")

    assert [(each.place, each.by) for each in attached.evidence] == [("a:5", "match")]
    assert finding("Patience is the best of all habits.").check == "uncited"
    assert finding('As they say, "patience is the best habit".').check == "flagged"


def test_chinese_is_matched_and_checked():
    text = "船棚的屋顶漏水了。\n工人下周才有空。\n维修费用是三千元，从基金里出。\n"

    assert finding("屋顶漏水，需要修理。", text).evidence[0].quote == "船棚的屋顶漏水了。"
    assert finding("维修费用为3000元。 [a:3]", text).check == "ok"
    assert finding("他说「工人明天才有空」 [a:2]", text).check == "flagged"


TRIAL = """# Mulch trial

In 2021 and 2022, we counted 48,210 slugs on 1,130 nights. Every bed had a trap for 3 nights.

| Bed | Ratio (95% CI) |
|---|---|
| Straw | 0.62 (0.45\u20130.81) |
| Bark | 1.27 (1.05\u20131.44) |

Seedlings took 10 to 14 days.
"""
NIGHT = """Boiler fault, Tue 7 October 2025

22:50 The burner locks out.

00:35 The fitter bleeds the pump.

Rosa orders a valve tomorrow. The flue is swept on Friday. The invoice is paid on the 28th.
"""
SITZUNG = """Ute: Heute ist der 3. Juli, und es geht um das Dach.
Jan: Das Gerüst steht am 21. und 22. Juli, für 2.350 Euro. Im Topf sind zweitausend.
Ute: Die Ziegel bestelle ich bis morgen. Wir sehen uns am 17. Juli um acht.
"""
STACK = 'web:\n  ports:\n    - "80:80"\n    - "22:22"\n'


@pytest.mark.parametrize(
    ("text", "template", "true", "false"),
    [
        (TRIAL, "Every bed had a trap, catching {} slugs. [a:3]", "48,210", "48,120"),
        (TRIAL, "Seedlings took {}. [a:10]", "10\u201314 days", "10\u201314 weeks"),
        (STACK, "It publishes port {}. [a:1-4]", "80", "81"),
        (STACK, "It publishes port {}. [a:1-4]", "22", "23"),
        (NIGHT, "**{}, 22:50** The burner locks out. [a:3]", "7 October", "8 October"),
        (NIGHT, "**{}, 00:35** The pump is bled. [a:5]", "8 October", "10 October"),
        (NIGHT, "The invoice is paid on 28 October {}. [a:7]", "2025", "2028"),
        (NIGHT, "Rosa orders a valve on {}. [a:7]", "8 October", "18 October"),
        (NIGHT, "The flue is swept on {}. [a:7]", "10 October", "11 October"),
        (NIGHT, "The invoice is paid on {}. [a:7]", "28 October", "28 March"),
        (SITZUNG, "Das Gerüst kostet {} Euro, im Topf sind 2.000 Euro. [a:2]", "2.350", "2.530"),
        (SITZUNG, "Wir sehen uns am {}, 8 Uhr. [a:3]", "17. Juli", "19. Juli"),
        (SITZUNG, "[ ] **Ute:** die Ziegel bestellen. Fällig: 4. Juli, {}. [a:3]", "8 Uhr", "14.735 Stück"),
    ],
    ids=lambda value: value[:12],
)
def test_what_a_reader_would_work_out_passes(text, template, true, false):
    assert finding(template.format(true), text).problems == ()
    assert finding(template.format(false), text).check == "flagged"


def test_a_full_stop_in_a_date_ends_no_sentence():
    reply = "Das Gerüst steht am 21. und 22. Juli. Es kostet 2.350 Euro."

    first, _ = Checker([from_text(SITZUNG, "a")]).read(reply, "w").findings

    assert first.text == "Das Gerüst steht am 21. und 22. Juli."


@pytest.mark.parametrize(
    ("line", "place"),
    [
        (
            "**high** `PermitRootLogin yes`: public access for the installer. Fix: use key authentication.",
            "a:2",
        ),
        ('**low** "Left open for the installer": anyone may still walk through, unseen, by day or night.', "a:1"),
        ("**low** Nothing pins or signs what the banner shows to strangers, guests or robots.", "a:44"),
    ],
)
def test_a_long_block_is_narrowed_to_the_line_that_is_meant(line, place):
    others = "".join(f"Option{number} no\n" for number in range(40))
    text = f"# Left open for the installer\nPermitRootLogin yes\nPublicKeyAuthentication no\n{others}Banner none\n"

    assert [each.place for each in finding(f"{line} [a:1-44]", text).evidence] == [place]


@pytest.mark.parametrize("day", ["1/19", "19/01"])
def test_a_day_and_month_in_digits_are_not_taken_for_amounts(day):
    assert finding(f"Henrik signed the lease on {day}. [a:9]").problems == ()
