"""What a model says of each record."""

from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats, Ints


class Verdicts(NamedTuple):
    """By record. A score is NaN where a module has no placing."""

    scores: Floats
    matches: Flags

    def take(self, records: Ints) -> "Verdicts":
        return Verdicts(self.scores[records], self.matches[records])


def module_verdicts(best: Floats, min_score: Floats | float) -> Verdicts:
    """From the scores of best matches, which are minus infinity where there is none."""
    placed = np.isfinite(best)
    return Verdicts(np.where(placed, best, np.nan), placed & (best >= min_score))
