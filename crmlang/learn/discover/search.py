"""Finds one motif after another."""

import math

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Floats
from crmlang.learn.dataset import Dataset
from crmlang.learn.discover.field import Field
from crmlang.learn.discover.refining import Draft, Refiner
from crmlang.learn.discover.similarity import Library, Likeness, nearest_in_jaspar
from crmlang.learn.discover.words import Words
from crmlang.learn.folds import kin_groups
from crmlang.learn.markov import train_background
from crmlang.learn.rounding import rounded_matrix
from crmlang.model.background import BASES, Background
from crmlang.model.motif import IUPAC, Matrix, Motif
from crmlang.model.naming import unique_names
from crmlang.progress import Progress
from crmlang.syntax.nodes import Cutoff
from crmlang.workers import Workers

REDUNDANT = 0.85  # the similarity from which two motifs are merged

_RECOUNTS = 2
_CODES = {bases: code for code, bases in IUPAC.items()}


@frozen
class Found:
    """A motif, and its nearest JASPAR matrix. `sites` is how many its numbers come from."""

    motif: Motif
    sites: float
    jaspar_id: str
    jaspar_name: str
    similarity: float


def candidate_motifs(data: Dataset, count: int, threads: int = 1) -> list[Motif]:
    """Motifs for a learner, which has its own background, cut-offs and test."""
    field = Field(data, kin_groups(data), train_background(data.sequences))
    with Workers(threads) as workers:
        drafts = search(field, count, workers)
    return [evolve(one.motif, cutoff=None) for one in labelled(drafts, field.background)]


def search(
    field: Field, count: int, workers: Workers, progress: Progress | None = None
) -> list[Draft]:
    """At most `count` motifs, in the order found."""
    words, refiner = Words(field), Refiner(field, workers)
    drafts: list[Draft] = []
    for _ in range(2 * count):  # some rounds end in a merger
        if progress:
            progress("finding motifs", len(drafts), count)
        if len(drafts) == count or not (draft := refiner.best_from(words.seeds())):
            break
        field.erase(motif_of(draft, field.background))
        shares = [one.probabilities(refiner.composition) for one in (*drafts, draft)]
        like = Library(shares[:-1]).nearest(shares[-1]) if drafts else None
        if like and like.similarity >= REDUNDANT:
            earlier = drafts[like.which]
            seeds = earlier.counts, _pooled(earlier.counts, draft.counts, like)
            merged = Refiner(field.unerased(), workers).best_from(seeds, _RECOUNTS)
            drafts[like.which] = merged or earlier
        else:
            drafts.append(draft)
    return drafts


def recounted(drafts: list[Draft], field: Field, workers: Workers) -> list[Draft]:
    """The motifs with the numbers and cut-offs of other records."""
    refiner, renewed = Refiner(field, workers), []
    for draft in drafts:
        renewed.append(refiner.best_from([draft.counts], _RECOUNTS) or draft)
        field.erase(motif_of(renewed[-1], field.background))
    return renewed


def consensus(probabilities: Floats) -> str:
    """IUPAC letters for each column's bases that are half as likely as its best, or more."""
    likely = 2 * probabilities >= probabilities.max(axis=1, keepdims=True)
    sets = ("".join(np.array(list(BASES))[row]) for row in likely)
    return "".join(_CODES[bases] if len(bases) < 3 else "N" for bases in sets)


def _pooled(earlier: Floats, later: Floats, like: Likeness) -> Floats:
    """The earlier motif's columns, with the counts of both."""
    counts, added = earlier.copy(), later[::-1, ::-1] if like.reverse else later
    first, last = max(like.offset, 0), min(like.offset + len(added), len(counts))
    counts[first:last] += added[first - like.offset : last - like.offset]
    return counts


def motif_of(draft: Draft, background: Background) -> Motif:
    shares = draft.probabilities(np.array(background.composition))
    motif = Motif("", rounded_matrix(Matrix.of("probabilities", shares)))
    # A little lower, as the search's scores are coarser than those of a scan.
    bits = min(draft.cutoff - 0.05, motif.best_score(background))
    return evolve(motif, cutoff=Cutoff("score", math.floor(10 * bits) / 10))


def labelled(drafts: list[Draft], background: Background, taxon: str | None = None) -> list[Found]:
    """Each motif is named by its consensus, and reads the same way as its JASPAR matrix."""
    found: list[Found] = []
    composition = np.array(background.composition)
    for draft in drafts:
        entry, like = nearest_in_jaspar(draft.probabilities(composition), taxon)
        draft = evolve(draft, counts=draft.counts[::-1, ::-1]) if like.reverse else draft
        name = consensus(draft.probabilities(composition)).strip("N") or "motif"
        name = unique_names([name], taken=(one.motif.name for one in found))[0]
        origin = f"nearest in JASPAR: {entry.id} {entry.name} ({like.similarity:.2f})"
        motif = evolve(motif_of(draft, background), name=name, origin=origin)
        sites = float(draft.counts.sum(axis=1).max())
        found.append(Found(motif, sites, entry.id, entry.name, like.similarity))
    return found
