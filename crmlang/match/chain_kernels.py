"""Chooses the hits of `N of` sites, by weighted interval scheduling with exact counts."""

import numpy as np

from crmlang.arrays import Ints
from crmlang.match.layout import UNPLACED, Lists, Plan, Search
from crmlang.match.window_kernels import first_from, go_together
from crmlang.native.jit import jit


@jit
def set_ceilings(plan: Plan, lists: Lists, search: Search, site: int) -> None:
    """For each hit, the most that its site can score from it on, all other lines aside."""
    begin, stop = search.begin[site], search.stop[site]
    for count in range(plan.copies[site]):
        for hit in range(begin, stop):
            rest = 0.0
            if count:
                after = first_from(lists.start, hit, stop, lists.end[hit])
                rest = search.ceiling_on[after] if after < stop else -np.inf
            search.ceiling[hit] = lists.score[hit] + rest
        highest = -np.inf
        for hit in range(stop - 1, begin - 1, -1):
            highest = max(highest, search.ceiling[hit])
            search.ceiling_on[hit] = highest


@jit
def set_inner_scores(plan: Plan, lists: Lists, search: Search, site: int, last_start: int) -> None:
    """Sets `inner` for each hit up to `last_start` that could end a site whose first is placed."""
    wanted = plan.copies[site] - 2
    for item in range(_chain(plan, lists, search, site, search.first[site], last_start, wanted)):
        search.inner[search.items[item]] = search.table[item * (wanted + 1) + wanted]


@jit
def best_between(
    plan: Plan, lists: Lists, search: Search, site: int, after: int, wanted: int
) -> float:
    """The best total of `wanted` hits between hit `after` and the site's last."""
    count = _chain(plan, lists, search, site, after, lists.start[search.last[site]], wanted)
    return float(search.table[(count - 1) * (wanted + 1) + wanted]) if count else -np.inf


@jit
def _chain(
    plan: Plan, lists: Lists, search: Search, site: int, after: int, last_start: int, wanted: int
) -> int:
    """Fills the table for one site's hits after a hit, other sites aside. Returns their number."""
    count = 0
    hit = first_from(lists.start, after, search.stop[site], lists.end[after])
    while hit < search.stop[site] and lists.start[hit] <= last_start:
        if not plan.one_strand[site] or lists.minus[hit] == lists.minus[after]:
            search.items[count], search.item_site[count] = hit, site
            count += 1
        hit += 1
    search.wanted[site], search.stride[site] = wanted, 1
    _fill(lists, search, count, wanted + 1)
    return count


@jit
def best_unplaced_hits(
    plan: Plan, lists: Lists, search: Search, start: int, end: int, need: float, row: Ints
) -> float:
    """The best total of all hits still `wanted` in a span. If it is enough, they go into `row`."""
    count, states = 0, 1
    for site in range(len(plan.copies)):
        if search.wanted[site]:
            search.stride[site] = states
            states *= search.wanted[site] + 1
            count = _add_items(plan, lists, search, site, start, end, count)
    _fill(lists, search, count, states)
    item, state = count, states - 1
    total = float(search.table[item * states + state])
    if total == -np.inf or total < need:
        return -np.inf
    target, place = total, count
    while state:
        item -= 1
        site, hit = search.item_site[item], search.items[item]
        stride = search.stride[site]
        chosen = state // stride % (search.wanted[site] + 1)
        if chosen and search.follower[item] <= place:
            before = search.table[item * states + state - stride]
            if before + lists.score[hit] == target:  # exact, because scores are on a grid
                row[plan.first_column[site] + chosen - 1] = lists.hit[hit]
                target, place, state = before, item, state - stride
    return total


@jit
def _add_items(
    plan: Plan, lists: Lists, search: Search, site: int, start: int, end: int, count: int
) -> int:
    """Merges in a site's hits inside its ends, or else the module's, that fit all placed."""
    first, last, stop = search.first[site], search.last[site], search.stop[site]
    start = start if first == UNPLACED else lists.end[first]
    end = end if last == UNPLACED else lists.start[last]
    for hit in range(first_from(lists.start, search.near[site], stop, start), stop):
        if lists.start[hit] >= end:
            break
        fits = lists.end[hit] <= end
        for other in range(len(plan.copies)):
            if fits and other != site and search.first[other] != UNPLACED:
                fits = go_together(plan, lists, site, hit, other, search.first[other])
            if fits and other != site and search.last[other] != UNPLACED:
                fits = go_together(plan, lists, site, hit, other, search.last[other])
        if fits:
            at = count
            while at and lists.start[search.items[at - 1]] > lists.start[hit]:
                search.items[at], search.item_site[at] = (
                    search.items[at - 1],
                    search.item_site[at - 1],
                )
                at -= 1
            search.items[at], search.item_site[at] = hit, site
            count += 1
    return count


@jit
def _fill(lists: Lists, search: Search, count: int, states: int) -> None:
    """Row i, state s: the best total of the counts that s spells, from items before item i."""
    table = search.table
    for cell in range((count + 1) * states):
        table[cell] = -np.inf
    table[0] = 0.0
    for item in range(count):
        hit, site = search.items[item], search.item_site[item]
        follower = item + 1
        while follower < count and lists.start[search.items[follower]] < lists.end[hit]:
            follower += 1
        search.follower[item] = follower
        here, skipped = table[item * states :], table[(item + 1) * states :]
        for state in range(states):
            skipped[state] = max(skipped[state], here[state])
        stride, score = search.stride[site], lists.score[hit]
        run, block = stride * search.wanted[site], 0
        while block < states:
            fewer, taken = here[block:], table[follower * states + block + stride :]
            for state in range(run):
                taken[state] = max(taken[state], fewer[state] + score)
            block += run + stride
