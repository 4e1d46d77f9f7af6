"""Trains the numbers of a spec's hmms."""

import math
from itertools import islice

import numpy as np
from attrs import frozen

from crmlang.arrays import Flags
from crmlang.diagnostics import error, remarks
from crmlang.hmm.engine import Engine
from crmlang.hmm.labels import label_gains
from crmlang.hmm.network import Network
from crmlang.hmm.tracks import Alphabet, chain_bits
from crmlang.hmm.training import baum_welch, with_compositions
from crmlang.io.sequences import Sequences
from crmlang.model.background import UNIFORM
from crmlang.model.spec import ResolvedSpec
from crmlang.model.writing import with_numbers
from crmlang.progress import Progress
from crmlang.syntax import nodes
from crmlang.wording import listed
from crmlang.workers import Workers


@frozen
class Training:
    """`docs/hmm.md` describes the options of the same names."""

    rounds: int
    tolerance: float
    prior: float
    labels: int | None = None

    def __attrs_post_init__(self) -> None:
        if self.rounds < 1 or not 0 <= self.tolerance < math.inf or (self.labels or 0) < 0:
            raise error("bad-option", "rounds start at 1; the tolerance and the distance at 0")
        if not 0 < self.prior < math.inf:
            raise error("bad-option", "the prior must be above 0, or unvisited blocks have none")


def fit_hmm(
    spec: ResolvedSpec,
    model: nodes.Hmm,
    sequences: Sequences,
    how: Training,
    workers: Workers,
    progress: Progress,
) -> tuple[nodes.Hmm, list[float]]:
    """The model with new numbers, and the objective before the first round and after each."""
    if not len(sequences) or sequences.codes.min() > 3:
        raise error("no-dna", "the records hold no A, C, G or T to train on")
    hmm, motifs = spec.hmm(model.name), spec.motifs_of(model)
    network = Network(hmm, motifs, hmm.order)
    alphabet = Alphabet(motifs, spec.background.composition, hmm.order)
    gains = (
        None if how.labels is None else label_gains(sequences, motifs, spec.background, how.labels)
    )
    engine = Engine(sequences, alphabet, network.step_rows, keep=True, gains=gains)
    (uniform,), history = chain_bits(sequences, [UNIFORM]) * math.log(2), list[float]()
    rounds = baum_welch(engine, network, how.prior * network.initial, workers)
    for done, state in enumerate(islice(rounds, how.rounds + 1)):
        possible = np.isfinite(state.outcome.bits)
        if not done:
            _check_possible(model.name, sequences, possible)
        history.append(state.objective + float(uniform[possible].sum()))
        progress(f"{model.name}: {history[-1]:,.2f}", done, how.rounds)
        if done and how.tolerance and history[-1] - history[-2] < how.tolerance:
            break
    values = with_compositions(network, state.values, state.outcome.uses)
    return with_numbers(model, network.with_values(values)), history


def _check_possible(name: str, sequences: Sequences, possible: Flags) -> None:
    if not possible.any():
        hint = "a loop block lets a model take records of any length"
        raise error("impossible", f"'{name}' can produce none of the records", hint=hint)
    if not possible.all():
        names = sequences.records[np.flatnonzero(~possible)].names
        remarks.warning(f"'{name}' cannot produce {listed(names)}, which training leaves out")
