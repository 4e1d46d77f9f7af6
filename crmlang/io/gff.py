"""The genes of a GTF or GFF3 file."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import numpy as np
from attrs import evolve

from crmlang import limits
from crmlang.arrays import Flags
from crmlang.diagnostics import error
from crmlang.io.cells import Cells
from crmlang.io.region_columns import Regions, loci, strands_of
from crmlang.io.spelling import Piece, spell
from crmlang.io.text import Text
from crmlang.native import Kernel

CHROMOSOME, SOURCE, KIND, START, END, SCORE, STRAND, PHASE = range(COLUMNS := 8)
_GENE_KINDS = re.compile(r"(\w+_)?gene|pseudogene")
_NAME_KEYS = Text.of(["gene_id", "ID", "locus_tag", "Name", "gene_name", "gene"])

_find_values = Kernel("crmlang.io.attribute_kernel", "find_values", vectorise=False)


def are_features(cells: Cells) -> Flags:
    placed = (cells[START].digits() >= 0) & (cells[END].digits() >= 0)
    return placed & cells[STRAND].is_one_of(b"-+.?") & cells[PHASE].is_one_of(b".012")


def genes(blocks: Iterable[Cells]) -> Iterator[Regions]:
    """Gene lines; in a file with none, the span of the features that share a `gene_id`."""
    whole, parts = list[Regions](), list[Regions]()
    for cells in _features(blocks):
        codes, kinds = cells[KIND].distinct()
        is_gene = np.array([bool(_GENE_KINDS.fullmatch(kind)) for kind in kinds], bool)[codes]
        if is_gene.any():
            whole.append(_unnamed(cells.take(is_gene)).packed())
        elif not whole:
            parts.append(_spans(_unnamed(cells)).packed())
    if whole or parts:
        yield _named(Regions.joined(whole) if whole else _spans(Regions.joined(parts)))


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


def _unnamed(cells: Cells) -> Regions:
    """`aliases` hold all attributes."""
    starts, ends = cells[START].digits() - 1, cells[END].digits()
    for row in np.flatnonzero((starts < 0) | (ends < starts) | (ends > limits.LENGTH))[:1].tolist():
        raise error("bad-region", "a feature needs 1 <= start <= end", cells.span(row))
    texts = cells[CHROMOSOME], Text.blank(len(cells)), cells.after(PHASE)
    return Regions(*texts, starts, ends, strands_of(cells[STRAND]), cells.numbers)


def _spans(features: Regions) -> Regions:
    """One for each `gene_id` on a strand, with the attributes of its first feature."""
    (ids,) = _values(features.aliases, _NAME_KEYS[:1])
    features, ids = features.take(ids.lengths > 0), ids[ids.lengths > 0]
    key: list[Piece] = [features.chromosomes, "\t", features.strands, "\t", ids]
    codes, firsts = spell(key, len(ids)).kinds()
    spans = features.take(firsts)
    np.minimum.at(spans.starts, codes, features.starts)
    np.maximum.at(spans.ends, codes, features.ends)
    return spans


def _named(genes: Regions) -> Regions:
    names, given = loci(genes.chromosomes, genes.starts, genes.ends), list[Piece]()
    for each in reversed(_values(genes.aliases, _NAME_KEYS)):
        names = names.otherwise(each.lengths > 0, each)
        given += each, "\t"
    texts = genes.chromosomes, names, spell(given, len(genes))
    chromosomes, names, aliases = map(_unquoted, texts)
    return evolve(genes, chromosomes=chromosomes, names=names, aliases=aliases)


def _values(rows: Text, keys: Text) -> list[Text]:
    edges = np.zeros((2, len(keys), len(rows)), np.int64)
    _find_values(rows.data, rows.starts, rows.ends, keys.data, keys.starts, keys.ends, *edges)
    return [Text(rows.data, starts, ends) for starts, ends in zip(*edges, strict=True)]


def _unquoted(text: Text) -> Text:
    return Text.of(list(map(unquote, text))) if "%" in text.whole else text
