"""Counts the records that hold a pair of hits in each arrangement."""

import numpy as np

from crmlang.arrays import Flags, Ints
from crmlang.native.jit import jit
from crmlang.workbench.assess.spots import Spots


@jit
def count_pairs(
    first: Spots,
    second: Spots,
    turned: Flags,
    labels: Flags,
    ordered: int,
    least_gap: int,
    widest: int,
    last_seen: Ints,
    counts: Ints,
) -> int:
    """`last_seen` has the last record that was counted, by arrangement and gap."""
    gaps, near = counts.shape[3], 0
    for one in range(len(first.start)):
        start, end, record = first.start[one], first.end[one], first.record[one]
        while near < len(second.start) and second.start[near] < start - least_gap - gaps - widest:
            near += 1
        for index in range(near, len(second.start)):
            other = np.uint64(index)
            if second.start[other] >= end + least_gap + gaps:
                break
            gap = max(start, second.start[other]) - min(end, second.end[other]) - least_gap
            if second.record[other] == record and 0 <= gap < gaps:
                leads = ordered & ((second.start[other] < start) != turned[one])
                opposite = np.int64(first.minus[one] != second.minus[other])
                cell = 2 * leads + opposite, gap
                counts[np.int64(labels[record]), leads, opposite, gap] += last_seen[cell] != record
                last_seen[cell] = record
    return 0
