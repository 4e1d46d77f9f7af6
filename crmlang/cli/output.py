"""Sends a stream of tables to a file, a pipe or a terminal."""

import sys
from collections.abc import Iterable, Iterator

from crmlang import files
from crmlang.io.table import Table
from crmlang.io.writers import format_of, render
from crmlang.workers import Workers


def write_tables(tables: Iterable[Table], path: str, format: str | None, workers: Workers) -> None:
    if path == files.STANDARD_STREAM and format is None and sys.stdout.isatty():
        _show(tables)
        return
    kind = format or format_of(path)

    def text(job: tuple[int, int, Table]) -> bytes:
        index, first_row, table = job
        return render(table, kind, first_row, header=index == 0) if len(table) or not index else b""

    with files.writing(path) as stream:
        for part in workers.map(text, _numbered(tables)):
            stream.write(part)


def _numbered(tables: Iterable[Table]) -> Iterator[tuple[int, int, Table]]:
    rows = 0
    for index, table in enumerate(tables):
        yield index, rows, table
        rows += len(table)


def _show(tables: Iterable[Table]) -> None:
    from crmlang.report.terminal import SHOWN_ROWS, show_table

    shown, total = [], 0
    for table in tables:
        if total < SHOWN_ROWS:
            shown.append(table.head(SHOWN_ROWS))
        total += len(table)
    show_table(Table.joined(shown), total)
