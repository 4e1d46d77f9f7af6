"""The scan: filter a tile bank by bank, score what passes, and sort the tile's hits."""

import numpy as np

from crmlang.arrays import Bytes, Floats, Ints
from crmlang.hits.filter_kernel import sift
from crmlang.hits.layout import (
    GROUP,
    MAX_GROUPS,
    WORDS_PER_ROUND,
    Filter,
    Hits,
    Lanes,
    Tails,
    Workspace,
)
from crmlang.native.jit import jit, lowest_bit

_LANE_BITS = 32
_U = np.uint64  # an unsigned index spares numba's test for a negative one


@jit
def find_hits(
    codes: Bytes,
    cursor: Ints,
    stop: int,
    tile: int,
    lanes: Lanes,
    sieve: Filter,
    work: Workspace,
    found: Hits,
) -> int:
    """Finds the hits that start from `cursor[0]` up to `stop`, and returns how many.

    It stops early, with `cursor[0]` at the next start, where a tile's hits do not fit `found`.
    """
    total = 0
    while cursor[0] < stop:
        first = cursor[0]
        last = min(first + tile, stop)
        count = _scan_tile(codes, first, last, lanes, sieve, work)
        if total + count >= len(found.start):
            break
        _sort_tile(work, count, first, tile, found, total)
        total += count
        cursor[0] = last
    return total


@jit
def _scan_tile(
    codes: Bytes, first: int, last: int, lanes: Lanes, sieve: Filter, work: Workspace
) -> int:
    """Puts the hits that start in [first, last) into `work`, until it is full."""
    origin = first - GROUP  # a hit may start inside the word before its first whole one
    rounds = (last - origin + sieve.max_skip) // (GROUP * WORDS_PER_ROUND) + 1
    _spell_words(codes, origin, work.words[: rounds * WORDS_PER_ROUND + MAX_GROUPS])
    count = 0
    for bank in range(len(sieve.lane)):
        tables = sieve.tables[sieve.first_group[bank] : sieve.first_group[bank + 1]]
        for entry in range(sift((tables, work.words, work.masks, work.steps), len(tables), rounds)):
            mask = work.masks[entry]
            while mask:
                slot = _U(lowest_bit(mask))
                mask &= mask - 1
                lane = sieve.lane[bank, slot]
                start = origin + GROUP * work.steps[entry] - sieve.skip[bank, slot]
                if not first <= start < last:
                    continue
                score = _hit_score(codes, start, _U(lane), lanes)
                if score >= lanes.threshold[_U(lane)]:
                    work.keys[_U(count)] = (start - first) << _LANE_BITS | lane
                    work.scores[_U(count)] = score
                    count += 1
                    if count == len(work.keys):
                        return count
    return count


@jit
def _spell_words(codes: Bytes, origin: int, words: Bytes) -> None:
    """Other letters, and what lies outside `codes`, pass as A here; exact scoring rejects them."""
    words[0] = _edge_word(codes, origin)
    bases, rest = codes[origin + GROUP :], words[1:]
    whole = min(len(rest), len(bases) // GROUP)
    for at in range(whole):
        word = np.uint8(0)
        for offset in range(GROUP):
            word = np.uint8(word << 2 | bases[_U(GROUP * at + offset)] & 3)
        rest[at] = word
    for at in range(whole, len(rest)):
        rest[at] = _edge_word(bases, GROUP * at)


@jit
def _edge_word(codes: Bytes, start: int) -> int:
    word = 0
    for at in range(start, start + GROUP):
        word = word << 2 | (codes[at] & 3 if 0 <= at < len(codes) else 0)
    return word


@jit
def _hit_score(codes: Bytes, start: int, lane: np.uint64, lanes: Lanes) -> float:
    """Minus infinity for a word that no score could make a hit."""
    column = lanes.first_column[lane]
    width = lanes.first_column[lane + _U(1)] - column
    if start + width > len(codes):
        return -np.inf
    score = 0.0
    for offset in range(width):
        score += lanes.weights[_U(5 * (column + offset) + codes[_U(start + offset)])]
    if lanes.max_misfits[lane] >= 0:
        misfits = 0
        for offset in range(width):
            misfits += lanes.misfits[_U(5 * (column + offset) + codes[_U(start + offset)])]
        if misfits > lanes.max_misfits[lane]:
            return -np.inf
    if lanes.in_context[lane] and score > -np.inf:
        score += _context_gain(codes, start, width, int(lane & _U(1)), lanes)
    return score


@jit
def _context_gain(codes: Bytes, start: int, width: int, minus: int, lanes: Lanes) -> float:
    """Reads the word on its own strand, from up to `order` bases before it."""
    step, first, flip = (-1, start + width - 1, 3) if minus else (1, start, 0)
    known = 0
    while known < lanes.order:
        at = first - step * (known + 1)
        if at < 0 or at >= len(codes) or codes[_U(at)] > 3:
            break
        known += 1
    context, full, gain = 1, 1 << 2 * lanes.order, 0.0  # a context is a 1, then its bases
    for offset in range(-known, 0):
        context = context << 2 | codes[_U(first + step * offset)] ^ flip
    for offset in range(min(lanes.order - known, width)):
        context = context << 2 | codes[_U(first + step * offset)] ^ flip
        gain += lanes.gains[_U(context)]
    for offset in range(lanes.order - known, width):
        context = context << 2 | codes[_U(first + step * offset)] ^ flip
        gain += lanes.gains[_U(context & (4 * full - 1) | 4 * full)]
    return gain


@jit
def _sort_tile(work: Workspace, count: int, first: int, tile: int, found: Hits, used: int) -> None:
    """A bucket sort with about one hit a bucket, then insertion."""
    shift = _LANE_BITS
    while tile >> (shift - _LANE_BITS) > 2 * count:
        shift += 1
    buckets = work.buckets[: (tile >> (shift - _LANE_BITS)) + 2]
    keys, scores = found.start[used:], found.score[used:]
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for hit in range(count):
        buckets[_U((work.keys[hit] >> shift) + 1)] += 1
    for bucket in range(1, len(buckets)):
        buckets[_U(bucket)] += buckets[_U(bucket - 1)]
    for hit in range(count):
        home = _U(work.keys[hit] >> shift)
        keys[_U(buckets[home])], scores[_U(buckets[home])] = work.keys[hit], work.scores[hit]
        buckets[home] += 1
    for hit in range(1, count):
        key, score, at = keys[_U(hit)], scores[_U(hit)], hit
        while at and keys[_U(at - 1)] > key:
            keys[_U(at)], scores[_U(at)] = keys[_U(at - 1)], scores[_U(at - 1)]
            at -= 1
        keys[_U(at)], scores[_U(at)] = key, score
    for hit in range(count):
        found.lane[_U(used + hit)] = keys[hit] & ((1 << _LANE_BITS) - 1)
        keys[hit] = first + (keys[hit] >> _LANE_BITS)


@jit
def look_up_p(hits: Hits, tails: Tails, found: Floats) -> int:
    for hit in range(len(found)):
        motif, score = _U(hits.lane[hit] >> 1), hits.score[hit]
        first, stop = tails.first[motif], tails.first[motif + _U(1)]
        band = int((tails.score[first] - score) * tails.bands_per_bit[motif])
        level = tails.guide[_U(first + min(max(band, 0), stop - first - 1))]
        while level + 1 < stop and tails.score[_U(level + 1)] >= score:
            level += 1
        found[hit] = tails.p[_U(level)]
    return 0
