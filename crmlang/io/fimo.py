"""Reads the tables of hits that the MEME suite's FIMO writes."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crmlang import files, limits
from crmlang.arrays import Floats, Ints
from crmlang.diagnostics import Span, error, suggest
from crmlang.io.cells import read_cells
from crmlang.io.sequences import Sequences, reverse_complement
from crmlang.model.motif import Motif

_NEEDED = ("motif_id", "sequence_name", "start", "stop", "strand", "score")
_MOST_COLUMNS = 16
_OLD_NAMES = {"pattern_name": "motif_id"}  # in tables of older versions
_PLAIN_LETTERS = bytes.maketrans(b"acgtuU", b"ACGTTT")
_COORDINATES = "run FIMO on these very records, with --no-pgc if their names look like chr1:5-90"


class _Row(NamedTuple):
    motif: str
    sequence: str
    start: int  # from 0
    end: int
    minus: bool
    score: float
    word: str
    span: Span


def read_fimo(
    path: files.PathLike, sequences: Sequences, motifs: Sequence[Motif], ids: Sequence[str] = ()
) -> tuple[Ints, Ints, Floats]:
    """The start on the axis, lane and score of each hit, in the order that `Hits` has.

    The table calls a motif by its entry in `ids`, or by its name. Rows of other records are
    skipped, as are hits on masked letters.
    """
    motif_at = {motif.name: at for at, motif in enumerate(motifs)}
    motif_at |= {key: at for at, key in enumerate(ids)}
    names, starts = list(sequences.records.names), sequences.text.starts.tolist()
    record_at, uses = {name: at for at, name in enumerate(names)}, Counter(names)
    texts, hits = [text.translate(_PLAIN_LETTERS) for text in sequences.texts()], {}
    for row in _rows(path):
        if row.motif not in motif_at:
            hint = suggest(row.motif, motif_at, "give the motif file that FIMO was run with")
            raise error("unknown-id", f"there is no motif '{row.motif}'", row.span, hint)
        if uses[row.sequence] > 1:
            hint = "give each record a name of its own, and run FIMO again"
            raise error("duplicate", f"several records are named '{row.sequence}'", row.span, hint)
        if uses[row.sequence]:
            motif, record = motif_at[row.motif], record_at[row.sequence]
            _check(row, motifs[motif].width, texts[record])
            hits[starts[record] + row.start, 2 * motif + row.minus] = row.score
    if not hits:
        message = "no row of the table is on one of the records"
        raise error("no-hits", message, Span(files.label(path)), _COORDINATES)
    keys = sorted(hits)
    start, lane = np.array(keys, np.int64).T
    unreadable = np.flatnonzero(sequences.codes > 3)
    ends = start + np.array([motif.width for motif in motifs])[lane >> 1]
    clear = unreadable[np.searchsorted(unreadable, start)] >= ends
    return start[clear] + sequences.origin, lane[clear], np.array([hits[k] for k in keys])[clear]


def _check(row: _Row, width: int, text: bytes) -> None:
    if row.end - row.start != width:
        message = f"this hit is {row.end - row.start} bases long, but its motif has {width}"
        raise error("bad-hit", message, row.span, "give the motif file that FIMO was run with")
    if row.start < 0 or row.end > len(text):
        message = f"this hit lies outside its record, which has {len(text):,} bases"
        raise error("bad-hit", message, row.span, _COORDINATES)
    word = text[row.start : row.end]
    given = row.word.encode().translate(_PLAIN_LETTERS)
    if given and given not in (word, reverse_complement(word)):
        message = f"the record reads {word.decode(errors='replace')} here"
        raise error("bad-hit", message, row.span, _COORDINATES)


def _rows(path: files.PathLike) -> Iterator[_Row]:
    name, header = files.label(path), list[str]()
    for block in read_cells(path, _MOST_COLUMNS, limits.TEXT_FILE_BYTES, indented=False):
        for number, line, cells in zip(
            block.numbers.tolist(), block.lines, block.rows(), strict=True
        ):
            if "strand" in line.lower() and (columns := _columns(cells)):
                header = columns  # joined tables repeat it
            elif header and not cells[0].startswith("#"):
                yield _row(dict(zip(header, cells, strict=True)), Span(name, number, source=line))
    if not header:
        hint = f"FIMO's fimo.tsv has the columns {', '.join(_NEEDED)}"
        raise error("not-fimo", "the file has no header row of a FIMO table", Span(name, 1), hint)


def _columns(cells: Sequence[str]) -> list[str]:
    """Empty unless these cells are a header."""
    names = [re.sub(r"[\s.]+", "_", cell.lstrip("# ").lower()) for cell in cells]
    names = [_OLD_NAMES.get(name, name) for name in names]
    return names if set(_NEEDED) <= set(names) else []


def _row(cells: dict[str, str], span: Span) -> _Row:
    try:
        motif, sequence, first, last, strand, bits = (cells[name] for name in _NEEDED)
        start, end = sorted(int(place.removesuffix(".0")) for place in (first, last))
        minus, score = bool(("+", "-").index(strand)), float(bits.replace(",", "."))
    except (KeyError, ValueError):
        score = math.nan
    if not math.isfinite(score):
        message = "expected a motif, a record, a start, a stop, '+' or '-', and a score"
        raise error("bad-hit", message, span)
    return _Row(
        motif, sequence, start - 1, end, minus, score, cells.get("matched_sequence", ""), span
    )
