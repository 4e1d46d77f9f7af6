"""Trains an ensemble to tell positives from negatives.

The mean log-odds, scaled and shifted, is the logit of a logistic regression. A model's expected
uses are the slopes of its likelihood, so the forward and backward passes give the gradient. A
Gaussian prior on each log-probability holds it near its value from Baum-Welch.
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
from crmlang.learn.hmm.drafts import with_motifs
from crmlang.learn.hmm.matrices import columns_of, letter_counts, with_columns
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.hmm import BlockHmm
from crmlang.model.motif import Matrix, Motif
from crmlang.workers import Workers

# Standard deviations of the priors.
STRUCTURE, EMISSION, COLUMN = 0.5, 0.05, 0.2
EVALUATIONS = 30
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
                np.arange(len(network.initial)) < network.first_cell[0], STRUCTURE, EMISSION
            )
            parts.append((network.initial, network.family, spread * ~network.fixed))
        for motif in self._motifs:
            cells = columns_of(motif, classes[0].background.composition).ravel()
            spread = np.full(len(cells), COLUMN * isinstance(motif.profile, Matrix))
            parts.append((cells, np.arange(len(cells)) // 4, spread))
        values, families, spreads = zip(*parts, strict=True)
        firsts = np.cumsum([0, *(family.max() + 1 for family in families)])
        self._family = np.concatenate(
            [f + first for f, first in zip(families, firsts, strict=False)]
        )
        self._initial, self._spread = np.concatenate(values), np.concatenate(spreads)
        self._cuts = np.cumsum([len(part) for part in values])[:-1]

    def trained(self) -> tuple[list[BlockHmm], list[Motif]]:
        trainers = self._trainers(self._initial)
        scores = self._scores(trainers, self._initial)
        if not np.isfinite(np.concatenate(scores)).all():
            return self._models(self._initial)
        centre, size = np.concatenate(scores).mean(), np.concatenate(scores).std() + 1e-6
        counts = [len(part) for part in scores]
        weights = [math.sqrt(math.prod(counts)) / count for count in counts]
        ones = [np.full(count, weight) for count, weight in zip(counts, weights, strict=True)]
        # Steps are scaled by a guess at the curvature, as emissions are used far more than edges.
        uses = np.abs(self._slopes(trainers, self._initial, ones)).sum(axis=0)
        steps = 1 / np.sqrt(1 + 0.1 * uses * (self._spread / size) ** 2)
        line_step = 2 / math.sqrt(sum(counts))

        def objective(point: Floats) -> tuple[float, Floats]:
            moves, (steepness, shift) = point[2:] * steps, point[:2] * line_step
            values, slope = self._values(moves), math.exp(steepness) / size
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
            line = (
                errors[1] @ margins[1] - errors[0] @ margins[0],
                errors[1].sum() - errors[0].sum(),
            )
            gradient = np.r_[np.multiply(line, line_step), (raw * self._spread + moves) * steps]
            return float(loss + moves @ moves / 2), np.nan_to_num(gradient)

        options = {"maxfun": EVALUATIONS, "maxiter": EVALUATIONS, "ftol": 1e-5}
        found = minimize(
            objective, np.zeros(len(steps) + 2), jac=True, method="L-BFGS-B", options=options
        )
        return self._models(self._values(found.x[2:] * steps))

    def _values(self, moves: Floats) -> Floats:
        raw = self._initial * np.exp(np.clip(moves * self._spread, -8, 8))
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

    def _models(self, values: Floats) -> tuple[list[BlockHmm], list[Motif]]:
        motifs, parts = self._moved_motifs(values), np.split(values, self._cuts)
        hmms = (
            network.with_values(part) for network, part in zip(self._networks, parts, strict=False)
        )
        return [with_motifs(hmm, motifs) for hmm in hmms], motifs

    def _trainers(self, values: Floats) -> list[Trainer]:
        motifs = self._moved_motifs(values)
        return list(
            self._workers.map(
                lambda t: Trainer(t.sequences, motifs, t.background, 0), self._classes
            )
        )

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
        return [np.dot(self._shares, [each.bits for each in side]) * math.log(2) for side in sides]

    def _slopes(self, trainers: list[Trainer], values: Floats, weights: list[Floats]) -> Floats:
        """By class: the slope of the weighted sum of log-odds in each log-probability."""
        wanted = [Wanted(uses=True, floor=_FLOOR, weights=part) for part in weights]
        slopes = []
        for trainer, side in zip(trainers, self._run(trainers, values, wanted), strict=True):
            uses = [share * each.uses for share, each in zip(self._shares, side, strict=True)]
            words = Candidates.joined([each.sites for each in side])
            letters = letter_counts(trainer.sequences, words, self._motifs)
            slopes.append(
                np.concatenate([*uses, *(self._shares[0] * part.ravel() for part in letters)])
            )
        return np.array(slopes)
