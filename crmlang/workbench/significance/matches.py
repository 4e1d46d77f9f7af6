"""`scan`, with a p-value and an E-value for each row."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats, Ints, groups
from crmlang.diagnostics import error
from crmlang.io.sequences import Records, Sequences
from crmlang.io.spelling import spell
from crmlang.io.table import Labels, Table
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.models import scan_tables
from crmlang.workbench.significance.holding import after_all, with_columns
from crmlang.workbench.significance.nulls import Shape, Simulator
from crmlang.workers import Workers


def significant_scan_tables(
    spec: ResolvedSpec,
    chunks: Iterable[Sequences],
    workers: Workers,
    model: ModelNames = None,
    all: bool = False,
    best: bool = False,
    seed: int = 0,
    **decoding: Any,
) -> Iterator[Table]:
    """`p` is the chance of as good a row in a background record as long as the row's own.

    `e` is how many rows as good the whole input would give if it were background.
    """
    if all:
        raise error("bad-option", "significance is for minimal spans, not for every match")
    models, seen = {each.name: each for each in spec.select(model)}, []

    def numbered(chunk: Sequences) -> Sequences:
        """Names may repeat, so each record goes by its start for now."""
        seen.append(chunk.records)
        names = spell([chunk.records.starts], len(chunk))
        return evolve(chunk, records=evolve(chunk.records, names=names))

    records, chances = None, dict[str, _Chances]()
    tables = scan_tables(spec, map(numbered, chunks), workers, model, best=best, **decoding)
    for table in after_all(tables):
        records = records or Records.joined(seen)
        column = "region" if "region" in table.columns else "sequence"
        record = records.index_at(table.labels(column).text.digits())
        (kind, names), (p, e) = table.labels("model").text.distinct(), np.empty((2, len(table)))
        for name, rows in zip(names, groups(kind, len(names)), strict=True):
            if name not in chances:
                simulator = Simulator(spec, models[name], seed, **decoding)
                chances[name] = _Chances(simulator, records, workers)
            p[rows], e[rows] = chances[name].of(table["score"][rows], record[rows])
        named = Labels.each(records.names[record])
        yield with_columns(
            evolve(table, columns={**table.columns, column: named}), "score", p=p, e=e
        )


class _Chances:
    def __init__(self, simulator: Simulator, records: Records, workers: Workers) -> None:
        sizes = np.column_stack((records.lengths, records.tss - records.starts))
        distinct, kind = np.unique(sizes, axis=0, return_inverse=True)
        shapes = [Shape(*size) for size in distinct.tolist()]
        stand_ins = list(map(simulator.stand_in, shapes))
        roomy = [
            min(a.length, b.length) >= simulator.shortest
            for a, b in zip(shapes, stand_ins, strict=True)
        ]
        needed = sorted({shape for shape, fits in zip(stand_ins, roomy, strict=True) if fits})
        self._nulls = list(workers.map(simulator.null, needed[::-1]))[::-1]
        null, share = np.zeros(len(shapes), np.int64), np.zeros(len(shapes))
        for index in np.flatnonzero(roomy).tolist():
            null[index] = needed.index(stand_ins[index])
            share[index] = self._nulls[null[index]].share(shapes[index])
        self._null, self._share = null[kind.ravel()], share[kind.ravel()]
        self._totals = np.bincount(self._null, self._share)

    def of(self, scores: Floats, record: Ints) -> tuple[Floats, Floats]:
        p, e = np.zeros((2, len(scores)))
        for index, null in enumerate(self._nulls):
            own = self._null[record] == index
            p[own] = null.p(scores[own], self._share[record[own]])
            e += self._totals[index] * null.matches.at(scores)
        return p, np.maximum(e, p)
