"""`score` and `scan` of one model of any kind, on records in memory and in points of the axis."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from crmlang.arrays import Flags, Floats, Ints
from crmlang.io.sequences import Sequences
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import scan_tables, score_tables
from crmlang.workers import Workers

ALONE = Workers(1)


class Verdicts(NamedTuple):
    """By record. A score is NaN where a module has no placing."""

    scores: Floats
    matches: Flags


class Rows(NamedTuple):
    """The matches of a module, or the decoded sites of an hmm or ensemble."""

    record: Ints
    start: Ints
    end: Ints
    minus: Flags
    table: Table  # as `scan` gives it, but with places counted from each record's start


def verdicts(
    spec: ResolvedSpec, model: str, sequences: Sequences, workers: Workers = ALONE
) -> Verdicts:
    table = Table.joined(list(score_tables(spec, sequences.chunks(), workers, model)))
    return Verdicts(table["score"], table["match"].astype(bool))


def scanned_rows(
    spec: ResolvedSpec, model: str, sequences: Sequences, workers: Workers = ALONE
) -> Rows:
    numbers = list(map(str, range(len(sequences))))  # the real names may repeat
    numbered = evolve(sequences, records=evolve(sequences.records, names=numbers, places=None))
    table = Table.joined(list(scan_tables(spec, numbered.chunks(), workers, model)))
    record = table["sequence"].astype(np.int64)
    origin = sequences.records.starts[record]
    return Rows(
        record, origin + table["start"], origin + table["end"], table["strand"] == "-", table
    )
