"""Builds the kernel's tables from motifs. Kernels take them as data, so no spec is compiled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Bytes, Floats, running_starts
from crmlang.hits.layout import GROUP, MAX_GROUPS, OUT_OF_REACH, SLOTS, Filter, Lanes, Tails
from crmlang.hits.scoring import Scoring
from crmlang.hits.tails import coarse_tail, losses_of
from crmlang.model.motif import SCORE_TOLERANCE, Pattern

# Scoring one candidate costs as much as this many table look-ups.
_CANDIDATE_COST = 150
_RATE_BINS = 64
_WORDS = np.indices((4,) * GROUP).reshape(GROUP, -1)  # by column, each word's base there
_REVERSE_COMPLEMENTS = 4 ** np.arange(GROUP) @ (3 - _WORDS)


def build_lanes(scorings: Sequence[Scoring], gains: Floats, order: int) -> Lanes:
    def both_strands(columns: list[Floats], other_letter: float) -> Floats:
        lanes = np.concatenate([lane for rows in columns for lane in (rows, rows[::-1, ::-1])])
        return np.column_stack((lanes, np.full(len(lanes), other_letter))).ravel()

    mismatches = [scoring.motif.mismatches for scoring in scorings]
    return Lanes(
        first_column=running_starts(np.repeat([s.motif.width for s in scorings], 2)),
        weights=both_strands([s.weights for s in scorings], -np.inf),
        misfits=both_strands([_misfits(s) for s in scorings], 1).astype(np.uint8),
        threshold=np.repeat([s.threshold - SCORE_TOLERANCE for s in scorings], 2),
        max_misfits=np.repeat([-1 if most is None else most for most in mismatches], 2),
        in_context=np.repeat([int(s.in_context) for s in scorings], 2),
        gains=_by_word(gains, order),
        order=order,
    )


def build_filter(scorings: Sequence[Scoring], gains: Floats, order: int) -> Filter:
    bounds = _gain_bounds(gains, order)
    affordable = 1 / (_CANDIDATE_COST * min(2 * GROUP * len(scorings), SLOTS))
    sieves = [
        _Sieve.of(motif, scoring, padding, bounds).trimmed(scoring, affordable)
        for motif, scoring in enumerate(scorings)
        for padding in range(GROUP)
    ]
    sieves.sort(key=lambda sieve: -sieve.groups)
    banks = [sieves[at : at + SLOTS // 2] for at in range(0, len(sieves), SLOTS // 2)]
    first_group = running_starts(np.array([bank[0].groups for bank in banks]))
    tables = _aligned(np.full(first_group[-1] * 4**GROUP * SLOTS, OUT_OF_REACH, np.uint8))
    tables = tables.reshape(-1, 4**GROUP, SLOTS)
    lane, skip = np.zeros((2, len(banks), SLOTS), np.int64)
    for index, bank in enumerate(banks):
        table = tables[first_group[index] : first_group[index + 1]]
        for slot, sieve in zip(range(0, SLOTS, 2), bank, strict=False):
            losses, first, after = sieve.window(len(table))
            table[:, :, slot : slot + 2] = 0
            table[: len(losses), :, slot] = losses
            table[: len(losses), :, slot + 1] = losses[::-1, _REVERSE_COMPLEMENTS]
            lane[index, slot : slot + 2] = 2 * sieve.motif, 2 * sieve.motif + 1
            skip[index, slot : slot + 2] = first, after
    return Filter(tables, first_group, lane, skip, int(skip.max()))


def build_tails(scorings: Sequence[Scoring]) -> Tails:
    tails = [scoring.tail for scoring in scorings]
    first = running_starts(np.array([len(tail.p) for tail in tails]))
    losses = [tail.scores[0] - tail.scores for tail in tails]
    bands_per_bit = np.array([len(loss) / (loss[-1] or 1.0) for loss in losses])
    guides = [
        start + np.maximum(np.searchsorted(loss * scale, np.arange(len(loss))) - 1, 0)
        for start, loss, scale in zip(first, losses, bands_per_bit, strict=False)
    ]
    scores = np.concatenate([tail.scores for tail in tails]) + SCORE_TOLERANCE
    p = np.concatenate([tail.p for tail in tails])
    return Tails(first, bands_per_bit, np.concatenate(guides), scores, p)


def _by_word(gains: Floats, order: int) -> Floats:
    words = np.concatenate([np.arange(4**size, 2 * 4**size) for size in range(1, order + 2)])
    return np.bincount(words, gains.ravel()).astype(float)


def _aligned(values: Bytes) -> Bytes:
    """A copy in which no table row straddles two cache lines."""
    room = np.empty(len(values) + SLOTS, np.uint8)
    copy = room[-room.ctypes.data % SLOTS :][: len(values)]
    copy[:] = values
    return copy


def _misfits(scoring: Scoring) -> Floats:
    profile = scoring.motif.profile
    if isinstance(profile, Pattern):
        return 1 - np.array(profile.allowed, np.float64)
    return np.zeros_like(scoring.weights)


def _gain_bounds(gains: Floats, order: int) -> Floats:
    """By column of a group and word: the most that context can add, given the group's bases."""
    bounds = np.empty(_WORDS.shape)
    for column in range(GROUP):
        known = min(column, order)
        best = np.full((4**known, 4), -np.inf)
        for length in range(order + 1):
            rows = gains[(4**length - 1) // 3 :][: 4**length]
            if length >= known:
                best = np.maximum(best, rows.reshape(-1, 4**known, 4).max(axis=0))
        context = np.arange(4**GROUP) // 4 ** (GROUP - column) % 4**known
        bounds[column] = best[context, _WORDS[column]]
    return bounds


class _Sieve(NamedTuple):
    """A motif's losses by group and word, when `padding` bases of the first word precede it.

    Losses are rounded down, on a scale where a hit loses less than `OUT_OF_REACH` in all.
    The filter uses `groups` of them, from group `first` on.
    """

    motif: int
    width: int
    padding: int
    losses: Bytes
    first: int
    groups: int

    @classmethod
    def of(cls, motif: int, scoring: Scoring, padding: int, gain_bounds: Floats) -> "_Sieve":
        width, mismatches = scoring.motif.width, scoring.motif.mismatches
        weights = scoring.weights if mismatches is None else -_misfits(scoring)
        threshold = scoring.threshold if mismatches is None else -mismatches
        column = np.arange(padding, padding + width) % GROUP
        cells = np.take_along_axis(weights, _WORDS[column], axis=1)
        if scoring.in_context:
            gains, first_base = gain_bounds[column], gain_bounds[0, :: 4 ** (GROUP - 1)]
            if padding:  # the bases before the motif may be other letters, so they tell nothing
                gains[: GROUP - padding] = first_base[_WORDS[column[: GROUP - padding]]]
            cells += gains
        totals = np.add.reduceat(cells, np.maximum(np.arange(-padding, width, GROUP), 0))
        slack = max(totals.max(axis=1).sum() - threshold, 0) + 2 * SCORE_TOLERANCE
        losses = np.minimum(losses_of(totals) * ((OUT_OF_REACH - 1) / slack), OUT_OF_REACH)
        return cls(motif, width, padding, losses.astype(np.uint8), 0, len(losses))

    def trimmed(self, scoring: Scoring, affordable: float) -> "_Sieve":
        """Drops the weaker end group while that lets few enough more candidates through."""
        chances = scoring.composition[_WORDS].prod(axis=0)
        strength = self.losses @ chances
        first, stop = 0, self.groups
        while stop - first > 1:
            fewer = (first + 1, stop) if strength[first] < strength[stop - 1] else (first, stop - 1)
            if stop - first <= MAX_GROUPS:
                steps = self.losses[slice(*fewer)] // (256 // _RATE_BINS)
                passing = coarse_tail(steps, chances, _RATE_BINS - 1)[-1]
                if passing - scoring.hit_rate > affordable:
                    break
            first, stop = fewer
        return self._replace(first=first, groups=stop - first)

    def window(self, groups: int) -> tuple[Bytes, int, int]:
        """The losses of up to this many groups, and the motif's columns before and after them."""
        first = max(min(self.first, len(self.losses) - groups), 0)
        losses = self.losses[first : first + groups]
        before = GROUP * first - self.padding
        return losses, before, self.width - before - GROUP * len(losses)
