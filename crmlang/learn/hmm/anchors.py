"""Finds a word that keeps its distance from the end of the records, as a TATA box does."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import bdtrc

from crmlang.arrays import Flags, Floats, Ints, ranges
from crmlang.io.sequences import OTHER
from crmlang.learn.hmm.drafts import Draft, shared_emission, site, spacer
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.background import BASES, Background
from crmlang.model.hmm import BlockHmm
from crmlang.model.motif import Matrix, Motif
from crmlang.model.naming import unique_names
from crmlang.syntax.nodes import END

REACH = 160  # bases before the end; each costs a state
_WORD, _FLANK = 5, 2
_WOBBLE, _SURROUNDINGS = 5, 45  # places, in the window and with those around it
_CHANCE = 0.001  # of finding a word where none is anchored
_ROUNDS, _PRIOR_SITES, _FIRST_SHARE = 3, 4.0, 0.1


class Anchor(NamedTuple):
    """A motif, and the range of bases from its end to the record's."""

    motif: Motif
    shortest: int
    longest: int

    def added_to(self, hmm: BlockHmm, background: Background) -> BlockHmm:
        draft = Draft(hmm)
        sources = [name for name in draft.loops if END in draft.after[name]]
        tail = spacer(draft.new_name(), self.shortest, self.longest, shared_emission(background))
        onward = {draft.add(tail, {END: 1.0}): 1.0}
        word = draft.add(site(draft.new_name(), self.motif, 1.0), onward)
        for source in sources:
            draft.divert(source, END, word, _FIRST_SHARE)
        return draft.finished()


def find_anchor(trainer: Trainer, hmm: BlockHmm) -> Anchor | None:
    """The word that stands out most from its counts nearby, outside the sites of this model."""
    codes = _last_codes(trainer, hmm)
    words = sliding_window_view(codes, _WORD, axis=1)
    keys = np.where((words < OTHER).all(axis=2), words @ 4 ** np.arange(_WORD)[::-1], 4**_WORD)
    counts = np.array([np.bincount(column, minlength=4**_WORD + 1)[:-1] for column in keys.T])
    inside, around = (_window_sums(counts, size) for size in (_WOBBLE, _SURROUNDINGS))
    share = inside.sum(axis=1, keepdims=True) / np.maximum(around.sum(axis=1, keepdims=True), 1)
    # A record counts once, or one run of a base would pass for several sites.
    held = np.sort(sliding_window_view(np.pad(keys, ((0, 0), (2, 2)), "edge"), _WOBBLE, axis=1))
    held = np.where(np.diff(held, prepend=-1) > 0, held, 4**_WORD).swapaxes(0, 1)
    records = np.array([np.bincount(part.ravel(), minlength=4**_WORD + 1)[:-1] for part in held])
    margin = _FLANK + _WOBBLE // 2
    chances = bdtrc(records - 1, around, share)[margin : -margin - 1]
    at, key = np.unravel_index(chances.argmin(), chances.shape)
    if chances[at, key] * chances.size > _CHANCE:
        return None
    width = _WORD + 2 * _FLANK
    places = sliding_window_view(codes, width, axis=1)[:, at : at + _WOBBLE]
    seeds = keys[:, at + _FLANK : at + _FLANK + _WOBBLE] == key
    columns = _refined(places, seeds, np.array(trainer.background.composition))
    consensus = "".join(BASES[base] for base in columns.argmax(axis=1)[_FLANK:-_FLANK])
    (name,) = unique_names([consensus], taken=(motif.name for motif in trainer.motifs))
    matrix = Matrix.of("probabilities", columns)
    longest = REACH - int(at) - width
    motif = Motif(name, matrix, origin="discovered at a fixed distance from the records' ends")
    return Anchor(motif, max(longest - _WOBBLE + 1, min(longest, 2)), longest)


def _last_codes(trainer: Trainer, hmm: BlockHmm) -> Ints:
    """A row for each record. Likely sites, and what lies before a short record, are no bases."""
    codes, records = trainer.sequences.codes.astype(np.int64), trainer.sequences.records
    words, widths = trainer.words(hmm, 0.5), np.array([motif.width for motif in trainer.motifs])
    codes[ranges(words.start, widths[words.motif])] = OTHER
    points = records.ends[:, None] + np.arange(-REACH, 0)
    return np.where(points < records.starts[:, None], OTHER, codes.take(points, mode="clip"))


def _window_sums(counts: Ints, size: int) -> Ints:
    padded = np.pad(counts, ((size // 2, size // 2), (0, 0)))
    sums: Ints = sliding_window_view(padded, size, axis=0).sum(axis=2)
    return sums


def _refined(words: Ints, seeds: Flags, composition: Floats) -> Floats:
    """Expectation maximisation, in which at most one of a record's words is a site."""
    letters, shares = np.eye(OTHER + 1)[words][..., :OTHER], seeds.astype(float)
    for _ in range(_ROUNDS):
        columns: Floats = np.einsum("rw,rwcb->cb", shares, letters) + _PRIOR_SITES * composition
        columns /= columns.sum(axis=1, keepdims=True)
        odds = np.exp(np.einsum("rwcb,cb->rw", letters, np.log(columns / composition)))
        odds *= shares.mean(axis=0)
        shares = odds / (odds.sum(axis=1, keepdims=True) + max(1 - shares.sum(axis=1).mean(), 0))
    return columns
