"""Why each record matches a model, or does not."""

from collections.abc import Iterable, Iterator

import numpy as np

from crmlang.arrays import Flags, Floats, Ints, running_starts
from crmlang.io.placing import extent
from crmlang.io.sequences import Sequences, whole_records
from crmlang.io.spelling import Piece, spell
from crmlang.io.table import Column, Labels, Table
from crmlang.io.text import Text
from crmlang.match.searcher import Matched
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.models import verdicts
from crmlang.run.modules import Modules
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.wording import counted
from crmlang.workbench.batches import Batch
from crmlang.workbench.explain.misses import Misses
from crmlang.workbench.explain.placings import Placings
from crmlang.workbench.explain.shortages import Fault, shortages
from crmlang.workbench.labels import decimals, digits, stretch_labels, worded
from crmlang.workbench.running import decoded_rows
from crmlang.workbench.versions import conditions
from crmlang.workers import Workers

Remark = tuple[Ints, list[Piece]]  # records, and what is said of each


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
    matches = batch.passing(modules.matchers[index], everyone)
    matching = np.zeros(len(everyone), bool)
    matching[matches.record] = True
    misses = Placings(crm, batch, Misses(crm, batch).nearest(everyone[~matching]))
    unplaced = np.setdiff1d(everyone[~matching], misses.record, assume_unique=True)

    places = stretch_labels(
        batch.records, matches.record, matches.start, matches.end, matches.minus
    )
    said: list[Remark] = [(matches.record, ["matches at ", *places])]
    first_line = np.zeros(len(everyone), np.int64)
    for line, records, fault in (*_faults(misses), *shortages(crm, batch, sequences, unplaced)):
        first_line[records[first_line[records] == 0]] = line.span.line
        said.append((records, [f"{print_line(line)}: ", *fault]))
    reasons = _by_record(said, len(everyone))

    shown = Matched.joined([matches, misses.matched])
    shown = shown.take(np.argsort(shown.start))
    owner, scores = shown.record, np.full(len(everyone), np.nan)
    scores[owner] = shown.score
    sites = modules.site_table(batch.found, index, shown)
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

    scored = np.flatnonzero(np.isfinite(scores))
    lead, counts = scores[scored] - line.bits, np.bincount(rows.record, minlength=len(sequences))
    if isinstance(model, nodes.Ensemble):
        opening: list[Piece] = [f"{print_line(line)}: log-odds are ", decimals(scores[scored])]
        opening, sides = [*opening, " bits, "], (" short", " over")
    else:
        opening, sides = [], (" bits below the background", " bits above the background")
    side = Text.of(sides)[(lead >= 0).astype(np.int64)]
    decoded = worded(lambda count: counted(count, "site") if count else "no sites", counts[scored])
    said: list[Remark] = [
        (scored, [*opening, digits(np.abs(lead)), side, "; ", decoded, " decoded"]),
        (np.flatnonzero(~np.isfinite(scores)), [f"{model.name} cannot produce this record"]),
    ]
    reasons = _by_record(said, len(sequences))
    where = extent(sequences.records, rows.record, rows.start, rows.end, rows.minus)
    motif, score = rows.table.columns["motif"], rows.table["bits"]
    sites = Table({"match": rows.record, "site": motif, "motif": motif, **where, "score": score})
    first_line = np.where(matching, 0, line.span.line or model.span.line)
    return _table(sequences, model.name, matching, reasons, scores, first_line, sites)


def _by_record(said: list[Remark], count: int) -> Text:
    """All that is said of each record, in the order given."""
    said = [(records, pieces) for records, pieces in said if len(records)]
    text = Text.joined(spell([*pieces, "; "], len(records)) for records, pieces in said)
    record = np.concatenate([records for records, _ in said])
    firsts = running_starts(np.bincount(record, minlength=count))
    return text[np.argsort(record, kind="stable")].packed(ended=False).grouped(firsts, trim=2)


def _table(
    sequences: Sequences,
    model: str,
    matching: Flags,
    reasons: Text,
    scores: Floats,
    first_line: Ints,
    sites: Table,
) -> Table:
    columns: dict[str, Column] = {
        "sequence": Labels.each(sequences.records.names),
        "model": Labels.repeated(model, len(sequences)),
        "match": matching.astype(np.int64),
        "reason": Labels.each(reasons),
        "score": scores,
        "line": first_line,
    }
    return Table(columns, sites)
