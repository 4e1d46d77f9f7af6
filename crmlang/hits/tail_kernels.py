"""Adds up the chances of words' losses, a column at a time."""

import numpy as np

from crmlang.arrays import Floats
from crmlang.native.jit import jit


@jit
def add_columns(
    columns: Floats, composition: Floats, limit: float, most: int, losses: Floats, chances: Floats
) -> int:
    """Lists the losses up to `limit` in row 0, with their chances, and returns how many.

    Past `most`, each narrow band of them becomes one, at its mean. Row 1 is scratch.
    """
    count, losses[0, 0], chances[0, 0] = 1, 0.0, 1.0
    for column in range(len(columns)):
        kept = 0
        for base in range(4):
            loss, share = columns[column, base], composition[base]
            for old in range(count):
                at = np.uint64(kept)
                losses[1, at], chances[1, at] = loss + losses[0, old], share * chances[0, old]
                kept += losses[1, at] <= limit
        if kept > most:
            count = _pool(losses, chances, kept, most, most / limit)
            continue
        for count in range(kept):
            losses[0, count], chances[0, count] = losses[1, count], chances[1, count]
        count = kept
    return count


@jit
def _pool(losses: Floats, chances: Floats, count: int, most: int, bands_per_bit: float) -> int:
    for band in range(most + 1):
        losses[0, band] = chances[0, band] = 0.0
    for at in range(count):
        cell = np.uint64(losses[1, at] * bands_per_bit)
        losses[0, cell] += chances[1, at] * losses[1, at]
        chances[0, cell] += chances[1, at]
    used = 0
    for band in range(most + 1):
        chance, cell = chances[0, band], np.uint64(used)
        losses[0, cell], chances[0, cell] = losses[0, band] / chance, chance
        used += chance > 0
    return used


@jit
def steps_to_reach(steps: Floats, composition: Floats, p: float, chances: Floats) -> int:
    """For whole-numbered losses: the least total whose chance, with all lower ones', is over p.

    `chances` starts as zeros.
    """
    chances[0] = 1.0
    for column in range(len(steps)):
        for back in range(len(chances)):
            total, chance = len(chances) - 1 - back, 0.0
            for base in range(4):
                if steps[column, base] <= total:
                    chance += composition[base] * chances[np.uint64(total - steps[column, base])]
            chances[total] = chance
    total, reached = 0, chances[0]
    while reached <= p and total < len(chances):
        total += 1
        reached += chances[total] if total < len(chances) else 0.0
    return total
