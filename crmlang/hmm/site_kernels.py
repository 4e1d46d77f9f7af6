"""Works on words that may lie at places, in order of start."""

from crmlang.arrays import Flags, Floats, Ints
from crmlang.native.jit import jit


@jit
def cover(
    start: Ints, motif: Ints, share: Floats, widths: Ints, widest: int, own: Floats, total: Floats
) -> int:
    """Sums the shares of the words over each one's middle base: of its own motif, and of any."""
    first = 0
    for word in range(len(start)):
        while start[first] + widest <= start[word]:
            first += 1
        middle, other = start[word] + widths[motif[word]] // 2, first
        own[word] = total[word] = 0
        while other < len(start) and start[other] <= middle:
            if start[other] + widths[motif[other]] > middle:
                total[word] += share[other]
                own[word] += share[other] * (motif[other] == motif[word])
            other += 1
    return 0


@jit
def keep_apart(
    start: Ints, motif: Ints, widths: Ints, widest: int, order: Ints, any_motif: int, kept: Flags
) -> int:
    """Keeps each word of `order` that overlaps none kept before it, of its own motif or of any."""
    for word in order:
        other, free = word, True
        while other > 0 and start[other - 1] + widest > start[word]:
            other -= 1
        while other < len(start) and start[other] < start[word] + widths[motif[word]]:
            rival = kept[other] and (any_motif or motif[other] == motif[word])
            free &= not (rival and start[other] + widths[motif[other]] > start[word])
            other += 1
        kept[word] = free
    return 0
