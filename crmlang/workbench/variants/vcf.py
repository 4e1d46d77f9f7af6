"""Reads the alleles of a VCF file."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from attrs import frozen

from crmlang import files
from crmlang.arrays import Flags, Ints, ranges, running_starts
from crmlang.diagnostics import Span, error
from crmlang.io.cells import Cells, read_cells
from crmlang.io.text import Text

MOST_ALLELES = 10_000_000
LONGEST_ALLELE = 10_000

_COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT"]
CHROM, POS, ID, REF, ALT = range(len(_COLUMNS))
_BASES = re.compile("[ACGTNMRWSYKVHDB]+")


class Changes(NamedTuple):
    """Pairs of a REF and an ALT, with how many bases the two share at each end."""

    refs: Text
    alts: Text
    heads: Ints
    tails: Ints


@frozen(eq=False)
class Alleles:
    """`change` indexes `changes`."""

    chromosomes: Text
    ids: Text
    starts: Ints  # of REF, from 0
    change: Ints
    lines: Ints
    changes: Changes

    def __len__(self) -> int:
        return len(self.starts)

    def refs(self, rows: Ints) -> Text:
        return self.changes.refs[self.change[rows]]

    def alts(self, rows: Ints) -> Text:
        return self.changes.alts[self.change[rows]]


def read_alleles(path: files.PathLike, skipped: Counter[str]) -> Alleles:
    """One for each ALT of each record. Those that cannot be applied are counted by cause."""
    known = _Known(skipped)
    chromosomes, ids, numbers = [], [], []
    started, count = False, 0
    for cells in read_cells(path, len(_COLUMNS), tabs_only=True):
        positions = cells[POS].digits()
        is_record = (positions >= 0) & (cells.counts > REF) & ~cells[CHROM].starts_with(b"#")
        started = _check_others(cells, is_record, started)
        cells = cells.take(is_record)
        rows, change = known.alleles_of(cells)
        chromosomes.append(cells[CHROM][rows].packed())
        ids.append(cells[ID][rows].packed())
        numbers.append(np.stack((positions[is_record][rows] - 1, change, cells.numbers[rows])))
        if (count := count + len(rows)) > MOST_ALLELES:
            message = f"the file has over {MOST_ALLELES:,} alleles"
            raise error("too-large", message, Span(cells.path), "split it by chromosome")
    if not started:
        message = "this is no VCF: it has no #CHROM line and no variant"
        raise error("bad-vcf", message, Span(files.label(path)))
    starts, change, lines = np.hstack(numbers)
    return Alleles(
        Text.joined(chromosomes), Text.joined(ids), starts, change, lines, known.changes()
    )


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


class _Known:
    """Reads each spelling of REF and ALT once, as most records share theirs with many others."""

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self._pairs: list[tuple[str, str]] = []
        self._read: dict[tuple[str, str], tuple[list[int], list[str]]] = {}

    def alleles_of(self, cells: Cells) -> tuple[Ints, Ints]:
        """Each allele's row, and its change."""
        kind, firsts = cells.columns(REF, ALT).kinds()
        read = list(map(self._record, cells[REF][firsts], cells[ALT][firsts]))
        for (_, causes), uses in zip(read, np.bincount(kind).tolist(), strict=True):
            for cause in causes:
                self._skipped[cause] += uses
        counts = np.array([len(changes) for changes, _ in read], np.int64)
        change = np.array([index for changes, _ in read for index in changes], np.int64)
        own = ranges(running_starts(counts)[kind], counts[kind])
        return np.repeat(np.arange(len(cells)), counts[kind]), change[own]

    def changes(self) -> Changes:
        refs, alts = (Text.of([pair[side] for pair in self._pairs]) for side in (0, 1))
        shared = np.array([_shared_ends(*pair) for pair in self._pairs], np.int64)
        return Changes(refs, alts, *shared.reshape(-1, 2).T)

    def _record(self, ref: str, alts: str) -> tuple[list[int], list[str]]:
        """Its changes, and why each of its other alleles is skipped."""
        if (ref, alts) not in self._read:
            changes, causes = self._read[ref, alts] = [], []
            for alt in alts.split(","):
                pair = ref.upper(), alt.strip().upper()
                if cause := _why_skipped(*pair):
                    causes.append(cause)
                else:
                    changes.append(len(self._pairs))
                    self._pairs.append(pair)
        return self._read[ref, alts]


def _why_skipped(ref: str, alt: str) -> str | None:
    if alt in (".", "", ref):
        return "no other allele"
    if not (_BASES.fullmatch(alt) and _BASES.fullmatch(ref)):
        return "symbolic or not spelled out"
    if max(len(ref), len(alt)) > LONGEST_ALLELE:
        return f"longer than {LONGEST_ALLELE:,} bases"
    return None


def _shared_ends(ref: str, alt: str) -> tuple[int, int]:
    """The end comes first, so an indel in a repeat lies at its left."""
    head, tail, most = 0, 0, min(len(ref), len(alt))
    while tail < most and ref[-1 - tail] == alt[-1 - tail]:
        tail += 1
    while head + tail < most and ref[head] == alt[head]:
        head += 1
    return head, tail
