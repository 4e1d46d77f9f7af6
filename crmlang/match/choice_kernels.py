"""Chooses among the matches that the searches in both orientations have stored."""

from crmlang.match.layout import BEST_OF_RECORD, EVERY_MATCH, FAR, Matches, Plan, Stretch
from crmlang.native.jit import jit


@jit
def choose(plan: Plan, stretch: Stretch, found: Matches, forward: int, count: int) -> int:
    """Lists in `found.chosen`, from right to left, the matches to report. Returns their number.

    The first `forward` matches were stored from right to left, and the mirrored ones after them
    from left to right.
    """
    for row in range(count):
        found.minus[row] = row >= forward
        if row >= forward:
            found.start[row], found.end[row] = -found.end[row], -found.start[row]
    plus, minus, kept, last = 0, count - 1, 0, FAR
    for _ in range(count):
        if plus == forward or (minus >= forward and _goes_first(plan, found, minus, plus)):
            row, minus = minus, minus - 1
        else:
            row, plus = plus, plus + 1
        mark = found.record[row] if plan.mode == BEST_OF_RECORD else found.end[row]
        if plan.mode == EVERY_MATCH or mark < last:
            last = mark
            if plan.mode == BEST_OF_RECORD or stretch.start <= found.start[row] < stretch.stop:
                _sort_sites(plan, found, row)
                found.chosen[kept] = row
                kept += 1
    return kept


@jit
def _goes_first(plan: Plan, found: Matches, row: int, other: int) -> bool:
    if plan.mode == BEST_OF_RECORD:
        lead = found.record[row] - found.record[other]
    else:
        lead = found.start[row] - found.start[other]
        lead = lead if lead else found.end[other] - found.end[row]
    return bool(lead > 0 or (lead == 0 and found.score[row] > found.score[other]))


@jit
def _sort_sites(plan: Plan, found: Matches, row: int) -> None:
    hits = found.hits[row * plan.first_column[-1] :]
    for site in range(len(plan.copies)):
        first = plan.first_column[site]
        for column in range(first + 1, plan.first_column[site + 1]):
            hit, at = hits[column], column
            while at > first and hits[at - 1] > hit:
                hits[at] = hits[at - 1]
                at -= 1
            hits[at] = hit
