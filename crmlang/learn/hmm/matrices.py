"""Lets the numbers of motifs move."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats
from crmlang.hmm.decoding import word_codes
from crmlang.hmm.sweeps import Candidates
from crmlang.io.sequences import Sequences
from crmlang.learn.hmm.drafts import with_motifs
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.background import Shares
from crmlang.model.hmm import BlockHmm
from crmlang.model.motif import Matrix, Motif

_PRIOR_SITES = 100  # the weight of a motif's given numbers
_STRAYING = 0.04
_ROUNDS = 5
_FLOOR = 0.02


def columns_of(motif: Motif, composition: Shares) -> Floats:
    return np.array(motif.profile.probabilities(composition))


def with_columns(motif: Motif, columns: Floats) -> Motif:
    """An IUPAC pattern says just what the user wants, so it stays."""
    if not isinstance(motif.profile, Matrix):
        return motif
    rows = columns / columns.sum(axis=1, keepdims=True)
    return evolve(motif, profile=Matrix.of("probabilities", rows))


def softened(motif: Motif, composition: Shares) -> Motif:
    """Real sites stray further from a matrix than the few that it was made from."""
    columns = (1 - _STRAYING) * columns_of(motif, composition) + _STRAYING / 4
    return with_columns(motif, columns)


def letter_counts(sequences: Sequences, words: Candidates, motifs: Sequence[Motif]) -> list[Floats]:
    """For each motif, how often its sites are expected to have each base in each column."""
    counts = []
    for index, motif in enumerate(motifs):
        start, _, plus, minus = words.take(words.motif == index)
        codes = word_codes(sequences, start, np.zeros(len(start), bool), motif.width)
        cells = (codes + 4 * np.arange(motif.width)).ravel()
        forward, reverse = (
            np.bincount(cells, shares.repeat(motif.width), 4 * motif.width)
            for shares in (plus, minus)
        )
        counts.append((forward + reverse[::-1]).reshape(-1, 4).astype(float))
    return counts


def adapted(trainer: Trainer, hmm: BlockHmm) -> Trainer:
    """A trainer whose motifs have moved towards the sites that this model finds."""
    sequences, background = trainer.sequences, trainer.background
    priors = [_PRIOR_SITES * columns_of(motif, background.composition) for motif in trainer.motifs]
    for _ in range(_ROUNDS):
        counts = letter_counts(sequences, trainer.words(hmm, _FLOOR), trainer.motifs)
        motifs = [
            with_columns(m, a + b) for m, a, b in zip(trainer.motifs, priors, counts, strict=True)
        ]
        trainer = Trainer(sequences, motifs, background, trainer.penalty, guided=True)
        hmm = trainer.train(with_motifs(hmm, motifs), 2).hmm
    return trainer
