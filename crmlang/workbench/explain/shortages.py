"""Why a record has no placing at all: a site lacks hits."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from attrs import evolve

from crmlang.arrays import Ints, least_of_each
from crmlang.hits.scoring import Scoring
from crmlang.io.sequences import Sequences
from crmlang.io.spelling import Piece
from crmlang.io.text import Text
from crmlang.model.motif import Motif
from crmlang.run.sites import scanner_for
from crmlang.syntax import nodes
from crmlang.wording import counted
from crmlang.workbench.batches import Batch
from crmlang.workbench.explain.misses import looser_trial
from crmlang.workbench.labels import digits, hit_labels, worded
from crmlang.workbench.versions import conditions, relaxed, without_sites

NEAR_FACTOR = 10  # a near hit may be this many times as common as a hit

Fault = tuple[nodes.Line, Ints, list[Piece]]  # a line, the records that fail it, and how


def shortages(crm: nodes.Crm, batch: Batch, sequences: Sequences, records: Ints) -> Iterator[Fault]:
    enough = np.ones(len(records), bool)
    for site in crm.sites:
        hits = batch.hits_of(site.motifs)
        # A palindrome hits both strands, and fills one place.
        counts = batch.counts(hits[np.diff(batch.hits.start[hits], prepend=-1) != 0])[records]
        enough &= counts >= site.copies
        none, some = records[counts == 0], (counts > 0) & (counts < site.copies)
        if len(none):
            yield from _near_hits(site, batch, sequences, none)
        yield site, records[some], [worded(partial(_only, site=site), counts[some])]
    yield from _crowding(crm, batch, records[enough])


def _crowding(crm: nodes.Crm, batch: Batch, records: Ints) -> Iterator[Fault]:
    """Blames the first site that finds no room beside the earlier ones."""
    for count, site in enumerate(crm.sites, 1):
        if len(records):
            first = without_sites(crm, [later.name for later in crm.sites[count:]])
            fit = _with_room(first, site, site.copies, batch, records)
            stuck, records = np.setdiff1d(records, fit), fit
            for copies in range(site.copies - 1, 0, -1):
                fit = _with_room(first, site, copies, batch, stuck) if len(stuck) else stuck
                yield site, fit, [f"{_only(copies, site)} without overlaps"]
                stuck = np.setdiff1d(stuck, fit)
            yield site, stuck, ["each hit overlaps another of the match"]


def _with_room(crm: nodes.Crm, site: nodes.Site, copies: int, batch: Batch, records: Ints) -> Ints:
    """The records that can place all sites, whatever the rules, with this many hits for one."""
    lines = (evolve(line, copies=copies) if line == site else line for line in crm.lines)
    fewer = evolve(crm, lines=tuple(lines))
    trial = looser_trial(relaxed(fewer, conditions(fewer)), fewer, tuple(batch.motifs))
    return batch.best(trial, records).record


def _only(count: int, site: nodes.Site) -> str:
    return f"only {counted(count, 'hit')} of {site.copies}"


def _near_hits(
    site: nodes.Site, batch: Batch, sequences: Sequences, records: Ints
) -> Iterator[Fault]:
    strict = [scoring for scoring in batch.scanner.scorings if scoring.motif.name in site.motifs]
    scanner = scanner_for(tuple(map(_lenient, strict)), batch.scanner.background)
    near = Batch.scanned(scanner, sequences.take(records))
    motif = near.hits.lane >> 1
    by_count = np.array([scoring.motif.mismatches is not None for scoring in strict])[motif]
    short = np.array([scoring.threshold for scoring in strict])[motif] - near.hits.score
    best = least_of_each(near.record_of_hit, short)
    units = Text.of([" bits short", "1 mismatch too many"])[by_count[best].astype(np.int64)]
    lack = digits(short[best]).otherwise(by_count[best], "")
    label, has_near = hit_labels(near, best), np.zeros(len(records), bool)
    has_near[near.record_of_hit] = True
    yield site, records[has_near], ["no hit, nearest is ", *label, ", ", lack, units]
    yield site, records[~has_near], ["no hit, and nothing near one"]


def _lenient(scoring: Scoring) -> Motif:
    motif = scoring.motif
    if motif.mismatches is not None:
        return evolve(motif, cutoff=nodes.Cutoff("mismatches", motif.mismatches + 1))
    p = min(max(scoring.hit_rate, 1e-4) * NEAR_FACTOR, 0.5)
    return evolve(motif, cutoff=nodes.Cutoff("p", p))
