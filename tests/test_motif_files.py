import csv
import gzip
import math
import random
from contextlib import suppress

import numpy as np
import pytest

import crmlang
from crmlang.io.motif_files import read_motifs
from tests.generate import mutated

COUNTS = [(4, 16, 0, 0), (19, 0, 1, 0), (0, 20, 0, 0), (0, 1, 17, 2), (1, 0, 0, 19)]
SHARES = [tuple(count / 20 for count in row) for row in COUNTS]


def rows(matrix, template="{values}", separator=" "):
    return "".join(
        template.format(n=n, base="ACGT "[min(n - 1, 4)], values=separator.join(map(str, row)))
        + "\n"
        for n, row in enumerate(matrix, 1)
    )


BY_BASE = list(zip(*COUNTS, strict=True))
TAB = "\t"
FILES = {
    "jaspar": (">M1 ARNT\n" + rows(BY_BASE, "{base} [{values}]"), "ARNT", COUNTS),
    "pfm": (">M1\n" + rows(BY_BASE), "", COUNTS),
    "labelled": ("M1\n" + rows(BY_BASE, "{base}:\t{values}", TAB), "", COUNTS),
    "cluster_buster": (">M1\n# GAP: 10\n" + rows(COUNTS), "", COUNTS),
    "spreadsheet": (">M1,,,,\n,A,C,G,T\n" + rows(COUNTS, "{n},{values}", ","), "", COUNTS),
    "transfac": (
        "AC M1\nXX\nID ARNT\nP0 T G C A\n"
        + rows([r[::-1] for r in COUNTS], "0{n} {values} N")
        + "XX\n//\n",
        "ARNT",
        COUNTS,
    ),
    "homer": (">M1\tARNT x\t6.1\t-9\t0\n" + rows(SHARES, separator=TAB), "ARNT x", SHARES),
    "cisbp": (
        "TF Name\tARNT\nMotif\tM1\nPos\tA\tC\tG\tT\n" + rows(SHARES, "{n}\t{values}", TAB),
        "ARNT",
        SHARES,
    ),
    "meme": (
        "MEME version 4\n\nMOTIF M1 ARNT\nlog-odds matrix:\n"
        + rows([(100, -200, 5, 5)] * 5)
        + "letter-probability matrix: alength= 4 w= 5 nsites= 20\n"
        + rows(SHARES)
        + "URL x\n",
        "ARNT",
        SHARES,
    ),
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines": lambda text: text.replace("\n", " \n\n").encode(),
    "title": lambda text: f"Motifs from 2 labs\n{text}".rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", FILES)
def test_each_format_as_people_save_it(kind, saved, write):
    text, name, matrix = FILES[kind]
    entries = read_motifs(write("motifs.txt", SAVED[saved](text * 2)))
    assert [(e.id, e.name, list(e.matrix.rows)) for e in entries] == [("M1", name, matrix)] * 2
    assert entries[0].matrix.kind == ("counts" if matrix is COUNTS else "probabilities")


def test_public_files_agree_with_their_table(data):
    with open(data / "formats" / "expected.tsv") as table:
        expected = [list(row.values()) for row in csv.DictReader(table, delimiter="\t")]
    for file, *facts in expected:
        if facts[0] == "0":
            with pytest.raises(crmlang.CrmError, match="no motif"):
                read_motifs(data / "formats" / file)
            continue
        entries = read_motifs(data / "formats" / file)
        first = entries[0]
        found = len(entries), first.id, first.name, first.matrix.width, first.matrix.consensus
        assert list(map(str, found)) == facts, file


@pytest.mark.parametrize("base", [2, math.e, 10])
def test_counts_probabilities_and_log_odds_of_one_motif_score_alike(base, write):
    shares = (np.array(COUNTS) + 0.25) / 21
    forms = COUNTS, shares, np.log(shares * 4) / math.log(base), np.log(shares) / math.log(base)
    spec = crmlang.load_motifs(
        write("m", "".join(f">m{n}\n{rows(f)}" for n, f in enumerate(forms)))
    )
    for motif in spec.compile()["motifs"]:
        assert np.array(motif["weights"]) == pytest.approx(np.log2(shares * 4))


def test_a_zero_probability_forbids_its_letter_unless_a_pseudocount_is_given(write):
    write("m.meme", FILES["meme"][0])
    text = 'motif A = file "m.meme" where relative >= 0\n'
    text += 'motif B = file "m.meme" pseudocount 1 where score >= 0'
    hits = crmlang.load(write("a.crm", text)).sites({"near": "CACGG"})
    assert [row.motif for row in hits if row.strand == "+"] == ["B"]


def test_repeated_ids_are_all_kept(write, cli):
    path = write("twice.jaspar", FILES["jaspar"][0] * 2)
    outcome = cli("sites", path, write("a.fa", ">a\nCACGT\n"))
    assert [row["motif"] for row in outcome.rows] == ["M1", "M1_2"]
    assert "repeats" in outcome.err
    with pytest.raises(crmlang.CrmError, match='"M1" ARNT, "M1_2" ARNT'):
        crmlang.load(write("a.crm", 'motif M = file "twice.jaspar" id "ARNT"'))


def test_a_square_matrix_is_turned_by_its_sums_or_refused(write):
    for matrix in (COUNTS[:4], zip(*COUNTS[:4], strict=True)):
        assert list(read_motifs(write("m", rows(matrix)))[0].matrix.rows) == COUNTS[:4]
    with pytest.raises(crmlang.CrmError, match="bases or positions"):
        read_motifs(write("m", "0 9 0 0\n0 0 9 0\n0 0 0 9\n9 0 0 0\n"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "no motif"),
        (">seq\nACGTACGT\n", 1, "no matrix"),
        (">a\n>b\n1 2 3 4\n", 1, "no matrix"),
        (">a\n1 2 3 4\n1 2 3\n", 3, "3 numbers"),
        (">a\n1 2 3 4\n1 NA 3 4\n1 2 3 4\n", 3, "other than numbers"),
        (">a\n1 2 3 4\nNA 2 3 4\n1 2 3 4\n", 3, "other than numbers"),
        (">a\nA [1 2]\nC [1 2]\nG [1 2]\n", 4, "each base"),
        ("1 NaN 3 4\n1 2 3 4\n", 1, "other than numbers"),
        ("Pos A C G T\n1 n/a 2 3 4\n2 1 2 3 4\n", 2, "other than numbers"),
        ("Pos A C G T\n1 2 3 4\n2 1 2 3 4\n", 2, "lacks a number"),
        ("Pos A C G\n" + "".join(f"{n} 1 2 3\n" for n in range(1, 6)), 2, "numbered"),
        (">a\n0 0 0 0\n", 2, "zeros"),
        ("MOTIF a\nletter-probability matrix: w= 3\n1 0 0 0\n", 3, "declares"),
        ("MOTIF a\nletter-probability matrix:\n0.5 0.1 0.1 0.1\n", 3, "add up"),
        ("MOTIF a\nletter-probability matrix:\n1 0 0 0\nMOTIF b\n", 4, "no matrix"),
    ],
)
def test_a_bad_file_names_its_line(text, line, cause, write):
    with pytest.raises(crmlang.CrmError, match=cause) as raised:
        read_motifs(write("bad.txt", text))
    assert raised.value.diagnostics[0].span.line == line


@pytest.mark.parametrize("kind", FILES)
def test_damaged_files_give_a_usable_motif_or_a_diagnostic(kind, write):
    rng = random.Random(kind)
    for _ in range(100):
        with suppress(crmlang.CrmError):
            spec = crmlang.load_motifs(write("m", mutated(rng, FILES[kind][0])))
            assert all(math.isfinite(motif["threshold"]) for motif in spec.compile()["motifs"])
