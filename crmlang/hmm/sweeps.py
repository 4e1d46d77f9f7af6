"""Runs the kernels over one batch."""

import threading
from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from crmlang.arrays import Floats, Ints, ranges
from crmlang.hmm import numbers
from crmlang.hmm.layout import (
    BEST,
    DOUBLE,
    LANES,
    PERIOD,
    TILE,
    Borders,
    Findings,
    Job,
    Numbers,
    Request,
    Scratch,
)
from crmlang.hmm.network import Network
from crmlang.hmm.tracks import Batch
from crmlang.native import Kernel

_sweep = Kernel("crmlang.hmm.backward_kernel", "sweep", vectorise=False)
_trace = Kernel("crmlang.hmm.viterbi_kernel", "trace", vectorise=False)
_STAGE_ROWS, _WHOLE_ROWS = 3000, 12_000  # of a lattice
_DENSE_EDGES, _WHOLE_DENSE_ROWS = 128, 200_000
_kept = threading.local()  # fresh memory for each lattice would cost more than filling it


@frozen(eq=False)
class Wanted:
    """What to find beyond each record's probability."""

    uses: bool = False
    floor: float = np.inf  # sites with a posterior above this
    tracked: Ints = field(factory=lambda: np.empty(0, int))  # blocks, for a posterior track
    weights: Floats | None = None  # of the records, in uses and posteriors

    @property
    def backward(self) -> bool:
        return self.uses or self.floor < np.inf or len(self.tracked) > 0


class Candidates(NamedTuple):
    """Places where a word may lie."""

    start: Ints  # in the letters
    motif: Ints
    plus: Floats  # the posterior on each strand
    minus: Floats

    @classmethod
    def joined(cls, parts: "list[Candidates]") -> "Candidates":
        empty = cls(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, which: Numbers | slice) -> "Candidates":
        return Candidates(self.start[which], self.motif[which], self.plus[which], self.minus[which])


class Swept(NamedTuple):
    which: Ints
    bits: Floats
    uses: Floats | None
    sites: Candidates
    site_windows: Ints
    flow: Floats  # for each base of each window


class Sweeper:
    """A network with one set of probabilities, in one arithmetic."""

    def __init__(
        self, network: Network, values: Floats, arithmetic: numbers.Arithmetic, cuts: int = 0
    ) -> None:
        self.network, self.values, self.arithmetic = network, values, arithmetic
        self._weights = network.weights(values, arithmetic)
        tables = np.empty((4, cuts + 1, len(network.wiring.home)), arithmetic)
        tables[:2] = numbers.held(np.ones(1), arithmetic)
        tables[:2, 0] = [numbers.held(end, arithmetic) for end in network.ends(values)]
        self.borders = Borders(*tables)
        self._flat_borders = Borders(*tables.reshape(4, -1))

    def sweep(self, batch: Batch, wanted: Wanted, room: int | None = None) -> Swept:
        """`room` is for that many sites."""
        which, windows, tracks = batch
        network, arithmetic, cells = self.network, self.arithmetic, len(tracks.codes)
        room = room or (cells // 16 if wanted.floor < np.inf else 0)
        weights = np.ones(len(which)) if wanted.weights is None else wanted.weights[windows.record]
        floor = numbers.held(np.array([wanted.floor]), arithmetic)
        careful = arithmetic == DOUBLE
        stage = self._stage(steps := int(tracks.first_step[1]))
        request = Request(
            stage, wanted.backward, wanted.uses, careful, weights, floor, wanted.tracked
        )
        window, offset, block = np.empty((3, room), int)
        posterior, flow = np.empty(2 * room), np.empty(cells if len(wanted.tracked) else 0)
        found = Findings(np.empty(len(which)), window, offset, block, posterior, flow)
        counts = network.empty_counts(arithmetic)
        scratch = self._scratch(steps, stage, wanted.backward)
        model = network.wiring, self._weights
        job = Job(*model, windows, tracks, self._flat_borders, request, scratch, counts, found)
        count = (_trace if arithmetic == BEST else _sweep)(job)
        if count > room:
            return self.sweep(batch, wanted, count)
        window, (plus, minus) = window[:count], posterior[: 2 * count].reshape(-1, 2).T.copy()
        start, motif = windows.start[window] + offset[:count], network.wiring.motif[block[:count]]
        uses = network.uses(counts, self.values) if wanted.uses else None
        sites = Candidates(start, motif, plus, minus)
        if len(flow):
            lanes, lane = LANES[arithmetic], np.arange(len(which))
            step = ranges(tracks.first_step[lane // lanes], windows.length)
            flow = flow[step * lanes + np.repeat(lane % lanes, windows.length)]
        return Swept(which, found.bits, uses, sites, which[window], flow)

    def _stage(self, steps: int) -> int:
        """A lattice that spills from the cache costs more than working it out twice, unless
        the model has many edges."""
        most = _WHOLE_DENSE_ROWS if len(self._weights.inward) > _DENSE_EDGES else _WHOLE_ROWS
        if self.arithmetic.names or steps * self.network.step_rows <= most:
            return max(steps, PERIOD)
        return max(_STAGE_ROWS // self.network.step_rows // PERIOD, 1) * PERIOD

    def _scratch(self, steps: int, stage: int, backward: bool) -> Scratch:
        wiring, lanes = self.network.wiring, LANES[self.arithmetic]
        carried = int(wiring.first_word[0]) + wiring.ring * len(wiring.motif)
        sizes = (
            carried,
            carried,
            carried * (steps // stage + 1) * backward,
            self.network.step_rows * (stage if backward else 1) + TILE,
            steps // PERIOD,
            PERIOD * (wiring.blocks + 1),
            wiring.blocks + 1 + TILE,
            1,
        )
        size = sum(sizes) * lanes * self.arithmetic.itemsize
        if len(getattr(_kept, "room", ())) < size:
            _kept.room = numbers.rows(sum(sizes), self.arithmetic).view(np.uint8)
        room, parts = _kept.room[:size].view(self.arithmetic), []
        for rows in sizes:
            parts.append(room[: rows * lanes])
            room = room[rows * lanes :]
        return Scratch(*parts, np.empty(lanes, int))  # type: ignore[call-arg]
