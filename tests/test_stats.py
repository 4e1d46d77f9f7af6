import math

import numpy as np
import pytest
from scipy import stats as reference

from crmlang import stats
from crmlang.stats import Confusion


def test_counts_add_and_give_their_ratios():
    labels, predicted = np.array([1, 1, 1, 0, 0, 0, 0]), np.array([1, 1, 0, 1, 1, 0, 0])
    counts = Confusion.of(labels[:2], predicted[:2]) + Confusion.of(labels[2:], predicted[2:])
    assert counts == Confusion(tp=2, fp=2, fn=1, tn=2)
    assert (counts.precision, counts.recall, counts.f1) == (1 / 2, 2 / 3, 4 / 7)
    assert counts.mcc == pytest.approx(np.corrcoef(labels, predicted)[0, 1])
    assert (Confusion().f1, Confusion().mcc, Confusion().fisher_p) == (0, 0, 1)


@pytest.mark.parametrize("most", [3, 30, 3000])
def test_fisher_agrees_with_scipy(most):
    for tp, fp, fn, tn in np.random.default_rng(most).integers(0, most, (50, 4)):
        table = np.array([[tp, fp], [fn, tn]])
        expected = reference.fisher_exact(table, alternative="greater").pvalue
        assert Confusion(tp, fp, fn, tn).fisher_p == pytest.approx(expected, rel=1e-8, abs=1e-250)


def test_a_p_too_small_for_a_float_keeps_its_logarithm():
    assert Confusion(5000, 0, 0, 5000).fisher_log_p == pytest.approx(
        -math.log(math.comb(10000, 5000))
    )


@pytest.mark.parametrize("seed", range(10))
def test_ranking_matches_its_definitions_with_ties_and_nan(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(40) < 15
    scores = random.choice([np.nan, -2, 0, 1, 1.5, 4], 40)
    ranks = np.nan_to_num(scores, nan=-99)
    pairs = [(p > n) + (p == n) / 2 for p in ranks[labels] for n in ranks[~labels]]
    assert stats.auroc(labels, scores) == pytest.approx(np.mean(pairs))
    precisions = [labels[ranks >= score].mean() for score in ranks[labels]]
    assert stats.average_precision(labels, scores) == pytest.approx(np.mean(precisions))


def test_ranking_needs_both_classes():
    assert math.isnan(stats.auroc([True, True], [1, 2]))
    assert math.isnan(stats.auroc([], []))
    assert math.isnan(stats.average_precision([False], [1]))
