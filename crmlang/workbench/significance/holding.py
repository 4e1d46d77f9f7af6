"""Keeps a stream of tables until the whole input has been seen."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

from crmlang.io.table import Column, Table

_IN_MEMORY = 200_000_000  # bytes


def after_all(tables: Iterable[Table]) -> Iterator[Table]:
    """Gives the first table only once the last has been made."""
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        count = 0
        for table in tables:
            pickle.dump(table, spool, pickle.HIGHEST_PROTOCOL)
            count += 1
        spool.seek(0)
        for _ in range(count):
            yield pickle.load(spool)


def with_columns(table: Table, after: str, **added: Column) -> Table:
    columns: dict[str, Column] = {}
    for name, column in table.columns.items():
        columns |= {name: column, **(added if name == after else {})}
    return Table(columns, table.sites)
