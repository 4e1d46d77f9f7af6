"""The genes of a GTF or GFF3 file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from crmlang import limits
from crmlang.arrays import Flags, Ints
from crmlang.diagnostics import error
from crmlang.io.cells import Cells
from crmlang.io.region_columns import STRANDS, Regions
from crmlang.io.spelling import spell
from crmlang.io.text import Text

CHROMOSOME, SOURCE, KIND, START, END, SCORE, STRAND, PHASE = range(COLUMNS := 8)
_ATTRIBUTE = re.compile(r'(\w+)(?:=|\s+"?)((?<==)[^;]*|(?<=")[^"]*|[^;\s]+)')
_GENE_KINDS = re.compile(r"(\w+_)?gene|pseudogene")
_NAME_KEYS = ("gene_id", "ID", "locus_tag", "Name", "gene_name", "gene")
_GENE_ID, _QUOTE = b'\tgene_id "', ord('"')


class _Gene(NamedTuple):
    chromosome: str
    name: str
    aliases: str
    start: int
    end: int
    strand: int
    line: int


def are_features(cells: Cells) -> Flags:
    placed = (cells[START].digits() >= 0) & (cells[END].digits() >= 0)
    return placed & cells[STRAND].is_one_of(b"-+.?") & cells[PHASE].is_one_of(b".012")


def genes(blocks: Iterable[Cells]) -> Iterator[Regions]:
    """Gene lines; in a file with none, the span of the features that share a `gene_id`."""
    found: list[_Gene] = []
    spans: dict[tuple[str, int, str | None], _Gene] = {}
    for cells in _features(blocks):
        codes, kinds = cells[KIND].distinct()
        is_gene = np.array([bool(_GENE_KINDS.fullmatch(kind)) for kind in kinds], bool)[codes]
        if is_gene.any():
            lines = cells.take(is_gene)
            found += (gene for gene, _ in _named(lines, *_bounds(lines)))
        elif not found:
            for part, key in _gene_parts(cells):
                kin = part.chromosome, part.strand, key
                if key is not None and (seen := spans.setdefault(kin, part)) is not part:
                    start, end = min(seen.start, part.start), max(seen.end, part.end)
                    spans[kin] = seen._replace(start=start, end=end)
    if columns := list(zip(*(found or spans.values()), strict=True)):
        yield Regions(*map(Text.of, columns[:3]), *map(np.array, columns[3:]))  # type: ignore[arg-type]


def _features(blocks: Iterable[Cells]) -> Iterator[Cells]:
    """Other lines may come only before the first, as a title does."""
    started = False
    for cells in blocks:
        good = are_features(cells)
        for row in np.flatnonzero(~good & (np.logical_or.accumulate(good) | started))[:1].tolist():
            message = "expected nine tab-separated GTF or GFF3 columns"
            raise error("bad-region", message, cells.span(row))
        if good.any():
            started = True
            yield cells.take(good)


def _bounds(cells: Cells) -> tuple[Ints, Ints]:
    starts, ends = cells[START].digits() - 1, cells[END].digits()
    for row in np.flatnonzero((starts < 0) | (ends < starts) | (ends > limits.LENGTH))[:1].tolist():
        raise error("bad-region", "a feature needs 1 <= start <= end", cells.span(row))
    return starts, ends


def _gene_parts(cells: Cells) -> Iterator[tuple[_Gene, str | None]]:
    """Lines that open with the same `gene_id` are joined first, so that only one is parsed."""
    (starts, ends), attributes = _bounds(cells), cells.after(PHASE)
    first = attributes.before(b";")
    is_id = first.starts_with(_GENE_ID) & (first.data[first.ends - 1] == _QUOTE)
    keys = attributes.cut(0, np.where(is_id, first.lengths, attributes.lengths))
    codes, rows = spell([cells[CHROMOSOME], "\t", cells[STRAND], keys], len(cells)).kinds()
    least, most = starts[rows], ends[rows]
    np.minimum.at(least, codes, starts)
    np.maximum.at(most, codes, ends)
    return _named(cells.take(rows), least, most)


def _named(cells: Cells, starts: Ints, ends: Ints) -> Iterator[tuple[_Gene, str | None]]:
    """Each with its `gene_id`."""
    texts = cells[CHROMOSOME], cells[STRAND], cells.after(PHASE)
    numbers = starts.tolist(), ends.tolist(), cells.numbers.tolist()
    for chromosome, strand, attributes, start, end, line in zip(*texts, *numbers, strict=True):
        facts = dict(_ATTRIBUTE.findall(attributes.lstrip().partition("\t")[0]))
        names = [unquote(facts[key]).strip() for key in _NAME_KEYS if key in facts]
        name, *aliases = names or [f"{chromosome}:{start}-{end}"]
        place = start, end, STRANDS[strand], line
        yield _Gene(unquote(chromosome), name, "\t".join(aliases), *place), facts.get("gene_id")
