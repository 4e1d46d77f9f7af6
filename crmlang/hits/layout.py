"""The arrays that the scan kernel reads and writes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Floats, Ints

GROUP = 4  # bases in a word, and so columns that one table row covers
MAX_GROUPS = 8
SLOTS = 64  # bytes in a vector
OUT_OF_REACH = 255
WORDS_PER_ROUND = 8  # one branch of the filter serves this many


class Lanes(NamedTuple):
    """Lane `2 * m` is motif m on the + strand, and lane `2 * m + 1` is it on the - strand."""

    first_column: Ints  # into `weights` and `misfits`; one more entry ends the last lane
    weights: Floats  # five to a column: the fifth, minus infinity, is for other letters
    misfits: Bytes  # likewise; 1 where a pattern does not allow the base
    threshold: Floats
    max_misfits: Ints  # -1 where the score alone decides
    in_context: Ints
    gains: Floats  # those of `context_gains`, by a 1 followed by a context's bases and one more
    order: int


class Filter(NamedTuple):
    """Banks of slots. A slot tests one lane at one of the four offsets from a word's start."""

    tables: Bytes  # by group, word and slot; a bank's groups follow each other
    first_group: Ints  # by bank; one more entry ends the last
    lane: Ints  # by bank and slot
    skip: Ints  # by bank and slot: the lane's column at the first word's start, from -3 up
    max_skip: int


class Tails(NamedTuple):
    """Each motif's falling scores with their p. `guide` has a start for each band of scores."""

    first: Ints  # by motif; one more entry ends the last
    bands_per_bit: Floats
    guide: Ints
    score: Floats
    p: Floats


class Workspace(NamedTuple):
    words: Bytes  # a tile's bases, four to a byte
    masks: Ints
    steps: Ints
    keys: Ints  # the hits of a tile, unsorted
    scores: Floats
    buckets: NDArray[np.int32]


class Hits(NamedTuple):
    """Sorted by start, then by lane."""

    start: Ints
    lane: Ints
    score: Floats
