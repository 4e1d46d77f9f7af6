"""Matrices refitted to the labels, and the regression behind them."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import crmlang
from crmlang.io.sequences import reverse_complement
from crmlang.learn.crm.regression import regress

SITE = "CTGACGTTAG"
# The middle of the site alone, with an A where the site has its C.
GIVEN = (
    "motif M = counts {  # a guess\n0 0 20 0\n20 0 0 0\n12 8 0 0\n0 0 20 0\n0 0 0 20\n0 0 0 20\n}"
)


def records(seed, count, site):
    """Each holds the site once, on either strand, with a letter in twenty changed."""
    random, made = np.random.default_rng(seed), {}
    for number in range(count):
        dna = bytearray(random.choice(list(b"ACGT"), 300).tolist())
        word = bytes(b if random.random() > 0.05 else random.choice(list(b"ACGT")) for b in site)
        at = random.integers(len(dna) - len(word))
        dna[at : at + len(word)] = reverse_complement(word) if number % 2 else word
        made[f"r{seed}_{number}"] = dna.decode()
    return made


def learn(count, **options):
    pos, neg = records(0, count, SITE.encode()), records(1, 3 * count, b"")
    return crmlang.learn_crm(pos, neg, motifs=crmlang.loads(GIVEN), **options)


def test_a_refit_mends_a_cell_and_adds_the_flanks():
    refitted, kept = learn(200).spec, learn(200, keep_matrices=True).spec
    assert kept.motifs[0].profile == crmlang.loads(GIVEN).motifs[0].profile
    assert refitted.motifs[0].name == "M"
    assert SITE in refitted.motifs[0].profile.consensus
    assert "# refitted" in crmlang.dumps(refitted)
    assert crmlang.loads(crmlang.dumps(refitted)) == refitted
    new = records(2, 300, SITE.encode()), records(3, 300, b"")
    margins = [
        np.subtract(*(spec.score(part)["match"].mean() for part in new))
        for spec in (refitted, kept)
    ]
    assert margins[0] > margins[1] + 0.1


def test_few_records_or_a_start_leave_the_matrices_alone():
    start = crmlang.loads(GIVEN + "\ncrm m {\nsite a = M\n}")
    pos, neg = records(0, 200, SITE.encode()), records(1, 600, b"")
    for learned in (learn(8), crmlang.learn_crm(pos, neg, start=start)):
        assert [motif.profile for motif in learned.spec.motifs] == [start.motifs[0].profile]


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    features = random.normal(size=(150, 3))
    return features - features.mean(axis=0), random.random(150) < special.expit(features[:, 0] - 1)


def log_posterior(weights, features, labels, spreads):
    odds = features @ weights[:-1] + weights[-1]
    prior = stats.norm.logpdf(weights, scale=[*spreads, 10]).sum()
    return stats.bernoulli.logpmf(labels, special.expit(odds)).sum() + prior


def likeliest(features, labels, spreads):
    def loss(weights):
        return -log_posterior(weights, features, labels, spreads)

    return optimize.minimize(loss, np.zeros(len(spreads) + 1)).x


def test_the_weights_are_the_likeliest_and_flattery_is_what_leaving_out_loses(sample):
    (features, labels), spreads = sample, np.array([1, 0.3, 2])
    fit, weights = regress(features, labels, spreads), likeliest(features, labels, spreads)
    np.testing.assert_allclose(fit.weights, weights[:-1], atol=1e-3)
    for record in range(4):
        others = np.arange(len(labels)) != record
        change = weights - likeliest(features[others], labels[others], spreads)
        assert fit.flattery[record] == pytest.approx(np.r_[features[record], 1] @ change, rel=0.05)


def test_the_evidence_is_the_integral_over_the_weights(sample):
    features, labels = sample[0][:, :1], sample[1]
    fit, axis = regress(features, labels, np.ones(1)), np.linspace(-2.5, 2.5, 31)
    logs = [[log_posterior(np.array([a, b]), features, labels, [1]) for a in axis] for b in axis]
    volume = integrate.trapezoid(integrate.trapezoid(np.exp(logs), axis), axis)
    assert fit.evidence == pytest.approx(np.log(volume), abs=0.05)
