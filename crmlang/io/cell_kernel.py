"""Splits lines into cells, however a spreadsheet or a person has separated and quoted them."""

from crmlang.arrays import Bytes, Ints
from crmlang.native.jit import jit

TAB, SPACE, QUOTE, SEMICOLON, COMMA = b'\t ";,'


@jit
def split_lines(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    tabs_only: int,
    indented: int,
    cell_starts: Ints,
    cell_ends: Ints,
    counts: Ints,
) -> int:
    """Cells are by column and line. A line's count ends with its last cell that holds something.

    A line that is `indented` has its start moved to its first word.
    """
    for line in range(len(starts)):
        at, end = starts[line], ends[line]
        while indented and at < end and data[at] <= SPACE:
            at += 1
        starts[line], counts[line] = at, 0
        separator = _separator(data, at, end, tabs_only)
        for column in range(len(cell_starts)):
            while at < end and _is_padding(data[at]) and data[at] != separator:
                at += 1
            first = at
            while at < end and (data[at] != separator if separator else data[at] > SPACE):
                at += 1
            last = at
            while last > first and _is_padding(data[last - 1]):
                last -= 1
            cell_starts[column, line], cell_ends[column, line] = first, last
            counts[line] = column + 1 if last > first else counts[line]
            at = min(at + 1, end)
    return 0


@jit
def _is_padding(byte: int) -> bool:
    return byte <= SPACE or byte == QUOTE


@jit
def _separator(data: Bytes, start: int, end: int, tabs_only: int) -> int:
    """0 stands for any run of spaces. After three words, a comma is taken as part of a cell."""
    for choice in range(1 if tabs_only else 3):
        mark, words = TAB if choice == 0 else SEMICOLON if choice == 1 else COMMA, 0
        for at in range(start, end):
            if data[at] == mark:
                return mark if mark == TAB or words <= 2 else 0
            words += data[at] > SPACE and (at == start or data[at - 1] <= SPACE)
    return 0
