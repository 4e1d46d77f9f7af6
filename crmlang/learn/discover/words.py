"""The words, whole or with a gap, that matrices start from."""

import math
from functools import cache

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.learn.discover.field import Field
from crmlang.learn.discover.layout import MATRICES, Shape, Tally
from crmlang.model.background import BASES
from crmlang.model.motif import COMPLEMENT
from crmlang.native import Kernel

# Gapped words find the half sites of dimers, such as Gal4's CGG, 11 bases, CCG.
SHAPES = (
    *(Shape(0, 0, length) for length in (5, 6, 7, 8)),
    *(Shape(3, gap, 3) for gap in range(1, 13)),
)
_WORDS_PER_SHAPE = 40
_SEED_SITES = 10
_CORE = 5  # words that share this many letters in a row would grow into one matrix

_count_words = Kernel("crmlang.learn.discover.kernels", "count_words", vectorise=False)


class Words:
    """Negatives are counted once, as erasing changes them little."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._negatives = [count(field, ~field.labels, shape) for shape in SHAPES]

    def seeds(self) -> list[Floats]:
        """The most enriched words that are unlike each other, as matrices of counts."""
        ranked = []
        for shape, negatives in zip(SHAPES, self._negatives, strict=True):
            positives = count(self._field, self._field.labels, shape)
            words = np.flatnonzero(positives > 1)
            evidence = self._field.evidence(positives[words], negatives[words])
            rivals = len(positives) * (len(SHAPES) if shape.gap else 1)
            for at in np.argsort(-evidence, kind="stable")[:_WORDS_PER_SHAPE]:
                if evidence[at] > 0:
                    ranked.append((math.log(rivals) / 2 - evidence[at], shape, int(words[at])))
        seeds: list[str] = []
        used: set[str] = set()
        for _, shape, word in sorted(ranked):
            text = _spelled(word, shape)
            if len(seeds) < MATRICES and len(_cores(text) - used) * 2 > len(_cores(text)):
                seeds.append(text)
                used |= _cores(text) | _cores(text[::-1].translate(COMPLEMENT))
        columns = dict(zip(BASES, np.eye(4), strict=True))
        columns["N"] = np.array(self._field.background.composition)
        return [_SEED_SITES * np.array([columns[letter] for letter in text]) for text in seeds]


def count(field: Field, members: Flags, shape: Shape) -> Floats:
    """The weight of the records that hold each word on either strand, at its canonical form."""
    canonical = _canonical(shape.left + shape.right)
    tally = Tally(canonical, np.full(len(canonical), -1), np.zeros(len(canonical)))
    records = field.starts[members], field.ends[members], field.weights[members]
    _count_words(field.codes, *records, shape, tally)
    return tally.weight


@cache
def _canonical(length: int) -> Ints:
    words = np.arange(4**length)
    return np.minimum(words, np.flip(words.reshape((4,) * length)).T.ravel())


def _spelled(word: int, shape: Shape) -> str:
    letters = "".join(BASES[word >> 2 * at & 3] for at in range(shape.left + shape.right))[::-1]
    return letters[: shape.left] + "N" * shape.gap + letters[shape.left :]


def _cores(text: str) -> set[str]:
    return {text} if "N" in text else {text[at : at + _CORE] for at in range(len(text) - _CORE + 1)}
