"""Motif discovery."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack

from attrs import frozen

from crmlang import files
from crmlang.api.spec import Spec
from crmlang.api.text import dumps
from crmlang.diagnostics import error

if TYPE_CHECKING:
    from crmlang.io.sources import Source
    from crmlang.io.table import Table
    from crmlang.learn.inputs import Inputs
    from crmlang.progress import Progress


@frozen(eq=False, repr=False)
class Discovery:
    """`spec` has the motifs that were kept. `table` has a row for each that was found."""

    spec: Spec
    table: Table

    def __repr__(self) -> str:
        return repr(self.table)

    def write(self, path: files.PathLike, format: str | None = None) -> None:
        """Saves the motifs as `crm` or `meme`: by default, as the file's name says."""
        from crmlang.io.meme import meme_text

        named_meme = os.fspath(path).lower().removesuffix(".gz").endswith(".meme")
        if format not in (None, "crm", "meme"):
            raise error("bad-option", f"'{format}' is no format", hint="use crm or meme")
        if format == "meme" or (named_meme and not format):
            facts = {row.motif: (row.sites, row.e) for row in self.table}
            files.write_text(path, meme_text(self.spec.motifs, self.spec.background, facts))
        else:
            files.write_text(path, dumps(self.spec))


def discover(
    pos: Source,
    neg: Source | None = None,
    *,
    count: int = 5,
    all: bool = False,
    jaspar: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
    **inputs: Unpack[Inputs],
) -> Discovery:
    """Looks for `count` motifs that the positives hold more often than the negatives.

    The spec keeps those that are significant on held-out records, or with `all` every one.
    `jaspar` is the taxon whose matrices label them. The other keywords are those of `Inputs`.
    """
    from crmlang.learn.discover.testing import find_and_test
    from crmlang.learn.inputs import read_dataset
    from crmlang.workers import Workers

    data = read_dataset(pos, neg, seed=seed, **inputs)
    with Workers(threads) as workers:
        spec, table = find_and_test(data, count, workers, all, jaspar, seed, progress)
    return Discovery(Spec.of(spec), table)
