"""The workbench on an `hmm` and an `ensemble`."""

import math
import random

import numpy as np
import pytest

import crmlang
from benchmarks.calibration import background_records, scan
from crmlang.api.reports import write_report
from crmlang.api.workbench import assess, explain, variants
from tests.generate import random_dna

WORDS = {"E": "CAGGTGCA", "G": "GATAAGAC"}
MOTIFS = "".join(
    f"motif {name} = counts {{\n"
    + "".join(" ".join("20" if b == base else "0" for b in "ACGT") + "\n" for base in word)
    + "}\n"
    for name, word in WORDS.items()
)
HMM = """hmm %s {
  block bg = loop 1 stay %s
  block e = pssm E
  block gap = linear 5
  block g = pssm G
  start -> bg
  bg -> e 0.5
  bg -> end 0.5
  e -> gap
  gap -> g
  g -> bg
}
"""
MODELS = HMM % ("one", 0.98) + HMM % ("two", 0.99) + "ensemble both {\none\ntwo\nthreshold 3\n}\n"
SPEC = crmlang.loads(MOTIFS + MODELS + "crm pair {\nsite e = E\nsite g = G\nspan <= 30bp\n}\n")
RNG = random.Random(0)
POS = [
    random_dna(RNG, 40) + WORDS["E"] + random_dna(RNG, 5) + WORDS["G"] + random_dna(RNG, 40)
    for _ in range(10)
]
NEG = [random_dna(RNG, 101) for _ in range(10)]


def test_explain_agrees_with_score_for_all_kinds_at_once():
    models = ["one", "both", "pair"]
    table = explain(SPEC, [POS[0], NEG[0]], model=models)
    scored = SPEC.score([POS[0], NEG[0]], model=models)
    assert list(table["model"]) == models * 2
    assert list(table["match"]) == list(scored["match"]) == [1, 1, 1, 0, 0, 0]
    assert list(table.sites["start"]) == [40, 53] * 3
    score = scored["score"][4]
    assert table["reason"][4] == (
        f"threshold 3: log-odds are {score:.2f} bits, {3 - score:.3g} short; no sites decoded"
    )


def test_removing_site_blocks_members_and_motifs():
    result = assess(SPEC, POS, NEG, model=["one", "both"])
    assert list(result.table["removed"]) == [
        *("nothing", "block e = pssm E", "block g = pssm G"),
        *("nothing", "one", "two", "threshold 3", "motif E", "motif G"),
    ]
    one, both = (model.verdicts for model in result.models)
    assert both["two"].scores == pytest.approx(one["nothing"].scores)
    assert np.all(both["motif E"].scores[:10] < both["nothing"].scores[:10] - 10)
    found = [(r.order, r.strands, r.gap, r.positives) for r in result.spacing if r.positives]
    assert found == [("E before G", "same", 5, 10)] * 2


def test_variants_score_the_flanks_of_an_allele(write):
    dna = POS[0]
    path = write("v.vcf", f"c\t50\t.\t{dna[49:52]}\t{dna[49]}\nc\t3\t.\t{dna[2]}\tN\n")
    (row,) = variants(SPEC, path, {"c": dna}, model="both", flank=30)
    both = dna[20:82], dna[20:50] + dna[52:82]
    expected = SPEC.score(both, model="both")["score"]
    assert [row.ref_score, row.alt_score] == pytest.approx(expected)
    assert row.difference < -10


def test_decoded_sites_are_calibrated():
    spec = crmlang.loads(MOTIFS + (HMM % ("m", 0.9)).replace("e -> gap", "e -> bg 0.9\n  e -> gap"))
    table = scan(spec, background_records(spec, np.full(5000, 200), seed=3))
    reached = len(set(table["sequence"][table["p"] <= 0.02]))
    assert 100 - 5 * math.sqrt(100) < reached < 100 + 4 * math.sqrt(100)


def test_a_report_maps_decoded_sites(tmp_path):
    write_report(assess(SPEC, POS, NEG, model="both"), tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text("utf-8").count('class="site"') == 20
