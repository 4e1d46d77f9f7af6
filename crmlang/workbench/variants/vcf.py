"""Reads the alleles of a VCF file."""

from collections import Counter

import numpy as np
from attrs import frozen

from crmlang import files
from crmlang.arrays import Flags, Ints
from crmlang.diagnostics import Span, error
from crmlang.io.cells import Cells, read_cells
from crmlang.io.columns import Columns
from crmlang.io.text import Text
from crmlang.native import Kernel

MOST_ALLELES = 10_000_000
LONGEST_ALLELE = 10_000

_COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT"]
CHROM, POS, ID, REF, ALT = range(len(_COLUMNS))
_IS_BASE = np.isin(np.arange(256), list(b"ACGTNMRWSYKVHDB\n"))
_CAUSES = "no other allele", "symbolic or not spelled out", f"longer than {LONGEST_ALLELE:,} bases"

_shared_ends = Kernel("crmlang.workbench.variants.allele_kernel", "shared_ends", vectorise=False)


@frozen(eq=False)
class Alleles(Columns):
    chromosomes: Text
    ids: Text
    refs: Text
    alts: Text
    starts: Ints  # of REF, from 0
    heads: Ints  # the bases that REF and ALT start with alike
    tails: Ints
    lines: Ints


def read_alleles(path: files.PathLike, skipped: Counter[str]) -> Alleles:
    """One for each ALT of each record. Those that cannot be applied are counted by cause."""
    parts, started, count = [], False, 0
    for cells in read_cells(path, len(_COLUMNS), tabs_only=True):
        positions = cells[POS].digits()
        is_record = (positions >= 0) & (cells.counts > REF) & ~cells[CHROM].starts_with(b"#")
        started = _check_others(cells, is_record, started)
        parts.append(_alleles(cells.take(is_record), positions[is_record] - 1, skipped))
        if (count := count + len(parts[-1])) > MOST_ALLELES:
            message = f"the file has over {MOST_ALLELES:,} alleles"
            raise error("too-large", message, Span(cells.path), "split it by chromosome")
    if not started:
        message = "this is no VCF: it has no #CHROM line and no variant"
        raise error("bad-vcf", message, Span(files.label(path)))
    return Alleles.joined(parts)


def _check_others(cells: Cells, is_record: Flags, started: bool) -> bool:
    """Only comments, the header and a title may be no record. Returns whether the table began."""
    others = np.flatnonzero(~is_record & ~cells.lines.starts_with(b"##"))
    for row, after, words in zip(
        others.tolist(), is_record.cumsum()[others].tolist(), cells.take(others).rows(), strict=True
    ):
        if words[CHROM].lstrip("#").upper().startswith("CHROM"):
            started, fits = True, [word.lstrip("#").upper() for word in words] == _COLUMNS
        else:
            fits = words[CHROM].startswith("#") or not (started or after or words[ALT])
        if not fits:
            message = "expected tab-separated CHROM, POS (a whole number), ID, REF and ALT"
            raise error("bad-vcf", message, cells.span(row))
    return started or bool(is_record.any())


def _alleles(cells: Cells, starts: Ints, skipped: Counter[str]) -> Alleles:
    written = cells[ALT].packed()
    commas = np.searchsorted(written.ends, np.flatnonzero(written.data == ord(",")))
    row = np.sort(np.concatenate((np.arange(len(cells)), commas)), kind="stable")
    listed = written.data.tobytes().replace(b", ", b",").replace(b",", b"\n")
    both = Text.lines((cells[REF].packed().data.tobytes() + listed).upper())
    refs, alts = both[row], both[len(cells) :]
    heads, tails = shared = np.empty((2, len(row)), np.int64)
    _shared_ends(both.data, *(np.stack((side.starts, side.ends)) for side in (refs, alts)), shared)

    spelled, longer = both.lengths > 0, np.maximum(refs.lengths, alts.lengths)
    spelled[np.searchsorted(both.ends, np.flatnonzero(~_IS_BASE[both.data]))] = False
    missing = (alts.lengths == 0) | ((alts.lengths == 1) & alts.starts_with(b"."))
    symbolic = ~spelled[row] | ~spelled[len(cells) :]
    faults = missing | (tails == longer), symbolic, longer > LONGEST_ALLELE
    cause = np.select(faults, range(1, len(faults) + 1))
    skipped.update(_CAUSES[index - 1] for index in cause[cause > 0].tolist())
    texts = cells[CHROM][row], cells[ID][row], refs, alts
    alleles = Alleles(*texts, starts[row], heads, tails, cells.numbers[row]).take(cause == 0)
    return alleles.packed()
