"""What a model finds in background records of a given length."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from crmlang.arrays import Floats, Ints, least_of_each
from crmlang.diagnostics import error
from crmlang.match.plan import uses_tss
from crmlang.model.motif import SCORE_TOLERANCE
from crmlang.model.spec import ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.stats.seeds import generator
from crmlang.syntax import nodes
from crmlang.workbench import simulation
from crmlang.workbench.batches import Batch
from crmlang.workbench.running import scanned_rows
from crmlang.workbench.significance.planting import Planter

LONGEST_SIMULATED = 50_000
_HMM_LENGTH = 1000  # a longer record counts as so many of these
_RUNGS = (10, 12, 15, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100)  # times a power of ten
_BASES_AT_ONCE = 2_000_000
_WELL_COUNTED = 400  # this many plain matches need no help from planted ones
_FEWEST_PLANTED = 10


class Shape(NamedTuple):
    length: int
    tss: int


@frozen(eq=False)
class Tally:
    """How many things in a record score at least so much, on average."""

    plain: Floats  # sorted scores in `records` records
    records: int
    planted: Floats  # sorted scores, whose `beyond` holds the weight of each and of all better
    beyond: Floats

    @classmethod
    def of(cls, plain: Floats, records: int, planted: Floats, weights: Floats) -> "Tally":
        order = np.argsort(planted)
        return cls(np.sort(plain), records, planted[order], weights[order][::-1].cumsum()[::-1])

    def at(self, scores: Floats) -> Floats:
        scores = scores - SCORE_TOLERANCE
        seen = len(self.plain) - np.searchsorted(self.plain, scores)
        counted = (seen + 1) / (self.records + 1)
        if len(self.planted) < _FEWEST_PLANTED:
            return counted
        # Past the best few samples the estimate stays put, which errs on the safe side.
        rank = np.searchsorted(self.planted, scores).clip(max=len(self.planted) - _FEWEST_PLANTED)
        # Planting can overlook rare, heavy cases, so it may not undercut what was plainly seen.
        least = (seen - 2 * np.sqrt(seen)) / self.records
        rare = np.maximum(self.beyond[rank], least).clip(max=_WELL_COUNTED / (self.records + 1))
        return np.where(seen >= _WELL_COUNTED, counted, rare)


@frozen(eq=False)
class Null:
    """`starts`, `ends` and `weights` describe where in a record of `shape` matches fall."""

    shape: Shape
    matches: Tally
    best: Tally
    starts: Ints
    ends: Ints
    weights: Floats
    anchored: bool

    def share(self, shape: Shape) -> float:
        """How many times as many matches a record of this other shape has."""
        if not len(self.weights):
            return shape.length / self.shape.length
        if self.anchored:
            first = self.shape.tss - shape.tss
            room = (self.starts >= first) & (self.ends <= first + shape.length)
        else:
            spans = self.ends - self.starts - 1
            room = np.maximum(shape.length - spans, 0) / (self.shape.length - spans)
        least = min(1 / len(self.weights), shape.length / self.shape.length)
        return max(float(room @ self.weights / self.weights.sum()), least)

    def p(self, scores: Floats, shares: Floats) -> Floats:
        log_none: Floats = np.log1p(-self.best.at(scores).clip(max=1 - 1e-15)) * shares
        return -np.expm1(log_none)


class Simulator:
    """Records of like lengths share one simulation, whose result depends only on the seed."""

    def __init__(self, spec: ResolvedSpec, model: nodes.Model, seed: int, **decoding: Any) -> None:
        self._spec, self._model, self._seed, self._decoding = spec, model, seed, decoding
        self._anchored, self._reach, self.shortest = False, float(_HMM_LENGTH), 1.0
        if isinstance(model, nodes.Crm):
            modules = Modules(spec, [model])
            self._scanner, (self._matcher,) = modules.scanner, modules.matchers
            self._planter = Planter(self._matcher, self._scanner)
            self._anchored, self.shortest = uses_tss(model), self._matcher.geometry.shortest_span
            reach = self._matcher.reach_from_tss, max(2 * self._matcher.reach, 200)
            self._reach = reach[not self._anchored]

    def stand_in(self, shape: Shape) -> Shape:
        """The shape that is simulated for this one."""
        if self._anchored:
            left, right = (
                _rung(min(n, self._reach)) for n in (shape.tss, shape.length - shape.tss)
            )
            return Shape(left + right, left)
        return Shape(_rung(min(shape.length, self._reach)), 0)

    def null(self, shape: Shape) -> Null:
        if shape.length > LONGEST_SIMULATED:
            message = (
                f"'{self._model.name}' reaches too far for significance in records of over "
                f"{LONGEST_SIMULATED:,} bases"
            )
            hint = "add 'span <= 500bp', and 'within 200bp' to lines on repressors and the tss"
            raise error("no-reach", message, self._model.span, hint)
        random = generator(self._seed, *shape)
        is_module = isinstance(self._model, nodes.Crm)
        records = int(np.clip(2_000_000 // shape.length, 500, 10_000))
        plain = _stacked(self._plain(n, shape, random) for n in _portions(records, shape))
        start, end, score, best = plain
        weight, seen = np.ones(len(score)), (score, score[best > 0])
        planted = np.empty((5, 0))
        if is_module:
            # Each further site adds to the spread of the weights.
            effort = min(max(self._matcher.columns // 2, 1), 8)
            tries = int(np.clip(effort * 8_000_000 // shape.length, 4000, 40_000))
            planted = _stacked(self._planted(n, shape, random) for n in _portions(tries, shape))
            planted[4] /= tries
        if len(score) < _WELL_COUNTED and planted.shape[1] >= _FEWEST_PLANTED:
            start, end, weight = planted[[0, 1, 4]]
        matches = Tally.of(seen[0], records, *planted[[2, 4]])
        bests = Tally.of(seen[1], records, *planted[[2, 4]][:, planted[3] > 0])
        return Null(shape, matches, bests, start, end, weight, self._anchored)

    def _plain(self, count: int, shape: Shape, random: np.random.Generator) -> Floats:
        """Rows: the start, end and score of all that `scan` finds, and which is a record's best."""
        codes = simulation.blank(count, shape.length)
        simulation.fill(codes, self._spec.background, random)
        sequences = simulation.as_records(codes, shape.tss)
        if isinstance(self._model, nodes.Crm):
            found = Batch.scanned(self._scanner, sequences).searcher().minimal_spans(self._matcher)
            return _described(found.start, found.end, found.score, shape)
        rows = scanned_rows(self._spec, self._model.name, sequences, **self._decoding)
        return _described(rows.start, rows.end, rows.table["score"], shape)

    def _planted(self, count: int, shape: Shape, random: np.random.Generator) -> Floats:
        """The same rows for the planted matches that `scan` finds, then their weights."""
        planted = self._planter.plant(count, *shape, random)
        if not len(planted.weight):
            return np.empty((5, 0))
        batch = Batch.scanned(self._scanner, planted.sequences)
        found = batch.searcher().minimal_spans(self._matcher)
        record = found.record
        keys = 2 * len(self._scanner.names), 1
        wanted = np.dstack((planted.start, planted.lane))[record] @ keys
        given = np.dstack((batch.hits.start[found.hits], batch.hits.lane[found.hits])) @ keys
        own = (wanted == given).all(axis=1) & (found.minus == planted.minus[record])
        rows = _described(found.start, found.end, found.score, shape)
        return np.vstack((rows, planted.weight[record]))[:, own]


def _described(start: Ints, end: Ints, score: Floats, shape: Shape) -> Floats:
    record, offset = np.divmod(start, shape.length + 1)
    best = np.zeros(len(score))
    best[least_of_each(record, -score)] = 1
    return np.array((offset, offset + end - start, score, best))


def _stacked(parts: Iterator[Floats]) -> Floats:
    return np.hstack(list(parts))


def _portions(count: int, shape: Shape) -> list[int]:
    size = _BASES_AT_ONCE // shape.length
    return [min(size, count - done) for done in range(0, count, size)]


def _rung(length: float) -> int:
    """The next round number, so that usual lengths are simulated as they are."""
    if length <= _RUNGS[0]:
        return max(int(length), 0)
    scale: int = 10 ** (int(math.log10(length)) - 1)
    return next(rung * scale for rung in _RUNGS if rung * scale >= length)
