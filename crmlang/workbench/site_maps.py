"""What to draw for a record: its hits, the sites of its matches, and why it matches or not."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from crmlang.arrays import Flags, Floats, Ints
from crmlang.io.columns import Columns
from crmlang.io.sequences import Sequences
from crmlang.io.spelling import spell
from crmlang.io.table import Table
from crmlang.match.plan import uses_tss
from crmlang.model.spec import ResolvedSpec
from crmlang.run.sites import scanner_for
from crmlang.run.verdicts import Verdicts
from crmlang.syntax import nodes
from crmlang.workbench.batches import Batch
from crmlang.workbench.explain.table import explain_tables
from crmlang.workbench.labels import stretch_labels
from crmlang.workbench.running import Rows, decoded_rows
from crmlang.workers import ALONE

LONGEST_WHOLE = 20_000  # a longer record is shown round each of its best matches
_MARKS = 300  # of each kind in one map
_FLANK = 250


class Mark(NamedTuple):
    start: int
    end: int
    minus: bool
    motif: str
    score: float
    place: str


@frozen(eq=False)
class _Marks(Columns):
    start: Ints
    end: Ints
    minus: Flags
    motif: NDArray[np.object_]
    score: Floats


class SiteMap(NamedTuple):
    """Points are on the axis. `sites` are those of matches, and `hits` are all that there are."""

    name: str
    start: int
    end: int
    tss: int | None
    matches: bool
    score: float
    reason: str
    spans: list[tuple[int, int]]
    sites: list[Mark]
    hits: list[Mark]

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.matches, -self.score if np.isfinite(self.score) else np.inf


class Gallery:
    """The maps of the best records that it is shown, matching ones first."""

    def __init__(self, spec: ResolvedSpec, model: nodes.Model, count: int) -> None:
        self._spec, self._model, self._count = spec, model, count
        self._close_ups: list[SiteMap] = []
        # Short records wait to be mapped, as better ones may still come.
        self._short, self._said = Sequences.of([], []), Verdicts(np.empty(0), np.empty(0, bool))

    def add(self, sequences: Sequences, said: Verdicts) -> "Gallery":
        best = self._best(said)
        long = sequences.records.lengths[best] > LONGEST_WHOLE
        if long.any():
            mapper = _Mapper(self._spec, self._model, sequences.take(best[long]))
            self._close_ups = self._ranked([*self._close_ups, *mapper.close_ups(self._count)])
        if len(short := best[~long]):
            held, new = self._short, sequences.take(short)
            both = Sequences.joined([held, new.moved_to(held.stop)]) if len(held) else new
            said = Verdicts.joined([self._said, said.take(short)])
            best = self._best(said)
            self._short, self._said = both.take(best), said.take(best)
        return self

    def maps(self) -> list[SiteMap]:
        whole = _Mapper(self._spec, self._model, self._short).whole() if len(self._short) else ()
        return self._ranked([*whole, *self._close_ups])

    def _best(self, said: Verdicts) -> Ints:
        return np.lexsort((-np.nan_to_num(said.scores, nan=-np.inf), ~said.matches))[: self._count]

    def _ranked(self, maps: list[SiteMap]) -> list[SiteMap]:
        return sorted(maps, key=lambda each: each.rank)[: self._count]


class _Mapper:
    def __init__(self, spec: ResolvedSpec, model: nodes.Model, sequences: Sequences) -> None:
        self._spec, self._model, self._sequences = spec, model, sequences
        self._rows = decoded_rows(spec, model.name, sequences)
        self._sites = _sites_of(self._rows)
        self._hits = self._sites.take(np.empty(0, int))  # an hmm has none
        if isinstance(model, nodes.Crm):
            scanner = scanner_for(spec.motifs_of(model), spec.background)
            batch = Batch.scanned(scanner, sequences)
            start, lane, score = batch.hits
            motif = np.array(scanner.names, object)[lane >> 1]
            self._hits = _Marks(start, batch.ends, lane & 1 == 1, motif, score)

    def whole(self) -> Iterator[SiteMap]:
        records = self._sequences.records
        tables = explain_tables(self._spec, [self._sequences], ALONE, self._model.name)
        for index, row in enumerate(Table.joined(list(tables))):
            start, end = int(records.starts[index]), int(records.ends[index])
            yield self._map(index, start, end, bool(row.match), row.score, row.reason)

    def close_ups(self, count: int) -> Iterator[SiteMap]:
        rows, records, scores = self._rows, self._sequences.records, self._rows.table["score"]
        best = np.argsort(-scores, kind="stable")[:count]
        places = stretch_labels(
            records, rows.record[best], rows.start[best], rows.end[best], rows.minus[best]
        )
        for row, place in zip(best.tolist(), spell(places, len(best)), strict=True):
            index = int(rows.record[row])
            start = int(max(rows.start[row] - _FLANK, records.starts[index]))
            end = int(min(rows.end[row] + _FLANK, records.ends[index]))
            yield self._map(index, start, end, True, scores[row], f"found at {place}")

    def _map(
        self, index: int, start: int, end: int, matches: bool, score: float, reason: str
    ) -> SiteMap:
        records, rows, crm = self._sequences.records, self._rows, self._model
        tss, spans = int(records.tss[index]), []
        if isinstance(crm, nodes.Crm):
            inside = np.flatnonzero((rows.start >= start) & (rows.end <= end))[:_MARKS]
            spans = list(zip(rows.start[inside].tolist(), rows.end[inside].tolist(), strict=True))
        shown = isinstance(crm, nodes.Crm) and uses_tss(crm) and start <= tss <= end
        sites, hits = (self._marks(marks, start, end) for marks in (self._sites, self._hits))
        name, point = records.names[index], tss if shown else None
        return SiteMap(name, start, end, point, matches, score, reason, spans, sites, hits)

    def _marks(self, marks: _Marks, start: int, end: int) -> list[Mark]:
        inside = marks.take((marks.start >= start) & (marks.end <= end))
        keys = np.array([inside.minus, inside.end, inside.start, -inside.score])
        order = np.lexsort(keys)
        # Matches that overlap share sites.
        is_new = np.diff(keys[:, order], prepend=np.nan).any(axis=0)
        shown = inside.take(order[is_new][:_MARKS])
        records, where = self._sequences.records, (shown.start, shown.end, shown.minus)
        places = spell(stretch_labels(records, records.index_at(where[0]), *where), len(shown))
        return list(map(Mark, *(column.tolist() for column in shown), places))


def _sites_of(rows: Rows) -> _Marks:
    """A module's rows have sites; the rows of an hmm are sites."""
    sites = rows.table if rows.table.sites is None else rows.table.sites
    start, end = sites["start"], sites["end"]
    return _Marks(start, end, sites["strand"] == "-", sites["motif"], sites["score"])
