"""From what a user has (FASTA, gene lists, peaks) to a data set."""

import os
from typing import Any, TypedDict, Unpack

import numpy as np
from attrs import evolve

from crmlang import files
from crmlang.arrays import Flags
from crmlang.diagnostics import CrmError, Span, error, remarks
from crmlang.hits.layout import Hits
from crmlang.io.fimo import read_fimo
from crmlang.io.sequences import Sequences
from crmlang.io.sources import Reading, Source, read_all
from crmlang.io.text import Text
from crmlang.learn.candidates import Candidates
from crmlang.learn.dataset import Dataset
from crmlang.learn.shuffling import shuffle
from crmlang.stats.seeds import generator
from crmlang.wording import listed

MOST_BASES = 200_000_000
SHUFFLES_PER_POSITIVE = 2
FEWEST_SHUFFLES = 100


class Inputs(TypedDict, total=False):
    """What `pos` and `neg` are. `docs/evaluation.md` describes the options of the same names."""

    promoters: Source | None
    genome: Source | None
    genes: files.PathLike | None
    upstream: int | None
    downstream: int | None
    negatives: int | None
    tss: int | None
    mask_lower: bool


def read_dataset(
    pos: Source, neg: Source | None = None, *, seed: int = 0, **inputs: Unpack[Inputs]
) -> Dataset:
    """Positives first, then negatives, each in the order of their source."""
    _check(inputs)
    random, wanted = generator(seed), inputs.get("negatives")
    positives, negatives = _read_classes(pos, neg, inputs)
    _need_dna(positives, "positives")
    if negatives is None:
        return _with_shuffles(positives, wanted, random)
    _need_dna(negatives, "negatives")
    negatives = _without_positives(negatives, positives)
    if wanted is not None and wanted < len(negatives):
        negatives = negatives.take(np.sort(random.choice(len(negatives), wanted, replace=False)))
    elif wanted is not None and wanted > len(negatives):
        remarks.warning(f"there are only {len(negatives):,} negatives, not {wanted:,}")
    _check_size(len(positives.letters) + len(negatives.letters))
    return Dataset.of(positives, negatives)


def with_fimo_hits(data: Dataset, path: files.PathLike, candidates: Candidates) -> Dataset:
    """The data set with a FIMO table's hits, in the lanes of the given motifs."""
    if candidates.discover or not candidates.given:
        raise error("bad-option", "a FIMO table needs the motif file that it was made with, alone")
    if data.shuffled:
        raise error("bad-option", "a FIMO table has no hits for shuffles, so it needs negatives")
    hits = Hits(*read_fimo(path, data.sequences, candidates.given, candidates.ids))
    with_hits = data.labels[data.sequences.records.index_at(hits.start)]
    for role, absent in (("positives", not with_hits.any()), ("negatives", with_hits.all())):
        if absent:
            where, hint = Span(files.label(path)), "run FIMO on both classes, and join the tables"
            raise error("no-hits", f"the table has no hit in the {role}", where, hint)
    return evolve(data, hits=hits)


def _check(inputs: Inputs) -> None:
    if unknown := inputs.keys() - Inputs.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    has_genome = inputs.get("genome") is not None
    if has_genome and inputs.get("promoters") is not None:
        raise error("bad-option", "give promoters or a genome, not both")
    if inputs.get("genes") and not has_genome:
        raise error("bad-option", "genes need a genome to cut their promoters from")
    if (wanted := inputs.get("negatives")) is not None and wanted < 1:
        raise error("bad-option", "negatives must be 1 or more")


def _read_classes(pos: Any, neg: Any, inputs: Inputs) -> tuple[Sequences, Sequences | None]:
    reading = Reading(
        genes=inputs.get("genes"),
        upstream=inputs.get("upstream"),
        downstream=inputs.get("downstream"),
        tss=inputs.get("tss"),
        mask_lower=inputs.get("mask_lower", False),
    )
    genome, promoters = inputs.get("genome"), inputs.get("promoters")
    if genome is not None and reading["genes"]:
        everything = read_all(genome, **reading)

        def read(given: Any) -> Sequences:
            return read_all(genome, **(reading | {"ids": given}))  # genes have several names

    elif promoters is not None:
        everything = read_all(promoters, **reading)

        def read(given: Any) -> Sequences:
            return read_all(everything, ids=given, mask_lower=reading["mask_lower"])

    else:
        everything = None

        def read(given: Any) -> Sequences:
            if genome is None:
                return _read_dna(given, reading)
            return read_all(genome, **(reading | {"regions": given}))

    positives = read(pos)
    if neg is not None or everything is None:
        return positives, None if neg is None else read(neg)
    return positives, everything.take(np.flatnonzero(~_among(everything, positives)))


def _read_dna(source: Source, reading: Reading) -> Sequences:
    try:
        return read_all(source, **reading)
    except CrmError as raised:
        problem = raised.diagnostics[0]
        if isinstance(source, str | os.PathLike) and "no line starts with" in problem.message:
            hint = "a gene list needs --promoters, and BED regions need --genome"
            raise CrmError(evolve(problem, hint=hint)) from None
        raise


def _need_dna(sequences: Sequences, role: str) -> None:
    if not len(sequences):
        raise error("empty-class", f"there are no {role}")
    _check_size(len(sequences.letters))
    if sequences.codes.min() > 3:
        case = "upper-case " if sequences.masked else ""
        raise error("empty-class", f"the {role} hold no {case}A, C, G or T")


def _check_size(bases: int) -> None:
    if bases > MOST_BASES:
        message = f"learning takes at most {MOST_BASES:,} bases, not {bases:,}"
        raise error("too-large", message, hint="use fewer or shorter records")


def _among(these: Sequences, those: Sequences, by_name: bool = True) -> Flags:
    """Which of these records have the DNA, and the name, of one of those."""

    def keys(sequences: Sequences) -> list[tuple[str, bytes]]:
        pairs = zip(sequences.records.names, sequences.texts(), strict=True)
        return [(name if by_name else "", text.upper()) for name, text in pairs]

    known = set(keys(those))
    return np.array([key in known for key in keys(these)], bool)


def _without_positives(negatives: Sequences, positives: Sequences) -> Sequences:
    copies = _among(negatives, positives, by_name=False)
    if copies.all():
        hint = "without negatives, shuffles of the positives take their place"
        raise error("both-classes", "every negative is also a positive", hint=hint)
    if not copies.any():
        return negatives
    repeats = _among(negatives, positives)
    for which, news in (
        (repeats, "in both classes, and so left out of the negatives"),
        (copies & ~repeats, "kept as negatives, though positives of other names have the same DNA"),
    ):
        if names := negatives.records[np.flatnonzero(which)].names:
            remarks.warning(f"{which.sum():,} of the records are {news}: {listed(names)}")
    return negatives.take(np.flatnonzero(~repeats))


def _with_shuffles(
    positives: Sequences, wanted: int | None, random: np.random.Generator
) -> Dataset:
    count = len(positives)
    wanted = wanted or count * max(SHUFFLES_PER_POSITIVE, -(-FEWEST_SHUFFLES // count))
    _check_size(len(positives.letters) * (count + wanted) // count)
    rounds, rest = divmod(wanted, count)
    source = np.r_[np.tile(np.arange(count), rounds), np.sort(random.permutation(count)[:rest])]
    shuffles = shuffle(positives.take(source), random)
    names = [f"{name}_shuffle{i // count + 1}" for i, name in enumerate(shuffles.records.names)]
    shuffles = evolve(shuffles, records=evolve(shuffles.records, names=Text.of(names)))
    data = Dataset.of(positives, shuffles)
    return evolve(data, family=np.r_[np.arange(count), source], shuffled=True)
