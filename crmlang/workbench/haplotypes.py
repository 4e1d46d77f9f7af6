"""The DNA around each allele, without it and with it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Ints
from crmlang.diagnostics import Span, error, remarks
from crmlang.io.cutting import plain_name
from crmlang.io.sequences import Places, Sequences, reverse_complement, whole_records
from crmlang.io.two_bit import TwoBit
from crmlang.workbench.vcf import LONGEST_ALLELE, Allele

WRONG_REF = "REF differs from the genome"
NO_CHROMOSOME = "chromosome not in the genome"
# More wrong REFs than both of these mean another assembly, where the rest agree only by chance.
TOLERATED_WRONG_REFS, TOLERATED_WRONG_SHARE = 9, 0.2
_BASES_AT_ONCE = 2_000_000

Fetch = Callable[[int, int], bytes]


class Window(NamedTuple):
    """`text` is the forward strand from `start` on. `tss` counts along the strand that is read."""

    allele: int
    text: bytes
    start: int
    reverse: bool = False
    tss: int = 0
    region: str = ""


@frozen(eq=False)
class Haplotypes:
    """Record 2i is window i as the genome has it, and record 2i + 1 has the allele.

    They differ in the `sizes[record]` bases from point `edits[record]` on.
    """

    sequences: Sequences
    alleles: Ints  # by window
    edits: Ints
    sizes: Ints


class Cutter:
    """Gives the windows of the alleles whose REF is right, and counts the others."""

    def __init__(self, alleles: Sequence[Allele], path: str, skipped: Counter[str]) -> None:
        self._alleles, self._path, self._skipped = alleles, path, skipped
        self._on: dict[str, list[int]] = defaultdict(list)
        for index, allele in enumerate(alleles):
            self._on[plain_name(allele.chromosome)].append(index)
        self._wrong: dict[int, bytes] = {}
        self._right: set[int] = set()

    def around(self, genome: Iterable[Sequences], margin: int) -> Iterator[Window]:
        waiting, served, seen = dict(self._on), set(), []
        for name, fetch in _chromosomes(genome):
            key = plain_name(name)
            if key in served:
                raise error("duplicate", f"the genome has two sequences named like '{name}'")
            seen.append(name)
            for index in waiting.pop(key, ()):
                served.add(key)
                allele = self._alleles[index]
                start = max(allele.start - margin, 0)
                window = Window(index, fetch(start, allele.start + len(allele.ref) + margin), start)
                if self._agrees(window):
                    yield window
        self._conclude()
        if waiting and not served:
            first = self._alleles[0]
            where, hint = Span(self._path, first.line), f"it has {', '.join(seen[:5])}"
            message = f"the genome has no sequence '{first.chromosome}', nor any other of the VCF"
            raise error("unknown-chromosome", message, where, hint)
        self._skipped[NO_CHROMOSOME] += sum(map(len, waiting.values()))

    def within(self, regions: Sequences) -> Iterator[Window]:
        """A window for each region and each allele whose REF lies in it."""
        records, places = regions.records, regions.records.places
        assert places is not None
        for indices in self._on.values():
            indices.sort(key=self._start_of)
        crossing = set()
        for number, text in enumerate(regions.texts()):
            indices = self._on.get(plain_name(places.chromosomes[number]), [])
            start, reverse = int(places.starts[number]), bool(places.reverse[number])
            text, stop = reverse_complement(text) if reverse else text, start + len(text)
            tss = int(records.tss[number] - records.starts[number])
            first, last = (
                bisect_left(indices, at, key=self._start_of)
                for at in (start - LONGEST_ALLELE, stop)
            )
            for index in indices[first:last]:
                allele = self._alleles[index]
                window = Window(index, text, start, reverse, tss, records.names[number])
                if allele.start < start or allele.start + len(allele.ref) > stop:
                    crossing.update([index] * (allele.start + len(allele.ref) > start))
                elif self._agrees(window):
                    yield window
        self._conclude()
        crossing -= self._right | self._wrong.keys()
        self._skipped["across the edge of a region"] += len(crossing)
        outside = len(self._alleles) - len(self._right) - len(self._wrong) - len(crossing)
        self._skipped["in no region"] += outside

    def _start_of(self, index: int) -> int:
        return self._alleles[index].start

    def _agrees(self, window: Window) -> bool:
        allele = self._alleles[window.allele]
        at = allele.start - window.start
        found = window.text[at : at + len(allele.ref)].upper() if at >= 0 else b""
        if found == allele.ref.encode():
            self._right.add(window.allele)
            return True
        self._wrong[window.allele] = found
        return False

    def _conclude(self) -> None:
        if not self._wrong:
            return
        wrong, checked = len(self._wrong), len(self._wrong) + len(self._right)
        self._skipped[WRONG_REF] += wrong
        index, found = min(self._wrong.items())
        first = self._alleles[index]
        where = Span(self._path, first.line)
        message = (
            f"REF is {first.ref[:20]} at {first.chromosome}:{first.start + 1}, but the genome "
            f"has {found[:20].decode('latin-1') or 'no base there'}"
        )
        if not self._right or wrong > max(TOLERATED_WRONG_REFS, TOLERATED_WRONG_SHARE * checked):
            hint = f"{wrong:,} of {checked:,} differ: are the VCF and the genome of one assembly?"
            raise error("wrong-ref", message, where, hint)
        remarks.warning(f"{where}: {message}")


def _chromosomes(genome: Iterable[Sequences]) -> Iterator[tuple[str, Fetch]]:
    if isinstance(genome, TwoBit):
        yield from ((name, partial(genome.letters, name)) for name in genome.lengths)
        return
    for batch in whole_records(genome):
        starts, ends = batch.records.starts - batch.origin, batch.records.ends - batch.origin
        for name, start, end in zip(batch.records.names, starts, ends, strict=True):
            yield name, partial(_slice, batch.letters[start:end].data)


def _slice(letters: memoryview, start: int, stop: int) -> bytes:
    return bytes(letters[start:stop])


def packed(
    windows: Iterable[Window], alleles: Sequence[Allele], masked: bool
) -> Iterator[Haplotypes]:
    held, size = [], 0
    for window in windows:
        held.append(window)
        size += len(window.text) + len(alleles[window.allele].alt)
        if size >= _BASES_AT_ONCE:
            yield pack(held, alleles, masked)
            held, size = [], 0
    if held:
        yield pack(held, alleles, masked)


def pack(windows: Sequence[Window], alleles: Sequence[Allele], masked: bool) -> Haplotypes:
    texts: list[bytes] = []
    numbers: list[int] = []
    for index, text, start, reverse, tss, _ in windows:
        allele = alleles[index]
        lead, size, new = _trimmed(allele.ref, allele.alt)
        at = allele.start + lead - start
        if masked and text[max(at - (size == 0), 0) : at + max(size, 1)].islower():
            new = new.lower()  # an allele must not lift the mask
        if reverse:
            text, new, at = reverse_complement(text), reverse_complement(new), len(text) - at - size
        texts += text, text[:at] + new + text[at + size :]
        numbers += (index, start, reverse, tss, at, size, len(new))
    which, starts, turned, tss_at, offset, before, after = np.reshape(numbers, (-1, 7)).T
    sequences = Sequences.of([window.region for window in windows for _ in "ra"], texts)
    origins = sequences.records.starts
    points = np.column_stack((tss_at, moved(tss_at, offset, before, after))).ravel()
    places = Places([""] * len(texts), starts.repeat(2), turned.repeat(2).astype(bool))
    records = evolve(sequences.records, tss=origins + points, places=places)
    sequences = evolve(sequences, records=records, masked=masked)
    sizes = np.column_stack((before, after)).ravel()
    return Haplotypes(sequences, which, origins + offset.repeat(2), sizes)


def moved(points: Ints, at: Ints, before: Ints, after: Ints) -> Ints:
    """Where points lie once `before` bases from `at` on have given way to `after` others."""
    return np.where(points >= at + before, points + after - before, np.minimum(points, at + after))


def _trimmed(ref: str, alt: str) -> tuple[int, int, bytes]:
    """Less the ends that both share: the bases skipped, the size of REF, and ALT."""
    lead = 0
    if len(ref) + len(alt) > 2:
        while ref and alt and ref[-1] == alt[-1]:
            ref, alt = ref[:-1], alt[:-1]
        while ref and alt and ref[0] == alt[0]:
            ref, alt, lead = ref[1:], alt[1:], lead + 1
    return lead, len(ref), alt.encode()
