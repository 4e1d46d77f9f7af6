"""From words to matrices: find the best sites, choose a cut-off, count the sites, and repeat."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Floats, Ints
from crmlang.learn.discover.field import Field
from crmlang.learn.discover.layout import WIDEST
from crmlang.workers import Workers

NARROWEST = 5

_STEPS = 6
_FLANK = 8  # how far a matrix may grow on each side in one step
_PSEUDOCOUNT = 2.0  # of a whole column
# What a column must gain over the background, in nats: chance alone gives 1.5.
_COLUMN_COST = 3.5
_COLUMN_COST_PER_SITE = 0.08


@frozen(eq=False)
class Draft:
    """`counts` are by position and base, from `sites`: one for each positive, or -1."""

    counts: Floats
    sites: Ints
    cutoff: float = 0.0  # in bits
    evidence: float = 0.0

    def probabilities(self, composition: Floats) -> Floats:
        smoothed: Floats = self.counts + _PSEUDOCOUNT * composition
        smoothed /= smoothed.sum(axis=1, keepdims=True)
        return smoothed


class Refiner:
    def __init__(self, field: Field, workers: Workers) -> None:
        self._field, self._workers = field, workers
        self.composition = np.array(field.background.composition)
        self._positives = np.flatnonzero(field.labels)
        self._negatives = np.flatnonzero(~field.labels)
        self._no_sites = np.full(len(self._positives), -1)

    def best_from(self, seeds: Sequence[Floats], steps: int = _STEPS) -> Draft | None:
        """The matrix with most evidence that these counts lead to; of equals, the strictest."""
        drafts = [Draft(counts, self._no_sites) for counts in seeds]
        tried: list[tuple[Draft, Ints]] = []
        for step in range(steps + 1):
            judged = [pair for pair in self._judged(drafts) if pair[0].evidence]
            tried += judged if step else ()  # seeds were picked on these records, unfairly well
            following: dict[bytes, Draft] = {}
            for draft, passing in judged:
                if step < steps and not np.array_equal(passing, draft.sites):
                    recounted = self._recounted(passing, len(draft.counts))
                    following.setdefault(recounted.sites.tobytes(), recounted)
            if not (drafts := list(following.values())):
                break
        if not tried:
            return None
        best, passing = max(tried, key=lambda pair: (round(pair[0].evidence, 6), pair[0].cutoff))
        # The best may be blurred by sites that its own cut-off rejects.
        ((final, _),) = self._judged([self._recounted(passing, len(best.counts))])
        return final if final.evidence else best

    def _judged(self, drafts: Sequence[Draft]) -> list[tuple[Draft, Ints]]:
        """Each draft with its best cut-off, and each positive's site that passes that, or -1."""
        matrices = [np.log2(d.probabilities(self.composition) / self.composition) for d in drafts]
        scores, sites = self._field.best_sites(matrices, self._workers)
        return list(map(self._judge, drafts, scores, sites))

    def _judge(self, draft: Draft, scores: Floats, sites: Ints) -> tuple[Draft, Ints]:
        own, own_sites = scores[self._positives], sites[self._positives]
        counted = np.flatnonzero(own_sites == draft.sites)
        own[counted] -= self._self_support(draft, own_sites[counted])
        levels = np.unique(own[own > 0])
        if not len(levels):
            return draft, self._no_sites
        weights = self._field.weights
        evidence = self._field.evidence(
            _reaching(levels, own, weights[self._positives]),
            _reaching(levels, scores[self._negatives], weights[self._negatives]),
        )
        at = int(evidence.argmax())
        judged = evolve(draft, cutoff=float(levels[at]), evidence=float(evidence[at]))
        return judged, np.where(own >= levels[at], own_sites, -1)

    def _self_support(self, draft: Draft, sites: Ints) -> Floats:
        """The bits that sites owe to having been counted. Without them, noise earns no evidence."""
        left_out = np.maximum(draft.counts - 1, 0) + _PSEUDOCOUNT * self.composition
        totals = np.maximum(draft.counts.sum(axis=1, keepdims=True) - 1, 0) + _PSEUDOCOUNT
        gains = np.log2(draft.probabilities(self.composition) * totals / left_out)
        width = len(gains)
        support: Floats = gains[np.arange(width), self._field.bases(sites, width)].sum(axis=1)
        return support

    def _recounted(self, sites: Ints, width: int) -> Draft:
        """The matrix of these sites, over the columns in and beside them that are worth having."""
        present = sites >= 0
        bases = self._field.bases(sites[present], width, _FLANK)
        columns = bases.shape[1]
        weights = np.repeat(self._field.weights[self._positives[present]], columns)
        cells = (bases + 5 * np.arange(columns)).ravel()
        counts = np.bincount(cells, weights, 5 * columns).reshape(columns, 5)
        counts = counts[:, :4] + counts[:, 4:] * self.composition
        first, last = _worthwhile(counts, self.composition)
        shift = np.where(sites & 1, columns - last, first) - _FLANK
        return Draft(counts[first:last], np.where(present, sites + 2 * shift, -1))


def _reaching(levels: Floats, scores: Floats, weights: Floats) -> Floats:
    passed = np.searchsorted(levels, scores + 1e-9, "right")
    return np.bincount(passed, weights, len(levels) + 1)[:0:-1].cumsum()[::-1]


def _worthwhile(counts: Floats, composition: Floats) -> tuple[int, int]:
    """The run of columns, of an allowed width, that gains most over its cost."""
    sites = counts[0].sum()
    gains = (counts * np.log(counts / (sites * composition) + 1e-300)).sum(axis=1)
    running = np.r_[0, np.cumsum(gains - _COLUMN_COST - _COLUMN_COST_PER_SITE * sites)]
    ends = np.arange(len(running))
    widths = ends - ends[:, None]
    allowed = (widths >= NARROWEST) & (widths <= WIDEST)
    return divmod(int(np.where(allowed, running - running[:, None], -np.inf).argmax()), len(ends))
