"""Runs models over records of any length.

A long record is cut into windows that run side by side. Each starts from a guess at its borders,
taken from a short run-up, and is run again until its neighbours confirm the guess. A model that
never forgets where it began ends up being run window after window. Either way the result is exact.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats, Ints, ranges
from crmlang.hmm import numbers
from crmlang.hmm.borders import pass_backward, pass_forward, put_right
from crmlang.hmm.layout import DOUBLE, LANES, LOGS, Windows
from crmlang.hmm.network import Network
from crmlang.hmm.sweeps import Candidates, Sweeper, Swept, Wanted
from crmlang.hmm.tracks import Alphabet, Batch, batched, cut_windows, take, weigh_words
from crmlang.io.sequences import Sequences
from crmlang.workers import ALONE, Workers

WINDOW = 16_384
RUN_UP = 1024
BATCH_BASES = 1 << 15
_STRETCH = 1 << 20  # bases of a posterior track that are held at once
_LATTICE_ROWS = 1 << 20  # of 64 bytes, for each thread
_KEPT_BYTES = 1 << 29  # of tracks
# Past these, a value could leave the range of a double between two rescalings.
_SMALLEST_STEP, _WIDEST_WORD_BITS = 1e-10, 300

_FORWARD, _BOTH_WAYS = Wanted(), Wanted(floor=2.0)


class Outcome(NamedTuple):
    bits: Floats  # by record: log2 of its probability over that with 1/4 for each base
    uses: Floats  # by probability of the network
    sites: Candidates


class Engine:
    """Whole records, ready for any network with at most `step_rows` rows a base.

    With `keep`, tracks are laid out once for all runs, if they are not too large. `gains` holds
    bits to add to each motif's word at each point.
    """

    def __init__(
        self,
        sequences: Sequences,
        alphabet: Alphabet,
        step_rows: int,
        arithmetic: numbers.Arithmetic = DOUBLE,
        keep: bool = False,
        gains: Floats | None = None,
        batch_bases: int = BATCH_BASES,
    ) -> None:
        self.sequences, self.alphabet, self.arithmetic = sequences, alphabet, arithmetic
        self._step_rows, self._gains, self._batch_bases = step_rows, gains, batch_bases
        self.windows = cut_windows(sequences, max(min(WINDOW, _LATTICE_ROWS // step_rows), 1))
        self._all, self._cuts = np.arange(len(self.windows.start)), int(self.windows.opening.max())
        size = len(sequences.letters) * (3 + 2 * len(alphabet.motifs) * arithmetic.itemsize)
        self._kept: list[Batch] = []
        if keep and size < _KEPT_BYTES:
            self._kept = [self._batch(self.windows, which) for which in self._batched(self._all)]
        with np.errstate(divide="ignore"):
            spans = [np.abs(np.log2(r)).max(1, where=r > 0, initial=0) for r in alphabet.ratios]
        self._wide_words = any(span.sum() > _WIDEST_WORD_BITS for span in spans)

    def run(
        self, network: Network, values: Floats, wanted: Wanted = _FORWARD, workers: Workers = ALONE
    ) -> Outcome:
        sweeper = Sweeper(network, values, self.arithmetic, self._cuts)
        bits, uses = np.full(len(self._all), np.nan), np.zeros(len(values))
        parts: list[Swept] = []
        if self._suits(values):
            parts = self._settle(sweeper, wanted, workers, bits)
        totals = self._by_record(bits)
        sound = np.isfinite(totals)[self.windows.record]
        once = sound.all() and sum(len(part.which) for part in parts) == len(sound)
        if wanted.uses and self._cuts and not once:
            # Uses are sums over windows, so they cannot be put right window by window.
            parts = list(self._sweeps(sweeper, np.flatnonzero(sound), wanted, workers))
        sites = [
            part.sites if once else part.sites.take(sound[part.site_windows]) for part in parts
        ]
        uses += sum(part.uses for part in parts if part.uses is not None)
        if (unsafe := np.flatnonzero(np.isnan(totals))).size:
            again = self._in_logs(unsafe, network, values, wanted, workers)
            totals[unsafe], uses, sites = again.bits, uses + again.uses, [*sites, again.sites]
        return Outcome(totals, uses, Candidates.joined(sites))

    def occupancy(
        self, network: Network, values: Floats, blocks: Ints, workers: Workers = ALONE
    ) -> Iterator[tuple[int, Floats]]:
        """The posterior that one of these blocks emitted each letter, in stretches with their
        starts. It is 0 at separators, and in records that the model cannot produce."""
        sweeper, windows = Sweeper(network, values, self.arithmetic, self._cuts), self.windows
        bits = np.full(len(self._all), np.nan)
        if self._suits(values):
            self._settle(sweeper, _BOTH_WAYS if self._cuts else _FORWARD, workers, bits)
        if np.isnan(bits).any():
            engine = Engine(self.sequences, self.alphabet, self._step_rows, LOGS)
            yield from engine.occupancy(network, values, blocks, workers)
            return
        sound, level = np.isfinite(self._by_record(bits))[windows.record], 0.0
        for which in np.split(self._all, np.flatnonzero(np.diff(windows.start // _STRETCH)) + 1):
            origin = int(windows.start[which[0]])
            starts, lengths = windows.start[which] - origin, windows.length[which]
            flow = np.zeros(starts[-1] + lengths[-1] + 1)
            tracking = which[sound[which] & (lengths > 0) & (len(blocks) > 0)]
            for part in self._sweeps(sweeper, tracking, Wanted(tracked=blocks), workers):
                flow[ranges(windows.start[part.which] - origin, windows.length[part.which])] = (
                    part.flow
                )
            flow[0] += level
            ends = (starts + lengths)[windows.closing[which] == 0]
            flow[ends] = -np.diff(np.cumsum(flow)[ends], prepend=0)  # all leaves at a record's end
            inside = np.cumsum(flow)
            level = float(inside[-1])
            yield origin, np.clip(inside[:-1], 0, 1)

    def _suits(self, values: Floats) -> bool:
        """Whether the kernel would notice any value that left its range."""
        if self.arithmetic != DOUBLE:
            return True
        return not self._wide_words and values[values > 0].min() >= _SMALLEST_STEP

    def _by_record(self, bits: Floats) -> Floats:
        return np.bincount(self.windows.record, bits, len(self.sequences)).astype(DOUBLE)

    def _in_logs(
        self, records: Ints, network: Network, values: Floats, wanted: Wanted, workers: Workers
    ) -> Outcome:
        some = evolve(self.sequences, records=self.sequences.records[records])
        if wanted.weights is not None:
            wanted = evolve(wanted, weights=wanted.weights[records])
        engine = Engine(some, self.alphabet, self._step_rows, LOGS, gains=self._gains)
        return engine.run(network, values, wanted, workers)

    def _settle(
        self, sweeper: Sweeper, wanted: Wanted, workers: Workers, bits: Floats
    ) -> list[Swept]:
        """Leaves the true borders in the sweeper. Returns each window's sites once."""
        parts: list[Swept] = []
        latest, borders = np.empty(len(bits), int), sweeper.borders

        def run(which: Ints, wanted: Wanted = wanted) -> None:
            for part in self._sweeps(sweeper, which, wanted, workers):
                bits[part.which], latest[part.which] = part.bits, len(parts)
                parts.append(part)

        if not self._cuts:
            run(self._all)
            return parts
        self._guess(sweeper, wanted.backward, workers)
        stale, opening, closing = self._all, self.windows.opening, self.windows.closing
        for _ in range(LANES[self.arithmetic]):  # more rounds would cost more than going in turn
            run(stale)
            sound = ~np.isnan(self._by_record(bits))[self.windows.record]
            ahead, behind = put_right(borders, opening[(opening > 0) & sound], wanted.backward)
            stale = np.flatnonzero(ahead[opening] | behind[closing])
            if not len(stale):
                break
        else:
            turns = self._turns(self.windows.record[stale])
            for which in turns:
                run(which, _FORWARD)
                pass_forward(borders, closing[which][closing[which] > 0])
            for which in turns[::-1] if wanted.backward else ():
                run(which)
                pass_backward(borders, opening[which][opening[which] > 0])
        for index, part in enumerate(parts):
            if not (fresh := latest[part.site_windows] == index).all():
                sites, windows = part.sites.take(fresh), part.site_windows[fresh]
                parts[index] = part._replace(sites=sites, site_windows=windows)
        return parts

    def _turns(self, records: Ints) -> list[Ints]:
        """The first windows of these records, then the second, and so on."""
        which = np.flatnonzero(np.isin(self.windows.record, records))
        turn = which - np.searchsorted(self.windows.record, self.windows.record[which])
        order = np.argsort(turn, kind="stable")
        return np.split(which[order], np.flatnonzero(np.diff(turn[order])) + 1)

    def _guess(self, sweeper: Sweeper, backward: bool, workers: Workers) -> None:
        after = take(self.windows, self.windows.opening > 0)
        cuts = after.opening
        after = after._replace(length=np.clip(after.length // 2, 1, RUN_UP), closing=cuts)
        before = after._replace(start=after.start - after.length)
        every = np.arange(len(cuts))
        list(self._sweeps(sweeper, every, _FORWARD, workers, before))
        pass_forward(sweeper.borders, cuts)
        if backward:
            list(self._sweeps(sweeper, every, _BOTH_WAYS, workers, after))
            pass_backward(sweeper.borders, cuts)

    def _sweeps(
        self,
        sweeper: Sweeper,
        which: Ints,
        wanted: Wanted,
        workers: Workers,
        others: Windows | None = None,
    ) -> Iterator[Swept]:
        """Runs these of the windows, or of `others`."""
        if self._kept and others is None and len(which) == len(self._all):
            return workers.map(lambda batch: sweeper.sweep(batch, wanted), self._kept)
        windows = others or self.windows
        batches = self._batched(which, windows)
        return workers.map(lambda some: sweeper.sweep(self._batch(windows, some), wanted), batches)

    def _batched(self, which: Ints, windows: Windows | None = None) -> Iterable[Ints]:
        lengths = (windows or self.windows).length
        return batched(lengths, which, LANES[self.arithmetic], self._batch_bases)

    def _batch(self, windows: Windows, which: Ints) -> Batch:
        chosen = take(windows, which)
        tracks = self.alphabet.lay_out(self.sequences, chosen, self.arithmetic)
        if self._gains is not None:
            weigh_words(tracks, chosen, self._gains)
        return Batch(which, chosen, tracks)
