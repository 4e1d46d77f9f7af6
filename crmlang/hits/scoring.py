"""A motif under a background, as arrays, with its cut-off turned into a score."""

from functools import cached_property

import numpy as np
from attrs import frozen

from crmlang.arrays import Floats
from crmlang.hits.tails import Tail, tail_to_p, tail_to_score
from crmlang.model.background import Background
from crmlang.model.motif import Motif, Pattern

_GRID = 2.0**34


def on_grid(bits: Floats) -> Floats:
    """Rounds scores so that their sums are exact: the same in any order, so on either strand."""
    return np.round(bits * _GRID) / _GRID


@frozen(eq=False, slots=False)
class Scoring:
    motif: Motif
    background: Background

    @cached_property
    def composition(self) -> Floats:
        return np.array(self.background.composition)

    @cached_property
    def weights(self) -> Floats:
        """Bits against the base composition, by position and base."""
        return on_grid(np.array(self.motif.profile.weights(self.background.composition)))

    @property
    def misfits(self) -> Floats:
        """1 where a pattern does not allow the base."""
        if isinstance(self.motif.profile, Pattern):
            return 1 - np.array(self.motif.profile.allowed, np.float64)
        return np.zeros_like(self.weights)

    @property
    def in_context(self) -> bool:
        """Whether a word's score depends on the bases before it."""
        return bool(self.background.chain) and not isinstance(self.motif.profile, Pattern)

    @cached_property
    def threshold(self) -> float:
        """The lowest score of a hit, in bits."""
        cutoff, mismatches = self.motif.effective_cutoff, self.motif.mismatches
        if mismatches is not None:
            return float(np.sort(self.weights.max(axis=1))[::-1][mismatches:].sum())
        if cutoff.measure == "p":
            return self.tail.score_at(cutoff.value)
        if cutoff.measure == "score":
            return cutoff.value
        worst, best = self.motif.score_range(self.background.composition)
        return worst + cutoff.value * (best - worst)

    @cached_property
    def tail(self) -> Tail:
        """The p of every score from the best down to the threshold."""
        if (cutoff := self.motif.effective_cutoff).measure == "p":
            return tail_to_p(self.weights, self.composition, cutoff.value)
        return tail_to_score(self.weights, self.composition, self.threshold)

    @cached_property
    def hit_rate(self) -> float:
        """The chance of a hit at one place on one strand, under the base composition."""
        if (mismatches := self.motif.mismatches) is not None:
            return float(tail_to_score(-self.misfits, self.composition, -mismatches).p[-1])
        return self.tail.p_at(self.threshold)


def context_gains(background: Background) -> Floats:
    """By context and base: what a score gains when the chain takes the composition's place."""
    conditionals = np.array(background.rows)
    return on_grid(np.log2(conditionals[0] / conditionals))
