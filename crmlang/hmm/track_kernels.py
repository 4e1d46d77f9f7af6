"""Reads letters for the HMM engine."""

import numpy as np

from crmlang.arrays import Bytes, Floats
from crmlang.hmm.lane_kernel import lanes_of, look_up_pairs, store, unpaired
from crmlang.hmm.layout import GROUP, KEYS, LETTERS, Numbers, Reader, Tracks, Windows
from crmlang.native.jit import jit


@jit
def lay_out(letters: Bytes, windows: Windows, reader: Reader, tracks: Tracks) -> int:
    lanes, codes, keys = lanes_of(tracks.words), reader.codes, reader.keys
    for group in range(len(tracks.first_step) - 1):
        origin = tracks.first_step[group]
        steps = tracks.first_step[group + 1] - origin
        for lane in range(lanes):
            start = windows.start[min(group * lanes + lane, len(windows.start) - 1)] - reader.order
            for step in range(steps + reader.order + reader.reach + GROUP):
                inside = 0 <= start + step < len(letters)
                letter = letters[np.uint64(start + step)] if inside else np.uint8(0)
                codes[np.uint64(step * lanes + lane)] = reader.code_of[letter]
        here = codes[reader.order * lanes :]
        _spell(here, tracks.codes[origin * lanes :], steps * lanes, 1, lanes)
        _spell(codes, tracks.symbols[origin * lanes :], steps * lanes, reader.order + 1, lanes)
        _spell(here, keys, (steps + reader.reach) * lanes, GROUP, lanes)
        for step in range(steps):
            for motif in range(tracks.motifs):
                first = reader.first_table[np.uint64(motif)]
                both = look_up_pairs(reader.tables, first * KEYS, keys, step)
                for table in range(first + 1, reader.first_table[np.uint64(motif + 1)]):
                    place = step + (table - first) * GROUP
                    both = both * look_up_pairs(reader.tables, table * KEYS, keys, place)
                store(tracks.words, (origin + step) * tracks.motifs + motif, unpaired(both))
    return 0


@jit
def _spell(codes: Bytes, out: Numbers, size: int, length: int, lanes: int) -> None:
    """Each lane's words of this length, as numbers in base 5."""
    for index in range(size):
        out[np.uint64(index)] = codes[np.uint64(index)]
    for letter in range(1, length):
        for index in range(size):
            place = np.uint64(index)
            out[place] = out[place] * LETTERS + codes[np.uint64(index + letter * lanes)]


@jit
def chain_bits(
    letters: Bytes, code_of: Bytes, windows: Windows, order: int, table: Floats, out: Floats
) -> int:
    """Each window's sum of `table`, by symbol."""
    oldest = len(table) // LETTERS
    for window in range(len(out)):
        start, total, symbol = windows.start[window], 0.0, 0
        for place in range(start - order, start + windows.length[window]):
            symbol = symbol * LETTERS + _code(letters, code_of, place)
            if place >= start:
                total += table[np.uint64(symbol)]
                symbol -= oldest * _code(letters, code_of, place - order)
        out[window] = total
    return 0


@jit
def _code(letters: Bytes, code_of: Bytes, place: int) -> int:
    return int(code_of[letters[np.uint64(place)]]) if place >= 0 else LETTERS - 1
