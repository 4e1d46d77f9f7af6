"""Why a spec matches, how well it classifies, and what variants do to it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

from crmlang.model.spec import ModelNames, ResolvedSpec

if TYPE_CHECKING:
    from crmlang.files import PathLike
    from crmlang.io.sources import Reading, Source
    from crmlang.io.table import Table
    from crmlang.learn.inputs import Inputs
    from crmlang.workbench.assess.assessment import Assessment
    from crmlang.workbench.variants.table import VariantTable


def explain(
    spec: ResolvedSpec,
    sequences: Source,
    *,
    model: ModelNames = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Table:
    """For each record and model, its best match, or its nearest miss and the lines that fail."""
    from crmlang.api.runs import collect
    from crmlang.workbench.explain.table import explain_tables

    return collect(partial(explain_tables, model=model), spec, sequences, reading, threads)


def assess(
    spec: ResolvedSpec,
    pos: Source,
    neg: Source | None = None,
    *,
    model: ModelNames = None,
    pairs: Iterable[Sequence[str]] | None = None,
    max_gap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **inputs: Unpack[Inputs],
) -> Assessment:
    """The `test` command: how well the spec tells two classes apart, with and without each line.

    `pairs` are the pairs of sites whose spacing is counted, up to `max_gap` bases apart.
    """
    from crmlang.learn.inputs import read_dataset
    from crmlang.workbench.assess import assessment
    from crmlang.workers import Workers

    spec.select(model)  # a wrong name should not wait for the reading
    data = read_dataset(pos, neg, seed=seed, **inputs)
    with Workers(threads) as workers:
        return assessment.assess(spec, data.sequences, data.labels, workers, model, pairs, max_gap)


def variants(
    spec: ResolvedSpec,
    vcf: PathLike,
    genome: Source,
    *,
    model: ModelNames = None,
    all: bool = False,
    flank: int | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> VariantTable:
    """The alleles that create, destroy or change a match; with `all`, every allele.

    An hmm or ensemble scores `flank` bases on each side (100). With `regions` or `genes`, any
    model scores each whole region that holds the allele.
    """
    from crmlang.workbench.variants.table import DEFAULT_FLANK, variant_table
    from crmlang.workers import Workers

    flank = DEFAULT_FLANK if flank is None else flank
    with Workers(threads) as workers:
        return variant_table(spec, vcf, genome, workers, model, all, flank, **reading)
