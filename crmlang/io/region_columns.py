"""Regions of a genome, as columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import astuple, frozen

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
        columns: list[Any] = list(zip(*(part._columns for part in parts), strict=True))
        return cls(*map(Text.joined, columns[:3]), *map(np.concatenate, columns[3:]))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints) -> "Regions":
        return Regions(*(column[rows] for column in self._columns))

    @property
    def _columns(self) -> tuple[Any, ...]:
        return astuple(self, recurse=False)
