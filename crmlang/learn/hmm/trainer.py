"""Trains candidate models on one set of records, and says how fit they are."""

import math
import pickle
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np
from attrs import frozen

from crmlang.arrays import Floats, Ints
from crmlang.hmm.engine import Engine
from crmlang.hmm.layout import SINGLE
from crmlang.hmm.network import Network
from crmlang.hmm.sweeps import Candidates, Wanted
from crmlang.hmm.tracks import Alphabet
from crmlang.hmm.training import baum_welch, maximised, with_compositions
from crmlang.io.sequences import Sequences
from crmlang.learn.hmm.drafts import Draft
from crmlang.model.background import UNIFORM, Background
from crmlang.model.hmm import CHAIN_ORDER, BlockHmm
from crmlang.model.motif import Motif, Pattern

_STEP_ROWS = 256  # of a large model; it only sets the length of windows
_BATCH_BASES = 1 << 18  # threads take whole models, and each call holds the GIL for a moment
_EDGE_PRIOR, _OTHER_PRIOR = 0.02, 1.0  # pseudocounts
_SITE_PRIOR = 8.0  # of each motif
_PROBED_LENGTHS = 32
_SETTLED = 0.05  # nats


@frozen(eq=False)
class Trained:
    """`fitness` is the log-likelihood in nats, against equal bases, less the penalty."""

    hmm: BlockHmm
    fitness: float
    edge_uses: tuple[float, ...]

    def without_edges(self, least: float, keep_ends: bool = True) -> BlockHmm:
        """Without the edges that are used less often than this. With `keep_ends`, records that
        have no site keep a way through."""
        draft = Draft(self.hmm)
        vital = set(pairwise(draft.way_without_sites() if keep_ends else ()))
        for edge, uses in zip(self.hmm.edges, self.edge_uses, strict=True):
            onward, spare = draft.after[edge.source], (edge.source, edge.target) not in vital
            if uses < least and spare and edge.probability < max(onward.values()):
                del onward[edge.target]
        return draft.finished(self.hmm.name)


class Trainer:
    def __init__(
        self,
        sequences: Sequences,
        motifs: Sequence[Motif],
        background: Background,
        penalty: float,
        gains: Floats | None = None,
        guided: bool = False,
    ) -> None:
        """If `guided`, each motif has a few sites as a prior, and lengths earn no fitness."""
        self.sequences, self.motifs, self.background = sequences, tuple(motifs), background
        self.penalty, self._gains, self._guided = penalty, gains, guided

    def __reduce__(self) -> tuple[object, ...]:
        """A process that is sent many jobs lays out their records once."""
        given = self.sequences, self.motifs, self.background, self.penalty, self._gains
        return _received, (pickle.dumps((*given, self._guided)),)

    @cached_property
    def engine(self) -> Engine:
        alphabet = Alphabet(self.motifs, self.background.composition, CHAIN_ORDER)
        return Engine(self.sequences, alphabet, _STEP_ROWS, SINGLE, True, self._gains, _BATCH_BASES)

    @property
    def mean_length(self) -> float:
        return max(float(self.sequences.records.lengths.mean()), 2.0)

    @cached_property
    def _lengths(self) -> "_Lengths":
        return _Lengths(self.sequences.records.lengths, self.motifs)

    def network(self, hmm: BlockHmm) -> Network:
        return Network(hmm, self.motifs, CHAIN_ORDER)

    def train(self, hmm: BlockHmm, rounds: int) -> Trained:
        if not hmm.blocks:
            return Trained(hmm, -math.inf, (0.0,) * len(hmm.edges))
        network, best = self.network(hmm), -math.inf
        free = (network.initial > 0) & ~network.fixed
        prior = free * _OTHER_PRIOR
        prior[network.edges] = free[network.edges] * _EDGE_PRIOR
        if self._guided:
            prior[network.edges] += _site_prior(network)
        for state in islice(baum_welch(self.engine, network, prior), rounds):
            if not state.objective > best + _SETTLED:
                break
            best = state.objective
        bits, uses, _ = state.outcome
        if not np.isfinite(uses).all():
            return Trained(hmm, -math.inf, (0.0,) * len(hmm.edges))
        # A number that is hardly ever used will be pruned, so it costs only in part.
        live = np.minimum(uses, 1) * free
        numbers = np.maximum(np.bincount(network.family, live) - 1, 0).sum()
        fitness = bits.sum() * math.log(2) - self.penalty * (numbers + len(hmm.blocks))
        if self._guided:
            fitness -= self._lengths.log_likelihood(network, state.values)
        values = maximised(network, state.values, uses + prior)  # the last counts are not wasted
        trained = network.with_values(with_compositions(network, values, uses))
        return Trained(trained, float(fitness), tuple(uses[network.edges].tolist()))

    def words(self, hmm: BlockHmm, floor: float) -> Candidates:
        network = self.network(hmm)
        return self.engine.run(network, network.initial, Wanted(floor=floor)).sites


@lru_cache(maxsize=2)
def _received(arguments: bytes) -> Trainer:
    return Trainer(*pickle.loads(arguments))


def _site_prior(network: Network) -> Floats:
    """Shared among the edges into each motif as the traffic on them is, so dead edges get none."""
    plain, size = len(network.wiring.emitter), len(network.blocks) + 2  # with start and end
    moves, chances = np.zeros((size, size)), network.initial[network.edges]
    moves[network.targets, network.sources] = chances
    visits = np.linalg.solve(np.eye(size) - (1 - 1e-9) * moves, np.eye(size)[-2])
    motif = np.r_[np.zeros(plain, int), network.wiring.motif + 1, 0][network.targets]
    shares: Floats = np.maximum(visits[network.sources] * chances, 0) * (chances > 0) + 1e-300
    return np.where(motif > 0, _SITE_PRIOR * shares / np.bincount(motif, shares)[motif], 0)


class _Lengths:
    """How likely a model makes the lengths of the records. They were chosen by whoever cut the
    records, and a search would otherwise spend its blocks on predicting them."""

    def __init__(self, lengths: Ints, motifs: Sequence[Motif]) -> None:
        self._lengths = lengths
        self._probed = np.unique(
            np.quantile(lengths, np.linspace(0, 1, _PROBED_LENGTHS)).astype(int)
        )
        blanks = Sequences.of([""] * len(self._probed), [b"A" * length for length in self._probed])
        anything = tuple(Motif(motif.name, Pattern("N" * motif.width)) for motif in motifs)
        alphabet = Alphabet(anything, UNIFORM.composition, CHAIN_ORDER)
        self._engine = Engine(blanks, alphabet, _STEP_ROWS, SINGLE, keep=True)

    def log_likelihood(self, network: Network, values: Floats) -> float:
        neutral = values.copy()
        neutral[min(network.first_cell, default=len(values)) :] = 0.25
        bits = np.maximum(self._engine.run(network, neutral).bits, -1000)
        return float(np.interp(self._lengths, self._probed, bits).sum() * math.log(2))
