"""Regions of a genome, as columns."""

import numpy as np
from attrs import frozen

from crmlang.arrays import Ints
from crmlang.io.columns import Columns
from crmlang.io.spelling import spell
from crmlang.io.text import Text

# Each way to write a strand, as 1, -1, or 0 for none.
_STRANDS = {"+": 1, "-": -1, "−": -1, "–": -1, ".": 0, "": 0, "?": 0, "*": 0}
_LONGEST = max(len(word.encode()) for word in _STRANDS)
NO_STRAND = 2  # for any other text


@frozen(eq=False)
class Regions(Columns):
    """`names` are reported. A list of ids may also use a gene's `aliases`, which tabs separate."""

    chromosomes: Text
    names: Text
    aliases: Text
    starts: Ints
    ends: Ints
    strands: Ints
    lines: Ints  # in the file


def strands_of(cells: Text) -> Ints:
    strands, short = np.full(len(cells), NO_STRAND), cells.lengths <= _LONGEST
    codes, words = cells[short].distinct()
    strands[short] = np.array([_STRANDS.get(word, NO_STRAND) for word in words], int)[codes]
    return strands


def loci(chromosomes: Text, starts: Ints, ends: Ints) -> Text:
    """The names of regions that have none."""
    return spell([chromosomes, ":", starts, "-", ends], len(starts))
