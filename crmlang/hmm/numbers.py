"""Arrays in the four arithmetics of the kernels."""

from functools import cache
from typing import Any

import numpy as np

from crmlang.arrays import Floats, Ints, aligned
from crmlang.hmm.layout import BEST, DOUBLE, LANES, LETTERS, LOGS, SINGLE, Numbers

Arithmetic = np.dtype[Any]

# With room on both sides for all that can happen between two rescalings.
_SAFE_RANGE = {SINGLE: (1e-25, 1e27), DOUBLE: (1e-140, 1e150), LOGS: (0, np.inf), BEST: (0, np.inf)}


def held(values: Floats, arithmetic: Arithmetic) -> Numbers:
    """Ordinary numbers, as the kernels of this arithmetic hold them."""
    if not arithmetic.names:
        return np.ascontiguousarray(values, arithmetic).ravel()
    with np.errstate(divide="ignore"):
        return np.log2(values, dtype=np.float64).ravel().view(arithmetic)


def row_sums(values: Numbers, factors: Floats | None = None) -> Floats:
    """The sum of each row, times its factor, as ordinary numbers."""
    table = values.reshape(-1, LANES[values.dtype])
    factors = np.ones(len(table)) if factors is None else factors
    used, sums = factors > 0, np.zeros(len(table))  # the others may have overflowed
    if values.dtype.names:
        sums[used] = np.exp2(in_bits(table[used]) + np.log2(factors[used, None])).sum(axis=1)
    else:
        sums[used] = table.sum(axis=1, dtype=np.float64)[used] * factors[used]
    return sums


def in_bits(values: Numbers) -> Floats:
    with np.errstate(divide="ignore"):
        return values.view(np.float64) if values.dtype.names else np.log2(values, dtype=np.float64)


def from_bits(bits: Floats, arithmetic: Arithmetic) -> Numbers:
    return bits.view(arithmetic) if arithmetic.names else np.exp2(bits).astype(arithmetic)


def rows(count: int, arithmetic: Arithmetic) -> Numbers:
    return aligned(count * LANES[arithmetic] * arithmetic.itemsize).view(arithmetic)


def zero_rows(count: int, arithmetic: Arithmetic) -> Numbers:
    room = rows(count, arithmetic)
    room[:] = held(np.zeros(1), arithmetic)
    return room


@cache
def safe_range(arithmetic: Arithmetic) -> Numbers:
    least, most = _SAFE_RANGE[arithmetic]
    return held(np.array([least, most], np.float64), arithmetic)


@cache
def symbol_cells(order: int, chain_order: int) -> Ints:
    """For each symbol of `order + 1` letters, its cell of a chain's `rows`, or -1 for no base.

    A letter that is no base ends the context, as the start of a record does.
    """
    *context, letter = np.indices((LETTERS,) * (order + 1)).reshape(order + 1, -1)
    row = np.zeros_like(letter)
    for earlier in context[order - chain_order :]:
        row = np.where(earlier < 4, 4 * row + 1 + earlier, 0)
    return np.where(letter < 4, 4 * row + letter, -1)
