"""Drafts tried on the training records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints
from crmlang.learn.crm.draft import Draft, batch_of
from crmlang.learn.crm.evidence import gains
from crmlang.learn.crm.layout import Places
from crmlang.learn.crm.places import workspace
from crmlang.learn.crm.prices import Prices
from crmlang.native import Kernel
from crmlang.stats.seeds import generator

_best_scores = Kernel("crmlang.learn.crm.score_kernels", "best_scores", vectorise=False)

_SCREENED = 500  # records of each class on which all drafts are tried first
_FINALISTS = 48  # drafts that then see every record
_CELLS = 1 << 21  # scores held at once
_NO_MATCHES = np.empty((0, 0), np.int64)


class Matches(NamedTuple):
    """The best match of each record that has one."""

    which: Ints  # indices of the training records
    scores: Floats
    hits: Ints  # by record: indices in `Places`, site after site
    flips: Ints  # a column: -1 where the record is read in reverse, else 1


class Trials:
    """`rows` are the records' indices in `places`."""

    def __init__(self, places: Places, rows: Ints, labels: Flags, seed: int = 0) -> None:
        self.places, self.rows, self.labels = places, rows, labels
        self._work = workspace(limits.SITES, len(places.width), limits.SITES * limits.COPIES)
        self._lots = generator(seed).random(len(rows))
        self._draw(np.zeros(len(rows), bool))

    def focus_on(self, draft: Draft) -> None:
        """The negatives that come closest to fooling a draft say most about its neighbours."""
        if (~self.labels).sum() > _SCREENED:
            scores = np.where(self.labels, -np.inf, self.scores([draft], self.rows)[0])
            self._draw(scores > np.sort(scores)[-_SCREENED])

    def _draw(self, certain: Flags) -> None:
        """The sample is these records, and a random few of each class that stand for the rest."""
        weights = certain.astype(float)
        for label in (False, True):
            members = np.flatnonzero((self.labels == label) & ~certain)
            drawn = members[np.argsort(self._lots[members])[:_SCREENED]]
            weights[drawn] = len(members) / max(len(drawn), 1)
        self._sample = np.flatnonzero(weights)
        self._weights = weights[self._sample]

    def ranked(self, drafts: Sequence[Draft], prices: Prices) -> list[tuple[float, Draft]]:
        """The best few, each with its gain less its price."""
        worth = prices.net(drafts, self.rough_gains(drafts))
        best = np.argsort(-worth, kind="stable")[:_FINALISTS]
        if len(self._sample) < len(self.rows):
            finalists = [drafts[index] for index in best]
            worth[best] = prices.net(finalists, self.gains(finalists))
            best = best[np.argsort(-worth[best], kind="stable")]
        return [(float(worth[index]), drafts[index]) for index in best]

    def rough_gains(self, drafts: Sequence[Draft]) -> Floats:
        return self._gains(drafts, self._sample, self._weights)

    def gains(self, drafts: Sequence[Draft]) -> Floats:
        return self._gains(drafts, np.arange(len(self.rows)), np.ones(len(self.rows)))

    def scores(self, drafts: Sequence[Draft], rows: Ints, matches: Ints = _NO_MATCHES) -> Floats:
        scores = np.empty((len(drafts), len(rows)))
        _best_scores(self.places, rows, batch_of(drafts), self._work, scores, matches)
        return scores

    def best_matches(self, draft: Draft, which: Ints) -> Matches:
        found = np.empty((len(which), draft.hits + 1), np.int64)
        scores = self.scores([draft], self.rows[which], found)[0]
        matched = np.isfinite(scores)
        return Matches(which[matched], scores[matched], found[matched, :-1], found[matched, -1:])

    def extents(self, draft: Draft) -> tuple[Ints, Flags]:
        """For the screened records that match: where each site's first hit is, and the label."""
        which, _, hits, flips = self.best_matches(draft, self._sample)
        hits = hits[:, np.cumsum([0, *(site.copies for site in draft.sites[:-1])])]
        widths = self.places.width[self.places.motif[hits]]
        starts = np.where(flips > 0, self.places.start[hits], -self.places.start[hits] - widths)
        sides = self.places.strand[hits] * flips
        return np.stack((starts, starts + widths, sides), axis=2), self.labels[which]

    def _gains(self, drafts: Sequence[Draft], which: Ints, weights: Floats) -> Floats:
        rows, labels = self.rows[which], self.labels[which].astype(np.int64)
        size = max(_CELLS // len(rows), 1)
        parts = (drafts[at : at + size] for at in range(0, len(drafts), size))
        return np.concatenate([[], *(gains(self.scores(p, rows), labels, weights) for p in parts)])
