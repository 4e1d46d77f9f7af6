"""`score`, `scan` and `compile` of hmms and ensembles."""

import json
import math

import numpy as np
import pytest

import crmlang
from crmlang.api.sampling import sample
from crmlang.io.sequences import reverse_complement
from crmlang.io.sources import read_all
from crmlang.workbench.running import decoded_rows
from tests.conftest import ROOT
from tests.naive_hmm import enumerated, random_spec

MOTIFS = """
motif A = iupac "CACGTGAC"
motif B = counts {
  9 0 0 1
  0 0 10 0
  10 0 0 0
  0 0 0 10
  10 0 0 0
  8 0 2 0
  0 1 9 0
  0 9 0 1
}
"""
ONLY_A = (
    "hmm a {\nblock bg = loop 1 stay 0.98\nblock a = pssm A\nstart -> bg\nbg -> a\na -> bg\n}\n"
)
BOTH = """hmm both {
  block bg = loop 1 stay 0.98
  block a = pssm A
  block b = pssm B
  start -> bg
  bg -> a
  bg -> b
  a -> bg
  b -> bg
}
"""
DNA = "T" * 20 + "CACGTGAC" + "T" * 10 + "GCTTATCT" + "T" * 200 + "AGATAGGC" + "T" * 9


def places(table):
    return [(row.start, row.end, row.strand, row.motif) for row in table]


@pytest.mark.parametrize("seed", range(10))
def test_scores_are_likelihoods_against_the_background(seed):
    spec, dna = random_spec(seed), "ACNGTA"
    (row,) = spec.score(dna)
    with np.errstate(divide="ignore"):
        expected = np.log(enumerated(spec, dna)[0])
    background = sum(math.log2(spec.background.composition["ACGT".index(b)]) for b in "ACGTA")
    assert row.loglik == pytest.approx(expected)
    assert row.score == pytest.approx(expected / math.log(2) - background)
    assert row.match == (row.score >= 0)


def test_the_exported_model_gives_hmmlearn_the_same_likelihood():
    pytest.importorskip("hmmlearn")
    from benchmarks.hmm import as_hmmlearn, symbols

    spec = crmlang.load(ROOT / "specs" / "muscle_grammar.crm")
    records = sample(spec, 5).records
    peer = as_hmmlearn(spec.compile()["models"][0])
    expected = [peer.score(symbols(dna)) for dna in records.values()]
    assert spec.score(records)["loglik"] == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("viterbi", [False, True])
def test_sites_and_their_filters(viterbi):
    spec = crmlang.loads(MOTIFS + BOTH)
    every = [(20, 28, "+", "A"), (38, 46, "-", "B"), (246, 254, "+", "B")]
    found = spec.scan(DNA, viterbi=viterbi)
    assert places(found) == every
    assert (found["posterior"] > 0.9).all()
    assert places(spec.scan(DNA, viterbi=viterbi, within=10)) == every[:2]
    assert places(spec.scan(DNA, viterbi=viterbi, within=9)) == []
    assert places(spec.scan(DNA, viterbi=viterbi, min_bits=13)) == every[:2]
    written = crmlang.loads(MOTIFS.replace("counts", "counts where score >= 13") + BOTH)
    assert places(written.scan(DNA, viterbi=viterbi)) == every[:2]


def test_a_palindrome_is_one_site_with_the_posterior_of_both_strands():
    spec = crmlang.loads('motif A = iupac "CACGCGTG"\n' + ONLY_A)
    (site,) = spec.scan("TTTTCACGCGTGTTTT")
    assert (site.strand, site.posterior > 0.99) == ("+", True)


def test_bits_are_those_of_hits_under_a_markov_background():
    rows = "\n".join(f"{base} 0.1 0.2 0.3 0.4" for base in "CGT")
    background = f"background A 0.3 C 0.2 G 0.2 T 0.3 {{\nA 0.4 0.3 0.2 0.1\n{rows}\n}}"
    spec = crmlang.loads(background + MOTIFS.replace("counts", "counts where score >= 0") + BOTH)
    records = sample(spec, 20, length=300).records
    hits = {(h.sequence, h.start, h.strand, h.motif): h.score for h in spec.sites(records)}
    sites = spec.scan(records)
    assert len(sites) > 50
    assert sites["bits"] == pytest.approx(
        [hits[s.sequence, s.start, s.strand, s.motif] for s in sites]
    )


def test_sites_mirror_on_the_reverse_complement():
    dna = "ACGT" * 500 + sample(crmlang.loads(MOTIFS + BOTH), 1).records["both_1"] + "ACGT" * 500
    spec = crmlang.loads(MOTIFS + BOTH)
    one, other = spec.scan(dna), spec.scan(reverse_complement(dna.encode()).decode())
    assert len(one) > 10
    assert one["start"].tolist() == (len(dna) - other["end"][::-1]).tolist()
    assert one["score"] == pytest.approx(other["score"][::-1])


def test_an_ensemble_averages_log_odds_and_counts_votes():
    ensemble = "ensemble e {\nboth versus a\na\nthreshold 100\n}"
    spec = crmlang.loads(MOTIFS + BOTH + ONLY_A + ensemble)
    both, _ = spec.score(DNA, model=["both", "a"])["score"]
    (row,) = spec.score(DNA)
    assert (row.model, row.score, row.match) == ("e", pytest.approx(both / 2), 0)
    assert spec.scan(DNA)["votes"].tolist() == [1, 0.5, 0.5]


def test_a_posterior_line_lengthens_only_the_plain_list_of_sites():
    dna = DNA + "AGATTACA" + "T" * 9
    short, long = (
        crmlang.loads(f"{MOTIFS}{BOTH}ensemble e {{\nboth\n{line}\n}}")
        for line in ("", "posterior >= 0.01")
    )
    assert len(long.scan(dna)) == len(short.scan(dna, min_posterior=0.01)) > len(short.scan(dna))
    for how in {"modules": True}, {"within": 100}, {"viterbi": True}, {"min_posterior": 0.5}:
        assert long.scan(dna, **how)["end"].tolist() == short.scan(dna, **how)["end"].tolist()
    assert len(decoded_rows(long, "e", read_all(dna)).start) == len(short.scan(dna))


def test_modules_and_tracks(cli, write):
    spec, dna = write("s.crm", MOTIFS + BOTH), write("d.fa", f">d\n{DNA}\n")
    (module,) = cli("scan", spec, dna, "--modules").rows
    assert (module["start"], module["end"], module["sites"].count("=")) == ("20", "46", 2)
    assert cli("scan", spec, dna, "--format", "bed").out.startswith("d\t20\t28\tA\t99")
    lines = cli("scan", spec, dna, "--format", "bedgraph").out.splitlines()
    high = [range(int(a), int(b)) for _, a, b, level in map(str.split, lines) if float(level) > 0.5]
    assert [at for run in high for at in run] == [*range(20, 28), *range(38, 46), *range(246, 254)]
    everything = crmlang.load(spec).track({"x": DNA, "y": "ACGT"}, blocks=["bg", "a", "b"])
    assert [tuple(row) for row in everything] == [("x", 0, len(DNA), 1), ("y", 0, 4, 1)]


def test_modules_and_hmms_share_one_pass(cli, write, chunk_size):
    chunk_size(64)
    spec = write("s.crm", MOTIFS + "crm m {\nsite a = A\n}\n" + BOTH)
    dna = write("d.fa", f">x\n{DNA}\n>y\nACGT\n")
    rows = [(row["sequence"], row["model"], row["match"]) for row in cli("score", spec, dna).rows]
    assert rows == [("x", "m", "1"), ("x", "both", "1"), ("y", "m", "0"), ("y", "both", "0")]
    for kind in "tsv", "bed", "gff3", "jsonl":
        assert cli("scan", spec, dna, "--format", kind).out.count("both") == 3


def test_a_record_that_cannot_be_produced_is_reported(cli, write):
    spec = write("s.crm", "hmm h {\nblock b = linear 3\nstart -> b\nb -> end\n}")
    dna = write("d.fa", ">fits\nACG\n>long\nACGT\n")
    done = cli("score", spec, dna)
    assert [(row["score"], row["match"]) for row in done.rows] == [("0.0000", "1"), ("-inf", "0")]
    assert "cannot produce long" in done.err
    assert cli("scan", spec, dna, "--viterbi").rows == []


def test_threads_and_chunks_change_nothing(chunk_size):
    spec = crmlang.loads(MOTIFS + BOTH)
    records = sample(spec, 3, length=100_000).records
    expected = repr([list(call(records, threads=1)) for call in (spec.scan, spec.score)])
    chunk_size(30_000)
    assert repr([list(call(records, threads=3)) for call in (spec.scan, spec.score)]) == expected


def test_no_records_give_no_rows():
    spec = crmlang.loads(MOTIFS + BOTH)
    tables = spec.scan([]), spec.scan([], modules=True), spec.score([]), spec.track([])
    assert list(map(len, tables)) == [0] * 4


def test_compile_exports_states_and_the_block_graph(cli, write):
    spec = write("s.crm", MOTIFS + BOTH)
    (model,) = json.loads(cli("compile", spec, "--json").out)["models"]
    assert sum(state["block"] == "b" for state in model["states"]) == 2 * 8 + 2
    assert '"bg" -> "a" [label="0.5"' in cli("compile", spec, "--dot").out
    assert "flat: 37 states" in cli("compile", spec).out


@pytest.mark.parametrize(
    "options",
    [
        ["--all"],
        ["--min-posterior", "2"],
        ["--block", "bg"],
        ["--format", "bedgraph", "--block", "gb"],
        ["--format", "bedgraph", "--viterbi"],
    ],
)
def test_options_that_make_no_sense_are_refused(options, cli, write):
    assert (
        cli("scan", write("s.crm", MOTIFS + BOTH), write("d.fa", ">d\nACGT"), *options).status == 2
    )
