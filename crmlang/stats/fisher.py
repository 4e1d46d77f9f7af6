"""Fisher's exact test, in logarithms."""

import math

import numpy as np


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
