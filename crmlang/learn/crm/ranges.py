"""Round numbers for distances, and the ranges in which positives crowd."""

import math

import numpy as np

from crmlang.arrays import Flags, Ints

_WIDTHS = np.array([0, 1, 2, 4, 6, 10, 15, 25, 40, 60, 100, 150, 250, 400, 600, 1000])
_MOST_STARTS = 128


def step_for(length: float) -> int:
    """The largest of 1, 2, 5, 10, 20 and so on that is at most `length`."""
    power = 10 ** math.floor(math.log10(max(length, 1)))
    return int(power * max(factor for factor in (1, 2, 5) if factor * power <= max(length, 1)))


def rounded_out(low: int, high: int) -> tuple[int, int]:
    """A wide range is known only roughly, so it gets round ends."""
    step = step_for((high - low) / 4)
    return low // step * step, -(-high // step) * step


def nudged(low: int, high: int) -> list[tuple[int, int]]:
    """The range with one end moved a little."""
    step = step_for((high - low) / 4)
    ranges = [(low + by, high) for by in (-step, step)] + [(low, high + by) for by in (-step, step)]
    return [(low, high) for low, high in ranges if low <= high]


def nearby(distance: int) -> list[int]:
    step = step_for(distance / 4)
    return [other for by in (-2, -1, 1, 2) if (other := (distance // step + by) * step) >= 0]


def crowded(
    values: Ints, labels: Flags, sizes: tuple[int, int], from_zero: bool = False
) -> tuple[float, int, int]:
    """The range that best sets positives' values apart, after how far, in standard errors.

    `sizes` are the numbers of negatives and positives, with and without a value.
    """
    positives, negatives = np.sort(values[labels]), np.sort(values[~labels])
    if not len(positives):
        return 0.0, 0, 0
    lows = (
        np.zeros((1, 1), np.int64)
        if from_zero
        else positives[:: len(positives) // _MOST_STARTS + 1, None]
    )
    inside = [
        np.searchsorted(sample, lows + _WIDTHS, "right") - np.searchsorted(sample, lows)
        for sample in (negatives, positives)
    ]
    angles = [
        np.arcsin(np.sqrt((n + 0.5) / (size + 1))) for n, size in zip(inside, sizes, strict=True)
    ]
    merit = 2 * (angles[1] - angles[0]) / math.sqrt(1 / (sizes[0] + 1) + 1 / (sizes[1] + 1))
    row, column = divmod(int(merit.argmax()), len(_WIDTHS))
    low = int(lows[row, 0])
    last = positives[max(np.searchsorted(positives, low + _WIDTHS[column], "right") - 1, 0)]
    return float(merit[row, column]), *rounded_out(low, max(int(last), low))
