"""The pieces of a self-contained HTML page. All text is escaped here, on its way in."""

from collections.abc import Iterable, Sequence
from html import escape

from dinolab import assets

_SHEETS = ("shared/style.css", "report/report.css")
# A wider table becomes a list on a phone.
_MOST_NARROW_COLUMNS = 5


class Markup(str):
    """HTML that we built, as opposed to text."""


def joined(*children: object) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else escape(str(child)) for child in children))


def tag(name: str, *children: object, css: str = "", **attributes: object) -> Markup:
    """`css` is the class. An underscore in an attribute's name stands for a hyphen."""
    named = ({"class": css} if css else {}) | {key.replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in named.items())
    return Markup(f"<{name}{written}>{joined(*children)}</{name}>")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    def line(row: Sequence[object]) -> Markup:
        return tag("tr", *(tag("td", cell, data_heading=name) for name, cell in zip(headings, row, strict=True)))

    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    return tag("table", head, tag("tbody", *map(line, rows)), css="broad" * (len(headings) > _MOST_NARROW_COLUMNS))


def card(title: str, *children: object, wide: bool = False) -> Markup:
    return tag("section", tag("h2", title), *children, css="card wide" if wide else "card")


def folded(summary: object, *children: object) -> Markup:
    return tag("details", tag("summary", summary), *children)


def glossary(terms: dict[str, str]) -> Markup:
    entries = (tag("div", tag("dt", term), tag("dd", meaning)) for term, meaning in terms.items())
    return card("What the words mean", tag("dl", *entries), wide=True)


def page(title: str, cards: Iterable[Markup]) -> str:
    style = Markup("".join((assets.PAGES / name).read_text(encoding="utf-8") for name in _SHEETS))
    head = Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">')
    body = tag(
        "main", tag("header", tag("h1", tag("b", "dinolab"), title)), tag("div", *cards, css="cards"), css="report"
    )
    head = tag("head", head, tag("title", title), tag("style", style))
    return f'<!doctype html><html lang="en">{head}{tag("body", body)}</html>\n'
