"""Rows that are held as one array or `Text` for each field."""

from collections.abc import Iterator, Sequence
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
        return cls(*map(_joined, zip(*parts, strict=True)))

    def __iter__(self) -> Iterator[Any]:
        """Over the columns, so that they unpack."""
        return iter(astuple(self, recurse=False))

    def __len__(self) -> int:
        return len(next(iter(self)))

    def take(self, rows: Ints | Flags | slice) -> Self:
        return type(self)(*(column[rows] for column in self))

    def packed(self) -> Self:
        """A copy that keeps no wider text in memory."""
        return self.joined([self])


def _joined(parts: Sequence[Any]) -> Any:
    return Text.joined(parts) if isinstance(parts[0], Text) else np.concatenate(parts)
