"""The arrays that the learner's kernels read and write. Positions count from the record's TSS."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Floats, Ints

FAR = 1 << 40  # no bound

# Kinds of rule. From BETWEEN on, they name a repressor.
WITHIN, BEFORE, STRANDS, BETWEEN, UPSTREAM, DOWNSTREAM = range(6)
# Operands that are no site. They index the last rows of an array of extents.
MODULE, TSS = -2, -1

# Columns of the tables of a batch, and of an extent.
FIRST_SITE, SITES, FIRST_RULE, RULES, SPAN, EITHER, HITS = range(7)
FIRST_MEMBER, MEMBERS, COPIES, STRAND, NEAREST, FURTHEST, OVERLAPS = range(7)
KIND, FIRST, SECOND, LOW, HIGH, REPRESSOR, LEVEL = range(7)
START, END, SIDE = range(3)  # SIDE is the strand: 1, -1, or 0 for hits on both
PLACE, OWNER = 3, 4  # more columns for a hit: its index in `Places`, and the site that took it


class Places(NamedTuple):
    """Hits by record, then by motif, then by falling score."""

    first: Ints  # by record and motif; one more entry ends the last
    start: NDArray[np.int32]
    motif: NDArray[np.int16]
    strand: NDArray[np.int8]
    score: NDArray[np.float32]
    width: Ints  # by motif
    floor: Floats  # by motif and level of cut-off: the lowest score of a hit


class Batch(NamedTuple):
    """Drafts as tables."""

    drafts: Ints
    sites: Ints
    members: Ints  # rows of (motif, level)
    rules: Ints


class Work(NamedTuple):
    """One record's hits for each site of one draft, and the match in hand."""

    cursor: Ints  # by motif of the site that is being listed: its next hit
    stop: Ints
    head: Floats  # that hit's score
    length: Ints  # by site
    listed: Ints  # by site and rank: a hit
    score: Floats  # by site and rank
    choice: Ints  # by site: the rank to try next
    hope: Floats  # by site: the most that it and the later sites can add
    total: Floats  # by site: the score of the earlier sites
    used: Ints  # by site: how many hits the earlier sites took
    taken: Ints  # the hits of the match in hand
    extent: Ints  # by operand
    best: Ints  # the best match's hits, as indices in `Places`; the last cell is its `flip`


class Survey(NamedTuple):
    """How many records a draft's children match. The first axis is the label."""

    matched: Ints  # the draft itself
    filled: Ints  # by site, then a new one, and motif: with this motif as one more choice
    stranded: Ints  # by site and strand (+ first)
    ordered: Ints  # by earlier and later site
    spared: Ints  # by region and motif: with this repressor
    gaps: Ints  # by pair of operands and record: the tightest of any match, or FAR
    regions: Ints  # rules that lack only their repressor
    pairs: Ints  # rows of two operands
    marks: Ints  # scratch: for each table of counts, the last record counted; and a spare sheet
