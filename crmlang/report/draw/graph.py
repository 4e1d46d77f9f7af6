"""A block HMM's graph: blocks as boxes, and edges as arrows that thicken with probability."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.path import Path

from crmlang.diagnostics import error
from crmlang.model.hmm import Block, BlockHmm, Edge
from crmlang.model.spec import ResolvedSpec
from crmlang.report.draw.canvas import (
    COLOURS,
    FAINT,
    GREY,
    INK,
    NORMAL,
    PALE,
    Canvas,
    Point,
    short,
    text_width,
)
from crmlang.report.draw.layers import Slot, lay_out
from crmlang.report.draw.logos import BASE_COLOURS, CARD_HEIGHT, Card
from crmlang.syntax import nodes

MOST_BLOCKS = 100
MOST_EDGES = 300
EDGES_PER_BLOCK = 2  # beyond `ALWAYS_SHOWN` edges, the least likely are left out down to this
ALWAYS_SHOWN = 30
_LABEL_SIZE = (24.0, 14.0)
_PORT_STEP, _HEAD = 7.0, 6.5
_BACKWARD = "#8a6d4b"

Port = tuple[int, int]  # an edge, and 0 for its source or -1 for its target


def draw_hmm(
    canvas: Canvas, hmm: BlockHmm, spec: ResolvedSpec, all_edges: bool, notes: Sequence[str] = ()
) -> None:
    if len(hmm.blocks) > MOST_BLOCKS:
        raise error("too-large", f"a picture of an hmm may hold at most {MOST_BLOCKS} blocks")
    edges = [e for e in hmm.edges if e.probability] if all_edges else shown_edges(hmm)
    if len(edges) > MOST_EDGES:
        message = f"a picture of an hmm may hold at most {MOST_EDGES} edges"
        raise error("too-large", message, hint="without --all-edges, the likeliest are drawn")
    notes = [*notes, *["a parse may stop after any block"] * hmm.open_ended]
    if hidden := [e.probability for e in set(hmm.edges) - set(edges) if e.probability]:
        notes.append(f"edges not shown: {len(hidden)}, the likeliest {_share(max(hidden))}")
    top = canvas.heading("hmm", hmm.name, notes)

    sizes = {nodes.START: (36.0, 20.0)} | {block.name: _size(block, spec) for block in hmm.blocks}
    if any(edge.target == nodes.END for edge in edges):
        sizes[nodes.END] = sizes[nodes.START]
    ends = [(edge.source, edge.target) for edge in edges]
    degrees = Counter(name for pair in ends for name in pair)
    sizes = {n: (w, max(h, 0.7 * _PORT_STEP * degrees[n])) for n, (w, h) in sizes.items()}
    places, routes = lay_out(sizes, ends, _LABEL_SIZE, nodes.END)
    for slot in {*places.values(), *(slot for route in routes for slot in route)}:
        slot.y += top

    ports = _ports(routes)
    spots = [
        _draw_edge(canvas, edge, routes[index], ports[index, 0], ports[index, -1])
        for index, edge in enumerate(edges)
    ]
    for edge, route, spot in zip(edges, routes, spots, strict=True):
        canvas.text(spot, _share(edge.probability), colour=_colour(route), backing="white")
    for name in (nodes.START, nodes.END):
        if slot_of_end := places.get(name):
            _frame(canvas, slot_of_end, INK, INK, radius=10)
            canvas.text((slot_of_end.x, slot_of_end.y), name, NORMAL, "white")
    motifs = [motif.name for motif in spec.motifs]
    for block in hmm.blocks:
        if block.motif:
            colour = COLOURS[motifs.index(block.motif.name) % len(COLOURS)]
            _draw_pssm(canvas, block, _card(block, spec), places[block.name], colour)
        else:
            _draw_background(canvas, block, places[block.name])


def shown_edges(hmm: BlockHmm) -> list[Edge]:
    """The likeliest, with the best way out of each block and a way to each from `start`."""
    ranked = sorted((e for e in hmm.edges if e.probability), key=lambda e: -e.probability)
    kept = set({edge.source: edge for edge in reversed(ranked)}.values())
    reached = {nodes.START}
    while way := next((e for e in ranked if e.source in reached and e.target not in reached), None):
        kept.add(way)
        reached.add(way.target)
    room = max(ALWAYS_SHOWN, EDGES_PER_BLOCK * len(hmm.blocks)) - len(kept)
    kept.update([edge for edge in ranked if edge not in kept][: max(room, 0)])
    return [edge for edge in hmm.edges if edge in kept]


def _share(value: float) -> str:
    """Two digits, of the distance from 1 where that is what matters."""
    if 0.99 < value < 1 - 1e-9:
        return f"{1 - float(f'{1 - value:.2g}'):.12g}"
    return f"{value:.2g}".replace("e-0", "e-")


def _card(block: Block, spec: ResolvedSpec) -> Card:
    assert block.motif
    forward = block.numbers[0]
    note = {1.0: "+ strand", 0.0: "− strand"}.get(forward, f"forward {_share(forward)}")
    return Card.of(block.motif, spec.background, forward == 0, note)


def _lines(block: Block) -> list[str]:
    if block.kind == "linear":
        return [f"linear, {block.length:,} bp"]
    mean = f"mean {block.mean_length:,.{int(block.mean_length < 9.95)}f} bp"
    if block.kind == "jump":
        return [f"jump {block.length} last {block.last}", mean]
    stays = " to ".join(dict.fromkeys(map(_share, (min(block.numbers), max(block.numbers)))))
    return [f"loop {block.length}, stay {stays}", mean]


def _size(block: Block, spec: ResolvedSpec) -> tuple[float, float]:
    title = text_width(short(block.name), NORMAL, bold=True)
    if block.motif:
        return max(title, _card(block, spec).width) + 16, CARD_HEIGHT + 22
    lines = _lines(block)
    return max(title, *map(text_width, lines)) + 16, 31 + 10 * len(lines)


def _frame(canvas: Canvas, slot: Slot, fill: str, stroke: str, radius: float = 5) -> None:
    corner = slot.x - slot.width / 2, slot.y - slot.height / 2
    canvas.box(corner, (slot.width, slot.height), fill, stroke, radius)


def _draw_pssm(canvas: Canvas, block: Block, card: Card, slot: Slot, colour: str) -> None:
    _frame(canvas, slot, "white", colour)
    top = slot.y - (CARD_HEIGHT + 22) / 2
    canvas.text((slot.x, top + 10), short(block.name), NORMAL, colour, bold=True)
    card.draw(canvas, slot.x, top + 20, colour)


def _draw_background(canvas: Canvas, block: Block, slot: Slot) -> None:
    """Its name, its shape, and a bar of the shares of A, C, G and T."""
    assert block.emission
    _frame(canvas, slot, PALE, FAINT)
    lines = _lines(block)
    y = slot.y - (31 + 10 * len(lines)) / 2 + 10
    canvas.text((slot.x, y), short(block.name), NORMAL, bold=True)
    for row, line in enumerate(lines):
        canvas.text((slot.x, y + 12 + 10 * row), line, colour=GREY)
    x, y, width = slot.x - slot.width / 2 + 8, y + 11 + 10 * len(lines), slot.width - 16
    for share, colour in zip(block.emission.chain.composition, BASE_COLOURS, strict=True):
        canvas.box((x, y), (share * width, 3.5), colour, radius=0)
        x += share * width


def _ports(routes: Sequence[Sequence[Slot]]) -> dict[Port, Point]:
    """Where edges meet their blocks: spread down each side, in the order that they lead off."""
    sides: dict[tuple[Slot, int], list[tuple[float, Port]]] = defaultdict(list)
    ports, pairs = {}, [tuple(route) for route in routes if len(route) == 2]
    for index, route in enumerate(routes):
        if len(route) == 2:  # straight up or down, beside the edge back if there is one
            source, target = route
            down = 1 if source.y < target.y else -1
            x = source.x - 12 * down * ((target, source) in pairs)
            ports[index, 0] = x, source.y + down * source.height / 2
            ports[index, -1] = x, target.y - down * target.height / 2
            continue
        for end, beside in ((0, route[1]), (-1, route[-2])):
            sides[route[end], beside.column - route[end].column].append((beside.y, (index, end)))
    for (slot, side), leads in sides.items():
        step = min(2 * _PORT_STEP, (slot.height - 4) / len(leads))
        for rank, (_, port) in enumerate(sorted(leads)):
            y = slot.y + step * (rank - (len(leads) - 1) / 2)
            ports[port] = slot.x + side * slot.width / 2, y
    return ports


def _draw_edge(canvas: Canvas, edge: Edge, route: Sequence[Slot], tail: Point, tip: Point) -> Point:
    """Returns the place for its label."""
    source, label, target = route[0], route[1], route[-1]
    if len(route) == 2:
        neck = tip[0], tip[1] + math.copysign(_HEAD - 1, tail[1] - tip[1])
        canvas.line(tail, neck, colour=INK, width=_thickness(edge))
        canvas.arrowhead(tip, neck, INK, _HEAD)
        return tail[0], (tail[1] + neck[1]) / 2
    leaving, arriving = label.column - source.column, target.column - route[-2].column
    neck = tip[0] - arriving * (_HEAD - 1), tip[1]
    if leaving == arriving:
        points = [tail]
        for slot in route[1:-1]:
            sides = (0,) if slot.column % 2 else (-leaving, leaving)
            points += [(slot.x + side * slot.width / 2, slot.y) for side in sides]
        if len(route) == 3:  # nothing is in the way, so keep the label near the direct line
            points[1] = label.x, label.y + max(-4, min((tail[1] + tip[1]) / 2 - label.y, 4))
        at = points[1]
        # An edge stays level until it is clear of the wider blocks in its end's column.
        if source.room > source.width + 2 * _HEAD:
            points.insert(1, (source.x + leaving * source.room / 2, tail[1]))
        if target.room > target.width + 2 * _HEAD:
            points.append((target.x - arriving * target.room / 2, tip[1]))
        curve = _smooth([*points, neck])
    else:
        at = x, y = label.x, (tail[1] + tip[1]) / 2
        bulge = max(-40, min((tip[1] - tail[1]) * 0.4, 40))
        curve = [tail, (x - 2, tail[1]), (x, y - bulge), at, (x, y + bulge), (x - 2, tip[1]), neck]
        at = (x + 11, y) if source is target else at
    codes = [Path.MOVETO] + [Path.CURVE4] * (len(curve) - 1)
    canvas.path(Path(curve, codes), stroke=_colour(route), width=_thickness(edge))
    canvas.arrowhead(tip, neck, _colour(route), _HEAD)
    return at


def _thickness(edge: Edge) -> float:
    return 0.5 + 1.1 * edge.probability


def _colour(route: Sequence[Slot]) -> str:
    return INK if route[-1].column >= route[0].column else _BACKWARD


def _smooth(points: Sequence[Point]) -> list[Point]:
    """Cubic curves through the points that start and end level, and never overshoot."""
    rises = [(y2 - y1) / (x2 - x1) for (x1, y1), (x2, y2) in pairwise(points)]
    slopes = [0.0, *(2.8 * a * b / (a + b) if a * b > 0 else 0.0 for a, b in pairwise(rises)), 0.0]
    curve = [points[0]]
    for ((x1, y1), (x2, y2)), (out, back) in zip(pairwise(points), pairwise(slopes), strict=True):
        reach = (x2 - x1) * 0.36
        curve += [(x1 + reach, y1 + reach * out), (x2 - reach, y2 - reach * back), (x2, y2)]
    return curve
