"""The four counts of a yes-or-no prediction."""

import math

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from crmlang.stats.fisher import fisher_log_p


@frozen
class Confusion:
    """Counts add, so `sum(folds, Confusion())` pools them. A ratio of no cases is 0."""

    tp: int = field(default=0, converter=int)
    fp: int = field(default=0, converter=int)
    fn: int = field(default=0, converter=int)
    tn: int = field(default=0, converter=int)

    @classmethod
    def of(cls, labels: ArrayLike, predicted: ArrayLike) -> "Confusion":
        cells = 2 * np.asarray(labels, bool) + np.asarray(predicted, bool)
        tn, fp, fn, tp = np.bincount(cells, minlength=4).tolist()
        return cls(tp, fp, fn, tn)

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(
            self.tp + other.tp, self.fp + other.fp, self.fn + other.fn, self.tn + other.tn
        )

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.fp + self.tn

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return _ratio(self.tp, self.positives)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mcc(self) -> float:
        """Matthews' correlation, from -1 to 1."""
        margins = self.positives * self.negatives * (self.tp + self.fp) * (self.fn + self.tn)
        return _ratio(self.tp * self.tn - self.fp * self.fn, math.sqrt(margins))

    @property
    def fisher_log_p(self) -> float:
        """The natural logarithm of `fisher_p`, which can be too small for a float."""
        return fisher_log_p(self.tp, self.fp, self.positives, self.negatives)

    @property
    def fisher_p(self) -> float:
        """One-sided: the chance that as many random predictions hold this many positives."""
        return math.exp(self.fisher_log_p)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
