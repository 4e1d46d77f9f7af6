"""The bundled specs find what their comments say, in real DNA."""

import numpy as np
import pytest

import crmlang
from tests.conftest import ROOT


def load(name):
    return crmlang.load(ROOT / "specs" / f"{name}.crm")


@pytest.mark.parametrize(
    ("spec", "model", "genes"),
    [
        ("figure1", "figure1", "rESR_PAC"),
        ("figure2", "figure2", "iESR"),
        ("yeast_pac_rrpe", "pac_rrpe", "rESR_PAC"),
        ("yeast_rap1", "rap1_pair", "rESR_RP"),
        ("yeast_rap1", "rap1_fhl1", "rESR_RP"),
    ],
)
def test_yeast_modules_are_enriched_in_their_genes(spec, model, genes, data):
    scores = load(spec).score(data / "yeast" / "promoters.fa.gz", model=model)
    listed = np.isin(
        scores["sequence"], (data / "yeast" / "sets" / f"{genes}.txt").read_text().split()
    )
    assert scores["match"][listed].mean() > 3 * scores["match"][~listed].mean() > 0


def test_sox2_oct4_marks_oct4_peaks(data):
    peaks, others = (
        load("sox2_oct4").score(data / "chip" / f"oct4.{k}.fa.gz") for k in ("pos", "neg")
    )
    assert peaks["match"].mean() > 0.4
    assert others["match"].mean() < 0.02


def test_the_gap_cluster_finds_the_stripe_3_7_enhancer_of_eve(data):
    matches = load("fly_gap_cluster").scan(data / "fly" / "eve_locus.fa")
    assert any(match.start >= 916 and match.end <= 1428 for match in matches)


def test_every_public_name_loads():
    assert all(getattr(crmlang, name).__name__ == name for name in crmlang.__all__)
