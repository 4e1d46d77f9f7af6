"""Results, as columns of arrays."""

from collections import namedtuple
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from crmlang import files
from crmlang.arrays import Flags, Ints, ranges, running_starts
from crmlang.io.text import Text

if TYPE_CHECKING:
    import pandas

_SHOWN_ROWS = 10
_STRANDS = ("+", "-")


@frozen(eq=False)
class Labels:
    """A column of text: an index into `names` for each row."""

    codes: NDArray[Any]
    names: Sequence[str]

    @classmethod
    def each(cls, names: Sequence[str]) -> "Labels":
        return cls(np.arange(len(names)), names)

    @classmethod
    def repeated(cls, name: str, rows: int) -> "Labels":
        return cls(np.zeros(rows, np.int64), [str(name)])

    @classmethod
    def strands(cls, minus: Ints | Flags) -> "Labels":
        return cls(minus.astype(np.int64, copy=False), _STRANDS)

    @property
    def text(self) -> Text:
        return Text.of(self.names)[self.codes]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, which: slice | Ints | Flags) -> "Labels":
        return Labels(self.codes[which], self.names)


Column = NDArray[Any] | Labels


@frozen(eq=False, repr=False)
class Table:
    """`table["start"]` is a numpy array, and iterating gives named tuples.

    Matches have their sites in `sites`, whose column `match` holds the row that each belongs to.
    A missing number is NaN.
    """

    columns: Mapping[str, Column]
    sites: "Table | None" = None

    @classmethod
    def joined(cls, parts: Sequence["Table"]) -> "Table":
        """The rows of tables with the same columns, of which there must be at least one."""
        if len(parts) == 1:
            return parts[0]
        columns = {name: _joined([p.columns[name] for p in parts]) for name in parts[0].columns}
        firsts = running_starts(np.array([len(part) for part in parts]))
        sites = [
            Table({**part.sites.columns, "match": part.sites["match"] + first})
            for part, first in zip(parts, firsts, strict=False)
            if part.sites is not None
        ]
        return cls(columns, cls.joined(sites) if sites else None)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self.columns[name]
        if isinstance(column, Labels):
            return np.array(list(column.names), object).take(column.codes)
        return column

    def labels(self, name: str) -> Labels:
        """A column of text, as it is held."""
        column = self.columns[name]
        assert isinstance(column, Labels)
        return column

    def __iter__(self) -> Iterator[Any]:
        return map(_row_type(*self.columns), *(self[name].tolist() for name in self.columns))

    def __repr__(self) -> str:
        from crmlang.io.writers import render

        shown = self.head(_SHOWN_ROWS)
        return f"{render(shown, 'tsv').decode(errors='replace')}[{len(self):,} rows]"

    @property
    def first_sites(self) -> Ints:
        """Where each row's sites begin in `sites`; one more entry ends the last."""
        owners = np.empty(0, np.int64) if self.sites is None else self.sites["match"]
        return running_starts(np.bincount(owners, minlength=len(self)))

    def take(self, rows: Ints | Flags) -> "Table":
        """The rows with these indices, or those where a mask is true, with their sites."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64, copy=False)
        columns = {name: column[rows] for name, column in self.columns.items()}
        if self.sites is None:
            return Table(columns)
        firsts = self.first_sites
        counts = np.diff(firsts)[rows]
        sites = self.sites.take(ranges(firsts[rows], counts)).columns
        return Table(columns, Table({**sites, "match": np.repeat(np.arange(len(rows)), counts)}))

    def head(self, rows: int) -> "Table":
        return self.take(np.arange(min(len(self), rows)))

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame({name: self[name] for name in self.columns})

    def write(self, path: files.PathLike, format: str | None = None) -> None:
        """Saves as tsv, bed, gff3 or jsonl: by default, as the file's name says."""
        from crmlang.io.writers import format_of, render

        text = render(self, format or format_of(path))
        with files.writing(path) as stream:
            stream.write(text)


@lru_cache
def _row_type(*names: str) -> Any:
    return namedtuple("Row", names, rename=True)


def _joined(parts: list[Column]) -> Column:
    labelled = [part for part in parts if isinstance(part, Labels)]
    if not labelled:
        return np.concatenate(parts)  # type: ignore[arg-type]
    codes = np.concatenate([part.codes for part in labelled], dtype=np.int32)  # half the memory
    if all(part.names is labelled[0].names for part in labelled):
        return Labels(codes, labelled[0].names)
    rows, names = running_starts(np.array([*map(len, labelled)])).tolist(), 0
    for part, first, stop in zip(labelled, rows, rows[1:], strict=False):
        codes[first:stop] += names
        names += len(part.names)
    return Labels(codes, Text.joined(Text.of(part.names) for part in labelled))
