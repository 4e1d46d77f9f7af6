"""A spec, with all that can be done with it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from attrs import frozen

from crmlang.diagnostics import CrmError
from crmlang.model.spec import ModelNames, ResolvedSpec

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from crmlang.io.sources import Reading, Source
    from crmlang.io.table import Table


@frozen(slots=False, repr=False)
class Spec(ResolvedSpec):
    """Made by `load`, `loads` or `load_motifs`.

    `sequences` may be a FASTA or 2bit path, a DNA string, FASTA text, a Biopython record, a
    mapping from names to DNA, or a list or iterator of these. `model` picks models by name.
    `threads` defaults to all usable cores; an `executor` spreads the work over its workers instead.
    The other keywords are those of `Reading`.
    """

    @classmethod
    def of(cls, resolved: ResolvedSpec) -> Spec:
        return cls(resolved.background, resolved.motifs, resolved.models, resolved.header)

    def __repr__(self) -> str:
        models = ", ".join(model.name for model in self.models) or "none"
        return f"<Spec: {len(self.motifs)} motifs; models: {models}>"

    def scan(
        self,
        sequences: Source,
        *,
        model: ModelNames = None,
        all: bool = False,
        best: bool = False,
        viterbi: bool = False,
        min_posterior: float | None = None,
        min_bits: float | None = None,
        within: int | None = None,
        modules: bool = False,
        significance: bool = False,
        seed: int = 0,
        threads: int | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """Each minimal span of each module with its best match; with `all`, every match.

        `best` keeps only the best of each run of overlapping matches.

        For an hmm or ensemble: its sites, by posterior decoding or `viterbi`. `min_posterior`
        lists all that are that likely, `min_bits` is a cut-off on their words, `within` drops those
        with no other site that near, and `modules` joins them.

        `significance` adds p- and E-values, from a simulation that `seed` fixes.
        """
        from crmlang.api.runs import collect, scan_run

        cutoffs = {"min_posterior": min_posterior, "min_bits": min_bits, "within": within}
        decoding = {"viterbi": viterbi, "modules": modules, **cutoffs}
        options = {"model": model, "all": all, "best": best, **decoding}
        run = scan_run(significance, seed, executor is not None, **options)
        return collect(run, self, sequences, reading, threads, executor)

    def track(
        self,
        sequences: Source,
        *,
        model: ModelNames = None,
        blocks: Sequence[str] | None = None,
        threads: int | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """The posterior that each base lies in a site, or in these blocks, as runs of bases."""
        from crmlang.api.runs import collect
        from crmlang.run.models import track_tables

        run = partial(track_tables, model=model, blocks=blocks)
        return collect(run, self, sequences, reading, threads, executor)

    def sites(
        self,
        sequences: Source,
        *,
        q: bool = False,
        threads: int | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """Every hit of every motif, with its score and p; with `q`, also its q-value."""
        from crmlang.api.runs import collect, sites_run

        run = sites_run(q, executor is not None)
        return collect(run, self, sequences, reading, threads, executor)

    def score(
        self,
        sequences: Source,
        *,
        model: ModelNames = None,
        threads: int | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """One row for each record and model: its score, and whether it matches."""
        from crmlang.api.runs import collect
        from crmlang.run.models import score_tables

        run = partial(score_tables, model=model)
        return collect(run, self, sequences, reading, threads, executor)

    def compile(self, *, model: ModelNames = None) -> dict[str, Any]:
        """Each motif's consensus, cut-off and p, and each model's plan, as plain data."""
        from crmlang.run.description import describe

        return describe(self, model)

    def _repr_svg_(self) -> str | None:
        from crmlang.api.pictures import svg

        try:
            return svg(self)
        except CrmError:  # too large to draw; the notebook falls back on `repr`
            return None
