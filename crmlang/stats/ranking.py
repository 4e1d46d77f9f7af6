"""How well scores rank positives above negatives.

Equal scores pass a threshold together, and NaN, the score of a record with no match, ranks lowest.
A figure that needs a class which is absent is NaN.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crmlang.arrays import Floats, Ints


class Sweep(NamedTuple):
    """Each distinct score, falling, and the records of each class that reach it."""

    threshold: Floats
    tp: Ints
    fp: Ints


class RocPoints(NamedTuple):
    threshold: Floats
    fpr: Floats
    tpr: Floats


class PrecisionRecallPoints(NamedTuple):
    threshold: Floats
    recall: Floats
    precision: Floats


def sweep(labels: ArrayLike, scores: ArrayLike) -> Sweep:
    values = np.asarray(scores, float)
    negated, level = np.unique(np.where(np.isnan(values), np.inf, -values), return_inverse=True)
    tp = np.bincount(level[np.asarray(labels, bool)], minlength=len(negated)).cumsum()
    return Sweep(-negated, tp, np.bincount(level).cumsum() - tp)


def roc_points(labels: ArrayLike, scores: ArrayLike) -> RocPoints:
    """From (0, 0), at an infinite threshold, to (1, 1)."""
    threshold, tp, fp = sweep(labels, scores)
    return RocPoints(np.r_[np.inf, threshold], _shares(np.r_[0, fp]), _shares(np.r_[0, tp]))


def precision_recall_points(labels: ArrayLike, scores: ArrayLike) -> PrecisionRecallPoints:
    threshold, tp, fp = sweep(labels, scores)
    return PrecisionRecallPoints(threshold, _shares(tp), tp / (tp + fp))


def auroc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative, a tie counting half."""
    points = roc_points(labels, scores)
    return float(np.trapezoid(points.tpr, points.fpr)) if len(points.tpr) > 1 else np.nan


def average_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean, over the positives, of the precision at each one's score."""
    points = precision_recall_points(labels, scores)
    gained = np.diff(points.recall, prepend=0.0)
    return float(gained @ points.precision) if len(gained) else np.nan


def _shares(running: Ints) -> Floats:
    return running / (running.max(initial=0) or np.nan)
