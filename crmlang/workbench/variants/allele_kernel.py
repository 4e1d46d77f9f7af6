"""Compares each ALT with its REF."""

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit


@jit
def shared_ends(data: Bytes, refs: Ints, alts: Ints, shared: Ints) -> int:
    """All three have two rows: starts and ends in `data`; and bases shared at the head and tail.

    The tail comes first, so an indel in a repeat lies at its left.
    """
    for row in range(shared.shape[1]):
        head, tail, most = 0, 0, min(refs[1, row] - refs[0, row], alts[1, row] - alts[0, row])
        while tail < most and data[refs[1, row] - 1 - tail] == data[alts[1, row] - 1 - tail]:
            tail += 1
        while head + tail < most and data[refs[0, row] + head] == data[alts[0, row] + head]:
            head += 1
        shared[0, row], shared[1, row] = head, tail
    return 0
