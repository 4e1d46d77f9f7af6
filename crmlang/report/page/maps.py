"""Site maps: a line for each record, with + hits above it and - hits below."""

import math
from collections.abc import Mapping, Sequence

from crmlang.report.page.markup import Html, joined, tag
from crmlang.workbench.site_maps import Mark, SiteMap

_OPEN = 15  # the others unfold
_PALETTE = ("#2166ac", "#d9730d", "#1b8a5a", "#c0272d", "#7b4aa8", "#0e9bb0", "#8c6d31", "#d4559a")


def site_maps(maps: Sequence[SiteMap], motifs: Sequence[str]) -> Html:
    """All on one scale, and lined up at the right, where a promoter's gene is."""
    if not maps:
        return tag("p.note", "There is nothing to show.")
    colours = {name: _colour(index) for index, name in enumerate(motifs)}
    seen = {mark.motif for each in maps for mark in each.sites + each.hits}
    keys = (
        tag("span", tag("i", style=f"background:{colour}"), name)
        for name, colour in colours.items()
        if name in seen
    )
    longest = max(each.end - each.start for each in maps) or 1
    rows = [_row(each, longest, colours) for each in maps]
    rest = rows[_OPEN:] and [
        tag("details", tag("summary", f"{len(rows) - _OPEN} more"), *rows[_OPEN:])
    ]
    return joined([tag("div.legend", *keys), *rows[:_OPEN], *rest])


def _colour(index: int) -> str:
    return _PALETTE[index] if index < len(_PALETTE) else f"hsl({index * 137.5 % 360} 55% 45%)"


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
    picture = tag("svg", *shapes, role="img", aria_label=f"{each.end - each.start:,} bases")
    return tag(
        "div.map",
        tag("div", tag("div.name", each.name, title=each.name), verdict),
        tag("div", picture, tag("div.reason", each.reason)),
    )
