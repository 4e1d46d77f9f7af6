import random
import re

import numpy as np
import pytest

import crmlang
from crmlang.api.fitting import fit
from crmlang.api.sampling import sample
from crmlang.hmm import sampling
from crmlang.syntax.printer import print_line
from tests.conftest import ROOT
from tests.naive_hmm import enumerated, random_spec

TRUTH = """motif A = iupac "CACGTGACTA"

# A site, then a spacer.
hmm h {
  block bg = loop 1 stay 0.97 emit A 0.4 C 0.1 G 0.1 T 0.4  # AT-rich
  block a = pssm A forward 0.8
  block gap = jump 12 last 2 odds 0.6 0.1 0.3 emit A 0.03 C 0.47 G 0.47 T 0.03
  start -> bg
  bg -> a 0.8
  bg -> end 0.2
  a -> gap 0.7
  a -> bg 0.3
  gap -> bg
}
"""
NUMBER = r" [\d.]+(e-\d+)?"


def numbers(spec):
    hmm = spec.hmm("h")
    shares = [share for b in hmm.blocks if b.emission for share in b.emission.chain.composition]
    return [
        *(e.probability for e in hmm.edges),
        *(n for b in hmm.blocks for n in b.numbers),
        *shares,
    ]


def test_fitting_a_sample_recovers_the_numbers():
    truth = crmlang.loads(TRUTH)
    bare = re.sub(r" (stay|forward|odds|emit) .*|(?<=[a-z]) 0\.\d$", "", TRUTH, flags=re.M)
    fitted = fit(crmlang.loads(bare), sample(truth, 2000).records)
    assert numbers(fitted.spec) == pytest.approx(numbers(truth), abs=0.03)
    assert crmlang.loads(fitted.text) == fitted.spec


def test_fitting_recovers_a_markov_chain():
    rows = "A 0.7 0.1 0.1 0.1\nC 0.3 0.3 0.05 0.35\nG 0.25 0.25 0.25 0.25\nT 0.1 0.2 0.3 0.4"
    model = "hmm h {{\nblock b = loop 1 emit {}\nstart -> b\n}}"
    truth = crmlang.loads(model.format(f"A 0.25 C 0.25 G 0.25 T 0.25 {{\n{rows}\n}}"))
    fitted = fit(crmlang.loads(model.format("order 1")), sample(truth, 3, length=20_000).records)
    found, expected = (
        dict(s.hmm("h").blocks[0].emission.chain.chain) for s in (fitted.spec, truth)
    )
    assert np.allclose(list(found.values()), list(expected.values()), atol=0.02)


@pytest.mark.parametrize("labels", [None, 20])
@pytest.mark.parametrize("seed", range(12))
def test_training_never_lowers_its_objective(seed, labels):
    rng = random.Random(seed)
    records = ["".join(rng.choices("ACGTN", [8, 3, 4, 5, 1], k=k)) for k in (*range(1, 12), 80)]
    fitted = fit(random_spec(seed, 0.1), records, rounds=15, tolerance=0, labels=labels)
    steps = np.diff(fitted.history["h"])
    assert steps.min() > -1e-9 < steps[0]
    assert np.isfinite(numbers(crmlang.loads(fitted.text))).all()


def test_only_numbers_that_are_not_fixed_change(cli, write, tmp_path):
    text = TRUTH.replace("0.97", "0.97 fixed").replace("C 0.1", "C 0.1 fixed")
    text = text.replace("gap 0.7", "gap 0.7 fixed").replace("end 0.2", "end 0.2 fixed")
    dna = write("d.fa", ">d\n" + "ACGGT" * 50)  # never visits the site or the gap
    done = cli("fit", write("s.crm", text), dna, "-o", tmp_path / "out.crm")
    written = (tmp_path / "out.crm").read_text()
    assert done.status == 0
    assert re.sub(NUMBER, "", written) == re.sub(NUMBER, "", text)
    changed = [line for line in written.splitlines() if line not in text.splitlines()]
    assert len(changed) == 1
    assert re.search(r"stay 0.97 fixed emit A 0.22\d* C 0.1 fixed G 0.44", changed[0])


def test_a_fitted_spec_in_another_folder_still_finds_its_files(cli, write):
    write("in/lib.crm", TRUTH.splitlines()[0])
    spec = write("in/s.crm", TRUTH.replace(TRUTH.splitlines()[0], 'use "lib.crm"'))
    out = write("out/fitted.crm", "")
    assert cli("fit", spec, write("d.fa", ">d\nACGT"), "-o", out).status == 0
    assert crmlang.load(out).motifs == crmlang.load(spec).motifs
    assert cli("fit", spec, out.parent / "../d.fa", "-o", spec).status == 2


def test_label_priors_favour_sites_in_company():
    spec, site = (
        crmlang.loads(TRUTH.replace("gap 0.7", "gap 0").replace("bg 0.3", "bg 1")),
        "CACGTGACTA",
    )
    near, far = (
        fit(spec, f"AT{site}{'T' * 50}{site}AT", rounds=1, labels=d).history["h"][0]
        for d in (50, 49)
    )
    assert near > far + 2


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_records_are_drawn_as_often_as_the_model_says(seed):
    spec = random_spec(seed, 0)
    records, counts = np.unique(
        list(sample(spec, 20_000, length=3).records.values()), return_counts=True
    )
    shares = np.array([enumerated(spec, dna)[0] for dna in records])
    expected = 20_000 * shares / shares.sum()
    assert np.abs((counts - expected) / np.sqrt(expected + 1)).max() < 4.5


def test_the_truth_holds_the_sites_that_were_drawn(cli, write, tmp_path):
    spec = write("s.crm", TRUTH)
    done = cli("sample", spec, "-n", 30, "--truth", tmp_path / "truth.bed")
    assert (
        done.out
        == cli("sample", spec, "-n", 30).out
        != cli("sample", spec, "-n", 30, "--seed", 1).out
    )
    truth = [line.split() for line in (tmp_path / "truth.bed").read_text().splitlines()]
    hits = crmlang.load(spec).sites(done.out)
    assert len(truth) > 30
    assert truth == [[h.sequence, str(h.start), str(h.end), h.motif, "0", h.strand] for h in hits]


def test_a_length_that_cannot_be_is_refused():
    spec = crmlang.loads("hmm h {\nblock b = linear 3\nstart -> b\nb -> b\n}")
    assert len(sample(spec, 1, length=9).records["h_1"]) == 9
    with pytest.raises(crmlang.CrmError, match="no record of 10 bases"):
        sample(spec, 1, length=10)


MODULE = """
motif E = iupac "CANNTG"
motif G = iupac "AGATAA" where mismatches <= 1
motif S = jaspar "MA0083.1" where p <= 1e-4
motif R = iupac "GGGCG"
crm m {
  site e = E
  site g = G strand -
  site s = 2 of S
  e before g by 7..9bp
  s same strand as g
  module within 50bp of tss
  span <= 300bp
  score >= 50
  not upstream: R
  not between e and s: R
  either orientation
}
"""


@pytest.mark.parametrize("line", crmlang.loads(MODULE).models[0].lines[:-1], ids=print_line)
def test_near_misses_fail_by_the_chosen_line_alone(line):
    spec, text = crmlang.loads(MODULE), print_line(line)
    misses = sample(spec, 5, breaking=text).records
    assert not spec.score(misses)["match"].any()
    if not text.startswith("site"):
        assert crmlang.loads(MODULE.replace(text, "")).score(misses)["match"].all()


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.crm")), ids=lambda path: path.stem)
def test_samples_of_the_bundled_models_match_them(path):
    spec = crmlang.load(path)
    for model in spec.select() if spec.models else ():
        drawn = sample(spec, 20, model=model.name)
        scores = spec.score(drawn.records, model=model.name)
        assert len(drawn.truth)
        assert scores["score"].mean() > 0 if "loglik" in scores.columns else scores["match"].all()


def test_a_negative_seed_is_bad_input():
    spec = crmlang.loads('motif A = iupac "CAGGTG"\ncrm m {\nsite a = A\n}')
    records = ["CAGGTGACGT" * 5] * 10
    for call in (
        lambda: crmlang.sample(spec, 1, seed=-1),
        lambda: spec.scan(records, significance=True, seed=-1),
        lambda: crmlang.assess(spec, records, seed=-1),
        lambda: crmlang.discover(records, seed=-1),
        lambda: crmlang.learn_crm(records, records, motifs=spec, seed=-1),
        lambda: crmlang.learn_hmm(records, records, motifs=spec, seed=-1),
    ):
        with pytest.raises(crmlang.CrmError, match="a seed is 0 or more"):
            call()


@pytest.mark.parametrize(("stay", "count"), [(0.999999999, 2), (0.999, 1_000_000)])
def test_a_sample_that_would_grow_too_large_is_refused_early(stay, count, monkeypatch):
    walks, walk = [], sampling._walk
    monkeypatch.setattr(sampling, "_walk", lambda *given: walks.append(1) or walk(*given))
    spec = crmlang.loads(f"hmm h {{\nblock b = loop 1 stay {stay}\nstart -> b\nb -> end\n}}")
    with pytest.raises(crmlang.CrmError, match="at most 500,000,000"):
        crmlang.sample(spec, count)
    assert len(walks) < 100
