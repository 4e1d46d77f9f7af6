"""Refits a module's matrices to the labels, where there are records enough to show a gain.

A module's score is linear in the letters under its best match. So a regression, with the given
matrices as its prior, can weigh the motifs against each other, mend cells and add flanks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats, Ints, running_starts
from crmlang.learn.crm.draft import Draft
from crmlang.learn.crm.layout import BEFORE, FAR, Places
from crmlang.learn.crm.places import Scan, affordable_p, cutoff_at, scan_records
from crmlang.learn.crm.regression import Regression, regress
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.trials import Trials
from crmlang.learn.dataset import Dataset
from crmlang.model.motif import Matrix, Motif, Pattern

_ROUNDS = 3  # new matrices pick new matches
_PRICE = 3.0  # nats of evidence
_FLANK = 4
_TRIM = 0.2  # a flank is kept out to the last column whose letters differ by this many nats
_LEAST_BITS = -10.0
# Standard deviations of the priors, in nats: of a cell (each is tried), of a motif's weight for
# each bit, and of a hit of one motif against one of another.
_CELL_SPREADS, _SCALE_SPREAD, _OFFSET_SPREAD = (0.03, 0.1, 0.3), 0.1, 0.5
_FOCUS = 30  # the best records are fitted, this many for each positive
_MOST_RECORDS, _MOST_COLUMNS = 10_000, 300
# Fixed spacing leaves few placings, so there a strong site can carry a far weaker one.
_SPACED_LOOSENING, _LOOSEST_P = 10, 0.1
_NARROW_RANGE = 6
_ONE_HOT = np.r_[np.eye(4), np.full((1, 4), 0.25)]


class Refit(NamedTuple):
    """`scan` is of the training records and the draft's motifs alone."""

    scan: Scan
    draft: Draft
    flattery: Floats  # by record: the bits that its own label added to its score


class _Frame(NamedTuple):
    """A motif between its flanks."""

    prior: Floats  # by column and letter: the given matrix in bits, and zeros in the flanks
    flank: int
    left: int  # columns before those of `motif`
    motif: Motif
    p: float  # its cut-off, in the one measure that still fits a new matrix


def refit(scan: Scan, trials: Trials, draft: Draft, data: Dataset, space: Settings) -> Refit | None:
    """None if the given matrices do as well."""
    used = draft.motifs
    sited = len({motif for site in draft.sites for motif in site.motifs})  # these come first
    loosest = space.p or min(_LOOSEST_P, affordable_p(data, len(used)))
    frames = [_frame(scan, draft, motif, loosest) for motif in used[:sited]]
    repressors = [scan.motif_of(draft, motif) for motif in used[sited:]]
    has_pattern = any(isinstance(frame.motif.profile, Pattern) for frame in frames)
    if has_pattern or sum(len(frame.prior) for frame in frames) > _MOST_COLUMNS:
        return None
    to_beat, draft = trials.gains([draft])[0], draft._replace(levels=()).renumbered(used)
    background = scan.background

    def scanned() -> tuple[Scan, Trials]:
        motifs = [evolve(f.motif, cutoff=cutoff_at(f.p, f.motif, background)) for f in frames]
        scan = scan_records(data, (*motifs, *repressors), background, loosest, tunable=False)
        return scan, Trials(scan.places, np.arange(len(data)), data.labels)

    scan, trials = scanned()
    draft = _with_exact_gaps(draft, trials)
    for _ in range(_ROUNDS):
        which, hits = _fitted_matches(trials, draft)
        labels = data.labels[which]
        if labels.all() or not labels.any():
            return None
        letters = [_letters(data, scan.places, which, hits, *each) for each in enumerate(frames)]
        features, typical = _features(letters, frames)
        fits = (regress(features, labels, _spreads(frames, cell)) for cell in _CELL_SPREADS)
        fit = max(fits, key=lambda fit: fit.evidence)
        plain = regress(features[:, :1], labels, np.ones(1))
        if fit.weights[0] <= 0 or fit.evidence - plain.evidence < _PRICE * space.penalty:
            return None
        frames = _refitted(frames, fit, typical, scan)
        scan, trials = scanned()
    flattery = np.zeros(len(data))
    flattery[which] = fit.flattery / fit.weights[0]
    return Refit(scan, draft, flattery) if trials.gains([draft])[0] > to_beat else None


def _frame(scan: Scan, draft: Draft, index: int, loosest: float) -> _Frame:
    """A motif at the end of a gap range gets no flanks, which would run into its partner."""
    motif, level = scan.motif_of(draft, index), draft.level(index)
    gaps = (rule for rule in draft.rules if rule.kind == BEFORE and rule.high < FAR)
    spaced = any(index in draft.sites[site].motifs for rule in gaps for site in rule[1:3])
    cutoff, flank = motif.cutoff, 0 if spaced else _FLANK
    p = cutoff.value if cutoff and cutoff.measure == "p" else scan.rates[index, level]
    if spaced and not level:
        p = max(min(p * _SPACED_LOOSENING, loosest), p)
    bits = np.maximum(motif.profile.weights(scan.background.composition), _LEAST_BITS)
    motif = evolve(motif, origin=f"refitted from {motif.origin}" if motif.origin else "refitted")
    return _Frame(np.pad(bits, ((flank, flank), (0, 0))), flank, flank, motif, float(f"{p:.1g}"))


def _with_exact_gaps(draft: Draft, trials: Trials) -> Draft:
    """A narrow range may only have made up for weak hits, which the looser cut-offs now admit."""
    for rule in draft.rules:
        if rule.kind == BEFORE and 0 < rule.high - rule.low <= _NARROW_RANGE:
            exact = (rule._replace(low=gap, high=gap) for gap in range(rule.low, rule.high + 1))
            drafts = [draft, *(draft.with_rules(other, without=[rule]) for other in exact)]
            draft = drafts[int(trials.gains(drafts).argmax())]
    return draft


def _fitted_matches(trials: Trials, draft: Draft) -> tuple[Ints, Ints]:
    """Records, and the hits of their best matches."""
    which, scores, hits, _ = trials.best_matches(draft, np.arange(len(trials.rows)))
    top = np.argsort(-scores, kind="stable")[: _FOCUS * trials.labels.sum()]
    top = top[:: len(top) // _MOST_RECORDS + 1]
    return which[top], hits[top]


def _letters(
    data: Dataset, places: Places, which: Ints, hits: Ints, motif: int, frame: _Frame
) -> Floats:
    """By record, column of the frame and letter: how often this motif's hits have it there."""
    row, place = np.nonzero(places.motif[hits] == motif)
    hit, records = hits[row, place, None], data.sequences.records[which[row]]
    minus, column = places.strand[hit] < 0, np.arange(len(frame.prior)) - frame.left
    at = records.tss[:, None] + places.start[hit]
    at = at + np.where(minus, places.width[motif] - 1 - column, column)
    inside = (records.starts[:, None] <= at) & (at < records.ends[:, None])
    codes = np.where(inside, data.sequences.codes[at * inside], 4)
    counts = np.zeros((len(which), *frame.prior.shape))
    np.add.at(counts, row, _ONE_HOT[np.where(codes > 3, 4, np.where(minus, 3 - codes, codes))])
    return counts


def _features(letters: Sequence[Floats], frames: Sequence[_Frame]) -> tuple[Floats, Floats]:
    """The summed score, then each motif's score, hits and cells; and each one's mean hit score."""
    scores = np.array([np.tensordot(x, f.prior) for x, f in zip(letters, frames, strict=True)]).T
    hits = np.array([counts[:, 0].sum(axis=1) for counts in letters]).T
    typical = scores.sum(axis=0) / np.maximum(hits.sum(axis=0), 1)
    cells = (counts.reshape(len(counts), -1) for counts in letters)
    return np.column_stack((scores.sum(axis=1), scores - hits * typical, hits, *cells)), typical


def _spreads(frames: Sequence[_Frame], cell: float) -> Floats:
    sizes = 1, len(frames), len(frames), sum(frame.prior.size for frame in frames)
    return np.repeat((1, _SCALE_SPREAD, _OFFSET_SPREAD, cell), sizes)


def _refitted(frames: list[_Frame], fit: Regression, typical: Floats, scan: Scan) -> list[_Frame]:
    """Dividing by the weight of the summed score turns nats back into the given matrices' bits."""
    slope, count = fit.weights[0], len(frames)
    scales, offsets, cells = np.split(fit.weights[1:], (count, 2 * count))
    scales = np.maximum(scales, -0.8 * slope)  # no motif is turned on its head
    firsts = running_starts(np.array([len(frame.prior) for frame in frames]))
    changes = np.split(cells.reshape(-1, 4), firsts[1:-1])
    refitted = []
    for index, frame in enumerate(frames):
        core = np.pad(np.ones(len(frame.prior) - 2 * frame.flank, bool), frame.flank)
        nats = frame.prior * (slope + scales[index]) + changes[index]
        nats[core] += (offsets[index] - scales[index] * typical[index]) / core.sum()
        nats[~core] -= (nats[~core] @ scan.background.composition)[:, None]
        kept = np.flatnonzero(core | (np.ptp(nats, axis=1) > _TRIM))
        bits = np.clip(nats[kept[0] : kept[-1] + 1] / slope, -99, 99).round(1) + 0.0
        matrix = Matrix.of("logodds", bits)
        refitted.append(
            frame._replace(left=int(kept[0]), motif=evolve(frame.motif, profile=matrix))
        )
    return refitted
