"""How well predictions agree with labels, and whether chance could explain it.

Labels and predictions are arrays of flags, true for a positive. Only numpy is needed.
"""

from crmlang.stats.confusion import Confusion
from crmlang.stats.ranking import auroc, average_precision, precision_recall_points, roc_points
from crmlang.stats.significance import (
    benjamini_hochberg,
    chi_squared_p,
    fisher_log_p,
    independence_p,
)

__all__ = [
    "Confusion",
    "auroc",
    "average_precision",
    "benjamini_hochberg",
    "chi_squared_p",
    "fisher_log_p",
    "independence_p",
    "precision_recall_points",
    "roc_points",
]
