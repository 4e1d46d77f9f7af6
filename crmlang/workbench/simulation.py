"""Simulated records of one length."""

from functools import lru_cache

import numpy as np
from attrs import evolve

from crmlang.arrays import Bytes, Flags, Floats, Ints
from crmlang.io.sequences import OTHER, Records, Sequences, decode
from crmlang.io.text import Text
from crmlang.model.background import Background
from crmlang.native import Kernel

_fill = Kernel("crmlang.workbench.simulation_kernel", "fill", vectorise=False)


def blank(count: int, length: int) -> Bytes:
    """A row of codes for each record, with its separator."""
    return np.full((count, length + 1), OTHER, np.uint8)


def plant(
    codes: Bytes, row: Ints, start: Ints, words: Ints, minus: Ints | Flags
) -> tuple[tuple[Ints, Ints], Ints]:
    """Writes words of one width, each on its strand. Returns the cells, and their codes."""
    cells = row[:, None], start[:, None] + np.arange(words.shape[1])
    codes[cells] = stranded = np.where(minus[:, None], 3 - words[:, ::-1], words)
    return cells, stranded


def fill(codes: Bytes, background: Background, random: np.random.Generator) -> Floats:
    """Puts background in the blanks. Returns each row's log chance of the bases that were set."""
    planted = np.empty(len(codes))
    _fill(codes, random.random(codes.shape, np.float32), *_tables(background), planted)
    return planted


def as_records(codes: Bytes, tss: int) -> Sequences:
    count, length = len(codes), codes.shape[1] - 1
    records = Records.laid_out(Text.blank(count), np.full(count, length))
    letters = np.frombuffer(decode(codes), np.uint8)
    return Sequences(letters, evolve(records, tss=records.starts + tss))


@lru_cache(maxsize=2)
def _tables(background: Background) -> tuple[Floats, Floats]:
    chances = np.array(background.rows)
    return chances.cumsum(axis=1), np.log(chances)
