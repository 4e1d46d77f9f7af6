"""Cuts records into windows, and lays windows out in lanes."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from attrs import frozen

from crmlang.arrays import Bytes, Flags, Floats, Ints, ranges, running_starts
from crmlang.hmm import numbers
from crmlang.hmm.layout import GROUP, LANES, LETTERS, PERIOD, Numbers, Reader, Tracks, Windows
from crmlang.io.sequences import Sequences, encode
from crmlang.model.background import Background, Shares
from crmlang.model.motif import Motif
from crmlang.native import Kernel

_lay_out = Kernel("crmlang.hmm.track_kernels", "lay_out")
_chain_bits = Kernel("crmlang.hmm.track_kernels", "chain_bits")


class Batch(NamedTuple):
    """One call's work. `which` numbers its windows among all."""

    which: Ints
    windows: Windows
    tracks: Tracks


def cut_windows(sequences: Sequences, longest: int) -> Windows:
    """Each record in the fewest windows, of about equal lengths. Cuts count from 1, in order."""
    records = sequences.records
    counts = np.maximum(-(-records.lengths // longest), 1)
    record, part = np.repeat(np.arange(len(records)), counts), ranges(0 * counts, counts)
    first, last = (records.lengths[record] * at // counts[record] for at in (part, part + 1))
    cut = np.cumsum(part > 0)
    opening, closing = np.where(part > 0, cut, 0), np.where(part + 1 < counts[record], cut + 1, 0)
    start = records.starts[record] - sequences.origin + first
    return Windows(start, last - first, opening, closing, record)


def take(windows: Windows, which: Ints | Flags) -> Windows:
    return Windows(*(column[which] for column in windows))


def batched(lengths: Ints, which: Ints, lanes: int, bases: int) -> Iterator[Ints]:
    """These windows in batches of whole groups, longest first."""
    which = which[np.argsort(-lengths[which], kind="stable")]
    while len(which):
        count = max(bases // lanes // max(int(lengths[which[0]]), PERIOD), 1) * lanes
        yield which[:count]
        which = which[count:]


@cache
def codes_of_letters(masked: bool) -> Bytes:
    return encode(np.arange(256, dtype=np.uint8), masked)


@frozen(eq=False)
class Alphabet:
    """What tracks hold: the words of these motifs, and contexts of this order."""

    motifs: tuple[Motif, ...]
    composition: Shares  # the background's, which IUPAC and log-odds motifs need
    order: int

    @property
    def ratios(self) -> list[Floats]:
        """Each motif's probabilities over 1/4, by column and base."""
        return [4 * np.array(m.profile.probabilities(self.composition)) for m in self.motifs]

    def lay_out(
        self, sequences: Sequences, windows: Windows, arithmetic: numbers.Arithmetic
    ) -> Tracks:
        lanes, reach = LANES[arithmetic], max((motif.width for motif in self.motifs), default=0)
        first_step = running_starts(-(-windows.length[::lanes] // PERIOD) * PERIOD)
        steps, room = int(first_step[-1]), (first_step[1] + self.order + reach + GROUP) * lanes
        tracks = Tracks(
            first_step,
            np.empty(steps * lanes, np.uint8),
            np.empty(steps * lanes, np.uint16),
            numbers.rows(steps * 2 * len(self.motifs), arithmetic),
            len(self.motifs),
            LETTERS ** (self.order + 1),
        )
        tables, first_table = _word_tables(self, arithmetic)
        code_of, scratch = codes_of_letters(sequences.masked), np.empty(room, np.uint8)
        keys = np.empty(room, np.uint16)
        reader = Reader(code_of, tables, first_table, self.order, reach, scratch, keys)
        _lay_out(sequences.letters, windows, reader, tracks)
        return tracks


@lru_cache(maxsize=8)
def _word_tables(alphabet: Alphabet, arithmetic: numbers.Arithmetic) -> tuple[Numbers, Ints]:
    ratios = alphabet.ratios
    firsts = running_starts(np.array([-(-len(word) // GROUP) for word in ratios], int))
    columns = np.ones((firsts[-1] * GROUP, LETTERS, 2))
    for word, first in zip(ratios, firsts * GROUP, strict=False):
        strands = np.dstack((word, word[::-1, ::-1]))
        columns[first : first + len(word)] = np.pad(strands, ((0, 0), (0, 1), (0, 0)))
    tables = np.einsum("tas,tbs,tcs,tds->tabcds", *(columns[at::GROUP] for at in range(GROUP)))
    return numbers.held(tables, arithmetic), firsts


def weigh_words(tracks: Tracks, windows: Windows, gains: Floats) -> None:
    """Multiplies words by `2 ** gains`, which are by point of the letters and motif."""
    lanes, steps = LANES[tracks.words.dtype], np.diff(tracks.first_step)
    starts = np.resize(windows.start, (len(steps), lanes))
    points = np.repeat(starts, steps, axis=0) + ranges(0 * steps, steps)[:, None]
    extra = gains.take(points, axis=0, mode="clip").transpose(0, 2, 1)[:, :, None]
    words = tracks.words.reshape(len(points), tracks.motifs, 2, lanes)
    words[:] = numbers.from_bits(numbers.in_bits(words) + extra, words.dtype)


@lru_cache(maxsize=8)
def symbol_bits(chain: Background) -> Floats:
    """The log2 probability of a symbol's last letter after the others; 0 if it is no base."""
    cells = numbers.symbol_cells(chain.order, chain.order)
    return np.where(cells < 0, 0, np.log2(chain.rows).ravel()[cells])


def chain_bits(sequences: Sequences, chains: Sequence[Background]) -> Floats:
    """The log2 probability of each record, by chain."""
    windows = cut_windows(sequences, 1 << 20)  # short sums round less
    totals, sums = np.empty((len(chains), len(sequences))), np.empty(len(windows.start))
    letters, code_of = sequences.letters, codes_of_letters(sequences.masked)
    for total, chain in zip(totals, chains, strict=True):
        _chain_bits(letters, code_of, windows, chain.order, symbol_bits(chain), sums)
        total[:] = np.bincount(windows.record, sums, len(sequences))
    return totals
