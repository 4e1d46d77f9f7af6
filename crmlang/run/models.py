"""`scan` and `score` for the chosen models of a spec, whatever their kinds."""

from collections.abc import Iterable, Iterator

from crmlang.io.sequences import Sequences
from crmlang.io.table import Table
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.syntax import nodes
from crmlang.workers import Workers


def scan_tables(
    spec: ResolvedSpec,
    chunks: Iterable[Sequences],
    workers: Workers,
    model: ModelNames = None,
    all: bool = False,
) -> Iterator[Table]:
    return _modules(spec, model).scan(chunks, workers, every=all)


def score_tables(
    spec: ResolvedSpec, chunks: Iterable[Sequences], workers: Workers, model: ModelNames = None
) -> Iterator[Table]:
    return _modules(spec, model).score(chunks, workers)


def _modules(spec: ResolvedSpec, model: ModelNames) -> Modules:
    return Modules(spec, [crm for crm in spec.select(model) if isinstance(crm, nodes.Crm)])
