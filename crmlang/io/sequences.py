"""DNA in memory.

All records of a run lie end to end on one axis, each followed by one separator. So a million
short records and one chromosome are the same thing to a kernel, and no hit spans two records.
`Sequences` is a stretch of that axis: a chunk of a stream, or a whole data set.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Bytes, Flags, Ints, Pool, running_starts
from crmlang.io.text import LINE_FEED, Text
from crmlang.native import Kernel

OTHER = 4  # A, C, G and T are 0 to 3
SEPARATOR = LINE_FEED
OPEN = 1 << 60  # the end of a record that goes on in the next chunk
CHUNK_SIZE = 1 << 22


_encode = Kernel("crmlang.io.letter_kernels", "encode")
_turn = Kernel("crmlang.io.letter_kernels", "turn")
_LETTERS = bytes.maketrans(bytes(range(OTHER + 1)), b"ACGT\n")
_COMPLEMENTS = bytes.maketrans(b"ACGTUMRYKVHDBacgtumrykvhdb", b"TGCAAKYRMBDHVtgcaakyrmbdhv")


def reverse_complement(letters: bytes) -> bytes:
    return letters[::-1].translate(_COMPLEMENTS)


def turn(rows: Text) -> None:
    """Makes each row its reverse complement, in place."""
    _turn(rows.data, rows.starts, rows.ends, np.frombuffer(_COMPLEMENTS, np.uint8))


def encode(letters: Bytes, masked: bool = False) -> Bytes:
    """Base codes of ASCII letters. With `masked`, lower case counts as `OTHER`."""
    codes = np.empty_like(letters)
    _encode(letters, codes, masked)
    return codes


def decode(codes: Bytes) -> bytes:
    """Made-up records, in which `OTHER` is the separator."""
    return codes.tobytes().translate(_LETTERS)


@frozen(eq=False)
class Places:
    """Where records were cut from a genome."""

    chromosomes: Text
    starts: Ints
    reverse: Flags  # the record is the reverse complement of its region


@frozen(eq=False)
class Records:
    """Consecutive records. `starts`, `ends` and `tss` are points on the axis."""

    names: Text
    starts: Ints
    ends: Ints
    tss: Ints
    places: Places | None = None

    @classmethod
    def laid_out(cls, names: Sequence[str], lengths: Ints, origin: int = 0) -> "Records":
        """Records of these lengths, each with its TSS at its right end."""
        starts = origin + running_starts(lengths + 1)[:-1]
        return cls(Text.of(names), starts, starts + lengths, starts + lengths)

    @classmethod
    def joined(cls, parts: Sequence["Records"]) -> "Records":
        """A record that is in two parts is taken from the later one, which may know its end."""
        parts = [part for part in parts if len(part)] or parts[:1]
        cuts = zip(parts, [int(later.starts[0]) for later in parts[1:]], strict=False)
        earlier = (part[: int(np.searchsorted(part.starts, cut))] for part, cut in cuts)
        if len(parts := [*filter(len, earlier), parts[-1]]) == 1:
            return parts[0]
        places = [part.places for part in parts if part.places]
        return cls(
            Text.joined(part.names for part in parts),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.tss for part in parts]),
            _joined_places(places) if len(places) == len(parts) else None,
        )

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, which: slice | Ints) -> "Records":
        places = self.places and Places(
            self.places.chromosomes[which],
            self.places.starts[which],
            self.places.reverse[which],
        )
        names = self.names[which]
        return Records(names, self.starts[which], self.ends[which], self.tss[which], places)

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def index_at(self, points: Ints) -> Ints:
        return np.searchsorted(self.starts, points, "right") - 1

    def index_of_sorted(self, points: Ints) -> Ints:
        """`index_at`, faster for many points in order."""
        if len(points) < len(self):
            return self.index_at(points)
        counts = np.diff(np.searchsorted(points, self.starts), append=len(points))
        return np.repeat(np.arange(len(self)), counts)

    def between(self, start: int, stop: int) -> "Records":
        """The records with a base or their separator in this stretch."""
        first, last = np.searchsorted(self.ends, start), np.searchsorted(self.starts, stop)
        return self if last - first == len(self) else self[int(first) : int(last)]

    def moved(self, shift: Ints | int) -> "Records":
        ends, tss = (np.where(at == OPEN, OPEN, at + shift) for at in (self.ends, self.tss))
        return evolve(self, starts=self.starts + shift, ends=ends, tss=tss)


def _joined_places(parts: list[Places]) -> Places:
    return Places(
        Text.joined(part.chromosomes for part in parts),
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.reverse for part in parts]),
    )


@frozen(eq=False, slots=False)
class Sequences:
    """The ASCII letters from point `origin` on, and the records that they belong to."""

    letters: Bytes
    records: Records
    origin: int = 0
    masked: bool = False

    @classmethod
    def of(cls, names: Sequence[str], texts: Sequence[bytes]) -> "Sequences":
        return cls.of_text(names, Text.of_bytes(texts))

    @classmethod
    def of_text(cls, names: Sequence[str], packed: Text, origin: int = 0) -> "Sequences":
        return cls(packed.data, Records.laid_out(names, packed.lengths, origin), origin)

    @classmethod
    def joined(cls, parts: Sequence["Sequences"]) -> "Sequences":
        """Stretches that follow each other on the axis, as one."""
        if len(parts) <= 1:
            return parts[0] if parts else cls.of([], [])
        letters = np.concatenate([part.letters for part in parts])
        return evolve(parts[0], letters=letters, records=Records.joined([p.records for p in parts]))

    def __len__(self) -> int:
        return len(self.records)

    @property
    def stop(self) -> int:
        return self.origin + len(self.letters)

    @cached_property
    def codes(self) -> Bytes:
        return encode(self.letters, self.masked)

    def cut(self, start: int, stop: int) -> "Sequences":
        """A view of part of the stretch."""
        start = max(start, self.origin)
        letters = self.letters[start - self.origin : stop - self.origin]
        return Sequences(letters, self.records.between(start, stop), start, self.masked)

    def run_of(self, records: slice) -> "Sequences":
        """A view of some whole records in a row."""
        starts, ends = self.records.starts[records], self.records.ends[records]
        return self.cut(int(starts[0]), int(ends[-1]) + 1)

    def moved_to(self, origin: int) -> "Sequences":
        return evolve(self, records=self.records.moved(origin - self.origin), origin=origin)

    @property
    def text(self) -> Text:
        """The letters of the records, which must all be whole."""
        return Text(
            self.letters, self.records.starts - self.origin, self.records.ends - self.origin
        )

    def texts(self) -> list[bytes]:
        view, text = self.letters.data, self.text
        return [
            bytes(view[a:b]) for a, b in zip(text.starts.tolist(), text.ends.tolist(), strict=True)
        ]

    def take(self, indices: Ints) -> "Sequences":
        """These whole records, laid out anew."""
        chosen, packed = self.records[indices], self.text[indices].packed()
        return Sequences(packed.data, chosen.moved(packed.starts - chosen.starts), 0, self.masked)

    def chunks(self) -> Iterator["Sequences"]:
        for start in range(self.origin, self.stop, CHUNK_SIZE):
            yield self.cut(start, min(start + CHUNK_SIZE, self.stop))


def whole_records(chunks: Iterable[Sequences]) -> Iterator[Sequences]:
    """Batches that split no record, for work that needs all of a record at once."""
    held = Pool()
    for chunk in chunks:
        last = chunk.records[-1:]
        stop = chunk.stop if last.ends[0] < chunk.stop else max(int(last.starts[0]), chunk.origin)
        done, rest = np.split(chunk.letters, [stop - chunk.origin])
        if len(done):
            batch = chunk.cut(chunk.origin, stop)
            if held.size:
                held.more(len(done))[:] = done
                batch = evolve(batch, letters=held.data, origin=stop - held.size)
            yield batch
            held = Pool(len(rest) + max(held.size, CHUNK_SIZE))  # the next may well be as long
        held.more(len(rest))[:] = rest
