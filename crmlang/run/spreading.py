"""Runs a scan on many machines, a shard of the input on each."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial

from crmlang.diagnostics import remarks
from crmlang.io.sequences import Sequences
from crmlang.io.shards import Shard
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.workers import Workers, map_in_order

Run = Callable[[ResolvedSpec, Iterable[Sequences], Workers], Iterator[Table]]

JOBS_AHEAD = 256


def spread(
    run: Run, spec: ResolvedSpec, shards: Iterable[Shard], executor: Executor
) -> Iterator[Table]:
    """The rows of one local run, if those of a record depend on that record alone."""
    list(run(spec, (), Workers(1)))  # refuses bad options before any job is sent
    said: set[str] = set()
    for tables, warnings in map_in_order(executor, partial(_job, run, spec), shards, JOBS_AHEAD):
        for warning in sorted(warnings - said):
            remarks.warning(warning)
        said |= warnings
        yield from tables


def _job(run: Run, spec: ResolvedSpec, shard: Shard) -> tuple[list[Table], set[str]]:
    warnings, thread = set[str](), threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread and not hasattr(record, "note"):
            warnings.add(record.getMessage())
        return True

    remarks.addFilter(keep)
    try:
        return list(run(spec, shard(), Workers(1))), warnings
    finally:
        remarks.removeFilter(keep)
