import math
import random

import numpy as np
import pytest
from scipy.stats import false_discovery_control

import crmlang
from benchmarks import calibration
from benchmarks.calibration import background_records, scan
from crmlang.workbench.significance import holding, nulls
from tests.generate import random_dna

WORDS = "TGACTCAGCA", "CCGGAAGTGA", "GGGCATGGTC", "CATTTG"
RARE = "".join(f'motif M{i} = iupac "{word}"\n' for i, word in enumerate(WORDS))
IN_A_ROW = "site a = M0 strand +\nsite b = M1 strand +\n"


@pytest.mark.parametrize(
    ("lines", "dna", "placings", "bases"),
    [
        (IN_A_ROW + "a before b by 5..7bp", "{0}AAAAAA{1}", lambda n: 3 * (n - 25), 20),
        (
            IN_A_ROW + "a before b by 6bp\neither orientation",
            "{0}AAAAAA{1}",
            lambda n: 2 * (n - 25),
            20,
        ),
        (IN_A_ROW + "a before b by 6bp\nb within 9bp of tss", "{0}AAAAAA{1}", lambda n: 10, 20),
        (IN_A_ROW + "a before b", "{0}AAAAAA{1}", lambda n: math.comb(n - 18, 2), 20),
        (
            "site g = 3 of M0 | M2\nspan <= 50bp",
            "{0}{2}A{0}",
            lambda n: 4**3 * sum((free + 1) * (n - 29 - free) for free in range(21)),
            30,
        ),
        (
            "site a = M0 strand +\nsite b = M3 strand +\na before b by -2bp",
            "{0}TTTG",
            lambda n: n - 13,
            14,
        ),
    ],
)
@pytest.mark.parametrize("length", [130, 5000])
def test_very_rare_matches_have_the_p_that_counting_gives(lines, dna, placings, bases, length):
    spec = crmlang.loads(f"{RARE}crm m {{\n{lines}\n}}")
    (match,) = scan(spec, dna.format(*WORDS).rjust(length, "A"))
    assert match.p == pytest.approx(placings(length) / 4**bases, rel=0.12, abs=0)
    assert match.e == pytest.approx(match.p, rel=0.01, abs=0)


@pytest.mark.parametrize("case", calibration.CASES)
def test_p_and_e_are_calibrated_on_simulated_background(case, monkeypatch):
    monkeypatch.setattr(nulls, "_WELL_COUNTED", 10**5)  # so that all rests on planting
    background, lines = calibration.CASES[case]
    spec = crmlang.loads(f"{background}{calibration.MOTIFS}crm m {{\n{lines}\n}}\n")
    lengths = np.random.default_rng(0).integers(410, 501, 20_000)
    table = scan(spec, background_records(spec, lengths, seed=1))
    for expected in (300, 60):
        reached = len(set(table["sequence"][table["p"] <= expected / len(lengths)]))
        slack = 3 * math.sqrt(expected) + 0.1 * expected  # the count's noise, and the estimate's
        assert abs(reached - expected) < slack
        assert abs(np.count_nonzero(table["e"] <= expected) - expected) < slack


def test_p_belongs_to_the_record_and_e_to_the_input(chunk_size):
    spec = crmlang.loads(f"{RARE}crm m {{\n{IN_A_ROW}a within 20bp of b\n}}")
    record = "A" * 100 + WORDS[0] + WORDS[1]
    (alone,) = scan(spec, [("twin", record)])
    chunk_size(70)
    first, second = scan(spec, [("twin", record), ("tiny", "AC"), ("twin", record * 1 + "A" * 880)])
    assert (first.sequence, second.sequence, first.p) == ("twin", "twin", alone.p)
    assert second.p > 8 * first.p
    assert first.e == pytest.approx(first.p + second.p, rel=0.01, abs=0)


def test_a_module_without_bound_is_refused_on_a_chromosome():
    spec = crmlang.loads(f"{RARE}crm m {{\n{IN_A_ROW}}}")
    with pytest.raises(crmlang.CrmError, match="span <= 500bp"):
        scan(spec, "A" * 60_000 + WORDS[0] + WORDS[1])


def test_q_is_benjamini_hochberg_over_every_word_tried(chunk_size, monkeypatch):
    monkeypatch.setattr(holding, "_IN_MEMORY", 1000)
    chunk_size(500)
    rng = random.Random(0)
    spec = crmlang.loads(calibration.MOTIFS.replace("1e-3", "1e-2"))
    planted = "".join(motif.profile.consensus for motif in spec.motifs)
    records = [random_dna(rng, rng.randint(0, 900), "ACGT" * 9 + "N") + planted for _ in range(20)]
    table = spec.sites(records, q=True)
    for motif in spec.motifs:
        words = (dna[at:][: motif.width] for dna in records for at in range(len(dna)))
        tests = 2 * sum(len(word) == motif.width and "N" not in word for word in words)
        own = table.take(table["motif"] == motif.name)
        expected = false_discovery_control(np.r_[own["p"], np.ones(tests - len(own))])
        assert own["q"] == pytest.approx(expected[: len(own)])
        assert own["q"].min() < 0.9


def test_the_commands_add_the_columns_that_python_does(cli, write):
    spec = write("pair.crm", RARE + f"crm pair {{\n{IN_A_ROW}a before b by 6bp\n}}\n")
    dna = write("one.fa", f">one\nCC{WORDS[0]}AAAAAA{WORDS[1]}CC\n")
    loaded = crmlang.load(spec)
    (row,) = cli("scan", spec, dna, "--significance", "--seed", 3).rows
    assert [float(row["p"])] == pytest.approx(
        loaded.scan(dna, significance=True, seed=3)["p"], 1e-5
    )
    rows = cli("sites", spec, dna, "--q").rows
    assert [float(row["q"]) for row in rows] == pytest.approx(loaded.sites(dna, q=True)["q"], 1e-5)
