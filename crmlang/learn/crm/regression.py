"""Logistic regression with a normal prior on each weight."""

import math
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats

_MOST_STEPS = 25
_INTERCEPT_SPREAD = 10.0


class Regression(NamedTuple):
    weights: Floats
    chances: Floats  # by record: that it is a positive
    evidence: float  # the log of the labels' chance over all weights, by Laplace's approximation
    flattery: Floats  # by record: how far its own label moved its log-odds


def regress(features: Floats, labels: Flags, spreads: Floats) -> Regression:
    """`spreads` are the priors' standard deviations, one for each column of `features`."""
    x = np.c_[(features - features.mean(axis=0)) * spreads, np.full(len(labels), _INTERCEPT_SPREAD)]
    weights = np.zeros(x.shape[1])
    weights[-1] = math.log((labels.sum() + 0.5) / ((~labels).sum() + 0.5)) / _INTERCEPT_SPREAD
    for _ in range(_MOST_STEPS):
        chances = 0.5 + 0.5 * np.tanh(x @ weights / 2)
        variances = chances * (1 - chances)
        curvature = (x.T * variances) @ x + np.eye(len(weights))
        step = np.linalg.solve(curvature, x.T @ (labels - chances) - weights)
        reach = math.sqrt(np.mean((x @ step) ** 2))
        weights += step / max(reach, 1)  # with rare positives, a whole step overshoots
        if reach < 0.01:
            break
    odds = x @ weights
    fit = (labels * odds - np.logaddexp(0, odds)).sum()
    cost = (weights @ weights + np.linalg.slogdet(curvature)[1]) / 2
    leverage = (x * (x @ np.linalg.inv(curvature))).sum(axis=1)
    flattery = (labels - chances) * leverage / (1 - leverage * variances)
    return Regression(weights[:-1] * spreads, chances, float(fit - cost), flattery)
