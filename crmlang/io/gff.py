"""The genes of a GTF or GFF3 file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from crmlang import limits
from crmlang.diagnostics import error
from crmlang.io.cells import Cells
from crmlang.io.region_columns import STRANDS, Regions
from crmlang.io.text import Text

FEATURE = re.compile(r"[^\t]*\t[^\t]*\t([^\t]*)\t\d+\t\d+\t[^\t]*\t[-+.?]\t[.012](\t|\s*$)")
_ATTRIBUTE = re.compile(r'(\w+)(?:=([^;]*)|\s+"([^"]*)"|\s+([^;\s]+))')
_GENE_KINDS = re.compile(r"(\w+_)?gene|pseudogene")
_NAME_KEYS = ("gene_id", "ID", "locus_tag", "Name", "gene_name", "gene")


class _Gene(NamedTuple):
    chromosome: str
    name: str
    aliases: str
    start: int
    end: int
    strand: int
    line: int


def genes(blocks: Iterable[Cells]) -> Iterator[Regions]:
    """Gene lines; in a file with none, the span of the features that share a `gene_id`."""
    found: list[_Gene] = []
    spans: dict[tuple[str, int, str], _Gene] = {}
    for cells in blocks:
        for row, line in enumerate(cells.lines):
            if not (feature := FEATURE.match(line)):
                if found or spans:
                    message = "expected nine tab-separated GTF or GFF3 columns"
                    raise error("bad-region", message, cells.span(row))
            elif feature[1].endswith("gene") and _GENE_KINDS.fullmatch(feature[1]):
                found.append(_feature(cells, row, line)[0])
            elif not found:
                part, key = _feature(cells, row, line)
                if key is not None:
                    seen = spans.get(kin := (part.chromosome, part.strand, key), part)
                    start, end = min(seen.start, part.start), max(seen.end, part.end)
                    spans[kin] = seen._replace(start=start, end=end)
    if columns := list(zip(*(found or spans.values()), strict=True)):
        yield Regions(*map(Text.of, columns[:3]), *map(np.array, columns[3:]))  # type: ignore[arg-type]


def _feature(cells: Cells, row: int, line: str) -> tuple[_Gene, str | None]:
    """With its `gene_id`."""
    fields = [*line.split("\t"), ""]
    start, end = int(fields[3][:18]) - 1, int(fields[4][:18])
    if not 0 <= start <= end <= limits.LENGTH:
        raise error("bad-region", "a feature needs 1 <= start <= end", cells.span(row))
    facts = {key: "".join(values) for key, *values in _ATTRIBUTE.findall(fields[8])}
    names = [unquote(facts[key]).strip() for key in _NAME_KEYS if key in facts]
    name, *aliases = names or [f"{fields[0]}:{start}-{end}"]
    place = start, end, STRANDS[fields[6]], int(cells.numbers[row])
    return _Gene(unquote(fields[0]), name, "\t".join(aliases), *place), facts.get("gene_id")
