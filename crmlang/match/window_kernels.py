"""The windows in which a module's points can still lie, and look-ups in sorted hit lists."""

from crmlang.arrays import Ints
from crmlang.match.layout import FAR, Lists, Plan, Search
from crmlang.model.geometry import FIRST_SITE_POINT
from crmlang.native.jit import jit


@jit
def start_point(site: int) -> int:
    return FIRST_SITE_POINT + 2 * site


@jit
def first_from(starts: Ints, begin: int, stop: int, point: int) -> int:
    """The first hit of [begin, stop) that starts at or after a point, which is often near."""
    reach = 1
    while begin + reach < stop and starts[begin + reach] < point:
        begin += reach
        reach *= 2
    stop = min(stop, begin + reach)
    while begin < stop:
        middle = (begin + stop) >> 1
        if starts[middle] < point:
            begin = middle + 1
        else:
            stop = middle
    return begin


@jit
def earliest_end(lists: Lists, hit: int, stop: int) -> int:
    """The earliest end of this hit and those after it."""
    end = FAR
    while hit < stop and lists.start[hit] < end:
        end = min(end, lists.end[hit])
        hit += 1
    return end


@jit
def copy_level(plan: Plan, search: Search, source: int, target: int) -> None:
    for point in range(len(plan.most)):
        search.low[target, point] = search.low[source, point]
        search.high[target, point] = search.high[source, point]


@jit
def narrow(most: Ints, search: Search, level: int, point: int, least: int, greatest: int) -> bool:
    """Confines a point, and with it all others. Returns whether it has room left."""
    low, high = search.low[level], search.high[level]
    if least > low[point]:
        for other in range(len(most)):
            low[other] = max(low[other], least - most[other, point])
    if greatest < high[point]:
        for other in range(len(most)):
            high[other] = min(high[other], greatest + most[point, other])
    return bool(low[point] <= high[point])


@jit
def pin(plan: Plan, lists: Lists, search: Search, level: int, point: int, at: int) -> bool:
    """Fixes a point. A point that no repressor may part from it stays short of the nearest."""
    if not narrow(plan.most, search, level, point, at, at):
        return False
    for row in range(len(plan.barriers)):
        left, right, repressors = (
            plan.barriers[row, 0],
            plan.barriers[row, 1],
            plan.barriers[row, 2],
        )
        if point != left and point != right:
            continue
        begin, stop = search.begin[repressors], search.stop[repressors]
        hit = first_from(lists.start, begin, stop, at)
        if point == left:
            other, least, greatest = right, -FAR, earliest_end(lists, hit, stop) - 1
        else:
            while hit > begin and lists.end[hit - 1] > at:
                hit -= 1
            other, least, greatest = left, lists.start[hit - 1] + 1 if hit > begin else -FAR, FAR
        if not narrow(plan.most, search, level, other, least, greatest):
            return False
    return True


@jit
def clear_upstream(plan: Plan, lists: Lists, search: Search, start: int) -> bool:
    for row in range(len(plan.upstream)):
        repressors, nearest = plan.upstream[row, 0], start - plan.upstream[row, 1]
        begin, stop = search.begin[repressors], search.stop[repressors]
        hit = first_from(lists.start, begin, stop, nearest - plan.widest[repressors])
        while hit < stop and lists.start[hit] < start:
            if nearest <= lists.end[hit] <= start:
                return False
            hit += 1
    return True


@jit
def clear_downstream(plan: Plan, lists: Lists, search: Search, end: int) -> bool:
    for row in range(len(plan.downstream)):
        repressors, stop = plan.downstream[row, 0], search.stop[plan.downstream[row, 0]]
        hit = first_from(lists.start, search.begin[repressors], stop, end)
        if hit < stop and lists.start[hit] - end <= plan.downstream[row, 1]:
            return False
    return True


@jit
def go_together(plan: Plan, lists: Lists, site: int, hit: int, other_site: int, other: int) -> bool:
    """Whether two hits of different sites fit the lines on overlap and strand."""
    apart = lists.end[hit] <= lists.start[other] or lists.end[other] <= lists.start[hit]
    clash = -1 if lists.minus[hit] == lists.minus[other] else 1
    return bool(
        (apart or plan.may_overlap[site, other_site]) and plan.strands[site, other_site] != clash
    )
