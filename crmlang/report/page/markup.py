"""HTML in which any plain string stays text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from importlib.resources import files

from crmlang.diagnostics import printable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    """Markup that `tag` has made."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join([p if isinstance(p, Html) else escape(printable(p)) for p in parts]))


def tag(name: str, /, *children: str, **attributes: object) -> Html:
    """`name` may carry classes, as in `td.number`."""
    name, _, classes = name.partition(".")
    if classes:
        attributes["class"] = classes.replace(".", " ")
    written = "".join(map(_attribute, attributes, attributes.values()))
    closing = "" if name in ("img", "meta") else f"</{name}>"
    return Html(f"<{name}{written}>{joined(children)}{closing}")


@lru_cache(maxsize=1024, typed=True)  # the marks of site maps repeat theirs by the thousand
def _attribute(key: str, value: object) -> str:
    return f' {key.replace("_", "-")}="{escape(printable(str(value)))}"'


def image(svg: str, description: str) -> Html:
    """As an image, a picture can neither clash with another's ids nor run anything."""
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=description)


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """The first column is text, and the others are numbers."""
    head = tag("thead", tag("tr", *(tag("th", name) for name in header)))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div.scroll", tag("table", head, tag("tbody", *body)))


def section(title: str, *content: str, note: str = "") -> Html:
    return tag("section", tag("h2", title), tag("p.note", note) if note else "", *content)


def tiles(figures: dict[str, str]) -> Html:
    return tag("dl.tiles", *(tag("div", tag("dt", k), tag("dd", v)) for k, v in figures.items()))


def document(title: str, subtitle: str, *content: str) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Html(files(__package__).joinpath("style.css").read_text("utf-8"))),
    )
    header = tag("header", tag("h1", title), tag("p.note", subtitle))
    body = tag("body", tag("main", header, *content))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"
