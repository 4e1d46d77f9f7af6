"""Finds pairs of sites that keep to one distance."""

from typing import NamedTuple

import numpy as np

from crmlang.arrays import ranges
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.hmm import BlockHmm

LONGEST_GAP = 30
_FLOOR = 0.03
_WIDTHS = (1, 3, 5)  # of a range of gaps
_LEAST_EXCESS = 3.0  # standard deviations
_MOST = 8


class Pair(NamedTuple):
    """Motifs by index. A strand is 0 for +, 1 for -, and None for either."""

    first: int
    first_strand: int | None
    second: int
    second_strand: int | None
    shortest: int
    longest: int
    excess: float

    @property
    def mirrored(self) -> "Pair":
        """The same DNA, read on the other strand."""
        flipped = [None if s is None else 1 - s for s in (self.second_strand, self.first_strand)]
        return Pair(self.second, flipped[0], self.first, flipped[1], *self[4:])


def spaced_pairs(trainer: Trainer, hmm: BlockHmm) -> list[Pair]:
    """The pairs whose gaps stand out most from the other gaps of the same two motifs."""
    words, count = trainer.words(hmm, _FLOOR), len(trainer.motifs)
    start, motif, plus, minus = words.take(np.argsort(words.start, kind="stable"))
    end = start + np.array([each.width for each in trainer.motifs])[motif]
    records = trainer.sequences.records
    limit = np.minimum(end + LONGEST_GAP + 1, records.ends[records.index_at(start)])
    low, high = np.searchsorted(start, end), np.searchsorted(start, limit)
    left, right = np.repeat(np.arange(len(start)), high - low), ranges(low, high - low)
    shares = np.stack((plus, minus, plus + minus), axis=1)
    counts = np.zeros((count, count, LONGEST_GAP + 1, 3, 3))
    cells = motif[left], motif[right], start[right] - end[left]
    np.add.at(counts, cells, shares[left, :, None] * shares[right, None, :])

    found = []
    for first, second in np.ndindex(count, count):
        best = []
        for one, other in (0, 0), (0, 1), (1, 0), (1, 1), (2, 2):
            gaps = counts[first, second, :, one, other]
            for width in _WIDTHS:
                sums = np.convolve(gaps, np.ones(width), "valid")
                at = int(sums.argmax())
                expected = (gaps.sum() - sums[at]) * width / (len(gaps) - width)
                excess = (sums[at] - expected) / np.sqrt(expected + 0.5 + 0.1 * sums[at])
                strands = [None if strand == 2 else strand for strand in (one, other)]
                place = max(at, 2 * (width > 1)), at + width - 1
                best.append(Pair(first, strands[0], second, strands[1], *place, excess))
        found.append(max(best, key=lambda pair: pair.excess))
    found.sort(key=lambda pair: -pair.excess)
    return [pair for pair in found[:_MOST] if pair.excess >= _LEAST_EXCESS]
