"""Reads 2bit genomes through py2bit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from crmlang import files
from crmlang.diagnostics import Span, error
from crmlang.io import sequences
from crmlang.io.sequences import Records, Sequences

_SIGNATURE = bytes.fromhex("4327411a")


def is_two_bit(path: files.PathLike) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def read_two_bit(path: files.PathLike, origin: int = 0) -> Iterator[Sequences]:
    with _opened(os.fspath(path)) as genome:
        for name, length in genome.chroms().items():
            records = Records.laid_out([name], np.array([length]), origin)
            for start in range(0, length + 1, sequences.CHUNK_SIZE):
                stop = min(start + sequences.CHUNK_SIZE, length)
                # py2bit answers an empty interval with the whole chromosome.
                text = genome.sequence(name, start, stop) if start < stop else ""
                text += "\n" if start + sequences.CHUNK_SIZE > length else ""
                yield Sequences(np.frombuffer(text.encode(), np.uint8), records, origin + start)
            origin += length + 1


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        import py2bit
    except ImportError:
        raise error(
            "missing-package", "2bit needs py2bit", Span(path), "pip install py2bit"
        ) from None
    try:
        with py2bit.open(path, True) as genome:
            yield genome
    except RuntimeError:
        raise error("unreadable", f"cannot read {path}: it is truncated or damaged") from None
