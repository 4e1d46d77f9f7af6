"""The DNA around each allele, without it and with it."""

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Ints
from crmlang.io.sequences import Places, Sequences, turn
from crmlang.io.text import Text
from crmlang.workbench.variants.vcf import Alleles
from crmlang.workbench.variants.windows import Windows


@frozen(eq=False)
class Haplotypes:
    """Record 2i is window i as the genome has it, and record 2i + 1 has the allele.

    They differ in the `sizes[record]` bases from point `edits[record]` on.
    """

    sequences: Sequences
    alleles: Ints  # by window
    edits: Ints
    sizes: Ints

    @classmethod
    def of(cls, windows: Windows, alleles: Alleles, masked: bool) -> "Haplotypes":
        text, own = windows.text, alleles.take(windows.allele)
        at, new = (
            own.starts + own.heads - windows.start,
            own.alts.cut(own.heads, own.alts.lengths - own.tails),
        )
        before, after = own.refs.lengths - own.heads - own.tails, new.lengths
        if masked:
            new = _as_masked(new, text.cut(at - (before == 0), at + np.maximum(before, 1)))

        both = Text.room_for(_paired(text.lengths, text.lengths - before + after))
        other = both.starts[1::2]
        text.copy_to(both.data, both.starts[::2].copy())
        text.cut(0, at).copy_to(both.data, other.copy())
        new.copy_to(both.data, other + at)
        text.cut(at + before, text.lengths).copy_to(both.data, other + at + after)
        window = np.arange(len(text)).repeat(2)
        turn(both[windows.reverse[window]])
        at = np.where(windows.reverse, text.lengths - at - before, at)

        sequences = Sequences.of_text(windows.region[window], both)
        tss = both.starts + _paired(windows.tss, moved(windows.tss, at, before, after))
        places = Places(Text.blank(len(both)), windows.start[window], windows.reverse[window])
        records = evolve(sequences.records, tss=tss, places=places)
        sequences = evolve(sequences, records=records, masked=masked)
        return cls(sequences, windows.allele, both.starts + at[window], _paired(before, after))


def moved(points: Ints, at: Ints, before: Ints, after: Ints) -> Ints:
    """Where points lie once `before` bases from `at` on have given way to `after` others."""
    return np.where(points >= at + before, points + after - before, np.minimum(points, at + after))


def _paired(without: Ints, with_allele: Ints) -> Ints:
    return np.column_stack((without, with_allele)).ravel()


def _as_masked(new: Text, old: Text) -> Text:
    """An allele must not lift the mask."""
    kind, words = old.distinct()
    lower = np.array([word.islower() for word in words])[kind]
    new = new.packed(ended=False)
    new.data[np.repeat(lower, new.lengths)] |= ord("a") - ord("A")
    return new
