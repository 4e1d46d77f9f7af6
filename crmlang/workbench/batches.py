"""Whole records with their hits, so that many versions of a module can be tried on one scan."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Flags, Ints, ranges
from crmlang.hits.layout import Hits
from crmlang.hits.scanner import Found, Scanner, take_hits
from crmlang.io.sequences import Records, Sequences
from crmlang.match.matcher import Matcher
from crmlang.match.searcher import Matched, Searcher
from crmlang.model.motif import Motif


@frozen(eq=False, slots=False)
class Batch:
    """Matches index these hits, whichever of the records they were sought in."""

    scanner: Scanner
    hits: Hits
    records: Records

    @classmethod
    def scanned(cls, scanner: Scanner, sequences: Sequences) -> "Batch":
        hits = scanner.hits(sequences.codes)
        return cls(scanner, hits._replace(start=hits.start + sequences.origin), sequences.records)

    @property
    def motifs(self) -> list[Motif]:
        return [scoring.motif for scoring in self.scanner.scorings]

    @cached_property
    def found(self) -> Found:
        records = self.records
        return Found(self.hits, records, int(records.starts[0]), int(records.ends[-1]) + 1)

    @cached_property
    def ends(self) -> Ints:
        return self.hits.start + self.scanner.lane_widths[self.hits.lane]

    @cached_property
    def record_of_hit(self) -> Ints:
        return self.records.index_of_sorted(self.hits.start)

    def hits_of(self, motifs: Sequence[str]) -> Ints:
        chosen: Flags = np.array([name in motifs for name in self.scanner.names])
        return np.flatnonzero(chosen[self.hits.lane >> 1])

    def counts(self, hits: Ints) -> Ints:
        """How many of these hits each record has."""
        return np.bincount(self.record_of_hit[hits], minlength=len(self.records))

    def searcher(self) -> Searcher:
        return Searcher(self.found, self.scanner.lane_widths)

    @cached_property
    def _of_parts(self) -> Searcher:
        return self.searcher()

    def best(self, matcher: Matcher, records: Ints) -> Matched:
        """The best match of each of these records, which are in order; `score >=` aside."""
        return self._search(Searcher.best_matches, matcher, records)

    def passing(self, matcher: Matcher, records: Ints) -> Matched:
        matched = self.best(matcher, records)
        return matched.take(matched.score >= matcher.min_score)

    def every(self, matcher: Matcher, records: Ints) -> Matched:
        return self._search(Searcher.every_match, matcher, records)

    def _search(
        self, search: Callable[[Searcher, Matcher], Matched], matcher: Matcher, records: Ints
    ) -> Matched:
        chosen = self.records[records]
        first, last = np.searchsorted(self.hits.start, (chosen.starts, chosen.ends))
        hits = ranges(first, last - first)
        part = evolve(self.found, hits=take_hits(self.hits, hits), records=chosen)
        matched = search(self._of_parts.move_to(part), matcher)
        return evolve(matched, record=records[matched.record], hits=hits[matched.hits])
