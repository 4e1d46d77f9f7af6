"""Tests, and their correction when there are many."""

import math

import numpy as np
from numpy.typing import ArrayLike

from crmlang.arrays import Floats


def fisher_log_p(tp: int, fp: int, positives: int, negatives: int) -> float:
    """The natural log of the chance that `tp + fp` random records hold `tp` positives or more."""
    drawn = tp + fp
    if tp <= max(0, drawn - negatives):
        return 0.0
    first = _log_ways(positives, tp) + _log_ways(negatives, fp)
    first -= _log_ways(positives + negatives, drawn)
    hits = np.arange(tp, min(positives, drawn), dtype=float)
    steps = (positives - hits) * (drawn - hits) / ((hits + 1) * (negatives - drawn + hits + 1))
    return min(0.0, first + float(np.logaddexp.reduce(np.cumsum(np.log(steps)), initial=0.0)))


def _log_ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def chi_squared_p(statistic: float, freedom: int = 1) -> float:
    """The upper tail of the chi-squared distribution, in closed form."""
    if statistic <= 0 or freedom < 1:
        return 1.0
    half = statistic / 2
    powers = (freedom % 2 / 2 + step for step in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, freedom % 2 * math.erfc(math.sqrt(half)) + sum(terms))


def independence_p(table: ArrayLike) -> float:
    """Pearson's chi-squared test that the rows of counts have the same proportions."""
    counts = np.asarray(table, float)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if not counts.size:
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    rows, columns = counts.shape
    statistic = float(((counts - expected) ** 2 / expected).sum())
    return chi_squared_p(statistic, (rows - 1) * (columns - 1))


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """For each test, the lowest false discovery rate at which it passes. NaN is no test."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q
