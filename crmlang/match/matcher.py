"""A module, compiled: from hits to matches."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from attrs import astuple, frozen

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints, running_starts
from crmlang.diagnostics import error
from crmlang.hits.scanner import Found
from crmlang.match import layout
from crmlang.match.layout import FAR, Bounds, Lists, Matches, Plan, Search
from crmlang.match.plan import build_plan, hit_lists, min_score, uses_tss
from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT, Geometry
from crmlang.model.motif import Motif
from crmlang.native import Kernel
from crmlang.syntax import nodes

_find_matches = Kernel("crmlang.match.kernels", "find_matches", vectorise=False)
_SEARCH_KINDS = {name: float if t is Floats else int for name, t in Search.__annotations__.items()}
_FIRST_ROOM = 1 << 22  # sites; the room grows if matches need more


@frozen(eq=False)
class Matched:
    """Matches in order of start. `hits` has a row of hit indices for each, site after site."""

    start: Ints
    end: Ints
    score: Floats
    minus: Flags
    hits: Ints

    def take(self, which: Ints | Flags) -> "Matched":
        return Matched(*(column[which] for column in astuple(self, recurse=False)))


class Matcher:
    """`motifs` are those that were scanned for, in the scanner's order."""

    def __init__(self, crm: nodes.Crm, motifs: Sequence[Motif]) -> None:
        self.crm = crm
        self._motifs = {motif.name: motif for motif in motifs}
        self.geometry = Geometry(crm, self._motifs)
        self.min_score = min_score(crm)
        self._widths = np.repeat([motif.width for motif in motifs], 2)
        self._lanes = [self._lanes_of(line) for line in hit_lists(crm)]
        self._orientations = (False, True) if crm.of_kind(nodes.EitherOrientation) else (False,)
        self._plans: dict[int, Plan] = {}

    @property
    def reach(self) -> float:
        """How far from a match's start or end a hit can matter."""
        return math.inf if uses_tss(self.crm) else self.geometry.longest_span + self._flank

    @property
    def reach_from_tss(self) -> float:
        """How far from the TSS a hit can matter."""
        most = self.geometry.most
        return max(most[MODULE_START][TSS_POINT], most[TSS_POINT][MODULE_END]) + self._flank

    def minimal_spans(self, found: Found) -> Matched:
        """The best match of each span that holds no smaller one."""
        matched = self._search(found, layout.MINIMAL_SPANS)
        order = np.lexsort((matched.minus, -matched.score, matched.end, -matched.start))
        ends = matched.end[order]
        minimal = ends < np.minimum.accumulate(np.concatenate(([FAR], ends[:-1])))
        return _owned(matched.take(order[minimal][::-1]), found)

    def every_match(self, found: Found) -> Matched:
        matched = _owned(self._search(found, layout.EVERY_MATCH), found)
        return matched.take(np.lexsort((-matched.score, matched.minus, matched.end, matched.start)))

    def best_scores(self, found: Found) -> Floats:
        """For each record, its best match's score, any `score >=` line aside; or minus infinity."""
        matched = self._search(found, layout.BEST_OF_RECORD)
        best = np.full(len(found.records), -np.inf)
        np.maximum.at(best, found.records.index_at(matched.start), matched.score)
        return best

    @property
    def _flank(self) -> float:
        distances = (line.distance for line in self.crm.of_kind(nodes.NotBeside))
        furthest = max((math.inf if d is None else d for d in distances), default=0)
        return furthest + int(self._widths.max())

    def _lanes_of(self, line: nodes.Site | nodes.Repressor) -> Ints:
        strand = line.strand if isinstance(line, nodes.Site) else None
        chosen = [name in line.motifs for name in self._motifs]
        return np.flatnonzero(np.outer(chosen, [strand != "-", strand != "+"]))

    def _search(self, found: Found, mode: int) -> Matched:
        if mode not in self._plans:
            self._plans[mode] = build_plan(self.crm, self._motifs, self.geometry, mode)
        plan, records = self._plans[mode], found.records
        # Other modes need the matches beside the stretch too, to tell which are minimal.
        start, stop = (found.start, found.stop) if mode == layout.BEST_OF_RECORD else (-FAR, FAR)
        parts = []
        for minus in self._orientations:
            if minus:
                bounds = Bounds(-records.starts[::-1], -records.tss[::-1], -stop, -start)
            else:
                bounds = Bounds(records.ends, records.tss, start, stop)
            first, last, score, hits = self._run(plan, found, minus, bounds)
            first, last = (-last, -first) if minus else (first, last)
            parts.append((first, last, score, np.full(len(score), minus), hits))
        return Matched(*map(np.concatenate, zip(*parts, strict=True)))

    def _run(self, plan: Plan, stretch: Found, minus: bool, bounds: Bounds) -> Matches:
        columns = int(plan.first_column[-1])
        room = _FIRST_ROOM // columns
        if plan.mode != layout.EVERY_MATCH:  # at most one for each start
            room = min(room, len(stretch.hits.start) + 1)
        while True:
            lists = self._lists(stretch, minus)
            start, end = np.empty((2, room), np.int64)
            found = Matches(start, end, np.empty(room), np.empty((room, columns), np.int64))
            count = _find_matches(plan, lists, bounds, self._workspace(plan, lists, bounds), found)
            if count < room:
                for first, stop in pairwise(plan.first_column):
                    found.hits[:count, first:stop].sort()
                return Matches(start[:count], end[:count], found.score[:count], found.hits[:count])
            if plan.mode == layout.EVERY_MATCH and room * columns >= limits.LISTED_SITES:
                message = (
                    f"'{self.crm.name}' has too many matches to list: over {room:,} in one stretch"
                )
                raise error(
                    "too-large", message, self.crm.span, "tighten it, or list minimal spans"
                )
            room *= 4

    def _lists(self, found: Found, minus: bool) -> Lists:
        """With `minus`, as the reverse complement of the input would give them."""
        hits, widths = found.hits, self._widths
        members = [found.in_lanes(lanes ^ minus) for lanes in self._lanes]
        if minus:
            keys = (hits.lane[m] ^ 1 for m in members)
            members = [
                m[np.argsort(lane - (hits.start[m] + widths[lane]) * len(widths))]
                for m, lane in zip(members, keys, strict=True)
            ]
        hit = np.concatenate(members)
        start, lane = hits.start[hit], hits.lane[hit] ^ minus
        end = start + widths[lane]
        start, end = (-end, -start) if minus else (start, end)
        first = running_starts(np.array([len(m) for m in members]))
        return Lists(first, start, end, lane & 1, hits.score[hit], hit)

    def _workspace(self, plan: Plan, lists: Lists, bounds: Bounds) -> Search:
        sites, steps, hits = len(plan.copies), plan.step_site.shape[2], len(lists.start)
        items = 1 + sum(
            self._most_in_reach(lists.start[lists.first[site] : lists.first[site + 1]], bounds)
            for site in np.flatnonzero(plan.copies > 1)
        )
        cells = items * int((plan.copies[plan.copies > 1] + 1).prod())
        if cells > limits.CHAIN_CELLS:
            message = f"'{self.crm.name}' has too many hits in reach of each other: {items:,}"
            raise error("too-large", message, self.crm.span, "add or lower 'span <= ...bp'")
        shapes: dict[str, int | tuple[int, int]] = {
            **dict.fromkeys(("begin", "stop", "next"), len(self._lanes)),
            **dict.fromkeys(("opener", "near", "first", "last", "wanted", "stride", "hope"), sites),
            **dict.fromkeys(("low", "high"), (steps + 2, len(plan.most))),
            **dict.fromkeys(("placed", "bound"), steps + 1),
            **dict.fromkeys(("ceiling", "ceiling_on", "inner"), hits),
            **dict.fromkeys(("items", "item_site", "follower"), items),
            **{"table": cells, "best": 1, "marks": 3},
        }
        return Search(*(np.empty(shapes[name], kind) for name, kind in _SEARCH_KINDS.items()))

    def _most_in_reach(self, starts: Ints, bounds: Bounds) -> int:
        span = int(min(self.geometry.longest_span, FAR))
        record_end = bounds.record_ends[np.searchsorted(bounds.record_ends, starts, "right")]
        reached = np.searchsorted(starts, np.minimum(starts + span, record_end), "right")
        return int((reached - np.arange(len(starts))).max(initial=0))


def _owned(matched: Matched, found: Found) -> Matched:
    return matched.take((found.start <= matched.start) & (matched.start < found.stop))
