"""Tables as TSV, BED, bedGraph, GFF3 and JSON lines. Names are escaped, so they stay text."""

import json
import os
from collections.abc import Callable, Iterable
from urllib.parse import quote

import numpy as np

from crmlang import files
from crmlang.arrays import running_starts
from crmlang.diagnostics import error
from crmlang.io.spelling import Piece, Scientific, escaped, spell
from crmlang.io.table import Labels, Table
from crmlang.io.text import Text

_ENDINGS = {".bed": "bed", ".gff": "gff3", ".gff3": "gff3", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_ENDINGS |= {".bedgraph": "bedgraph", ".bdg": "bedgraph", ".bg": "bedgraph"}
_TINY_NUMBERS = ("p", "q", "e")  # columns to write with an exponent
_PLACE = ("sequence", "start", "end", "strand", "score")
_TRACK = ("sequence", "start", "end", "posterior")
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), 127)} | {
    9: "\\t",
    10: "\\n",
    13: "\\r",
}


def format_of(path: files.PathLike) -> str:
    return _ENDINGS.get(os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1], "tsv")


def render(table: Table, format: str, first_row: int = 0, header: bool = True) -> bytes:
    """`first_row` counts the rows written before, which keeps GFF3 ids distinct."""
    if format not in _WRITERS:
        raise error("bad-option", f"'{format}' is no format", hint=f"use {', '.join(_WRITERS)}")
    if format in ("bed", "gff3") and "strand" not in table.columns:
        raise error("bad-option", f"these rows have no place for {format}", hint="use tsv or jsonl")
    if format == "bedgraph" and tuple(table.columns) != _TRACK:
        raise error("bad-option", "only the posterior track of an hmm is a bedGraph")
    head, body = _WRITERS[format](table, first_row)
    return (head if header else "").encode() + body.data.tobytes()


def _plain(text: str) -> str:
    return text.translate(_CONTROLS)


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


def _in_gff(text: str) -> str:
    return quote(text, safe=".:^*$@!+_?-|", errors="surrogateescape")


def _cell(table: Table, name: str, escape: Callable[[str], str] = _plain) -> Piece:
    column = table.columns[name]
    if isinstance(column, Labels):
        return escaped(column, escape)
    return Scientific(column) if name in _TINY_NUMBERS else column


def _with_infinities(cell: Piece) -> Piece:
    """Else the score of what cannot happen would be left blank, as one that is missing."""
    if not isinstance(cell, np.ndarray) or cell.dtype.kind != "f" or not np.isinf(cell).any():
        return cell
    words = Labels(np.isposinf(cell) + 2 * np.isneginf(cell), ("", "inf", "-inf"))
    return spell([cell, escaped(words, _plain)], len(cell))


def _separated(pieces: Iterable[Piece], separator: str) -> list[Piece]:
    return [part for piece in pieces for part in (separator, piece)][1:]


def _tsv(table: Table, _first_row: int) -> tuple[str, Text]:
    cells = {name: _with_infinities(_cell(table, name)) for name in table.columns}
    if (sites := table.sites) is not None:
        site, motif, start, end, strand, score = (
            _cell(sites, name) for name in ("site", "motif", "start", "end", "strand", "score")
        )
        pieces = site, "=", motif, ":", start, "-", end, ":", strand, ":", score, ","
        cells["sites"] = spell(pieces, len(sites)).grouped(table.first_sites, trim=1)
    return "\t".join(cells) + "\n", spell([*_separated(cells.values(), "\t"), "\n"], len(table))


def _json_fields(table: Table, names: Iterable[str]) -> list[Piece]:
    pieces: list[Piece] = []
    for name in names:
        mark = '"' if isinstance(table.columns[name], Labels) else ""
        pieces += f'{", " if pieces else "{"}"{name}": {mark}', _cell(table, name, _in_json), mark
    return pieces


def _jsonl(table: Table, _first_row: int) -> tuple[str, Text]:
    pieces = _json_fields(table, table.columns)
    if (sites := table.sites) is not None:
        fields = _json_fields(sites, (name for name in sites.columns if name != "match"))
        listed = spell([*fields, "}, "], len(sites), "null").grouped(table.first_sites, trim=2)
        pieces += ', "sites": [', listed, "]"
    return "", spell([*pieces, "}\n"], len(table), "null")


def _name_column(table: Table) -> str:
    return "motif" if "motif" in table.columns and table.sites is None else "model"


def _bedgraph(table: Table, _first_row: int) -> tuple[str, Text]:
    return "", _tsv(table, 0)[1]


def _bed(table: Table, _first_row: int) -> tuple[str, Text]:
    """BED6, or BED12 with sites as blocks. BED's score is a whole number from 0 to 1000."""
    scale = np.where(np.isnan(table["posterior"]), 1, 1000) if "posterior" in table.columns else 1
    scores = table["score"] if "score" in table.columns else np.zeros(len(table))
    score = np.clip(np.rint(scale * scores), 0, 1000).astype(np.int64)
    sequence, start, end, strand = (_cell(table, name) for name in _PLACE[:4])
    cells = [sequence, start, end, _cell(table, _name_column(table)), score, strand]
    if table.sites is not None:
        cells += start, end, "0", *_blocks(table, table.sites)
    return "", spell([*_separated(cells, "\t"), "\n"], len(table))


def _blocks(table: Table, sites: Table) -> list[Piece]:
    """BED's blocks may not overlap, so sites that do are merged."""
    owner = sites["match"]
    # Laid end to end, the rows' sites make one sorted list.
    origins = running_starts(table["end"] - table["start"] + 1)[:-1]
    shift = (origins - table["start"])[owner]
    starts, reached = sites["start"] + shift, np.maximum.accumulate(sites["end"] + shift)
    opens = np.flatnonzero(starts >= np.concatenate(([0], reached[:-1])))
    sizes = np.maximum.reduceat(reached, opens) - starts[opens]
    counts = np.bincount(owner[opens], minlength=len(table))
    lists = sizes, starts[opens] - origins[owner[opens]]
    firsts = running_starts(counts)
    return [counts, *(spell([part, ","], len(part)).grouped(firsts, trim=1) for part in lists)]


def _gff_line(table: Table, sequence: Piece, kind: str) -> list[Piece]:
    cells = [sequence, "crmlang", kind, table["start"] + 1, table["end"], table["score"]]
    return [*_separated([*cells, _cell(table, "strand"), "."], "\t"), "\t"]


def _gff3(table: Table, first_row: int) -> tuple[str, Text]:
    sequence, ids = _cell(table, "sequence", _in_gff), first_row + 1 + np.arange(len(table))
    name, sites = _name_column(table), table.sites
    kind = "TF_binding_site" if sites is None else "cis_regulatory_module"
    pieces = _gff_line(table, sequence, kind)
    pieces += "ID=match", ids, ";Name=", _cell(table, name, _in_gff)
    for other in table.columns:
        if other not in (*_PLACE, name):
            pieces += f";{other}=", _cell(table, other, _in_gff)
    pieces.append("\n")
    if sites is not None and isinstance(sequence, Text):
        line = _gff_line(sites, sequence[sites["match"]], "TF_binding_site")
        line += "Parent=match", ids[sites["match"]], ";Name=", _cell(sites, "motif", _in_gff)
        line += ";site=", _cell(sites, "site", _in_gff), "\n"
        pieces.append(spell(line, len(sites), ".").grouped(table.first_sites))
    return "##gff-version 3\n", spell(pieces, len(table), ".")


_WRITERS = {"tsv": _tsv, "bed": _bed, "bedgraph": _bedgraph, "gff3": _gff3, "jsonl": _jsonl}
