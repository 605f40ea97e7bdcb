"""A web page, a book and a mail read as they look."""

from email.message import EmailMessage

import pytest
from support.documents import CASES, book, case

from fga import InputError
from fga.readers import from_bytes, from_text

pytestmark = pytest.mark.quick


def page(markup):
    return from_text(markup, "a.html")


def test_end_tags_may_be_missing():
    rows = "".join(f"<tr><td>web{n}<td>{n}\n" for n in range(500))

    assert case("no-end-tags.html").text == "| Host | Load |\n| --- | --- |\n| web0 | 10 |\n| web1 | 75 |"
    assert page(f"<table><tr><th>Host<th>Load{rows}").text.split("\n")[2:] == [f"| web{n} | {n} |" for n in range(500)]
    assert page("<div><font>x " * 3000).text.split() == ["x"] * 3000


def test_the_article_is_read_alone():
    source = case("page-chrome.html")

    assert source.text == "# Winter ferry cut\n\nThe council decided to cut the winter ferry to two crossings a day."
    assert source.title == "Ferry news"
    assert "hidden text" in source.notice
    assert "navigation" in source.notice


def test_furniture_goes_even_where_nothing_marks_it():
    menu = "".join(f'<div><a href="/{n}">Section number {n}</a></div>' for n in range(20))
    story = "".join(
        f"<p>On day {n} the council, after a long debate, decided to keep the ferry running.</p>" for n in range(12)
    )
    facts = "<table><tr><td>Day<td>Boats<tr><td>Mon<td>2</table><p><input type=checkbox checked>Tell the crew</p>"

    text = page(
        f'<div class="menu">{menu}</div><div><h1>Ferry</h1>{story}{facts}</div>'
        '<div class="footer">All rights are reserved.</div>'
    ).text

    assert text.startswith("# Ferry\n\nOn day 0")
    assert text.endswith("| Mon | 2 |\n\n- [x] Tell the crew")


def test_a_thread_is_no_article_and_stays_whole():
    menu = "".join(f'<a href="/{n}">Section {n}</a>' for n in range(20))
    post = "<p>The ferry was late again this morning, and nobody at the pier could say why.</p>" * 8
    replies = [f"Reply {n} holds that the winter timetable was never meant to be kept by one boat." for n in range(20)]

    text = page(f'{menu}<article>{post}</article><div id="comments"><p>{"<p>".join(replies)}</div>').text

    assert [reply for reply in replies if reply not in text] == []


def test_tags_nested_without_end_are_refused():
    with pytest.raises(InputError, match="open at once"):
        page("<div>" * 20_000 + "x" + "</div>" * 20_000)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<ul><li><input type=checkbox checked> A<li><input type=checkbox> B</ul>", "- [x] A\n- [ ] B"),
        ("<ol start=3><li>A<ul><li>B</ul><li>C</ol>", "3. A\n   - B\n4. C"),
        (
            "<table><tr><td>A<td>B<tr><td rowspan=2>N<td>1<tr><td>3</table>",
            "| A | B |\n| --- | --- |\n| N | 1 |\n| N | 3 |",
        ),
        ("<table><tr><td colspan=2>A<td>a|b</table>", "| A |  | a\\|b |\n| --- | --- | --- |"),
        ("<table><tr><td><h1>A</h1><p>B</table>", "# A\n\nB"),
        ("<pre>a:\n  <b>b</b>: 1</pre>", "```\na:\n  b: 1\n```"),
        (
            "<p>Pay <del>400</del> 900, <a href='https://a.example/'>see</a>",
            "Pay ~~400~~ 900, [see](https://a.example/)",
        ),
        ("Fee <input value=7><input type=hidden value=8><select><option>A<option selected>B</select>", "Fee 7 B"),
        ("<article><p>A<aside>B</aside><footer>C</footer></article>", "A\n\nB\n\nC"),
        ("<div style='font-size:0'>no<p style='font-size:16px'>A</div>", "A"),
        ("<style>.x{display:none} @media print{.y{display:none}}</style><p class=x>no<p class=y>A", "A"),
        ("<p style='opacity: 0'>no<p style='opacity:0.5'>A<!-- no --><template>no</template>", "A"),
        ("<body style='display:none'>A", "A"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(markup, shown):
    assert page(markup).text == shown


def test_a_title_is_one_printable_line():
    assert page("<title>Ferry\n \x1b[2Jnews</title>Text").title == "Ferry news"


def test_a_page_may_name_its_own_encoding():
    assert from_bytes("<!-- saved --><html><meta charset=cp1251>Встреча".encode("cp1251"), "stdin").text == "Встреча"


def test_a_book_is_read_by_chapter_in_its_own_order():
    chapters = {
        "a 1": '<html xmlns="http://www.w3.org/1999/xhtml"><title/><p>Last.</p></html>',
        "b": "<h1>Dawn</h1>First.",
    }

    source = from_bytes(book(chapters, ["b", "a 1", "lost"], "<title>Ferry</title><date>2026-03-04</date>"), "a.epub")

    assert source.text == "# Dawn\n\nFirst.\n\n# Part 2\n\nLast."
    assert (source.title, source.date, source.notice) == (
        "Ferry",
        "2026-03-04",
        "Left out of a.epub: 1 missing chapter.",
    )
    assert case("book.epub").text == "# Part 1\n\nThe ferry left the harbour at dawn."
    with pytest.raises(InputError, match="DRM"):
        from_bytes(book(chapters, ["b"], encryption='<a><CipherReference URI="b/text/b"/></a>'), "a.epub")


@pytest.mark.parametrize(
    ("name", "left_out"), [("mail-qp.eml", ""), ("mail-attachment.eml", "the attachment roof.jpg.")]
)
def test_a_mail_is_decoded_and_says_who_wrote_it(name, left_out):
    source = case(name)

    assert "café roof and a long talk with the harbour office we agreed to pay the €400" in source.text
    assert "From: Mira Holt <mira@example.org>" in source.text
    assert source.text.endswith("I will call the roofer on Monday.")
    assert (source.title, source.date, source.notice.partition(": ")[2]) == ("Café roof", "2026-03-04", left_out)


@pytest.mark.parametrize(("line_end", "encoding"), [("\r", "utf-8"), (" \r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_mail_that_was_saved_again_reads_the_same(line_end, encoding):
    data = (CASES / "mail-qp.eml").read_text().replace("\n", line_end).encode(encoding)

    assert from_bytes(data, "a.eml").text == case("mail-qp.eml").text


def mail(sender, text, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "Roof"
    message.set_content(text, **options)
    return message


def test_a_mail_is_read_once_with_what_it_forwards():
    message = mail("Ann <a@example.org>", "View this mail in a browser.")
    message.add_alternative("<p style='display:none'>Preview</p><p>See below.</p>", subtype="html")
    message.add_attachment(mail("Bo <b@example.org>", "Встреча", charset="koi8-r", cte="base64"))

    assert from_bytes(bytes(message), "stdin").text == (
        "# Roof\n\nFrom: Ann <a@example.org>\n\nSee below.\n\n# Roof\n\nFrom: Bo <b@example.org>\n\nВстреча"
    )


def test_a_mailbox_is_read_whole():
    box = "".join(f"From a@example.org Wed Mar  4 09:00:00 2026\n{mail('Ann', text)}\n" for text in ("One.", "Two."))

    assert from_text(box, "a.mbox").text == "# Roof\n\nFrom: Ann\n\nOne.\n\n# Roof\n\nFrom: Ann\n\nTwo."
