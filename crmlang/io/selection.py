"""Picks records by a list of ids."""

import os
import re
from collections.abc import Iterable, Iterator

import numpy as np

from crmlang import files, limits
from crmlang.diagnostics import Span, error, remarks
from crmlang.io.cells import read_cells
from crmlang.io.region_columns import Regions
from crmlang.io.sequences import Sequences
from crmlang.wording import listed

Ids = files.PathLike | Iterable[str]


class Selection:
    """Case is ignored, as gene lists vary in it."""

    def __init__(self, ids: Ids) -> None:
        if isinstance(ids, str | os.PathLike):
            self._path, names = files.label(ids), read_ids(ids)
        else:
            self._path, names = "the id list", list(map(str, ids))
        self._wanted = {name.casefold(): name for name in names}
        self._missing = dict(self._wanted)

    def of_regions(self, regions: Regions) -> Regions:
        pairs = zip(regions.names, regions.aliases, strict=True)
        known = ([name, *filter(None, aliases.split("\t"))] for name, aliases in pairs)
        chosen = np.flatnonzero([sum(map(self._wants, names)) for names in known])
        self._report()
        return regions.take(chosen)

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
        some = listed(missing)
        if len(missing) == len(self._wanted):
            message = f"no id of the list names a record: {some or 'the list is empty'}"
            raise error("unknown-id", message, Span(self._path))
        if missing:
            counts = f"{len(missing)} of {len(self._wanted)}"
            remarks.warning(f"{self._path}: {counts} ids name no record: {some}")


def read_ids(path: files.PathLike) -> list[str]:
    """The first word of each line; or every word, if there is just one line."""
    blocks = read_cells(path, 1, limits.TEXT_FILE_BYTES)
    rows = [cells.take(~cells.lines.starts_with(b"#")) for cells in blocks]
    if sum(map(len, rows)) == 1:
        ids = re.split(r'[\s,;"]+', "".join(cells.lines.whole for cells in rows))
    else:
        ids = [cell for cells in rows for cell in cells[0]]
    return [words[0] for cell in ids if (words := cell.lstrip(">").split())]
