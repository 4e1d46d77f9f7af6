import os
import signal
import socket
from argparse import ArgumentParser
from functools import partial

import numpy as np
import pytest

import crmlang
from crmlang import cluster, stats
from crmlang.cli import learning
from crmlang.learn.evaluation import cross_validate, evaluate
from crmlang.learn.folds import SHARED_STRETCH, WORD, assign_folds, kin_groups
from crmlang.learn.inputs import read_dataset
from crmlang.learn.markov import word_counts
from crmlang.learn.result import conclude
from crmlang.model.background import contexts
from crmlang.model.spec import ResolvedSpec
from tests.planting import fasta, mirrored, planted, random_records

POSITIVES = planted(random_records(31, 100, seed=0), "GATTAC", seed=0, share=0.8)
NEGATIVES = random_records(62, 100, seed=1)


def learn_word(training):
    counts = [word_counts(part.codes, 6) for part in (training.positives, training.negatives)]
    word = contexts(6)[np.argmax(counts[0] - counts[1])]
    return crmlang.loads(f'motif word = iupac "{word}"\ncrm m {{\nsite w = word\n}}')


@pytest.fixture
def dataset():
    return read_dataset(POSITIVES, NEGATIVES)


@pytest.mark.parametrize("seed", range(20))
def test_a_long_shared_stretch_makes_kin_on_either_strand(seed):
    random = np.random.default_rng(seed)
    records = random_records(8, 200, seed)
    for source, target, size in ((0, 5, SHARED_STRETCH), (0, 2, SHARED_STRETCH), (1, 3, WORD - 1)):
        start, at = random.integers(120, size=2)
        stretch = records[source][start : start + size]
        stretch = random.choice([stretch, mirrored(stretch)])
        records[target] = f"{records[target][:at]}N{stretch}N{records[target][at:]}"
    records[4] += "CA" * 50
    records[6] += "CA" * 50
    groups = kin_groups(read_dataset(records[:4], [*records[4:], "ACGTT", "aacgt"]))
    assert [np.flatnonzero(groups == group).tolist() for group in dict.fromkeys(groups)] == [
        [0, 2, 5], [1], [3], [4], [6], [7], [8, 9]
    ]  # fmt: skip


@pytest.mark.parametrize("kind", ["grouped", "random", "index"])
def test_folds_are_stratified_and_keep_shuffles_with_their_source(dataset, kind):
    index = assign_folds(dataset, 5, kind).index
    for members in (dataset.labels, ~dataset.labels):
        assert np.ptp(np.bincount(index[members], minlength=5)) <= 1
    shuffled = read_dataset(POSITIVES)
    index = assign_folds(shuffled, 5, kind).index
    assert (index == index[shuffled.family]).all()


def test_kinds_of_folds(dataset):
    assert assign_folds(dataset, 3, "index").index.tolist() == [
        number % 3 for count in (31, 62) for number in range(count)
    ]
    assert (assign_folds(dataset, 3, seed=1).index != assign_folds(dataset, 3).index).any()
    twins = read_dataset(POSITIVES + [dna[20:] for dna in POSITIVES], NEGATIVES)
    for kind, together in (("grouped", True), ("random", False)):
        index = assign_folds(twins, 4, kind).index
        assert (index[:31] == index[31:62]).all() == together


def test_too_few_records_are_refused(dataset):
    with pytest.raises(crmlang.CrmError, match="32 folds need 32 positives or more"):
        assign_folds(dataset, 32)
    with pytest.raises(crmlang.CrmError, match="all positives share DNA"):
        assign_folds(read_dataset(POSITIVES[:1] * 5, NEGATIVES), 3)


def test_each_record_is_judged_by_a_model_that_never_saw_it(dataset):
    def memorise(training):
        words = [text[:30].decode() for text in training.positives.texts()]
        motifs = "".join(f'motif m{n} = iupac "{word}"\n' for n, word in enumerate(words))
        names = " | ".join(f"m{n}" for n in range(len(words)))
        return crmlang.loads(f"{motifs}crm m {{\nsite s = {names}\n}}")

    assert evaluate(memorise(dataset), dataset).confusion == stats.Confusion(31, 0, 0, 62)
    held_out = cross_validate(memorise, dataset, assign_folds(dataset, 3))
    assert (held_out.confusion, held_out.auroc) == (stats.Confusion(0, 0, 31, 62), 0.5)


@pytest.mark.parametrize("threads", [1, 3])
def test_counts_are_summed_over_folds(dataset, threads):
    held_out = cross_validate(learn_word, dataset, assign_folds(dataset, 4), threads=threads)
    holders = ["GATTAC" in dna or "GTAATC" in dna for dna in POSITIVES + NEGATIVES]
    assert held_out.predicted.tolist() == holders
    assert held_out.confusion == sum((f.confusion for f in held_out.by_fold), stats.Confusion())
    assert held_out.auroc == pytest.approx(np.mean([fold.auroc for fold in held_out.by_fold]))


def test_a_spec_without_a_model_predicts_nothing(dataset):
    assert evaluate(ResolvedSpec(), dataset).confusion == stats.Confusion(0, 0, 31, 62)


def test_the_header_depends_on_content_alone(write, dataset):
    def header(data, **more):
        return "\n".join(conclude("learn", learn_word(data), data, {"seed": 0}, **more).spec.header)

    saved = read_dataset(write("pos.fa", fasta(POSITIVES, "p").lower()), NEGATIVES)
    assert header(saved) == header(dataset)
    assert header(read_dataset(["A" + POSITIVES[0][:-1], *POSITIVES[1:]], NEGATIVES)) != header(
        saved
    )
    assert "INTERRUPTED" in header(dataset, interrupted=True)


@pytest.mark.parametrize("blank", ["", "NNNN"])
def test_no_fold_trains_on_a_class_without_dna(blank):
    with pytest.raises(crmlang.CrmError, match="2 positives or more, but 1 hold DNA"):
        assign_folds(read_dataset([blank, POSITIVES[0], blank], NEGATIVES), 2)


def arguments_of(*words):
    parser = ArgumentParser()
    learning.add_learning(parser)
    return parser.parse_args(list(map(str, words)))


def test_the_spec_the_report_and_the_roc_points_go_apart(dataset, tmp_path, capfd):
    held_out = cross_validate(learn_word, dataset, assign_folds(dataset, 3))
    learned = conclude("learn", learn_word(dataset), dataset, {}, held_out)
    spec, roc = tmp_path / "out.crm", tmp_path / "roc.tsv"
    learning.write_learned(learned, arguments_of("--pos=p", "--cv=3", "-o", spec, "--roc", roc))
    assert capfd.readouterr().out.split("\n")[1].startswith(f"learned\t{held_out.confusion.tp}\t")
    assert roc.read_text().startswith("fold\tthreshold\tfpr\ttpr\nall\t\t0.0000\t0.0000\n")
    learning.write_learned(learned, arguments_of("--pos=p", "--cv=3"))
    assert capfd.readouterr().out == spec.read_text()


def learn_after_one_death(marker, training):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return learn_word(training)
    return os.kill(os.getpid(), signal.SIGKILL)


def test_a_cluster_gives_the_same_results_though_a_worker_dies(dataset, local_cluster, tmp_path):
    folds, marker = assign_folds(dataset, 4), tmp_path / "died"
    expected = cross_validate(learn_word, dataset, folds)
    local_cluster.scale(2)
    with cluster.cluster_executor(local_cluster.scheduler_address) as executor:
        found = cross_validate(partial(learn_after_one_death, marker), dataset, folds, executor)
    assert marker.exists()
    assert found.specs == expected.specs
    np.testing.assert_array_equal(found.scores, expected.scores)


def test_a_lost_scheduler_ends_the_run(dataset, local_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    with (
        pytest.raises(crmlang.CrmError, match="stopped"),
        cluster.cluster_executor(local_cluster.scheduler_address) as executor,
    ):
        cross_validate(
            learn_word,
            dataset,
            assign_folds(dataset, 2),
            executor,
            1,
            lambda *_: local_cluster.close(),
        )


def test_a_silent_scheduler_is_bad_input(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with (
            pytest.raises(crmlang.CrmError, match="no scheduler"),
            cluster.cluster_executor(address),
        ):
            pass
