"""Columns of text, built from columns of numbers and labels without a Python loop over rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Bytes, Floats, Ints, running_starts
from crmlang.io.table import Column, Labels
from crmlang.io.text_kinds import DECIMAL, INTEGER, LITERAL, LONGEST_NUMBER, SCIENTIFIC, TEXT
from crmlang.native import Kernel

_spell = Kernel("crmlang.io.text_kernels", "spell", vectorise=False)


class Text(NamedTuple):
    """Row i is `data[starts[i]:ends[i]]`."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, labels: Labels, escape: Callable[[str], str]) -> "Text":
        names, codes = labels.names, labels.codes
        if len(names) > len(codes):
            names, codes = [names[code] for code in codes.tolist()], np.arange(len(codes))
        # Escaping works a character at a time, so text that it leaves whole needs none.
        whole = "".join(names)
        if escape(whole) != whole:
            names = [escape(name) for name in names]
        data = np.frombuffer("\n".join([*names, ""]).encode(errors="surrogateescape"), np.uint8)
        ends = np.flatnonzero(data == ord("\n"))
        return cls(data, np.concatenate(([0], ends + 1))[codes], ends[codes])

    def take(self, rows: Ints) -> "Text":
        return Text(self.data, self.starts[rows], self.ends[rows])

    def grouped(self, firsts: Ints, trim: int = 0) -> "Text":
        """Rows that `spell` made, joined by group, each less `trim` bytes of a last separator."""
        edges = np.concatenate((self.starts, [len(self.data)]))[firsts]
        return Text(self.data, edges[:-1], np.maximum(edges[1:] - trim, edges[:-1]))


class Scientific(NamedTuple):
    """Numbers to write with an exponent. Others get four decimals."""

    values: Floats


Piece = str | Text | Scientific | Column


def spell(pieces: Sequence[Piece], rows: int, missing: str = "") -> Text:
    """Each row of the pieces, side by side. Labels must be made `Text` first, to be escaped."""
    pool = [np.frombuffer(missing.encode(), np.uint8)]
    used, room = len(pool[0]), 0
    steps: list[tuple[int, int, int]] = []
    columns: list[Ints] = []
    for piece in pieces:
        if isinstance(piece, str):
            pool.append(np.frombuffer(piece.encode(), np.uint8))
            steps.append((LITERAL, used, len(pool[-1])))
            used, room = used + len(pool[-1]), room + rows * len(pool[-1])
        elif isinstance(piece, Text):
            pool.append(piece.data)
            steps.append((TEXT, used, len(columns)))
            columns += piece.starts, piece.ends
            used, room = used + len(piece.data), room + int((piece.ends - piece.starts).sum())
        else:
            values = piece.values if isinstance(piece, Scientific) else np.asarray(piece)
            real = values.dtype.kind == "f"
            kind = SCIENTIFIC if isinstance(piece, Scientific) else DECIMAL if real else INTEGER
            steps.append((kind, 0, len(columns)))
            columns.append(values.astype(float if real else int, copy=False).view(np.int64))
            room += rows * LONGEST_NUMBER
    cells = np.array(columns).reshape(len(columns), rows)
    data, edges = np.empty(room, np.uint8), running_starts(np.zeros(rows, np.int64))
    tables = np.array(steps), cells, cells.view(float), np.concatenate(pool)
    size = _spell(*tables, len(pool[0]), data, edges)
    return Text(data[:size], edges[:-1], edges[1:])
