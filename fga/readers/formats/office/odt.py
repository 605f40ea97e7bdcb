"""An OpenDocument text. Its XML is much like HTML, so it is put in those words and read as a page is.

odfdo's Markdown would show hidden text, and put a backslash before each hyphen of a date.
"""

from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from fga.readers.file import File, Tally, locked
from fga.readers.formats import html
from fga.readers.formats.archive import Package
from fga.readers.formats.speech import prose
from fga.sources.source import Source

_TAGS = {"p": "div", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr", "table-cell": "td", "a": "a"}
_ATTRIBUTES = {"number-columns-spanned": "colspan", "number-rows-spanned": "rowspan", "href": "href"}
_SIGNS = {"s": " ", "tab": " ", "line-break": "<br>", "image": "<img>", "covered-table-cell": "", "desc": ""}


def read(file: File) -> Source | None:
    if "content.xml" not in file.parts:
        return None
    package = Package(file)
    if package.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise locked(file.name)
    content, styles = package.xml("content.xml"), package.xml("styles.xml")
    if (body := content.find("body/text")) is None:
        return None
    page = _Page(file, styles, content)
    shown = [*styles.iterfind("*/master-page/header"), body, *styles.iterfind("*/master-page/footer")]
    markup = "".join(dict.fromkeys(map(page.markup, shown)))
    text = html.as_markdown(markup + "".join(page.notes), file)
    return prose(file, text, package.xml("meta.xml").findtext("*/title", ""))


class _Page:
    def __init__(self, file: File, *parts: Element) -> None:
        self._left_out, self.notes, self._size = file.left_out, list[str](), Tally(file.name)
        styles = {style.attrib["name"]: style for part in parts for style in part.iterfind("*/*[@name]")}
        self._looks = {key: look.attrib for key, style in styles.items() for look in style.findall("text-properties")}
        self._numbered = {key for key, style in styles.items() if style.findall("list-level-style-number[@level='1']")}
        self._items = Counter[str]()

    def markup(self, element: Element) -> str:
        if element.tag in _SIGNS:
            return _SIGNS[element.tag]
        if element.tag == "tracked-changes":
            self._left_out.update({"deleted text": 0} if element.findall("*/deletion") else {})
            return ""
        if element.tag in ("note", "annotation"):
            author = f"(Comment by {name}) " if (name := element.findtext("creator")) else ""
            words = " ".join("".join(each.itertext()) for each in element.iter("p"))
            self.notes.append(f"<p>[^{len(self.notes) + 1}]: {escape(author + words)}")
            return f"[^{len(self.notes)}]"
        text = escape(element.text or "") + "".join(self.markup(child) + escape(child.tail or "") for child in element)
        markup = self._tagged(element, text)
        times = max(1, int(element.get("number-rows-repeated") or element.get("number-columns-repeated") or 1))
        self._size.add((times - 1) * len(markup) * 8)  # a tag costs as much time as a line of text
        return markup * times

    def _tagged(self, element: Element, text: str) -> str:
        style, tag = element.get("style-name", ""), _TAGS.get(element.tag, "span")
        attributes = {_ATTRIBUTES[key]: value for key, value in element.items() if key in _ATTRIBUTES}
        look = self._looks.get(style, {}) | element.attrib
        if look.get("display") == "none" and text:
            attributes["hidden"] = ""
        if look.get("text-line-through-style", "none") != "none":
            text = f"<s>{text}</s>"
        if not look.get("text-position", "0").startswith(("0", "-", "sub")):
            text = f"<sup>{text}</sup>"
        if element.tag == "h":
            tag = f"h{min(6, int(element.get('outline-level', 1)))}"
        elif tag == "ul" and style in self._numbered:
            goes_on = element.get("continue-numbering") == "true" or element.get("continue-list")
            before = self._items[style] if goes_on else 0
            tag, attributes["start"] = "ol", str(before + 1)
            self._items[style] = before + len(element.findall("*/p/.."))
        elif tag == "li" and element.find("list") is element.find("*"):  # it only holds a deeper list
            tag = "span"
        listed = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        return f"<{tag}{listed}>{text}</{tag}>" if listed or tag != "span" else text
