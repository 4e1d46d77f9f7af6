"""Finds one motif after another."""

import math

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Floats, Ints
from crmlang.learn.dataset import Dataset
from crmlang.learn.discover.field import Field
from crmlang.learn.discover.refining import Draft, Refiner
from crmlang.learn.discover.similarity import Library, Likeness, nearest_in_jaspar
from crmlang.learn.discover.words import Words
from crmlang.learn.evaluation import Progress
from crmlang.learn.folds import kin_groups
from crmlang.learn.markov import train_background
from crmlang.learn.naming import unique_names
from crmlang.learn.rounding import rounded_matrix
from crmlang.model.background import BASES, Background
from crmlang.model.motif import IUPAC, Matrix, Motif
from crmlang.syntax.nodes import Cutoff
from crmlang.workers import Workers

REDUNDANT = 0.85  # the similarity from which two motifs are merged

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
    with Workers(threads) as workers:
        _, found = search(data, kin_groups(data), count, workers)
    return [evolve(one.motif, cutoff=None) for one in found]


def search(
    data: Dataset,
    groups: Ints,
    count: int,
    workers: Workers,
    taxon: str | None = None,
    progress: Progress | None = None,
) -> tuple[Background, list[Found]]:
    """At most `count` motifs in the order found, and the background that their cut-offs are for."""
    background = train_background(data.sequences)
    field = Field(data, groups, background)
    words, refiner = Words(field), Refiner(field, workers)
    drafts: list[Draft] = []
    for _ in range(2 * count):  # some rounds end in a merger
        if progress:
            progress("finding motifs", len(drafts), count)
        if len(drafts) == count or not (draft := refiner.best_from(words.seeds())):
            break
        field.erase(_motif(draft, background))
        shares = [one.probabilities(refiner.composition) for one in (*drafts, draft)]
        like = Library(shares[:-1]).nearest(shares[-1]) if drafts else None
        if like and like.similarity >= REDUNDANT:
            merged = _merged(drafts[like.which], draft, like)
            unerased = Refiner(Field(data, groups, background), workers)
            rivals = (one for one, _ in unerased.judged([drafts[like.which], merged]))
            drafts[like.which] = max(rivals, key=lambda one: one.evidence)
        else:
            drafts.append(draft)
    return background, _labelled(drafts, background, taxon)


def consensus(probabilities: Floats) -> str:
    """IUPAC letters for the bases of each column that are at least half as likely as the best."""
    likely = 2 * probabilities >= probabilities.max(axis=1, keepdims=True)
    sets = ("".join(np.array(list(BASES))[row]) for row in likely)
    return "".join(_CODES[bases] if len(bases) < 3 else "N" for bases in sets)


def _merged(earlier: Draft, later: Draft, like: Likeness) -> Draft:
    """The earlier motif's columns, with the counts of both."""
    counts, added = (
        earlier.counts.copy(),
        later.counts[::-1, ::-1] if like.reverse else later.counts,
    )
    first, last = max(like.offset, 0), min(like.offset + len(added), len(counts))
    counts[first:last] += added[first - like.offset : last - like.offset]
    return Draft(counts, earlier.sites)


def _motif(draft: Draft, background: Background) -> Motif:
    shares = draft.probabilities(np.array(background.composition))
    motif = Motif("", rounded_matrix(Matrix("probabilities", tuple(map(tuple, shares.tolist())))))
    # A little lower, as the search's scores are coarser than those of a scan.
    bits = min(draft.cutoff - 0.05, motif.best_score(background))
    return evolve(motif, cutoff=Cutoff("score", math.floor(10 * bits) / 10))


def _labelled(drafts: list[Draft], background: Background, taxon: str | None) -> list[Found]:
    """Each motif is named by its consensus, and reads the same way as its JASPAR matrix."""
    found: list[Found] = []
    composition = np.array(background.composition)
    for draft in drafts:
        entry, like = nearest_in_jaspar(draft.probabilities(composition), taxon)
        draft = evolve(draft, counts=draft.counts[::-1, ::-1]) if like.reverse else draft
        name = consensus(draft.probabilities(composition))
        name = unique_names([name], taken=(one.motif.name for one in found))[0]
        origin = f"nearest in JASPAR: {entry.id} {entry.name} ({like.similarity:.2f})"
        motif = evolve(_motif(draft, background), name=name, origin=origin)
        sites = float(draft.counts.sum(axis=1).max())
        found.append(Found(motif, sites, entry.id, entry.name, like.similarity))
    return found
