"""Why each record matches a model, or does not."""

from collections.abc import Iterable, Iterator

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.io.placing import place
from crmlang.io.sequences import Sequences, whole_records
from crmlang.io.table import Column, Labels, Table
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench.batches import Batch, Trial, joined_matches
from crmlang.workbench.misses import Misses
from crmlang.workbench.placings import Placings, stretch_labels
from crmlang.workbench.running import decoded_rows, verdicts
from crmlang.workbench.shortages import Fault, shortages
from crmlang.workbench.versions import conditions
from crmlang.workers import Workers


def explain_tables(
    spec: ResolvedSpec, chunks: Iterable[Sequences], workers: Workers, model: ModelNames = None
) -> Iterator[Table]:
    """A row for each record and model. Its sites are those of the best match or nearest miss."""
    models = spec.select(model)
    crms = [each for each in models if isinstance(each, nodes.Crm)]
    modules = Modules(spec, crms) if crms else None

    def explain(sequences: Sequences) -> Table:
        batch = modules and Batch.scanned(modules.scanner, sequences)
        tables = [
            _explain_module(modules, crms.index(each), batch, sequences)
            if modules and batch and isinstance(each, nodes.Crm)
            else _explain_hmm(spec, each, sequences)
            for each in models
        ]
        if len(tables) == 1:
            return tables[0]
        order = np.arange(len(sequences) * len(tables)).reshape(len(tables), -1).T.ravel()
        return Table.joined(tables).take(order)

    return workers.map(explain, whole_records(chunks))


def _explain_module(modules: Modules, index: int, batch: Batch, sequences: Sequences) -> Table:
    crm, everyone = modules.matchers[index].crm, np.arange(len(sequences))
    matches = batch.passing(Trial(crm, batch.motifs), everyone)
    matching = np.zeros(len(everyone), bool)
    matching[batch.record_of(matches)] = True
    misses = Placings(crm, batch, Misses(crm, batch).nearest(everyone[~matching]))
    unplaced = np.setdiff1d(everyone[~matching], misses.record, assume_unique=True)

    reasons, first_line = [""] * len(everyone), np.zeros(len(everyone), np.int64)
    places = stretch_labels(batch.records, matches.start, matches.end, matches.minus)
    for record, where in zip(batch.record_of(matches).tolist(), places, strict=True):
        reasons[record] = f"matches at {where}"
    for line, records, faults in (*_faults(misses), *shortages(crm, batch, sequences, unplaced)):
        quoted = print_line(line)
        first_line[records[first_line[records] == 0]] = line.span.line
        for record, fault in zip(records.tolist(), faults, strict=True):
            earlier = reasons[record]
            reasons[record] = f"{earlier}; {quoted}: {fault}" if earlier else f"{quoted}: {fault}"

    shown = joined_matches([matches, misses.matched])
    shown = shown.take(np.argsort(shown.start))
    owner, scores = batch.record_of(shown), np.full(len(everyone), np.nan)
    scores[owner] = shown.score
    sites = modules.table(batch.found, index, shown).sites
    if sites is not None:
        sites = Table({**sites.columns, "match": owner[sites["match"]]})
    return _table(sequences, crm.name, matching, reasons, scores, first_line, sites)


def _faults(misses: Placings) -> Iterator[Fault]:
    lines = [misses.crm.lines[index] for index in conditions(misses.crm)]
    broken = [misses.excess(line) > 0 for line in lines]
    alone = np.sum(broken, axis=0) == 1
    for line, rows in zip(lines, broken, strict=True):
        # With other lines broken too, some other placing may come nearer to this one.
        for chosen, nearest in ((rows & alone, "nearest "), (rows & ~alone, "")):
            if chosen.any():
                part = misses.take(chosen)
                yield line, part.record, part.faults(line, nearest)


def _explain_hmm(spec: ResolvedSpec, model: nodes.Model, sequences: Sequences) -> Table:
    scores, matching = verdicts(spec, model.name, sequences)
    rows = decoded_rows(spec, model.name, sequences)
    written = (line for line in model.lines if isinstance(line, nodes.Threshold))
    line = next(written, nodes.Threshold(0))

    def reason(score: float, count: int) -> str:
        if not np.isfinite(score):
            return f"{model.name} cannot produce this record"
        side, decoded = score >= line.bits, f"{count or 'no'} site{'s' * (count != 1)} decoded"
        if not isinstance(model, nodes.Ensemble):
            return f"{abs(score):.3g} bits {'above' if side else 'below'} the background; {decoded}"
        margin = f"{abs(score - line.bits):.3g} {'over' if side else 'short'}"
        return f"{print_line(line)}: log-odds are {score:.2f} bits, {margin}; {decoded}"

    counts = np.bincount(rows.record, minlength=len(sequences))
    reasons = list(map(reason, scores.tolist(), counts.tolist()))
    where = place(sequences.records, rows.record, rows.start, rows.end, rows.minus)
    del where["sequence"]
    motif, score = rows.table.columns["motif"], rows.table["bits"]
    sites = Table({"match": rows.record, "site": motif, "motif": motif, **where, "score": score})
    first_line = np.where(matching, 0, line.span.line or model.span.line)
    return _table(sequences, model.name, matching, reasons, scores, first_line, sites)


def _table(
    sequences: Sequences,
    model: str,
    matching: Flags,
    reasons: list[str],
    scores: Floats,
    first_line: Ints,
    sites: Table | None,
) -> Table:
    columns: dict[str, Column] = {
        "sequence": Labels.each(sequences.records.names),
        "model": Labels(np.zeros(len(sequences), np.int64), [model]),
        "match": matching.astype(np.int64),
        "reason": Labels.each(reasons),
        "score": scores,
        "line": first_line,
    }
    return Table(columns, sites)
