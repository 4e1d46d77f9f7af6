"""Reads regions and genes from BED, GTF and GFF3 files."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from crmlang import files
from crmlang.diagnostics import Span, error
from crmlang.io import bed, gff
from crmlang.io.cells import Cells, read_cells
from crmlang.io.region_columns import Regions

_TELLING_LINES = 4


def read_regions(path: files.PathLike) -> Regions:
    """The rows of a BED file, or the genes of a GTF or GFF3 file."""
    blocks, head = _data_lines(read_cells(path, gff.COLUMNS)), []
    for cells in blocks:
        head.append(cells)
        if sum(map(len, head)) >= _TELLING_LINES:
            break
    tops = (cells.take(np.arange(len(cells)) < _TELLING_LINES) for cells in head)
    features = [flag for cells in tops for flag in gff.are_features(cells)]
    read = gff.genes if any(features[:_TELLING_LINES]) else bed.rows
    if not (parts := [part for part in read(chain(head, blocks)) if len(part)]):
        where = Span(files.label(path), 1)
        raise error("no-regions", "the file holds no BED regions and no genes", where)
    return Regions.joined(parts)


def _data_lines(blocks: Iterable[Cells]) -> Iterator[Cells]:
    for cells in blocks:
        past_end = np.logical_or.accumulate(cells.lines.starts_with(b"##FASTA"))
        yield cells.take(~past_end & ~cells.lines.starts_with(b"#", b"track ", b"browser "))
        if past_end.any():
            return
