"""`learn crm` as a user meets it."""

import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

import crmlang
from benchmarks.planted_modules import CASES, aspects_of, is_recovered, plant
from crmlang import learn_crm
from crmlang.learn.crm import search
from crmlang.syntax import nodes
from tests.conftest import ROOT


def fasta(records):
    return "".join(f">{name}\n{dna}\n" for name, dna in records.items())


@pytest.fixture(scope="module")
def near():
    """Both classes hold A and B; positives hold them close together."""
    return plant(CASES["distance of a pair"], seed=0, records=40, names="ABCD")


@pytest.fixture
def command(near, write):
    pos, neg, motifs = near
    paths = write("pos.fa", fasta(pos)), write("neg.fa", fasta(neg))
    given = write("motifs.crm", crmlang.dumps(motifs))
    return "learn", "crm", "--pos", paths[0], "--neg", paths[1], "--motifs", given


@pytest.mark.parametrize("title", CASES)
def test_a_planted_aspect_is_recovered_alone(title):
    pos, neg, motifs = plant(CASES[title], seed=0)
    learned = learn_crm(pos, neg, motifs=motifs)
    assert is_recovered(CASES[title], learned.spec.models[0])
    # The same seed gives the same motifs, and after 200 records, DNA that was not trained on.
    new = [dict(list(part.items())[200:]) for part in plant(CASES[title], 0, records=260)[:2]]
    recall, false_calls = (learned.spec.score(part)["match"].mean() for part in new)
    assert recall > 0.8 > 0.2 > false_calls


@pytest.mark.parametrize("title", ["two sites", "distance of a pair", "repressor between"])
def test_a_small_set_gains_no_alternative_by_luck(title):
    for seed in (10, 11, 12):
        pos, neg, motifs = plant(CASES[title], seed, records=40)
        assert is_recovered(CASES[title], learn_crm(pos, neg, motifs=motifs).spec.models[0])


@pytest.mark.parametrize("title", ["two sites", "distance to the TSS", "strand"])
def test_the_papers_method_recovers_an_aspect(title):
    pos, neg, motifs = plant(CASES[title], seed=0)
    learned = learn_crm(pos, neg, motifs=motifs, method="paper", order=0)
    assert is_recovered(CASES[title], learned.spec.models[0])


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_header_gives_the_figures_of_scanning_with_the_file(cli, command, tmp_path, method):
    path = tmp_path / "out.crm"
    assert cli(*command, "--method", method, "-o", path).status == 0
    assert crmlang.check(path) == ()
    tp, fp = (
        sum(row["match"] == "1" for row in cli("score", path, records).rows)
        for records in (command[3], command[5])
    )
    assert f"training: {tp} of 40 positives and {fp} of 40 negatives match" in path.read_text()
    assert crmlang.load(path).background.order == (5 if method == "paper" else 0)


def test_a_rerun_gives_the_same_bytes_on_any_threads(cli, command, tmp_path):
    one, other = (cli(*command, "--cv", 2, "--threads", threads).out for threads in (1, 2))
    assert "held out (2 grouped folds)" in one
    assert one == other
    assert str(tmp_path) not in one


def test_comparisons_show_which_aspect_matters(cli, command, tmp_path):
    done = cli(*command, "--cv", 2, "--compare", "bag,lesions", "-o", tmp_path / "out.crm")
    f1 = {row["model"]: float(row["f1"]) for row in done.rows}
    assert len(f1) == 8
    assert min(f1["learned"], f1["without order"], f1["without strand"]) > 0.85
    assert max(f1["bag of motifs"], f1["without distance"], f1["without sites"]) < 0.75


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("title", CASES)
def test_an_aspect_that_is_left_out_is_not_used(title, method):
    pos, neg, motifs = plant(CASES[title], seed=1, records=40, names="ABCDE")
    aspect = CASES[title].aspect
    learned = learn_crm(pos, neg, motifs=motifs, method=method, order=0, without=aspect)
    assert aspect not in aspects_of(learned.spec.models[0])


def test_a_start_keeps_its_names_and_gains_the_missing_rule(near):
    pos, neg, motifs = near
    text = crmlang.dumps(motifs) + "crm guess {\nsite left = A\nsite right = B strand +\n}\n"
    crm = learn_crm(pos, neg, start=crmlang.loads(text)).spec.models[0]
    assert (crm.name, {site.name for site in crm.sites}) == ("guess", {"left", "right"})
    assert is_recovered(CASES["distance of a pair"], crm)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_only_the_places_in_a_fimo_table_are_candidates(write, method):
    pos, neg, motifs = plant(CASES["either of two motifs"], seed=0, records=40, names="ABCDE")
    hits = crmlang.Spec.of(motifs).sites(pos | neg)
    rows = [
        f"{hit.motif}\t{hit.sequence}\t{hit.start + 1}\t{hit.end}\t{hit.strand}\t{hit.score}\n"
        for hit in hits
        if hit.motif in "AE"
    ]
    table = write(
        "fimo.tsv", "motif_id\tsequence_name\tstart\tstop\tstrand\tscore\n" + "".join(rows)
    )
    learned = learn_crm(pos, neg, motifs=motifs, fimo=table, method=method, order=0, cv=2)
    assert {"A"} <= set(learned.spec.models[0].motifs) <= {"A", "E"}
    assert learned.training.confusion.tp > 10


def test_without_motifs_or_negatives_a_module_is_found_in_the_dna_alone():
    pos, *_ = plant(CASES["strand"], seed=0, records=60)
    learned = learn_crm(pos, cv=2)
    assert learned.cross_validation.confusion.f1 > 0.8


def test_folds_can_be_sent_to_other_processes(near):
    class Pickling(ThreadPoolExecutor):
        def submit(self, work, *arguments):
            return super().submit(work, *pickle.loads(pickle.dumps(arguments)))

    pos, neg, motifs = near
    with Pickling(1) as executor:
        sent, local = (
            learn_crm(pos, neg, motifs=motifs, cv=2, executor=e) for e in (executor, None)
        )
    assert sent.cross_validation.specs == local.cross_validation.specs


@pytest.mark.parametrize(
    ("method", "stage"),
    [("default", "searching"), ("paper", "searching"), ("default", "cross-validating")],
)
def test_an_interruption_leaves_the_best_model_so_far(near, method, stage):
    def progress(doing, *_):
        if doing == stage:
            raise KeyboardInterrupt

    pos, neg, motifs = near
    learned = learn_crm(pos, neg, motifs=motifs, method=method, order=0, cv=2, progress=progress)
    assert learned.interrupted
    assert learned.cross_validation is None
    assert "INTERRUPTED" in crmlang.dumps(learned.spec)
    assert crmlang.loads(crmlang.dumps(learned.spec)).models


def test_ctrl_c_writes_the_spec_and_exits_with_130(cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr(search.Moves, "neighbours", lambda *_: os.kill(os.getpid(), signal.SIGINT))
    assert cli(*command, "-o", tmp_path / "out.crm").status == 130
    assert "INTERRUPTED" in (tmp_path / "out.crm").read_text()


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(
    ("pos", "neg"),
    [(["ACGT"], ["TTGA"]), (["A" * 3000, "N" * 9], ["AC" * 900, "A"]), (["ACGTAC" * 9] * 2, ["G"])],
)
def test_tiny_and_repetitive_records_still_give_a_spec(method, pos, neg):
    text = (
        'motif P = iupac "AAAAAA"\nmotif Q = iupac "GTAC"\nmotif R = counts {\n9 0 0 0\n0 9 0 0\n}'
    )
    classes = [{f"r{n}": dna for n, dna in enumerate(part)} for part in (pos, neg)]
    learned = learn_crm(*classes, motifs=crmlang.loads(text), method=method, order=0)
    assert crmlang.loads(crmlang.dumps(learned.spec)) == learned.spec


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--without", "strands"], "did you mean 'strand'"),
        (["--compare", "bag"], "need cross-validation"),
        (["--method", "paper", "--penalty", "2"], "has no penalty"),
        (["--level", "0.1"], "has no level"),
        (["--p", "nan"], "p must be above 0"),
        (["--model", "m"], "spec to start from"),
        (["--cv", "41"], "41 folds need"),
    ],
)
def test_a_bad_option_gets_a_message(cli, command, options, message):
    done = cli(*command, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_the_start_is_never_overwritten(cli, command, write):
    start = write("start.crm", 'motif E = iupac "CANNTG"\ncrm m {\nsite a = E\n}\n')
    assert cli(*command, "--start", start, "-o", start).status == 2
    assert "crmlang" not in start.read_text()


def test_ribosomal_protein_promoters_are_known_by_rap1():
    folder = ROOT / "examples" / "data"
    genes, promoters = folder / "ribosomal_proteins.txt", folder / "yeast_promoters.fa"
    learned = learn_crm(genes, promoters=promoters, jaspar="fungi", negatives=150)
    assert "RAP1" in learned.spec.models[0].motifs


def test_oct4_peaks_have_sox2_beside_oct4(data):
    matrices = crmlang.load_motifs(data / "chip" / "chip.jaspar")
    parts = evolve(matrices, motifs=tuple(m for m in matrices.motifs if "_" not in m.origin))
    peaks = (data / "chip" / f"oct4.{role}.fa.gz" for role in ("pos", "neg"))
    crm = learn_crm(*peaks, motifs=parts).spec.models[0]
    assert {site.motifs for site in crm.sites} == {("SOX2",), ("OCT4",)}
    assert {site.strand for site in crm.sites} == {"+", "-"}
    assert [rule.gap for rule in crm.of_kind(nodes.Before)] == [(1, 1)]
    assert crm.of_kind(nodes.EitherOrientation)
