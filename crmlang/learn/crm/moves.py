"""The drafts that are one change away from a draft, in the default search."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from crmlang import limits
from crmlang.arrays import Flags, Ints
from crmlang.learn.crm.draft import ANYWHERE, Draft, Rule, Site
from crmlang.learn.crm.layout import (
    BEFORE,
    BETWEEN,
    DOWNSTREAM,
    END,
    FAR,
    UPSTREAM,
    WITHIN,
)
from crmlang.learn.crm.pairs import pair_moves
from crmlang.learn.crm.places import Scan
from crmlang.learn.crm.ranges import crowded, nearby, nudged, step_for
from crmlang.learn.crm.recruits import Recruits
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.shortlist import Shortlist
from crmlang.learn.crm.trials import Trials

_SPANS = (100, 250, 500, 1000)
_BROAD = ((1, 4), (1, 7), (4, 12))  # windows, in twelfths of a record from its right end
_MOST_IN_WINDOW = 4  # each of these hits is written as a site


class Moves:
    def __init__(self, scan: Scan, trials: Trials, short: Shortlist, space: Settings) -> None:
        self._scan, self._trials, self._short, self._space = scan, trials, short, space
        self._pool = list(dict.fromkeys(short.enriched + short.abundant))
        records = scan.records[trials.rows]
        self._length = int(np.median(records.lengths))
        # The range of distances from a hit's end to the TSS, and round points in it.
        self._nearest = int(np.median(records.tss - records.ends))
        self._furthest = int(np.median(records.tss - records.starts))
        self._ends_at_tss = bool((records.tss == records.ends).all())
        step = step_for(self._length / 6)
        self._edges = range((self._nearest // step + 1) * step, self._furthest, step)
        self._recruits = Recruits(trials, [ANYWHERE, *self._broad_windows()])

    def seeds(self) -> Iterator[Draft]:
        """Single motifs, and clusters of the best few."""
        yield from (Draft((Site((motif,)),)) for motif in self._pool)
        for size in (1, 2, 3, 5, 8):
            motifs = tuple(sorted(self._short.enriched[:size]))
            for copies in (1, 2, 3, 5, 8, 12):
                yield (cluster := Draft((Site(motifs, copies),)))
                for window in self._broad_windows() if size <= 3 else ():
                    yield Draft((Site(motifs, copies, 0, window),))
                if copies >= 3 and self._length >= 1000 and self._space.allows("distance"):
                    yield cluster._replace(span=500)

    def probes(self) -> Iterator[Draft]:
        """Motifs and pairs under a rule.

        Where both classes hold the same motifs, no draft without the rule shows any gain.
        """
        motifs = list(dict.fromkeys(self._short.abundant + self._short.enriched[:2]))
        for index, motif in enumerate(motifs):
            yield from self._arranged(Draft((Site((motif,)),)))
            for other in motifs[: index + 1] if self._space.max_sites > 1 else ():
                pair = Draft((Site((motif,)), Site((other,))))
                yield pair
                yield from self._paired(pair, *self._trials.extents(pair))

    def neighbours(self, draft: Draft) -> Iterator[Draft]:
        yield from _simpler(draft)
        yield from self._grown(draft)
        yield from self._recruits.added_to(draft)
        yield from self._retuned(draft)
        yield from self._arranged(draft)

    def permits(self, draft: Draft, start: Draft) -> bool:
        """Whether the draft is within the limits, or no further past them than the start."""
        space, hits = self._space, draft.hits
        if not 0 < len(draft.sites) <= max(space.max_sites, len(start.sites)):
            return False
        if hits > space.max_hits and hits > start.hits:
            return False
        for index, (motifs, copies, _, window) in enumerate(draft.sites):
            if len(motifs) > space.max_motifs and all(
                len(motifs) > len(s.motifs) for s in start.sites
            ):
                return False
            if window != ANYWHERE:
                ruled = any(index in rule[1:3] for rule in draft.rules)
                if (
                    draft.either
                    or hits > limits.SITES
                    or copies > (1 if ruled else _MOST_IN_WINDOW)
                ):
                    return False
        return True

    def _arranged(self, draft: Draft) -> Iterator[Draft]:
        """The same sites under one more rule."""
        space = self._space
        extents, labels = self._trials.extents(draft)
        for index, site in enumerate(draft.sites):
            if space.allows("strand") and not site.strand:
                yield from (draft.with_strand(index, strand) for strand in (1, -1))
            if space.allows("distance") and not draft.either:
                for window in self._windows(site, -extents[:, index, END], labels):
                    yield draft.with_site(index, site._replace(window=window))
        if space.allows("distance") and len(draft.sites) > 1:
            for window in self._windows(Site((), 2, 0, draft.sites[0].window), extents, labels):
                yield draft._replace(sites=tuple(s._replace(window=window) for s in draft.sites))
        if space.allows("distance") and draft.span == FAR and draft.hits > min(len(draft.sites), 2):
            spans = [span for span in _SPANS if 25 * draft.hits <= span <= self._length / 2]
            yield from (draft._replace(span=span) for span in spans)
        yield from self._paired(draft, extents, labels)
        for kind in (UPSTREAM, DOWNSTREAM):
            yield from self._repressed(draft, Rule(kind))

    def _paired(self, draft: Draft, extents: Ints, labels: Flags) -> Iterator[Draft]:
        singles = [index for index, site in enumerate(draft.sites) if site.copies == 1]
        for pair in combinations(singles, 2):
            yield from pair_moves(
                draft, pair, extents, labels, self._scan.places.width, self._space
            )
            yield from self._repressed(draft, Rule(BETWEEN, *pair))

    def _repressed(self, draft: Draft, region: Rule) -> Iterator[Draft]:
        if sum(rule[:3] == region[:3] for rule in draft.rules) < self._space.max_repressors:
            for motif in (m for m in self._short.repressors if m not in draft.motifs):
                repressed = draft.with_rules(region._replace(repressor=motif))
                yield repressed.with_level(motif, self._short.strong[motif])

    def _grown(self, draft: Draft) -> Iterator[Draft]:
        repressors = {rule.repressor for rule in draft.rules if rule.represses}
        ruled = {operand for rule in draft.rules for operand in rule[1:3]}
        used = draft.motifs
        for motif in (motif for motif in self._pool if motif not in repressors):
            yield from _with_new_site(draft, motif)
            for index in range(len(draft.sites)) if motif not in used else ():
                yield draft.with_motif(index, motif)
                if index not in ruled:
                    yield draft.with_motif(index, motif, more=1)
        for index, site in enumerate(draft.sites):
            for more in (1, 2) if index not in ruled else ():
                yield draft.with_site(index, site._replace(copies=site.copies + more))
            if site.copies > 1 and index not in ruled:
                yield from _split(draft, index)

    def _retuned(self, draft: Draft) -> Iterator[Draft]:
        for motif in draft.motifs:
            level = draft.level(motif)
            near = (level - 1, level + 1) if level else (2, self._short.strong[motif])
            rungs = len(self._scan.ladders[motif])
            yield from (draft.with_level(motif, other) for other in near if other < rungs)
        for rule in draft.rules:
            if rule.kind == BEFORE and rule.high < FAR:
                narrowest = self._scan.places.width[draft.motifs].min()
                for low, high in nudged(rule.low, rule.high):
                    if low >= min(rule.low, -narrowest // 2):
                        yield draft.with_rules(rule._replace(low=low, high=high), without=[rule])
            elif rule.high < FAR:
                for high in nearby(rule.high):
                    yield draft.with_rules(rule._replace(high=high), without=[rule])
        if draft.span < FAR:
            yield from (draft._replace(span=span) for span in nearby(draft.span))
        if any(site.strand for site in draft.sites) or any(r.kind != WITHIN for r in draft.rules):
            yield draft._replace(either=True)

    def _broad_windows(self) -> Iterator[tuple[int, int]]:
        step = step_for(self._length / 12)
        for twelfths in _BROAD if self._space.allows("distance") else ():
            low, high = (round((self._nearest + self._length * t / 12) / step) for t in twelfths)
            yield low * step, high * step

    def _windows(self, site: Site, distances: Ints, labels: Flags) -> Iterator[tuple[int, int]]:
        low, high = max(site.window[0], self._nearest), min(site.window[1], self._furthest)
        ranges = [(low, edge) for edge in self._edges] + [(edge, high) for edge in self._edges]
        if site.window != ANYWHERE:
            ranges += nudged(low, high)
        elif site.copies == 1:
            ranges.append(crowded(distances, labels, (int((~labels).sum()), int(labels.sum())))[1:])
        for low, high in ranges:
            if low <= high and (low > self._nearest or high < self._furthest):
                yield (-FAR if low <= 0 <= high and self._ends_at_tss else low), high


def _split(draft: Draft, index: int) -> Iterator[Draft]:
    """One hit of an `N of` site as a site of its own, which can then take rules."""
    site = draft.sites[index]
    fewer = site._replace(copies=site.copies - 1)
    for motif in site.motifs:
        single = site._replace(motifs=(motif,), copies=1)
        for motifs in {site.motifs, tuple(m for m in site.motifs if m != motif) or site.motifs}:
            rest = draft.with_site(index, fewer._replace(motifs=motifs))
            yield rest.with_site(len(draft.sites), single)


def _with_new_site(draft: Draft, motif: int) -> Iterator[Draft]:
    """Anywhere, or in the window of another site."""
    for window in dict.fromkeys((ANYWHERE, *(site.window for site in draft.sites))):
        yield draft.with_site(len(draft.sites), Site((motif,), window=window))


def _simpler(draft: Draft) -> Iterator[Draft]:
    for index, site in enumerate(draft.sites):
        yield draft.reordered([other for other in range(len(draft.sites)) if other != index])
        lesser = [site._replace(strand=0), site._replace(window=ANYWHERE)]
        fewer = {site.copies, max(site.copies - 1, 1)}
        lesser += [site._replace(copies=copies) for copies in fewer]
        for motif in site.motifs if len(site.motifs) > 1 else ():
            motifs = tuple(other for other in site.motifs if other != motif)
            lesser += [site._replace(motifs=motifs, copies=copies) for copies in fewer]
        yield from (draft.with_site(index, other).tidied() for other in lesser)
    for rule in draft.rules:
        yield draft.with_rules(without=[rule]).tidied()
        if rule.kind == BEFORE and 0 <= rule.high < FAR:
            plainer = rule._replace(low=0), Rule(*rule[:3]), Rule(WITHIN, *rule[1:3], 0, rule.high)
            for other in plainer:
                yield draft.with_rules(other, without=[rule]).reordered(range(len(draft.sites)))
    yield from (draft.with_level(motif, 0) for motif, _ in draft.levels)
    yield from (draft._replace(span=FAR), draft._replace(either=False))
