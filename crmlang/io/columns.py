"""Rows that are held as one array or `Text` for each field."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import astuple, frozen

from crmlang.arrays import Flags, Ints
from crmlang.io.text import Text


@frozen(eq=False)
class Columns:
    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """There must be at least one."""
        columns = zip(*(part._columns for part in parts), strict=True)
        return cls(*(Text.joined(c) if isinstance(c[0], Text) else np.hstack(c) for c in columns))

    def __len__(self) -> int:
        return len(self._columns[0])

    def take(self, rows: Ints | Flags) -> Self:
        return type(self)(*(column[rows] for column in self._columns))

    def packed(self) -> Self:
        """A copy that keeps no wider text in memory."""
        return self.joined([self])

    @property
    def _columns(self) -> tuple[Any, ...]:
        return astuple(self, recurse=False)
