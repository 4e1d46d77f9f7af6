"""What a model says of each record."""

import numpy as np
from attrs import frozen

from crmlang.arrays import Flags, Floats
from crmlang.io.columns import Columns


@frozen(eq=False)
class Verdicts(Columns):
    """By record. A score is NaN where a module has no placing."""

    scores: Floats
    matches: Flags


def module_verdicts(best: Floats, min_score: Floats | float) -> Verdicts:
    """From the scores of best matches, which are minus infinity where there is none."""
    placed = np.isfinite(best)
    return Verdicts(np.where(placed, best, np.nan), placed & (best >= min_score))
