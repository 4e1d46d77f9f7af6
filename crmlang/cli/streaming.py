"""Passes a command's sequences through a scan, and writes the rows as they come."""

from argparse import Namespace
from functools import partial

from crmlang.api import runs
from crmlang.cli import options
from crmlang.cli.output import write_tables
from crmlang.cli.progress import Bar
from crmlang.cluster import cluster_executor
from crmlang.model.spec import ResolvedSpec
from crmlang.run.spreading import Run
from crmlang.workers import Workers


def stream_tables(run: Run, spec: ResolvedSpec, arguments: Namespace) -> None:
    paths, reading = arguments.sequences, options.reading_of(arguments)
    with (
        Workers(arguments.threads) as workers,
        cluster_executor(vars(arguments).get("scheduler")) as executor,
        Bar() as bar,
    ):
        watch = partial(bar.following, paths=paths)
        tables = runs.tables(run, spec, paths, reading, workers, executor, watch)
        shown = bar.counting_rows(tables) if executor else tables
        write_tables(shown, arguments.output, arguments.format, workers)
