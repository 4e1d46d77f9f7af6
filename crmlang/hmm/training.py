"""Baum-Welch training."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Floats
from crmlang.hmm.engine import Engine, Outcome
from crmlang.hmm.network import Network
from crmlang.hmm.sweeps import Wanted
from crmlang.workers import ALONE, Workers


class Round(NamedTuple):
    """Probabilities, and what they gave. `objective` is in nats, and never falls."""

    values: Floats
    outcome: Outcome
    objective: float


def maximised(network: Network, values: Floats, counts: Floats) -> Floats:
    """Each family's free probabilities share what its fixed ones leave, as their counts do."""
    family, fixed = network.family, network.fixed
    total = np.bincount(family, np.where(fixed, 0, counts))[family]
    left = np.bincount(family, np.where(fixed, 0, values))[family]
    moves = ~fixed & (total > 0)
    return np.where(moves, left * counts / np.where(moves, total, 1), values)


def baum_welch(
    engine: Engine, network: Network, prior: Floats, workers: Workers = ALONE
) -> Iterator[Round]:
    """Endless rounds from the network's own probabilities. `prior` holds pseudocounts.

    Records that the model cannot produce are left out.
    """
    values, counted = network.initial, prior > 0
    while True:
        outcome = engine.run(network, values, Wanted(uses=True), workers)
        likelihood = outcome.bits[np.isfinite(outcome.bits)].sum() * math.log(2)
        yield Round(values, outcome, float(likelihood + prior[counted] @ np.log(values[counted])))
        values = maximised(network, values, outcome.uses + prior)


def with_compositions(network: Network, values: Floats, uses: Floats) -> Floats:
    """Sets the plain shares of each Markov chain to the composition of all that it emitted.

    They serve only a record's first bases, so training alone would leave them saying little.
    """
    counts = np.zeros(len(values))
    for emission, first in zip(network.emissions, network.first_cell, strict=True):
        if order := emission.chain.order:
            rows = uses[first : first + 4 * (4 ** (order + 1) - 1) // 3].reshape(-1, 4)
            counts[first : first + 4] = rows.sum(axis=0) + values[first : first + 4]
    return maximised(network, values, counts)
