"""Cuts regions and promoters out of a genome as it streams past."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from attrs import evolve

from crmlang.arrays import Ints, Pool, groups, portions, running_starts
from crmlang.diagnostics import Span, error, remarks, suggest
from crmlang.io import sequences
from crmlang.io.region_columns import Regions
from crmlang.io.sequences import Places, Sequences, turn
from crmlang.io.text import Text
from crmlang.io.two_bit import TwoBit
from crmlang.wording import listed

_NAMES_KEPT = 100  # of the genome's, for a hint
_FIRST_POOL = 1 << 29


def cut_regions(
    genome: Iterable[Sequences], regions: Regions, path: str, flanks: tuple[int, int] | None
) -> Iterator[Sequences]:
    """Each region on its strand, in the file's order.

    With `flanks`, the bases that far upstream and downstream of each region's 5' end instead, as
    far as the chromosome goes.
    """
    starts, ends, reverse = regions.starts, regions.ends, regions.strands < 0
    tss = np.where(reverse, ends, starts)
    if flanks:
        for line in regions.lines[regions.strands == 0][:1].tolist():
            hint = "give each gene '+' or '-', in a BED file's sixth column"
            raise error("bad-region", "a promoter needs a strand", Span(path, line), hint)
        starts = np.maximum(tss - np.where(reverse, flanks[1], flanks[0]), 0)
        ends = tss + np.where(reverse, flanks[0], flanks[1])

    cutter = _Cutter(regions, starts, ends)
    cutter.read(genome)
    chromosomes, origin = cutter.checked_chromosomes(path), 0
    for part, letters in cutter.batches():
        turn(letters[reverse[part]])
        cut = Sequences.of_text(regions.names[part], letters, origin)
        records = evolve(cut.records, places=Places(chromosomes[part], starts[part], reverse[part]))
        if flanks:
            from_left = tss[part] - starts[part]
            points = np.where(reverse[part], records.ends - from_left, records.starts + from_left)
            records = evolve(records, tss=points)
        yield from evolve(cut, records=records).chunks()
        origin = cut.stop


def plain_name(chromosome: str) -> str:
    """What UCSC's and Ensembl's names for one chromosome have in common."""
    name = chromosome.casefold().removeprefix("chr")
    return "m" if name in ("mt", "mito") else name


class _Cutter:
    """Gathers the pieces of the regions in a pool, in the genome's order."""

    def __init__(self, regions: Regions, starts: Ints, ends: Ints) -> None:
        self._regions, self._starts, self._ends = regions, starts, ends
        self._chromosome, names = regions.chromosomes.distinct()
        self._names = list(names)
        self._members = groups(self._chromosome, len(self._names))
        self._spellings = defaultdict(list)
        for chromosome, name in enumerate(self._names):
            self._spellings[plain_name(name)].append(chromosome)
        self._sources: dict[int, tuple[str, int]] = {}  # the record that serves each chromosome
        self._lengths = np.full(len(self._names), -1)
        self._some_names: dict[str, None] = {}
        self._pool = Pool(min((ends - starts).sum(), _FIRST_POOL))  # a bad row may ask for any
        self._pieces: dict[int, list[Ints]] = {}  # rows: the region, a start and an end in the pool

    def read(self, genome: Iterable[Sequences]) -> None:
        if isinstance(genome, TwoBit):
            for number, (record, length) in enumerate(genome.lengths.items()):
                for chromosome in self._served_by(record, number, length):
                    rows = self._members[chromosome]
                    places = np.full(len(rows), number), self._starts[rows], self._ends[rows]
                    self._keep(chromosome, rows, genome.stretches(*places))
            return
        for chunk in genome:
            records = chunk.records
            edges = records.starts.tolist(), records.ends.tolist()
            for record, start, end in zip(records.names, *edges, strict=True):
                for chromosome in self._served_by(record, start, end - start):
                    self._take(chromosome, chunk, start - chunk.origin, end - chunk.origin)

    def checked_chromosomes(self, path: str) -> Text:
        """The genome's name for each region's chromosome."""
        regions, lengths = self._regions, self._lengths[self._chromosome]
        for row in np.flatnonzero(regions.ends > lengths)[:1].tolist():
            name, where = regions.chromosomes[row], Span(path, int(regions.lines[row]))
            if lengths[row] < 0:
                hint = suggest(name, self._some_names, f"it has {listed([*self._some_names][:5])}")
                message = f"the genome has no sequence '{name}'"
                raise error("unknown-chromosome", message, where, hint)
            message = f"this ends at {regions.ends[row]}, past the end of {name} ({lengths[row]})"
            raise error(
                "bad-region", message, where, "are the regions and the genome of one assembly?"
            )
        sources = [self._sources[chromosome][0] for chromosome in range(len(self._names))]
        if renamed := [pair for pair in zip(self._names, sources, strict=True) if len({*pair}) > 1]:
            remarks.info("{}: '{}' is taken as the genome's '{}'".format(path, *renamed[0]))
        return Text.of(sources)[self._chromosome]

    def batches(self) -> Iterator[tuple[slice, Text]]:
        """Runs of whole regions, of about a chunk each, with their letters packed."""
        pieces = np.hstack([piece for own in self._pieces.values() for piece in own])
        region, starts, ends = pieces.take(np.argsort(pieces[0], kind="stable"), axis=1)
        text = Text(self._pool.data, starts, ends)
        firsts = running_starts(np.bincount(region, minlength=len(self._regions)))
        before = running_starts(text.lengths)  # the letters of all earlier pieces
        lengths = np.diff(before[firsts])
        for part in portions(lengths + 1, sequences.CHUNK_SIZE):
            own, letters = (
                slice(firsts[part.start], firsts[part.stop]),
                Text.room_for(lengths[part]),
            )
            places = before[own] + region[own]  # a separator follows each region
            text[own].copy_to(letters.data, places - before[own.start] - part.start)
            yield part, letters

    def _served_by(self, record: str, identity: int, length: int) -> Iterator[int]:
        """A record of exactly a chromosome's name takes over from one of a like name."""
        if len(self._some_names) < _NAMES_KEPT:
            self._some_names[record] = None
        for chromosome in self._spellings.get(plain_name(record), ()):
            source = self._sources.get(chromosome)
            if source is None or (source[1] != identity and record == self._names[chromosome]):
                if source and source[0] == record:
                    raise error("duplicate", f"the genome has two sequences named '{record}'")
                self._sources[chromosome], self._pieces[chromosome] = (record, identity), []
            if self._sources[chromosome][1] == identity:
                self._lengths[chromosome] = length
                yield chromosome

    def _take(self, chromosome: int, chunk: Sequences, start: int, end: int) -> None:
        """`start` and `end` are the record's, counted in the chunk's letters."""
        rows = self._members[chromosome]
        starts = np.maximum(self._starts[rows] + start, 0)
        ends = np.minimum(self._ends[rows] + start, min(end, len(chunk.letters)))
        inside = starts < ends
        self._keep(chromosome, rows[inside], Text(chunk.letters, starts, ends)[inside])

    def _keep(self, chromosome: int, rows: Ints, text: Text) -> None:
        used, edges = self._pool.size, running_starts(text.lengths)
        text.copy_to(self._pool.more(edges[-1]), edges[:-1])
        self._pieces[chromosome].append(np.stack((rows, used + edges[:-1], used + edges[1:])))
