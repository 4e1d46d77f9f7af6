"""Picks a module's hit lists out of a stretch's hits. Many modules may ask, so none reads all."""

import numpy as np

from crmlang.match.layout import Lists, Plan, Stretch
from crmlang.native.jit import jit, lowest_bit

_U = np.uint64  # an unsigned index spares numba's test for a negative one


@jit
def sort_by_lane(stretch: Stretch) -> int:
    """A counting sort. `first_of_lane` starts as zeros."""
    first, lane = stretch.first_of_lane, stretch.hits.lane
    for hit in range(len(lane)):
        first[_U(lane[hit] + 2)] += 1
    for index in range(1, len(first)):
        first[index] += first[index - 1]
    for hit in range(len(lane)):
        cell = _U(lane[hit] + 1)
        stretch.by_lane[_U(first[cell])] = hit
        first[cell] += 1
    return 0


@jit
def list_hits(plan: Plan, stretch: Stretch, lists: Lists, minus: int) -> int:
    """With `minus`, as the reverse complement of the input would give them.

    Returns how many there are, and lists none if that is more than fit.
    """
    chosen, total, used = stretch.chosen, 0, 0
    for lane in plan.lanes:
        total += stretch.first_of_lane[(lane ^ minus) + 1] - stretch.first_of_lane[lane ^ minus]
    if total > len(lists.hit):
        return total
    for index in range(len(plan.widest)):
        lists.first[index] = begin = used
        for entry in range(plan.first_lane[index], plan.first_lane[index + 1]):
            lane = plan.lanes[entry] ^ minus
            for at in range(stretch.first_of_lane[lane], stretch.first_of_lane[lane + 1]):
                hit = stretch.by_lane[_U(at)]
                chosen[_U(hit >> 6)] |= 1 << (hit & 63)
        for word in range(len(chosen)):
            bits, chosen[word] = chosen[word], 0
            while bits:
                lists.hit[_U(used)] = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                used += 1
        if minus:
            _mirror(stretch, lists, begin, used)
    lists.first[len(plan.widest)] = used
    for at in range(used):
        hit = _U(lists.hit[at])
        start, lane = stretch.hits.start[hit], stretch.hits.lane[hit]
        width = stretch.widths[_U(lane)]
        lists.start[at] = start = -start - width if minus else start
        lists.end[at], lists.minus[at] = start + width, lane & 1 ^ minus
        lists.score[at] = stretch.hits.score[hit]
    return total


@jit
def _mirror(stretch: Stretch, lists: Lists, begin: int, stop: int) -> None:
    """Sorts by falling end, then by mirrored lane. Once reversed, hits are nearly in order."""
    hits = lists.hit[begin:stop]
    for at in range(len(hits) // 2):
        hits[at], hits[_U(len(hits) - 1 - at)] = hits[_U(len(hits) - 1 - at)], hits[at]
    for at in range(1, len(hits)):
        hit, place = hits[at], at
        key = _mirrored_key(stretch, hit)
        while place and _mirrored_key(stretch, hits[_U(place - 1)]) > key:
            hits[_U(place)] = hits[_U(place - 1)]
            place -= 1
        hits[_U(place)] = hit


@jit
def _mirrored_key(stretch: Stretch, hit: int) -> int:
    lane = stretch.hits.lane[_U(hit)]
    end = stretch.hits.start[_U(hit)] + stretch.widths[_U(lane)]
    return int((lane ^ 1) - end * len(stretch.widths))
