"""The regions of a BED file."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from crmlang import limits
from crmlang.arrays import Ints
from crmlang.diagnostics import error
from crmlang.io.cells import Cells
from crmlang.io.region_columns import NO_STRAND, Regions, loci, strands_of
from crmlang.io.text import Text

CHROMOSOME, START, END, NAME, SCORE, STRAND = range(6)
_WHOLE_NUMBER = re.compile(r"-?[0-9]+(\.0)?|[0-9]{1,3}(,[0-9]{3})+|[0-9]\.?[0-9]*[eE]\+[0-9]{1,2}")
_LOCUS = re.compile(r":\d+-\d")
_NO_NUMBER = -2


def rows(blocks: Iterable[Cells]) -> Iterator[Regions]:
    started = False
    for cells in blocks:
        starts, ends = _coordinates(cells[START]), _coordinates(cells[END])
        first = 0
        while not started and first < len(cells):  # past titles and header rows
            started = max(starts[first], ends[first]) != _NO_NUMBER
            started = started or bool(_LOCUS.search(cells.lines[first]))
            first += not started
        cells = cells.take(np.arange(len(cells)) >= first)
        yield _regions(cells, starts[first:], ends[first:])


def _regions(cells: Cells, starts: Ints, ends: Ints) -> Regions:
    strands, names = strands_of(cells[STRAND]), cells[NAME]
    if len(short := np.flatnonzero(cells[STRAND].lengths == 0)):  # some tools leave out a column
        for column in (NAME, SCORE):
            signs = strands_of(cells[column][short])
            strands[short] = np.where(np.abs(signs) == 1, signs, strands[short])
    _check(cells, starts, ends, strands)
    if (unnamed := strands_of(names) != NO_STRAND).any():
        names = names.otherwise(unnamed, loci(cells[CHROMOSOME], starts, ends))
    texts = cells[CHROMOSOME], names, Text.blank(len(cells))
    return Regions(*texts, starts, ends, strands, cells.numbers).packed()


def _check(cells: Cells, starts: Ints, ends: Ints, strands: Ints) -> None:
    unread = (starts == _NO_NUMBER) | (ends == _NO_NUMBER)
    backward = (starts < 0) | (ends < starts) | (ends > limits.LENGTH)
    for row in np.flatnonzero(unread | backward | (strands == NO_STRAND))[:1].tolist():
        message = f"the strand is '{cells[STRAND][row]}', not '+', '-' or '.'"
        message = "a region needs 0 <= start <= end" if backward[row] else message
        message = "expected a chromosome, a start and an end" if unread[row] else message
        raise error("bad-region", message, cells.span(row))


def _coordinates(cells: Text) -> Ints:
    """Whole numbers, also as R or a spreadsheet writes them. One out of range stays so."""

    def coordinate(cell: str) -> int:
        if not _WHOLE_NUMBER.fullmatch(cell):
            return _NO_NUMBER
        return int(min(max(float(cell[:40].replace(",", "")), -1), limits.LENGTH + 1))

    numbers = cells.digits()
    if len(odd := np.flatnonzero(numbers < 0)):
        numbers[odd] = list(map(coordinate, cells[odd]))
    return numbers
