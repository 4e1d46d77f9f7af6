"""The paper's nine operators: every child of a draft, scored and filtered.

A draft's children are worked out once, whichever model spaces then ask for them.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats, Ints, running_starts
from crmlang.learn.crm.draft import Draft, Rule, Site, batch_of
from crmlang.learn.crm.layout import (
    BEFORE,
    BETWEEN,
    FAR,
    MODULE,
    TSS,
    UPSTREAM,
    WITHIN,
    Places,
    Survey,
)
from crmlang.learn.crm.metrics import measure
from crmlang.learn.crm.places import workspace
from crmlang.learn.crm.settings import Settings
from crmlang.native import Kernel

_survey = Kernel("crmlang.learn.crm.survey_kernels", "survey", vectorise=False)


class Family(NamedTuple):
    """The children that one operator gives at one spot."""

    aspect: str
    size: int  # of what it grows, in the child: the sites, a site's motifs, or a set of repressors
    counts: Ints  # by label and child
    make: Callable[[int], Draft]


class Brood(NamedTuple):
    """The children that differ enough from their parent, best first. They are made on demand."""

    families: list[Family]
    family: Ints
    member: Ints
    score: Floats
    made: dict[int, Draft]


def chi_squared(counts: Ints, other: Ints, sizes: tuple[int, int]) -> Floats:
    """Pearson's statistic for two models' true and false predictions, with 2 degrees of freedom."""
    statistic = np.zeros(counts.shape[1:])
    for matched, others, size in zip(counts, other, sizes, strict=True):
        both = matched + others
        statistic += (matched - others) ** 2 * 2 * size / np.maximum(both * (2 * size - both), 1)
    return statistic


class Operators:
    """Over these records, within `widest`, the largest space that will be asked for."""

    def __init__(self, places: Places, rows: Ints, labels: Flags, widest: Settings) -> None:
        self._places, self._rows, self._labels = places, rows, labels.astype(np.int64)
        self._widest = widest
        self._work = workspace(widest.max_sites + 1, widest.max_motifs, 1)
        self._broods: dict[tuple[Draft, bool], Brood] = {}
        self.sizes = int((~labels).sum()), int(labels.sum())

    def score(self, counts: Ints) -> Floats:
        return measure(self._widest.metric, counts[1], counts[0], self.sizes)

    def counts(self, draft: Draft) -> Ints:
        """The negatives and the positives that it matches."""
        return self.survey(draft, [], [], []).matched

    def best_single(self) -> Draft:
        scores = self.score(self.survey(Draft(), [0], [], []).filled[:, 0])
        return Draft((Site((int(scores.argmax()),)),))

    def children(
        self, draft: Draft, space: Settings, repressing: bool
    ) -> Iterator[tuple[float, Draft]]:
        if (draft, repressing) not in self._broods:
            self._broods[draft, repressing] = self._brood(draft, repressing)
        brood = self._broods[draft, repressing]
        most = {
            "sites": space.max_sites,
            "alternatives": space.max_motifs,
            "repressors": space.max_repressors,
        }
        allowed = [f.size <= most.get(f.aspect, space.allows(f.aspect)) for f in brood.families]
        for rank in map(int, np.array(allowed, bool)[brood.family].nonzero()[0]):
            if rank not in brood.made:
                make = brood.families[brood.family[rank]].make
                brood.made[rank] = make(int(brood.member[rank])).canonical()
            yield float(brood.score[rank]), brood.made[rank]

    def survey(
        self, draft: Draft, holes: list[int], pairs: list[tuple[int, int]], regions: list[Rule]
    ) -> Survey:
        sites, motifs = len(draft.sites), len(self._places.width)
        found = Survey(
            matched=np.zeros(2, np.int64),
            filled=np.zeros((2, sites + 1, motifs), np.int64),
            stranded=np.zeros((2, sites, 2), np.int64),
            ordered=np.zeros((2, sites, sites), np.int64),
            spared=np.zeros((2, len(regions), motifs), np.int64),
            gaps=np.full((len(pairs), len(self._rows)), FAR),
            regions=np.array(regions, np.int64).reshape(-1, len(Rule._fields)),
            pairs=np.array(pairs, np.int64).reshape(-1, 2),
            marks=np.full((5, max(sites + 1, len(regions)), max(motifs, sites, 2)), -1),
        )
        mask = sum(1 << hole for hole in holes)
        _survey(self._places, self._rows, self._labels, batch_of([draft]), mask, self._work, found)
        found.filled[:, :sites] += found.matched[:, None, None]
        return found

    def _brood(self, draft: Draft, repressing: bool) -> Brood:
        parent, families = self._repressors(draft) if repressing else self._structure(draft)
        counts = np.concatenate([np.empty((2, 0), np.int64), *(f.counts for f in families)], axis=1)
        critical = -2 * math.log(self._widest.level)
        kept = np.flatnonzero(chi_squared(counts, parent, self.sizes) > critical)
        score = self.score(counts[:, kept])
        order = np.argsort(-score, kind="stable")
        kept = kept[order]
        firsts = running_starts(np.array([f.counts.shape[1] for f in families], np.int64))
        family = np.searchsorted(firsts, kept, "right") - 1
        families = [f._replace(counts=parent) for f in families]  # thousands of broods are kept
        return Brood(families, family, kept - firsts[family], score[order], {})

    def _structure(self, draft: Draft) -> tuple[Ints, list[Family]]:
        space, count = self._widest, len(draft.sites)
        holes = [i for i, site in enumerate(draft.sites) if len(site.motifs) < space.max_motifs]
        pairs = list(combinations(range(count), 2))
        bounded = [(MODULE, TSS), *pairs] if count and space.allows("distance") else []
        found = self.survey(draft, holes + [count] * (count < space.max_sites), bounded, [])
        families = []
        if bounded:
            gaps, counts = self._best_gaps(found.gaps)
            families.append(Family("distance", 1, counts, partial(_bound, draft, bounded, gaps)))
        orders = [(a, b) for pair in pairs for a, b in (pair, pair[::-1])]
        settled = {frozenset(rule[1:3]) for rule in draft.rules if rule.kind == BEFORE}
        for pair in (pair for pair in orders if frozenset(pair) not in settled):
            make = partial(_order, draft, pair)
            families.append(Family("order", 1, found.ordered[:, pair[0], pair[1], None], make))
        for index in (index for index, site in enumerate(draft.sites) if not site.strand):
            make = partial(_strand, draft, index)
            families.append(Family("strand", 1, found.stranded[:, index], make))
        for index in holes:
            size, make = len(draft.sites[index].motifs) + 1, partial(draft.with_motif, index)
            families.append(Family("alternatives", size, found.filled[:, index], make))
        if count < space.max_sites:
            make = partial(_site, draft)
            families.append(Family("sites", count + 1, found.filled[:, count], make))
        return found.matched, families

    def _repressors(self, draft: Draft) -> tuple[Ints, list[Family]]:
        pairs = [(MODULE, TSS), *combinations(range(len(draft.sites)), 2)]
        held = [rule[:3] for rule in draft.rules]
        regions = [Rule(UPSTREAM), *(Rule(BETWEEN, *pair) for pair in pairs)]
        regions = [rule for rule in regions if held.count(rule[:3]) < self._widest.max_repressors]
        found = self.survey(draft, [], [], regions)
        return found.matched, [
            Family("repressors", held.count(rule[:3]) + 1, counts, partial(_repress, draft, rule))
            for rule, counts in zip(regions, found.spared.swapaxes(0, 1), strict=True)
        ]

    def _best_gaps(self, gaps: Ints) -> tuple[list[int], Ints]:
        """For each row of gaps, the best bound that drops a record, and what it then matches."""
        matched = gaps[0] < FAR
        keys = np.sort(2 * gaps[:, matched] + self._labels[matched])
        if keys.shape[1] < 2:
            return [], np.empty((2, 0), np.int64)
        gaps, tp = keys >> 1, (keys[:, :-1] & 1).cumsum(axis=1)
        counts = np.stack((np.arange(1, keys.shape[1]) - tp, tp))
        cuts = gaps[:, :-1] < gaps[:, 1:]
        row, best = np.arange(len(gaps)), np.where(cuts, self.score(counts), -np.inf).argmax(axis=1)
        unchanged = np.bincount(keys[0] & 1, minlength=2)[:, None]
        return gaps[row, best].tolist(), np.where(cuts[row, best], counts[:, row, best], unchanged)


def _site(draft: Draft, motif: int) -> Draft:
    return draft.with_site(len(draft.sites), Site((motif,)))


def _bound(draft: Draft, pairs: list[tuple[int, int]], gaps: list[int], index: int) -> Draft:
    rule = Rule(WITHIN, *pairs[index], high=gaps[index])
    return draft.with_rules(rule, without=[old for old in draft.rules if old[:3] == rule[:3]])


def _order(draft: Draft, pair: tuple[int, int], _: int) -> Draft:
    return draft.with_rules(Rule(BEFORE, *pair))


def _strand(draft: Draft, site: int, minus: int) -> Draft:
    return draft.with_strand(site, 1 - 2 * minus)


def _repress(draft: Draft, region: Rule, motif: int) -> Draft:
    return draft.with_rules(region._replace(repressor=motif))
