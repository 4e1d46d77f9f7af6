"""What the HMM kernels and their callers agree on.

Between two bases, all the probability of a parse lies in the *carried* entries: leaving a block (or
`start`), about to emit in a background state, or some bases into a word. A *row* is one number for
each lane, and arrays of rows are flat.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crmlang.arrays import Bytes, Floats, Ints

Numbers = NDArray[Any]  # of one of the four types below, which also says how they add and multiply

SINGLE = np.dtype(np.float32)
DOUBLE = np.dtype(np.float64)
LOGS = np.dtype([("log", np.float64)])  # base 2: slow, but of unlimited range
BEST = np.dtype([("best", np.float64)])  # logarithms whose sum is their maximum, for Viterbi
# Wider rows would spill from the registers of AVX2.
LANES = {SINGLE: 16, DOUBLE: 8, LOGS: 1, BEST: 8}

LETTERS = 5  # A, C, G, T and any other
PERIOD = 8  # bases from one rescaling to the next
TILE = 4  # blocks whose edges are followed together, in registers
GROUP = 4  # columns of a motif that one table covers
KEYS = LETTERS**GROUP


class Wiring(NamedTuple):
    """A model's shape. Background blocks come first, then PSSM blocks, then `start`."""

    first_state: Ints  # by background block
    emitter: Ints  # by background block; those of order 0 come first
    loops: Ints  # by background block: 1 for a loop
    motif: Ints  # by PSSM block
    width: Ints
    first_word: Ints  # the carried entry that is one base into its word
    blocks: int
    first_in: Ints  # by tile of blocks, into `source`
    source: Ints
    first_out: Ints  # by tile of blocks and start, into `target`
    target: Ints
    block: Ints  # by carried entry
    home: Ints  # by carried entry: its row, or for a word that of its block in the ring of words
    age: Ints  # by carried entry: the bases of its word that have been emitted, or 0
    ring: int  # a power of two, no less than any width
    emitters: int


class Weights(NamedTuple):
    inward: Numbers  # edges, by `source` and block of the tile
    outward: Numbers  # edges, by `target` and block of the tile
    stay: Numbers  # by state
    onward: Numbers  # to the next state, or out of the block
    skip: Numbers  # to this state from the block's first
    strand: Numbers  # two for each PSSM block
    plain: Numbers  # by emitter of order 0, and letter
    chains: Numbers  # by other emitter, and symbol
    bounds: Numbers  # the least and the most that a rescaled value can safely be


class Windows(NamedTuple):
    """Stretches of records. A *cut* joins two windows; cut 0 stands for a record's own ends."""

    start: Ints  # in the letters
    length: Ints
    opening: Ints  # the cut before
    closing: Ints  # the cut after
    record: Ints


class Tracks(NamedTuple):
    """Windows, longest first, laid out in groups that fill the lanes."""

    first_step: Ints  # by group
    codes: Bytes  # a row for each step
    symbols: NDArray[np.uint16]  # the same: the letter and those before it, in base 5
    words: Numbers  # by step, motif and strand: the word that starts here
    motifs: int
    symbol_count: int


class Reader(NamedTuple):
    code_of: Bytes  # by letter
    tables: Numbers  # a word's ratios, by strand, are products of one entry from each of its tables
    first_table: Ints  # by motif
    order: int  # the letters before a base that its symbol holds
    reach: int  # the widest motif
    codes: Bytes  # scratch
    keys: NDArray[np.uint16]  # scratch


class Borders(NamedTuple):
    """The carried entries at each cut: as a window assumes them, and as its neighbour finds."""

    forward: Numbers
    backward: Numbers
    found_forward: Numbers
    found_backward: Numbers


class Scratch(NamedTuple):
    carried: Numbers
    rest: Numbers  # the backward values of the carried entries
    checkpoints: Numbers  # `carried`, at the start of each stage
    lattice: Numbers  # by step of a stage: leaving, entering, having emitted, and emissions
    scales: Numbers  # by period
    entering: Numbers  # backward values for one period, by step and block
    spare: Numbers
    norms: Numbers  # by lane: the window's weight over its probability
    best: Ints  # by lane: the carried entry in which the best path ends


class Counts(NamedTuple):
    """Sums over all windows. Those of edges and branches still lack their own probability."""

    edges: Numbers  # as in `Weights.outward`
    branches: Numbers  # by state: a loop's repeats, or a jump's skips
    strands: Numbers
    plain: Numbers
    chains: Floats
    stops: Floats  # by block and start


class Findings(NamedTuple):
    """By window, and by site. An empty array is not wanted."""

    bits: Floats  # NaN where a value left the safe range
    window: Ints
    offset: Ints
    block: Ints  # among the PSSM blocks
    posterior: Floats  # two for each site, by strand
    flow: Floats  # by step and lane: the probability of entering the tracked blocks, less leaving


class Request(NamedTuple):
    stage: int  # the steps whose lattice is held at once, few enough to stay in the cache
    backward: int
    counting: int
    careful: int  # whether to give up on a window in which an entry fell below the safe range
    weight: Floats  # by window
    floor: Numbers  # the least posterior of a listed site
    tracked: Ints  # blocks


class Job(NamedTuple):
    wiring: Wiring
    weights: Weights
    windows: Windows
    tracks: Tracks
    borders: Borders
    request: Request
    scratch: Scratch
    counts: Counts
    findings: Findings


class Arcs(NamedTuple):
    """A flat model without silent states. State 0 is `start`; one past the last is `end`."""

    first: Ints  # by state
    target: Ints
    share: Floats
    order: Ints  # by state
    first_row: Ints  # by state
    running: Floats  # by context: the running sums of the bases' probabilities
