"""Runs the scan kernel over a stream of chunks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from crmlang.arrays import Bytes, Flags, Floats, Ints
from crmlang.hits.filters import build_filter
from crmlang.hits.layout import GROUP, MAX_GROUPS, WORDS_PER_ROUND, Hits, Tails, Workspace
from crmlang.hits.scoring import Scoring, context_gains
from crmlang.hits.tables import build_lanes, build_tails
from crmlang.io.sequences import CHUNK_SIZE, Records, Sequences, encode
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.native import Kernel

_find_hits = Kernel("crmlang.hits.kernels", "find_hits")
_look_up_p = Kernel("crmlang.hits.kernels", "look_up_p")

_TILE = 1 << 16  # bases that each bank runs over before the next one's tables are loaded
_HITS_PER_PIECE = 1 << 17


@frozen(eq=False)
class Piece:
    """One job: the hits that start in [start, stop). `sequences` has the margins that they need."""

    sequences: Sequences
    start: int
    stop: int


@frozen(eq=False)
class Found:
    """The hits that start in [start, stop) of the axis, and the records there."""

    hits: Hits
    records: Records
    start: int
    stop: int


def join_hits(parts: Sequence[Hits]) -> Hits:
    return parts[0] if len(parts) == 1 else Hits(*map(np.concatenate, zip(*parts, strict=True)))


def take_hits(hits: Hits, which: slice | Ints | Flags) -> Hits:
    return Hits(hits.start[which], hits.lane[which], hits.score[which])


class Scanner:
    """Motifs, ready to scan with. Lane `2 * m + s` is motif m, on the - strand if s is 1."""

    def __init__(self, motifs: Sequence[Motif], background: Background) -> None:
        self.scorings = [Scoring(motif, background) for motif in motifs]
        self.names, self.background = [motif.name for motif in motifs], background
        gains = context_gains(background)
        self._lanes = build_lanes(self.scorings, gains, background.order)
        self._filter = build_filter(self.scorings, gains, background.order)
        self.lane_widths = np.diff(self._lanes.first_column)

    def hits(self, codes: Bytes, start: int = 0, stop: int | None = None) -> Hits:
        """The hits that start in this part of `codes`."""
        stop = len(codes) if stop is None else stop
        cursor = np.array([start])
        parts: list[Hits] = []
        room = int(2 * self._density * (stop - start)) + 1024
        while not parts or cursor[0] < stop:
            found = Hits(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
            work = self._workspace(room)
            count = _find_hits(codes, cursor, stop, _TILE, self._lanes, self._filter, work, found)
            parts.append(take_hits(found, slice(count)))
            room *= 2
        return join_hits(parts)

    @property
    def piece_size(self) -> int:
        """The bases of a job that has few enough hits to hold."""
        return min(max(int(_HITS_PER_PIECE / max(self._density, 1e-9)), 1024), 2 * CHUNK_SIZE)

    def p_values(self, hits: Hits) -> Floats:
        found = np.empty(len(hits.start))
        _look_up_p(hits, self._tails, found)
        return found

    def pieces(self, chunks: Iterable[Sequences]) -> Iterator[Piece]:
        """Jobs that own each point of the stream once, each with few enough hits to hold."""
        before = self._lanes.order
        after = int(self.lane_widths.max()) + before
        size = self.piece_size
        held: list[Sequences] = []
        start = 0
        for chunk in chunks:
            start = start if held else chunk.origin
            joined = Sequences.joined([*held, chunk])
            closed = joined.records.ends[-1] < joined.stop
            stop = joined.stop if closed else max(joined.stop - after, start)
            for first in range(start, stop, size):
                last = min(first + size, stop)
                yield Piece(joined.cut(first - before, min(last + after, joined.stop)), first, last)
            held, start = [] if closed else [joined.cut(stop - before, joined.stop)], stop

    def scan(self, piece: Piece) -> Found:
        origin = piece.sequences.origin
        codes = encode(piece.sequences.letters, piece.sequences.masked)
        hits = self.hits(codes, piece.start - origin, piece.stop - origin)
        np.add(hits.start, origin, out=hits.start)
        records = piece.sequences.records.between(piece.start, piece.stop)
        return Found(hits, records, piece.start, piece.stop)

    @cached_property
    def _density(self) -> float:
        return 2 * sum(scoring.hit_rate for scoring in self.scorings)

    @cached_property
    def _tails(self) -> Tails:
        return build_tails(self.scorings)

    def _workspace(self, room: int) -> Workspace:
        words = (_TILE + self._filter.max_skip) // GROUP + 2 * (WORDS_PER_ROUND + MAX_GROUPS)
        return Workspace(
            words=np.empty(words, np.uint8),
            masks=np.empty(words, np.int64),
            steps=np.empty(words, np.int64),
            keys=np.empty(room, np.int64),
            scores=np.empty(room),
            buckets=np.empty(_TILE + 2, np.int32),
        )
