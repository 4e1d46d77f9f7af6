"""Reads 2bit genomes through py2bit."""

import os
import struct
from collections.abc import Iterator, Sequence

import numpy as np

from crmlang import files
from crmlang.arrays import Ints
from crmlang.diagnostics import Span, error
from crmlang.io import sequences
from crmlang.io.sequences import Records, Sequences
from crmlang.io.text import Text

_SIGNATURE = bytes.fromhex("4327411a")


def is_two_bit(path: files.PathLike) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


class TwoBit:
    """A genome to stream or to look things up in. Without `keep_case`, all is in upper case."""

    def __init__(
        self, path: files.PathLike, keep_case: bool, origin: int = 0, names: Sequence[str] = ()
    ) -> None:
        path = os.fspath(path)
        try:
            import py2bit
        except ImportError:
            hint = "pip install py2bit"
            raise error("missing-package", "2bit needs py2bit", Span(path), hint) from None
        try:
            _read_last_byte(path)
            self._file = py2bit.open(path, keep_case)
        except (struct.error, RuntimeError):
            raise error("unreadable", f"cannot read {path}: it is truncated or damaged") from None
        lengths: dict[str, int] = self._file.chroms()
        self.lengths = {name: lengths[name] for name in names or lengths}
        self._names, self._origin = list(self.lengths), origin

    def _letters(self, name: str, start: int, stop: int) -> bytes:
        stop = min(stop, self.lengths[name])
        # py2bit answers an empty interval with the whole chromosome.
        return bytes(self._file.sequence(name, start, stop), "ascii") if start < stop else b""

    def stretches(self, records: Ints, starts: Ints, stops: Ints) -> Text:
        """Each as far as its record goes. Records are counted as in `lengths`."""
        names = map(self._names.__getitem__, records.tolist())
        return Text.of_bytes(list(map(self._letters, names, starts.tolist(), stops.tolist())))

    def __iter__(self) -> Iterator[Sequences]:
        origin, size = self._origin, sequences.CHUNK_SIZE
        for name, length in self.lengths.items():
            records = Records.laid_out([name], np.array([length]), origin)
            for start in range(0, length + 1, size):
                text = self._letters(name, start, start + size) + b"\n" * (start + size > length)
                yield Sequences(np.frombuffer(text, np.uint8), records, origin + start)
            origin += length + 1


def _read_last_byte(path: str) -> None:
    """py2bit would give the missing end of a truncated file as a run of T."""
    with open(path, "rb") as file:

        def number(kind: str, skip: int = 0) -> int:
            file.seek(skip, os.SEEK_CUR)
            return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])

        count = number("<I", skip=8)
        file.seek(16)
        file.seek(max((number("<I", skip=number("B")) for _ in range(count)), default=1 << 40))
        length = number("<I")
        masks = number("<I", skip=8 * number("<I"))
        number("B", skip=8 * masks + 3 + (length + 3) // 4)
