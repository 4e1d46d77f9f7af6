"""The records of a search, from which the sites of each motif found are erased."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Floats, Ints, ranges
from crmlang.hits.scanner import Scanner
from crmlang.io.sequences import OTHER
from crmlang.learn.dataset import Dataset
from crmlang.learn.discover.layout import GROUP, GROUPS, LANES, MATRICES, ROWS, WIDEST
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.native import Kernel
from crmlang.workers import Workers

STEPS_PER_BIT = 32

_best_sites = Kernel("crmlang.learn.discover.kernels", "best_sites", vectorise=False)

_MARGIN = 3 * WIDEST  # other letters at both ends, so that a site's flanks can always be read
_NO_SITE = -(32767 // GROUP)  # for another letter: more than a site can gain, yet a group fits
_COMPLEMENT = np.array([3, 2, 1, 0, OTHER], np.uint8)


class Field:
    """`weights` make the records of a class that share DNA count as one together."""

    def __init__(self, data: Dataset, groups: Ints, background: Background) -> None:
        self._data, self._groups, records = data, groups, data.sequences.records
        self.labels, self.background = data.labels, background
        self.codes = np.pad(data.sequences.codes, _MARGIN, constant_values=OTHER)
        self.starts, self.ends = records.starts + _MARGIN, records.ends + _MARGIN
        self.weights = _weights(data, groups)
        self.positives = float(self.weights[self.labels].sum())
        self.negatives = float(self.weights[~self.labels].sum()) * length_discount(data)
        self._words = _words_of(self.codes)

    def evidence(self, positives: Floats, negatives: Floats) -> Floats:
        """The log-likelihood ratio, in nats, for more of the positives having a site; else 0."""
        negatives = np.minimum(negatives, self.negatives)
        ratio = _entropy(positives + negatives, self.positives + self.negatives)
        ratio -= _entropy(positives, self.positives) + _entropy(negatives, self.negatives)
        return np.where(positives * self.negatives > negatives * self.positives, ratio, 0.0)

    def best_sites(self, matrices: Sequence[Floats], workers: Workers) -> tuple[Floats, Ints]:
        """Each record's best score in bits, or 0 if none is higher, and its site: by matrix."""
        tables = _tables(matrices)
        scores, sites = np.zeros((2, len(self.starts), MATRICES), np.int64)

        def scan(part: slice) -> int:
            places, keys = (self.starts[part], self.ends[part]), np.empty(LANES, np.int32)
            return _best_sites(self._words, *places, tables, keys, scores[part], sites[part])

        size = -(-len(scores) // workers.threads)
        list(workers.map(scan, (slice(at, at + size) for at in range(0, len(scores), size))))
        return scores.T / STEPS_PER_BIT, sites.T

    def bases(self, sites: Ints, width: int, flank: int = 0) -> Bytes:
        """A row for each site, read on its strand."""
        offsets, minus = np.arange(-flank, width + flank), (sites & 1).astype(bool)[:, None]
        read = self.codes[(sites >> 1)[:, None] + np.where(minus, offsets[::-1], offsets)]
        stranded: Bytes = np.where(minus, _COMPLEMENT[read], read)
        return stranded

    def unerased(self) -> "Field":
        return Field(self._data, self._groups, self.background)

    def erase(self, motif: Motif) -> None:
        erase_hits(self.codes, motif, self.background)
        self._words = _words_of(self.codes)


def erase_hits(codes: Bytes, motif: Motif, background: Background) -> Ints:
    """Returns where the hits started."""
    starts = Scanner([motif], background).hits(codes).start
    codes[ranges(starts, np.full(len(starts), motif.width))] = OTHER
    return starts


def length_discount(data: Dataset) -> float:
    """Short negatives count as fewer, else any word would look enriched in longer positives."""
    readable = np.r_[0, np.cumsum(data.sequences.codes != OTHER)]
    lengths = readable[data.sequences.records.ends] - readable[data.sequences.records.starts]
    return min(1.0, (lengths[~data.labels].mean() + 1) / (lengths[data.labels].mean() + 1))


def _weights(data: Dataset, groups: Ints) -> Floats:
    """Shuffles of one record share nothing with each other, so each counts as that record does."""
    kin = 2 * groups + data.labels
    _, first = np.unique(2 * data.family + data.labels, return_index=True)
    return 1 / np.bincount(kin[first])[kin]


def _entropy(part: Floats, whole: float) -> Floats:
    rest = np.maximum(whole - part, 0)
    nats: Floats = -(part * np.log(part / whole + 1e-300) + rest * np.log(rest / whole + 1e-300))
    return nats


def _words_of(codes: Bytes) -> NDArray[np.uint16]:
    words = np.zeros(len(codes) - GROUP + 1, np.uint16)
    for offset in range(GROUP):
        words *= 5
        words += codes[offset : offset + len(words)]
    return words


def _tables(matrices: Sequence[Floats]) -> NDArray[np.int16]:
    """The score of each word in each group of columns, by lane. `matrices` are in bits."""
    columns = np.zeros((WIDEST, 5, LANES), np.int16)
    for index, bits in enumerate(matrices):
        steps = np.rint(bits * STEPS_PER_BIT)
        columns[: len(bits), :4, 2 * index] = steps
        columns[: len(bits), :4, 2 * index + 1] = steps[::-1, ::-1]
        columns[: len(bits), OTHER, 2 * index : 2 * index + 2] = _NO_SITE
    tables = np.zeros((GROUPS, 1, LANES), np.int16)
    for offset in range(GROUP):
        tables = (tables[:, :, None] + columns[offset::GROUP, None]).reshape(GROUPS, -1, LANES)
    return tables.reshape(GROUPS * ROWS, LANES)
