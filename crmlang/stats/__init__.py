"""How well predictions agree with labels, and whether chance could explain it.

Labels and predictions are arrays of flags, true for a positive. Only numpy is needed.
"""

from crmlang.stats.confusion import Confusion
from crmlang.stats.ranking import auroc, average_precision, precision_recall_points, roc_points

__all__ = ["Confusion", "auroc", "average_precision", "precision_recall_points", "roc_points"]
