"""Write HTML in which all is escaped that is not `Markup`. `Markup.format` does so too, several times slower."""

from collections.abc import Iterable
from html import escape

from markupsafe import Markup


def element(tag: str, content: Iterable[str], attributes: dict[str, str] | None = None) -> Markup:
    pairs = "".join([f' {name}="{escape(value)}"' for name, value in attributes.items()]) if attributes else ""
    inner = "".join([each if isinstance(each, Markup) else escape(each) for each in content])
    return Markup(f"<{tag}{pairs}>{inner}</{tag}>")
