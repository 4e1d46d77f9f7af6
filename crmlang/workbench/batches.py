"""Whole records with their hits, so that many versions of a module can be tried on one scan."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Flags, Ints, ranges
from crmlang.hits.layout import Hits
from crmlang.hits.scanner import Found, Scanner, take_hits
from crmlang.io.sequences import Records, Sequences
from crmlang.match.layout import BEST_OF_RECORD
from crmlang.match.matcher import Matched, Matcher
from crmlang.model.geometry import Geometry
from crmlang.model.motif import Motif
from crmlang.syntax import nodes


class Trial(Matcher):
    """A matcher that also tells which hits make each record's best match."""

    def overlapping_as(self, original: nodes.Crm) -> "Trial":
        """Loosening a line must not change which sites may overlap."""
        whole = evolve(original, lines=(*self.crm.sites, *original.rules))
        self.geometry = Geometry(whole, self._motifs, self.crm.rules)
        return self

    def facing(self, minus: bool) -> "Trial":
        self._orientations = (minus,)
        return self

    def best_matches(self, found: Found) -> Matched:
        """Of each record that has one, any `score >=` line aside."""
        matched = self._search(found, BEST_OF_RECORD)
        return matched.take(least_of_each(found.records.index_at(matched.start), -matched.score))


def least_of_each(groups: Ints, *keys: np.ndarray) -> Ints:
    """The row of each group that sorts first by the keys, in order of group."""
    order = np.lexsort((*keys[::-1], groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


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

    def record_of(self, matched: Matched) -> Ints:
        return self.record_of_hit[matched.hits[:, 0]]

    def best(self, trial: Trial, records: Ints) -> Matched:
        """The best match of each of these records, which are in order; `score >=` aside."""
        found, hits = self._part(records)
        matched = trial.best_matches(found)
        return evolve(matched, hits=hits[matched.hits])

    def passing(self, trial: Trial, records: Ints) -> Matched:
        matched = self.best(trial, records)
        return matched.take(matched.score >= trial.min_score)

    def every(self, trial: Trial, records: Ints) -> Matched:
        found, hits = self._part(records)
        matched = trial.every_match(found)
        return evolve(matched, hits=hits[matched.hits])

    def _part(self, records: Ints) -> tuple[Found, Ints]:
        chosen = self.records[records]
        first, last = np.searchsorted(self.hits.start, (chosen.starts, chosen.ends))
        hits = ranges(first, last - first)
        return evolve(self.found, hits=take_hits(self.hits, hits), records=chosen), hits


def joined_matches(parts: Sequence[Matched]) -> Matched:
    names = ("start", "end", "score", "minus", "hits")
    return Matched(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
