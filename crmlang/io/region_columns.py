"""Regions of a genome, as columns."""

from attrs import frozen

from crmlang.arrays import Ints
from crmlang.io.columns import Columns
from crmlang.io.text import Text

# Each way to write a strand, as 1, -1, or 0 for none.
STRANDS = {"+": 1, "-": -1, "−": -1, "–": -1, ".": 0, "": 0, "?": 0, "*": 0}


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
