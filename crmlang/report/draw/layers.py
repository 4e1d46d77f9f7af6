"""Lays a directed graph out in columns, by distance from its first node.

Nodes take the even columns. An edge has a slot of its own in every column that it crosses, so it
never runs through a node, and its label has room in an odd column.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from random import Random
from statistics import fmean

import numpy as np
from attrs import define, field

_STARTS, _SWEEPS, _RELAXATIONS = 10, 6, 36
_TURN_STEP, _TURN_LANES = 16.0, 6
_NODE_GAP, _EDGE_GAP, _STRAIGHT_EDGE = 14.0, 3.0, 38.0
_BEND, _BEND_PER_RISE, _WIDEST_BEND = 12.0, 0.25, 90.0


@define(eq=False)
class Slot:
    """`x` and `y` are its middle."""

    column: int
    width: float = 0.0
    height: float = 5.0
    is_node: bool = False
    x: float = 0.0
    y: float = 0.0
    room: float = 0.0  # the width of its column
    neighbours: list["Slot"] = field(factory=list)


def lay_out(
    sizes: Mapping[str, tuple[float, float]],
    edges: Sequence[tuple[str, str]],
    label_size: tuple[float, float],
    last: str,
) -> tuple[dict[str, Slot], list[list[Slot]]]:
    """Each node's slot, and each edge's from source to target. The second holds the label,
    except on an edge straight up or down, which has only its ends.

    The node `last` comes after all that lead to it. The top left corner is at 0, 0.
    """
    nodes = {
        name: Slot(2 * depth, *sizes[name], is_node=True)
        for name, depth in _depths(list(sizes), edges, last).items()
    }
    routes = [_route(nodes[source], nodes[target], label_size) for source, target in edges]
    slots = [*nodes.values(), *(slot for route in routes for slot in route[1:-1])]
    columns: list[list[Slot]] = [[] for _ in range(max(slot.column for slot in slots) + 1)]
    for slot in slots:
        columns[slot.column].append(slot)
    columns = _untangled([column for column in columns if column])
    for route in routes:
        _shorten(route, columns)
    columns = [column for column in columns if column]
    for _ in range(_RELAXATIONS):
        for column in columns:
            _settle(column, [_pull(slot, 0) for slot in column])
    _straighten(routes, {column[0].column: column for column in columns})
    slots = [slot for column in columns for slot in column]
    top = min(slot.y - slot.height / 2 for slot in slots)
    left = 0.0
    for column in columns:
        # Edges that turn round nest in lanes of their own, left of the other labels.
        turns = sorted((slot for slot in column if _turns(slot)), key=_rise)
        for lane, slot in enumerate(turns):
            slot.x = left + slot.width / 2 + min(lane, _TURN_LANES) * _TURN_STEP
        left = turns[-1].x + _TURN_STEP / 2 if turns else left
        width = max(slot.width for slot in column)
        for slot in set(column) - set(turns):
            slot.x, slot.room = left + width / 2, width
            slot.width = slot.width if slot.is_node else width
        rise = max((abs(a.y - b.y) for a, b in _steps(column)), default=0)
        left += width + min(_BEND + _BEND_PER_RISE * rise, _WIDEST_BEND)
    for slot in slots:
        slot.y -= top
    return nodes, routes


def _turns(slot: Slot) -> bool:
    return not slot.is_node and slot.neighbours[0].column == slot.neighbours[1].column


def _rise(slot: Slot) -> float:
    return abs(slot.neighbours[0].y - slot.neighbours[1].y)


def _depths(names: Sequence[str], edges: Sequence[tuple[str, str]], last: str) -> dict[str, int]:
    """Breadth first. What the first node cannot reach starts again beside its successors."""
    depths: dict[str, int] = {}
    for root in names:
        if root in depths or root == last:
            continue
        depths[root], queue = min(len(depths), 1), [root]
        for name in queue:
            for source, target in edges:
                if source == name and target not in depths and target != last:
                    depths[target] = depths[name] + 1
                    queue.append(target)
    leading = [depths[source] for source, target in edges if target == last]
    return depths | ({last: max(leading) + 1} if leading else {})


def _route(source: Slot, target: Slot, label_size: tuple[float, float]) -> list[Slot]:
    """An edge within one column turns round in the next."""
    step = 1 if target.column >= source.column else -1
    label = Slot(source.column + step, *label_size)
    route = [source, label, *map(Slot, range(label.column + step, target.column, step)), target]
    for first, second in pairwise(route):
        first.neighbours.append(second)
        second.neighbours.append(first)
    return route


def _steps(column: Sequence[Slot]) -> list[tuple[Slot, Slot]]:
    """The pieces of edges that lead right from a column."""
    return [(a, b) for a in column for b in a.neighbours if b.column > a.column]


def _untangled(columns: list[list[Slot]]) -> list[list[Slot]]:
    """Sorts each column by where its neighbours are, to and fro, and keeps the best order."""
    attempts: list[tuple[int, int, list[list[Slot]]]] = []
    chance = Random(0)
    for sweep in range(_STARTS * _SWEEPS):
        if sweep % _SWEEPS == 0:  # the first start is the order written
            for column in columns:
                column.sort(key=lambda _: chance.random() if attempts else 0)
                _settle(column, [0.0] * len(column))
        side = 1 if sweep % 2 else -1
        for column in columns[::-side]:
            wanted = {slot: _pull(slot, side) for slot in column}
            column.sort(key=wanted.__getitem__)
            _settle(column, [wanted[slot] for slot in column])
        attempts.append((_crossings(columns), sweep, [list(column) for column in columns]))
        if not attempts[-1][0]:
            break
    return min(attempts)[2]


def _shorten(route: list[Slot], columns: Sequence[list[Slot]]) -> None:
    """An edge to the node just above or below goes straight there."""
    source, label, target = route[0], route[1], route[-1]
    if any({*pair} == {source, target} for column in columns for pair in pairwise(column)):
        next(column for column in columns if label in column).remove(label)
        source.neighbours[source.neighbours.index(label)] = target
        target.neighbours[target.neighbours.index(label)] = source
        route.remove(label)


def _pull(slot: Slot, side: int) -> float:
    """The mean height of the neighbours on one side, or for side 0 of all."""
    near = [other for other in slot.neighbours if other.column - slot.column == side]
    near = near or [other for other in slot.neighbours if other.column != slot.column] or [slot]
    # A label goes to the quieter end of its edge: in the fan round a hub it could be any edge's.
    weights = [1 if slot.is_node else len(other.neighbours) ** -2 for other in near]
    return fmean([other.y for other in near], weights)


def _settle(column: Sequence[Slot], wanted: Sequence[float]) -> None:
    """Puts the slots as near to these heights as their order and sizes allow."""
    from scipy.optimize import isotonic_regression  # slow to load, and only graphs need it

    packed = np.cumsum([0.0, *(_apart(a, b) for a, b in pairwise(column))])
    for slot, y in zip(column, isotonic_regression(wanted - packed).x + packed, strict=True):
        slot.y = round(float(y), 3)


def _apart(a: Slot, b: Slot) -> float:
    if a in b.neighbours:
        return (a.height + b.height) / 2 + _STRAIGHT_EDGE
    return (a.height + b.height) / 2 + (_NODE_GAP if a.is_node or b.is_node else _EDGE_GAP)


def _straighten(routes: Sequence[Sequence[Slot]], columns: Mapping[int, Sequence[Slot]]) -> None:
    """Makes the middle of each long edge level, as far as its neighbours leave room."""
    for route in sorted(routes, key=len, reverse=True) * 3:
        if len(middle := route[2:-2]) < 2:
            continue
        rooms = []
        for slot in middle:
            others = [other for other in columns[slot.column] if other is not slot]
            least = max((o.y + _apart(o, slot) for o in others if o.y < slot.y), default=-np.inf)
            most = min((o.y - _apart(o, slot) for o in others if o.y > slot.y), default=np.inf)
            rooms.append((least, most))
        least, most = max(low for low, _ in rooms), min(high for _, high in rooms)
        level = fmean(slot.y for slot in middle)
        level = min(max(level, least), most) if least <= most else level
        for slot, (low, high) in zip(middle, rooms, strict=True):
            slot.y = min(max(level, low), high)


def _crossings(columns: Sequence[Sequence[Slot]]) -> int:
    return sum(
        (a.y - c.y) * (b.y - d.y) < 0
        for column in columns
        for (a, b), (c, d) in combinations(_steps(column), 2)
    )
