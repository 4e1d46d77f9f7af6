"""`sites`, with a q-value for each hit."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from crmlang import limits
from crmlang.arrays import Floats
from crmlang.io.sequences import OTHER, Sequences, encode
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.sites import site_tables
from crmlang.workbench.significance.holding import after_all, with_columns
from crmlang.workers import Workers

Keys = NDArray[np.complex128]  # a motif's index, and a p: they sort by the first, then the second


def q_site_tables(
    spec: ResolvedSpec, chunks: Iterable[Sequences], workers: Workers
) -> Iterator[Table]:
    """Benjamini and Hochberg's rate, for each motif over all the words that it was tried on.

    Only counts of each distinct p stay in memory, so a genome's hits need not.
    """
    runs, levels, q = _Runs(), _Levels(), None
    for table in after_all(map(levels.add, site_tables(spec, map(runs.add, chunks), workers))):
        if q is None:
            q = levels.q([2 * runs.words(motif.width) for motif in spec.motifs])
        yield with_columns(table, "p", q=q[np.searchsorted(levels.keys, _keys(table))])


def _keys(table: Table) -> Keys:
    return np.asarray(table.labels("motif").codes + 1j * table["p"])


class _Runs:
    """The stretches of nothing but A, C, G and T."""

    def __init__(self) -> None:
        self._bases = self._open = 0
        self._counts = np.zeros(limits.MOTIF_WIDTH + 1, np.int64)  # by length; the last is "more"

    def add(self, chunk: Sequences) -> Sequences:
        others = np.flatnonzero(encode(chunk.letters, chunk.masked) >= OTHER)
        lengths = np.diff(others, prepend=-1 - self._open, append=len(chunk.letters)) - 1
        self._bases, self._open = self._bases + len(chunk.letters) - len(others), int(lengths[-1])
        closed = np.minimum(lengths[:-1], limits.MOTIF_WIDTH)
        self._counts += np.bincount(closed, minlength=len(self._counts))
        return chunk

    def words(self, width: int) -> int:
        return self._bases - int(self._counts @ np.arange(len(self._counts)).clip(max=width - 1))


class _Levels:
    def __init__(self) -> None:
        self.keys: Keys = np.empty(0, complex)
        self._counts: Floats = np.empty(0)
        self._new: list[Keys] = []

    def add(self, table: Table) -> Table:
        self._new.append(_keys(table))
        if sum(map(len, self._new)) > len(self.keys):
            self._merge()
        return table

    def q(self, tests: list[int]) -> Floats:
        self._merge()
        edges = np.searchsorted(self.keys.real, np.arange(len(tests) + 1))
        q = np.empty(len(self.keys))
        for count, part in zip(tests, map(slice, edges, edges[1:]), strict=True):
            rates = self.keys.imag[part] * count / self._counts[part].cumsum()
            q[part] = np.minimum.accumulate(rates[::-1])[::-1]
        return q.clip(max=1)

    def _merge(self) -> None:
        counts = np.concatenate((self._counts, np.ones(sum(map(len, self._new)))))
        self.keys, level = np.unique(np.concatenate((self.keys, *self._new)), return_inverse=True)
        self._counts, self._new = np.bincount(level, counts).astype(float), []
