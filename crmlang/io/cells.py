"""Reads tables of text as columns, a block of lines at a time."""

import re
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from crmlang import files
from crmlang.arrays import Flags, Ints
from crmlang.diagnostics import Span
from crmlang.io.text import Text
from crmlang.native import Kernel

_split_lines = Kernel("crmlang.io.cell_kernel", "split_lines", vectorise=False)
_ODD_SPACE = re.compile(r"[^\S\t\n]")


@frozen(eq=False)
class Cells:
    """`cells[2]` is the third cell of each line, or nothing where the line has fewer."""

    path: str
    numbers: Ints  # of the lines, from 1
    lines: Text
    counts: Ints  # up to each line's last cell that holds something
    _starts: Ints  # by column and line
    _ends: Ints

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, column: int) -> Text:
        return Text(self.lines.data, self._starts[column], self._ends[column])

    def after(self, column: int) -> Text:
        """The rest of each line, as it was written."""
        return Text(self.lines.data, self._ends[column], self.lines.ends)

    def take(self, which: Ints | Flags) -> "Cells":
        if which.dtype == bool and which.all():
            return self
        rows = np.flatnonzero(which) if which.dtype == bool else which
        edges = self._starts.take(rows, axis=1), self._ends.take(rows, axis=1)
        return Cells(self.path, self.numbers[rows], self.lines[rows], self.counts[rows], *edges)

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(self[column] for column in range(len(self._starts))), strict=True)

    def span(self, row: int) -> Span:
        return Span(self.path, int(self.numbers[row]), source=self.lines[row])


def read_cells(
    path: files.PathLike,
    columns: int,
    limit: float = float("inf"),
    *,
    tabs_only: bool = False,
    indented: bool = True,
) -> Iterator[Cells]:
    """The first columns of the lines that are not blank.

    Tabs separate cells, or else semicolons, commas (neither if `tabs_only`) or spaces. Unless
    lines may be `indented`, one that starts with a tab starts with an empty cell.
    """
    number = 1
    for block in files.read_blocks(path, limit):
        block = block if block.isascii() else _ODD_SPACE.sub(" ", block)
        lines = Text.lines((block if block.endswith("\n") else f"{block}\n").encode())
        counts, edges = np.empty(len(lines), np.int64), np.empty((2, columns, len(lines)), np.int64)
        _split_lines(lines.data, lines.starts, lines.ends, tabs_only, indented, *edges, counts)
        numbers, number = number + np.arange(len(lines)), number + len(lines)
        yield Cells(files.label(path), numbers, lines, counts, *edges).take(counts > 0)
