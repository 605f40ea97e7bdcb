"""Tell a page's own text from the site around it."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING

from fga.readers.formats.html.conversion import markdown, remove
from fga.readers.limits import LeftOut
from fga.text import regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_OWN = 'main *, article *, [role="main"] *'
_FURNITURE = f"""nav, [role="navigation"], [role="banner"], [role="contentinfo"], [role="complementary"],
    [role="search"], [role="dialog"], [role="alertdialog"], [role="menu"], [aria-modal="true"],
    :is(aside, footer, [id*="cookie-" i], [class*="cookie-" i], [id*="consent-" i]):not({_OWN}, html, body, section)"""
_MANY_LINKS = 15
_SHORTEST_ARTICLE = 500
_LONGEST_PAGE = 1_000_000
"""trafilatura's time grows faster than the page, and no article is this long."""
_ALWAYS_KEPT = regex(r"\| |# |```|.{0,200}\[[ x]\] ")


def article(page: LexborHTMLParser, name: str, left_out: LeftOut) -> str:
    """The page as Markdown, without what it marks as furniture, and without what stands around its article."""
    is_site = len(page.css("a[href]:not([href^='#'])")) >= _MANY_LINKS
    furniture = _FURNITURE + (f", header:not({_OWN}, :has(h1))" if page.css_first('main, [role="main"]') else "")
    has_lost_text = remove(page.css(f":is({furniture}):not(:has(main))"))  # a menu without its end tag holds the page
    text = markdown(page, name, left_out)
    own = _trimmed(text, page.html or "") if is_site else text
    if has_lost_text or own != text:
        left_out.add("the site's navigation, banners and other text around the page's own")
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
