import re
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest

import crmlang
from crmlang.api.learning import read_candidates
from crmlang.io.sources import read_all
from crmlang.learn.inputs import read_dataset, with_fimo_hits
from crmlang.learn.markov import train_background, word_counts
from crmlang.learn.shuffling import shuffle
from crmlang.model import naming
from crmlang.model.background import contexts
from crmlang.model.spec import ResolvedSpec
from tests.planting import fasta, mirrored, random_records

GENES = random_records(12, 80, seed=0)
MATRICES = ">MA1.1 Pou5f1::Sox2\n9 0 0\n0 9 0\n0 0 9\n1 1 1.23456\n"


def names_of(sequences):
    return list(sequences.records.names)


def refusal(call, *args, **options):
    with pytest.raises(crmlang.CrmError) as raised:
        call(*args, **options)
    return raised.value.diagnostics[0]


def test_shuffles_keep_dinucleotides_and_other_letters():
    random = np.random.default_rng(0)
    shares = [0.4, 0.1, 0.05, 0.4, 0.03, 0.02]
    records = ["".join(random.choice(list("ACGTNa"), size, p=shares)) for size in range(150)]
    shuffled = shuffle(read_all(records, mask_lower=True), random).texts()
    for before, after in zip(records, map(bytes.decode, shuffled), strict=True):
        assert Counter(pairwise(before)) == Counter(pairwise(after))
        assert re.sub("[ACGT]", ".", before) == re.sub("[ACGT]", ".", after)


def test_every_shuffle_is_equally_likely():
    dna = "ACAGCATA"
    spellings = {"".join(order) for order in permutations(dna) if order[0] == dna[0]}
    valid = {text for text in spellings if Counter(pairwise(text)) == Counter(pairwise(dna))}
    shuffled = shuffle(read_all([dna] * 1000 * len(valid)), np.random.default_rng(0))
    counts = Counter(map(bytes.decode, shuffled.texts()))
    assert counts.keys() == valid
    assert all(880 < count < 1120 for count in counts.values())


def test_negatives_default_to_seeded_shuffles():
    data = read_dataset(GENES, tss=30)
    assert (data.shuffled, data.labels.sum(), len(data)) == (True, 12, 12 + 108)
    assert set(data.sequences.records.tss - data.sequences.records.starts) == {30}
    texts = data.sequences.texts()
    assert all(sorted(texts[i]) == sorted(texts[source]) for i, source in enumerate(data.family))
    assert texts == read_dataset(GENES).sequences.texts()
    assert texts != read_dataset(GENES, seed=1).sequences.texts()
    assert len(read_dataset(GENES, negatives=17).negatives) == 17


def test_a_gene_list_stands_against_the_other_promoters(write):
    promoters, listed = write("all.fa", fasta(GENES, "g")), write("list.txt", "G3\ng1\n")
    data = read_dataset(listed, promoters=promoters, tss=5)
    assert names_of(data.positives) == ["g1", "g3"]
    assert names_of(data.negatives) == ["g0", "g2", *(f"g{n}" for n in range(4, 12))]
    assert set(data.sequences.records.tss - data.sequences.records.starts) == {5}
    assert names_of(read_dataset(listed, ["g7"], promoters=promoters).negatives) == ["g7"]
    sampled = read_dataset(listed, promoters=promoters, negatives=4).negatives
    assert len(set(names_of(sampled)) - {"g1", "g3"}) == 4
    assert "--promoters" in refusal(read_dataset, listed).hint


def test_peaks_and_promoters_are_cut_from_a_genome(write):
    genome = write("genome.fa", fasta(GENES, "chr"))
    data = read_dataset(write("peaks.bed", "chr2\t10\t50\n"), genome=genome)
    assert data.positives.texts() == [GENES[2][10:50].encode()]
    genes = write("genes.bed", "chr0\t30\t60\ta\t0\t+\nchr1\t0\t40\tb\t0\t-\n")
    data = read_dataset(["b"], genome=genome, genes=genes, upstream=20)
    assert data.sequences.texts() == [mirrored(GENES[1][40:60]).encode(), GENES[0][10:30].encode()]


def test_records_in_both_classes_leave_the_negatives(caplog):
    data = read_dataset(fasta(GENES[:3], "g"), fasta(GENES, "g").lower())
    assert len(data.negatives) == 9
    assert "in both classes" in caplog.text
    assert refusal(read_dataset, fasta(GENES, "a"), fasta(GENES, "b")).code == "both-classes"


@pytest.mark.parametrize(
    ("pos", "neg", "options"),
    [
        ([], GENES, {}),
        (GENES, [], {}),
        (["NNNN"], None, {}),
        (["acgt"], GENES, {"mask_lower": True}),
        (["g0"], None, {"promoters": ">g0\nACGT\n"}),
    ],
)
def test_empty_classes_are_refused(pos, neg, options):
    assert refusal(read_dataset, pos, neg, **options).code == "empty-class"


@pytest.mark.parametrize("length", [1, 2, 4])
def test_word_counts_match_a_plain_count(length):
    records = [*GENES, "ACNGT", "", "A"]
    both = records + [mirrored(dna) for dna in records]
    seen = Counter(dna[at : at + length] for dna in both for at in range(len(dna)))
    assert word_counts(read_all(records).codes, length).tolist() == [
        seen[word] for word in contexts(length)
    ]


@pytest.mark.parametrize("order", [0, 2, 5])
def test_a_trained_background_can_be_written(order):
    background = train_background(read_all(["AT" * 5000]), order)
    assert crmlang.loads(crmlang.dumps(ResolvedSpec(background))).background == background
    assert background.order == order
    assert background.conditionals()["TATAT"[-order:] if order else ""][0] > 0.49 + 0.5 * bool(
        order
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("NKX2-5", "NKX2-5"),
        ("Pou5f1::Sox2", "Pou5f1_Sox2"),
        ("AP-1(bZIP)/ChIP/Homer", "AP-1"),
        ("1-TTTGCAT", "motif_1-TTTGCAT"),
        ('a" {\n#b.', "a_b"),
        ("--", "motif"),
        ("A", "A"),
    ],
)
def test_any_text_becomes_a_name(text, name):
    assert naming.valid_name(text) == name
    spec = crmlang.loads(f'motif {name} = iupac "ACG"\ncrm m {{\nsite s = {name} | {name}\n}}')
    assert spec.motifs[0].name == name


def test_names_are_kept_where_they_are_unique():
    entries = [("M1", "RAP1"), ("M2", "ABF1"), ("M3", "ABF1"), ("M4", ""), ("M4", "")]
    assert naming.motif_names(entries) == ["RAP1", "ABF1_M2", "ABF1_M3", "M4", "M4_2"]
    assert naming.unique_names(["a", "a", "a_2"]) == ["a", "a_3", "a_2"]


def test_candidates_come_from_files_specs_and_jaspar(write):
    spec = write("own.crm", 'motif mine = jaspar "MA0359.3" where score >= 9\n')
    candidates = read_candidates([spec, write("m.pfm", MATRICES)], jaspar="Fungi")
    mine, pair, *fungal = candidates.given
    assert (mine.name, mine.cutoff.value, candidates.discover) == ("mine", 9, 0)
    assert (pair.name, pair.cutoff, pair.profile.rows[2][3]) == ("Pou5f1_Sox2", None, 1.23)
    assert candidates.ids[:2] == ("mine", "MA1.1")
    assert "RAP1" in {motif.name for motif in fungal}
    assert (
        crmlang.loads(crmlang.dumps(ResolvedSpec(motifs=candidates.given))).motifs
        == candidates.given
    )
    assert read_candidates().discover == 5
    assert refusal(read_candidates, jaspar="fungus").hint == "did you mean 'fungi'?"


HEADER = "motif_id\tmotif_alt_id\tsequence_name\tstart\tstop\tstrand\tscore\tp-value\tq-value\tmatched_sequence\n"  # noqa: E501
ROWS = "MA1.1\t\tn\t2\t4\t-\t4.5\t0.01\t\tACG\nMA1.1\t\tp\t3\t5\t+\t5\t0.01\t\t\n"


@pytest.fixture
def fimo(write):
    candidates = read_candidates(write("m.pfm", MATRICES))

    def read(text, **options):
        data = read_dataset({"p": "TTACGacg"}, {"m": "TT", "n": "ACGTT"}, **options)
        return with_fimo_hits(data, write("fimo.tsv", text), candidates)

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS + "\n# FIMO (Find Individual Motif Occurrences)\n",
        HEADER + ROWS + HEADER + ROWS + "MA1.1\t\tother\t1\t3\t+\t5\t0.01\t\t\n",
        (HEADER + ROWS).replace("\t", ",").replace("\n", "\r\n"),
        "q-value\tmotif_id\tsequence_name\tstart\tstop\tstrand\tscore\n"
        "\tMA1.1\tn\t2.0\t4.0\t-\t4.5\n\tMA1.1\tp\t3\t5\t+\t5\n",
        "#pattern name\tsequence name\tstart\tstop\tstrand\tscore\n"
        "MA1.1\tn\t4\t2\t-\t4.5\nMA1.1\tp\t3\t5\t+\t5\n",
    ],
)
def test_fimo_hits_follow_their_records(fimo, text):
    data = fimo(text)
    assert [column.tolist() for column in data.hits] == [[2, 13], [0, 1], [5, 4.5]]
    taken = data.take(np.array([2, 0]))
    assert [column.tolist() for column in taken.hits] == [[1, 8], [1, 0], [4.5, 5]]


def test_fimo_hits_on_masked_letters_are_dropped(fimo):
    text = HEADER + ROWS + "MA1.1\t\tp\t6\t8\t+\t5\t0.01\t\tacg\n"
    assert (len(fimo(text).hits.start), len(fimo(text, mask_lower=True).hits.start)) == (3, 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("MA2\t\tp\t3\t5\t+\t5", "no motif 'MA2'"),
        ("MA1.1\t\tp\t3\t6\t+\t5", "4 bases long"),
        ("MA1.1\t\tp\t7\t9\t+\t5", "outside its record"),
        ("MA1.1\t\tp\t1\t3\t+\t5\t0.1\t\tACG", "reads TTA"),
        ("MA1.1\t\tp\t3\t5\t?\t5", "expected"),
        ("MA1.1\t\tp\t3\t5\t+\tnan", "expected"),
        ("MA1.1\t\tp\t3", "expected"),
    ],
)
def test_a_bad_fimo_row_is_named(fimo, row, cause):
    problem = refusal(fimo, HEADER + ROWS + row)
    assert problem.span.line == 4
    assert cause in problem.message


def test_a_fimo_table_must_cover_both_classes(fimo):
    assert "no hit in the negatives" in refusal(fimo, HEADER + ROWS.split("\n")[1]).message
    assert refusal(fimo, ROWS).code == "not-fimo"


@pytest.mark.parametrize("learn", [crmlang.learn_crm, crmlang.learn_hmm])
def test_a_learner_that_discovers_no_motif_says_so(learn):
    with pytest.raises(crmlang.CrmError, match="no motif was found"):
        learn(["ACG", "GTA", "TTC"], ["CCA", "GAT", "ACA"])
