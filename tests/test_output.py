import gzip
import json
from urllib.parse import unquote

import numpy as np
import pytest

import crmlang
from crmlang.io.table import Table
from crmlang.io.writers import render

SPEC = """
motif A = iupac "GGAT"
motif B = iupac "ATCA"
crm m {
  site a = A strand +
  site b = B strand +
  a before b by -2..5bp
}
"""
DNA = ">007\nccGGATccATCAcc\n>x\nGGATCA\n"


@pytest.fixture
def scan(cli, write):
    return lambda *options: cli("scan", write("m.crm", SPEC), write("a.fa", DNA), *options)


def test_tsv(scan):
    assert scan().out == (
        "sequence\tstart\tend\tstrand\tmodel\tscore\tsites\n"
        "007\t2\t12\t+\tm\t16.0000\ta=A:2-6:+:8.0000,b=B:8-12:+:8.0000\n"
        "x\t0\t6\t+\tm\t16.0000\ta=A:0-4:+:8.0000,b=B:2-6:+:8.0000\n"
    )


def test_bed12_merges_overlapping_sites(scan):
    assert scan("--format", "bed").out == (
        "007\t2\t12\tm\t16\t+\t2\t12\t0\t2\t4,4\t0,6\nx\t0\t6\tm\t16\t+\t0\t6\t0\t1\t6\t0\n"
    )


def test_gff3_is_one_based_with_distinct_ids(scan, chunk_size):
    chunk_size(8)
    lines = scan("--format", "gff3").out.splitlines()
    assert lines[:3] == [
        "##gff-version 3",
        "007\tcrmlang\tcis_regulatory_module\t3\t12\t16.0000\t+\t.\tID=match1;Name=m",
        "007\tcrmlang\tTF_binding_site\t3\t6\t8.0000\t+\t.\tParent=match1;Name=A;site=a",
    ]
    assert [line.split("\t")[8][:13] for line in lines[4:6]] == ["ID=match2;Nam", "Parent=match2"]


def test_json_lines_by_the_ending_of_a_compressed_file(scan, tmp_path):
    scan("-o", tmp_path / "out.jsonl.gz")
    first = json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).splitlines()[0])
    site = {"site": "b", "motif": "B", "start": 8, "end": 12, "strand": "+", "score": 8}
    assert (first["sequence"], first["end"], first["sites"][1]) == ("007", 12, site)


def test_score_leaves_a_record_without_a_match_empty(cli, write):
    outcome = cli("score", write("m.crm", SPEC), write("a.fa", DNA + ">none\n"))
    assert [(row["score"], row["match"]) for row in outcome.rows[1:]] == [
        ("16.0000", "1"),
        ("", "0"),
    ]


def test_names_stay_text_in_every_format():
    name = 'a\tb\n>c;d=e,"f%41\\ü'
    table = crmlang.loads(SPEC).scan({name: "GGATCA"})
    assert json.loads(render(table, "jsonl"))["sequence"] == name
    for kind, columns in (("tsv", 7), ("bed", 12), ("gff3", 9)):
        lines = render(table, kind, header=False).decode().splitlines()
        assert {len(line.split("\t")) for line in lines} == {columns}
    assert unquote(lines[0].split("\t")[0]) == name


@pytest.mark.parametrize("source", [[], "CCC", {"a": ""}])
def test_an_empty_result_has_its_columns_in_every_format(source):
    table = crmlang.loads(SPEC).scan(source)
    assert list(table.to_pandas().columns) == [
        "sequence",
        "start",
        "end",
        "strand",
        "model",
        "score",
    ]
    assert [render(table, kind, header=False) for kind in ("tsv", "bed", "gff3", "jsonl")] == [
        b""
    ] * 4


def test_numbers_are_written_as_python_writes_them():
    rng = np.random.default_rng(0)
    whole = rng.integers(-(10**18), 10**18, 2000) // 10 ** rng.integers(0, 19, 2000)
    real = rng.normal(size=2000) * 10.0 ** rng.integers(-3, 7, 2000)
    tiny = np.append(10 ** rng.uniform(-320, 3, 1996), [0, 1, 9.999999e-5, 1e-100])
    text = render(Table({"n": whole, "score": real, "p": tiny}), "tsv", header=False).decode()
    expected = [f"{n}\t{x:z.4f}\t{p:.5e}" for n, x, p in zip(whole, real, tiny, strict=True)]
    assert text.splitlines() == expected


def test_taking_rows_keeps_their_sites():
    table = crmlang.loads(SPEC).scan(DNA)
    sites = table.take(table["sequence"] == "x").sites
    assert [(site.match, site.start) for site in sites] == [(0, 0), (0, 2)]
