import random
import struct
from contextlib import suppress

import pytest

import crmlang
from crmlang import files
from crmlang.io.regions import read_regions
from crmlang.io.sources import read_all
from tests.generate import mutated, random_dna
from tests.naive import reverse_complement

GENOME = {name: random_dna(random.Random(name), 400) for name in ("chr1", "chr2")}
BED = "chr2\t100\t300\tright\t0\t-\nchr1\t20\t90\tleft\t0\t+\n"
GFF3 = (
    "##gff-version 3\nchr2\t.\tgene\t101\t300\t.\t-\t.\tID=right;Name=R%3B1\n"
    "chr2\t.\tmRNA\t101\t250\t.\t-\t.\tParent=right\nchr1\t.\tgene\t21\t90\t.\t+\t.\tID=left\n"
    "##FASTA\n>chr1\nACGT\n"
)
GTF = (
    'chr2\t.\texon\t101\t150\t.\t-\t.\tgene_id "right";\n'
    'chr1\t.\texon\t21\t90\t.\t+\t.\tgene_id "left";\n'
    'chr2\t.\texon\t200\t300\t.\t-\t.\tgene_id "right";\n'
)
CUT = {"right": reverse_complement(GENOME["chr2"][100:300]), "left": GENOME["chr1"][20:90]}


def cut(genome=GENOME, **options):
    sequences = read_all(genome, **options)
    return dict(zip(sequences.records.names, map(bytes.decode, sequences.texts()), strict=True))


def two_bit(records):
    """The bytes of a 2bit file with no N and no masking."""
    index, body = b"", b""
    offset = 16 + sum(len(name) + 5 for name in records)
    for name, dna in records.items():
        index += bytes([len(name)]) + name.encode() + struct.pack("<I", offset + len(body))
        digits = dna.translate(str.maketrans("TCAG", "0123")) + "0" * (-len(dna) % 4)
        body += struct.pack("<4I", len(dna), 0, 0, 0) + int(digits, 4).to_bytes(len(digits) // 4)
    return struct.pack("<4I", 0x1A412743, 0, len(records), 0) + index + body


@pytest.mark.parametrize("size", [16, 400, 10_000])
def test_regions_are_cut_on_their_strand_from_fasta_and_2bit(size, write, chunk_size):
    chunk_size(size)
    bed = write("r.bed", BED + "chr1\t0\t0\tnothing\n")
    for genome in (GENOME, write("genome.2bit", two_bit(GENOME))):
        assert list(cut(genome, regions=bed).items()) == [*CUT.items(), ("nothing", "")]
        assert cut(genome) == GENOME


@pytest.mark.parametrize(
    "text",
    [
        "\ufefftrack name=peaks\r\n" + BED.replace("\n", "\r\n\r\n"),
        "chrom\tstart\tend\n" + BED,
        "Peaks, second run\n" + BED.replace("\t", ","),
        BED.replace("\t", ";") + ";;;;;\n",
        BED.replace("\t", "  "),
        BED.replace("\t100\t", "\t1e+02\t").replace("left", '"left"'),
        BED.replace("chr", ""),
        GFF3,
        GTF,
    ],
)
@pytest.mark.parametrize("block", [1, 1 << 19])
def test_regions_as_people_save_them(text, block, write, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", block)
    assert cut(regions=write("r.txt", text)) == CUT


@pytest.mark.parametrize("block", [200, 1 << 19])
def test_a_gene_without_a_line_spans_its_features(block, write, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", block)
    rng, spans, text = random.Random(0), {}, ""
    forms = 'gene_id "{}"; n "{}";', 'n "{1}"; gene_id "{0}"', 'gene_id "{}"', ' gene_id  "{}";'
    for number in range(200):
        key = tuple(map(rng.choice, (["chr1", "chr2"], ["a", "ab", "a;b", "a;c"], "+-")))
        start, end = sorted(rng.sample(range(100_000), 2))
        attributes = rng.choice(forms).format(key[1], number)
        text += f"{key[0]}\t.\texon\t{start + 1}\t{end}\t.\t{key[2]}\t0\t{attributes}\n"
        spans.setdefault(key, []).extend((start, end))
    found = read_regions(write("genes.gtf", text))
    assert list(zip(found.chromosomes, found.names, found.starts, found.ends, strict=True)) == [
        (*key[:2], min(points), max(points)) for key, points in spans.items()
    ]


@pytest.mark.parametrize(
    ("attributes", "name"),
    [
        ('note "Name x; ID=y"; gene_name "a b"; gene  c', "a b"),
        ("Note=gene_id z;xID=y;Name= a%2Cb ;gene=c", "a,b"),
        ('gene_id ""; locus_tag  a;', "a"),
        ("ID=a\t# a comment", "a"),
        (".", "chr1:4-9"),
    ],
)
def test_a_gene_is_named_by_the_first_key_that_it_has(attributes, name, write):
    path = write("genes", f"chr1\t.\tgene\t5\t9\t.\t+\t.\t{attributes}\n")
    assert list(read_regions(path).names) == [name]


def test_an_exact_chromosome_name_wins_over_a_like_one(write):
    assert cut({"1": "T" * 400, **GENOME}, regions=write("r.bed", BED)) == CUT


@pytest.mark.parametrize("genes", [BED, GFF3, GTF])
def test_promoters_stop_at_the_chromosome_and_know_their_tss(genes, write):
    options = {"genes": write("genes", genes), "upstream": 50, "downstream": 10}
    expected = reverse_complement(GENOME["chr2"][290:350]), GENOME["chr1"][:30]
    assert tuple(cut(**options).values()) == expected
    records = read_all(GENOME, **options).records
    assert list(records.tss - records.starts) == [50, 20]


def test_genes_are_picked_by_any_of_their_names(write):
    assert list(cut(genes=write("g", GFF3), ids=["r;1"])) == ["right"]


def test_matches_in_regions_are_in_genome_coordinates(write):
    spec = crmlang.loads(
        'motif A = iupac "GAN"\ncrm m {\nsite a = A strand +\nsite b = A\na before b\n}'
    )
    table = spec.scan(GENOME, regions=write("r.bed", BED))
    plain = spec.scan(CUT)
    assert len(table) == len(plain) > 4
    for row, local in zip(table, plain, strict=True):
        dna = GENOME[row.sequence][row.start : row.end]
        oriented = dna if row.strand == "+" else reverse_complement(dna)
        assert (row.region, oriented) == (local.sequence, CUT[row.region][local.start : local.end])
    for site in table.sites:
        word = GENOME[table["sequence"][site.match]][site.start : site.end]
        assert (word if site.strand == "+" else reverse_complement(word)).startswith("GA")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chr3\t1\t5", "no sequence 'chr3'"),
        ("chr1\t390\t401", "past the end"),
        ("chr1\t9\t5", "start <= end"),
        ("chr1\t-1\t5", "0 <= start"),
        ("chr1\t5", "a start and an end"),
        ("chr1\t1\t5\tx\t0\tplus", "strand"),
    ],
)
def test_a_bad_region_is_never_dropped(line, cause, write):
    with pytest.raises(crmlang.CrmError, match=rf"(?s){cause}.*r\.bed:3"):
        cut(regions=write("r.bed", BED + line))


def test_a_truncated_2bit_file_is_refused(write):
    with pytest.raises(crmlang.CrmError, match="truncated"):
        cut(write("genome.2bit", two_bit(GENOME)[:-40]))


@pytest.mark.parametrize("text", [BED, GFF3, GTF])
def test_damaged_files_give_regions_or_a_diagnostic(text, write):
    rng = random.Random(0)
    for _ in range(150):
        with suppress(crmlang.CrmError):
            assert cut(regions=write("r", mutated(rng, text)))


def test_yeast_promoters_cut_from_the_genome_are_the_published_ones(data):
    yeast = data / "yeast"
    found = cut(yeast / "genome.fa.gz", genes=yeast / "genes.bed", upstream=600)
    expected = cut(yeast / "promoters.fa.gz")
    assert {n: dna.upper() for n, dna in found.items()} == {
        n: d.upper() for n, d in expected.items()
    }


@pytest.mark.parametrize("bad", [b"\0", b"\xff"])
@pytest.mark.parametrize("lines", [0, 3, 200_000])
def test_bytes_that_are_no_text_are_reported_with_their_line(bad, lines, write):
    path = write("r.bed", "chr1\t0\t5\té\r\n".encode() * lines + b"chr1\t0\t5\t" + bad + b"\n")
    with pytest.raises(crmlang.CrmError, match=rf"(?s)not UTF-8.*r\.bed:{lines + 1}\n"):
        cut(regions=path)
