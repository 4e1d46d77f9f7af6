"""Cuts regions and promoters out of a genome as it streams past."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from attrs import evolve

from crmlang.arrays import Ints
from crmlang.diagnostics import Span, error, remarks, suggest
from crmlang.io.regions import Region
from crmlang.io.sequences import Places, Sequences, reverse_complement
from crmlang.io.two_bit import TwoBit


def cut_regions(
    genome: Iterable[Sequences],
    regions: Sequence[Region],
    path: str,
    flanks: tuple[int, int] | None,
) -> Sequences:
    """Each region on its strand, in the file's order.

    With `flanks`, the bases that far upstream and downstream of each region's 5' end instead, as
    far as the chromosome goes.
    """
    starts, ends = np.array([(region.start, region.end) for region in regions]).T.copy()
    reverse = np.array([region.strand == "-" for region in regions])
    tss = np.where(reverse, ends, starts)
    if flanks:
        for region in regions:
            if region.strand == ".":
                hint = "give each gene '+' or '-', in a BED file's sixth column"
                raise error(
                    "bad-region", "a promoter needs a strand", Span(path, region.line), hint
                )
        starts = np.maximum(tss - np.where(reverse, flanks[1], flanks[0]), 0)
        ends = tss + np.where(reverse, flanks[0], flanks[1])
    cutter = _Cutter(regions, starts, ends)
    if isinstance(genome, TwoBit):
        cutter.look_up(genome)
    else:
        for chunk in genome:
            cutter.take_from(chunk)
    chromosomes = cutter.checked_chromosomes(path)
    texts = cutter.texts
    for index in np.flatnonzero(reverse).tolist():
        texts[index] = reverse_complement(texts[index])
    cut = Sequences.of([region.names[0] for region in regions], texts)
    records = evolve(cut.records, places=Places(chromosomes, starts, reverse))
    if flanks:
        offsets = np.where(reverse, starts + records.lengths - tss, tss - starts)
        records = evolve(records, tss=records.starts + offsets)
    return evolve(cut, records=records)


def plain_name(chromosome: str) -> str:
    """What UCSC's and Ensembl's names for one chromosome have in common."""
    name = chromosome.casefold().removeprefix("chr")
    return "m" if name in ("mt", "mito") else name


class _Cutter:
    def __init__(self, regions: Sequence[Region], starts: Ints, ends: Ints) -> None:
        self._regions, self._starts, self._ends = regions, starts, ends
        self.texts = [bytearray() for _ in regions]
        groups = defaultdict(list)
        for index, region in enumerate(regions):
            groups[region.chromosome].append(index)
        self._groups = {name: np.array(indices) for name, indices in groups.items()}
        self._spellings = defaultdict(list)
        for name in groups:
            self._spellings[plain_name(name)].append(name)
        self._sources: dict[str, tuple[str, int]] = {}  # the record that serves each name
        self._lengths: dict[str, int] = {}
        self._some_names: dict[str, None] = {}

    def take_from(self, chunk: Sequences) -> None:
        records = chunk.records
        places = zip(records.names, records.starts.tolist(), records.ends.tolist(), strict=True)
        for record, start, end in places:
            for group in self._groups_on(record, start, end - start):
                self._copy(group, chunk.cut(start, min(end, chunk.stop)), start)

    def look_up(self, genome: TwoBit) -> None:
        for number, (record, length) in enumerate(genome.lengths.items()):
            for group in self._groups_on(record, number, length):
                places = np.column_stack((group, self._starts[group], self._ends[group]))
                for index, start, end in places.tolist():
                    self.texts[index] += genome.letters(record, start, end)

    def _groups_on(self, record: str, identity: int, length: int) -> Iterator[Ints]:
        if len(self._some_names) < 100:
            self._some_names[record] = None
        for name in self._spellings.get(plain_name(record), ()):
            if self._serves(name, record, identity):
                self._lengths[name] = length
                yield self._groups[name]

    def checked_chromosomes(self, path: str) -> list[str]:
        """The genome's name for each region's chromosome."""
        for region in self._regions:
            name = region.chromosome
            if name not in self._sources:
                hint = suggest(
                    name, self._some_names, f"it has {', '.join(list(self._some_names)[:5])}"
                )
                message = f"the genome has no sequence '{name}'"
                raise error("unknown-chromosome", message, Span(path, region.line), hint)
            if region.end > self._lengths[name]:
                message = (
                    f"this ends at {region.end}, past the end of {name} ({self._lengths[name]})"
                )
                hint = "are the regions and the genome of one assembly?"
                raise error("bad-region", message, Span(path, region.line), hint)
        if renamed := [(name, s[0]) for name, s in self._sources.items() if name != s[0]]:
            remarks.info("{}: '{}' is taken as the genome's '{}'".format(path, *renamed[0]))
        return [self._sources[region.chromosome][0] for region in self._regions]

    def _serves(self, name: str, record: str, identity: int) -> bool:
        """A record of exactly the name takes over from one of a like name."""
        source = self._sources.setdefault(name, (record, identity))
        if source[1] != identity and record == name:
            if source[0] == name:
                raise error("duplicate", f"the genome has two sequences named '{name}'")
            self._sources[name] = source = record, identity
            for index in self._groups[name].tolist():
                self.texts[index].clear()
        return source[1] == identity

    def _copy(self, group: Ints, part: Sequences, record_start: int) -> None:
        offset, letters = part.origin - record_start, part.letters.data
        starts = np.maximum(self._starts[group] - offset, 0)
        ends = np.minimum(self._ends[group] - offset, len(letters))
        inside = np.column_stack((group, starts, ends))[starts < ends]
        for index, start, end in inside.tolist():
            self.texts[index] += letters[start:end]
