"""Lists the sites of matches, each from left to right."""

import numpy as np

from crmlang.arrays import Flags, Ints
from crmlang.hits.layout import Hits
from crmlang.match.layout import Rows, Sites
from crmlang.native.jit import jit

_U = np.uint64


@jit
def list_sites(
    hits: Hits, widths: Ints, rows: Rows, turned: Flags, first_column: Ints, sites: Sites
) -> int:
    """In a `turned` row, left is the axis's right. `first_column` is by model."""
    used = 0
    for row in range(len(turned)):
        first, model = used, rows.model[row]
        for column in range(first_column[model], first_column[model + 1]):
            hit, at = rows.hits[_U(rows.first_hit[row] + used - first)], used
            key = _key(hits, widths, hit, turned[row])
            while at > first and _key(hits, widths, sites.start[_U(at - 1)], turned[row]) > key:
                sites.start[_U(at)] = sites.start[_U(at - 1)]
                sites.column[_U(at)] = sites.column[_U(at - 1)]
                at -= 1
            sites.start[_U(at)], sites.column[_U(at)] = hit, column  # for now, the hit's index
            used += 1
        for at in range(first, used):
            site = _U(at)
            index = _U(sites.start[site])
            start, lane = hits.start[index], hits.lane[index]
            sites.start[site], sites.end[site] = start, start + widths[_U(lane)]
            sites.motif[site], sites.minus[site] = lane >> 1, lane & 1
            sites.match[site], sites.score[site] = row, hits.score[index]
    return 0


@jit
def _key(hits: Hits, widths: Ints, hit: int, turned: bool) -> int:
    start = hits.start[_U(hit)]
    return int(-start - widths[_U(hits.lane[_U(hit)])] if turned else start)
