"""Records with labels."""

from hashlib import sha256

import numpy as np
from attrs import frozen

from crmlang.arrays import Flags, Ints, ranges
from crmlang.hits.layout import Hits
from crmlang.io.sequences import Sequences


@frozen(eq=False)
class Dataset:
    """`sequences` start at point 0, and `labels` is true for a positive.

    A record and the shuffles made of it have the same number in `family`.
    `hits` are precomputed ones, with the lanes of the candidate motifs that they came with.
    """

    sequences: Sequences
    labels: Flags
    family: Ints
    shuffled: bool = False  # the negatives are shuffles of the positives
    hits: Hits | None = None

    @classmethod
    def of(cls, positives: Sequences, negatives: Sequences) -> "Dataset":
        both = Sequences.joined([positives.moved_to(0), negatives.moved_to(len(positives.letters))])
        index = np.arange(len(both))
        return cls(both, index < len(positives), index)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def positives(self) -> Sequences:
        """A copy, from point 0 on."""
        return self.sequences.take(np.flatnonzero(self.labels))

    @property
    def negatives(self) -> Sequences:
        """A copy, from point 0 on."""
        return self.sequences.take(np.flatnonzero(~self.labels))

    def take(self, which: Ints | Flags) -> "Dataset":
        """The records with these indices, or those where a mask is true, laid out anew."""
        index = np.flatnonzero(which) if which.dtype == bool else which.astype(np.int64)
        taken, hits = self.sequences.take(index), self.hits
        if hits is not None:
            old = self.sequences.records[index]
            first, last = np.searchsorted(hits.start, (old.starts, old.ends))
            kept = ranges(first, last - first)
            shift = np.repeat(taken.records.starts - old.starts, last - first)
            hits = Hits(hits.start[kept] + shift, hits.lane[kept], hits.score[kept])
        return Dataset(taken, self.labels[index], self.family[index], self.shuffled, hits)


def checksum(content: bytes) -> str:
    return f"sha256:{sha256(content).hexdigest()[:12]}"


def sequence_checksum(sequences: Sequences) -> str:
    """Of what a learner sees, so names, line lengths and compression do not count."""
    records = sequences.records
    offsets = np.stack((records.lengths, records.tss - records.starts)).astype("<i8")
    return checksum(sequences.codes.tobytes() + offsets.tobytes())
