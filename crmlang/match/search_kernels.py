"""The search from one hit that starts a module: depth first, cut short by windows and scores.

Windows are kept by level: 0 holds for the record, 1 for the start, and `step + 1` before a step.
"""

from crmlang.match.chain_kernels import best_between, best_unplaced_hits, set_inner_scores
from crmlang.match.layout import (
    BEST_END,
    BEST_OF_RECORD,
    COUNT,
    DONE,
    END_LIMIT,
    EVERY_MATCH,
    FAR,
    FIRST,
    INNER,
    LAST,
    MINIMAL_SPANS,
    ONLY,
    ROOM,
    UNPLACED,
    Lists,
    Matches,
    Plan,
    Search,
)
from crmlang.match.window_kernels import (
    clear_downstream,
    copy_level,
    earliest_end,
    first_from,
    go_together,
    narrow,
    pin,
    start_point,
)
from crmlang.model.geometry import MODULE_END, MODULE_START
from crmlang.native.jit import jit

_BETTER = 2.0**-35  # half a step of the grid that scores lie on
_HOPE_SCAN = 256  # in longer windows, the best hit of the whole rest of the record stands in
_LOWEST = -1e300  # any score, but not minus infinity


@jit
def search_from(
    plan: Plan, lists: Lists, search: Search, opener: int, hit: int, found: Matches
) -> None:
    level, start = 1, lists.start[hit]
    copy_level(plan, search, level - 1, level)
    search.first[opener] = search.placed[0] = hit
    single = plan.copies[opener] == 1
    if not (
        pin(plan, lists, search, level, MODULE_START, start)
        and pin(plan, lists, search, level, start_point(opener), start)
        and (not single or pin(plan, lists, search, level, start_point(opener) + 1, lists.end[hit]))
        and _survey(plan, lists, search, opener, level)
    ):
        return
    if search.bound[1] < _need(plan, search, level):
        return
    _prepare_chains(plan, lists, search, opener, level)
    for closer in range(len(plan.copies)):
        if search.high[level, start_point(closer) + 1] >= search.low[level, MODULE_END]:
            copy_level(plan, search, level, level + 1)
            if closer != opener or not single or _close(plan, lists, search, level + 1, hit):
                _descend(plan, lists, search, opener, closer, found)


@jit
def _survey(plan: Plan, lists: Lists, search: Search, opener: int, level: int) -> bool:
    """Moves each site's window up to its earliest hits, and notes the most that it can score."""
    low, high = search.low[level], search.high[level]
    if not narrow(plan.most, search, level, MODULE_END, -FAR, search.marks[END_LIMIT]):
        return False
    for site in range(len(plan.copies)):
        point, stop = start_point(site), search.stop[site]
        hit = search.first[site]
        if site != opener:
            hit = first_from(lists.start, search.opener[site], stop, low[point])
            if hit == stop or not narrow(plan.most, search, level, point, lists.start[hit], FAR):
                return False
        search.near[site] = hit
        end = earliest_end(lists, hit, stop)
        for _ in range(plan.copies[site] - 1):
            if end <= high[point + 1]:
                hit = first_from(lists.start, hit, stop, end)
                end = earliest_end(lists, hit, stop)
        if end == FAR or not narrow(plan.most, search, level, point + 1, end, FAR):
            return False
    search.bound[1] = 0.0
    for site in range(len(plan.copies)):
        hit = search.near[site]
        stop = first_from(lists.start, hit, search.stop[site], high[start_point(site)] + 1)
        hope = search.ceiling[hit]
        if site != opener and stop - hit > _HOPE_SCAN:
            hope = search.ceiling_on[hit]
        elif site != opener:
            for other in range(hit, stop):
                hope = max(hope, search.ceiling[other])
        search.hope[site] = hope
        search.bound[1] += hope
    return True


@jit
def _need(plan: Plan, search: Search, level: int) -> float:
    """The score that makes a match worth having."""
    no_shorter = search.low[level, MODULE_END] >= search.marks[BEST_END]
    if plan.mode == BEST_OF_RECORD or (plan.mode == MINIMAL_SPANS and no_shorter):
        return float(max(search.best[0] + _BETTER, _LOWEST))
    return max(plan.min_score, _LOWEST)


@jit
def _prepare_chains(plan: Plan, lists: Lists, search: Search, site: int, level: int) -> None:
    if plan.copies[site] > 2:
        last_start = min(search.high[level, start_point(site) + 1], search.marks[END_LIMIT])
        set_inner_scores(plan, lists, search, site, last_start)


@jit
def _close(plan: Plan, lists: Lists, search: Search, level: int, hit: int) -> bool:
    end = lists.end[hit]
    pinned = pin(plan, lists, search, level, MODULE_END, end)
    return pinned and clear_downstream(plan, lists, search, end)


@jit
def _descend(
    plan: Plan, lists: Lists, search: Search, opener: int, closer: int, found: Matches
) -> None:
    for site in range(len(plan.copies)):
        search.first[site] = search.last[site] = UNPLACED
    search.first[opener] = search.placed[0]
    if plan.copies[opener] == 1:
        search.last[opener] = search.placed[0]
    step, fresh = 1, True
    while step and search.marks[COUNT] < search.marks[ROOM]:
        if plan.step_role[opener, closer, step] == DONE:
            _keep(plan, lists, search, opener, closer, step, found)
            fresh = False
        else:
            fresh = _advance(plan, lists, search, opener, closer, step, fresh)
        step += 1 if fresh else -1


@jit
def _advance(
    plan: Plan, lists: Lists, search: Search, opener: int, closer: int, step: int, fresh: bool
) -> bool:
    """Places this step's next hit that fits. Returns whether there was one."""
    site, role = plan.step_site[opener, closer, step], plan.step_role[opener, closer, step]
    level, point, stop = step + 1, start_point(site), search.stop[site]
    low, high = search.low[level], search.high[level]
    closes = site == closer and (role == ONLY or role == LAST)
    first_inner = role == INNER and (
        plan.step_role[opener, closer, step - 1] != INNER
        or plan.step_site[opener, closer, step - 1] != site
    )
    previous = search.first[site] if role == LAST or first_inner else search.placed[step - 1]
    if low[MODULE_END] > search.marks[END_LIMIT]:
        return False

    earliest, latest = low[point], high[point]
    if role == LAST or role == INNER:
        earliest = earliest if previous == UNPLACED else lists.end[previous]
        latest = lists.start[search.last[site]] if role == INNER else high[point + 1]
    if role == ONLY or role == LAST:
        end = max(low[point + 1], low[MODULE_END]) if closes else low[point + 1]
        earliest = max(earliest, end - plan.widest[site])
    latest = min(latest, search.marks[END_LIMIT] - 1)
    begin = search.placed[step] + 1
    if fresh:
        begin = first_from(lists.start, search.near[site], stop, earliest)

    need = _need(plan, search, level)
    for hit in range(begin, stop):
        if lists.start[hit] > latest:
            break
        bound = search.bound[step]
        if role == ONLY or role == FIRST:
            if bound - search.hope[site] + search.ceiling_on[hit] < need:
                break
            bound += search.ceiling[hit] - search.hope[site]
        elif role == LAST and previous != UNPLACED:
            inner = search.inner[hit] if plan.copies[site] > 2 else 0.0
            bound += lists.score[previous] + inner + lists.score[hit] - search.ceiling[previous]
        if bound < need or not _fits_placed(plan, lists, search, opener, closer, step, hit):
            continue
        copy_level(plan, search, level, level + 1)
        if role == ONLY or role == FIRST:
            search.first[site] = hit
            # Where two sites start or end the module together, the first of them counts.
            if site < opener and lists.start[hit] == low[MODULE_START]:
                continue
            if not pin(plan, lists, search, level + 1, point, lists.start[hit]):
                continue
        if role == ONLY or role == LAST:
            search.last[site] = hit
            if lists.end[hit] > search.marks[END_LIMIT]:
                continue
            if not pin(plan, lists, search, level + 1, point + 1, lists.end[hit]):
                continue
        if closes and not _close(plan, lists, search, level + 1, hit):
            continue
        search.placed[step] = hit
        if role == INNER:
            bound = _bound_of_listing(plan, lists, search, opener, closer, step)
        if bound >= _need(plan, search, level + 1):
            search.bound[step + 1] = bound
            if role == FIRST:
                _prepare_chains(plan, lists, search, site, level + 1)
            return True
    return False


@jit
def _fits_placed(
    plan: Plan, lists: Lists, search: Search, opener: int, closer: int, step: int, hit: int
) -> bool:
    sites = plan.step_site[opener, closer]
    site = sites[step]
    for earlier in range(step):
        other = search.placed[earlier]
        if sites[earlier] != site:
            if not go_together(plan, lists, site, hit, sites[earlier], other):
                return False
        elif (lists.start[other] < lists.end[hit] and lists.start[hit] < lists.end[other]) or (
            plan.one_strand[site] and lists.minus[hit] != lists.minus[other]
        ):
            return False
    return True


@jit
def _bound_of_listing(
    plan: Plan, lists: Lists, search: Search, opener: int, closer: int, step: int
) -> float:
    """While inner hits are listed one by one: the score so far plus the best that is to come."""
    sites, total = plan.step_site[opener, closer], 0.0
    for site in range(len(plan.copies)):
        previous, wanted = search.first[site], plan.copies[site]
        for earlier in range(step + 1):
            if sites[earlier] == site:
                total += lists.score[search.placed[earlier]]
                wanted -= 1
                if search.placed[earlier] != search.last[site]:
                    previous = search.placed[earlier]
        if wanted:
            total += best_between(plan, lists, search, site, previous, wanted)
    return total


@jit
def _keep(
    plan: Plan, lists: Lists, search: Search, opener: int, closer: int, steps: int, found: Matches
) -> None:
    """Completes the placed hits, and takes them as the match in hand if they make a better one."""
    sites, index = plan.step_site[opener, closer], search.marks[COUNT]
    start, end = lists.start[search.first[opener]], lists.end[search.last[closer]]
    row, total = found.hits[index * plan.first_column[-1] :], 0.0
    for site in range(len(plan.copies)):
        search.wanted[site], last = plan.copies[site], search.last[site]
        if site < closer and last != UNPLACED and lists.end[last] == end:
            return
    for step in range(steps):
        total += lists.score[search.placed[step]]
        search.wanted[sites[step]] -= 1
    need = _need(plan, search, steps + 1)
    if steps < plan.first_column[-1]:
        total += best_unplaced_hits(plan, lists, search, start, end, need - total, row)
    if total < need or end > search.marks[END_LIMIT]:
        return
    for step in range(steps):
        site = sites[step]
        row[plan.first_column[site] + search.wanted[site]] = lists.hit[search.placed[step]]
        search.wanted[site] += 1
    found.start[index], found.end[index] = start, end
    found.score[index] = search.best[0] = total
    search.marks[BEST_END] = end
    if plan.mode == EVERY_MATCH:
        search.marks[COUNT] += 1
    elif plan.mode == MINIMAL_SPANS:
        search.marks[END_LIMIT] = end
