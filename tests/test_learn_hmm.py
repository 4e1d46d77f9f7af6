import os
import signal
from functools import partial

import numpy as np
import pytest

import crmlang
from crmlang.cluster import cluster_executor
from crmlang.learn.evaluation import evaluate
from crmlang.learn.hmm import contrast
from crmlang.learn.inputs import read_dataset
from tests.planting import fasta, planted, random_records

WORDS = {"A": "TGACGTCATC", "B": "CCATATAAGG", "C": "GGGAATTCCC"}
STEPS = {
    "start": {"A": 1.0},
    "A": {"B": 0.7, "C": 0.3},
    "B": {"C": 0.6, "end": 0.4},
    "C": {"A": 0.3, "end": 0.7},
}
SMALL = {
    "default": {"generations": 4, "population": 6, "patience": 0},
    "paper": {"generations": 4, "population": 6, "blocks": 10},
}
METHODS = pytest.mark.parametrize("method", SMALL)


def matrix(name):
    rows = (" ".join("30" if base == own else "1" for base in "ACGT") for own in WORDS[name])
    return "\n".join([f"motif {name} = counts {{", *rows, "}\n"])


MOTIFS = crmlang.loads("".join(map(matrix, WORDS)))


@pytest.fixture(scope="module")
def drawn():
    lines = [f"block {name} = pssm {name}" for name in WORDS]
    for name, onward in STEPS.items():
        lines += f"block {name}_gap = loop 1 stay 0.95", f"{name} -> {name}_gap"
        lines += (f"{name}_gap -> {target} {share}" for target, share in onward.items())
    truth = crmlang.loads("\n".join([crmlang.dumps(MOTIFS), "hmm truth {", *lines, "}"]))
    return crmlang.sample(truth, 100, seed=1)


@pytest.fixture(scope="module")
def learned(drawn):
    return crmlang.learn_hmm(drawn.records, motifs=MOTIFS, threads=1).spec


def small_run(drawn, method, threads=1, **options):
    options = {"motifs": MOTIFS, "method": method, "negatives": 50, **SMALL[method], **options}
    return crmlang.learn_hmm(drawn.records, threads=threads, **options)


def recall_and_precision(found, drawn):
    places, true = ({(s.sequence, s.start, s.motif) for s in side} for side in (found, drawn.truth))
    return len(places & true) / len(true), len(places & true) / len(places)


def held_out_auroc(make, **options):
    """`make` gives positives and negatives for a seed."""
    spec = crmlang.learn_hmm(*make(0), motifs=MOTIFS, threads=1, **options).spec
    return evaluate(spec, read_dataset(*make(10))).auroc, spec


def test_the_sites_and_the_graph_of_a_known_grammar_are_found(learned, drawn):
    assert min(recall_and_precision(learned.scan(drawn.records, min_posterior=0.5), drawn)) > 0.9
    for table in crmlang.grammar(learned, drawn.records), crmlang.grammar(learned):
        steps = zip(table["from"], table["to"], table["probability"], strict=True)
        found = {(source, target): share for source, target, share in steps if share > 0.1}
        true = {(source, to): share for source in STEPS for to, share in STEPS[source].items()}
        assert found == pytest.approx(true, abs=0.12)
        assert np.all(table["agreement"][table["probability"] > 0.1] == 1)


def test_the_result_is_short_and_named_by_role(learned):
    text = crmlang.dumps(learned)
    assert crmlang.loads(text).models == learned.models
    ensemble = learned.models[0]
    assert len(ensemble.members) <= 3
    for hmm in learned.members(ensemble):
        assert len(hmm.blocks) + len(hmm.edges) <= 30
        assert {"A", "B", "C", "after_A"} <= {block.name for block in hmm.blocks}
        assert sum(edge.probability < 0.005 for edge in hmm.edges) <= 1  # for records without sites
    scores = learned.score(["N" * 30, "A"])["score"]
    assert np.isfinite(scores).all()


def test_the_papers_method_finds_sites_and_has_null_models_without_any(drawn):
    result = small_run(drawn, "paper", generations=20, population=10, blocks=15)
    spec, ensemble = result.spec, result.spec.models[0]
    assert min(recall_and_precision(spec.scan(drawn.records), drawn)) > 0.8
    assert len(result.history) == 21
    assert list(result.history) == sorted(result.history)
    assert result.history[-1] > result.history[0] + 50
    assert not any(b.motif for member in ensemble.members for b in spec.hmm(member.versus).blocks)


def test_classes_that_differ_only_in_spacing_are_told_apart():
    def make(seed):
        pair = WORDS["A"] + "N" * 7 + WORDS["B"]
        apart = [planted(random_records(80, 50, seed + n), WORDS["AB"[n]], seed) for n in (0, 1)]
        return planted(random_records(80, 100, seed + 2), pair, seed), list(
            map("".join, zip(*apart, strict=True))
        )

    auroc, spec = held_out_auroc(make, generations=6)
    assert auroc > 0.95
    assert "A_fwd -> A_to_B" in crmlang.dumps(spec)


def test_a_motif_of_the_negatives_speaks_against_a_record():
    def make(seed):
        return random_records(60, 80, seed), planted(
            random_records(60, 80, seed + 1), WORDS["C"], 0
        )

    assert held_out_auroc(make, generations=0)[0] > 0.95


def test_a_word_at_one_distance_from_the_end_becomes_a_motif():
    def make(seed):
        positives = [
            dna[: 40 + n % 3] + "TATAAAA" + dna[47 + n % 3 :]
            for n, dna in enumerate(random_records(60, 80, seed))
        ]
        return positives, planted(random_records(60, 80, seed + 1), "TATAAAA", seed)

    auroc, spec = held_out_auroc(make, generations=0)
    assert auroc > 0.9
    assert len(spec.motifs) == 4
    assert len(held_out_auroc(make, generations=0, anchors=0)[1].motifs) == 3


def test_empty_records_change_no_model():
    classes = planted(random_records(20, 60, 0), WORDS["A"], 0), random_records(20, 60, 1)
    run = partial(crmlang.learn_hmm, motifs=MOTIFS, generations=0, threads=1)
    padded = run([*classes[0], ""], [*classes[1], "A" * 60, ""])
    assert padded.spec.models[1:] == run(classes[0], [*classes[1], "A" * 60]).spec.models[1:]


def test_given_sites_at_one_place_make_no_further_motif():
    records = [dna[:40] + WORDS["B"] + dna[40:] for dna in random_records(60, 70, 0)]
    assert len(crmlang.learn_hmm(records, motifs=MOTIFS, generations=0).spec.motifs) == 3


def test_the_gradient_of_discriminative_training_is_its_slope(drawn, monkeypatch):
    slopes, minimize = [], contrast.minimize

    def checked(objective, start, **options):
        point, *directions = np.random.default_rng(0).normal(0, 0.3, (4, len(start)))
        for way in directions:
            rise = objective(point + 0.02 * way)[0] - objective(point - 0.02 * way)[0]
            slopes.append((objective(point)[1] @ way, rise / 0.04))
        return minimize(objective, start, **options)

    monkeypatch.setattr(contrast, "minimize", checked)
    negatives = planted(random_records(60, 90, 3), WORDS["A"], 0)
    crmlang.learn_hmm(drawn.records, negatives, motifs=MOTIFS, generations=0, threads=1)
    assert len(slopes) == 3
    np.testing.assert_allclose(*np.transpose(slopes), rtol=0.03, atol=0.03)  # single precision


@METHODS
def test_threads_change_nothing_and_seeds_do(drawn, method):
    one, three = (
        small_run(drawn, method, threads, neg=random_records(50, 90, 0)) for threads in (1, 3)
    )
    assert crmlang.dumps(one.spec) == crmlang.dumps(three.spec)
    assert method == "default" or small_run(drawn, method, seed=1).history != one.history


@METHODS
def test_an_interrupted_run_resumes_to_the_same_bytes(drawn, method, tmp_path):
    def interrupt(_what, done, _total):
        if done == 2:
            raise KeyboardInterrupt

    run, seen = partial(small_run, drawn, method, checkpoint=tmp_path / "saved"), []
    stopped = run(progress=interrupt)
    assert (stopped.interrupted, len(stopped.history)) == (True, 3)
    assert "INTERRUPTED" in crmlang.dumps(stopped.spec)
    resumed = run(progress=lambda what, done, _: seen.append(done) if "fitness" in what else None)
    assert seen == [2, 3, 4]
    assert crmlang.dumps(resumed.spec) == crmlang.dumps(small_run(drawn, method).spec)
    with pytest.raises(crmlang.CrmError, match="other inputs or options"):
        run(seed=1)


def die_once(marker, work, job):
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        return work(job)
    return os.kill(os.getpid(), signal.SIGKILL)


class Deadly:
    """An executor that loses a worker in its third batch of jobs."""

    def __init__(self, executor, marker):
        self.executor, self.marker, self.batches = executor, marker, 0

    def map(self, work, jobs):
        self.batches += 1
        return self.executor.map(
            partial(die_once, self.marker, work) if self.batches == 3 else work, jobs
        )


def test_a_cluster_gives_the_same_bytes_though_a_worker_dies(
    drawn, local_cluster, tmp_path, cli, write
):
    local_cluster.scale(2)
    with cluster_executor(local_cluster.scheduler_address) as executor:
        found = small_run(drawn, "paper", executor=Deadly(executor, tmp_path / "died"))
    assert (tmp_path / "died").exists()
    assert crmlang.dumps(found.spec) == crmlang.dumps(small_run(drawn, "paper").spec)

    drawn.write(tmp_path / "pos.fa")
    inputs = "--pos", tmp_path / "pos.fa", "--motifs", write("m.crm", crmlang.dumps(MOTIFS))
    run = partial(cli, "learn", "hmm", *inputs, "--generations", 3)
    remote = run("--scheduler", local_cluster.scheduler_address)
    assert (remote.status, remote.out) == (0, run().out)


def test_the_commands_from_sequences_alone(cli, write, tmp_path):
    pos = write("pos.fa", fasta(planted(random_records(60, 60, 0), WORDS["B"], 0), "p"))
    neg = write("neg.fa", fasta(random_records(60, 60, 1), "n"))
    spec, roc, page = (tmp_path / name for name in ("out.crm", "roc.tsv", "page.html"))
    outputs = "-o", spec, "--roc", roc, "--report", page
    search = "--discover", 1, "--generations", 1, "--cv", 2
    (report,) = cli("learn", "hmm", "--pos", pos, "--neg", neg, *search, *outputs).rows
    assert min(float(report["auroc"]), float(report["ap"])) > 0.95
    assert {line.split("\t")[0] for line in roc.read_text().splitlines()} == {
        "fold",
        "all",
        "1",
        "2",
    }
    assert "grammar1" in page.read_text()
    assert cli("check", spec).status == 0

    (name,) = (motif.name for motif in crmlang.load(spec).motifs)
    first = cli("grammar", spec, pos).rows[0]
    assert (first["from"], first["to"]) == ("start", name)
    assert float(first["count"]) == pytest.approx(60, abs=3)
    assert f'"start" -> "{name}"' in cli("grammar", spec, pos, "--dot").out


@METHODS
@pytest.mark.parametrize("records", [["ACGT"], ["N" * 40, "ACGTTGCA" * 5], ["", "TGACGTCATC"]])
def test_odd_records_give_a_spec_or_a_message(cli, write, method, records):
    inputs = "--pos", write("pos.fa", fasta(records, "p")), "--method", method
    motifs = write("m.crm", crmlang.dumps(MOTIFS))
    done = cli("learn", "hmm", *inputs, "--motifs", motifs, "--generations", 1, "--population", 4)
    if done.status:
        assert (done.status, done.err[:6]) == (2, "error[")
    else:
        assert crmlang.loads(done.out).models[0].members


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--selection", 1], "no option of the default method"),
        (["--method", "paper", "--patience", 1], "no option of the paper method"),
        (["--blocks", 1], "must be from 2 to 100"),
        (["--penalty", "nan"], "must be from"),
        (["--roc", "roc.tsv"], "needs --cv"),
        (["--checkpoint", "notes.txt"], "this is no checkpoint"),
    ],
)
def test_options_that_make_no_sense_are_refused(cli, write, tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(tmp_path)
    write("pos.fa", fasta(random_records(5, 50, 0), "p"))
    write("notes.txt", "mine")
    motifs = write("m.crm", crmlang.dumps(MOTIFS))
    done = cli("learn", "hmm", "--pos", "pos.fa", "--motifs", motifs, *options)
    assert done.status == 2
    assert said in done.err
