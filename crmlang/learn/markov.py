"""Trains a background on DNA."""

import numpy as np

from crmlang import limits
from crmlang.arrays import Bytes, Floats
from crmlang.diagnostics import error
from crmlang.io.sequences import Sequences
from crmlang.learn.rounding import rounded_shares
from crmlang.model.background import Background, Shares, contexts

_PRIOR_WEIGHT = 4  # bases drawn from the next shorter context, which a rare one leans on
_BATCH = 1 << 20


def train_background(sequences: Sequences, order: int = 0) -> Background:
    """The chain of both strands, rounded as it will be written."""
    if not 0 <= order <= limits.MARKOV_ORDER:
        raise error("bad-option", f"a background's order is from 0 to {limits.MARKOV_ORDER}")
    rows: list[tuple[str, Shares]] = []
    shares = np.full((1, 4), 0.25)
    for length in range(order + 1):
        counts = word_counts(sequences.codes, length + 1).reshape(-1, 4)
        counts += _PRIOR_WEIGHT * np.tile(shares, (len(counts) // len(shares), 1))
        shares = counts / counts.sum(axis=1, keepdims=True)
        rows += zip(contexts(length), map(rounded_shares, shares.tolist()), strict=True)
    return Background(rows[0][1], tuple(rows[1:]))


def word_counts(codes: Bytes, length: int) -> Floats:
    """How often each word, in alphabetical order, stands on either strand."""
    counts = np.zeros(5**length)  # in base 5, so that words with other letters count apart
    for start in range(0, len(codes) - length + 1, _BATCH):
        batch = codes[start : start + _BATCH + length - 1]
        words = np.zeros(len(batch) - length + 1, np.int32)
        for offset in range(length):
            words *= 5
            words += batch[offset : offset + len(words)]
        counts += np.bincount(words, minlength=len(counts))
    forward = counts.reshape((5,) * length)[(slice(4),) * length]
    return (forward + np.flip(forward).T).ravel()
