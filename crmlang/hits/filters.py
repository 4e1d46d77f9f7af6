"""Builds the tables of the vector filter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Bytes, Floats, Ints, aligned, groups, portions, ranges, running_starts
from crmlang.hits.layout import GROUP, MAX_GROUPS, OUT_OF_REACH, SLOTS, Filter
from crmlang.hits.scoring import Scoring
from crmlang.hits.tails import losses_of
from crmlang.model.motif import SCORE_TOLERANCE

# Scoring one candidate costs as much as this many table look-ups.
_CANDIDATE_COST = 150
_RATE_BINS = 64
_COLUMNS_AT_ONCE = 1000
_BANK = SLOTS // 2  # sieves, each with a slot for either strand
_WORDS = np.indices((4,) * GROUP).reshape(GROUP, -1)  # by column, each word's base there
_REVERSE_COMPLEMENTS = 4 ** np.arange(GROUP) @ (3 - _WORDS)


class _Sieves(NamedTuple):
    """A sieve is a motif when `padding` bases of the first word precede it.

    It has `length` rows of losses, by word. They are rounded down, on a scale where a hit loses
    less than `OUT_OF_REACH` in all. The filter needs `needed` of them, from its `first` on.
    """

    motif: Ints
    width: Ints
    padding: Ints
    length: Ints
    first: Ints
    needed: Ints
    losses: Bytes


def build_filter(scorings: Sequence[Scoring], gains: Floats, order: int) -> Filter:
    bounds, widths = _gain_bounds(gains, order), np.array([s.motif.width for s in scorings])
    affordable = 1 / (_CANDIDATE_COST * min(2 * GROUP * len(scorings), SLOTS))
    parts = [
        _sieves(scorings, alike[part], bounds, affordable)
        for alike in filter(len, groups(widths, widths.max() + 1))
        for part in portions(widths[alike], _COLUMNS_AT_ONCE)
    ]
    return _in_banks(_Sieves(*map(np.concatenate, zip(*parts, strict=True))))


def _in_banks(sieves: _Sieves) -> Filter:
    """Those that need most rows share banks. Where its bank has more, a sieve uses more."""
    order = np.lexsort((sieves.padding, sieves.motif, -sieves.needed))
    sizes = sieves.needed[order[::_BANK]]
    first_group, bank, slot = running_starts(sizes), *np.divmod(np.arange(len(order)), _BANK)
    used = np.minimum(sieves.length[order], sizes[bank])
    first = np.minimum(sieves.first[order], sieves.length[order] - used)
    before = GROUP * first - sieves.padding[order]

    tables = aligned(first_group[-1] * 4**GROUP * SLOTS).reshape(-1, 4**GROUP, _BANK, 2)
    tables[:] = 0
    tables[first_group[-2] :, :, slot[-1] + 1 :] = OUT_OF_REACH
    sieve, group = np.repeat(np.arange(len(order)), used), ranges(0 * used, used)
    rows = sieves.losses[(running_starts(sieves.length)[order] + first)[sieve] + group]
    opening, own = first_group[bank[sieve]], slot[sieve]
    tables[opening + group, :, own, 0] = rows
    tables[opening + used[sieve] - 1 - group, :, own, 1] = rows.take(_REVERSE_COMPLEMENTS, axis=1)

    lane, skip = np.zeros((2, len(sizes), _BANK, 2), np.int64)
    lane[bank, slot] = 2 * sieves.motif[order, None] + np.arange(2)
    skip[bank, slot] = np.column_stack((before, sieves.width[order] - before - GROUP * used))
    by_slot = (cells.reshape(-1, SLOTS) for cells in (lane, skip))
    return Filter(tables.reshape(-1, 4**GROUP, SLOTS), first_group, *by_slot, int(skip.max()))  # type: ignore[arg-type, call-arg]


def _sieves(
    scorings: Sequence[Scoring], motifs: Ints, bounds: Floats, affordable: float
) -> _Sieves:
    """Of motifs of one width."""
    chosen = [scorings[motif] for motif in motifs.tolist()]
    width, padding = chosen[0].motif.width, np.tile(np.arange(GROUP), len(chosen))
    losses, length = _losses(chosen, bounds), (padding + width - 1) // GROUP + 1
    most = np.repeat([scoring.hit_rate for scoring in chosen], GROUP) + affordable
    first, stop = _trimmed(losses, length, chosen[0].composition[_WORDS].prod(axis=0), most)
    rows = losses[np.arange(losses.shape[1]) < length[:, None]]
    widths = np.full(len(padding), width)
    return _Sieves(motifs.repeat(GROUP), widths, padding, length, first, stop - first, rows)


def _losses(scorings: Sequence[Scoring], gain_bounds: Floats) -> Bytes:
    """By sieve, group and word. Groups past a sieve's last lose nothing."""
    width, count = scorings[0].motif.width, len(scorings)
    length = (width + GROUP - 2) // GROUP + 1
    weights, thresholds = zip(*map(_deciding, scorings), strict=True)
    columns = np.zeros((count, GROUP, length * GROUP, 4))
    gains = np.zeros((GROUP, length * GROUP, 4**GROUP))
    first_base = gain_bounds[0, :: 4 ** (GROUP - 1)][_WORDS]
    for padding in range(GROUP):
        own = np.arange(padding, padding + width)
        columns[:, padding, own], gains[padding, own] = weights, gain_bounds[own % GROUP]
        if padding:  # the bases before the motif may be other letters, so they tell nothing
            gains[padding, own[own < GROUP]] = first_base[own[own < GROUP]]
    totals = np.zeros((count, GROUP, length, 1))
    for offset in reversed(range(GROUP)):
        totals = columns[:, :, offset::GROUP, :, None] + totals[..., None, :]
        totals = totals.reshape(count, GROUP, length, -1)
    in_context = np.array([scoring.in_context for scoring in scorings])
    totals[in_context] += gains.reshape(GROUP, length, GROUP, -1).sum(axis=2)
    slack = np.maximum(totals.max(axis=3).sum(axis=2) - np.array(thresholds)[:, None], 0)
    losses = losses_of(totals)
    losses *= ((OUT_OF_REACH - 1) / (slack + 2 * SCORE_TOLERANCE))[..., None, None]
    return np.minimum(losses, OUT_OF_REACH).astype(np.uint8).reshape(-1, length, 4**GROUP)


def _deciding(scoring: Scoring) -> tuple[Floats, float]:
    """The weights whose sum makes a hit, and the least that it may be."""
    mismatches = scoring.motif.mismatches
    if mismatches is None:
        return scoring.weights, scoring.threshold
    return -scoring.misfits, -mismatches


def _trimmed(losses: Bytes, length: Ints, chances: Floats, most: Floats) -> tuple[Ints, Ints]:
    """Drops the weaker end group of each sieve while no more than `most` of all words pass."""
    count, size, _ = losses.shape
    cells = losses // (256 // _RATE_BINS) + _RATE_BINS * np.arange(count * size).reshape(
        count, -1, 1
    )
    shares = np.bincount(cells.ravel(), np.tile(chances, count * size), count * size * _RATE_BINS)
    # The spectrum of a sum of losses is the product of theirs.
    spectra = np.fft.rfft(shares.reshape(count, size, -1), _RATE_BINS * MAX_GROUPS)
    strength, first, stop = losses @ chances, np.zeros(count, np.int64), length.copy()
    trying = np.flatnonzero(length > 1)
    while len(trying):
        from_left = strength[trying, first[trying]] < strength[trying, stop[trying] - 1]
        left, right = first[trying] + from_left, stop[trying] - ~from_left
        kept = (left[:, None] <= np.arange(size)) & (np.arange(size) < right[:, None])
        sums = np.fft.irfft(spectra[trying].prod(axis=1, where=kept[..., None]))
        drops = (right - left >= MAX_GROUPS) | (
            sums[:, : _RATE_BINS - 1].sum(axis=1) <= most[trying]
        )
        first[trying[drops]], stop[trying[drops]] = left[drops], right[drops]
        trying = trying[drops & (right - left > 1)]
    return first, stop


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
