"""Joins records that hold the same long word, on either strand."""

import numpy as np

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit

_MIXER = 0x2545F4914F6CDD1D
_LONGEST_UNIT = 6  # of a simple repeat, which unrelated records share


@jit
def join_kin(codes: Bytes, ends: Ints, word: int, stride: int, table: Ints, parents: Ints) -> int:
    """Enters every `stride`th word in a hash table, then looks up all words.

    `table` has a power of two of rows, each a hash and its record plus 1. `parents` is a forest
    of records; at the end, each one's parent is its root.
    """
    mask, top = (1 << word) - 1, word - 2  # each half of a word is packed in `word` bits
    for phase in range(2):
        entering = phase == 0
        record = run = head = tail = reverse_head = reverse_tail = 0
        for at in range(len(codes)):
            if codes[at] > 3:
                record += at == ends[record]
                run = 0
                continue
            run += 1
            head = (head << 2 | tail >> top) & mask
            tail = (tail << 2 | codes[at]) & mask
            reverse_tail = reverse_tail >> 2 | (reverse_head & 3) << top
            reverse_head = reverse_head >> 2 | (3 - codes[at]) << top
            if run < word or (entering and ((run - word) % stride or _is_simple(codes, at, word))):
                continue
            key = min(head * _MIXER ^ tail, reverse_head * _MIXER ^ reverse_tail)
            row = ((key * _MIXER) >> 32) & (len(table) - 1)
            while table[row, 1] and table[row, 0] != key:
                row = (row + 1) & (len(table) - 1)
            if table[row, 1]:
                parents[_root(parents, record)] = _root(parents, table[row, 1] - 1)
            elif entering:
                table[row, 0], table[row, 1] = key, record + 1
    for record in range(len(parents)):
        parents[record] = _root(parents, record)
    return 0


@jit
def _is_simple(codes: Bytes, last: int, word: int) -> bool:
    """Whether nine in ten bases repeat the one a short unit before."""
    for unit in range(1, _LONGEST_UNIT + 1):
        slips = 0
        for at in range(last - word + 1 + unit, last + 1):
            slips += codes[np.uint64(at)] != codes[np.uint64(at - unit)]
        if 10 * slips <= word:
            return True
    return False


@jit
def _root(parents: Ints, record: int) -> int:
    while parents[record] != record:
        parents[record] = parents[parents[record]]
        record = parents[record]
    return record
