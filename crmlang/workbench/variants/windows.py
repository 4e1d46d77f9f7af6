"""Cuts the DNA round each allele out of the genome, and checks that REF is what lies there."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from attrs import frozen

from crmlang.arrays import Flags, Ints, groups, portions, ranges
from crmlang.diagnostics import Span, error, remarks
from crmlang.io.columns import Columns
from crmlang.io.cutting import plain_name
from crmlang.io.sequences import Sequences, turn, whole_records
from crmlang.io.text import Text
from crmlang.io.two_bit import TwoBit
from crmlang.wording import listed
from crmlang.workbench.variants.vcf import Alleles

WRONG_REF = "REF differs from the genome"
NO_CHROMOSOME = "chromosome not in the genome"
# More wrong REFs than both of these mean another assembly, where the rest agree only by chance.
TOLERATED_WRONG_REFS, TOLERATED_WRONG_SHARE = 9, 0.2

_BASES_AT_ONCE = 8_000_000
_CASE_BIT = 0x20
_PLACE_BITS = 40

Fetch = Callable[[Ints, Ints, Ints], Text]  # from records, starts and stops


@frozen(eq=False)
class Windows(Columns):
    """`text` is the forward strand from `start` on. `tss` counts along the strand that is read."""

    allele: Ints
    text: Text
    start: Ints
    reverse: Flags
    tss: Ints
    region: Text


class Cutter:
    """Gives the windows of the alleles whose REF is right, and counts the others."""

    def __init__(self, alleles: Alleles, path: str, skipped: Counter[str]) -> None:
        self._alleles, self._path, self._skipped = alleles, path, skipped
        self._index: dict[str, int] = {}  # of each chromosome, by its plain name
        written, names = alleles.chromosomes.distinct()
        indices = [self._index.setdefault(plain_name(name), len(self._index)) for name in names]
        self._chromosome = np.array(indices, np.int64)[written]
        self._ends = alleles.starts + alleles.refs.lengths
        self._sizes = alleles.alts.lengths
        self._right, self._wrong = np.zeros((2, len(alleles)), bool)
        self._first_wrong = len(alleles), ""  # with what the genome has

    def around(self, genome: Iterable[Sequences], margin: int) -> Iterator[Windows]:
        members = groups(self._chromosome, len(self._index))
        served, seen = np.zeros(len(members), bool), list[str]()
        for names, fetch in _whole_chromosomes(genome):
            seen += names[: 5 - len(seen)]
            own = self._claim(names, served)
            allele = np.concatenate([[], *map(members.__getitem__, own.values())]).astype(np.int64)
            record = np.repeat([*own], [len(members[index]) for index in own.values()])
            starts = np.maximum(self._alleles.starts[allele] - margin, 0)
            stops = self._ends[allele] + margin
            for part in portions(stops - starts + self._sizes[allele], _BASES_AT_ONCE):
                text, zeros = fetch(record[part], starts[part], stops[part]), 0 * starts[part]
                no_names = Text.blank(len(text))
                yield from self._agreeing(
                    Windows(allele[part], text, starts[part], zeros > 0, zeros, no_names)
                )
        self._conclude()
        if len(served) and not served.any():
            first, where = self._alleles.chromosomes[0], self._span(0)
            message = f"the genome has no sequence '{first}', nor any other of the VCF"
            raise error("unknown-chromosome", message, where, f"it has {listed(seen)}")
        self._skipped[NO_CHROMOSOME] += int((~served[self._chromosome]).sum())

    def within(self, regions: Sequences) -> Iterator[Windows]:
        """A window for each region and each allele whose REF lies in it."""
        records, places, starts = regions.records, regions.records.places, self._alleles.starts
        assert places is not None
        turn((forward := regions.text.packed())[places.reverse])
        written, names = places.chromosomes.distinct()
        chromosome = np.array([self._index.get(plain_name(name), -1) for name in names])[written]
        keys = (self._chromosome << _PLACE_BITS) + np.minimum(starts, 1 << _PLACE_BITS - 1)
        order, stops = np.argsort(keys, kind="stable"), places.starts + records.lengths
        longest = self._alleles.refs.lengths.max(initial=0)
        edges = np.stack((places.starts - longest, stops)) + (chromosome << _PLACE_BITS)
        first, last = np.searchsorted(keys[order], edges)
        region = np.repeat(np.arange(len(records)), last - first)
        allele = order[ranges(first, last - first)]

        touches, crossing = self._ends[allele] > places.starts[region], np.zeros(len(keys), bool)
        inside = (starts[allele] >= places.starts[region]) & (self._ends[allele] <= stops[region])
        crossing[allele[touches & ~inside]] = True
        region, allele, tss = region[inside], allele[inside], records.tss - records.starts
        for part in portions(records.lengths[region] + self._sizes[allele], _BASES_AT_ONCE):
            own = region[part]
            where = places.starts[own], places.reverse[own], tss[own], records.names[own]
            yield from self._agreeing(Windows(allele[part], forward[own], *where))
        self._conclude()
        unchecked = ~self._right & ~self._wrong
        self._skipped["across the edge of a region"] += int((unchecked & crossing).sum())
        self._skipped["in no region"] += int((unchecked & ~crossing).sum())

    def _claim(self, names: Sequence[str], served: Flags) -> dict[int, int]:
        """The chromosome of each of these records that has alleles."""
        own = {}
        for record, name in enumerate(names):
            if (index := self._index.get(plain_name(name))) is not None:
                if served[index]:
                    raise error("duplicate", f"the genome has two sequences named like '{name}'")
                own[record], served[index] = index, True
        return own

    def _agreeing(self, windows: Windows) -> Iterator[Windows]:
        refs, at = self._alleles.refs[windows.allele], self._alleles.starts[windows.allele]
        found = windows.text.cut(at - windows.start, at - windows.start + refs.lengths)
        agrees = found.lengths == refs.lengths
        written, there = refs[agrees].packed(), found[agrees].packed()
        differing = np.flatnonzero((written.data ^ there.data) | _CASE_BIT != _CASE_BIT)
        agrees[np.flatnonzero(agrees)[np.searchsorted(written.ends, differing)]] = False
        self._right[windows.allele[agrees]] = self._wrong[windows.allele[~agrees]] = True
        if not agrees.all():
            row = int(np.where(agrees, len(self._alleles), windows.allele).argmin())
            self._first_wrong = min(self._first_wrong, (int(windows.allele[row]), found[row]))
        if agrees.any():
            yield windows.take(agrees)

    def _conclude(self) -> None:
        if not (wrong := int(self._wrong.sum())):
            return
        checked, (first, found) = wrong + self._right.sum(), self._first_wrong
        self._skipped[WRONG_REF] += wrong
        alleles, where = self._alleles, self._span(first)
        message = (
            f"REF is {alleles.refs[first][:20]} at "
            f"{alleles.chromosomes[first]}:{alleles.starts[first] + 1}, "
            f"but the genome has {found[:20].upper() or 'no base there'}"
        )
        if wrong == checked or wrong > max(TOLERATED_WRONG_REFS, TOLERATED_WRONG_SHARE * checked):
            hint = f"{wrong:,} of {checked:,} differ: are the VCF and the genome of one assembly?"
            raise error("wrong-ref", message, where, hint)
        remarks.warning(f"{where}: {message}")

    def _span(self, allele: int) -> Span:
        return Span(self._path, int(self._alleles.lines[allele]))


def _whole_chromosomes(genome: Iterable[Sequences]) -> Iterator[tuple[Sequence[str], Fetch]]:
    if isinstance(genome, TwoBit):
        yield list(genome.lengths), genome.stretches
    else:
        for batch in whole_records(genome):
            yield batch.records.names, partial(_stretches, batch.text)


def _stretches(text: Text, records: Ints, starts: Ints, stops: Ints) -> Text:
    return text[records].cut(starts, stops)
