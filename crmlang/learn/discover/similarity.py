"""How alike motifs are."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Floats
from crmlang.io import jaspar
from crmlang.io.motif_files import MotifEntry


class Likeness(NamedTuple):
    """The query, reverse-complemented if `reverse`, starts at column `offset` of motif `which`."""

    which: int
    similarity: float
    offset: int
    reverse: bool


class Library:
    """Similarity is the cosine between matrices of probabilities less 1/4, at their best overlap.

    It is 1 for equal motifs. Columns that overhang count against it, so a part is unlike a whole.
    """

    def __init__(self, matrices: Sequence[Floats]) -> None:
        self._columns = np.zeros((max(map(len, matrices)), len(matrices), 4))
        for index, matrix in enumerate(matrices):
            self._columns[: len(matrix), index] = matrix / matrix.sum(axis=1, keepdims=True) - 0.25
        self._columns /= np.sqrt((self._columns**2).sum(axis=(0, 2)) + 1e-12)[:, None]

    def nearest(self, probabilities: Floats) -> Likeness:
        query = _unit(probabilities - 0.25)
        longest, count, _ = self._columns.shape
        cosines = np.zeros((2, longest + len(query) - 1, count))
        for strand, columns in enumerate((query, query[::-1, ::-1])):
            for lag, column in enumerate(columns[::-1]):
                cosines[strand, lag : lag + longest] += self._columns @ column
        reverse, lag, which = map(int, np.unravel_index(cosines.argmax(), cosines.shape))
        return Likeness(which, float(cosines.max()), lag - len(query) + 1, bool(reverse))


def _unit(matrix: Floats) -> Floats:
    return matrix / max(float(np.linalg.norm(matrix)), 1e-12)


def nearest_in_jaspar(probabilities: Floats, taxon: str | None) -> tuple[MotifEntry, Likeness]:
    entries, library = jaspar_library(taxon)
    likeness = library.nearest(probabilities)
    return entries[likeness.which], likeness


@cache
def jaspar_library(taxon: str | None) -> tuple[list[MotifEntry], Library]:
    entries = jaspar.collection(taxon)
    return entries, Library([np.array(entry.matrix.rows) + 1e-9 for entry in entries])
