"""The pieces of a self-contained HTML page. All text is escaped here, on its way in."""

from collections.abc import Iterable, Sequence
from html import escape

from dinolab import assets


class Markup(str):
    """HTML that we built, as opposed to text."""


def tag(name: str, *children: object, css: str = "") -> Markup:
    inner = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f'<{name} class="{css}">{inner}</{name}>' if css else f"<{name}>{inner}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    return tag("table", head, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def card(title: str, *children: object, wide: bool = False) -> Markup:
    return tag("section", tag("h2", title), *children, css="card wide" if wide else "card")


def page(title: str, cards: Iterable[Markup]) -> str:
    style = Markup((assets.PAGES / "style.css").read_text(encoding="utf-8"))
    head = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    body = tag(
        "main", tag("header", tag("h1", tag("b", "dinolab"), title)), tag("div", *cards, css="cards"), css="report"
    )
    head = tag("head", head, tag("title", title), tag("style", style))
    return f'<!doctype html><html lang="en">{head}{tag("body", body)}</html>\n'
