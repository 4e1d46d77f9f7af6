"""The array types that cross layers, and sums on indices that several layers need."""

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


def groups(codes: Ints, count: int) -> list[Ints]:
    """The indices that have each code, in order."""
    # numpy sorts small integers by radix.
    order = codes.astype(np.min_scalar_type(count)).argsort(kind="stable")
    return np.split(order, np.bincount(codes, minlength=count).cumsum())[:-1]


def portions(sizes: Ints | Floats, total: int) -> list[slice]:
    """Runs of items whose sizes add up to about this total. None is empty."""
    runs = np.floor_divide(np.cumsum(sizes) - sizes, total)
    firsts = np.flatnonzero(np.diff(runs, prepend=-1)).tolist()
    return list(map(slice, firsts, [*firsts[1:], len(sizes)]))
