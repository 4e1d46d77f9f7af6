"""Draws DNA from a Markov chain, around bases that are already planted."""

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Floats
from crmlang.native.jit import jit


@jit
def fill(
    codes: Bytes, lots: NDArray[np.float32], ladders: Floats, logs: Floats, planted: Floats
) -> int:
    """Replaces each code over 3, the last column aside. Sums the logs of the others by row.

    The tables have a row for each context, in the order of `Background.conditionals`.
    """
    longest = (len(logs) * 3 + 1) // 4  # how many contexts have the full length
    first = len(logs) - longest
    for row in range(len(codes)):
        context, total = np.int64(0), 0.0
        for at in range(codes.shape[1] - 1):
            base = np.int64(codes[row, at])
            if base > 3:
                lot, ladder = lots[row, at], ladders[context]
                base = np.int64(lot >= ladder[0]) + (lot >= ladder[1]) + (lot >= ladder[2])
                codes[row, at] = base
            else:
                total += logs[context, base]
            if context < first:
                context = 4 * context + 1 + base
            else:
                context = first + ((4 * (context - first) + base) & (longest - 1))
        planted[row] = total
    return 0
