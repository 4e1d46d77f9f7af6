"""Picks records by a list of ids."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from crmlang import files, limits
from crmlang.diagnostics import Span, error, remarks
from crmlang.io.regions import Region, split_fields
from crmlang.io.sequences import Sequences

Ids = files.PathLike | Iterable[str]


class Selection:
    """Case is ignored, as gene lists vary in it."""

    def __init__(self, ids: Ids) -> None:
        if isinstance(ids, str | os.PathLike):
            self._path, listed = files.label(ids), read_ids(ids)
        else:
            self._path, listed = "the id list", list(map(str, ids))
        self._wanted = {name.casefold(): name for name in listed}
        self._missing = dict(self._wanted)

    def of_regions(self, regions: Sequence[Region]) -> list[Region]:
        chosen = [region for region in regions if any([self._wants(n) for n in region.names])]
        self._report()
        return chosen

    def of_chunks(self, chunks: Iterable[Sequences]) -> Iterator[Sequences]:
        origin = 0
        for chunk in chunks:
            records = chunk.records
            wanted = np.array([self._wants(name) for name in records.names])
            firsts = np.maximum(records.starts, chunk.origin)
            sizes = np.minimum(records.ends + 1, chunk.stop) - firsts
            kept = np.flatnonzero(wanted)
            if len(kept):
                letters = chunk.letters[np.repeat(wanted, sizes)]
                shifts = origin + np.cumsum(sizes[kept]) - sizes[kept] - firsts[kept]
                yield Sequences(letters, records[kept].moved(shifts), origin)
                origin += len(letters)
        self._report()

    def _wants(self, name: str) -> bool:
        self._missing.pop(name.casefold(), None)
        return name.casefold() in self._wanted

    def _report(self) -> None:
        missing = list(self._missing.values())
        some = ", ".join(missing[:5]) + (", ..." if len(missing) > 5 else "")
        if len(missing) == len(self._wanted):
            message = f"no id of the list names a record: {some or 'the list is empty'}"
            raise error("unknown-id", message, Span(self._path))
        if missing:
            counts = f"{len(missing)} of {len(self._wanted)}"
            remarks.warning(f"{self._path}: {counts} ids name no record: {some}")


def read_ids(path: files.PathLike) -> list[str]:
    """The first word of each line; or every word, if there is just one line."""
    lines = (line.strip() for line in files.read_lines(path, limits.TEXT_FILE_BYTES))
    rows = [line for line in lines if line and not line.startswith("#")]
    if len(rows) == 1:
        cells = re.split(r'[\s,;"]+', rows[0])
    else:
        cells = [split_fields(row)[0] for row in rows]
    return [words[0] for cell in cells if (words := cell.lstrip(">").split())]
