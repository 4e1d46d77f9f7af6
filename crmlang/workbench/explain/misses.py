"""A record's nearest miss: the placing of the sites that breaks fewest lines, and by least.

Where a record has few hits, all placings are tried. Otherwise the matcher looks for those that
break just one line, and failing that for one that keeps each line that the earlier ones allow.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats, Ints, least_of_each, portions
from crmlang.match.matcher import Matcher, orientations
from crmlang.match.searcher import Matched
from crmlang.model.geometry import Geometry
from crmlang.model.motif import Motif
from crmlang.syntax import nodes
from crmlang.workbench.batches import Batch
from crmlang.workbench.explain.placings import Placings
from crmlang.workbench.versions import Stretchable, conditions, relaxed, stretched

FEW_PLACINGS = 200  # in a record, to try them all
LISTABLE_PLACINGS = 20_000  # in a record, to list those that break one line
_SITES_AT_ONCE = 2_000_000


@lru_cache(maxsize=256)
def looser_trial(version: nodes.Crm, original: nodes.Crm, motifs: tuple[Motif, ...]) -> Matcher:
    """Loosening a line must not change which sites may overlap."""
    whole = evolve(original, lines=(*version.sites, *original.rules))
    return Matcher(version, motifs, Geometry(whole, {m.name: m for m in motifs}, version.rules))


class Misses:
    def __init__(self, crm: nodes.Crm, batch: Batch) -> None:
        self._crm, self._batch, self._conditions = crm, batch, conditions(crm)
        self._placings = _count_placings(crm, batch)

    def nearest(self, records: Ints) -> Matched:
        """Of records without a match. Those with no room for all sites are left out."""
        few = self._placings[records] <= FEW_PLACINGS
        bare, crowded = relaxed(self._crm, self._conditions), records[~few]
        parts = list(self._listed(bare, records[few]))
        if len(crowded):
            singles = [m for index in self._conditions for m in self._breaking(index, crowded)]
            solved = [matched.record for matched in (*parts, *singles)]
            rest = np.setdiff1d(crowded, np.concatenate(solved))
            rest = self._batch.best(self._trial(bare), rest).record
            parts += *singles, *self._keeping_most(rest, self._conditions, self._conditions)
        return self._least_wrong(Matched.joined(parts))

    def _trial(self, version: nodes.Crm) -> Matcher:
        return looser_trial(version, self._crm, tuple(self._batch.motifs))

    def _least_wrong(self, matched: Matched) -> Matched:
        placings = Placings(self._crm, self._batch, matched)
        broken, total = np.zeros((2, len(matched.start)))
        for index in self._conditions:
            excess = placings.excess(self._crm.lines[index])
            broken, total = broken + (excess > 0), total + excess
        return matched.take(least_of_each(placings.record, broken, total, -matched.score))

    def _listed(self, version: nodes.Crm, records: Ints) -> Iterator[Matched]:
        trial = self._trial(version)
        for part in portions(self._placings[records] * trial.columns, _SITES_AT_ONCE) or [slice(0)]:
            yield self._least_wrong(self._batch.every(trial, records[part]))

    def _breaking(self, index: int, records: Ints) -> Iterator[Matched]:
        """Placings that break only this line, among them the nearest."""
        version = relaxed(self._crm, [index])
        matched = self._batch.passing(self._trial(version), records)
        yield matched
        if isinstance(self._crm.lines[index], Stretchable):
            rescued = matched.record
            listable = self._placings[rescued] <= LISTABLE_PLACINGS
            yield from self._listed(version, rescued[listable])
            yield from self._bisected(index, matched.take(~listable), 0)

    def _bisected(self, index: int, matched: Matched, too_little: int) -> Iterator[Matched]:
        """Better placings for the records of these, none of which matches with that much slack."""
        excess = Placings(self._crm, self._batch, matched).excess(self._crm.lines[index])
        open_ = excess > too_little + 1
        if not open_.any():
            return
        slack = (too_little + int(excess.max())) // 2
        far = matched.take(excess > slack)
        records = far.record
        closer = self._batch.passing(self._trial(stretched(self._crm, index, slack)), records)
        yield closer
        near = Matched.joined([closer, matched.take(open_ & (excess <= slack))])
        yield from self._bisected(index, near.take(np.argsort(near.start)), too_little)
        still_far = far.take(~np.isin(records, closer.record))
        yield from self._bisected(index, still_far, slack)

    def _keeping_most(
        self, records: Ints, dropped: list[int], untried: list[int]
    ) -> Iterator[Matched]:
        """All these records match without the lines in `dropped`."""
        if len(records) and not untried:
            yield self._batch.best(self._trial(relaxed(self._crm, dropped)), records)
        elif len(records):
            fewer = [index for index in dropped if index != untried[0]]
            trial = self._trial(relaxed(self._crm, fewer))
            keeping = self._batch.passing(trial, records).record
            yield from self._keeping_most(keeping, fewer, untried[1:])
            yield from self._keeping_most(np.setdiff1d(records, keeping), dropped, untried[1:])


def _count_placings(crm: nodes.Crm, batch: Batch) -> Floats:
    """By record, with overlaps counted too."""
    total = np.full(len(batch.records), float(len(orientations(crm))))
    for site in crm.sites:
        hits = batch.counts(batch.hits_of(site.motifs))
        for copy in range(site.copies):
            total = np.minimum(total * np.maximum(hits - copy, 0) / (copy + 1), 1e100)
    return total
