"""Many strings as ranges of one array of bytes, so that no Python loop need touch each."""

from collections.abc import Iterable, Iterator, Sequence
from typing import overload

import numpy as np
from attrs import frozen

from crmlang.arrays import Bytes, Flags, Ints, running_starts
from crmlang.native import Kernel

LINE_FEED = ord("\n")

_copy_rows = Kernel("crmlang.io.text_kernels", "copy_rows")
_number_rows = Kernel("crmlang.io.text_kernels", "number_rows", vectorise=False)
_read_digits = Kernel("crmlang.io.text_kernels", "read_digits", vectorise=False)


@frozen(eq=False, repr=False)
class Text(Sequence[str]):
    """Row i is `data[starts[i]:ends[i]]`, in UTF-8. Rows may overlap, and lie in any order."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Text":
        if isinstance(strings, Text):
            return strings
        lines = cls.lines(_encoded("\n".join([*strings, ""])))
        if len(lines) == len(strings):
            return lines
        return cls.of_bytes([_encoded(string) for string in strings])

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes]) -> "Text":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls._laid_out(np.frombuffer(b"\n".join([*rows, b""]), np.uint8), lengths, 1)

    @classmethod
    def lines(cls, text: bytes) -> "Text":
        """Each row ends with a line feed."""
        data = np.frombuffer(text, np.uint8)
        edges = np.concatenate(([-1], np.flatnonzero(data == LINE_FEED)))
        return cls(data, edges[:-1] + 1, edges[1:])

    @classmethod
    def blank(cls, rows: int) -> "Text":
        return cls(np.empty(0, np.uint8), *np.zeros((2, rows), np.int64))

    @classmethod
    def room_for(cls, lengths: Ints, ended: bool = True) -> "Text":
        """Rows to fill in, which follow each other. If `ended`, a line feed comes after each."""
        room = cls._laid_out(
            np.empty(lengths.sum() + ended * len(lengths), np.uint8), lengths, ended
        )
        if ended:
            room.data[room.ends] = LINE_FEED
        return room

    @classmethod
    def joined(cls, parts: Iterable["Text"]) -> "Text":
        """The rows of all, of which there must be at least one."""
        packed = [part._touching() for part in parts]
        lengths = np.concatenate([part.lengths for part in packed])
        return cls._laid_out(np.concatenate([part.data for part in packed]), lengths, 0)

    @classmethod
    def _laid_out(cls, data: Bytes, lengths: Ints, gap: int) -> "Text":
        edges = running_starts(lengths + gap)
        return cls(data, edges[:-1], edges[1:] - gap)

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, which: int) -> str: ...

    @overload
    def __getitem__(self, which: slice | Ints | Flags) -> "Text": ...

    def __getitem__(self, which: int | slice | Ints | Flags) -> "str | Text":
        starts, ends = self.starts[which], self.ends[which]
        if isinstance(starts, np.ndarray):
            return Text(self.data, np.ascontiguousarray(starts), np.ascontiguousarray(ends))
        return _decoded(self.data[starts:ends])

    def __iter__(self) -> Iterator[str]:
        lines = _decoded(self.packed().data).split("\n")[:-1]
        return iter(lines) if len(lines) == len(self) else map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[object, ...]:
        """A few rows must not take all of a large array with them."""
        own = self._touching()
        return Text, (own.data, own.starts, own.ends)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @property
    def whole(self) -> str:
        """All rows as one string."""
        return _decoded(self._touching().data)

    def cut(self, starts: Ints | int, stops: Ints) -> "Text":
        """A stretch of each row, as far as the row goes."""
        first, last = (self.starts + np.clip(at, 0, self.lengths) for at in (starts, stops))
        return Text(self.data, first, np.maximum(first, last))

    def otherwise(self, where: Flags, other: "Text | str") -> "Text":
        """With the other's rows, or that one string, where the flags are set."""
        rows = np.arange(len(self))
        others = (Text.of([other]), 0) if isinstance(other, str) else (other, rows)
        return Text.joined([self, others[0]])[np.where(where, len(self) + others[1], rows)]

    def placed(self, rows: Ints, count: int) -> "Text":
        """At these of so many rows, of which the others are empty."""
        starts, ends = np.zeros((2, count), np.int64)
        starts[rows], ends[rows] = self.starts, self.ends
        return Text(self.data, starts, ends)

    def packed(self, ended: bool = True) -> "Text":
        """A copy, laid out as by `room_for`."""
        copy = Text.room_for(self.lengths, ended)
        self.copy_to(copy.data, copy.starts)
        return copy

    def copy_to(self, target: Bytes, places: Ints) -> None:
        """Each row must fit at its place."""
        _copy_rows(self.data, self.starts, self.ends, target, places)

    def grouped(self, firsts: Ints, trim: int = 0) -> "Text":
        """Rows that touch, joined by group, each less `trim` bytes of a last separator."""
        edges = np.concatenate((self.starts, [len(self.data)]))[firsts]
        return Text(self.data, edges[:-1], np.maximum(edges[1:] - trim, edges[:-1]))

    def distinct(self) -> tuple[Ints, "Text"]:
        """Each row's index among the distinct strings, and those in order of first appearance."""
        codes, firsts = self.kinds()
        return codes, self[firsts]

    def kinds(self) -> tuple[Ints, Ints]:
        """As `distinct`, but with the first row of each in place of its string."""
        codes, firsts = np.empty((2, len(self)), np.int64)
        table = np.zeros(2 << len(self).bit_length(), np.int32)
        count = _number_rows(self.data, self.starts, self.ends, table, codes, firsts)
        return codes, firsts[:count]

    def digits(self) -> Ints:
        """The number that each row spells in nothing but digits, or -1. It stops at 18 of them."""
        numbers = np.empty(len(self), np.int64)
        _read_digits(self.data, self.starts, self.ends, numbers)
        return numbers

    def starts_with(self, *prefixes: bytes) -> Flags:
        found, lengths = np.zeros(len(self), bool), self.lengths
        for prefix in prefixes:
            rows = np.flatnonzero(lengths >= len(prefix))
            for offset, byte in enumerate(prefix):
                if not len(rows):
                    break
                rows = rows[self.data[self.starts[rows] + offset] == byte]
            found[rows] = True
        return found

    def is_one_of(self, letters: bytes) -> Flags:
        found, wanted = np.equal(self.lengths, 1), np.zeros(256, bool)
        wanted[list(letters)] = True
        found[found] = wanted[self.data[self.starts[found]]]
        return found

    def _touching(self) -> "Text":
        """With nothing before, between or after the rows."""
        edges = np.append(0, self.ends)
        is_tight = edges[-1] == len(self.data) and np.array_equal(edges[:-1], self.starts)
        return self if is_tight else self.packed(ended=False)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _decoded(data: Bytes) -> str:
    return str(data.data, errors="surrogateescape")
