"""Random DNA with the composition of real records."""

import numpy as np
from attrs import evolve

from crmlang.io.sequences import Sequences
from crmlang.native import Kernel

_shuffle = Kernel("crmlang.learn.shuffle_kernel", "shuffle", vectorise=False)


def shuffle(sequences: Sequences, random: np.random.Generator) -> Sequences:
    """Each run of bases becomes any of those with its ends and dinucleotides, with equal chance.

    Other letters, and masked ones, stay where they are.
    """
    letters = sequences.letters.copy()
    state = random.integers(1 << 63, size=1, dtype=np.uint64)
    _shuffle(sequences.codes, letters, state, np.empty((4, 4), np.int64), np.empty(4, np.int64))
    return evolve(sequences, letters=letters)
