"""Reads regions and genes from BED, GTF and GFF3 files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from crmlang import files, limits
from crmlang.diagnostics import CrmError, Span, error

_GFF_LINE = re.compile(r"[^\t]*\t[^\t]*\t[^\t]*\t\d+\t\d+\t[^\t]*\t[-+.?]\t[.012](\t|\s*$)")
_ATTRIBUTE = re.compile(r'(\w+)(?:=([^;]*)|\s+"([^"]*)"|\s+([^;\s]+))')
_GENE_KINDS = re.compile(r"(\w+_)?gene|pseudogene")
_NAME_KEYS = ("gene_id", "ID", "locus_tag", "Name", "gene_name", "gene")
_WHOLE_NUMBER = re.compile(r"-?[0-9]+(\.0)?|[0-9]{1,3}(,[0-9]{3})+|[0-9]\.?[0-9]*[eE]\+[0-9]{1,2}")
_STRANDS = {"+": "+", "-": "-", "−": "-", "–": "-", ".": ".", "": ".", "?": ".", "*": "."}
_BLANK_ROW = [""] * 6


class Region(NamedTuple):
    chromosome: str
    start: int
    end: int
    strand: str  # "+", "-" or "."
    names: tuple[str, ...]  # the first is reported; a list of ids may use any
    line: int


def split_fields(line: str) -> list[str]:
    """The cells of a row, however a spreadsheet or a person has separated and quoted them."""
    if "\t" in line and " " not in line and '"' not in line:
        return line.split("\t")
    separator = next((mark for mark in "\t;," if mark in line), None)
    if separator and separator != "\t" and len(line.partition(separator)[0].split()) > 2:
        separator = None
    return [cell.strip().strip('"') for cell in line.split(separator)]


def read_regions(path: files.PathLike) -> list[Region]:
    """The rows of a BED file, or the genes of a GTF or GFF3 file."""
    name = files.label(path)
    lines = _data_lines(files.read_lines(path))
    head = [line for _, line in zip(range(4), lines, strict=False)]
    reader = _genes if any(_GFF_LINE.match(line) for _, line in head) else _bed_rows
    regions = list(reader(chain(head, lines), name))
    if not regions:
        raise error("no-regions", "the file holds no BED regions and no genes", Span(name, 1))
    return regions


def _data_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.startswith("##FASTA"):
            return
        if line.strip(' \t\n,;"') and not line.lstrip().startswith(("#", "track ", "browser ")):
            yield number, line.rstrip("\n")


def _bed_rows(lines: Iterable[tuple[int, str]], path: str) -> Iterator[Region]:
    def bad(message: str) -> CrmError:
        return error("bad-region", message, Span(path, number, source=line))

    started = False
    for number, line in lines:
        cells = split_fields(line.strip())
        chromosome, left, right, name, score, strand = (cells + _BLANK_ROW)[:6]
        start, end = _coordinate(left), _coordinate(right)
        if start is None or end is None:
            if not started and start is end and not re.search(r":\d+-\d", line):
                continue  # a title or a header row
            raise bad("expected a chromosome, a start and an end")
        started = True
        if not 0 <= start <= end <= limits.LENGTH:
            raise bad("a region needs 0 <= start <= end")
        if len(cells) < 6:  # some tools leave out the name or the score
            strand = score if score in ("+", "-") else name if name in ("+", "-") else ""
        if strand not in _STRANDS:
            raise bad(f"the strand is '{strand}', not '+', '-' or '.'")
        name = f"{chromosome}:{start}-{end}" if name in _STRANDS else name
        yield Region(chromosome, start, end, _STRANDS[strand], (name,), number)


def _coordinate(cell: str) -> int | None:
    """A whole number, also as R or a spreadsheet writes it."""
    if cell.isdecimal():
        return int(cell[:18])
    return int(float(cell[:40].replace(",", ""))) if _WHOLE_NUMBER.fullmatch(cell) else None


def _genes(lines: Iterable[tuple[int, str]], path: str) -> list[Region]:
    """Gene lines; in a file with none, the span of the features that share a `gene_id`."""
    genes: list[Region] = []
    spans: dict[tuple[str, str, str], Region] = {}
    for number, line in lines:
        if not _GFF_LINE.match(line):
            if genes or spans:
                message = "expected nine tab-separated GTF or GFF3 columns"
                raise error("bad-region", message, Span(path, number, source=line))
            continue
        cells = [*line.split("\t"), ""]
        is_gene = _GENE_KINDS.fullmatch(cells[2])
        if genes and not is_gene:
            continue
        start, end = int(cells[3][:18]) - 1, int(cells[4][:18])
        if not 0 <= start <= end <= limits.LENGTH:
            where = Span(path, number, source=line)
            raise error("bad-region", "a feature needs 1 <= start <= end", where)
        facts = {key: "".join(values) for key, *values in _ATTRIBUTE.findall(cells[8])}
        names = tuple(unquote(facts[key]).strip() for key in _NAME_KEYS if key in facts)
        names = names or (f"{cells[0]}:{start}-{end}",)
        region = Region(unquote(cells[0]), start, end, _STRANDS[cells[6]], names, number)
        if is_gene:
            genes.append(region)
        elif "gene_id" in facts:
            key = region.chromosome, region.strand, facts["gene_id"]
            seen = spans.get(key, region)
            spans[key] = seen._replace(start=min(seen.start, start), end=max(seen.end, end))
    return genes or list(spans.values())
