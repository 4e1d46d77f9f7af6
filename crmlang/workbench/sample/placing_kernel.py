"""Places hits at random, under bounds on the differences of points."""

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.model.geometry import TSS_POINT
from crmlang.native.jit import jit
from crmlang.workbench.sample.layout import HIT, ORIGIN, POINT, SIGN, Steps


@jit
def place(
    steps: Steps, widths: Ints, order: Ints, lots: Floats, most: Floats, starts: Ints, fits: Flags
) -> int:
    """For each try, takes one choice of each step, then fixes the hits in the given order.

    `most` is kept closed, so any choice that it allows can be made. `starts` count from the TSS.
    """
    count, first_hit = len(steps.first_choice) - 1, len(most) - widths.shape[1]
    for attempt in range(len(fits)):
        for origin in range(len(most)):
            for point in range(len(most)):
                most[origin, point] = steps.known[origin, point]
        step = 0
        while step < count and _take(steps, step, widths[attempt], lots[attempt, step], most):
            step += 1
        fits[attempt] = step == count
        for hit in order[attempt, : len(most) * fits[attempt]]:
            point = first_hit + hit
            low, high = -most[point, TSS_POINT], most[TSS_POINT, point]
            offset = np.floor(low + lots[attempt, count + hit] * (high + 1 - low))
            starts[attempt, hit] = min(offset, high)
            _add(most, TSS_POINT, point, starts[attempt, hit])
            _add(most, point, TSS_POINT, -starts[attempt, hit])
    return 0


@jit
def _take(steps: Steps, step: int, widths: Ints, lot: float, most: Floats) -> bool:
    """Any choice that is allowed, with equal chances."""
    chosen, allowed = -1, 0
    for choice in range(steps.first_choice[step], steps.first_choice[step + 1]):
        if _allows(steps, 2 * choice, widths, most) and _allows(
            steps, 2 * choice + 1, widths, most
        ):
            # One lot serves them all: what is left of it is as random as it was.
            allowed += 1
            lot *= allowed
            chosen, lot = (
                choice if lot < 1 else chosen,
                lot if lot < 1 else (lot - 1) / (allowed - 1),
            )
    for bound in range(2 * chosen, 2 * chosen + 2 * (allowed > 0)):
        if not _allows(steps, bound, widths, most):
            return False
        row = steps.bounds[bound]
        _add(most, row[ORIGIN], row[POINT], steps.bases[bound] + row[SIGN] * widths[row[HIT]])
    return allowed > 0


@jit
def _allows(steps: Steps, bound: int, widths: Ints, most: Floats) -> bool:
    row = steps.bounds[bound]
    bases = steps.bases[bound] + row[SIGN] * widths[row[HIT]]
    return bool(bases + most[row[POINT], row[ORIGIN]] >= 0)


@jit
def _add(most: Floats, origin: int, point: int, bases: float) -> None:
    for row in range(len(most)):
        via = most[row, origin] + bases
        for column in range(len(most) if via < most[row, point] else 0):
            most[row, column] = min(most[row, column], via + most[point, column])
