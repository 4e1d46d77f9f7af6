"""Places and numbers in words, as pieces to `spell` for many rows at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.io.placing import positions
from crmlang.io.sequences import Records
from crmlang.io.spelling import Piece
from crmlang.io.text import Text
from crmlang.workbench.batches import Batch

_STRANDS = Text.of([" (+)", " (-)"])


def stretch_labels(
    records: Records, record: Ints, start: Ints, end: Ints, minus: Ints | Flags
) -> list[Piece]:
    """Such as `12-20 (+)`, in the coordinates that `scan` reports."""
    start, end, minus = positions(records, record, start, end, minus)
    return [start, "-", end, _STRANDS[minus.astype(np.int64)]]


def hit_labels(batch: Batch, hits: Ints) -> list[Piece]:
    lanes, names = batch.hits.lane[hits], Text.of(batch.scanner.names)
    where = batch.record_of_hit[hits], batch.hits.start[hits], batch.ends[hits], lanes & 1
    return [names[lanes >> 1], " at ", *stretch_labels(batch.records, *where)]


def worded(words: Callable[[Any], str], values: Ints | Floats | Flags) -> Text:
    """`words` is called once for each distinct value."""
    distinct, kind = np.unique(values, return_inverse=True)
    return Text.of(list(map(words, distinct.tolist())))[kind]


def decimals(values: Floats) -> Text:
    """With two of them."""
    return worded("{:.2f}".format, values.round(2))


def digits(values: Floats) -> Text:
    """Three that are significant."""
    scale = 10 ** (2 - np.floor(np.log10(np.abs(values) + 1e-100)))
    return worded("{:.3g}".format, np.rint(values * scale) / scale)
