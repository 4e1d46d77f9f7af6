"""A spec, with all that can be done with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from attrs import frozen

from crmlang.model.spec import ModelNames, ResolvedSpec

if TYPE_CHECKING:
    from crmlang.io.sources import Reading, Source
    from crmlang.io.table import Table


@frozen(slots=False, repr=False)
class Spec(ResolvedSpec):
    """Made by `load`, `loads` or `load_motifs`.

    `sequences` may be a FASTA or 2bit path, a DNA string, FASTA text, a Biopython record, a
    mapping from names to DNA, or a list or iterator of these. `model` picks models by name.
    `threads` defaults to all usable cores. The other keywords are those of `Reading`.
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
        viterbi: bool = False,
        min_posterior: float | None = None,
        min_bits: float | None = None,
        within: int | None = None,
        modules: bool = False,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """Each minimal span of each module with its best match; with `all`, every match.

        For an hmm or ensemble: its sites, by posterior decoding or `viterbi`. `min_posterior`
        lists all that are that likely, `min_bits` is a cut-off on their words, `within` drops those
        with no other site that near, and `modules` joins them.
        """
        from crmlang.run.models import scan_tables

        cutoffs = {"min_posterior": min_posterior, "min_bits": min_bits, "within": within}
        options = {"model": model, "all": all, "viterbi": viterbi, "modules": modules, **cutoffs}
        return self._collect(scan_tables, sequences, threads, reading, **options)

    def track(
        self,
        sequences: Source,
        *,
        model: ModelNames = None,
        blocks: Sequence[str] | None = None,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """The posterior that each base lies in a site, or in these blocks, as runs of bases."""
        from crmlang.run.models import track_tables

        return self._collect(track_tables, sequences, threads, reading, model=model, blocks=blocks)

    def sites(
        self, sequences: Source, *, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Table:
        """Every hit of every motif, with its score and p."""
        from crmlang.run.sites import site_tables

        return self._collect(site_tables, sequences, threads, reading)

    def score(
        self,
        sequences: Source,
        *,
        model: ModelNames = None,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Table:
        """One row for each record and model: its score, and whether it matches."""
        from crmlang.run.models import score_tables

        return self._collect(score_tables, sequences, threads, reading, model=model)

    def compile(self, *, model: ModelNames = None) -> dict[str, Any]:
        """Each motif's consensus, cut-off and p, and each model's plan, as plain data."""
        from crmlang.run.description import describe

        return describe(self, model)

    def _collect(
        self,
        run: Callable[..., Iterator[Table]],
        sequences: Source,
        threads: int | None,
        reading: Reading,
        **options: object,
    ) -> Table:
        from crmlang.io.sequences import Sequences
        from crmlang.io.sources import stream
        from crmlang.io.table import Table
        from crmlang.workers import Workers

        with Workers(threads) as workers:
            if tables := list(run(self, stream(sequences, **reading), workers, **options)):
                return Table.joined(tables)
            # No records: an empty one gives the columns.
            return next(run(self, [Sequences.of([""], [b""])], workers, **options)).head(0)
