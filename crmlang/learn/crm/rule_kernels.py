"""What both searches do with one record: list each site's hits, and check rules."""

import math

import numpy as np

from crmlang.arrays import Ints
from crmlang.learn.crm.layout import (
    BEFORE,
    BETWEEN,
    DOWNSTREAM,
    END,
    FAR,
    FIRST,
    FIRST_MEMBER,
    FURTHEST,
    HIGH,
    KIND,
    LEVEL,
    LOW,
    MEMBERS,
    MODULE,
    NEAREST,
    PLACE,
    REPRESSOR,
    SECOND,
    SIDE,
    START,
    STRAND,
    STRANDS,
    UPSTREAM,
    WITHIN,
    Batch,
    Places,
    Work,
)
from crmlang.native.jit import jit

_ONE = np.uint64(1)


@jit
def open_site(places: Places, record: int, batch: Batch, row: int, work: Work) -> None:
    """Points a cursor at the best hit of each of the site's motifs."""
    first = batch.sites[row, FIRST_MEMBER]
    for member in range(batch.sites[row, MEMBERS]):
        cell = np.uint64(record * len(places.width) + batch.members[np.uint64(first + member), 0])
        work.cursor[member], work.stop[member] = places.first[cell], places.first[cell + _ONE]
        _peek(places, work, member)


@jit
def _peek(places: Places, work: Work, member: int) -> None:
    at = np.uint64(member)
    more = work.cursor[at] < work.stop[at]
    work.head[at] = places.score[np.uint64(work.cursor[at])] if more else -math.inf


@jit
def next_hit(places: Places, batch: Batch, row: int, flip: int, work: Work, hit: Ints) -> float:
    """Writes the site's next best hit, and returns its score. A `flip` of -1 mirrors the record."""
    site = batch.sites[np.uint64(row)]
    while True:
        member, score = 0, work.head[0]
        for other in range(1, site[MEMBERS]):
            head = work.head[np.uint64(other)]
            member, score = other if head > score else member, max(head, score)
        if score == -math.inf:
            return -math.inf
        at, entry = np.uint64(member), batch.members[np.uint64(site[FIRST_MEMBER] + member)]
        motif, index = np.uint64(entry[0]), np.uint64(work.cursor[at])
        if score < places.floor[motif, np.uint64(entry[1])]:
            work.head[at] = -math.inf
            continue
        work.cursor[at] += 1
        _peek(places, work, member)
        width, strand = places.width[motif], places.strand[index] * flip
        start = places.start[index] if flip > 0 else -places.start[index] - width
        if strand != -site[STRAND] and site[NEAREST] <= -start - width <= site[FURTHEST]:
            hit[START], hit[END], hit[SIDE] = start, start + width, strand
            hit[PLACE] = index
            return float(score)


@jit
def list_hits(
    places: Places, record: int, batch: Batch, row: int, flip: int, most: int, work: Work, site: int
) -> int:
    """The site's best hits, by falling score."""
    open_site(places, record, batch, row, work)
    length = 0
    while length < min(most, work.score.shape[1]):
        work.score[site, length] = next_hit(
            places, batch, row, flip, work, work.listed[site, length]
        )
        if work.score[site, length] == -math.inf:
            break
        length += 1
    work.length[site] = length
    return length


@jit
def span_module(extent: Ints, sites: int) -> None:
    start, end = FAR, -FAR
    for site in range(sites):
        start, end = min(start, extent[site, START]), max(end, extent[site, END])
    extent[MODULE, START], extent[MODULE, END] = start, end


@jit
def gap_of(extent: Ints, first: int, second: int) -> int:
    start = max(extent[first, START], extent[second, START])
    gap: int = start - min(extent[first, END], extent[second, END])
    return gap


@jit
def represses(rules: Ints, row: int, extent: Ints, start: int, end: int) -> bool:
    """Whether a hit here lies where the rule forbids one."""
    first, second = rules[row, FIRST], rules[row, SECOND]
    if rules[row, KIND] == UPSTREAM:
        return bool(0 <= extent[MODULE, START] - end <= rules[row, HIGH])
    if rules[row, KIND] == DOWNSTREAM:
        return bool(0 <= start - extent[MODULE, END] <= rules[row, HIGH])
    after = start >= min(extent[first, END], extent[second, END])
    return bool(after and end <= max(extent[first, START], extent[second, START]))


@jit
def holds(places: Places, record: int, flip: int, rules: Ints, row: int, extent: Ints) -> bool:
    kind, first, second = rules[row, KIND], rules[row, FIRST], rules[row, SECOND]
    if kind == WITHIN:
        return bool(gap_of(extent, first, second) <= rules[row, HIGH])
    if kind == BEFORE:
        gap = extent[second, START] - extent[first, END]
        return bool(rules[row, LOW] <= gap <= rules[row, HIGH])
    if kind == STRANDS:
        return bool(extent[first, SIDE] * extent[second, SIDE] == rules[row, LOW])
    if kind >= BETWEEN:
        motif = rules[row, REPRESSOR]
        cell, width = record * len(places.width) + motif, places.width[motif]
        for hit in range(places.first[cell], places.first[cell + 1]):
            if places.score[hit] < places.floor[motif, rules[row, LEVEL]]:
                break
            start = places.start[hit] if flip > 0 else -places.start[hit] - width
            if represses(rules, row, extent, start, start + width):
                return False
    return True
