"""Where to cut a module's summed score."""

import numpy as np

from crmlang.arrays import Flags, Floats
from crmlang.learn.crm.metrics import measure
from crmlang.learn.crm.regression import regress

_FOCUS = 3  # the curve is fitted to the best records, this many for each positive
_BLUR = 0.15  # of a score, in standard deviations
_STEPS = 256


def min_score(
    scores: Floats, labels: Flags, metric: str, flattery: Floats | float = 0.0
) -> float | None:
    """The threshold with the best expected metric, or None if every match should count.

    Labels give way to their chances on a fitted curve, and scores are blurred, so that no single
    record decides it. NaN is no match. `flattery` is what a score owes to its own record's label.
    """
    matched = np.isfinite(scores)
    if not matched.any() or np.ptp(scores[matched]) < 0.1:
        return None
    values, chances = (scores - flattery)[matched], labels[matched].astype(float)
    sizes = int((~labels).sum()), int(labels.sum())
    top = np.argsort(-values, kind="stable")[: _FOCUS * sizes[1]]
    chances[top] = regress(values[top, None], labels[matched][top], np.ones(1)).chances
    grid = np.unique(np.linspace(values.min(), values.max(), _STEPS).round(1))
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, values)
    margins = (grid[:, None] - np.r_[-np.inf, grid]) / (_BLUR * values.std())
    passes = 0.5 + 0.5 * np.tanh(margins / 2)
    fp, tp = (np.bincount(nearest, share, len(grid)) @ passes for share in (1 - chances, chances))
    best = int(measure(metric, tp, fp, sizes).argmax())
    reachable = np.floor(10 * scores[matched].max()) / 10  # a higher one could be a contradiction
    return float(min(grid[best - 1], reachable)) if best > 1 else None
