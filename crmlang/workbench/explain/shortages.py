"""Why a record has no placing at all: a site lacks hits."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from attrs import evolve

from crmlang.arrays import Flags, Ints, least_of_each
from crmlang.hits.scoring import Scoring
from crmlang.io.sequences import Sequences
from crmlang.io.spelling import Piece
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
    counts = [_places(site, batch)[records] for site in crm.sites]
    lacking = np.min(counts, axis=0) == 0
    near = _near_hits(crm, batch, sequences, records[lacking]) if lacking.any() else None
    for site, own in zip(crm.sites, counts, strict=True):
        if near and not own.all():
            yield from _nearest(site, batch, near, records[lacking], own[lacking] == 0)
        some = (own > 0) & (own < site.copies)
        yield site, records[some], [worded(partial(_only, site=site), own[some])]
    enough = [own >= site.copies for site, own in zip(crm.sites, counts, strict=True)]
    yield from _crowding(crm, batch, records[np.all(enough, axis=0)])


def _places(site: nodes.Site, batch: Batch) -> Ints:
    """By record. A palindrome hits both strands, and fills one place."""
    hits = batch.hits_of(site.motifs)
    return batch.counts(hits[np.diff(batch.hits.start[hits], prepend=-1) != 0])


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


def _near_hits(crm: nodes.Crm, batch: Batch, sequences: Sequences, records: Ints) -> Batch:
    used = {name for site in crm.sites for name in site.motifs}
    motifs = (_lenient(each) for each in batch.scanner.scorings if each.motif.name in used)
    scanner = scanner_for(tuple(motifs), batch.scanner.background)
    return Batch.scanned(scanner, sequences.take(records))


def _nearest(
    site: nodes.Site, batch: Batch, near: Batch, records: Ints, wanted: Flags
) -> Iterator[Fault]:
    """`near` is of these records, of which those `wanted` have no hit of the site."""
    strict = [
        batch.scanner.scorings[batch.scanner.names.index(name)] for name in near.scanner.names
    ]
    hits = near.hits_of(site.motifs)
    hits = hits[wanted[near.record_of_hit[hits]]]
    motif = near.hits.lane[hits] >> 1
    short = np.array([scoring.threshold for scoring in strict])[motif] - near.hits.score[hits]
    best = least_of_each(near.record_of_hit[hits], short)
    by_count = np.array([scoring.motif.mismatches is not None for scoring in strict])[motif[best]]
    for rows, is_counted in ((best[~by_count], False), (best[by_count], True)):
        if len(rows):
            lack: list[Piece] = (
                ["1 mismatch too many"] if is_counted else [digits(short[rows]), " bits short"]
            )
            words = ["no hit, nearest is ", *hit_labels(near, hits[rows]), ", ", *lack]
            yield site, records[near.record_of_hit[hits[rows]]], words
    far = wanted & (near.counts(hits) == 0)
    yield site, records[far], ["no hit, and nothing near one"]


def _lenient(scoring: Scoring) -> Motif:
    motif = scoring.motif
    if motif.mismatches is not None:
        return evolve(motif, cutoff=nodes.Cutoff("mismatches", motif.mismatches + 1))
    p = min(max(scoring.hit_rate, 1e-4) * NEAR_FACTOR, 0.5)
    return evolve(motif, cutoff=nodes.Cutoff("p", p))
