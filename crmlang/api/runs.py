"""Picks what a scan runs, and runs it here or on a cluster. The commands share this."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any

from crmlang.diagnostics import error
from crmlang.io.sequences import Sequences
from crmlang.io.sources import Reading, Source, stream
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import scan_tables
from crmlang.run.sites import site_tables
from crmlang.run.spreading import Run, spread
from crmlang.workers import Workers


def scan_run(significance: bool, seed: int, is_spread: bool, **options: Any) -> Run:
    if not significance:
        return partial(scan_tables, **options)
    from crmlang.workbench.significance.matches import significant_scan_tables

    _refuse_spreading("E-values", is_spread)
    return partial(significant_scan_tables, seed=seed, **options)


def sites_run(q: bool, is_spread: bool) -> Run:
    if not q:
        return site_tables
    from crmlang.workbench.significance.sites import q_site_tables

    _refuse_spreading("q-values", is_spread)
    return q_site_tables


def _refuse_spreading(what: str, is_spread: bool) -> None:
    if is_spread:
        raise error("bad-option", f"{what} need the whole input, so they cannot use a cluster")


def tables(
    run: Run,
    spec: ResolvedSpec,
    source: Source,
    reading: Reading,
    workers: Workers,
    executor: Executor | None = None,
    watch: Callable[[Iterable[Sequences]], Iterable[Sequences]] = iter,
) -> Iterator[Table]:
    if executor is None:
        return run(spec, watch(stream(source, **reading)), workers)
    from crmlang.io.shards import shards

    return spread(run, spec, shards(source, **reading), executor)


def collect(
    run: Run,
    spec: ResolvedSpec,
    source: Source,
    reading: Reading,
    threads: int | None,
    executor: Executor | None = None,
) -> Table:
    with Workers(threads) as workers:
        if parts := list(tables(run, spec, source, reading, workers, executor)):
            return Table.joined(parts)
        # No records: an empty one gives the columns.
        return next(run(spec, [Sequences.of([""], [b""])], workers)).head(0)
