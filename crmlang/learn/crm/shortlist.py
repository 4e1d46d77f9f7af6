"""Which of the candidates are worth trying in each role."""

from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.learn.crm.draft import Draft, Site
from crmlang.learn.crm.places import Scan
from crmlang.learn.crm.prices import COPIES
from crmlang.learn.crm.trials import Trials

_ENRICHED = 16
_ABUNDANT = 6
_REPRESSORS = 5
_RARE = 0.25  # a strong hit is one that chance puts in about this share of the records
_MOST = 0.75  # among many candidates, an abundant one has such a hit in this share of a class
_LEAST_EXCESS = 3.0  # standard errors


class Shortlist(NamedTuple):
    """Indices of candidates, best first."""

    enriched: list[int]  # stronger in positives than in negatives
    abundant: list[int]  # far more common in positives than by chance, whatever the negatives hold
    repressors: list[int]  # likewise in negatives, or rare in positives
    strong: list[int]  # by motif: the level of cut-off for a hit that chance seldom gives


def shortlist(scan: Scan, trials: Trials) -> Shortlist:
    places, labels = scan.places, trials.labels
    motifs = np.arange(len(scan.motifs))
    pairs = [Draft((Site((motif,), copies),)) for copies in (1, 2) for motif in motifs.tolist()]
    gain = trials.gains(pairs[: len(motifs)])
    gain = np.maximum(gain, trials.rough_gains(pairs[len(motifs) :]) - COPIES)

    words = 2 * scan.records.lengths[trials.rows].mean()
    chances = 1 - np.exp(-words * scan.rates)
    strong = np.abs(chances - _RARE).argmin(axis=1)
    cells = trials.rows[:, None] * len(motifs) + motifs
    best = places.first[cells]
    present = best < places.first[cells + 1]
    present[present] = (
        places.score[best[present]] >= places.floor[motifs, strong][present.nonzero()[1]]
    )
    shares = [present[labels == label].mean(axis=0) for label in (False, True)]
    sizes = [(~labels).sum(), labels.sum()]
    excess = [_excess(s, chances[motifs, strong], n) for s, n in zip(shares, sizes, strict=True)]
    if len(motifs) > _ENRICHED:
        excess = [each * (share >= _MOST) for each, share in zip(excess, shares, strict=True)]
    avoided = _excess(shares[0], shares[1], 1 / (1 / sizes[0] + 1 / sizes[1]))

    def distinct(merit: Floats, records: Flags, most: int) -> list[int]:
        chosen: list[int] = []
        for motif in np.argsort(-merit, kind="stable")[: 8 * most].tolist():
            held = records & present[:, motif]
            if merit[motif] >= _LEAST_EXCESS and len(chosen) < most:
                alike = (_coincide(scan, best[held], present[held], motif, m) for m in chosen)
                chosen += [] if any(alike) else [motif]
        return chosen

    return Shortlist(
        np.argsort(-gain, kind="stable")[:_ENRICHED].tolist(),
        distinct(excess[1], labels, _ABUNDANT),
        distinct(np.maximum(excess[0], avoided), ~labels, _REPRESSORS),
        strong.tolist(),
    )


def _excess(share: Floats, expected: Floats, records: float) -> Floats:
    """In standard errors."""
    return 2 * np.sqrt(records) * (np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(expected)))  # type: ignore[no-any-return]


def _coincide(scan: Scan, best: Ints, present: Flags, motif: int, other: int) -> bool:
    """Whether most of the motif's best hits overlap the other's by half or more."""
    both, places = best[present[:, other]], scan.places
    shift = places.start[both[:, motif]] - places.start[both[:, other]]
    width, other_width = places.width[motif], places.width[other]
    overlaps = np.abs(2 * shift + width - other_width) <= max(width, other_width)
    return bool(2 * overlaps.sum() > len(best))
