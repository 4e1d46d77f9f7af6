"""Each record's best score under many drafts at once.

Under rules, sites are placed by branch and bound over their best hits. Hits that only have to avoid
each other are taken greedily. So a score can fall short of the real matcher's, but never exceed it.
"""

import math

import numpy as np

from crmlang.arrays import Floats, Ints
from crmlang.learn.crm.layout import (
    COPIES,
    EITHER,
    END,
    FAR,
    FIRST,
    FIRST_RULE,
    FIRST_SITE,
    HITS,
    MODULE,
    OVERLAPS,
    OWNER,
    PLACE,
    RULES,
    SECOND,
    SIDE,
    SITES,
    SPAN,
    START,
    Batch,
    Places,
    Work,
)
from crmlang.learn.crm.rule_kernels import holds, list_hits, next_hit, open_site, span_module
from crmlang.native.jit import jit

_MOST_STEPS = 4096  # for one record: repeats can offer millions of equal choices
_LISTED = 18  # hits that a rule can choose from for a site, and two more for each that it needs


@jit
def _take(work: Work, site: int, copies: int, overlaps: int, left: int, right: int) -> float:
    """Fills the site from its present choice on, and returns its score."""
    listed, taken, extent = work.listed[site], work.taken, work.extent
    used, total = work.used[site], 0.0
    for rank in range(work.choice[site], work.length[site]):
        start, end = listed[rank, START], listed[rank, END]
        free = left <= start and end <= right
        for other in range(used if free else 0):
            if start < taken[other, END] and taken[other, START] < end:
                free = free and (overlaps >> taken[other, OWNER]) & 1 == 1
        if not free:
            continue
        if used == work.used[site]:
            work.choice[site] = rank + 1
            extent[site, START], extent[site, END] = start, end
            extent[site, SIDE] = listed[rank, SIDE]
        else:
            extent[site, START] = min(extent[site, START], start)
            extent[site, END] = max(extent[site, END], end)
            if extent[site, SIDE] != listed[rank, SIDE]:
                extent[site, SIDE] = 0
        taken[used, START], taken[used, END] = start, end
        taken[used, PLACE], taken[used, OWNER] = listed[rank, PLACE], site
        used += 1
        total += work.score[site, rank]
        if used == work.used[site + 1]:
            if copies > 1 and work.choice[site] > 1:
                work.choice[site] = work.length[site]
            return float(total)
    return -math.inf


@jit
def _place(
    places: Places,
    record: int,
    batch: Batch,
    draft: int,
    flip: int,
    left: int,
    right: int,
    work: Work,
    best: float,
) -> float:
    """The best score above `best` of a match between `left` and `right`, or else `best`."""
    head, rules, extent = batch.drafts[draft], batch.rules, work.extent
    last, site = head[SITES] - 1, 0
    work.choice[0] = 0
    for _ in range(_MOST_STEPS):
        if site < 0:
            break
        row, rank = head[FIRST_SITE] + site, work.choice[site]
        copies, rest = batch.sites[row, COPIES], work.total[site] + work.hope[site + 1]
        if rank + copies > work.length[site] or rest + copies * work.score[site, rank] <= best:
            site -= 1
            continue
        score = _take(work, site, copies, batch.sites[row, OVERLAPS], left, right)
        if rest + score <= best:
            site -= 1
            continue
        if site == last:
            span_module(extent, last + 1)
        fits = True
        for rule in range(head[FIRST_RULE], head[FIRST_RULE] + head[RULES]):
            first, second = rules[rule, FIRST], rules[rule, SECOND]
            due = last if first == MODULE or second == MODULE else max(first, second)
            if fits and due == site:
                fits = holds(places, record, flip, rules, rule, extent)
        if fits and site == last:
            best = work.total[site] + score
            for hit in range(head[HITS]):
                work.best[hit] = work.taken[hit, PLACE]
            work.best[-1] = flip
        elif fits:
            site += 1
            work.total[site], work.choice[site] = work.total[site - 1] + score, 0
    return best


@jit
def _greedy_score(
    places: Places, record: int, batch: Batch, draft: int, flip: int, work: Work, best: float
) -> float:
    """For a draft without rules or span: each site in turn takes its best free hits."""
    head, taken = batch.drafts[draft], work.taken
    used, total = 0, 0.0
    for site in range(head[SITES]):
        row, first = head[FIRST_SITE] + site, used
        open_site(places, record, batch, row, work)
        while used < first + batch.sites[row, COPIES]:
            hit = taken[np.uint64(used)]
            score = next_hit(places, batch, row, flip, work, hit)
            if score == -math.inf:
                return best
            free = True
            for index in range(used):
                other = taken[np.uint64(index)]
                free &= (hit[START] >= other[END]) | (other[START] >= hit[END])
            used, total = used + free, total + (score if free else 0.0)
    return max(best, total)


@jit
def _best_score(
    places: Places, record: int, batch: Batch, draft: int, flip: int, work: Work, best: float
) -> float:
    head = batch.drafts[draft]
    sites, span = head[SITES], head[SPAN]
    for site in range(sites):
        row = head[FIRST_SITE] + site
        copies = batch.sites[row, COPIES]
        if list_hits(places, record, batch, row, flip, _LISTED + 2 * copies, work, site) < copies:
            return best
        work.used[site + 1] = work.used[site] + copies
    work.hope[sites] = 0.0
    for done in range(sites):
        site = sites - 1 - done
        work.hope[site] = work.hope[site + 1]
        for rank in range(work.used[site + 1] - work.used[site]):
            work.hope[site] += work.score[site, rank]
    if span == FAR:
        return _place(places, record, batch, draft, flip, -FAR, FAR, work, best)
    # The span is tried from each strong hit, to its right and to its left.
    for site in range(sites):
        copies = work.used[site + 1] - work.used[site]
        others = work.hope[0] - work.score[site, copies - 1]
        for turn in range(2 * min(work.length[site], copies // 2 + 2)):
            if min(others + work.score[site, turn >> 1], work.hope[0]) <= best + 1e-6:
                break
            hit = work.listed[site, turn >> 1]
            left = hit[END] - span if turn & 1 else hit[START]
            best = _place(places, record, batch, draft, flip, left, left + span, work, best)
    return best


@jit
def best_scores(
    places: Places, records: Ints, batch: Batch, work: Work, scores: Floats, matches: Ints
) -> int:
    """Fills `scores` by draft and record and, if it has rows, `matches` for the last draft."""
    for index in range(len(records)):
        record = records[index]
        for draft in range(len(batch.drafts)):
            head, best = batch.drafts[draft], -math.inf
            plain = head[RULES] == 0 and head[SPAN] == FAR and len(matches) == 0
            for turn in range(1 + head[EITHER]):
                if plain:
                    best = _greedy_score(places, record, batch, draft, 1 - 2 * turn, work, best)
                else:
                    best = _best_score(places, record, batch, draft, 1 - 2 * turn, work, best)
            scores[draft, index] = best
        if len(matches):
            for hit in range(matches.shape[1] - 1):
                matches[index, hit] = work.best[hit]
            matches[index, -1] = work.best[-1]
    return 0


@jit
def count_scores(
    scores: Floats, labels: Ints, weights: Floats, counts: Floats, steps: Floats
) -> int:
    """Histograms by label, draft and bin. Bin 0 is for no match; the others span the scores."""
    bins = counts.shape[2]
    for draft in range(len(scores)):
        low, high = math.inf, -math.inf
        for score in scores[draft]:
            if score > -math.inf:
                low, high = min(low, score), max(high, score)
        steps[draft] = max(high - low, 1e-3) / (bins - 2)
        for index in range(len(labels)):
            score = scores[draft, index]
            place = int((score - low) / steps[draft] + 1.5) if score > -math.inf else 0
            counts[labels[index], draft, place] += weights[index]
    return 0
