"""Random places for the hits of a module, which keep all its lines or break one."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from attrs import frozen

from crmlang.arrays import Flags, Ints, running_starts
from crmlang.io.columns import Columns
from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT, Bound, Geometry
from crmlang.model.motif import Motif
from crmlang.native import Kernel
from crmlang.syntax import nodes
from crmlang.workbench.sample.layout import Steps

Line = nodes.Site | nodes.Rule

_place = Kernel("crmlang.workbench.sample.placing_kernel", "place", vectorise=False)
_LOTS_AT_ONCE = 1 << 22


@frozen(eq=False)
class Planted(Columns):
    """By try and hit."""

    start: Ints
    motif: Ints
    minus: Flags


class _Bound(NamedTuple):
    """As in `Steps`."""

    origin: int
    point: int
    bases: float = 0
    sign: int = 0
    hit: int = 0


Choice = tuple[_Bound, ...]  # one bound or two


def _apart(origin: int, point: int, sign: int = 0, hit: int = 0) -> Choice:
    return _Bound(origin, point, 0, sign, hit), _Bound(point, origin, 0, -sign, hit)


class Placer:
    def __init__(self, crm: nodes.Crm, motifs: Sequence[Motif], broken: Line | None) -> None:
        self._crm, self._broken = crm, broken
        self.widths = np.array([motif.width for motif in motifs])
        kept = [rule for rule in crm.rules if rule is not broken]
        self._geometry = Geometry(crm, {motif.name: motif for motif in motifs}, kept)
        self._first = len(self._geometry.most)  # the point of the first hit
        # A broken repressor's hit comes last, and belongs to no site.
        lines = [*crm.sites, *[broken] * isinstance(broken, nodes.Repressor)]
        self._owners = [
            i for i, line in enumerate(lines) for _ in range(getattr(line, "copies", 1))
        ]
        index = {motif.name: at for at, motif in enumerate(motifs)}
        self._options = [[index[name] for name in getattr(line, "motifs", ())] for line in lines]

    @property
    def room(self) -> int:
        """About the fewest bases that a record needs."""
        most = self._geometry.most
        reach = max(self._geometry.shortest_span, -most[MODULE_START][TSS_POINT])
        return int(max(reach, *(bound.most for bound in self._broken_bounds()), 0))

    def place(self, tries: int, length: int, tss: int, random: np.random.Generator) -> Planted:
        """Those of the tries that succeed."""
        steps, hits = self._tables(length, tss), len(self._owners)
        draws = len(steps.first_choice) + hits
        tries = min(tries, _LOTS_AT_ONCE // draws + 1)
        motif = np.column_stack(
            [random.choice(self._options[site], tries) for site in self._owners]
        )
        order = random.permuted(np.tile(np.arange(hits), (tries, 1)), axis=1)
        start, fits = np.empty((tries, hits), np.int64), np.empty(tries, bool)
        lots, most = random.random((tries, draws)), np.empty_like(steps.known)
        _place(steps, self.widths[motif], order, lots, most, start, fits)
        planted = Planted(tss + start, motif, self._strands(tries, random)).take(fits)
        if isinstance(self._broken, nodes.Site) and not self._broken.strand:
            missing = self._owners.index(self._geometry.index[self._broken.name])
            return Planted(*(np.delete(column, missing, axis=1) for column in planted))
        return planted

    def _tables(self, length: int, tss: int) -> Steps:
        known = np.full((self._first + len(self._owners),) * 2, np.inf)
        known[: self._first, : self._first] = self._geometry.most
        np.fill_diagonal(known, 0)
        steps = list(self._steps(length, tss))
        rows = np.array([choice[at] for step in steps for choice in step for at in (0, -1)])
        first_choice = running_starts(np.array(list(map(len, steps))))
        bounds = np.ascontiguousarray(rows[:, [0, 1, 3, 4]], np.int64)
        return Steps(known, first_choice, bounds, rows[:, 2].astype(float))

    def _steps(self, length: int, tss: int) -> Iterator[list[Choice]]:
        """Of each list, one choice must hold."""
        geometry, owners, first = self._geometry, self._owners, self._first

        def before(left: int, right: int) -> Choice:
            return (_Bound(first + right, first + left, 0, -1, left),)

        for hit, point in enumerate(range(first, first + len(owners))):
            yield [(_Bound(point, TSS_POINT, tss), _Bound(TSS_POINT, point, length - tss, -1, hit))]
        ends = [geometry.ends(site.name) for site in self._crm.sites]
        for site, (start, end) in enumerate(ends):
            own = [hit for hit, owner in enumerate(owners) if owner == site]
            yield [_apart(start, first + own[0])]
            yield [_apart(first + own[-1], end, 1, own[-1])]
            yield from ([before(*pair)] for pair in pairwise(own))
        if bounds := self._broken_bounds():
            yield [(_Bound(point, origin, -most - 1),) for origin, point, most in bounds]
        if isinstance(self._broken, nodes.Repressor):
            yield self._repressing(self._broken, len(owners) - 1)
        yield [_apart(MODULE_START, start) for start, _ in ends]
        yield [_apart(MODULE_END, end) for _, end in ends]
        for left, right in combinations(range(len(owners)), 2):
            if owners[left] != owners[right] and not geometry.may_overlap(
                owners[left], owners[right]
            ):
                yield [before(left, right), before(right, left)]

    def _broken_bounds(self) -> list[Bound]:
        if self._broken is None or isinstance(self._broken, nodes.Site):
            return []
        return [bound for bound in self._geometry.bounds(self._broken) if bound.most < np.inf]

    def _repressing(self, line: nodes.Repressor, hit: int) -> list[Choice]:
        """The ways for this hit to lie where the line forbids."""
        point = self._first + hit
        if isinstance(line, nodes.NotBetween):
            one, other = self._geometry.ends(line.first), self._geometry.ends(line.second)
            return [
                (_Bound(point, left[1]), _Bound(right[0], point, 0, -1, hit))
                for left, right in ((one, other), (other, one))
            ]
        reach = np.inf if line.distance is None else line.distance
        if line.side == "upstream":
            return [
                (
                    _Bound(MODULE_START, point, 0, -1, hit),
                    _Bound(point, MODULE_START, reach, 1, hit),
                )
            ]
        return [(_Bound(point, MODULE_END), _Bound(MODULE_END, point, reach))]

    def _strands(self, tries: int, random: np.random.Generator) -> Flags:
        """By try and hit. The hits of a site that a line speaks of share a strand."""
        index, broken = self._geometry.index, self._broken

        def tossed() -> Flags:
            return random.random(tries) < 0.5

        minus = {
            index[site.name]: np.full(tries, (site.strand == "-") != (site is broken))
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
            minus.setdefault(other, minus.setdefault(known, tossed()) == same)
        return np.column_stack(
            [minus[site] if site in minus else tossed() for site in self._owners]
        )
