"""A module's diagram: logos above the DNA, sites on it, and distances below."""

from collections.abc import Sequence

from attrs import define

from crmlang.model.spec import ResolvedSpec
from crmlang.report.draw.canvas import (
    COLOURS,
    FAINT,
    GREY,
    INK,
    NORMAL,
    PALE,
    RED,
    Canvas,
    short,
    text_width,
)
from crmlang.report.draw.logos import CARD_HEIGHT, Card
from crmlang.report.draw.module_plan import Edge, Measure, ModulePlan, Thing
from crmlang.syntax import nodes

SHOWN_ALTERNATIVES = 12
_HALF_HEIGHT, _POINT = 9.0, 7.0  # of a site's arrow
_CARD_STEP, _LANE_STEP, _SPACING = CARD_HEIGHT + 12, 20.0, 22.0
_LINE_COLOURS = {"distance": INK, "strands": GREY, "repressor": RED}


@define
class _Column:
    thing: Thing
    rows: list[list[Card]]
    hidden: int  # alternatives without a card
    label: str
    half: float  # of its width on the DNA
    middle: float = 0.0

    @property
    def reach(self) -> float:
        return max(self.half, 14, *(_row_width(row) / 2 for row in self.rows))


def _row_width(cards: Sequence[Card]) -> float:
    return sum(card.width for card in cards) + _SPACING * (len(cards) - 1)


def draw_module(canvas: Canvas, crm: nodes.Crm, spec: ResolvedSpec) -> None:
    plan = ModulePlan(crm, spec)
    columns = [_column(thing, spec) for thing in plan.row]
    _spread(columns, plan.measures)
    top = canvas.heading("crm", crm.name, plan.notes)
    dna = top + max(len(c.rows) * _CARD_STEP + 12 * bool(c.hidden) for c in columns) + 6

    first, last = plan.extent(nodes.MODULE)
    left, right = _x(columns, (first, -1)) - 7, _x(columns, (last, 1)) + 7
    canvas.box((left, dna - 15), (right - left, 30), PALE, radius=7)
    _draw_measures(canvas, columns, plan.measures, dna)
    end = columns[-1].middle + columns[-1].reach + 16
    canvas.line((0, dna), (end, dna), colour=GREY, width=1.6)
    canvas.text((0, dna - 8), "5′", colour=GREY, align="left")
    canvas.text((end, dna - 8), "3′", colour=GREY, align="right")
    for column in columns:
        if isinstance(site := column.thing, nodes.Site):
            colour = COLOURS[crm.sites.index(site) % len(COLOURS)]
            _draw_site(canvas, column, site, dna, colour)
        elif column.thing is None:
            colour = INK
            _draw_tss(canvas, column.middle, dna)
        else:
            colour = RED
            _draw_repressor(canvas, column, dna)
        _draw_cards(canvas, column, dna - 18, colour)


def _column(thing: Thing, spec: ResolvedSpec) -> _Column:
    if thing is None:
        return _Column(thing, [], 0, "TSS", 0)
    label, reverse = "not", False
    if isinstance(thing, nodes.Site):
        label = short(thing.name) + (f" × {thing.copies}" if thing.copies > 1 else "")
        label += {"+": " (+)", "-": " (−)", None: ""}[thing.strand]
        reverse = thing.strand == "-"
    names = list(dict.fromkeys(thing.motifs))
    shown = names[:SHOWN_ALTERNATIVES]
    cards = [Card.of(spec.motif_named[name], spec.background, reverse) for name in shown]
    half = max(text_width(label, NORMAL, bold=True) / 2 + _POINT + 4, 26)
    across = 1 if len(cards) < 3 else 2 if len(cards) == 4 else 3
    rows = [cards[first : first + across] for first in range(0, len(cards), across)]
    return _Column(thing, rows, len(names) - len(shown), label, half)


def _x(columns: Sequence[_Column], edge: Edge) -> float:
    place, side = edge
    return columns[place].middle + side * columns[place].half


def _spread(columns: Sequence[_Column], measures: Sequence[Measure]) -> None:
    """Moves each column right until its logos, and the labels that end at it, have room."""
    free = 16.0
    for place, column in enumerate(columns):
        for measure in measures:
            if measure.left[0] == place == measure.right[0]:
                column.half = max(column.half, text_width(measure.label) / 2 + 6)
        column.middle = free + column.reach
        for measure in measures:
            if measure.left[0] < place == measure.right[0]:
                room = _x(columns, measure.right) - _x(columns, measure.left)
                column.middle += max(0, text_width(measure.label) + 18 - room)
        free = column.middle + column.reach + _SPACING


def _draw_measures(
    canvas: Canvas, columns: Sequence[_Column], measures: Sequence[Measure], dna: float
) -> None:
    lanes: list[list[tuple[float, float]]] = []
    placed = []
    for measure in sorted(measures, key=lambda m: _x(columns, m.right) - _x(columns, m.left)):
        left, right = _x(columns, measure.left), _x(columns, measure.right)
        # Each lies below the shorter ones that it overlaps, so its guides pass outside them.
        taken = (n for n, lane in enumerate(lanes) if any(a < right and left < b for a, b in lane))
        lane = max(taken, default=-1) + 1
        if lane == len(lanes):
            lanes.append([])
        lanes[lane].append((left, right))
        y = dna + 34 + lane * _LANE_STEP
        placed.append((measure, left, right, y))
        for x in (left, right):
            canvas.line((x, dna), (x, y), colour=FAINT, width=0.5)
    for measure, left, right, y in placed:
        colour = _LINE_COLOURS[measure.kind]
        canvas.line((left, y), (right, y), colour=colour, dashed=measure.kind != "distance")
        for side, x in ((-1, left), (1, right)):
            if side == measure.arrow:
                canvas.arrowhead((x + side, y), (x - side, y), colour)
            else:
                canvas.line((x, y - 3), (x, y + 3), colour=colour)
        canvas.text(((left + right) / 2, y - 7), measure.label, colour=colour, backing="white")


def _draw_site(canvas: Canvas, column: _Column, site: nodes.Site, y: float, colour: str) -> None:
    """An arrow along its strand, or pointing both ways. Copies are stacked behind it."""
    left, right = column.middle - column.half, column.middle + column.half
    inner_left = left + _POINT * (site.strand != "+")
    inner_right = right - _POINT * (site.strand != "-")
    top, bottom = y - _HALF_HEIGHT, y + _HALF_HEIGHT
    outline = [(left, y), (inner_left, top), (inner_right, top)]
    outline += [(right, y), (inner_right, bottom), (inner_left, bottom)]
    for layer in reversed(range(min(site.copies, 3))):
        shifted = [(px + 2.5 * layer, py - 2.5 * layer) for px, py in outline]
        canvas.polygon(shifted, colour, "white")
    canvas.text((column.middle, y), column.label, NORMAL, "white", bold=True)


def _draw_repressor(canvas: Canvas, column: _Column, y: float) -> None:
    corner = column.middle - column.half, y - _HALF_HEIGHT
    canvas.box(corner, (2 * column.half, 2 * _HALF_HEIGHT), "#fdf0f0", RED, 2, dashed=True)
    for slope in (-1, 1):
        x = column.middle - 12
        canvas.line((x - 3, y - 3 * slope), (x + 3, y + 3 * slope), colour=RED, width=1.6)
    canvas.text((column.middle + 5, y), column.label, NORMAL, RED, bold=True)


def _draw_tss(canvas: Canvas, x: float, y: float) -> None:
    canvas.line((x, y), (x, y - 20), (x + 13, y - 20), width=1.6)
    canvas.arrowhead((x + 19, y - 20), (x, y - 20), size=8)
    canvas.text((x + 7, y - 32), "TSS", NORMAL)


def _draw_cards(canvas: Canvas, column: _Column, floor: float, colour: str) -> None:
    if column.hidden:
        canvas.text((column.middle, floor - 6), f"or {column.hidden} more", colour=GREY)
        floor -= 12
    if column.rows and len(column.rows[0]) > 1:  # a bracket says whose logos these are
        left, right, y = column.middle - column.reach, column.middle + column.reach, floor - 2
        canvas.line((left, y - 4), (left, y), (right, y), (right, y - 4), colour=colour, width=0.6)
        floor -= 4
    for above, row in enumerate(reversed(column.rows)):
        top, x = floor - CARD_HEIGHT - above * _CARD_STEP, column.middle - _row_width(row) / 2
        for place, card in enumerate(row):
            if place:
                canvas.text((x - _SPACING / 2, top + 22), "or", colour=GREY, bold=True)
            card.draw(canvas, x + card.width / 2, top, colour)
            x += card.width + _SPACING
        if above:
            canvas.text((column.middle, top + CARD_HEIGHT + 4), "or", colour=GREY, bold=True)
