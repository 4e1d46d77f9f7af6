"""Draws words that are hits of a motif, from the weakest to the best, with known chances."""

import numpy as np

from crmlang.arrays import Floats, Ints
from crmlang.hits.scoring import Scoring
from crmlang.hits.tails import losses_of
from crmlang.model.motif import SCORE_TOLERANCE

# A word's odds are multiplied by 2 ** (tilt * score). Each simulated record takes one tilt.
TILTS = np.array([0.0, 0.15, 0.3, 0.5, 0.8, 1.3, 3.0])
_LEVELS = 1024
# In a Markov chain a word under the cut-off can pass by its context, so some of those are drawn.
_CONTEXT_BITS, _CONTEXT_DECAY = 10.0, 2.5


class Words:
    """A word's level is its loss against the best word, in whole steps and rounded down."""

    def __init__(self, scoring: Scoring) -> None:
        motif, weights = scoring.motif, scoring.weights
        self._composition = scoring.composition
        if motif.mismatches is not None:
            self._steps = scoring.misfits.astype(np.int64)
            levels, step, room = motif.mismatches + 1, float(weights.max(axis=1).mean()), np.inf
        else:
            room = max(weights.max(axis=1).sum() - scoring.threshold, 0) + SCORE_TOLERANCE
            levels = _LEVELS
            step = (room + _CONTEXT_BITS * scoring.in_context) / (levels - 1)
            self._steps = np.minimum(losses_of(weights) / step, levels).astype(np.int64)
        # The chance of each level over the columns from each on. Negative levels index zeros.
        self._ahead = np.zeros((motif.width + 1, 2 * levels + 1))
        self._ahead[-1, 0] = 1
        for column in reversed(range(motif.width)):
            rest = np.arange(levels)[:, None] - self._steps[column]
            self._ahead[column, :levels] = self._ahead[column + 1, rest] @ self._composition
        loss = np.arange(levels) * step
        favour = -np.log(2) * (TILTS[:, None] * loss + _CONTEXT_DECAY * np.maximum(loss - room, 0))
        odds = self._ahead[0, :levels] * np.exp(favour)
        self._favour = favour - np.log(odds.sum(axis=1, keepdims=True))
        self.log_mass = np.log(odds.sum(axis=1)) + np.log(2) * TILTS * weights.max(axis=1).sum()
        self._ladders = odds.cumsum(axis=1)

    def draw(self, tilt: Ints, random: np.random.Generator) -> tuple[Ints, Floats]:
        """A word for each index into `TILTS`, and its log chance under every tilt."""
        level, lots = np.zeros(len(tilt), np.int64), 1 - random.random(len(tilt))
        for index, ladder in enumerate(self._ladders):
            level[tilt == index] = np.searchsorted(ladder, lots[tilt == index] * ladder[-1])
        words, left = np.empty((len(tilt), len(self._steps)), np.int64), level
        for column, steps in enumerate(self._steps):
            ladder = (self._ahead[column + 1, left[:, None] - steps] * self._composition).cumsum(1)
            lots = (1 - random.random(len(tilt))) * ladder[:, -1]
            words[:, column] = (ladder < lots[:, None]).sum(axis=1)
            left = left - steps[words[:, column]]
        return words, self._favour.T[level] + np.log(self._composition)[words].sum(axis=1)[:, None]
