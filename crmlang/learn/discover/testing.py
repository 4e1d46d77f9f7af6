"""Discovery with a test on records that the search never saw."""

import numpy as np
from attrs import evolve

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints
from crmlang.diagnostics import error, remarks
from crmlang.io.table import Labels, Table
from crmlang.learn.dataset import Dataset
from crmlang.learn.discover.field import Field, erase_hits, length_discount
from crmlang.learn.discover.refining import Draft
from crmlang.learn.discover.search import Found, labelled, motif_of, recounted, search
from crmlang.learn.discover.similarity import jaspar_library
from crmlang.learn.folds import deal, kin_groups
from crmlang.learn.markov import train_background
from crmlang.learn.result import provenance
from crmlang.model.background import Background
from crmlang.model.spec import ResolvedSpec
from crmlang.progress import Progress
from crmlang.stats import Confusion
from crmlang.workers import Workers

SIGNIFICANT = 0.05
_PARTS = 3  # one is held out
_PERFECT_P = 1e-3  # if a flawless motif would fall short of this, the test could only reject


def find_and_test(
    data: Dataset,
    count: int,
    workers: Workers,
    keep_all: bool = False,
    taxon: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> tuple[ResolvedSpec, Table]:
    """A spec of the motifs that the test does not reject, and a row for each that was found."""
    if not 1 <= count <= limits.DISCOVERED:
        raise error("bad-option", f"the number of motifs is from 1 to {limits.DISCOVERED}")
    jaspar_library(taxon)  # refuses an unknown taxon before the search
    groups = kin_groups(data)
    searched, tested = _split(data, groups, seed)
    background = train_background(data.sequences)
    field = Field(data.take(searched), groups[searched], background)
    drafts = search(field, count, workers, progress)
    counts, p = _test(drafts, data.take(tested), background)
    if tested.any():
        drafts = recounted(drafts, Field(data, groups, background), workers)
    elif drafts:
        remarks.warning("the motifs are untested, as too few unrelated records could be held out")
    found = labelled(drafts, background, taxon)
    table = _table(found, counts, p)
    kept = ~(table["e"] > SIGNIFICANT) | keep_all
    if not kept.any():
        remarks.warning(
            "no motif is significant on the held-out records, so none is kept (see --all)"
        )
    options = {"count": count, "all": keep_all or None, "jaspar": taxon, "seed": seed}
    header = provenance("discover", data, options)
    if tested.any():
        passed = np.sum(table["e"] <= SIGNIFICANT)
        header.append(f"held out: {passed} of {len(found)} motifs have E <= {SIGNIFICANT}")
    motifs = [
        evolve(one.motif, origin=f"{_verdict(e)}; {one.motif.origin}")
        for one, e, keep in zip(found, table["e"], kept, strict=True)
        if keep
    ]
    return ResolvedSpec(background, tuple(motifs), header=tuple(header)), table


def _split(data: Dataset, groups: Ints, seed: int) -> tuple[Flags, Flags]:
    """The records to search, and those to test on.

    Kin stay on one side. Copies are no independent evidence, so one of each class is tested.
    """
    _, first, kin = np.unique(2 * groups + data.labels, return_index=True, return_inverse=True)
    leading = data.family == data.family[first][kin]
    part = np.zeros(groups.max() + 1, np.int64)
    part[groups[leading]] = deal(data.take(leading), groups[leading], _PARTS, seed)
    held_out = part[groups] == _PARTS - 1
    labels = data.labels[held_out & leading]
    if Confusion.of(labels, labels).fisher_p > _PERFECT_P:
        held_out[:] = False
    return ~held_out, held_out & leading


def _test(
    drafts: list[Draft], data: Dataset, background: Background
) -> tuple[list[Confusion], Floats]:
    """Earlier motifs' hits are erased here too, so that a variant does not pass on their merit."""
    if not len(data):
        return [Confusion()] * len(drafts), np.full(len(drafts), np.nan)
    codes, records, counts = data.sequences.codes.copy(), data.sequences.records, []
    for draft in drafts:
        holders = records.index_at(erase_hits(codes, motif_of(draft, background), background))
        counts.append(Confusion.of(data.labels, np.bincount(holders, minlength=len(data))))
    negatives = round(np.sum(~data.labels) * length_discount(data))
    return counts, np.array([evolve(c, tn=max(negatives - c.fp, 0)).fisher_p for c in counts])


def _table(found: list[Found], counts: list[Confusion], p: Floats) -> Table:
    return Table(
        {
            "motif": Labels.each([one.motif.name for one in found]),
            "sites": np.array([round(one.sites) for one in found], np.int64),
            **{
                name: np.array([getattr(held_out, name) for held_out in counts], np.int64)
                for name in ("tp", "fp", "fn", "tn")
            },
            "p": p,
            "e": p * len(found),
            "jaspar": Labels.each([one.jaspar_id for one in found]),
            "jaspar_name": Labels.each([one.jaspar_name for one in found]),
            "similarity": np.array([one.similarity for one in found], float),
        }
    )


def _verdict(e: float) -> str:
    if np.isnan(e):
        return "untested"
    return f"{'' if e <= SIGNIFICANT else 'NOT SIGNIFICANT, '}E = {e:.1g}"
