"""The grammar of an hmm or ensemble."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from crmlang.api.sampling import sample
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.syntax import nodes

if TYPE_CHECKING:
    from crmlang.io.sources import Reading, Source
    from crmlang.io.table import Table

SAMPLED_RECORDS = 1000


def grammar(
    spec: ResolvedSpec,
    sequences: Source | None = None,
    *,
    model: ModelNames = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Table:
    """Which site follows which in these records, or else in 1,000 drawn from the model."""
    from crmlang.io.sequences import whole_records
    from crmlang.io.sources import stream
    from crmlang.workbench.grammar import grammar_table
    from crmlang.workers import Workers

    kinds: tuple[type[nodes.Hmm | nodes.Ensemble], ...] = nodes.Hmm, nodes.Ensemble
    chosen = spec.one(model, kinds)
    if sequences is None:
        sequences = sample(spec, SAMPLED_RECORDS, model=chosen.name, seed=seed).records
    with Workers(threads) as workers:
        return grammar_table(spec, chosen, whole_records(stream(sequences, **reading)), workers)
