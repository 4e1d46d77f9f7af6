import numpy as np
import pytest

import crmlang
from crmlang.api.discovery import discover
from crmlang.learn.candidates import Candidates
from crmlang.learn.discover import words
from crmlang.learn.discover.field import STEPS_PER_BIT, Field
from crmlang.learn.discover.layout import MATRICES, WIDEST, Shape
from crmlang.learn.discover.search import REDUNDANT
from crmlang.learn.discover.similarity import Library
from crmlang.learn.inputs import read_dataset
from crmlang.model.background import UNIFORM, contexts
from crmlang.model.motif import Pattern
from crmlang.workers import Workers
from tests.planting import fasta, mirrored, planted, random_records

WORD = "TGACTCAGCA"
POSITIVES = planted(random_records(90, 150, seed=0), WORD, seed=0, share=0.7)
NEGATIVES = random_records(150, 150, seed=1)


def shares(motif):
    profile = Pattern(motif) if isinstance(motif, str) else motif.profile
    return np.array(profile.probabilities(UNIFORM.shares))


def likeness(first, second):
    return Library([shares(first)]).nearest(shares(second)).similarity


def ragged_field(seed):
    random = np.random.default_rng(seed)
    letters, odds = list("ACGTN"), [0.24] * 4 + [0.04]
    records = ["".join(random.choice(letters, size, p=odds)) for size in range(0, 90, 3)]
    data = read_dataset(records[::2], records[1::2])
    return [text.decode() for text in data.sequences.texts()], Field(data, data.family, UNIFORM)


def readings(dna, width):
    return {
        text[at : at + width] for text in (dna, mirrored(dna)) for at in range(len(dna) - width + 1)
    }


@pytest.mark.parametrize("shape", [Shape(0, 0, 3), Shape(2, 1, 2), Shape(2, 12, 2)])
def test_words_count_once_a_record_on_either_strand(shape):
    records, field = ragged_field(0)
    held = [
        {w[: shape.left] + w[-shape.right :] for w in readings(dna, sum(shape)) if "N" not in w}
        for dna in records
    ]
    assert words.count(field, np.ones(len(records), bool), shape).tolist() == [
        sum(word in some for some in held) if word <= mirrored(word) else 0
        for word in contexts(shape.left + shape.right)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("least", "most"), [(-90, 64), (60, 300)])  # an N bars even a strong site
def test_best_sites_match_trying_every_place(seed, least, most):
    records, field = ragged_field(seed)
    random = np.random.default_rng(seed)
    widths = [WIDEST, *random.integers(1, WIDEST, MATRICES - 1)]
    matrices = [random.integers(least, most, (width, 4)) / STEPS_PER_BIT for width in widths]
    for bits, scores, sites in zip(matrices, *field.best_sites(matrices, Workers(1)), strict=True):
        for dna, score, site in zip(records, scores, sites, strict=True):
            found = [list(map("ACGT".index, w)) for w in readings(dna, len(bits)) if "N" not in w]
            columns = np.arange(len(bits))
            assert score == max([0, *(bits[columns, word].sum() for word in found)])
            if score:
                assert bits[columns, field.bases(np.array([site]), len(bits))].sum() == score


def test_a_site_far_into_a_long_record_is_placed():
    data = read_dataset(["A" * 70_000 + "CCGGGG" + "A" * 70_000], ["ACGT"])
    field = Field(data, data.family, UNIFORM)
    _, sites = field.best_sites([shares("CCCCGG")], Workers(1))
    assert sites[0, 0] == 2 * (field.starts[0] + 70_000) + 1


def test_similarity_finds_the_offset_and_strand():
    library = Library([shares("TTTTTTTTTTTT"), shares("AACGGATC")])
    assert library.nearest(shares(mirrored("CGGATC"))) == (1, pytest.approx(0.75**0.5), 2, True)


@pytest.mark.parametrize("word", [WORD, "GATAAG", "CGGNNNNNNNNNNNCCGA", "CCACTAGGTGGCAGTACA"])
@pytest.mark.parametrize("negatives", [NEGATIVES, None])
def test_a_planted_motif_is_found_and_no_other(word, negatives):
    found = discover(planted(random_records(90, 150, seed=2), word, seed=2, share=0.7), negatives)
    assert [likeness(word, motif) > 0.9 for motif in found.spec.motifs] == [True]


def test_two_motifs_are_told_apart_and_variants_merge():
    records = planted(random_records(400, 150, seed=3), "CCAATCGGAT", seed=3, share=0.4)
    variants = [WORD, WORD, "TGACTCATCA", "TGAGTCAGCA", "TTACTCAGCA"]
    records = [
        planted([dna], variants[n % 5], seed=n, share=0.8)[0] for n, dna in enumerate(records)
    ]
    first, second = discover(records).spec.motifs
    assert min(likeness(WORD, first), likeness("CCAATCGGAT", second)) > REDUNDANT


@pytest.mark.parametrize("count", [5, 10])
def test_tiny_sets_are_searched_whole_and_marked_untested(count, caplog):
    positives = planted(random_records(count, 80, seed=4), WORD, seed=4)
    first = discover(positives, NEGATIVES[:count]).spec.motifs[0]
    assert likeness(WORD, first) > 0.85
    assert first.origin.startswith("untested")
    assert "untested" in caplog.text


@pytest.mark.parametrize("records", [["A"], ["ACGT", ""], ["A" * 50] * 3, ["ACGTN" * 9, "N"]])
def test_degenerate_records_give_a_valid_spec(records):
    spec = discover(records).spec
    assert crmlang.loads(crmlang.dumps(spec)) == spec


@pytest.mark.parametrize(
    "positives",
    [
        lambda seed: random_records(60, 150, seed),
        lambda seed: random_records(60, 600, seed),  # longer records hold more of any word
        lambda seed: random_records(30, 150, seed) * 8,  # copies are one piece of evidence
    ],
)
def test_chance_is_rarely_significant(positives):
    runs = [discover(positives(seed), NEGATIVES, seed=seed) for seed in range(10, 20)]
    assert not any(np.isnan(run.table["p"]).any() for run in runs)
    assert sum(bool(run.spec.motifs) for run in runs) <= 1


def test_learners_get_motifs_with_free_names_and_no_cutoffs():
    data = read_dataset(POSITIVES, NEGATIVES)
    (first,) = Candidates(discover=1).for_training(data)
    assert (likeness(WORD, first) > 0.95, first.cutoff) == (True, None)
    assert Candidates((first,), 1).for_training(data)[1].name == f"{first.name}_2"


def test_the_command_writes_a_spec_or_a_meme_file(cli, write, tmp_path):
    classes = write("p.fa", fasta(POSITIVES, "p")), write("n.fa", fasta(NEGATIVES, "n"))
    command = "discover", "--pos", classes[0], "--neg", classes[1]
    spec, meme = tmp_path / "found.crm", tmp_path / "found.meme"
    rows = cli(*command, "-o", spec, "--threads=1").rows
    assert [float(row["e"]) < 0.05 for row in rows] == [True, False, False, False, False]
    assert cli(*command, "--threads=3").out == spec.read_text()
    hits = {row["sequence"] for row in cli("sites", spec, classes[0]).rows}
    assert hits >= {f"p{n}" for n, dna in enumerate(POSITIVES) if WORD in dna + " " + mirrored(dna)}
    assert cli(*command, "-o", meme, "--all").status == 0
    written = crmlang.load_motifs(meme).motifs
    assert [motif.name for motif in written] == [row["motif"] for row in rows]
    assert shares(written[0]) == pytest.approx(shares(crmlang.load(spec).motifs[0]), abs=1e-5)
    assert cli(*command, "--jaspar=mice").status == 2


@pytest.mark.parametrize(("name", "factor"), [("oct4", "Pou5f1::Sox2"), ("ctcf", "CTCF")])
def test_chip_peaks_give_their_factor(data, name, factor):
    found = discover(*(data / "chip" / f"{name}.{side}.fa.gz" for side in ("pos", "neg")), count=1)
    (row,) = found.table
    assert (row.jaspar_name, row.similarity > 0.95, row.e < 1e-50) == (factor, True, True)
