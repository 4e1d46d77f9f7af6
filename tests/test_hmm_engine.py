"""Listing every parse checks the plain recursions, which check the kernels."""

import math
import random
from collections import Counter

import numpy as np
import pytest

import crmlang
from crmlang.hmm import engine as engines
from crmlang.hmm import sweeps
from crmlang.hmm.engine import Engine
from crmlang.hmm.flat import FlatHmm
from crmlang.hmm.layout import BEST, DOUBLE, LOGS, SINGLE
from crmlang.hmm.network import Network
from crmlang.hmm.sweeps import Wanted
from crmlang.hmm.tracks import Alphabet
from crmlang.io.sequences import Sequences
from tests.naive_hmm import Plain, enumerated, log_add, random_spec


def random_records(seed, lengths):
    rng = random.Random(seed)
    return ["".join(rng.choices("ACGTN", [6, 6, 6, 6, 1], k=length)) for length in lengths]


def plain(spec, dna, add=log_add):
    return Plain(FlatHmm.of(spec.hmm("h"), spec.background.composition), dna, add)


def prepared(spec, records, arithmetic=DOUBLE):
    network = Network(spec.hmm("h"), spec.motifs, 2)
    sequences = Sequences.of([""] * len(records), [dna.encode() for dna in records])
    alphabet = Alphabet(spec.motifs, spec.background.composition, 2)
    return Engine(sequences, alphabet, network.step_rows, arithmetic), network


def run(spec, records, arithmetic=DOUBLE):
    """Each record's log-likelihood and sites, and the uses."""
    engine, network = prepared(spec, records, arithmetic)
    outcome = engine.run(network, network.initial, Wanted(uses=arithmetic != BEST, floor=1e-12))
    bases = np.array([len(dna) - dna.count("N") for dna in records])
    sites, starts = [Counter() for _ in records], engine.sequences.records.starts
    for start, motif, *shares in zip(*outcome.sites, strict=True):
        record = np.searchsorted(starts, start, "right") - 1
        for strand, share in zip("+-", shares, strict=True):
            sites[record][spec.motifs[motif].name, start - starts[record], strand] += share
    return (outcome.bits - 2 * bases) * math.log(2), sites, outcome.uses


def assert_close(found, expected, tolerance):
    for key in {*found, *expected}:
        assert found[key] == pytest.approx(expected[key], abs=tolerance), key


@pytest.fixture(params=[8192, 21], ids=["whole", "cut"])
def window(request, monkeypatch):
    monkeypatch.setattr(engines, "WINDOW", request.param)
    monkeypatch.setattr(sweeps, "_WHOLE_ROWS", 400)
    monkeypatch.setattr(sweeps, "_STAGE_ROWS", 300)


@pytest.mark.parametrize("seed", range(30))
def test_plain_recursions_agree_with_every_parse(seed):
    spec = random_spec(seed)
    for dna in random_records(seed, [0, 1, 3, 6]):
        total, sites, _ = enumerated(spec, dna)
        recursions = plain(spec, dna)
        assert math.exp(recursions.loglik) == pytest.approx(total, rel=1e-10, abs=0)
        if total:
            assert_close(recursions.sites(spec.hmm("h")), sites, 1e-10)


@pytest.mark.parametrize("seed", range(20))
def test_edge_uses_agree_with_every_parse(seed):
    spec, records = random_spec(seed), random_records(seed, [0, 2, 5, 6])
    expected = sum((enumerated(spec, dna)[2] for dna in records), Counter())
    uses = run(spec, records)[2][3:]
    for edge, used in zip(spec.hmm("h").edges, uses, strict=False):
        assert used == pytest.approx(expected[edge.source, edge.target], abs=1e-10)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.usefixtures("window")
def test_kernels_agree_with_plain_recursions(seed):
    spec = random_spec(seed, zero_edges=0.5 if seed % 2 else 0.1)
    records = random_records(seed, [0, 1, 8, 16, 17, 300 if seed < 4 else 70, *range(2, 16)])
    expected = [plain(spec, dna) for dna in records]
    # Single precision has 7 digits, and its borders need only agree to 3.
    for arithmetic, tolerance in (DOUBLE, 1e-7), (LOGS, 1e-7), (SINGLE, 1e-2):
        logliks, sites, _ = run(spec, records, arithmetic)
        assert logliks == pytest.approx([each.loglik for each in expected], abs=tolerance)
        for found, each in zip(sites, expected, strict=True):
            truth = each.sites(spec.hmm("h")) if each.loglik > -math.inf else Counter()
            assert_close(found, truth, tolerance)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.usefixtures("window")
def test_uses_are_the_slopes_of_the_likelihood(seed):
    spec, rng = random_spec(seed), np.random.default_rng(seed)
    engine, network = prepared(spec, random_records(seed, [5, 40, 41, 90]))
    values, weights = network.initial, rng.uniform(size=4)
    change = rng.normal(size=len(values)) * 1e-4
    change[:3] = 0
    outcome = engine.run(network, values, Wanted(uses=True, weights=weights))
    possible = np.isfinite(outcome.bits)
    up, down = (engine.run(network, values * np.exp(sign * change)).bits for sign in (1, -1))
    slope = (up[possible] - down[possible]) @ weights[possible] * math.log(2) / 2
    assert outcome.uses @ change == pytest.approx(slope, abs=1e-8)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.usefixtures("window")
def test_viterbi_sites_lie_on_a_best_path(seed):
    spec, records = random_spec(seed), random_records(seed, [0, 3, 30, 64, 250])
    hmm = spec.hmm("h")
    logliks, sites, _ = run(spec, records, BEST)
    for loglik, found, dna in zip(logliks, sites, records, strict=True):
        flat = FlatHmm.of(hmm, spec.background.composition)
        best = Plain(flat, dna, max)
        assert loglik == pytest.approx(best.loglik, abs=1e-7)
        if loglik > -math.inf:
            # Best paths can tie, so the best one with just these sites must score the same.
            assert only_with(flat, hmm, dna, +found).loglik == pytest.approx(loglik, abs=1e-7)


def only_with(flat, hmm, dna, sites):
    motif_of = {block.name: block.motif.name for block in hmm.blocks if block.motif}
    opening = {start: (motif, f"{strand}1") for motif, start, strand in sites}

    class Forced(Plain):
        def _emit(self, name, at):
            block, _, place = name.partition(":")
            here = (motif_of[block], place) if place in ("+1", "-1") else None
            return super()._emit(name, at) if opening.get(at) == here else -math.inf

    return Forced(flat, dna, max)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.usefixtures("window")
def test_occupancy_is_the_posterior_of_the_blocks_states(seed, monkeypatch):
    monkeypatch.setattr(engines, "_STRETCH", 32)
    spec, records = random_spec(seed), random_records(seed, [4, 0, 100, 9])
    engine, network = prepared(spec, records)
    chosen = np.arange(seed % 2, len(network.blocks), 2)
    names = {network.blocks[block].name for block in chosen}
    found, expected = np.zeros(len(engine.sequences.letters)), []
    for start, part in engine.occupancy(network, network.initial, chosen):
        found[start : start + len(part)] = part
    for dna in records:
        each = plain(spec, dna)
        states = [s.name for s in each.emitting if s.block in names and each.loglik > -math.inf]
        expected += [*(sum(each.posterior(s, at) for s in states) for at in range(len(dna))), 0]
    assert found == pytest.approx(expected, abs=1e-7)


def test_a_path_far_below_the_range_of_doubles_can_still_win():
    spec = crmlang.loads(
        "hmm h {\nblock a = loop 1 stay 0.5 emit A 0.97 C 0.01 G 0.01 T 0.01\n"
        "block c = loop 1 stay 0.5 emit A 0.01 C 0.97 G 0.01 T 0.01\n"
        "start -> a\nstart -> c\na -> end\nc -> end\n}"
    )
    (loglik,), _, uses = run(spec, ["A" * 9000 + "C" * 11000])
    assert uses[3:7] == pytest.approx([0, 1, 0, 1], abs=1e-6)
    assert np.isfinite(uses).all()
    assert loglik == pytest.approx(np.log([0.5, 0.01, 0.97]) @ [20001, 9000, 11000], abs=1e-5)
