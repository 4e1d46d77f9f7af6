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
    Bounds,
    Lists,
    Matches,
    Plan,
    Search,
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
def find_matches(plan: Plan, lists: Lists, bounds: Bounds, search: Search, found: Matches) -> int:
    """Returns how many matches were stored. If they fill `found`, there may be more."""
    search.marks[COUNT] = 0
    for index in range(len(search.begin)):
        search.next[index] = lists.first[index]
    for record in range(len(bounds.record_ends)):
        enough = True
        for index in range(len(search.begin)):
            begin = search.begin[index] = search.next[index]
            stop = first_from(
                lists.start, begin, lists.first[index + 1], bounds.record_ends[record]
            )
            search.stop[index] = search.next[index] = stop
            enough &= index >= len(plan.copies) or stop - begin >= plan.copies[index]
        if (
            enough
            and _open_windows(plan, lists, bounds, search, record)
            and _thin(plan, lists, search)
        ):
            _match_record(plan, lists, search, found)
    return int(search.marks[COUNT])


@jit
def _open_windows(plan: Plan, lists: Lists, bounds: Bounds, search: Search, record: int) -> bool:
    level = 0
    for point in range(len(plan.most)):
        search.low[level, point], search.high[level, point] = -FAR, FAR
    room = narrow(plan.most, search, level, MODULE_START, bounds.start, bounds.stop - 1)
    for row in range(len(plan.downstream)):
        repressors = plan.downstream[row, 0]
        if plan.downstream[row, 1] == FAR and search.stop[repressors] > search.begin[repressors]:
            past_all = lists.start[search.stop[repressors] - 1] + 1
            room &= narrow(plan.most, search, level, MODULE_END, past_all, FAR)
    if room and plan.uses_tss:
        return pin(plan, lists, search, level, TSS_POINT, bounds.tss[record])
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
    while search.marks[COUNT] < len(found.start):
        start = _next_start(lists, search)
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
def _next_start(lists: Lists, search: Search) -> int:
    """Steps each site's `opener` back to its first hit from the next start to the left on."""
    start = -FAR
    for site in range(len(search.opener)):
        if search.opener[site] > search.begin[site]:
            start = max(start, lists.start[search.opener[site] - 1])
    for site in range(len(search.opener)):
        while (
            search.opener[site] > search.begin[site]
            and lists.start[search.opener[site] - 1] == start
        ):
            search.opener[site] -= 1
    return start
