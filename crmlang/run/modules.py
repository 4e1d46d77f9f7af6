"""The matches and scores of `crm` models."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from crmlang.arrays import Floats
from crmlang.hits.layout import Hits
from crmlang.hits.scanner import Found
from crmlang.io.placing import place, region_column
from crmlang.io.sequences import Records, Sequences
from crmlang.io.table import Labels, Table
from crmlang.match.matcher import Matched, Matcher
from crmlang.match.stretches import stretches
from crmlang.model.spec import ResolvedSpec
from crmlang.run.sites import scanner_for
from crmlang.run.thinning import Placed, best_of_overlapping
from crmlang.syntax import nodes
from crmlang.workers import Workers


class Modules:
    """Modules that share one pass over the DNA."""

    def __init__(self, spec: ResolvedSpec, crms: Sequence[nodes.Crm]) -> None:
        used = {name for crm in crms for name in crm.motifs}
        motifs = tuple(motif for motif in spec.motifs if motif.name in used)
        self.scanner = scanner_for(motifs, spec.background)
        self.matchers = [Matcher(crm, motifs) for crm in crms]
        self._names = [crm.name for crm in crms]

    def stretches(self, chunks: Iterable[Sequences], workers: Workers) -> Iterator[Found]:
        workers.meanwhile(self._load_kernel)
        return stretches(workers.map(self.scanner.scan, self.scanner.pieces(chunks)), self.matchers)

    def scan(
        self, chunks: Iterable[Sequences], workers: Workers, every: bool, best: bool
    ) -> Iterator[Placed]:
        def matches(found: Found) -> Placed:
            parts = [
                matcher.every_match(found) if every else matcher.minimal_spans(found)
                for matcher in self.matchers
            ]
            table = Table.joined([self.table(found, *part) for part in enumerate(parts)])
            if len(parts) == 1:
                return table, parts[0].start
            starts = np.concatenate([part.start for part in parts])
            order = np.argsort(starts, kind="stable")
            return table.take(order), starts[order]

        placed = workers.map(matches, self.stretches(chunks, workers))
        return best_of_overlapping(placed) if best else placed

    def score(self, chunks: Iterable[Sequences], workers: Workers) -> Iterator[Table]:
        def best(found: Found) -> tuple[Found, Floats]:
            return found, np.column_stack([m.best_scores(found) for m in self.matchers])

        carried = np.full(len(self.matchers), -np.inf)  # the best so far of an unfinished record
        for found, scores in workers.map(best, self.stretches(chunks, workers)):
            scores[0] = np.maximum(scores[0], carried)
            done = len(scores) - int(found.records.ends[-1] >= found.stop)
            carried = scores[done:].max(axis=0, initial=-np.inf)
            yield self._score_table(found.records[:done], scores[:done])

    def table(self, found: Found, model: int, matched: Matched) -> Table:
        """One model's matches, each with its sites from left to right."""
        records, hits, sites = found.records, found.hits, self.matchers[model].crm.sites
        record = records.index_at(matched.start)
        count, columns = matched.hits.shape
        owner, hit = np.repeat(np.arange(count), columns), matched.hits.ravel()
        start, lane = hits.start[hit], hits.lane[hit]
        where = place(
            records, record[owner], start, start + self.scanner.lane_widths[lane], lane & 1
        )
        del where["sequence"]
        site = np.repeat(np.arange(len(sites)), [site.copies for site in sites])
        parts = Table(
            {
                "match": owner,
                "site": Labels(np.tile(site, count), [site.name for site in sites]),
                "motif": Labels(lane >> 1, self.scanner.names),
                **where,
                "score": hits.score[hit],
            }
        )
        order = np.argsort(parts["start"].reshape(count, columns), axis=1, kind="stable")
        return Table(
            {
                **place(records, record, matched.start, matched.end, matched.minus),
                "model": Labels(np.full(count, model), self._names),
                "score": matched.score,
                **region_column(records, record),
            },
            parts.take(order.ravel() + owner * columns),
        )

    def _load_kernel(self) -> None:
        """On a first run, the matcher's kernel then compiles beside the others, not after them."""
        hits = Hits(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        self.matchers[0].minimal_spans(Found(hits, Sequences.of([""], [b""]).records, 0, 1))

    def _score_table(self, records: Records, scores: Floats) -> Table:
        record, model = np.indices(scores.shape).reshape(2, -1)
        matches = np.isfinite(scores) & (scores >= [m.min_score for m in self.matchers])
        return Table(
            {
                "sequence": Labels(record, records.names),
                "model": Labels(model, self._names),
                "score": np.where(np.isfinite(scores), scores, np.nan).ravel(),
                "match": matches.ravel().astype(np.int64),
            }
        )
