"""Reads the alleles of a VCF file."""

import re
from collections import Counter
from typing import NamedTuple

from crmlang import files
from crmlang.diagnostics import CrmError, Span, error

MOST_ALLELES = 10_000_000
LONGEST_ALLELE = 10_000

_COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT"]
_BASES = re.compile("[ACGTNMRWSYKVHDB]+")


class Allele(NamedTuple):
    chromosome: str
    start: int  # of REF, from 0
    id: str
    ref: str
    alt: str
    line: int


def read_alleles(path: files.PathLike, skipped: Counter[str]) -> list[Allele]:
    """One for each ALT of each record. Those that cannot be applied are counted by cause."""
    alleles: list[Allele] = []
    name, started = files.label(path), False
    for number, line in enumerate(files.read_lines(path), 1):
        cells = line.split("\t", 5)
        if len(cells) < 6 or " " in line or '"' in line:
            cells = cells if len(cells) > 4 else line.split(None, 5)
            cells = [cell.strip(' "\n') for cell in cells]
        if len(cells) > 4 and cells[1].isdecimal() and not cells[0].startswith("#"):
            started = True
            _add_record(alleles, cells, number, skipped)
            if len(alleles) > MOST_ALLELES:
                message = f"the file has over {MOST_ALLELES:,} alleles"
                raise error("too-large", message, Span(name), "split it by chromosome")
        elif cells and cells[0].lstrip("#").upper().startswith("CHROM"):
            started = True
            if [cell.lstrip("#").upper() for cell in cells[:5]] != _COLUMNS:
                raise _bad_line(name, number, line)
        elif any(cells) and not cells[0].startswith("#") and (started or len(cells) > 4):
            raise _bad_line(name, number, line)
    if not started:
        raise error("bad-vcf", "this is no VCF: it has no #CHROM line and no variant", Span(name))
    return alleles


def _add_record(alleles: list[Allele], cells: list[str], line: int, skipped: Counter[str]) -> None:
    chromosome, start, ref = cells[0], int(cells[1][:18]) - 1, cells[3].upper()
    for alt in cells[4].upper().split(","):
        alt = alt.strip()
        if alt in (".", "", ref):
            skipped["no other allele"] += 1
        elif not (_BASES.fullmatch(alt) and _BASES.fullmatch(ref)):
            skipped["symbolic or not spelled out"] += 1
        elif max(len(ref), len(alt)) > LONGEST_ALLELE:
            skipped[f"longer than {LONGEST_ALLELE:,} bases"] += 1
        else:
            alleles.append(Allele(chromosome, start, cells[2] or ".", ref, alt, line))


def _bad_line(path: str, number: int, line: str) -> CrmError:
    message = "expected tab-separated CHROM, POS (a whole number), ID, REF and ALT"
    return error("bad-vcf", message, Span(path, number, source=line.rstrip("\n")[:200]))
