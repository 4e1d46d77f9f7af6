"""From the posteriors of words to sites, and from sites to modules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats, Ints, running_starts
from crmlang.hmm.sweeps import Candidates
from crmlang.hmm.tracks import codes_of_letters, symbol_bits
from crmlang.io.sequences import OTHER, Sequences
from crmlang.model.background import Background
from crmlang.model.motif import Motif, Pattern
from crmlang.native import Kernel

_cover = Kernel("crmlang.hmm.site_kernels", "cover", vectorise=False)
_keep_apart = Kernel("crmlang.hmm.site_kernels", "keep_apart", vectorise=False)
_SLICE = 1 << 16  # sites whose letters are held at once


class Sites(NamedTuple):
    """In order of start, which counts in the letters."""

    start: Ints
    end: Ints
    motif: Ints
    minus: Flags
    score: Floats  # the posterior that this motif covers the site's middle base
    posterior: Floats  # of the motif at exactly this place, on either strand
    votes: Floats

    def take(self, which: Ints | Flags) -> "Sites":
        return Sites(*(column[which] for column in self))  # type: ignore[arg-type]


class _Words:
    """The places at which any of several lists has a word."""

    def __init__(self, lists: Sequence[Candidates], widths: Ints) -> None:
        keys = [part.start * len(widths) + part.motif for part in lists]
        known = np.concatenate(keys)
        known.sort(kind="stable")
        known = known[np.diff(known, prepend=-1) > 0]
        self.places = [np.searchsorted(known, part) for part in keys]
        self.start, self.motif = np.divmod(known, max(len(widths), 1))
        self._widths = widths, int(widths.max(initial=0))

    def summed(self, which: int, shares: Floats) -> Floats:
        return np.bincount(self.places[which], shares, len(self.start)).astype(float, copy=False)

    def cover(self, shares: Floats) -> tuple[Floats, Floats]:
        own, total = np.empty((2, len(shares)))
        _cover(self.start, self.motif, shares, *self._widths, own, total)
        return own, total

    def apart(self, eligible: Flags, rank: Floats, any_motif: bool) -> Flags:
        order, kept = np.flatnonzero(eligible), np.zeros(len(rank), bool)
        order = order[np.argsort(-rank[order].round(7), kind="stable")]  # rounding breaks no tie
        _keep_apart(self.start, self.motif, *self._widths, order, any_motif, kept)
        return kept


def decode(
    members: Sequence[Candidates],
    widths: Ints,
    paths: Sequence[Candidates] = (),
    min_posterior: float | None = None,
) -> Sites:
    """The sites that any member decodes, or with `min_posterior` all that are that likely.

    A member decodes the words of its best path, if `paths` are given. Else it decodes a word
    whose motif is likelier than background at its middle base, unless a likelier word overlaps.
    """
    words, count = _Words([*members, *paths], widths), len(members)
    posterior, leaning, votes = np.zeros((3, len(words.start)))
    listed = np.zeros(len(words.start), bool)
    for member, found in enumerate(members):
        shares = words.summed(member, found.plus + found.minus)
        posterior += shares / count
        if paths:
            strand = words.summed(count + member, paths[member].plus - paths[member].minus)
            decoded = strand != 0
        else:
            strand = words.summed(member, found.plus - found.minus)
            own, total = words.cover(shares)
            decoded = words.apart((shares > 0) & (own > 1 - total), shares, any_motif=True)
        leaning += strand
        listed |= decoded
        votes += words.cover(decoded.astype(float))[0] / count
    score = np.minimum(words.cover(posterior)[0], 1)
    if min_posterior is not None:
        listed = (listed if paths else True) & (score >= min_posterior)
    kept = words.apart(listed, posterior, any_motif=False)
    start, motif, minus = words.start[kept], words.motif[kept], leaning[kept] < -1e-7
    shares = np.minimum(posterior[kept], 1)
    return Sites(start, start + widths[motif], motif, minus, score[kept], shares, votes[kept])


def word_codes(
    sequences: Sequences, start: Ints, minus: Flags, width: int, before: int = 0
) -> Ints:
    """The codes of words as their strands read them, each after `before` letters of context."""
    steps = np.arange(-before, width)
    points = start[:, None] + np.where(minus[:, None], width - 1 - steps, steps)
    codes = codes_of_letters(sequences.masked)[sequences.letters.take(points, mode="clip")]
    codes = np.where(points < 0, OTHER, codes).astype(np.int64)
    return np.where(minus[:, None] & (codes < OTHER), 3 - codes, codes)


def site_bits(
    sequences: Sequences, sites: Sites, motifs: Sequence[Motif], background: Background
) -> Floats:
    """Each site's score as a hit of its motif."""
    bits, composition = np.empty(len(sites.start)), background.composition
    for index, motif in enumerate(motifs):
        weights, own = (
            np.array(motif.profile.weights(composition)),
            np.flatnonzero(sites.motif == index),
        )
        order = 0 if isinstance(motif.profile, Pattern) else background.order
        for some in np.split(own, range(_SLICE, len(own), _SLICE)):
            codes = word_codes(sequences, sites.start[some], sites.minus[some], motif.width, order)
            cells = weights[np.arange(motif.width), codes[:, order:]]
            if order:
                symbols = sum(
                    codes[:, at : at + motif.width] * 5 ** (order - at) for at in range(order + 1)
                )
                cells += np.log2(composition)[codes[:, order:]] - symbol_bits(background)[symbols]
            bits[some] = cells.sum(axis=1)
    return bits


def clusters(start: Ints, end: Ints, record: Ints, distance: int) -> Ints:
    """A number for each site, shared by those that gaps of at most `distance` chain together."""
    opens = np.ones(len(start), bool)
    opens[1:] = (start[1:] - np.maximum.accumulate(end)[:-1] > distance) | (np.diff(record) > 0)
    return running_starts(opens.astype(int))[1:] - 1


def in_company(cluster: Ints) -> Flags:
    return np.bincount(cluster)[cluster] > 1
