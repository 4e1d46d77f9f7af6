"""Where the parts of a module can lie, relative to each other.

Every line on distance or order bounds the difference of two points. The closure of those bounds
proves contradictions, shows which lines add nothing, and gives the matcher its windows.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, permutations
from typing import NamedTuple

from crmlang import limits
from crmlang.model.motif import Motif
from crmlang.syntax import nodes

TSS_POINT, MODULE_START, MODULE_END = 0, 1, 2
FIRST_SITE_POINT = 3  # then the start and the end of each site
# Consequences can creep on a base at a time. Stopping early only leaves bounds looser.
_ROUNDS = 8
_ANY = [1, limits.MOTIF_WIDTH]


class Bound(NamedTuple):
    """`point - origin <= most`."""

    origin: int
    point: int
    most: float


class Geometry:
    """`most[u][v]` is the most that point v can lie to the right of point u."""

    def __init__(
        self, crm: nodes.Crm, motifs: Mapping[str, Motif], rules: Iterable[nodes.Rule] | None = None
    ) -> None:
        """With `rules`, only those are applied. Sites overlap as the whole module lets them."""
        self.sites = crm.sites
        self.index = {site.name: index for index, site in enumerate(self.sites)}
        # A motif that could not be resolved may have any width.
        widths = [
            [w for name in site.motifs for w in ([motifs[name].width] if name in motifs else _ANY)]
            for site in self.sites
        ]
        self.narrowest = [min(options) for options in widths]
        self.widest = [max(options) for options in widths]
        self.overlapping = {
            frozenset((self.index[rule.first], self.index[rule.second]))
            for rule in crm.of_kind(nodes.Before)
            if rule.gap and rule.gap[0] < 0 and {rule.first, rule.second} <= self.index.keys()
        }
        points = range(FIRST_SITE_POINT + 2 * len(self.sites))
        self.most = [[0.0 if u == v else math.inf for v in points] for u in points]
        self.possible = True
        self._add(self._bounds_of_sites())
        for rule in crm.rules if rules is None else rules:
            self._add(self.bounds(rule))
        for _ in range(_ROUNDS):
            if not self._add(self._consequences()):
                break

    def ends(self, operand: str) -> tuple[int, int]:
        """The start point and the end point of a site, the module or the TSS."""
        if operand == nodes.TSS:
            return TSS_POINT, TSS_POINT
        if operand == nodes.MODULE:
            return MODULE_START, MODULE_END
        start = FIRST_SITE_POINT + 2 * self.index[operand]
        return start, start + 1

    @property
    def longest_span(self) -> float:
        return self.most[MODULE_START][MODULE_END]

    @property
    def shortest_span(self) -> float:
        return -self.most[MODULE_END][MODULE_START]

    def widest_gap(self, first: str, second: str) -> float:
        (start1, end1), (start2, end2) = self.ends(first), self.ends(second)
        return max(self.most[end1][start2], self.most[end2][start1])

    def may_overlap(self, first: int, second: int) -> bool:
        return frozenset((first, second)) in self.overlapping

    def implies(self, bounds: Iterable[Bound]) -> bool:
        return all(self.most[origin][point] <= most for origin, point, most in bounds)

    def bounds(self, rule: nodes.Rule) -> list[Bound]:
        if isinstance(rule, nodes.MaxSpan):
            return [Bound(MODULE_START, MODULE_END, rule.length)]
        if not isinstance(rule, nodes.Within | nodes.Before):
            return []
        (start1, end1), (start2, end2) = self.ends(rule.first), self.ends(rule.second)
        if isinstance(rule, nodes.Within):
            return [Bound(end1, start2, rule.distance), Bound(end2, start1, rule.distance)]
        low, high = rule.gap or (0, math.inf)
        return [Bound(start2, end1, -low), Bound(end1, start2, high)]

    def _bounds_of_sites(self) -> Iterator[Bound]:
        packed: dict[int, int] = {}  # sites of which no two overlap, and their least widths
        for index, site in enumerate(self.sites):
            start, end = self.ends(site.name)
            least = self.narrowest[index] * site.copies
            yield Bound(end, start, -least)
            if site.copies == 1:
                yield Bound(start, end, self.widest[index])
            yield Bound(start, MODULE_START, 0)
            yield Bound(MODULE_END, end, 0)
            if not any(self.may_overlap(index, other) for other in packed):
                packed[index] = least
        yield Bound(MODULE_END, MODULE_START, -sum(packed.values()))

    def _consequences(self) -> Iterator[Bound]:
        """Bounds that follow from what differences alone cannot say."""
        ends = [self.ends(site.name) for site in self.sites]
        # Some site starts the module, and some site ends it.
        for point, row in enumerate(self.most):
            yield Bound(point, MODULE_END, max(row[end] for _, end in ends))
            yield Bound(MODULE_START, point, max(self.most[start][point] for start, _ in ends))
        # Of two hits that may not overlap, one comes first.
        single = [index for index, site in enumerate(self.sites) if site.copies == 1]
        for pair in combinations(single, 2):
            if not self.may_overlap(*pair):
                for (start1, end1), (start2, end2) in permutations(ends[index] for index in pair):
                    if self.most[end2][start1] < 0:
                        yield Bound(start2, end1, 0)

    def _add(self, bounds: Iterable[Bound]) -> bool:
        """Keeps `most` closed. Returns whether anything was tightened."""
        tightened = False
        for origin, point, most in bounds:
            if most + self.most[point][origin] < 0:
                self.possible = False
            if not self.possible or most >= self.most[origin][point]:
                continue
            tightened = True
            onward = self.most[point]
            for row in self.most:
                via = row[origin] + most
                if via < row[point]:
                    row[:] = [min(old, via + step) for old, step in zip(row, onward, strict=True)]
        return tightened
