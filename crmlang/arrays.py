"""The array types that cross layers, and sums on indices that several layers need."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_CACHE_LINE = 64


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


def least_of_each(groups: Ints, *keys: Floats | Ints) -> Ints:
    """The row of each group that sorts first by the keys, in order of group."""
    rows, count = np.arange(len(groups)), groups.max(initial=0) + 1
    for key in (*keys, rows):
        least, own, values = np.full(count, np.inf), groups[rows], key[rows].astype(float)
        np.minimum.at(least, own, values)
        rows = rows[values == least[own]]
    return least[least < np.inf].astype(np.int64)


def aligned(size: int) -> Bytes:
    """Room that starts on a cache line, so that no vector straddles two."""
    room = np.empty(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size]


class Pool:
    """Bytes that grow at their end. Spare room costs no memory until it is written."""

    def __init__(self, room: int = 0) -> None:
        self._room, self.size = np.empty(room, np.uint8), 0

    @property
    def data(self) -> Bytes:
        return self._room[: self.size]

    def more(self, size: int) -> Bytes:
        """New bytes to fill in."""
        old, self.size = self.data, self.size + int(size)
        if self.size > len(self._room):
            self._room = np.empty(2 * self.size, np.uint8)
            self._room[: len(old)] = old
        return self.data[len(old) :]
