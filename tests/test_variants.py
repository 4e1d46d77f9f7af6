import gzip
import math
import random
from contextlib import suppress

import pytest

import crmlang
from crmlang import files
from crmlang.api.workbench import variants
from crmlang.syntax import nodes
from tests import naive
from tests.generate import mutated, random_dna, random_module
from tests.test_regions import two_bit

MOTIFS = 'motif E = iupac "CAGGTG"\nmotif G = iupac "GATAAG" where mismatches <= 1\n'
PAIR = MOTIFS + "crm pair {\nsite e = E\nsite g = G\ne before g by 7..9bp\n%s\n}\n"
#         0         10    16      24    30                  50    56      64    70
GENOME = "CCCCCCCCCCCAGGTGCCCCCCCCGATAAGCCCCCCCCCCCCCCCCCCCCCAGGTACCCCCCCCGATAAGCCCCC"
HEADER = "##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def vcf(*records):
    return HEADER + "".join("\t".join(map(str, record)) + "\t.\t.\t.\n" for record in records)


RECORDS = vcf(
    ("1", 12, "site", "A", "T"),
    ("1", 18, "spacing", "C", "CTT,CT,<DUP>"),
    ("1", 19, "spacer", "C", "T"),
    ("1", 26, "weaker", "A", "C"),
    ("1", 56, "new", "A", "G"),
    ("1", 3, "stale", "T", "A"),
    ("decoy", 5, "elsewhere", "A", "C"),
    ("1", 5, "same", "C", "."),
)


@pytest.fixture
def run(cli, write):
    def command(records=RECORDS, *more, line="", name="v.vcf"):
        genome = write("g.fa", f">chr1\n{GENOME}\n")
        spec = write("s.crm", PAIR % line)
        return cli("variants", spec, "--vcf", write(name, records), "--genome", genome, *more)

    return command


def test_each_kind_of_effect_and_of_skip(run):
    outcome = run()
    columns = "id", "alt", "effect", "ref_score", "alt_score", "difference", "module", "part"
    assert [tuple(row[name] for name in columns) for row in outcome.rows] == [
        ("site", "T", "destroyed", "24.0000", "", "-24.0000", "10-30 (+)", "site e"),
        ("spacing", "CTT", "destroyed", "24.0000", "", "-24.0000", "10-30 (+)", "spacer"),
        ("weaker", "C", "changed", "24.0000", "22.0000", "-2.0000", "10-30 (+)", "site g"),
        ("new", "G", "created", "", "24.0000", "24.0000", "50-70 (+)", "site e"),
    ]
    assert (outcome.rows[0]["start"], outcome.rows[0]["end"]) == ("11", "12")
    assert "6 alleles tested" in outcome.err
    assert "4 alleles skipped" in outcome.err
    assert "v.vcf:8: REF is T at 1:3, but the genome has C" in outcome.err
    assert len(run(RECORDS, "--all").rows) == 6


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(RECORDS.encode()),
        "\ufeff" + RECORDS.replace("\n", "\r\n\r\n"),
        RECORDS.replace("\t", "  "),
        RECORDS.replace("CTT,CT,<DUP>", '"ctt,ct,<DUP>"'),
        "My variants\n" + RECORDS.removeprefix(HEADER),
    ],
)
def test_a_vcf_as_people_save_it(run, saved):
    assert run(saved).out == run().out


@pytest.mark.parametrize(
    ("records", "line", "said"),
    [
        (RECORDS.replace("\t26\t", "\tx\t"), "", "v.vcf:6"),
        (RECORDS.replace("\t", ","), "", "tab-separated"),
        (">chr1\nACGT\n", "", "no VCF"),
        (vcf(("7", 1, ".", "C", "A")), "", "no sequence '7'"),
        (vcf(*(("1", at, ".", "A", "T") for at in range(1, 30))), "", "one assembly"),
        (vcf(("1", 999, ".", "C", "A")), "", "no base there"),
        (RECORDS, "not upstream: G", "write 'not upstream within 200bp: G'"),
        (RECORDS, "site far = E", "add a line 'span <= 500bp'"),
        (RECORDS, "e within 30bp of tss", "--genes"),
    ],
)
def test_refusals_name_their_cause(run, records, line, said):
    outcome = run(records, line=line)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err


def test_2bit_and_small_chunks_give_the_same(write, chunk_size, monkeypatch):
    spec, path, genome = crmlang.loads(PAIR % ""), write("v.vcf", RECORDS), {"chr1": GENOME}
    whole = variants(spec, path, genome)
    assert (len(whole), whole.tested, sum(whole.skipped.values())) == (4, 6, 4)
    chunk_size(13)
    monkeypatch.setattr(files, "_BLOCK", 1)
    for source in (genome, write("g.2bit", two_bit(genome))):
        assert repr(variants(spec, path, source, threads=2)) == repr(whole)


def test_a_vcf_without_variants_gives_only_a_header(run):
    assert run(HEADER).out.count("\n") == 1


def test_a_stronger_neighbour_hides_nothing_and_repressors_count(write):
    genome = {"1": "CCCCTTTTCCCAGGTGCCCCCCCCGATACGCCAGGTGCCCCCCCCGATAAG"}
    spec = crmlang.loads('motif R = iupac "TTTTT"\n' + PAIR % "not upstream within 10bp: R")
    records = vcf(("1", 12, ".", "A", "T"), ("1", 9, ".", "C", "T"))
    found = [(r.effect, r.ref_score, r.part) for r in variants(spec, write("v", records), genome)]
    assert found == [("destroyed", 22, "site e"), ("destroyed", 22, "flank")]


def random_cases(seed, count, write, extra=""):
    rng = random.Random(seed)
    while count:
        try:
            spec = crmlang.loads(random_module(rng).replace("crm m {\n", "crm m {\n" + extra))
        except crmlang.CrmError:
            continue
        dna, edits = random_dna(rng, 40), []
        if naive.placements(spec.models[0], naive.naive_hits(spec, dna)) > 400:
            continue
        while len(edits) < 8:
            at, size, new = rng.randint(1, 36), rng.choice([0, 1, 1, 3]), rng.choice([0, 1, 1, 2])
            old, new = dna[at : at + size], random_dna(rng, new)
            # Alleles whose ends are shared would be trimmed to some other place.
            if old[:1] != new[:1] and (dna[at - 1] + old)[-1] != (dna[at - 1] + new)[-1]:
                edits.append((at, old, new))
        records = (("c", at, ".", dna[at - 1] + old, dna[at - 1] + new) for at, old, new in edits)
        count -= 1
        yield spec, dna, edits, write("v.vcf", vcf(*records))


def naive_best(spec, dna, tss, keep=lambda match: True):
    hits = naive.naive_hits(spec, dna)
    matches = naive.naive_matches(spec.models[0], hits, len(dna), tss, ignoring=nodes.MinScore)
    return max((match.score for match in matches if keep(match)), default=math.nan)


def test_scores_are_those_of_the_best_matches_that_cover_the_allele(write):
    changed = 0
    for spec, dna, edits, path in random_cases(1, 60, write, "span <= 18bp\n"):
        try:
            table = variants(spec, path, {"c": dna}, all=True)
        except crmlang.CrmError:
            continue  # it has a TSS, or a repressor without a distance
        for row, (at, old, new) in zip(table, edits, strict=True):
            expected = [
                naive_best(
                    spec,
                    dna[:at] + allele + dna[at + len(old) :],
                    0,
                    lambda m, at=at, allele=allele: m.start < at + len(allele) and m.end > at,
                )
                for allele in (old, new)
            ]
            if not spec.models[0].of_kind(nodes.NotBeside):
                assert [row.ref_score, row.alt_score] == pytest.approx(expected, nan_ok=True)
            changed += row.effect != "none"
        shown = variants(spec, path, {"c": dna})
        assert repr(shown) == repr(table.take(table["effect"] != "none"))
    assert changed > 30


@pytest.mark.parametrize("strand", "+-")
def test_in_regions_any_module_is_scored_on_the_whole_region(write, strand):
    bed, changed = write("r.bed", f"c\t0\t40\tr\t0\t{strand}\n"), 0
    view = naive.reverse_complement if strand == "-" else str
    for spec, dna, edits, path in random_cases(2, 25, write):
        table = variants(spec, path, {"c": dna}, all=True, regions=bed)
        for row, (at, old, new) in zip(table, edits, strict=True):
            both = dna, dna[:at] + new + dna[at + len(old) :]
            expected = [naive_best(spec, view(text), len(text)) for text in both]
            assert [row.ref_score, row.alt_score] == pytest.approx(expected, nan_ok=True)
            changed += row.effect != "none"
    assert changed > 10


def test_a_damaged_vcf_gives_rows_or_a_diagnostic(write):
    spec = crmlang.loads('motif E = iupac "CACGTG"\ncrm m {\nsite e = E\n}')
    clean = "#CHROM\tPOS\tID\tREF\tALT\nc\t4\t.\tA\tT,AG\nc\t5\trs1\tCG\tC\t.\tPASS\t.\n"
    rng, with_rows = random.Random(0), 0
    for _ in range(200):
        with suppress(crmlang.CrmError):
            path = write("a.vcf", mutated(rng, clean))
            with_rows += bool(len(crmlang.variants(spec, path, {"c": "TTCACGTGTT"}, threads=1)))
    assert 20 < with_rows < 200
