import math
import random

import numpy as np
import pytest

import crmlang
from crmlang.hits import scanner
from tests.generate import random_background, random_dna, random_matrix
from tests.naive import naive_hits, naive_p, naive_words, reverse_complement


def listed(table, name=None):
    rows = (row for row in table if name in (None, row.sequence))
    return sorted((r.start, r.end, r.strand, r.motif, r.score) for r in rows)


def assert_same_hits(found, expected):
    assert [hit[:4] for hit in found] == [hit[:4] for hit in expected]
    assert [hit[4] for hit in found] == pytest.approx([hit[4] for hit in expected], abs=1e-6)


def random_motifs(rng, count):
    text = random_background(rng, rng.choice([0, 0, 1, 2, 3, 5]))
    for index in range(count):
        kind = rng.randrange(4)
        if kind == 0:
            letters = random_dna(rng, rng.randint(3, 9), "ACGTACGTRYWSKMBDHVN")
            text += f'motif m{index} = iupac "{letters}" where mismatches <= {rng.randint(0, 2)}\n'
        elif kind == 1:
            cutoff = rng.choice(["", "where p <= 0.05", "where relative >= 0.7"])
            text += random_matrix(rng, f"m{index}", 5, cutoff, rng.choice([0, 0.25, 1]))
        else:
            width = rng.choice([1, 2, 7, 12, 17, 31, 45])
            text += random_matrix(rng, f"m{index}", width, f"where score >= {-width // 3}")
    return crmlang.loads(text)


@pytest.mark.parametrize("seed", range(20))
def test_hits_are_those_of_the_definition(seed, chunk_size, monkeypatch):
    rng = random.Random(seed)
    spec = random_motifs(rng, rng.choice([1, 3, 10]))
    lengths = [0, 1, 4, 7, 60, 250]
    rng.shuffle(lengths)
    records = {f"r{n}": random_dna(rng, n, "ACGTacgt" * 8 + "uNR") for n in lengths}
    chunk_size(rng.choice([1, 7, 64, 1000]))
    monkeypatch.setattr(scanner, "_TILE", rng.choice([3, 32, 1000]))
    table = spec.sites(records, threads=rng.choice([1, 2]))
    for name, dna in records.items():
        assert_same_hits(listed(table, name), naive_hits(spec, dna))


@pytest.mark.parametrize("seed", range(8))
def test_the_reverse_complement_gives_mirrored_hits(seed):
    rng = random.Random(seed)
    spec, dna = random_motifs(rng, 6), random_dna(rng, 3000, "ACGT" * 20 + "N")
    flip = {"+": "-", "-": "+"}
    mirrored = [
        (3000 - e, 3000 - s, flip[strand], *rest) for s, e, strand, *rest in listed(spec.sites(dna))
    ]
    assert mirrored
    assert listed(spec.sites(reverse_complement(dna))) == sorted(mirrored)


@pytest.mark.parametrize("seed", range(6))
def test_p_is_the_exact_tail(seed):
    rng = random.Random(seed)
    spec = crmlang.loads(random_background(rng, 0) + random_matrix(rng, "M", 6, "where p <= 0.02"))
    words = naive_words(spec.motifs[0], spec.background)
    table = spec.sites(random_dna(rng, 1000))
    assert len(table) > 5
    assert list(table["p"]) == pytest.approx([naive_p(words, score) for score in table["score"]])
    assert table["p"].max() <= 0.02


@pytest.mark.parametrize("width", [11, 18])
def test_pooled_tails_are_within_a_thousandth(width):
    rng = random.Random(width)
    rows = "".join(
        " ".join(str(rng.random() ** 3 * 50) for _ in range(4)) + "\n" for _ in range(width)
    )
    (motif,) = crmlang.loads(f"motif M = counts where p <= 0.01 {{\n{rows}}}").compile()["motifs"]
    halves = [np.zeros(1), np.zeros(1)]
    for at, column in enumerate(motif["weights"]):
        halves[at % 2] = np.add.outer(halves[at % 2], column).ravel()
    below = np.searchsorted(np.sort(halves[0]), motif["threshold"] - 1e-7 - halves[1]).sum()
    assert 1 - below / 4**width == pytest.approx(0.01, rel=1e-3)


def test_the_first_and_last_windows_are_scanned():
    spec = crmlang.loads('motif M = iupac "GGATTA"')
    for length in range(70):
        assert list(spec.sites("GGATTA" + "C" * length + "GGATTA")["start"]) == [0, length + 6]


def test_no_hit_crosses_an_n_or_joins_two_records():
    spec = crmlang.loads('motif M = iupac "GGNNTA" where mismatches <= 1')
    assert len(spec.sites(["CCGGA", "TACC", "GGNNTA", "GGA-TA"])) == 0


def test_lower_case_counts_unless_masked():
    spec = crmlang.loads('motif M = iupac "GGATTA"')
    assert list(spec.sites("ggattaGGAUUAGGaTTA")["start"]) == [0, 6, 12]
    assert list(spec.sites("ggattaGGAUUAGGaTTA", mask_lower=True)["start"]) == [6]


def test_far_more_hits_than_expected_all_arrive():
    table = crmlang.loads('motif M = iupac "AAAAAAAAAA"').sites("A" * 200_000)
    assert np.array_equal(table["start"], np.arange(199_991))


def test_a_matrix_with_no_word_rare_enough_takes_its_best():
    spec = crmlang.loads("motif M = counts {\n9 1 0 0\n0 9 1 0\n0 9 0 1\n}")
    assert [(row.start, row.p) for row in spec.sites("ACCTTCCCTACG")] == [(0, 1 / 64)]


def test_an_all_zero_column_says_nothing():
    spec = crmlang.loads("motif M = counts pseudocount 0 {\n9 0 0 0\n0 0 0 0\n0 9 0 0\n}")
    assert [(row.start, row.score) for row in spec.sites("AACTAGC")] == [(0, 4.0), (4, 4.0)]


def test_hits_on_real_dna_agree_with_lightmotif(data):
    lightmotif = pytest.importorskip("lightmotif")
    from Bio import SeqIO
    from xopen import xopen

    with xopen(data / "yeast" / "genome.fa.gz") as stream:
        dna = str(next(SeqIO.parse(stream, "fasta")).seq).upper()
    spec = crmlang.load_motifs(data / "yeast" / "motifs.jaspar")
    table, striped = spec.sites(dna), lightmotif.stripe(dna)
    names = table["motif"]
    for motif, compiled in zip(spec.motifs, spec.compile()["motifs"], strict=True):
        counts = {
            base: [round(row[i]) for row in motif.profile.rows] for i, base in enumerate("ACGT")
        }
        if any(value % 1 for row in motif.profile.rows for value in row):
            continue  # lightmotif takes whole counts only
        forward = lightmotif.CountMatrix(counts).normalize(0.25).log_odds()
        ours = table.take(names == motif.name)
        for strand, matrix in (("+", forward), ("-", forward.reverse_complement())):
            theirs = np.array(list(matrix.calculate(striped))[:40_000])
            hits = ours.take((ours["strand"] == strand) & (ours["start"] < len(theirs)))
            # lightmotif adds in single precision.
            assert theirs[hits["start"]] == pytest.approx(hits["score"], abs=1e-3)
            theirs[hits["start"]] = -math.inf
            assert theirs.max() < compiled["threshold"] + 1e-3
