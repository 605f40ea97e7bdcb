"""Word's equations on one line, as a person would type them."""

from xml.etree.ElementTree import Element

from fga.readers.formats.docx.styles import value

_BETWEEN = {"func": " ", "mr": ", ", "m": "; ", "eqArr": "; "}


def equation(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag == "del" or element.tag.endswith("Pr"):
        return ""
    parts = [equation(child) for child in element if not child.tag.endswith("Pr")]
    text = "".join(parts)
    match element.tag:
        case "f":
            return ("¦" if value(element, "fPr/type") == "noBar" else "/").join(map(_grouped, parts))
        case "sup" if text:
            return f"^{_grouped(text)}"
        case "sub" | "lim" if text:
            return f"_{_grouped(text)}"
        case "rad" if parts:
            return f"{_grouped(parts[-1])}^(1/{parts[0]})" if parts[1:] and parts[0] else f"√{_grouped(text)}"
        case "nary" if parts:
            return f"{value(element, 'naryPr/chr') or '∫'}{''.join(parts[:-1])} {parts[-1]}"
        case "d":
            opening, closing = value(element, "dPr/begChr"), value(element, "dPr/endChr")
            return f"{'(' if opening is None else opening}{', '.join(parts)}{')' if closing is None else closing}"
    return _BETWEEN.get(element.tag, "").join(parts)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"
