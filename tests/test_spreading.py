"""Scans that are spread over workers give the rows of a local run."""

import gzip
import logging
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import crmlang
from crmlang.io import shards
from crmlang.io.sources import read_all
from crmlang.io.writers import render
from crmlang.run import spreading
from tests.generate import random_dna
from tests.test_regions import two_bit

SPEC = """
motif E = iupac "CANNTG"
motif G = counts {
  1 0 9 0
  9 0 0 1
  0 0 0 9
  9 1 0 0
  8 0 2 0
}
crm pair {
  site e = E
  site g = G
  e within 60bp of g
}
hmm chain {
  block bg = loop 1 stay 0.95
  block g = pssm G
  start -> bg
  bg -> g
  g -> bg
}
"""


def fasta(records):
    return "".join(f">{name} a > b\n{dna[:70]}\n{dna[70:]}\n" for name, dna in records.items())


@pytest.fixture
def records(monkeypatch, chunk_size):
    monkeypatch.setattr(shards, "SHARD_SIZE", 700)
    chunk_size(512)
    rng = random.Random(0)
    return {f"r{i}": random_dna(rng, rng.choice([1, 40, 300, 2500])) for i in range(24)}


@pytest.fixture
def executor():
    with ThreadPoolExecutor(2) as pool:
        yield pool


@pytest.mark.parametrize("kind", ["plain", "crlf", "gzip", "2bit", "several", "memory", "regions"])
def test_every_kind_of_input_gives_the_local_rows(kind, records, write, executor):
    text = fasta(records)
    saved = {
        "plain": write("a.fa", text),
        "crlf": write("b.fa", text.replace("\n", "\r\n")),
        "gzip": write("c.fa.gz", gzip.compress(text.encode())),
        "2bit": write("d.2bit", two_bit(records)),
    }
    source = {**saved, "several": list(saved.values())}.get(kind, records)
    bed = "".join(f"{name}\t0\t{len(dna)}\tx\t0\t-\n" for name, dna in records.items())
    reading = {"regions": write("r.bed", bed)} if kind == "regions" else {"tss": 1}
    assert len(list(shards.shards(source, **reading))) > 3
    spec = crmlang.loads(SPEC)
    for call in (spec.scan, spec.sites, spec.score, spec.track):
        local = call(source, **reading)
        assert len(local) > 20
        assert render(call(source, executor=executor, **reading), "tsv") == render(local, "tsv")


def test_a_header_on_any_border_belongs_to_one_shard(write, monkeypatch):
    path = write("a.fa", ">a\nAC\n>b\n>c\nGGTTAACC\n\n>d\nA")
    for size in range(1, 25):
        monkeypatch.setattr(shards, "SHARD_SIZE", size)
        parts = (read_all(list(each())) for each in shards.shards(path))
        assert b" ".join(text for part in parts for text in part.texts()) == b"AC  GGTTAACC A"


def test_bad_input_names_its_line_in_the_whole_file(records, write, executor):
    path = write("a.fa", fasta(records) + "AC!GT\n")
    with pytest.raises(crmlang.CrmError, match=r"a\.fa:73"):
        crmlang.loads(SPEC).sites(path, executor=executor)


def test_a_workers_warning_is_repeated_here(records, executor, caplog):
    spec = crmlang.loads("hmm short {\nblock b = linear 40\nstart -> b\nb -> end\n}")
    spec.score(records, executor=executor)
    here = [r for r in caplog.records if r.threadName == "MainThread"]
    assert any(r.levelno == logging.WARNING and "cannot produce" in r.message for r in here)


def test_values_over_the_whole_input_are_refused(executor):
    with pytest.raises(crmlang.CrmError, match="whole input"):
        crmlang.loads(SPEC).sites("ACGT", q=True, executor=executor)


def test_a_cluster_gives_the_same_bytes_though_a_worker_dies(
    records, write, local_cluster, cli, monkeypatch
):
    command = "scan", write("s.crm", SPEC), write("a.fa", fasta(records)), "--format", "gff3"
    expected, in_order, killed = cli(*command), spreading.map_in_order, []

    def with_a_death(*arguments):
        for number, result in enumerate(in_order(*arguments[:-1], 4)):
            if number == 2:
                killed.append(next(iter(local_cluster.workers.values())).pid)
                os.kill(killed[0], signal.SIGKILL)
            yield result

    monkeypatch.setattr(spreading, "map_in_order", with_a_death)
    local_cluster.scale(2)
    local_cluster.wait_for_workers(2)
    found = cli(*command, "--scheduler", local_cluster.scheduler_address)
    assert killed
    assert (found.status, found.out) == (0, expected.out)
