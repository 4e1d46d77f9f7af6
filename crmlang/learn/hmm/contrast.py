"""Trains an ensemble to tell positives from negatives.

The mean log-odds, scaled and shifted, is the logit of a logistic regression. A model's expected
uses are the slopes of its likelihood, so the forward and backward passes give the gradient. A
Gaussian prior on each log-probability holds it near its value from Baum-Welch.

Composition is apart. A chain counts every base as fresh evidence, which would drown the sites. So
the null model's emission starts as the members', and leans towards the negatives' by a free amount.
"""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from crmlang.arrays import Floats
from crmlang.hmm.engine import Outcome
from crmlang.hmm.sweeps import Candidates, Wanted
from crmlang.hmm.tracks import chain_bits
from crmlang.learn.hmm.drafts import with_motifs
from crmlang.learn.hmm.matrices import columns_of, letter_counts, with_columns
from crmlang.learn.hmm.trainer import Trainer
from crmlang.learn.markov import train_background
from crmlang.model.hmm import BlockHmm
from crmlang.model.motif import Matrix, Motif
from crmlang.workers import Workers

# Standard deviations of the priors on log-probabilities. That of emissions is for a whole record.
_STRUCTURE, _EMISSION, _COLUMN = 1.5, 0.3, 0.3
_SLOPE, _STEEPNESS = 0.7, 0.2  # of the logit in the log-odds, and the deviation of its logarithm
_EVALUATIONS = 30
_FLOOR = 0.001


class Contrast:
    """All probabilities lie in one vector: each member's, the null model's, then the motifs'."""

    def __init__(
        self, classes: tuple[Trainer, Trainer], hmms: Sequence[BlockHmm], workers: Workers
    ) -> None:
        """`classes` hold the positives and the negatives. The last of `hmms` is the null model."""
        self._classes, self._workers, self._motifs = classes, workers, classes[0].motifs
        self._networks = [classes[0].network(hmm) for hmm in hmms]
        self._shares = [1 / (len(hmms) - 1)] * (len(hmms) - 1) + [-1.0]
        parts = []
        for network in self._networks:
            spread = np.where(
                np.arange(len(network.initial)) < network.first_cell[0],
                _STRUCTURE,
                _EMISSION / math.sqrt(classes[0].mean_length),
            )
            parts.append((network.initial, network.family, spread * ~network.fixed))
        for motif in self._motifs:
            cells = columns_of(motif, classes[0].background.composition).ravel()
            spread = np.full(len(cells), _COLUMN * isinstance(motif.profile, Matrix))
            parts.append((cells, np.arange(len(cells)) // 4, spread))
        values, families, spreads = zip(*parts, strict=True)
        firsts = np.cumsum([0, *(family.max() + 1 for family in families)])
        self._family = np.concatenate(
            [f + first for f, first in zip(families, firsts, strict=False)]
        )
        self._initial, self._spread = np.concatenate(values), np.concatenate(spreads)
        self._cuts = np.cumsum([len(part) for part in values])[:-1]

    def _composition_lean(self) -> Floats:
        """The change to the null model's emission that makes it as unlike the members' as the
        negatives are unlike the positives, scaled to move log-odds by about one nat."""
        null, records = self._networks[-1], [side.sequences for side in self._classes]
        chains = [train_background(side, null.emissions[0].chain.order) for side in records]
        odds = np.concatenate([np.diff(chain_bits(side, chains), axis=0)[0] for side in records])
        change = np.log(np.divide(chains[1].rows, chains[0].rows)).ravel()
        lean, stop = np.zeros(len(self._initial)), self._cuts[len(self._networks) - 1]
        lean[stop - len(change) : stop] = change / max(odds.std() * math.log(2), 1)
        return lean

    def trained(self) -> list[BlockHmm]:
        lean = self._composition_lean()
        values = self._values(lean)
        trainers = self._trainers(values)
        scores = self._scores(trainers, values)
        if not np.isfinite(np.concatenate(scores)).all():
            return self._models(values)
        centre, counts = np.concatenate(scores).mean(), [len(part) for part in scores]
        weights = [math.sqrt(math.prod(counts)) / count for count in counts]
        ones = [np.full(count, weight) for count, weight in zip(counts, weights, strict=True)]
        # Steps are scaled by a guess at the curvature, as emissions are used far more than edges.
        uses = np.abs(self._slopes(trainers, values, ones)).sum(axis=0)
        steps = 1 / np.sqrt(1 + 0.1 * uses * self._spread**2)
        free_step = 2 / math.sqrt(sum(counts))

        def values_at(point: Floats) -> Floats:
            """A point holds the logit's steepness and shift, the lean, then each move."""
            return self._values(
                point[3:] * steps * self._spread + (1 + point[2] * free_step) * lean
            )

        def objective(point: Floats) -> tuple[float, Floats]:
            moves, (steepness, shift) = point[3:] * steps, point[:2] * free_step
            values, slope = values_at(point), _SLOPE * math.exp(steepness)
            trainers = self._trainers(values)
            margins = [slope * (part - centre) for part in self._scores(trainers, values)]
            logits = [sign * (part + shift) for sign, part in zip((1, -1), margins, strict=True)]
            loss = sum(
                w * np.logaddexp(0, -part).sum() for w, part in zip(weights, logits, strict=True)
            )
            errors = [weight * expit(-part) for weight, part in zip(weights, logits, strict=True)]
            gained, lost = self._slopes(trainers, values, errors)
            raw = slope * (lost - gained)
            raw -= values * np.bincount(self._family, raw)[self._family]
            free = (
                errors[1] @ margins[1] - errors[0] @ margins[0] + steepness / _STEEPNESS**2,
                errors[1].sum() - errors[0].sum(),
                raw @ lean,
            )
            gradient = np.r_[np.multiply(free, free_step), (raw * self._spread + moves) * steps]
            prior = (moves @ moves + (steepness / _STEEPNESS) ** 2) / 2
            return float(loss + prior), np.nan_to_num(gradient)

        options = {"maxfun": _EVALUATIONS, "maxiter": _EVALUATIONS, "ftol": 1e-5}
        found = minimize(
            objective, np.zeros(len(steps) + 3), jac=True, method="L-BFGS-B", options=options
        )
        return self._models(values_at(found.x))

    def _values(self, changes: Floats) -> Floats:
        """After these changes to their logarithms."""
        raw = self._initial * np.exp(np.clip(changes, -8, 8))
        before, after = (
            np.bincount(self._family, part)[self._family] for part in (self._initial, raw)
        )
        values: Floats = raw * np.divide(before, after, out=np.ones(len(raw)), where=after > 0)
        return values

    def _moved_motifs(self, values: Floats) -> list[Motif]:
        parts = np.split(values, self._cuts)[len(self._networks) :]
        return [
            with_columns(m, cells.reshape(-1, 4))
            for m, cells in zip(self._motifs, parts, strict=True)
        ]

    def _models(self, values: Floats) -> list[BlockHmm]:
        motifs, parts = self._moved_motifs(values), np.split(values, self._cuts)
        hmms = (
            network.with_values(part) for network, part in zip(self._networks, parts, strict=False)
        )
        return [with_motifs(hmm, motifs) for hmm in hmms]

    def _trainers(self, values: Floats) -> list[Trainer]:
        motifs = self._moved_motifs(values)
        return [Trainer(side.sequences, motifs, side.background, 0) for side in self._classes]

    def _run(
        self, trainers: list[Trainer], values: Floats, wanted: list[Wanted]
    ) -> list[list[Outcome]]:
        """By class and model."""
        parts, count = np.split(values, self._cuts), len(self._networks)

        def run(job: tuple[int, int]) -> Outcome:
            side, model = job
            return trainers[side].engine.run(self._networks[model], parts[model], wanted[side])

        outcomes = list(self._workers.map(run, product(range(2), range(count))))
        return [outcomes[:count], outcomes[count:]]

    def _scores(self, trainers: list[Trainer], values: Floats) -> list[Floats]:
        """Each class's log-odds, in nats."""
        sides = self._run(trainers, values, [Wanted()] * 2)
        with np.errstate(invalid="ignore"):
            return [np.dot(self._shares, [e.bits for e in side]) * math.log(2) for side in sides]

    def _slopes(self, trainers: list[Trainer], values: Floats, weights: list[Floats]) -> Floats:
        """By class: the slope of the weighted sum of log-odds in each log-probability."""
        wanted = [Wanted(uses=True, floor=_FLOOR, weights=part) for part in weights]
        slopes = []
        for trainer, side in zip(trainers, self._run(trainers, values, wanted), strict=True):
            uses = [share * each.uses for share, each in zip(self._shares, side, strict=True)]
            words = Candidates.joined(
                [
                    each.sites._replace(
                        plus=share * each.sites.plus, minus=share * each.sites.minus
                    )
                    for share, each in zip(self._shares, side, strict=True)
                ]
            )
            letters = letter_counts(trainer.sequences, words, self._motifs)
            slopes.append(np.concatenate([*uses, *(part.ravel() for part in letters)]))
        return np.array(slopes)
