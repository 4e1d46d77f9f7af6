"""Simulated records of one length."""

from functools import lru_cache

import numpy as np
from attrs import evolve

from crmlang.arrays import Bytes, Floats
from crmlang.io.sequences import OTHER, Records, Sequences
from crmlang.model.background import Background
from crmlang.native import Kernel

_fill = Kernel("crmlang.workbench.significance.dna_kernel", "fill", vectorise=False)
_LETTERS = bytes.maketrans(bytes(range(5)), b"ACGT\n")


def blank(count: int, length: int) -> Bytes:
    """A row of codes for each record, with its separator."""
    return np.full((count, length + 1), OTHER, np.uint8)


def filled(
    codes: Bytes, tss: int, background: Background, random: np.random.Generator
) -> tuple[Sequences, Floats]:
    """The rows with background in their blanks, and the log chance of the bases that were set."""
    count, length = len(codes), codes.shape[1] - 1
    planted = np.empty(count)
    _fill(codes, random.random(codes.shape, np.float32), *_tables(background), planted)
    records = Records.laid_out([""] * count, np.full(count, length))
    letters = np.frombuffer(codes.tobytes().translate(_LETTERS), np.uint8)
    return Sequences(letters, evolve(records, tss=records.starts + tss)), planted


@lru_cache(maxsize=2)
def _tables(background: Background) -> tuple[Floats, Floats]:
    chances = np.array(list(background.conditionals().values()))
    return chances.cumsum(axis=1), np.log(chances)
