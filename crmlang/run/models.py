"""`scan` and `score` for the chosen models of a spec, whatever their kinds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from crmlang.arrays import Ints
from crmlang.diagnostics import error
from crmlang.io.sequences import Sequences, whole_records
from crmlang.io.table import Column, Labels, Table
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.run.verdicts import Verdicts
from crmlang.syntax import nodes
from crmlang.workers import ALONE, Workers

if TYPE_CHECKING:
    from crmlang.run.hmms import Hmms


def scan_tables(
    spec: ResolvedSpec,
    chunks: Iterable[Sequences],
    workers: Workers,
    model: ModelNames = None,
    all: bool = False,
    best: bool = False,
    **decoding: Any,
) -> Iterator[Table]:
    """`decoding` holds fields of `Decoding`."""
    modules, hmms = _split(spec, spec.select(model))
    if all and not modules:
        raise error(
            "bad-option", "only a crm has all its matches listed", hint="see --min-posterior"
        )
    if best and (all or not modules):
        raise error("bad-option", "'best' picks among the minimal spans of a crm")
    if modules and not hmms:
        for name, value in decoding.items():
            if value is not None and value is not False:
                raise error("bad-option", f"'{name.replace('_', '-')}' is for an hmm or ensemble")
        return (table for table, _ in modules.scan(chunks, workers, all, best))
    from crmlang.run.hmms import Decoding

    how = Decoding(**decoding)

    def scan(batch: Sequences) -> Table:
        parts = list(modules.scan(batch.chunks(), workers, all, best)) if modules else []
        parts += [each.scan(batch, how, workers) for each in hmms]
        tables, starts = zip(*parts, strict=True)
        table = _stacked(tables)
        return (
            table.take(np.argsort(np.concatenate(starts), kind="stable")) if tables[1:] else table
        )

    return map(scan, whole_records(chunks))


def score_tables(
    spec: ResolvedSpec, chunks: Iterable[Sequences], workers: Workers, model: ModelNames = None
) -> Iterator[Table]:
    models = spec.select(model)
    modules, hmms = _split(spec, models)
    if modules and not hmms:
        return modules.score(chunks, workers)
    names = [str(each.name) for each in models]

    def score(batch: Sequences) -> Table:
        record, tables = np.arange(len(batch)), []
        places: list[Ints] = []  # of the rows: by record, then by model
        for each in hmms:
            which = names.index(each.model.name)
            keys = {
                "sequence": Labels(record, batch.records.names),
                "model": Labels(0 * record + which, names),
            }
            tables.append(Table({**keys, **each.scores(batch, workers)}))
            places.append(record * len(names) + which)
        if modules:
            tables += modules.score(batch.chunks(), workers)
            crms = [names.index(matcher.crm.name) for matcher in modules.matchers]
            places.append(np.add.outer(record * len(names), crms).ravel())
        return _stacked(tables).take(np.argsort(np.concatenate(places)))

    return map(score, whole_records(chunks))


def verdicts(
    spec: ResolvedSpec, model: str, sequences: Sequences, workers: Workers = ALONE
) -> Verdicts:
    """`score` of one model, on records in memory."""
    table = Table.joined(list(score_tables(spec, sequences.chunks(), workers, model)))
    return Verdicts(table["score"], table["match"].astype(bool))


def track_tables(
    spec: ResolvedSpec,
    chunks: Iterable[Sequences],
    workers: Workers,
    model: ModelNames = None,
    blocks: Sequence[str] | None = None,
) -> Iterator[Table]:
    (only,) = _split(spec, [spec.one(model, (nodes.Hmm, nodes.Ensemble))])[1]
    for batch in whole_records(chunks):
        yield from only.track(batch, blocks or (), workers)


def _split(
    spec: ResolvedSpec, models: Sequence[nodes.Model]
) -> tuple[Modules | None, list["Hmms"]]:
    crms = [model for model in models if isinstance(model, nodes.Crm)]
    if len(crms) == len(models):
        return Modules(spec, crms), []
    from crmlang.run.hmms import Hmms

    hmms = [Hmms(spec, model) for model in models if not isinstance(model, nodes.Crm)]
    return Modules(spec, crms) if crms else None, hmms


def _stacked(tables: Sequence[Table]) -> Table:
    """The rows of tables whose columns may differ. Beside matches, a site is its own only site."""
    kinds = {name: column for table in tables for name, column in table.columns.items()}
    with_sites = any(table.sites is not None for table in tables)

    def column(table: Table, name: str) -> Column:
        if name in table.columns:
            return table.columns[name]
        if isinstance(kinds[name], Labels):
            return Labels.repeated("", len(table))
        return np.full(len(table), np.nan)

    def sites(table: Table) -> Table | None:
        if table.sites is not None or not with_sites:
            return table.sites
        own = {name: table.columns[name] for name in ("motif", "start", "end", "strand")}
        return Table(
            {"match": np.arange(len(table)), "site": own["motif"], **own, "score": table["bits"]}
        )

    return Table.joined(
        [Table({name: column(t, name) for name in kinds}, sites(t)) for t in tables]
    )
