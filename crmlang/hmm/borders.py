"""Passes what each window found at its borders on to its neighbours."""

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.hmm.layout import SINGLE, Borders, Numbers
from crmlang.hmm.numbers import in_bits


def pass_forward(borders: Borders, cuts: Ints) -> None:
    borders.forward[cuts] = borders.found_forward[cuts]


def pass_backward(borders: Borders, cuts: Ints) -> None:
    borders.backward[cuts] = borders.found_backward[cuts]


def put_right(borders: Borders, cuts: Ints, backward: bool) -> tuple[Flags, Flags]:
    """Passes on what differs from what was assumed. Returns, by cut, whether the window after it
    must run again, and whether the one before must."""
    tolerance = 1e-3 if borders.forward.dtype == SINGLE else 1e-9
    ahead, behind = np.zeros((2, len(borders.forward)), bool)
    assumed, found = in_bits(borders.forward[cuts]), in_bits(borders.found_forward[cuts])
    ahead[cuts] = ~np.isclose(assumed, found, rtol=0, atol=tolerance).all(axis=1)
    pass_forward(borders, np.flatnonzero(ahead))
    if backward:
        gaps = _posteriors(found, borders.backward[cuts])
        gaps -= _posteriors(found, borders.found_backward[cuts])
        behind[cuts] = np.abs(gaps).max(axis=1) > tolerance
        pass_backward(borders, np.flatnonzero(behind))
    return ahead, behind


def _posteriors(forward_bits: Floats, backward: Numbers) -> Floats:
    bits = forward_bits + in_bits(backward)
    top = bits.max(axis=1, keepdims=True)
    shares: Floats = np.exp2(bits - np.where(np.isfinite(top), top, 0))
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    return shares
