"""Site maps: a line for each record, with + hits above it and - hits below."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, count

from crmlang.report.draw.canvas import COLOURS, RED
from crmlang.report.page.markup import Html, joined, tag
from crmlang.syntax import nodes
from crmlang.workbench.site_maps import Mark, SiteMap

_OPEN = 15  # the others unfold


def site_maps(maps: Sequence[SiteMap], model: nodes.Model, motifs: Sequence[str]) -> Html:
    """Each fills the width, unless there is a TSS: then they share a scale and their right end."""
    if not maps:
        return tag("p.note", "There is nothing to show.")
    colours = _colours(model, motifs)
    seen = {mark.motif for each in maps for mark in each.sites + each.hits}
    keys = (
        tag("span", tag("i", style=f"background:{colour}"), name)
        for name, colour in colours.items()
        if name in seen
    )
    shared = max((each.end - each.start for each in maps if each.tss is not None), default=1)
    rows = [_row(each, max(each.end - each.start, shared, 1), colours) for each in maps]
    rest = rows[_OPEN:] and [
        tag("details", tag("summary", f"{len(rows) - _OPEN} more"), *rows[_OPEN:])
    ]
    return joined([tag("div.legend", *keys), *rows[:_OPEN], *rest])


def _colours(model: nodes.Model, motifs: Sequence[str]) -> dict[str, str]:
    """As in the diagram: each site's first motif has the site's colour, and a repressor is red."""
    colours: dict[str, str] = {}
    if isinstance(model, nodes.Crm):
        for site, colour in zip(model.sites, COLOURS, strict=False):
            colours.setdefault(site.motifs[0], colour)
        used = {name for site in model.sites for name in site.motifs}
        colours |= dict.fromkeys([name for name in motifs if name not in used][:1], RED)
    spare = chain(
        (colour for colour in COLOURS if colour not in colours.values()),
        (f"hsl({turn * 137.5 % 360} 55% 55%)" for turn in count(2)),
    )
    return {name: colours.get(name) or next(spare) for name in motifs}


def _row(each: SiteMap, longest: int, colours: Mapping[str, str]) -> Html:
    def x(point: int) -> str:
        return f"{100 - 100 * (each.end - point) / longest:.2f}%"

    def width(start: int, end: int) -> str:
        return f"{max(100 * (end - start) / longest, 0.25):.2f}%"

    def box(kind: str, mark: Mark, height: int) -> Html:
        return tag(
            f"rect.{kind}",
            tag("title", f"{mark.motif} at {mark.place}, score {mark.score:.2f}"),
            x=x(mark.start),
            y=13 if mark.minus else 13 - height,
            width=width(mark.start, mark.end),
            height=height,
            fill=colours[mark.motif],
        )

    shapes = [tag("rect.span", x=x(a), width=width(a, b), height=26, rx=3) for a, b in each.spans]
    shapes.append(tag("line.dna", x1=x(each.start), x2="100%", y1=13, y2=13))
    shapes += (box("hit", mark, 8) for mark in each.hits)
    shapes += (box("site", mark, 11) for mark in each.sites)
    if each.tss is not None:
        at = x(each.tss)
        shapes.append(tag("line.tss", tag("title", "TSS"), x1=at, x2=at, y1=2, y2=24))
    score = f", {each.score:.1f}" if math.isfinite(each.score) else ""
    verdict = tag("small.good", f"match{score}") if each.matches else tag("small.bad", "no match")
    size = f"{each.end - each.start:,} bp"
    picture = tag("svg", *shapes, role="img", aria_label=f"A map of {size}")
    return tag(
        "div.map",
        tag("div", tag("div.name", each.name, title=each.name), verdict),
        tag("div", picture, tag("div.reason", tag("span.size", size), each.reason)),
    )
