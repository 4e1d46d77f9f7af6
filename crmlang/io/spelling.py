"""Rows of text, spelled from columns of numbers and labels without a Python loop."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Floats, Ints
from crmlang.io.spelling_kinds import DECIMAL, INTEGER, LITERAL, LONGEST_NUMBER, SCIENTIFIC, TEXT
from crmlang.io.table import Column, Labels
from crmlang.io.text import Text
from crmlang.native import Kernel

_spell = Kernel("crmlang.io.spelling_kernel", "spell", vectorise=False)
_LITTLE = 1 << 16


class Scientific(NamedTuple):
    """Numbers to write with an exponent. Others get four decimals."""

    values: Floats


Piece = str | Text | Scientific | Column


def escaped(labels: Labels, escape: Callable[[str], str]) -> Text:
    names, codes = labels.names, labels.codes
    if len(names) > len(codes):
        names, codes = labels.text.packed(ended=False), np.arange(len(codes))
    # Escaping works a character at a time, so text that it leaves whole needs none.
    whole = names.whole if isinstance(names, Text) else "".join(names)
    return Text.of(names if escape(whole) == whole else list(map(escape, names)))[codes]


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
            size = int(piece.lengths.sum())
            if len(piece.data) > 2 * size + _LITTLE:  # else all of it would be copied
                piece = piece.packed(ended=False)
            pool.append(piece.data)
            steps.append((TEXT, used, len(columns)))
            columns += piece.starts, piece.ends
            used, room = used + len(piece.data), room + size
        else:
            values = piece.values if isinstance(piece, Scientific) else np.asarray(piece)
            real = values.dtype.kind == "f"
            kind = SCIENTIFIC if isinstance(piece, Scientific) else DECIMAL if real else INTEGER
            steps.append((kind, 0, len(columns)))
            columns.append(values.astype(float if real else int, copy=False).view(np.int64))
            room += rows * LONGEST_NUMBER
    cells = np.array(columns).reshape(len(columns), rows)
    data, edges = np.empty(room, np.uint8), np.zeros(rows + 1, np.int64)
    tables = np.array(steps), cells, cells.view(float), np.concatenate(pool)
    size = _spell(*tables, len(pool[0]), data, edges)
    return Text(data[:size], edges[:-1], edges[1:])
