"""The measures that a search can aim at, for many models at once."""

import numpy as np

from crmlang.arrays import Floats, Ints


def measure(metric: str, tp: Floats | Ints, fp: Floats | Ints, sizes: tuple[int, int]) -> Floats:
    """`sizes` are the numbers of negatives and positives."""
    negatives, positives = sizes
    called = np.add(tp, fp, dtype=float)
    if metric == "accuracy":
        return (tp - fp + negatives) / float(positives + negatives)
    if metric == "mcc":
        margins = called * (positives + negatives - called) * positives * negatives
        return np.asarray((tp * negatives - fp * positives) / np.sqrt(np.maximum(margins, 1.0)))
    weight = float(metric[1:]) ** 2
    return np.asarray((1 + weight) * tp / (weight * positives + called))
