import gzip
import random
from contextlib import suppress

import pytest
from Bio import SeqIO, bgzf
from Bio.Seq import Seq

import crmlang
from crmlang.io.sequences import whole_records
from crmlang.io.sources import read_all, stream
from tests.generate import mutated, random_dna

CLEAN = ">007 first\nACGTAC\nGTNN\n>empty\n>1e5\nacg\n"
RECORDS = [("007", b"ACGTACGTNN"), ("empty", b""), ("1e5", b"acg")]


def records_of(sequences):
    return list(zip(sequences.records.names, sequences.texts(), strict=True))


@pytest.mark.parametrize("size", [1, 5, 1000])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n").replace(">", "> "),
        "Promoters of a cat\n; a comment\n" + CLEAN,
        CLEAN.replace("ACGTAC\n", "  1 ACG TAC\n  7 "),
        CLEAN.replace("NN\n", "NN"),
        gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
    ],
)
def test_fasta_as_people_save_it(content, size, write, chunk_size):
    chunk_size(size)
    assert records_of(read_all(write("dna.txt", content))) == RECORDS


def test_bgzip(tmp_path):
    with bgzf.BgzfWriter(str(tmp_path / "dna.fa.bgz")) as file:
        file.write(CLEAN)
    assert records_of(read_all(tmp_path / "dna.fa.bgz")) == RECORDS


@pytest.mark.parametrize("seed", range(10))
def test_any_chunking_gives_the_same_records(seed, write, chunk_size):
    rng = random.Random(seed)
    records = [
        (f"é{n}" * n, random_dna(rng, rng.choice([0, 1, 63, 64, 65, 300]))) for n in range(9)
    ]
    width = rng.choice([7, 64, 1000])
    text = "".join(
        f">{name}\n" + "".join(dna[at : at + width] + "\n" for at in range(0, len(dna), width))
        for name, dna in records
    )
    expected = [(name, dna.encode()) for name, dna in records]
    chunk_size(rng.choice([1, 2, 3, 64, 65, 200]))
    for source in ([write("a.fa", text)] * 2, records * 2):
        assert records_of(read_all(source)) == expected * 2
        batches = whole_records(stream(source))
        assert [record for batch in batches for record in records_of(batch)] == expected * 2
        wanted = [name for name, _ in rng.sample(records[1:], 4)]
        assert (
            records_of(read_all(source, ids=wanted)) == [r for r in expected if r[0] in wanted] * 2
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "a.fa:1.*empty|empty.*a.fa:1"),
        ("ACGTACGT\n>a\nACGT\n", "before any '>'"),
        ("@read\nACGT\n+\n>>>>\n", "FASTQ"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (">a\r\nACGT\r\n\r\nAC\u00a0GT\n", "a.fa:4"),
        (gzip.compress(CLEAN.encode())[:-9], "truncated"),
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "damaged"),
    ],
)
def test_bad_fasta_names_its_cause(content, cause, write):
    with pytest.raises(crmlang.CrmError, match=f"(?s){cause}"):
        read_all(write("a.fa", content))


def test_damaged_fasta_gives_records_or_a_diagnostic(write, chunk_size):
    rng = random.Random(0)
    for _ in range(200):
        chunk_size(rng.choice([1, 3, 100]))
        with suppress(crmlang.CrmError):
            sequences = read_all(write("a.fa", mutated(rng, CLEAN)))
            assert sequences.records.lengths.sum() + len(sequences) == len(sequences.letters)


def test_python_sources(write):
    path = write("a.fa", CLEAN)
    pairs = [(name, dna.decode()) for name, dna in RECORDS]
    parsed = list(SeqIO.parse(path, "fasta"))
    for source in (path, str(path), CLEAN, dict(pairs), pairs, iter(pairs), parsed, iter(parsed)):
        assert records_of(read_all(source)) == RECORDS
    assert records_of(read_all(parsed[0])) == RECORDS[:1]
    for source in ("ACGT", b"ACGT", Seq("ACGT"), ["ACGT"], "\n  AC\r\n  GT\n"):
        assert records_of(read_all(source)) == [("seq1", b"ACGT")]
    assert records_of(read_all(["ACGT", str(path)]))[1:] == RECORDS
    with pytest.raises(crmlang.CrmError, match="No such file"):
        read_all("missing.fa")


@pytest.mark.parametrize("ids", ["1E5\r\n007\r\n", "007, 1e5", "gene,value\n007,3\n\n1e5,4\n"])
def test_id_lists(ids, write):
    assert [*read_all(CLEAN, ids=write("ids.txt", ids)).records.names] == ["007", "1e5"]


def test_ids_that_name_nothing_are_told(caplog):
    read_all(CLEAN, ids=["007", "7"])
    assert "1 of 2 ids name no record: 7" in caplog.text
    with pytest.raises(crmlang.CrmError, match="no id"):
        read_all(CLEAN, ids=["7"])
