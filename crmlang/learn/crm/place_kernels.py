"""Sorts a scan's hits into `Places`."""

from crmlang.arrays import Ints
from crmlang.hits.layout import Hits
from crmlang.learn.crm.layout import Places
from crmlang.native.jit import jit


@jit
def file_hits(hits: Hits, cells: Ints, tss: Ints, filled: Ints, places: Places) -> int:
    """`cells` has each hit's record and motif as one index, `tss` its record's TSS."""
    for hit in range(len(cells)):
        cell, score = cells[hit], hits.score[hit]
        at = places.first[cell] + filled[cell]
        filled[cell] += 1
        places.motif[at] = hits.lane[hit] >> 1
        while at > places.first[cell] and places.score[at - 1] < score - 1e-5:
            places.start[at], places.strand[at] = places.start[at - 1], places.strand[at - 1]
            places.score[at] = places.score[at - 1]
            at -= 1
        places.start[at], places.score[at] = hits.start[hit] - tss[hit], score
        places.strand[at] = 1 - 2 * (hits.lane[hit] & 1)
    return 0
