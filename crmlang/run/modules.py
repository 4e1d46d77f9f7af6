"""The matches and scores of `crm` models."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from crmlang.arrays import Floats, running_starts
from crmlang.hits.layout import Hits
from crmlang.hits.scanner import Found, Scanner
from crmlang.io.placing import extent, place, region_column
from crmlang.io.sequences import Records, Sequences
from crmlang.io.table import Labels, Table
from crmlang.match.layout import Rows, Sites
from crmlang.match.matcher import Matcher
from crmlang.match.searcher import Matched, Searcher
from crmlang.match.stretches import stretches
from crmlang.model.spec import ResolvedSpec
from crmlang.native import Kernel
from crmlang.run.sites import scanner_for
from crmlang.run.thinning import Placed, Runs, best_of_overlapping
from crmlang.run.verdicts import module_verdicts
from crmlang.syntax import nodes
from crmlang.workers import Workers

_list_sites = Kernel("crmlang.match.site_kernel", "list_sites", vectorise=False)


class Modules:
    """Modules that share one pass over the DNA."""

    def __init__(self, spec: ResolvedSpec, crms: Sequence[nodes.Crm]) -> None:
        used = {name for crm in crms for name in crm.motifs}
        motifs = tuple(motif for motif in spec.motifs if motif.name in used)
        self._motifs, self._background = motifs, spec.background
        self.matchers = [Matcher(crm, motifs) for crm in crms]
        self._names = [crm.name for crm in crms]
        sites = [site for crm in crms for site in crm.sites]
        self._column_names = [site.name for site in sites for _ in range(site.copies)]
        self._first_column = running_starts(np.array([each.columns for each in self.matchers]))

    @cached_property
    def scanner(self) -> Scanner:
        return scanner_for(self._motifs, self._background)

    def stretches(self, chunks: Iterable[Sequences], workers: Workers) -> Iterator[Found]:
        hits = Hits(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        nothing = Found(hits, Sequences.of([], []).records, 0, 0)
        Searcher(nothing, hits.lane).preload(self.matchers[0], workers)
        return stretches(workers.map(self.scanner.scan, self.scanner.pieces(chunks)), self.matchers)

    def scan(
        self, chunks: Iterable[Sequences], workers: Workers, every: bool, best: bool
    ) -> Iterator[Placed]:
        def matches(found: Found) -> Placed:
            rows = self._matches(found, every)
            return self._table(found, rows), rows.start

        def thinned(found: Found) -> tuple[Table, Runs, int]:
            rows = self._matches(found, every)
            kept, runs = Runs(rows.model, rows.score, rows.start, rows.start, rows.end).merged()
            return self._table(found, rows.take(kept)), runs, found.stop

        if best:
            return best_of_overlapping(workers.map(thinned, self.stretches(chunks, workers)))
        return workers.map(matches, self.stretches(chunks, workers))

    def score(self, chunks: Iterable[Sequences], workers: Workers) -> Iterator[Table]:
        def best(found: Found) -> tuple[Found, Floats]:
            searcher = Searcher(found, self.scanner.lane_widths)
            return found, np.column_stack(list(map(searcher.best_scores, self.matchers)))

        carried = np.full(len(self.matchers), -np.inf)  # the best so far of an unfinished record
        for found, scores in workers.map(best, self.stretches(chunks, workers)):
            scores[0] = np.maximum(scores[0], carried)
            done = len(scores) - int(found.records.ends[-1] >= found.stop)
            carried = scores[done:].max(axis=0, initial=-np.inf)
            yield self._score_table(found.records[:done], scores[:done])

    def site_table(self, found: Found, model: int, matched: Matched) -> Table:
        """The sites of one model's matches."""
        return self._sites(
            found, _rows([matched])._replace(model=np.full(len(matched.start), model))
        )

    def _matches(self, found: Found, every: bool) -> Rows:
        """Those of all modules, in order of start."""
        searcher = Searcher(found, self.scanner.lane_widths)
        search = searcher.every_match if every else searcher.minimal_spans
        rows = _rows(list(map(search, self.matchers)))
        return rows.take(np.argsort(rows.start, kind="stable")) if self.matchers[1:] else rows

    def _table(self, found: Found, rows: Rows) -> Table:
        columns = {
            **place(found.records, rows.record, rows.start, rows.end, rows.minus),
            "model": Labels(rows.model, self._names),
            "score": rows.score,
            **region_column(found.records, rows.record),
        }
        return Table(columns, self._sites(found, rows))

    def _sites(self, found: Found, rows: Rows) -> Table:
        records, record = found.records, rows.record
        turned = records.places.reverse[record] if records.places else np.zeros(len(record), bool)
        count = np.diff(self._first_column)[rows.model].sum()
        sites = Sites(*np.empty((6, count), np.int64), np.empty(count))  # type: ignore[call-arg]
        _list_sites(found.hits, self.scanner.lane_widths, rows, turned, self._first_column, sites)
        return Table(
            {
                "match": sites.match,
                "site": Labels(sites.column, self._column_names),
                "motif": Labels(sites.motif, self.scanner.names),
                **extent(records, record[sites.match], sites.start, sites.end, sites.minus),
                "score": sites.score,
            }
        )

    def _score_table(self, records: Records, scores: Floats) -> Table:
        record, model = np.indices(scores.shape).reshape(2, -1)
        scores, matches = module_verdicts(scores, np.array([m.min_score for m in self.matchers]))
        return Table(
            {
                "sequence": Labels(record, records.names),
                "model": Labels(model, self._names),
                "score": scores.ravel(),
                "match": matches.ravel().astype(np.int64),
            }
        )


def _rows(parts: Sequence[Matched]) -> Rows:
    counts, columns = np.array([part.hits.shape for part in parts]).T
    model = np.repeat(np.arange(len(parts)), counts)
    *plain, hits = zip(*parts, strict=True)
    first_hit, flat = running_starts(columns[model])[:-1], np.concatenate(hits, axis=None)
    return Rows(*map(np.concatenate, plain), model, first_hit, flat)  # type: ignore[call-arg]
