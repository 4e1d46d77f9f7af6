"""Regions of a genome, as columns."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from crmlang.arrays import Ints
from crmlang.io.text import Text

# Each way to write a strand, as 1, -1, or 0 for none.
STRANDS = {"+": 1, "-": -1, "−": -1, "–": -1, ".": 0, "": 0, "?": 0, "*": 0}


@frozen(eq=False)
class Regions:
    """`names` are reported. A list of ids may also use a gene's `aliases`, which tabs separate."""

    chromosomes: Text
    names: Text
    aliases: Text
    starts: Ints
    ends: Ints
    strands: Ints
    lines: Ints  # in the file

    @classmethod
    def joined(cls, parts: Sequence["Regions"]) -> "Regions":
        texts = zip(*(part._texts for part in parts), strict=True)
        numbers = zip(*(part._numbers for part in parts), strict=True)
        return cls(*map(Text.joined, texts), *map(np.concatenate, numbers))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints) -> "Regions":
        return Regions(*(column[rows] for column in (*self._texts, *self._numbers)))  # type: ignore[arg-type]

    @property
    def _texts(self) -> tuple[Text, ...]:
        return self.chromosomes, self.names, self.aliases

    @property
    def _numbers(self) -> tuple[Ints, ...]:
        return self.starts, self.ends, self.strands, self.lines
