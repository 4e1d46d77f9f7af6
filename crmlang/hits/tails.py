"""The chance that a word scores at least so much.

Only the upper tail is ever needed. It is built a column at a time in terms of *loss*, a word's
distance from the best word, dropping words that have already lost too much.
"""

import numpy as np
from attrs import frozen

from crmlang.arrays import Floats
from crmlang.model.motif import SCORE_TOLERANCE
from crmlang.native import Kernel

# The tail is exact up to this many distinct scores. Past it, the nearest scores are pooled.
MAX_LEVELS = 1 << 14
_COARSE_BINS = 256

_add_columns = Kernel("crmlang.hits.tail_kernels", "add_columns", vectorise=False)
_steps_to_reach = Kernel("crmlang.hits.tail_kernels", "steps_to_reach", vectorise=False)


@frozen(eq=False)
class Tail:
    """The highest scores in falling order, each with the chance of it or a higher one."""

    scores: Floats
    p: Floats

    def score_at(self, p: float) -> float:
        """The lowest score that is this rare, or the best score if none is."""
        rare = int(np.searchsorted(self.p, p * (1 + 1e-9), "right"))
        return float(self.scores[max(rare, 1) - 1])

    def p_at(self, score: float) -> float:
        reached = np.count_nonzero(self.scores >= score - SCORE_TOLERANCE)
        return float(self.p[max(int(reached), 1) - 1])


def losses_of(weights: Floats) -> Floats:
    losses: Floats = weights.max(axis=-1, keepdims=True) - weights
    return losses


def tail_to_score(weights: Floats, composition: Floats, lowest: float) -> Tail:
    best = weights.max(axis=1).sum()
    limit = max(best - lowest, 0.0) + SCORE_TOLERANCE
    columns, (losses, chances) = losses_of(weights), np.empty((2, 2, 4 * MAX_LEVELS + 5))
    # Strict columns first: they leave few words for the lenient ones to multiply.
    columns = columns[np.argsort(-np.sort(columns, axis=1)[:, 1], kind="stable")]
    count = _add_columns(columns, composition, limit, MAX_LEVELS, losses, chances)
    losses, chances = _distinct(losses[0, :count], chances[0, :count])
    return Tail(best - losses, np.minimum(np.cumsum(chances), 1.0))


def tail_to_p(weights: Floats, composition: Floats, p: float) -> Tail:
    """A tail that reaches at least down to the score with this p."""
    losses = losses_of(weights)
    step = np.where(np.isfinite(losses), losses, 0).max(axis=1).sum() / _COARSE_BINS or 1.0
    # Rounding losses up understates every tail, so the crossing found is never too early.
    bins = np.zeros(_COARSE_BINS + len(losses) + 1)
    crossing = _steps_to_reach(np.ceil(losses / step), composition, float(p), bins)
    return tail_to_score(weights, composition, weights.max(axis=1).sum() - crossing * step)


def _distinct(losses: Floats, chances: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(losses)
    losses = losses[order]
    firsts = np.flatnonzero(np.diff(losses, prepend=-1.0) > SCORE_TOLERANCE / 2)
    return losses[firsts], np.add.reduceat(chances[order], firsts)
