"""Keeps the best of each run of overlapping matches, as they stream past."""

from collections.abc import Iterable, Iterator

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Floats, Ints
from crmlang.io.columns import Columns
from crmlang.io.table import Table

Placed = tuple[Table, Ints]  # matches in order, and where each starts on the axis


@frozen(eq=False)
class Runs(Columns):
    """Runs of one model's overlapping matches, in order of their best ones' starts."""

    model: Ints
    score: Floats  # of the best match
    start: Ints  # of the best match
    first: Ints  # of the whole run
    reach: Ints

    def merged(self) -> tuple[Ints, "Runs"]:
        """The best row of each longer run, and those runs. Of equal scores, the first is kept."""
        order = np.argsort(self.model, kind="stable")
        # Laid end to end, the models' runs make one sorted list.
        shift = self.model[order] * self.reach.max(initial=0)
        reached, scores = np.maximum.accumulate(self.reach[order] + shift), self.score[order]
        is_opening = self.first[order] + shift >= np.r_[0, reached][:-1]
        opens, run = np.flatnonzero(is_opening), is_opening.cumsum() - 1
        tops = np.flatnonzero(scores == np.maximum.reduceat(scores, opens)[run])
        best, lasts = order[tops[np.searchsorted(tops, opens)]], np.roll(is_opening, -1)
        runs = evolve(
            self.take(best), first=self.first[order[opens]], reach=(reached - shift)[lasts]
        )
        return np.sort(best), runs.take(np.argsort(best))


def best_of_overlapping(stream: Iterable[tuple[Table, Runs, int]]) -> Iterator[Placed]:
    """Each table has the best matches of its runs. No later match starts before its number."""
    held: list[tuple[Table, Runs]] = []
    for table, runs, frontier in stream:
        tables, parts = zip(*held, (table, runs), strict=True)
        best, runs = Runs.joined(parts).merged()
        # A run that reaches past the frontier may go on; all after its best must wait too.
        done = int(np.logical_and.accumulate(runs.reach <= frontier).sum())
        table = Table.joined(tables)
        yield table.take(best[:done]), runs.start[:done]
        held = [(table.take(best[done:]), runs.take(slice(done, None)))]
    for table, runs in held:
        yield table, runs.start
