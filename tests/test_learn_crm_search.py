"""The searches' own counts and scores, against the real matcher's on the written spec."""

import math
import random

import numpy as np
import pytest
from attrs import evolve
from scipy.stats import chi2_contingency

import crmlang
from crmlang.io.sources import read_all
from crmlang.learn.candidates import Candidates
from crmlang.learn.crm import evidence, paper
from crmlang.learn.crm.draft import ANYWHERE, Draft, Rule, Site
from crmlang.learn.crm.layout import STRANDS
from crmlang.learn.crm.learner import CrmLearner
from crmlang.learn.crm.metrics import measure
from crmlang.learn.crm.moves import Moves
from crmlang.learn.crm.operators import Operators, chi_squared
from crmlang.learn.crm.places import scan_records
from crmlang.learn.crm.reading import draft_of
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.shortlist import Shortlist
from crmlang.learn.crm.threshold import min_score
from crmlang.learn.crm.trials import Trials
from crmlang.learn.crm.writing import spec_of
from crmlang.learn.dataset import Dataset
from crmlang.learn.evaluation import evaluate
from crmlang.stats import Confusion
from tests.generate import random_background, random_dna, random_matrix, random_module


def random_data(rng, records, length):
    tss = rng.choice([None, length // 2])
    classes = [
        {f"r{n}": random_dna(rng, rng.randint(length // 2, length)) for n in range(records)}
        for _ in range(2)
    ]
    return Dataset.of(*(read_all(part, tss=tss) for part in classes))


def random_scan(rng, data, p, tunable):
    text = random_background(rng, rng.choice([0, 2]))
    text += "".join(random_matrix(rng, f"M{n}", rng.randint(4, 7), "") for n in range(4))
    spec = crmlang.loads(text)
    return scan_records(data, spec.motifs, spec.background, p, tunable)


def rows_of(data):
    return np.arange(len(data))


@pytest.mark.parametrize("seed", range(6))
def test_each_operator_scores_its_children_as_the_matcher_does(seed):
    rng = random.Random(seed)
    data = random_data(rng, 25, 120)
    scan, space = random_scan(rng, data, 0.01, False), Settings.of("paper", level=1)
    operators, draft = Operators(scan.places, rows_of(data), data.labels, space), Draft()
    checked = 0
    for step in range(8):
        children = list(operators.children(draft, space, repressing=step >= 6))
        for score, child in children:
            assert evaluate(spec_of(child, scan), data).confusion.f1 == pytest.approx(score)
        checked += len(children)
        draft = rng.choice(children[:8])[1] if children else draft
    assert checked > 50


@pytest.mark.parametrize("seed", range(4))
def test_a_distance_is_bounded_at_its_best_value(seed):
    rng = random.Random(seed)
    data = random_data(rng, 25, 120)
    scan, space = random_scan(rng, data, 0.01, False), Settings.of("paper", level=1)
    operators = Operators(scan.places, rows_of(data), data.labels, space)
    parent = Draft((Site((0,)), Site((1,))))
    score, child = next(
        (score, child)
        for score, child in operators.children(parent, space, False)
        if child.rules and child.rules[0][:3] == (0, 0, 1)
    )
    tried = (parent.with_rules(child.rules[0]._replace(high=high)) for high in range(120))
    counts = {tuple(operators.counts(draft)) for draft in tried} - {tuple(operators.counts(parent))}
    assert score == max(operators.score(np.array(count)) for count in counts)


def test_the_filter_is_pearsons_test_of_two_confusion_tables():
    one, other = Confusion(12, 30, 8, 70), Confusion(9, 11, 11, 89)
    statistic = chi_squared(np.array([30, 12]), np.array([11, 9]), (100, 20))
    table = [[c.tp, c.fp, c.fn, c.tn] for c in (one, other)]
    assert statistic == pytest.approx(chi2_contingency(table).statistic)


def test_the_filter_drops_children_that_predict_much_as_their_parent():
    rng = random.Random(1)
    data = random_data(rng, 40, 120)
    scan, parent = random_scan(rng, data, 0.01, False), Draft((Site((0,)),))
    kept = {}
    for level in (1, 0.05):
        space = Settings.of("paper", level=level)
        operators = Operators(scan.places, rows_of(data), data.labels, space)
        kept[level] = {child for _, child in operators.children(parent, space, False)}
    counts, critical = operators.counts, -2 * math.log(0.05)
    differing = {c for c in kept[1] if chi_squared(counts(c), counts(parent), (40, 40)) > critical}
    assert set() < differing == kept[0.05] < kept[1]


def test_selection_shrinks_the_space_when_labels_mean_nothing():
    rng = random.Random(2)
    data = random_data(rng, 40, 120)
    scan, space = random_scan(rng, data, 0.01, False), Settings.of("paper", level=1e-3)
    tuning = rows_of(data) % 4 == 0
    draft = paper.select_train(scan.places, rows_of(data), data.labels, tuning, space, unwatched)
    assert (len(draft.sites), len(draft.motifs), draft.rules) == (1, 1, ())


def unwatched(_draft, _worth):
    pass


@pytest.mark.parametrize("seed", range(6))
def test_every_move_writes_a_valid_spec_that_scores_as_the_search_thought(seed):
    rng = random.Random(seed)
    data = random_data(rng, 12, 250)
    scan, motifs = random_scan(rng, data, 0.01, True), [0, 1, 2, 3]
    trials = Trials(scan.places, rows_of(data), data.labels)
    moves = Moves(scan, trials, Shortlist(motifs, motifs, motifs, [0] * 4), Settings.of())
    draft, exact, all_matches = Draft((Site((0,)), Site((1,)))), 0, 0
    for _ in range(5):
        children = [child for child in moves.neighbours(draft) if moves.permits(child, Draft())]
        children = rng.sample(children, min(len(children), 12))
        for child, scores in zip(children, trials.scores(children, rows_of(data)), strict=True):
            real = np.nan_to_num(evaluate(spec_of(child, scan), data).scores, nan=-np.inf)
            assert (scores <= real + 1e-3).all()
            exact += (np.isfinite(real) & np.isclose(scores, real, atol=1e-3)).sum()
            all_matches += np.isfinite(real).sum()
            if np.isfinite(real).any():
                crmlang.loads(crmlang.dumps(spec_of(child, scan)))
        draft = children[int(np.isfinite(trials.scores(children, rows_of(data))).sum(1).argmax())]
    assert exact > 0.8 * all_matches > 0


def test_any_module_becomes_a_draft_and_back_with_the_same_matches():
    rng, checked = random.Random(0), 0
    data = random_data(rng, 8, 30)
    for _ in range(150):
        try:
            spec = crmlang.loads(random_module(rng))
        except crmlang.CrmError:
            continue
        scan = scan_records(data, spec.motifs, spec.background, 0.05, True)
        draft, real = draft_of(spec.models[0], scan), evaluate(spec, data).scores
        again = spec_of(draft, scan, like=spec.models[0])
        np.testing.assert_allclose(evaluate(again, data).scores, real)
        trials = Trials(scan.places, rows_of(data), data.labels)
        scores, real = trials.scores([draft], rows_of(data))[0], np.nan_to_num(real, nan=-np.inf)
        assert (scores <= real + 1e-3).all()
        if draft.rules and draft.hits == len(draft.sites) and draft.span == ANYWHERE[1]:
            np.testing.assert_allclose(scores, real, atol=1e-3)
            checked += 1
    assert checked >= 4


def test_threads_and_batches_do_not_change_the_places(monkeypatch):
    rng = random.Random(3)
    data = random_data(rng, 20, 200)
    whole = random_scan(rng, data, 0.03, True)
    monkeypatch.setattr("crmlang.learn.crm.places._BATCH_HITS", 50)
    parts = scan_records(data, whole.motifs, whole.background, 0.03, True, threads=2)
    for one, other in zip(whole.places, parts.places, strict=True):
        np.testing.assert_array_equal(one, other)


def test_metrics_agree_with_the_confusion_table():
    counts = Confusion(12, 30, 8, 70)
    expected = {"f1": counts.f1, "mcc": counts.mcc, "accuracy": 82 / 120, "f2": 60 / 122}
    for name, value in expected.items():
        assert measure(name, np.array(12), np.array(30), (100, 20)) == pytest.approx(value)


@pytest.mark.parametrize("positives", [15, 300])
def test_evidence_grows_with_separation_and_is_none_for_the_wrong_way(positives):
    noise = np.random.default_rng(0).normal(10, 3, 4 * positives)
    labels = (np.arange(len(noise)) < positives).astype(np.int64)
    scores = np.array([noise + shift * labels for shift in (-6, 2, 4, 8, 16)])
    gains = evidence.gains(scores, labels, np.ones(len(labels)))
    assert gains[0] < 1
    assert (np.diff(gains) > 0).all()


def test_the_threshold_keeps_clear_of_both_classes():
    scores, labels = np.array([1, 2, 3, 4, np.nan, 16, 17, 18, 19]), np.arange(9) > 4
    assert 8 < min_score(scores, labels, "f1") < 12
    assert min_score(np.where(labels, scores, np.nan), labels, "f1") is None


def test_the_threshold_is_never_above_every_score():
    scores, labels = np.array([1, 2, 3, 9.97, 9.97]), np.arange(5) > 2
    assert min_score(scores, labels, "f1", flattery=-20.0 * labels) == 9.9


def test_a_shared_scan_gives_a_fold_the_spec_that_its_own_scan_would():
    rng = random.Random(4)
    data = random_data(rng, 30, 150)
    scan = random_scan(rng, data, 0.01, True)
    alone = CrmLearner(Candidates(scan.motifs, 0), scan.background, Settings.of(p=0.01))
    sharing, fold = evolve(alone), data.take(rows_of(data) % 3 > 0)
    sharing.share_scan(data)
    assert sharing(fold) == alone(fold)


def test_a_strand_relative_to_a_fixed_one_is_written_plainly():
    rng = random.Random(5)
    scan = random_scan(rng, random_data(rng, 3, 50), 0.01, True)
    draft = Draft((Site((0,)), Site((1,), strand=-1)), (Rule(STRANDS, 0, 1, -1),))
    crm = spec_of(draft, scan).models[0]
    assert ([site.strand for site in crm.sites], crm.rules) == (["+", "-"], ())
