"""Works on rows of bytes, each of which is `data[starts[row]:ends[row]]`."""

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit

ZERO, NINE = b"09"
_MOST_DIGITS = 18
_MIXER = 0x2545F4914F6CDD1D


@jit
def copy_rows(data: Bytes, starts: Ints, ends: Ints, target: Bytes, places: Ints) -> int:
    for row in range(len(starts)):
        start, place = np.uint64(starts[row]), np.uint64(places[row])
        for offset in range(ends[row] - starts[row]):
            target[place + np.uint64(offset)] = data[start + np.uint64(offset)]
    return 0


@jit
def number_rows(
    data: Bytes, starts: Ints, ends: Ints, table: NDArray[np.int32], codes: Ints, firsts: Ints
) -> int:
    """Equal rows get one code, and `firsts` the first row of each. Returns how many there are.

    `table` is a hash table of codes plus 1, with a power of two of cells.
    """
    count, mask = 0, len(table) - 1
    for row in range(len(starts)):
        key = 0
        for at in range(starts[row], ends[row]):
            key = (key ^ data[np.uint64(at)]) * _MIXER
        cell = key >> 32 & mask
        while table[cell] and not _equal(data, starts, ends, row, firsts[table[cell] - 1]):
            cell = (cell + 1) & mask
        if not table[cell]:
            firsts[count] = row
            count += 1
            table[cell] = count
        codes[row] = table[cell] - 1
    return count


@jit
def _equal(data: Bytes, starts: Ints, ends: Ints, row: int, other: int) -> bool:
    length, offset = ends[row] - starts[row], 0
    if length != ends[other] - starts[other]:
        return False
    while offset < length and data[starts[row] + offset] == data[starts[other] + offset]:
        offset += 1
    return bool(offset == length)


@jit
def read_digits(data: Bytes, starts: Ints, ends: Ints, numbers: Ints) -> int:
    for row in range(len(starts)):
        number, plain = 0, ends[row] > starts[row]
        for at in range(starts[row], ends[row]):
            plain &= ZERO <= data[at] <= NINE
            if at - starts[row] < _MOST_DIGITS:
                number = 10 * number + data[at] - ZERO
        numbers[row] = number if plain else -1
    return 0
