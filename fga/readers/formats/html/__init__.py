"""A web page as a browser shows it, without the site's furniture."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from typing import TYPE_CHECKING

from fga.readers.decoding import is_utf8
from fga.readers.file import File, LeftOut
from fga.readers.formats.html.conversion import markdown, remove
from fga.readers.formats.writing import iso_date
from fga.sources.source import Source
from fga.text import regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser


HIDING_STYLE = regex(
    r"""(?<![\w-])(?:display\s*:\s*none | visibility\s*:\s*hidden | opacity\s*:\s*0(?![.\d]*[1-9])
      | color\s*:\s*transparent | (?:left|top|text-indent)\s*:\s*-\d{4})""",
    re.VERBOSE | re.IGNORECASE,
)
# A layout sets these on a container and sets them back inside, so they hide only an element's own text.
_NO_SIZE = regex(r"(?i)font-size\s*:\s*(?:0(?![.\d]*[1-9])|1px)")
_OPENING = regex(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|(?:html|head|body)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED = regex(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_SELF_CLOSED = regex(r"<(script|style|title|textarea|iframe|a|span|div)\b([^<>]*)/>")
_TAG = regex(r"<(/?)([a-z][a-z0-9-]*+)[^<>]*+(?<!/)>")
_END_TAG_OPTIONAL = regex(r"p|li|d[dt]|t[rdh]|[bh]r|wbr|img|input|option|meta|link|col|area|source")
_DEEPEST = 10_000
"""A browser's way of parsing takes quadratic time in the depth of nesting."""
_NO_TEXT = "script, style, template, noscript, svg, iframe, object, canvas, audio, video, datalist, annotation, rp"
_PLAIN_SELECTOR = regex(r"[a-z]*[.#][A-Za-z_][\w-]*")
_DATES = 'meta[property="article:published_time"], meta[itemprop="datePublished"], meta[name="date" i]'
_OWN = 'main *, article *, [role="main"] *'
_FURNITURE = f"""nav, [role="navigation"], [role="banner"], [role="contentinfo"], [role="complementary"],
    [role="search"], [role="dialog"], [role="alertdialog"], [role="menu"], [aria-modal="true"],
    :is(aside, footer, [id*="cookie-" i], [class*="cookie-" i], [id*="consent-" i]):not({_OWN}, html, body, section)"""
_MANY_LINKS = 15
_SHORTEST_ARTICLE = 500
_LONGEST_PAGE = 1_000_000
"""trafilatura's time grows faster than the page, and no article is this long."""
_ALWAYS_KEPT = regex(r"\| |# |```|.{0,200}\[[ x]\] ")


def read(file: File) -> Source | None:
    if file.suffix not in (".html", ".htm", ".xhtml") and not _OPENING.match(file.data[:4096].replace(b"\0", b"")):
        return None
    page = _shown(decoded(file), file.left_out)
    title = node.text() if (node := page.css_first("head > title")) else ""
    date = iso_date(node.attributes.get("content")) if (node := page.css_first(_DATES)) else ""
    return Source(file.name, _article(page, file), title=title, date=date)


def as_markdown(markup: str, file: File) -> str:
    """All that is shown of the HTML in a mail or a book, which has no furniture."""
    return markdown(_shown(markup, file.left_out), file)


def decoded(file: File) -> str:
    """Pages often keep an old declaration after being saved as UTF-8, so it only takes the place of a guess."""
    declared = None if file.encoding or is_utf8(file.data) else _DECLARED.search(file.data[:4096])
    return file.decode(file.data, declared[1].decode().lower() if declared else None)


def _shown(markup: str, left_out: LeftOut) -> LexborHTMLParser:
    from selectolax.lexbor import LexborHTMLParser

    _check_depth(markup)
    if "www.w3.org/1999/xhtml" in markup[:4096]:  # as HTML, <title/> would swallow the page
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    page = LexborHTMLParser(markup)
    hiding = ", ".join(['[hidden]:not([hidden="until-found"])', "dialog:not([open])", *_hiding_selectors(page)])
    remove(page.css(_NO_TEXT))
    hidden = page.css(hiding)
    for node in page.css("[style]"):
        style = node.attributes["style"] or ""
        if HIDING_STYLE.search(style):
            hidden.append(node)
        elif _NO_SIZE.search(style):
            hidden += [child for child in node.iter(include_text=True) if child.is_text_node]
    # A page may hide itself whole until its scripts have run.
    if remove([node for node in hidden if node.tag not in ("html", "body")]):
        left_out.add("hidden text")
    return page


def _check_depth(markup: str) -> None:
    open_tags, depth = Counter[str](), 0
    for slash, tag in _TAG.findall(markup.lower()):
        if not _END_TAG_OPTIONAL.fullmatch(tag) and (not slash or open_tags[tag]):
            open_tags[tag] += (step := -1 if slash else 1)
            if (depth := depth + step) > _DEEPEST:
                raise ValueError(f"over {_DEEPEST:,} of its tags are open at once")


def _hiding_selectors(page: LexborHTMLParser) -> list[str]:
    """The classes and ids that the page's own style sheets hide on every screen, and never show again."""
    hiding: dict[str, None] = {}
    showing: set[str] = set()
    for sheet in page.css('style:not([media*="print"])'):
        open_rules: list[str] = []
        for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet.text())):
            if brace == "{":
                open_rules.append(text.rpartition(";")[2])
            elif open_rules:
                selectors = open_rules.pop()
                if not HIDING_STYLE.search(text):
                    is_showing = re.search("display|visibility|opacity|animation", text)
                    showing.update(re.findall(r"[.#][\w-]+", selectors) if is_showing else ())
                elif not open_rules:
                    hiding |= dict.fromkeys(filter(_PLAIN_SELECTOR.fullmatch, map(str.strip, selectors.split(","))))
    # Each selector costs a pass over the page.
    return [each for each in hiding if each.lstrip("abcdefghijklmnopqrstuvwxyz") not in showing][:200]


def _article(page: LexborHTMLParser, file: File) -> str:
    """The page as Markdown, without what it marks as furniture, and without what stands around its article."""
    is_site = len(page.css("a[href]:not([href^='#'])")) >= _MANY_LINKS
    furniture = _FURNITURE + (f", header:not({_OWN}, :has(h1))" if page.css_first('main, [role="main"]') else "")
    has_lost_text = remove(page.css(f":is({furniture}):not(:has(main))"))  # a menu without its end tag holds the page
    text = markdown(page, file)
    own = _trimmed(text, page.html or "") if is_site else text
    if has_lost_text or own != text:
        file.left_out.add("the site's navigation, banners and other text around the page's own")
    return own


def _trimmed(text: str, markup: str) -> str:
    """trafilatura says where the article begins and ends. Its own rendering would lose check boxes and merged cells."""
    warnings.filterwarnings("ignore", "SOCKS support")  # said on import, about downloads that fga never makes
    from trafilatura import extract

    found = extract(markup, fast=True, include_comments=False) if len(markup) < _LONGEST_PAGE else None
    if not found or len(found) < _SHORTEST_ARTICLE:
        return text
    known = _phrases(found)
    blocks = re.findall(r"(?s)\n*+(```.*?\n```+|.+?(?=\n\n|\Z))", text)
    shares = [len(phrases & known) / len(phrases) if (phrases := _phrases(block)) else 0 for block in blocks]
    inside = [index for index, share in enumerate(shares) if share > 0.5]
    if not inside:
        return text
    first, last = inside[0], inside[-1]
    if _prose(blocks[first : last + 1]) * 2 < _prose(blocks):  # a thread or a list of notices is no article
        return text
    while first and blocks[first - 1].lstrip().startswith("#"):
        first -= 1
    kept = (block for index, block in enumerate(blocks) if first <= index <= last or _ALWAYS_KEPT.match(block.lstrip()))
    return "\n\n".join(kept)


def _prose(blocks: list[str]) -> int:
    """The length of the blocks that are sentences, as menus and teasers are not."""
    return sum(len(block) for block in blocks if len(block) > 60 and block[-1] in ".!?。" and "](http" not in block)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Each run of three words. A Chinese or Japanese character counts as a word."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", re.sub(r"\]\(http\S*", "", text))
    return set(zip(words, words[1:], words[2:], strict=False))
