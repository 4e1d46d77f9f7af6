"""A progress bar on standard error, for work that turns out to be long."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from crmlang import files

if TYPE_CHECKING:
    from rich.progress import Progress

    from crmlang.io.sequences import Sequences
    from crmlang.io.table import Table

_PATIENCE = 1.0  # seconds


class Bar:
    """Shows nothing off a terminal, and nothing for the first second."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
        self._progress: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress:
            self._progress.stop()

    def update(self, text: str, done: float, total: float | None) -> None:
        if time.monotonic() < self._due:
            return
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True)
            self._progress = Progress(console=console, transient=True, redirect_stdout=False)
            self._progress.add_task(text, total=total)
            self._progress.start()
        self._progress.update(
            self._progress.task_ids[0], description=text, completed=done, total=total
        )

    def following(
        self, chunks: Iterable["Sequences"], paths: Sequence[files.PathLike]
    ) -> Iterator["Sequences"]:
        """Plain FASTA has about a base a byte; for other input, the bar only shows a pulse."""
        endings = ".fa", ".fasta", ".fna"
        plain = all(os.path.isfile(path) and str(path).endswith(endings) for path in paths)
        total = sum(map(os.path.getsize, paths)) if plain else None
        for chunk in chunks:
            text = f"{chunk.stop / 1e6:,.0f} Mb"
            self.update(text, chunk.stop, None if chunk.records.places else total)
            yield chunk

    def counting_rows(self, tables: Iterable["Table"]) -> Iterator["Table"]:
        """For a cluster, whose workers read the bases themselves."""
        rows = 0
        for table in tables:
            rows += len(table)
            self.update(f"{rows:,} rows", rows, None)
            yield table
