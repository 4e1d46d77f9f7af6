"""What a model says of both haplotypes of each window."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import evolve

from crmlang.arrays import Flags, Floats, Ints, least_of_each
from crmlang.diagnostics import error
from crmlang.io.spelling import spell
from crmlang.io.text import Text
from crmlang.match.matcher import Matcher, orientations
from crmlang.match.plan import min_score, uses_tss
from crmlang.match.searcher import Matched
from crmlang.model.motif import SCORE_TOLERANCE, Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import verdicts
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench.batches import Batch
from crmlang.workbench.labels import stretch_labels
from crmlang.workbench.variants.haplotypes import Haplotypes, moved
from crmlang.workbench.versions import ANY_GAP

EFFECTS = ("none", "created", "destroyed", "changed")
LONGEST_REACH = 20_000
HMM_CHANGE = 1.0  # bits: an hmm's score moves a little with any base


class Effects(NamedTuple):
    """For the windows in `rows`. `scores` has a column for each haplotype."""

    rows: Ints
    effect: Ints
    scores: Floats
    module: Text
    part: Text


def margin_of(crm: nodes.Crm, spec: ResolvedSpec) -> int:
    """The bases on each side of an allele that can bear on what it does."""
    matcher, other_way = Matcher(crm, spec.motifs_of(crm)), "give --genes or --regions"
    if uses_tss(crm):
        message = f"'{crm.name}' needs a TSS, which a variant alone does not have"
        raise error("no-reach", message, crm.span, f"{other_way}, or remove its 'tss' lines")
    if matcher.geometry.longest_span > LONGEST_REACH:
        message = f"'{crm.name}' may span more than {LONGEST_REACH:,} bases"
        raise error("no-reach", message, crm.span, f"add a line 'span <= 500bp', or {other_way}")
    for line in crm.of_kind(nodes.NotBeside):
        if line.distance is None or line.distance > LONGEST_REACH:
            message = f"this line of '{crm.name}' reaches more than {LONGEST_REACH:,} bases"
            hint = f"write '{print_line(evolve(line, distance=200, unit='bp'))}', or {other_way}"
            raise error("no-reach", message, line.span, hint)
    # A repressor that a variant makes on one side may undo a match with another on the far side.
    flanks = 2 * (matcher.reach - matcher.geometry.longest_span + spec.background.order)
    return int(matcher.geometry.longest_span + flanks)


def hmm_effects(
    spec: ResolvedSpec, model: str, haplotypes: Haplotypes, flank: int | None, every: bool
) -> Effects:
    """Scores the allele with its flanks, or without `flank` the whole record."""
    sequences, records = haplotypes.sequences, haplotypes.sequences.records
    if flank is not None:
        starts = np.maximum(haplotypes.edits - flank, records.starts)
        ends = np.minimum(haplotypes.edits + haplotypes.sizes + flank, records.ends)
        cut = evolve(sequences, records=evolve(records, starts=starts, ends=ends))
        sequences = cut.take(np.arange(len(cut)))
    said = verdicts(spec, model, sequences)
    scores = np.where(np.isfinite(said.scores), said.scores, np.nan).reshape(-1, 2)
    effect = _effects(scores, said.matches.reshape(-1, 2), HMM_CHANGE)
    rows = np.flatnonzero(every | (effect > 0))
    return Effects(rows, effect[rows], scores[rows], Text.blank(len(rows)), Text.blank(len(rows)))


def module_effects(
    crm: nodes.Crm, batch: Batch, haplotypes: Haplotypes, whole: bool, every: bool
) -> Effects:
    """Compares the best matches that cover the allele or, if `whole`, the best of each record."""
    order = batch.scanner.background.order
    count = len(haplotypes.alleles)
    windows = np.arange(count) if every else np.flatnonzero(_may_matter(batch, haplotypes, order))
    if whole:
        matched = batch.best(Matcher(crm, batch.motifs), _both(windows))
    else:
        matched = _covering(crm, batch, haplotypes, _both(windows), 0)
    scores, effect = _compared(crm, batch, matched)
    repressed = crm.of_kind(nodes.NotBeside)
    if not whole and (repressed or order):
        # Looking beside the allele only now keeps a neighbour from hiding a match that covers it.
        matcher = Matcher(crm, batch.motifs)
        flank = order + int(matcher.reach - matcher.geometry.longest_span) * bool(repressed)
        beside = _covering(crm, batch, haplotypes, _both(windows[effect[windows] == 0]), flank)
        swayed = _compared(crm, batch, beside)[1] > 0
        kept = matched.take(~swayed[matched.record // 2])
        matched = Matched.joined([kept, beside.take(swayed[beside.record // 2])])
        scores, effect = _compared(crm, batch, matched)
    rows = np.flatnonzero(every | (effect > 0))
    matched = matched.take(every | (effect[matched.record // 2] > 0))
    record = matched.record
    better = matched.take(least_of_each(record // 2, -matched.score, record))
    row = np.searchsorted(rows, better.record // 2)
    texts = _in_genome(batch, haplotypes, better), _parts_touched(crm, batch, haplotypes, better)
    module, part = (text.placed(row, len(rows)) for text in texts)
    return Effects(rows, effect[rows], scores[rows], module, part)


def _both(windows: Ints) -> Ints:
    return (2 * windows[:, None] + np.arange(2)).ravel()


def _may_matter(batch: Batch, haplotypes: Haplotypes, context: int) -> Flags:
    """A substitution that is clear of all hits in both haplotypes changes nothing."""
    record, sizes = batch.record_of_hit, haplotypes.sizes
    start, end = haplotypes.edits - context, haplotypes.edits + sizes + context
    touched = (batch.hits.start < end[record]) & (batch.ends > start[record])
    matters: Flags = sizes[::2] != sizes[1::2]
    matters[record[touched] // 2] = True
    return matters


def _covering(
    crm: nodes.Crm, batch: Batch, haplotypes: Haplotypes, records: Ints, flank: int
) -> Matched:
    """The allele's start stands in as the TSS, and two more lines tie the module to it."""
    parts, sizes, motifs = [], haplotypes.sizes[records], tuple(batch.motifs)
    for minus in orientations(crm):
        starts = haplotypes.edits + haplotypes.sizes * minus
        tied = evolve(batch, records=evolve(batch.records, tss=starts))
        for size in np.unique(sizes).tolist() or [0]:
            trial = _tied_trial(crm, motifs, minus, size, flank)
            parts.append(tied.best(trial, records[sizes == size]))
    matched = Matched.joined(parts)
    return matched.take(least_of_each(matched.record, -matched.score))


@lru_cache(maxsize=1024)
def _tied_trial(
    crm: nodes.Crm, motifs: tuple[Motif, ...], minus: bool, size: int, flank: int
) -> Matcher:
    ties = (
        nodes.Before(nodes.MODULE, nodes.TSS, (-ANY_GAP, flank - 1)),
        nodes.Before(nodes.TSS, nodes.MODULE, (-ANY_GAP, size + flank - 1)),
    )
    return Matcher(evolve(crm, lines=crm.lines + ties), motifs, minus=minus)


def _compared(crm: nodes.Crm, batch: Batch, matched: Matched) -> tuple[Floats, Ints]:
    scores = np.full(len(batch.records), np.nan)
    scores[matched.record] = matched.score
    pairs = scores.reshape(-1, 2)
    return pairs, _effects(pairs, pairs >= min_score(crm), SCORE_TOLERANCE)


def _effects(scores: Floats, matches: Flags, least_change: float) -> Ints:
    (before, after), moves = matches.T, np.abs(scores[:, 1] - scores[:, 0]) >= least_change
    return np.select([after & ~before, before & ~after, before & moves], [1, 2, 3])


def _in_genome(batch: Batch, haplotypes: Haplotypes, matched: Matched) -> Text:
    record, edits, sizes = matched.record, haplotypes.edits, haplotypes.sizes
    reference = record & ~1
    start, end = (
        moved(at, edits[record], sizes[record], sizes[reference]) + edits[reference] - edits[record]
        for at in (matched.start, matched.end)
    )
    return spell(stretch_labels(batch.records, reference, start, end, matched.minus), len(start))


def _parts_touched(crm: nodes.Crm, batch: Batch, haplotypes: Haplotypes, matched: Matched) -> Text:
    record = matched.record
    start = haplotypes.edits[record]
    end = start + haplotypes.sizes[record]
    on_hit = (batch.hits.start[matched.hits] < end[:, None]) & (
        batch.ends[matched.hits] > start[:, None]
    )
    inside = (matched.start < end) & (matched.end > start)
    names = [f"site {site.name}" for site in crm.sites for _ in range(site.copies)]
    parts: Ints = np.column_stack((on_hit, inside, np.ones_like(inside))).argmax(axis=1)
    return Text.of([*names, "spacer", "flank"])[parts]
