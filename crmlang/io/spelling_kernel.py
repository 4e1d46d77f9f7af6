"""Writes rows of numbers and text as bytes."""

import math

import numpy as np

from crmlang.arrays import Bytes, Floats, Ints
from crmlang.io.spelling_kinds import DECIMAL, INTEGER, LITERAL, TEXT
from crmlang.native.jit import jit

ZERO, MINUS, PLUS, POINT, EXPONENT = b"0-+.e"
_DECIMALS, _SCIENTIFIC_DECIMALS = 4, 5
_TEN = np.uint64(10)


@jit
def spell(
    steps: Ints, ints: Ints, floats: Floats, pool: Bytes, missing: int, out: Bytes, edges: Ints
) -> int:
    """A step is (kind, start in the pool, length or column). `pool[:missing]` stands for NaN."""
    at = 0
    for row in range(len(edges) - 1):
        for step in range(len(steps)):
            kind, start, column = steps[step, 0], steps[step, 1], steps[step, 2]
            if kind == LITERAL:
                at = _copy(pool, start, start + column, out, at)
            elif kind == TEXT:
                at = _copy(pool, start + ints[column, row], start + ints[column + 1, row], out, at)
            elif kind == INTEGER:
                at = _fixed(ints[column, row], 0, out, at)
            elif not math.isfinite(floats[column, row]):
                at = _copy(pool, 0, missing, out, at)
            elif kind == DECIMAL and abs(floats[column, row]) < 1e14:
                scaled = int(np.rint(floats[column, row] * 10**_DECIMALS))
                at = _fixed(scaled, _DECIMALS, out, at)
            else:
                at = _scientific(floats[column, row], out, at)
        edges[row + 1] = at
    return int(at)


@jit
def _copy(pool: Bytes, start: int, stop: int, out: Bytes, at: int) -> int:
    while start < stop:
        out[np.uint64(at)] = pool[np.uint64(start)]
        start, at = start + 1, at + 1
    return at


@jit
def _fixed(value: int, decimals: int, out: Bytes, at: int) -> int:
    """Writes `value / 10**decimals`."""
    if value < 0:
        out[at] = MINUS
        at += 1
    rest = np.uint64(abs(value))
    digits, power = 1, _TEN
    while digits < 19 and (rest >= power or digits <= decimals):
        digits, power = digits + 1, power * _TEN
    stop = place = at + digits + (decimals > 0)
    for digit in range(digits):
        if decimals and digit == decimals:
            place -= 1
            out[np.uint64(place)] = POINT
        place -= 1
        out[np.uint64(place)] = ZERO + rest % _TEN
        rest //= _TEN
    return stop


@jit
def _scientific(value: float, out: Bytes, at: int) -> int:
    exponent = math.floor(math.log10(abs(value))) if value else 0
    half = float(-exponent // 2)  # in one step, the power could overflow
    mantissa = value * math.pow(10.0, half) * math.pow(10.0, -exponent - half)
    scaled = int(np.rint(mantissa * 10**_SCIENTIFIC_DECIMALS))
    if abs(scaled) >= 10 ** (_SCIENTIFIC_DECIMALS + 1):
        scaled, exponent = scaled // 10, exponent + 1
    at = _fixed(scaled, _SCIENTIFIC_DECIMALS, out, at)
    out[at], out[at + 1], out[at + 2] = EXPONENT, MINUS if exponent < 0 else PLUS, ZERO
    return _fixed(abs(exponent), 0, out, at + 2 + (abs(exponent) < 10))
