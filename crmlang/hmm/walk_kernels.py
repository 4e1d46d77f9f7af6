"""Random walks through a flat model."""

from crmlang.arrays import Bytes, Floats, Ints
from crmlang.hmm.layout import Arcs
from crmlang.native.jit import jit

_HISTORY = 4**8


@jit
def fill_chances(arcs: Arcs, chances: Floats) -> int:
    """Row r becomes, up to a factor, each state's chance of ending after exactly r more bases."""
    states = len(arcs.first) - 1
    chances[0, states] = 0
    for state in range(states):
        chances[0, state] = 0
        for arc in range(arcs.first[state], arcs.first[state + 1]):
            chances[0, state] += arcs.share[arc] * (arcs.target[arc] == states)
    for left in range(1, len(chances)):
        chances[left, states], top = 0, 0.0
        for state in range(states):
            total = 0.0
            for arc in range(arcs.first[state], arcs.first[state + 1]):
                total += arcs.share[arc] * chances[left - 1, arcs.target[arc]]
            chances[left, state], top = total, max(top, total)
        for state in range(states if top else 0):
            chances[left, state] /= top
    return 0


@jit
def walk(
    arcs: Arcs, chances: Floats, length: int, lots: Floats, cursor: Ints, codes: Bytes, path: Ints
) -> int:
    """Goes on from the cursor: a state, the record's bases so far, and the last of them.

    A record ends with code 4. With a `length` of 0 it may have any. Returns 1 if a walk is stuck.
    """
    state, done, history, end = cursor[0], cursor[1], cursor[2], len(arcs.first) - 1
    for step in range(len(codes)):
        row, total, chosen = min(max(length - done - 1, 0), len(chances) - 1), 0.0, end
        if not length or done < length:
            for arc in range(arcs.first[state], arcs.first[state + 1]):
                total += arcs.share[arc] * chances[row, arcs.target[arc]]
            if not total:
                return 1
            lot = lots[step, 0] * total
            for arc in range(arcs.first[state], arcs.first[state + 1]):
                weight = arcs.share[arc] * chances[row, arcs.target[arc]]
                if weight and lot >= 0:
                    chosen, lot = arcs.target[arc], lot - weight
        if chosen == end:
            state = done = path[step] = 0
            codes[step] = 4
            continue
        contexts = 1 << 2 * min(arcs.order[chosen], done)
        row, base = arcs.first_row[chosen] + contexts // 3 + history % contexts, 0
        for letter in range(3):
            base += lots[step, 1] >= arcs.running[row, letter]
        state, done, history = chosen, done + 1, (4 * history + base) % _HISTORY
        codes[step], path[step] = base, state
    cursor[0], cursor[1], cursor[2] = state, done, history
    return 0
