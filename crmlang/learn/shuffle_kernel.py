"""The dinucleotide shuffle of Altschul and Erickson: a random Euler path through four bases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit

_LETTERS = int.from_bytes(b"ACGT", "little")
_NONE = -1


@jit
def shuffle(
    codes: Bytes, letters: Bytes, state: NDArray[np.uint64], pairs: Ints, exits: Ints
) -> int:
    start = 0
    for stop in range(len(codes)):
        if codes[stop] > 3:
            if stop > start:
                _shuffle_run(codes, start, stop, letters, state, pairs, exits)
            start = stop + 1
    return 0


@jit
def _shuffle_run(
    codes: Bytes,
    start: int,
    stop: int,
    letters: Bytes,
    state: NDArray[np.uint64],
    pairs: Ints,
    exits: Ints,
) -> None:
    for cell in range(16):
        pairs[cell >> 2, cell & 3] = 0
    for at in range(start + 1, stop):
        pairs[codes[at - 1], codes[at]] += 1
    _choose_exits(np.int64(codes[stop - 1]), state, pairs, exits)
    base: Any = np.int64(codes[start])
    for at in range(start, stop):
        letters[at] = (_LETTERS >> (8 * base)) & 0xFF
        following = _draw(base, _NONE, state, pairs)
        if following == _NONE:
            base = exits[base]
        else:
            pairs[base, following] -= 1
            base = following


@jit
def _choose_exits(last: Any, state: NDArray[np.uint64], pairs: Ints, exits: Ints) -> None:
    """Sets aside each base's final step. If all of these lead on to `last`, no path gets stuck."""
    stuck = True
    while stuck:
        for base in range(4):
            exits[base] = _NONE if base == last else _draw(base, base, state, pairs)
        stuck = False
        for base in range(4):
            reached = base
            for _ in range(4):
                reached = _NONE if reached == _NONE else exits[reached]
            stuck |= reached != _NONE
    for base in range(4):
        if exits[base] != _NONE:
            pairs[base, exits[base]] -= 1


@jit
def _draw(base: Any, barred: int, state: NDArray[np.uint64], pairs: Ints) -> int:
    """A base to follow this one, in proportion to the pairs that are left."""
    total = 0
    for other in range(4):
        total += pairs[base, other] * (other != barred)
    # The high bits of Knuth's 64-bit congruential generator.
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    rank = (np.int64(state[0] >> np.uint64(32)) * total) >> 32
    drawn = 0
    for other in range(4):
        rank -= pairs[base, other] * (other != barred)
        drawn += rank >= 0
    return drawn if total else _NONE
