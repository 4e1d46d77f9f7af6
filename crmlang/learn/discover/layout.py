"""Sizes that the kernels and their callers share."""

from typing import NamedTuple

from crmlang.arrays import Floats, Ints

MATRICES = 16  # scanned at once
LANES = 2 * MATRICES  # lane 2 * m is matrix m, and the next is its reverse complement
GROUP = 4  # columns that one table row covers
GROUPS = 6
WIDEST = GROUP * GROUPS
ROWS = 5**GROUP  # words of four bases and the other letter
PLACE_BITS = 16  # a key is a score, then a place within a block


class Shape(NamedTuple):
    """A word of `left` bases, `gap` of any kind, and `right` more."""

    left: int
    gap: int
    right: int


class Tally(NamedTuple):
    """Arrays by word."""

    canonical: Ints  # the lower of the word and its reverse complement
    last_record: Ints
    weight: Floats
