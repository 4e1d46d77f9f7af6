"""The match kernel: thins each record's hits, then searches from each start, right to left."""

import numpy as np

from crmlang.match.chain_kernels import set_ceilings
from crmlang.match.layout import (
    BEST_END,
    BEST_OF_RECORD,
    COUNT,
    END_LIMIT,
    FAR,
    MINIMAL_SPANS,
    NEEDED_ITEMS,
    ROOM,
    Lists,
    Matches,
    Plan,
    Search,
    Stretch,
)
from crmlang.match.search_kernels import search_from
from crmlang.match.window_kernels import (
    clear_upstream,
    first_from,
    go_together,
    narrow,
    pin,
    start_point,
)
from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT
from crmlang.native.jit import jit


@jit
def find_matches(
    plan: Plan,
    stretch: Stretch,
    lists: Lists,
    search: Search,
    found: Matches,
    minus: int,
    count: int,
) -> int:
    """Stores matches after the first `count`, and returns how many there are in all.

    It returns -1 if the marks say that it needs more room.
    """
    marks = search.marks
    marks[COUNT], marks[NEEDED_ITEMS] = count, 0
    marks[ROOM] = min(len(found.start), len(found.hits) // plan.first_column[-1])
    for index in range(len(plan.widest)):
        search.next[index] = lists.first[index + 1]
    for turn in range(len(stretch.tss)):
        record = turn if minus else len(stretch.tss) - 1 - turn
        start, end = stretch.record_starts[record], stretch.record_ends[record]
        if (
            _enter_record(plan, lists, search, -end if minus else start, -start if minus else end)
            and _has_room(plan, lists, search)
            and _open_windows(plan, stretch, lists, search, record, minus)
            and _thin(plan, lists, search)
        ):
            before = marks[COUNT]
            _match_record(plan, lists, search, found)
            for row in range(before, marks[COUNT]):
                found.record[row] = record
    return -1 if marks[NEEDED_ITEMS] or marks[COUNT] == marks[ROOM] else int(marks[COUNT])


@jit
def _enter_record(plan: Plan, lists: Lists, search: Search, start: int, end: int) -> bool:
    """Finds the record's part of each list. Returns whether each site has enough hits."""
    enough = True
    for index in range(len(plan.widest)):
        first, hit = lists.first[index], search.next[index]
        while hit > first and lists.start[hit - 1] >= end:
            hit -= 1
        search.stop[index] = stop = hit
        while hit > first and lists.start[hit - 1] >= start:
            hit -= 1
        search.begin[index] = search.next[index] = hit
        enough &= index >= len(plan.copies) or stop - hit >= plan.copies[index]
    return enough


@jit
def _has_room(plan: Plan, lists: Lists, search: Search) -> bool:
    """For the hits of `N of` sites within one span. Once it lacks, the rest is only measured."""
    items, span = 1, plan.most[MODULE_START, MODULE_END]
    for site in range(len(plan.copies)):
        most, first = 0, search.begin[site]
        for hit in range(first, search.stop[site] if plan.copies[site] > 1 else 0):
            while lists.start[first] + span < lists.start[hit]:
                first += 1
            most = max(most, hit + 1 - first)
        items += most
    if items > len(search.items) or items * plan.states > len(search.table):
        search.marks[NEEDED_ITEMS] = max(search.marks[NEEDED_ITEMS], items)
    return not search.marks[NEEDED_ITEMS]


@jit
def _open_windows(
    plan: Plan, stretch: Stretch, lists: Lists, search: Search, record: int, minus: int
) -> bool:
    level, room = 0, True
    for point in range(len(plan.most)):
        search.low[level, point], search.high[level, point] = -FAR, FAR
    # Other modes need the matches beside the stretch too, to tell which are minimal.
    if plan.mode == BEST_OF_RECORD:
        start, stop = (-stretch.stop, -stretch.start) if minus else (stretch.start, stretch.stop)
        room = narrow(plan.most, search, level, MODULE_START, start, stop - 1)
    for row in range(len(plan.downstream)):
        repressors = plan.downstream[row, 0]
        if plan.downstream[row, 1] == FAR and search.stop[repressors] > search.begin[repressors]:
            past_all = lists.start[search.stop[repressors] - 1] + 1
            room &= narrow(plan.most, search, level, MODULE_END, past_all, FAR)
    if room and plan.uses_tss:
        return pin(plan, lists, search, level, TSS_POINT, stretch.tss[record] * (1 - 2 * minus))
    return room


@jit
def _thin(plan: Plan, lists: Lists, search: Search) -> bool:
    """Drops hits that lack a partner in another site's list. Returns whether all have some."""
    for site in range(len(plan.copies)):
        for other in range(len(plan.copies)):
            if site != other and plan.copies[site] == 1 and plan.copies[other] == 1:
                _keep_partnered(plan, lists, search, site, other)
                if search.stop[site] == search.begin[site]:
                    return False
    return True


@jit
def _keep_partnered(plan: Plan, lists: Lists, search: Search, site: int, other: int) -> None:
    before = plan.most[start_point(other), start_point(site)]
    after = plan.most[start_point(site), start_point(other)]
    kept, near, stop = search.begin[site], search.begin[other], search.stop[other]
    for hit in range(search.begin[site], search.stop[site]):
        near = partner = first_from(lists.start, near, stop, lists.start[hit] - before)
        # Where there is no end to the window, looking for the right strand could take long.
        while partner < min(stop, near + 64) and not go_together(
            plan, lists, site, hit, other, partner
        ):
            partner += 1
        if partner < stop and lists.start[partner] <= lists.start[hit] + after:
            lists.start[kept], lists.end[kept] = lists.start[hit], lists.end[hit]
            lists.minus[kept], lists.hit[kept] = lists.minus[hit], lists.hit[hit]
            lists.score[kept] = lists.score[hit]
            kept += 1
    search.stop[site] = kept


@jit
def _match_record(plan: Plan, lists: Lists, search: Search, found: Matches) -> None:
    """From the right, a match is minimal exactly if it ends before the last minimal one does."""
    for site in range(len(plan.copies)):
        set_ceilings(plan, lists, search, site)
        search.opener[site] = search.stop[site]
    search.best[0], search.marks[BEST_END], search.marks[END_LIMIT] = -np.inf, FAR, FAR
    while search.marks[COUNT] < search.marks[ROOM]:
        start = _next_start(plan, lists, search)
        if start == -FAR or start < search.low[0, MODULE_START]:
            break
        if start > search.high[0, MODULE_START] or not clear_upstream(plan, lists, search, start):
            continue
        for site in range(len(plan.copies)):
            hit = search.opener[site]
            while hit < search.stop[site] and lists.start[hit] == start:
                search_from(plan, lists, search, site, hit, found)
                hit += 1
        if plan.mode == MINIMAL_SPANS and search.marks[BEST_END] < FAR:
            search.marks[COUNT] += 1
            search.marks[END_LIMIT], search.marks[BEST_END] = search.marks[BEST_END] - 1, FAR
    if plan.mode == BEST_OF_RECORD and search.marks[BEST_END] < FAR:
        search.marks[COUNT] += 1


@jit
def _next_start(plan: Plan, lists: Lists, search: Search) -> int:
    """Steps each site's `opener` back to its first hit from the next start to the left on."""
    start = -FAR
    for site in range(len(plan.copies)):
        if search.opener[site] > search.begin[site]:
            start = max(start, lists.start[search.opener[site] - 1])
    for site in range(len(plan.copies)):
        while (
            search.opener[site] > search.begin[site]
            and lists.start[search.opener[site] - 1] == start
        ):
            search.opener[site] -= 1
    return start
