"""The label priors of Won et al. (2008), which favour sites that are strong and in company."""

from collections.abc import Sequence

import numpy as np

from crmlang.arrays import Floats, ranges
from crmlang.hits.scanner import Scanner
from crmlang.hmm.decoding import clusters, in_company
from crmlang.io.sequences import Sequences
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.resolve.motifs import with_p

DISTANCE = 80
CANDIDATE_P = 1e-3
# A motif's prior at a base, against 1 for background: PSEUDOCOUNT + RISE * confidence * score.
PSEUDOCOUNT, RISE = 0.9, 0.3
LONE_CONFIDENCE = 0.1


def label_gains(
    sequences: Sequences, motifs: Sequence[Motif], background: Background, distance: int = DISTANCE
) -> Floats:
    """The bits by which the priors of its bases favour each word, by start and motif."""
    priors = np.full((len(sequences.letters), len(motifs)), PSEUDOCOUNT)
    if not motifs:
        return priors
    loose = [
        m if m.cutoff or m.mismatches == 0 else with_p(m, CANDIDATE_P, background) for m in motifs
    ]
    scanner = Scanner(loose, background)
    start, lane, bits = scanner.hits(sequences.codes)
    motif, width = lane >> 1, scanner.lane_widths[lane]
    # A palindrome, or a word that fits at two shifts, is no company for itself.
    record = sequences.records.index_at(start + sequences.origin)
    spot = clusters(start, start + width, record, -1)
    first = np.flatnonzero(np.diff(spot, prepend=-1))
    ends = np.maximum.reduceat(start + width, first)
    accompanied = in_company(clusters(start[first], ends, record[first], distance))[spot]
    best = np.array([max(each.best_score(background), 1) for each in motifs])
    rise = RISE * np.where(accompanied, 1, LONE_CONFIDENCE) * np.clip(bits / best[motif], 0, 1)
    cells = ranges(start, width), np.repeat(motif, width)
    np.maximum.at(priors, cells, np.repeat(PSEUDOCOUNT + rise, width))
    for column, each in zip(priors.T, motifs, strict=True):
        column[:] = np.convolve(np.log2(column), np.ones(each.width))[each.width - 1 :]
    return priors
