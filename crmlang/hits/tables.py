"""Builds the tables for exact scores and their p. Kernels take them as data."""

from collections.abc import Sequence

import numpy as np

from crmlang.arrays import Floats, Ints, running_starts
from crmlang.hits.layout import Lanes, Tails
from crmlang.hits.scoring import Scoring
from crmlang.model.motif import SCORE_TOLERANCE


def build_lanes(scorings: Sequence[Scoring], gains: Floats, order: int) -> Lanes:
    def both_strands(columns: list[Floats], other_letter: float) -> Floats:
        lanes = np.concatenate([lane for rows in columns for lane in (rows, rows[::-1, ::-1])])
        return np.column_stack((lanes, np.full(len(lanes), other_letter))).ravel()

    mismatches = [scoring.motif.mismatches for scoring in scorings]
    return Lanes(
        first_column=running_starts(np.repeat([s.motif.width for s in scorings], 2)),
        weights=both_strands([s.weights for s in scorings], -np.inf),
        misfits=both_strands([s.misfits for s in scorings], 1).astype(np.uint8),
        threshold=np.repeat([s.threshold - SCORE_TOLERANCE for s in scorings], 2),
        max_misfits=np.repeat([-1 if most is None else most for most in mismatches], 2),
        in_context=np.repeat([int(s.in_context) for s in scorings], 2),
        gains=_by_word(gains, order),
        order=order,
    )


def build_tails(scorings: Sequence[Scoring]) -> Tails:
    tails = [scoring.tail for scoring in scorings]
    first = running_starts(np.array([len(tail.p) for tail in tails]))
    losses = [tail.scores[0] - tail.scores for tail in tails]
    bands_per_bit = np.array([len(loss) / (loss[-1] or 1.0) for loss in losses])
    guides = [
        start + _last_below(loss * scale)
        for start, loss, scale in zip(first, losses, bands_per_bit, strict=False)
    ]
    scores = np.concatenate([tail.scores for tail in tails]) + SCORE_TOLERANCE
    p = np.concatenate([tail.p for tail in tails])
    return Tails(first, bands_per_bit, np.concatenate(guides), scores, p)


def _last_below(bands: Floats) -> Ints:
    """For each band from 0 on, the last of these rising numbers that is under it, or the first."""
    below = np.bincount(bands.astype(np.int64) + 1, minlength=len(bands))[: len(bands)].cumsum()
    last: Ints = np.maximum(below - 1, 0)
    return last


def _by_word(gains: Floats, order: int) -> Floats:
    words = np.concatenate([np.arange(4**size, 2 * 4**size) for size in range(1, order + 2)])
    return np.bincount(words, gains.ravel()).astype(float)
