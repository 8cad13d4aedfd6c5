"""HTML and SVG as a tree, so that no user's text can become markup."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element


def tag(name: str, content: "str | Iterable[Element]" = (), /, **attributes: object) -> Element:
    """`text_anchor` gives `text-anchor`, and `class_` gives `class`."""
    named = {key.rstrip("_").replace("_", "-"): _spelt(value) for key, value in attributes.items()}
    element = Element(name, named)
    if isinstance(content, str):
        element.text = content
    else:
        element.extend(list(content))
    return element


def with_tip(element: Element, tip: str) -> Element:
    """An SVG element that shows `tip` under the pointer."""
    element.append(tag("title", tip))
    return element


def shortened(name: str, length: int) -> str:
    """Topics differ at their ends as often as at their starts, so the middle goes."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


def _spelt(value: object) -> str:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else str(value)
