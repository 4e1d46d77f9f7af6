"""New sites for a draft, from all the candidates.

A motif that says little alone, or only at some distance from the TSS, is on no shortlist. It shows
in what a draft gets wrong: its scores go with the labels that the draft leaves unexplained.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from crmlang.learn.crm.draft import Draft, Site
from crmlang.learn.crm.trials import Trials

_CELLS = 1 << 23  # scores that are kept; past this, fewer records are
_TRIED = 8
_BANDS = 1 - 0.6 ** np.arange(1, 9)  # quantiles of a draft's scores, finer towards the top


class Recruits:
    def __init__(self, trials: Trials, windows: Sequence[tuple[int, int]]) -> None:
        motifs = range(len(trials.places.width))
        self._sites = [Site((motif,), window=window) for window in windows for motif in motifs]
        every = len(self._sites) * len(trials.rows) // _CELLS + 1
        self._trials, self._rows, self._labels = (
            trials,
            trials.rows[::every],
            trials.labels[::every],
        )
        scores = trials.scores([Draft((site,)) for site in self._sites], self._rows)
        np.maximum(scores, 0, out=scores)
        scores -= scores.mean(axis=1, keepdims=True)
        scores /= scores.std(axis=1, keepdims=True) + 0.1
        self._scores = scores

    def added_to(self, draft: Draft) -> Iterator[Draft]:
        scores = np.maximum(self._trials.scores([draft], self._rows)[0], -1e9)
        band = np.searchsorted(np.quantile(scores, _BANDS), scores)
        rate = np.bincount(band, self._labels) / np.maximum(np.bincount(band), 1)
        promise = np.einsum("ij,j->i", self._scores, self._labels - rate[band])
        repressors = {rule.repressor for rule in draft.rules if rule.represses}
        for index in np.argsort(-promise, kind="stable")[:_TRIED]:
            if self._sites[index].motifs[0] not in repressors:
                yield draft.with_site(len(draft.sites), self._sites[index])
