"""Random places for the hits of a module, which keep all its lines or break one."""

from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT, Bound, Geometry
from crmlang.model.motif import Motif
from crmlang.syntax import nodes

Line = nodes.Site | nodes.Rule


class Planted(NamedTuple):
    start: int
    motif: Motif
    minus: bool


class _Points:
    """Bounds on the differences of points, kept closed so that any allowed choice can be made."""

    def __init__(self, known: list[list[float]], more: int, random: Random) -> None:
        self.most = np.full((len(known) + more,) * 2, np.inf)
        self.most[: len(known), : len(known)] = known
        np.fill_diagonal(self.most, 0)
        self.possible, self._random = True, random

    def allows(self, bound: Bound) -> bool:
        return bool(bound.most + self.most[bound.point, bound.origin] >= 0)

    def add(self, *bounds: Bound) -> None:
        for bound in bounds:
            origin, point, most = bound
            self.possible &= self.allows(bound)
            if self.possible and most < self.most[origin, point]:
                via = self.most[:, origin, None] + most + self.most[point]
                np.minimum(self.most, via, out=self.most)

    def add_any(self, *choices: tuple[Bound, ...]) -> None:
        allowed = [choice for choice in choices if all(map(self.allows, choice))]
        self.add(*self._random.choice(allowed or choices))

    def fix(self, point: int) -> int:
        """Chooses the point's distance from the TSS."""
        least, most = -self.most[point, TSS_POINT], self.most[TSS_POINT, point]
        offset = self._random.randint(int(least), int(most))
        self.add(*_apart(TSS_POINT, point, offset))
        return offset


def _apart(origin: int, point: int, bases: int) -> tuple[Bound, Bound]:
    return Bound(origin, point, bases), Bound(point, origin, -bases)


class Placer:
    def __init__(self, crm: nodes.Crm, motifs: dict[str, Motif], broken: Line | None) -> None:
        self._crm, self._motifs, self._broken = crm, motifs, broken
        self._geometry = Geometry(crm, motifs, [rule for rule in crm.rules if rule is not broken])

    @property
    def room(self) -> int:
        """About the fewest bases that a record needs."""
        most = self._geometry.most
        reach = max(self._geometry.shortest_span, -most[MODULE_START][TSS_POINT])
        return int(max(reach, *(bound.most for bound in self._broken_bounds()), 0))

    def _broken_bounds(self) -> list[Bound]:
        if self._broken is None or isinstance(self._broken, nodes.Site):
            return []
        return [bound for bound in self._geometry.bounds(self._broken) if bound.most < np.inf]

    def place(self, length: int, tss: int, random: Random) -> list[Planted]:
        """Nothing if this try failed."""
        geometry, broken, sites = self._geometry, self._broken, self._crm.sites
        owners = [index for index, site in enumerate(sites) for _ in range(site.copies)]
        names = [random.choice(sites[owner].motifs) for owner in owners]
        names += [random.choice(broken.motifs)] if isinstance(broken, nodes.Repressor) else []
        widths, first = [self._motifs[name].width for name in names], len(geometry.most)
        points = _Points(geometry.most, len(names), random)

        def before(left: int, right: int) -> tuple[Bound]:
            return (Bound(first + right, first + left, -widths[left]),)

        for hit, width in enumerate(widths):
            points.add(Bound(first + hit, TSS_POINT, tss))
            points.add(Bound(TSS_POINT, first + hit, length - tss - width))
        ends = [geometry.ends(site.name) for site in sites]
        for index, (start, end) in enumerate(ends):
            own = [hit for hit, owner in enumerate(owners) if owner == index]
            points.add(*_apart(start, first + own[0], 0))
            points.add(*_apart(first + own[-1], end, widths[own[-1]]))
            points.add(*(before(*pair)[0] for pair in pairwise(own)))
        if bounds := self._broken_bounds():
            points.add_any(*((Bound(point, origin, -most - 1),) for origin, point, most in bounds))
        if isinstance(broken, nodes.Repressor):
            points.add_any(*self._repressing(broken, first + len(owners), widths[-1]))
        points.add_any(*(_apart(MODULE_START, start, 0) for start, _ in ends))
        points.add_any(*(_apart(MODULE_END, end, 0) for _, end in ends))
        owners.append(-1)  # the repressor's
        for left, right in combinations(range(len(names)), 2):
            if not geometry.may_overlap(owners[left], owners[right]):
                points.add_any(before(left, right), before(right, left))
        if not points.possible:
            return []
        starts = {
            hit: tss + points.fix(first + hit)
            for hit in random.sample(range(len(names)), len(names))
        }
        strands = self._strands(random)
        planted = [
            Planted(
                starts[hit], self._motifs[name], strands.get(owners[hit], random.random() < 0.5)
            )
            for hit, name in enumerate(names)
        ]
        if isinstance(broken, nodes.Site) and not broken.strand:
            planted[owners.index(geometry.index[broken.name])] = Planted(
                -1, planted[0].motif, False
            )
        return planted

    def _repressing(self, line: nodes.Repressor, point: int, width: int) -> list[tuple[Bound, ...]]:
        """The ways for a hit at this point to lie where the line forbids."""
        if isinstance(line, nodes.NotBetween):
            one, other = self._geometry.ends(line.first), self._geometry.ends(line.second)
            return [
                (Bound(point, left[1], 0), Bound(right[0], point, -width))
                for left, right in ((one, other), (other, one))
            ]
        reach = np.inf if line.distance is None else line.distance
        if line.side == "upstream":
            return [(Bound(MODULE_START, point, -width), Bound(point, MODULE_START, width + reach))]
        return [(Bound(point, MODULE_END, 0), Bound(MODULE_END, point, reach))]

    def _strands(self, random: Random) -> dict[int, bool]:
        """Whether each site that a line speaks of lies on the minus strand."""
        index, broken = self._geometry.index, self._broken
        minus = {
            index[site.name]: (site.strand == "-") != (site is broken)
            for site in self._crm.sites
            if site.strand
        }
        waiting = list(self._crm.of_kind(nodes.Strands))
        while waiting:
            line = max(waiting, key=lambda s: index[s.first] in minus or index[s.second] in minus)
            waiting.remove(line)
            known, other = sorted(
                (index[line.first], index[line.second]), key=lambda s: s not in minus
            )
            same = line.same != (line is broken)
            minus.setdefault(other, minus.setdefault(known, random.random() < 0.5) == same)
        return minus
