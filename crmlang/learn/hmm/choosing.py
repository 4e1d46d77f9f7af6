"""What the search is given: a few motifs, a background, and no more records than it needs."""

import math
from collections.abc import Sequence

import numpy as np
from attrs import evolve

from crmlang.arrays import ranges
from crmlang.hits.scanner import Scanner
from crmlang.hmm.tracks import chain_bits
from crmlang.io.sequences import Sequences
from crmlang.learn.dataset import Dataset
from crmlang.learn.hmm.seeds import grammars
from crmlang.learn.hmm.trainer import Trainer
from crmlang.learn.markov import train_background
from crmlang.learn.rounding import rounded_shares
from crmlang.model.background import Background
from crmlang.model.hmm import CHAIN_ORDER, LEAST_POSTERIOR
from crmlang.model.motif import Motif
from crmlang.resolve.motifs import with_p
from crmlang.stats.seeds import generator

MOST_MOTIFS = 10
_MASKINGS = 3
_CONTEXT = 0.5  # of its effect: runs of a base are common in plain DNA, yet may be bound
_HIT_P = 1e-3
_BANK = 32  # motifs whose hits are held at once
_CLEAR = 3.0  # standard errors, by which a motif of a library must favour the positives


def at_most(sequences: Sequences, bases: int, seed: int) -> Sequences:
    """A random part of the records, in their order. No model could produce an empty one."""
    order = generator(seed).permutation(np.flatnonzero(sequences.records.lengths))
    count = max(np.searchsorted(sequences.records.lengths[order].cumsum(), bases, "right"), 1)
    return sequences.take(np.sort(order[:count]))


def best_background(sequences: Sequences) -> Background:
    """The chain of the order that the Bayesian information criterion prefers."""
    chains = [train_background(sequences, order) for order in range(CHAIN_ORDER + 1)]
    costs = [3 * 4**chain.order * math.log2(len(sequences.letters)) for chain in chains]
    return chains[int(np.argmax(chain_bits(sequences, chains).sum(axis=1) - costs))]


def between_sites(
    sequences: Sequences, motifs: Sequence[Motif], background: Background, seed: int
) -> Background:
    """The best chain for the DNA around the sites. One of all the DNA would explain them away."""
    random, widths = generator(seed), np.array([motif.width for motif in motifs])
    for _ in range(_MASKINGS):
        trainer = Trainer(sequences, motifs, background, 0, guided=True)
        words = trainer.words(trainer.train(next(grammars(trainer)), 8).hmm, LEAST_POSTERIOR)
        sites = words.take(random.random(len(words.start)) < words.plus + words.minus)
        letters = sequences.letters.copy()
        letters[ranges(sites.start, widths[sites.motif])] = ord("N")
        background = best_background(evolve(sequences, letters=letters))
    shares = np.array(background.shares)
    rows = (
        (c, rounded_shares((shares + _CONTEXT * (row - shares)).tolist()))
        for c, row in background.chain
    )
    return Background(background.shares, tuple(rows))


def shortlist(motifs: Sequence[Motif], data: Dataset, background: Background) -> tuple[Motif, ...]:
    """From a library: one motif after another, each the best at explaining what is left."""
    if len(motifs) <= MOST_MOTIFS:
        return tuple(motifs)
    records, plain, evidence = data.sequences.records, Background(background.shares), []
    for first in range(0, len(motifs), _BANK):
        bank = [with_p(motif, _HIT_P, plain) for motif in motifs[first : first + _BANK]]
        start, lane, bits = Scanner(bank, plain).hits(data.sequences.codes)
        odds = np.bincount(
            (lane >> 1) * len(data) + records.index_at(start), 2**bits, len(bank) * len(data)
        )
        evidence.append(np.log1p(odds.reshape(len(bank), -1) / (2 * records.lengths + 1)))
    left = np.vstack(evidence)
    left -= left.mean(axis=1, keepdims=True)
    labels, chosen = data.labels - data.labels.mean(), list[int]()
    while len(chosen) < MOST_MOTIFS:
        lengths = np.maximum(np.linalg.norm(left, axis=1), 1e-6)
        excess = left @ labels / lengths / labels.std()
        best = int(excess.argmax())
        if chosen and excess[best] < _CLEAR:
            break
        chosen.append(best)
        left = left - np.outer(left @ left[best], left[best]) / lengths[best] ** 2
    return tuple(motifs[index] for index in sorted(chosen))
