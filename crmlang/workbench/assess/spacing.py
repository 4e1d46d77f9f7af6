"""How the hits of two sites lie to each other, whatever the module's lines say."""

import math
from typing import NamedTuple

import numpy as np
from attrs import frozen

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints, ranges
from crmlang.io.table import Labels, Table
from crmlang.model.geometry import Geometry
from crmlang.syntax import nodes
from crmlang.workbench.batches import Batch

DEFAULT_GAP = 99
_USUAL_GAPS = (29, 49, 99, 199, 499)  # from 0 on, these fill whole bins
LONGEST_GAP = 10_000
_PAIRS_AT_ONCE = 4_000_000


class Spots(NamedTuple):
    """The hits of one site, by start."""

    record: Ints
    start: Ints
    end: Ints
    minus: Flags


@frozen(eq=False)
class Spacing:
    """`records[label, second_leads, opposite, gap - gaps[0]]` counts those with such a pair."""

    first: str
    second: str
    gaps: Ints
    records: Ints
    sizes: tuple[int, int]  # negatives, positives

    @property
    def arrangements(self) -> list[tuple[str, str]]:
        """Order and strands, for each row of `shares`."""
        orders = f"{self.first} before {self.second}", f"{self.second} before {self.first}"
        return [(order, strands) for order in dict.fromkeys(orders) for strands in _STRANDS]

    def shares(self, bins: int) -> tuple[Ints, Floats]:
        """The first gap of each bin; and pairs per 100 records by label, arrangement and bin."""
        firsts = np.arange(0, len(self.gaps), -(-len(self.gaps) // bins))
        counts = np.add.reduceat(self._by_arrangement, firsts, axis=2)
        return self.gaps[firsts], 100 * counts / np.reshape(self.sizes, (2, 1, 1))

    def table(self, model: str) -> Table:
        negatives, positives = self._by_arrangement
        arrangement, gap = np.indices(positives.shape).reshape(2, -1)
        orders, strands = zip(*self.arrangements, strict=True)
        return Table(
            {
                "model": Labels(np.zeros_like(gap), [model]),
                "order": Labels(arrangement, orders),
                "strands": Labels(arrangement, strands),
                "gap": self.gaps[gap],
                "positives": positives.ravel(),
                "negatives": negatives.ravel(),
            }
        )

    @property
    def _by_arrangement(self) -> Ints:
        return self.records.reshape(2, 4, -1)[:, : len(self.arrangements)]


_STRANDS = ("same", "opposite")


def count_spacing(
    names: tuple[str, str], spots: tuple[Spots, Spots], gaps: range, labels: Flags, turned: Flags
) -> Spacing:
    """Pairs are read from right to left where the first site's hit is `turned`."""
    (first, second), shape = spots, (len(labels), 2, 2, len(gaps))
    widest = int((second.end - second.start).max(initial=0))
    low = np.searchsorted(second.start, first.start - gaps.stop - widest)
    counts = np.searchsorted(second.start, first.end + gaps.stop) - low
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1
    seen = np.empty(0, np.int64)
    for part in np.split(np.arange(len(counts)), cuts):
        a, b = np.repeat(part, counts[part]), ranges(low[part], counts[part])
        gap = np.maximum(first.start[a], second.start[b]) - np.minimum(first.end[a], second.end[b])
        kept = (first.record[a] == second.record[b]) & (gaps.start <= gap) & (gap < gaps.stop)
        a, b, gap = a[kept], b[kept], gap[kept]
        second_leads = (second.start[b] < first.start[a]) ^ turned[a]
        second_leads &= names[0] != names[1]
        cells = first.record[a], second_leads, first.minus[a] != second.minus[b], gap - gaps.start
        seen = np.sort(np.concatenate((seen, np.ravel_multi_index(cells, shape))))
        seen = seen[np.diff(seen, prepend=-1) > 0]  # much faster than `np.unique`
    record, cell = np.divmod(seen, 4 * len(gaps))
    records = np.bincount(labels[record] * 4 * len(gaps) + cell, minlength=8 * len(gaps))
    sizes = int((~labels).sum()), int(labels.sum())
    return Spacing(*names, np.array(gaps), records.reshape(2, 2, 2, -1), sizes)


def module_pairs(crm: nodes.Crm) -> list[tuple[str, str]]:
    """Pairs that a line relates and sites of several hits; or else the first two sites."""
    names = [site.name for site in crm.sites]
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for rule in crm.rules:
        if isinstance(rule, nodes.PairRule) and rule.first in names and rule.second in names:
            pairs.setdefault(frozenset((rule.first, rule.second)), (rule.first, rule.second))
    found = [*pairs.values(), *((site.name, site.name) for site in crm.sites if site.copies > 1)]
    return found or [(names[0], name) for name in names[1:2]]


def module_spacing(
    crm: nodes.Crm, batch: Batch, names: tuple[str, str], labels: Flags, max_gap: int | None
) -> Spacing:
    sites = {site.name: site for site in crm.sites}

    def spots(name: str) -> Spots:
        hits = batch.hits_of(sites[name].motifs)
        minus = batch.hits.lane[hits] & 1 == 1
        return Spots(batch.record_of_hit[hits], batch.hits.start[hits], batch.ends[hits], minus)

    if max_gap is None:  # room to see what lies beyond the written bound
        widest = Geometry(crm, {motif.name: motif for motif in batch.motifs}).widest_gap(*names)
        bounded = math.isfinite(widest) and names[0] != names[1]
        max_gap = DEFAULT_GAP
        if bounded:
            max_gap = next((gap for gap in _USUAL_GAPS if gap >= 2 * widest), _USUAL_GAPS[-1])
    orders = (r for r in crm.of_kind(nodes.Before) if {r.first, r.second} == set(names))
    least = max(min([0, *(rule.gap[0] for rule in orders if rule.gap)]), -limits.MOTIF_WIDTH)
    first = spots(names[0])
    turned = first.minus != (sites[names[0]].strand == "-")
    turned &= bool(crm.of_kind(nodes.EitherOrientation))
    return count_spacing(names, (first, spots(names[1])), range(least, max_gap + 1), labels, turned)
