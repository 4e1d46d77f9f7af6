"""`scan` of one model of any kind, on records in memory and in points of the axis."""

from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from crmlang.arrays import Flags, Ints
from crmlang.io.sequences import Places, Sequences
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import scan_tables
from crmlang.syntax import nodes
from crmlang.workers import ALONE, Workers


class Rows(NamedTuple):
    """The matches of a module, or the decoded sites of an hmm or ensemble."""

    record: Ints
    start: Ints
    end: Ints
    minus: Flags
    table: Table  # as `scan` gives it, but with places on the axis


def scanned_rows(
    spec: ResolvedSpec, model: str, sequences: Sequences, workers: Workers = ALONE, **decoding: Any
) -> Rows:
    records = sequences.records
    on_axis = Places(records.names, records.starts, np.zeros(len(records), bool))
    chunks = evolve(sequences, records=evolve(records, places=on_axis)).chunks()
    table = Table.joined(list(scan_tables(spec, chunks, workers, model, **decoding)))
    start = table["start"]
    return Rows(records.index_at(start), start, table["end"], table["strand"] == "-", table)


def decoded_rows(
    spec: ResolvedSpec, model: str, sequences: Sequences, workers: Workers = ALONE
) -> Rows:
    """Without the unlikely sites that an ensemble's `posterior` line would add."""

    def plain(each: Any) -> Any:
        kept = (line for line in each.lines if not isinstance(line, nodes.MinPosterior))
        return evolve(each, lines=tuple(kept)) if isinstance(each, nodes.Ensemble) else each

    return scanned_rows(
        evolve(spec, models=tuple(map(plain, spec.models))), model, sequences, workers
    )
