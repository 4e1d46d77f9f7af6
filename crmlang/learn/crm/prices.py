"""What each part of a draft must gain, in nats, to be kept: its description length."""

import math
from collections.abc import Sequence

import numpy as np

from crmlang.arrays import Floats
from crmlang.learn.crm.draft import ANYWHERE, Draft
from crmlang.learn.crm.layout import BEFORE, FAR, STRANDS, WITHIN

COPIES = 0.75  # for each doubling of a site's hits
_SITE, _EITHER, _CUTOFF, _REPRESSOR = 1.0, 0.5, 3.0, 6.0
_STRAND = _ORDER = _BOUND = _WINDOW = 4.0
_MOTIF, _PER_CHOICE = 0.55, 0.1  # the second for each factor of e in the number of candidates
# With few positives, nobody can tell which motif is right, and a sum of several does best.
_FEW_POSITIVES, _DEAREST = 30, 16.0
# A repressor can mimic a rule on a site, and looks better for lacking that site's varying score.
_DOUBT = 0.08  # the share of its gain that a draft with a repressor forgoes


class Prices:
    def __init__(self, candidates: int, positives: int, penalty: float = 1.0) -> None:
        self._penalty = penalty
        certainty = min(max(positives / _FEW_POSITIVES, 1), _DEAREST)
        self._motif = _MOTIF + _PER_CHOICE * math.log(candidates)
        self._alternative = self._motif * certainty

    def net(self, drafts: Sequence[Draft], gains: Floats) -> Floats:
        repressed = np.array([any(rule.represses for rule in draft.rules) for draft in drafts])
        prices = [self._price(draft) for draft in drafts]
        return np.asarray(gains * (1 - _DOUBT * repressed) - prices)

    def _price(self, draft: Draft) -> float:
        price = _CUTOFF * len(draft.levels) + _BOUND * (draft.span < FAR) + _EITHER * draft.either
        if draft.either and any(site.strand for site in draft.sites):
            price -= _STRAND  # the first only says which way to read the others
        windows = []
        for motifs, copies, strand, window in draft.sites:
            price += _SITE + self._motif + self._alternative * (len(motifs) - 1)
            price += COPIES * math.log2(copies) + _STRAND * abs(strand)
            if window != ANYWHERE:
                price += _WINDOW * (0.25 if window in windows else 1 if window[0] == -FAR else 1.5)
                windows.append(window)
        for rule in draft.rules:
            if rule.kind == WITHIN:
                price += _BOUND + 1
            elif rule.kind == BEFORE:
                price += _ORDER + _BOUND * ((rule.high < FAR) + (0 != rule.low != rule.high))
            else:
                price += _STRAND if rule.kind == STRANDS else _REPRESSOR + self._alternative
        return price * self._penalty
