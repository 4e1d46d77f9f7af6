"""Keeps the best of each run of overlapping matches, as they stream past."""

from collections.abc import Iterable, Iterator

import numpy as np

from crmlang.arrays import Ints
from crmlang.io.table import Labels, Table

Placed = tuple[Table, Ints]  # matches in order, and where each starts on the axis


def best_of_overlapping(stream: Iterable[Placed]) -> Iterator[Placed]:
    """Each model is thinned apart from the others. Of equal scores, the first is kept."""
    held: list[Table] = []
    starts = reaches = np.empty(0, np.int64)  # a held match reaches as far as its whole run
    for table, new in stream:
        starts = np.concatenate((starts, new))
        reaches = np.concatenate((reaches, new + table["end"] - table["start"]))
        table, latest = Table.joined([*held, table]), starts.max(initial=0)
        best, reaches = _winners(table, starts, reaches)
        table, starts = table.take(best), starts[best]
        # A run that reaches past the latest start may go on; all after its best must wait too.
        waits = np.logical_or.accumulate(reaches > latest)
        yield table.take(~waits), starts[~waits]
        held, starts, reaches = [table.take(waits)], starts[waits], reaches[waits]
    for table in held:
        yield table, starts


def _winners(table: Table, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The best row of each run, in order, and where its run ends."""
    models = table.columns["model"]
    assert isinstance(models, Labels)
    is_best, reaches = np.zeros(len(table), bool), ends.copy()
    for model in range(len(models.names)):
        rows = np.flatnonzero(models.codes == model)
        reached = np.maximum.accumulate(ends[rows])
        opens = starts[rows] >= np.concatenate(([0], reached))[:-1]
        best = rows[np.lexsort((-table["score"][rows], opens.cumsum()))[opens]]
        is_best[best], reaches[best] = True, reached[np.roll(opens, -1)]
    return np.flatnonzero(is_best), reaches[is_best]
