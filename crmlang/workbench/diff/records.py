"""Finds the records that a change gains and loses."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee, zip_longest

import numpy as np

from crmlang.io.sequences import Sequences
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import score_tables
from crmlang.workbench.diff.result import Record, Shift
from crmlang.workers import Workers

ModelPair = tuple[str | None, str | None]  # the old name and the new; None where there is no model


def shifts(
    specs: tuple[ResolvedSpec, ResolvedSpec],
    models: Sequence[ModelPair],
    chunks: Iterable[Sequences],
    workers: Workers,
) -> Iterator[Shift]:
    """Both specs advance together, so the input is read once and never held whole."""
    names = [[name for name in side if name] for side in zip(*models, strict=True)]
    running = [side for side, chosen in enumerate(names) if chosen]
    streams = (
        score_tables(specs[side], copy, workers, model=names[side])
        for side, copy in zip(running, tee(chunks, len(running)), strict=True)
    )
    parts = zip(*zip_longest(*streams), strict=True)
    scores = {
        side: Table.joined([table for table in tables if table is not None])
        for side, tables in zip(running, parts, strict=False)
    }
    for pair in models if scores else ():
        old, new = (
            scores[side].take(scores[side]["model"] == name) if name else None
            for side, name in enumerate(pair)
        )
        yield _shift(pair[1] or pair[0] or "", old, new)


def _shift(model: str, old: Table | None, new: Table | None) -> Shift:
    names = next(table["sequence"] for table in (new, old) if table is not None)
    was, now = (np.zeros(len(names), bool) if t is None else t["match"] == 1 for t in (old, new))

    def score(table: Table | None, row: int) -> float | None:
        bits = math.nan if table is None else float(table["score"][row])
        return bits if math.isfinite(bits) else None

    gained, lost = (
        tuple(Record(names[row], score(old, row), score(new, row)) for row in rows.tolist())
        for rows in (np.flatnonzero(now & ~was), np.flatnonzero(was & ~now))
    )
    return Shift(str(model), len(names), int((was & now).sum()), gained, lost)
