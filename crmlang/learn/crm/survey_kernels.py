"""Counts the records that each child of a draft matches, in one pass over the draft's matches.

For the published search, whose sites have one hit each and whose hits are present or absent.
"""

from crmlang.arrays import Ints
from crmlang.learn.crm.layout import END, FAR, SIDE, START, STRAND, Batch, Places, Survey, Work
from crmlang.learn.crm.rule_kernels import gap_of, holds, list_hits, represses, span_module
from crmlang.native.jit import jit

_MOST_MATCHES = 10_000  # in one record, which only repeats reach


@jit
def _is_free(extent: Ints, sites: int, hole: int, start: int, end: int) -> bool:
    for site in range(sites):
        if site != hole and start < extent[site, END] and extent[site, START] < end:
            return False
    return True


@jit
def _next_placing(work: Work, sites: int, hole: int, resume: bool) -> bool:
    """Gives the sites, `hole` aside, their next set of hits that do not overlap."""
    site = sites - 1 if resume else 0
    if not resume:
        work.choice[0] = 0
    while 0 <= site < sites:
        rank = work.choice[site]
        if rank >= (1 if site == hole else work.length[site]):
            site -= 1
            continue
        work.choice[site] += 1
        if site != hole:
            hit = work.listed[site, rank]
            if not _is_free(work.extent, site, hole, hit[START], hit[END]):
                continue
            for column in range(3):
                work.extent[site, column] = hit[column]
        site += 1
        work.choice[site] = 0
    return site == sites


@jit
def _all_hold(places: Places, record: int, rules: Ints, extent: Ints, sites: int) -> bool:
    span_module(extent, sites)
    rule = 0
    while rule < len(rules) and holds(places, record, 1, rules, rule, extent):
        rule += 1
    return rule == len(rules)


@jit
def _count_once(counts: Ints, marks: Ints, row: int, column: int, record: int) -> None:
    if marks[row, column] != record:
        marks[row, column] = record
        counts[row, column] += 1


@jit
def _note_match(
    places: Places, record: int, label: int, sites: int, work: Work, out: Survey
) -> None:
    extent, motifs = work.extent, len(places.width)
    for site in range(sites):
        minus = 1 if extent[site, SIDE] < 0 else 0
        _count_once(out.stranded[label], out.marks[1], site, minus, record)
        for later in range(sites):
            if extent[site, END] <= extent[later, START]:
                _count_once(out.ordered[label], out.marks[2], site, later, record)
    for region in range(len(out.regions)):
        blocked = out.marks[4, 0]
        for motif in range(motifs):
            blocked[motif] = 0
        for hit in range(places.first[record * motifs], places.first[(record + 1) * motifs]):
            motif, start = places.motif[hit], places.start[hit]
            if represses(out.regions, region, extent, start, start + places.width[motif]):
                blocked[motif] = 1
        for motif in range(motifs):
            if not blocked[motif]:
                _count_once(out.spared[label], out.marks[3], region, motif, record)


@jit
def _fill(
    places: Places, record: int, label: int, batch: Batch, hole: int, work: Work, out: Survey
) -> None:
    """Counts the motifs with a hit that completes a match as site `hole`."""
    extent, motifs, sites = work.extent, len(places.width), len(batch.sites)
    wanted = batch.sites[hole, STRAND] if hole < sites else 0
    size, marks = max(sites, hole + 1), out.marks[0]
    for placing in range(_MOST_MATCHES):
        if not _next_placing(work, sites, hole, placing > 0):
            break
        for hit in range(places.first[record * motifs], places.first[(record + 1) * motifs]):
            motif, start = places.motif[hit], places.start[hit]
            end = start + places.width[motif]
            if marks[hole, motif] == record or places.strand[hit] == -wanted:
                continue
            extent[hole, START], extent[hole, END] = start, end
            if _is_free(extent, sites, hole, start, end) and (
                len(batch.rules) == 0 or _all_hold(places, record, batch.rules, extent, size)
            ):
                _count_once(out.filled[label], marks, hole, motif, record)


@jit
def survey(
    places: Places, records: Ints, labels: Ints, batch: Batch, holes: int, work: Work, out: Survey
) -> int:
    """`holes` has a bit for each site, and for a new one, that may take another motif."""
    sites = len(batch.sites)
    for index in range(len(records)):
        record, label = records[index], labels[index]
        empty = 0
        for site in range(sites):
            if list_hits(places, record, batch, site, 1, FAR, work, site) == 0:
                empty |= 1 << site
        matched = False
        for placing in range(0 if empty else _MOST_MATCHES):
            if not _next_placing(work, sites, -1, placing > 0):
                break
            if _all_hold(places, record, batch.rules, work.extent, sites):
                matched = True
                _note_match(places, record, label, sites, work, out)
                for pair in range(len(out.pairs)):
                    gap = gap_of(work.extent, out.pairs[pair, 0], out.pairs[pair, 1])
                    out.gaps[pair, index] = min(out.gaps[pair, index], max(gap, 0))
        out.matched[label] += matched
        for hole in range(sites + 1):
            # A wider site keeps the records that match already, and the caller adds those.
            if (holes >> hole) & 1 and not empty & ~(1 << hole) and (hole == sites or not matched):
                _fill(places, record, label, batch, hole, work, out)
    return 0
