"""What a Word document's styles make of its text: headings, list numbers, and what is hidden."""

import re
from xml.etree.ElementTree import Element

_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408


def value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get("val") not in ("0", "false", "off")


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._numbers = _ListNumbers(numbering)
        self._styles = {style.get("styleId", ""): style for style in styles.iter("style")}
        self._inherited: dict[tuple[str | None, str], dict[str, Element]] = {}

    def marked(self, paragraph: Element, text: str) -> str:
        """A paragraph's text, with the marks of its heading and its list."""
        name = value(paragraph, "pPr/pStyle")
        found = self._of_style(name, "pPr") | _properties(paragraph, "pPr")
        stated = {tag: each.get("val", "") for tag, each in found.items()}
        title = value(self._styles[name], "name") if name in self._styles else name
        named = re.fullmatch(r"(?i)heading ?([1-9])|title", title or "")
        level = int(named[1] or 1) if named else (int(stated.get("outlineLvl") or 9) + 1) % 10
        depth = min(int(stated.get("ilvl") or 0), 8)
        label = self._numbers.next(stated.get("numId", ""), depth)
        if level:
            return f"{'#' * min(level, 6)} {' '.join(f'{label} {text}'.split())}"
        return f"{'  ' * depth}{label} {text}" if label else text

    def look(self, run: Element, paragraph: Element) -> str:
        """`hidden`, `struck`, `raised` or nothing."""
        own = _properties(run, "rPr")
        style = own["rStyle"].get("val") if "rStyle" in own else None
        first = paragraph[0].find("pStyle")  # a search of the paragraph would be repeated for each of its runs
        found = self._of_style(None if first is None else first.get("val"), "rPr") | self._of_style(style, "rPr") | own
        if is_on(found.get("vanish")) or ("sz" in found and found["sz"].get("val") in ("1", "2")):
            return "hidden"
        if is_on(found.get("strike")) or is_on(found.get("dstrike")):
            return "struck"
        return "raised" if "vertAlign" in found and found["vertAlign"].get("val") == "superscript" else ""

    def _of_style(self, name: str | None, kind: str) -> dict[str, Element]:
        if name in self._styles and (name, kind) not in self._inherited:
            self._inherited[name, kind] = own = _properties(self._styles[name], kind)  # styles may go in a circle
            self._inherited[name, kind] = self._of_style(value(self._styles[name], "basedOn"), kind) | own
        return self._inherited.get((name, kind), {})


def _properties(element: Element, kind: str) -> dict[str, Element]:
    properties = element.find(kind)
    return {} if properties is None else {each.tag: each for each in (*properties, *properties.findall("numPr/*"))}


class _ListNumbers:
    """Counts list items as Word does, since the text refers to them by number."""

    def __init__(self, numbering: Element) -> None:
        shared = {each.get("abstractNumId"): each for each in numbering.iter("abstractNum")}
        by_style = {value(each, "styleLink"): key for key, each in shared.items()}
        self._lists: dict[str, tuple[str | None, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        levels = {key: _levels(each) for key, each in shared.items()}
        links = {key: by_style.get(link, key) for key, each in shared.items() if (link := value(each, "numStyleLink"))}
        for each in numbering.iter("num"):
            list_id, key = each.get("numId", ""), value(each, "abstractNumId")
            key = links.get(key, key)
            self._lists[list_id] = key, levels.get(key, {}) | _levels(each)
            for override in each.iter("lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, int(override.get("ilvl", 0))] = int(start)

    def next(self, list_id: str, depth: int) -> str:
        """The label of a list's next item, such as `3.`, `2.1`, `(b)` or `-`. Nothing if there is no such list."""
        key, levels = self._lists.get(list_id, (None, {}))
        if depth not in levels:
            return ""
        pattern = (value(levels[depth], "lvlText") or "")[:80]
        counts = {level: count for level, count in self._counts.get(key, {}).items() if level <= depth}
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((list_id, depth), following)
        self._counts[key] = counts
        if value(levels[depth], "numFmt") == "bullet":
            return pattern if pattern in ("☐", "☑", "☒") else "-"
        is_legal = is_on(levels[depth].find("isLgl"))

        def number(slot: re.Match[str]) -> str:
            level = levels.get(index := int(slot[1]) - 1, levels[depth])
            return _spelled(counts.setdefault(index, _start(level)), "" if is_legal else value(level, "numFmt") or "")

        return re.sub(r"%([1-9])", number, pattern)


def _levels(element: Element) -> dict[int, Element]:
    return {depth: level for level in element.iter("lvl") if (depth := int(level.get("ilvl", 0))) in range(9)}


def _start(level: Element) -> int:
    return int(value(level, "start") or 0)


def _spelled(number: int, form: str) -> str:
    if form.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    else:
        text = "" if form == "none" else f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith("upper") else text
