"""Names for the array types that cross layers."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def running_starts(lengths: Ints) -> Ints:
    """Where each of these lengths starts when they are laid end to end, then where they stop."""
    return np.concatenate((np.zeros(1, np.int64), np.cumsum(lengths)))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The indices of all the ranges, one range after another."""
    firsts = running_starts(lengths)
    return np.repeat(starts - firsts[:-1], lengths) + np.arange(firsts[-1])
