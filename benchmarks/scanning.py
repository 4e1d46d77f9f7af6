"""Scanning beside lightmotif, MOODS and memelite: `python -m benchmarks.scanning [PART ...]`."""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

import crmlang
from benchmarks.common import (
    CRMLANG,
    DATA,
    ROOT,
    best_time,
    print_table,
    random_dna,
    run_process,
    write_fasta,
)
from benchmarks.peers import LIGHTMOTIF_PROGRAM, PEERS
from crmlang.io.sources import read_all

MODULE = """
crm five {{
  site a = {0}
  site b = {1} | {2}
  site c = {3}
  a within 200bp of b
  span <= 1000bp
  not between a and b: {4}
}}
"""


def library(count: int, seed: int = 0) -> crmlang.Spec:
    """Vertebrate matrices drawn at random, at p <= 1e-4."""
    spec = crmlang.load_motifs(DATA / "motifs" / "vertebrates.jaspar")
    return evolve(spec, motifs=tuple(random.Random(seed).sample(spec.motifs, count)))


def module_file(folder: Path, seed: int = 0) -> Path:
    spec, path = library(5, seed), folder / "five.crm"
    path.write_text(crmlang.dumps(spec) + MODULE.format(*(motif.name for motif in spec.motifs)))
    return path


def random_genome(path: Path, records: int, megabases: int) -> Path:
    """Each record repeats one 10 Mb stretch, which no cache holds, to keep this quick."""
    with path.open("w") as file:
        for record in range(records):
            dna = random_dna(9_999_960, record)
            lines = "".join(dna[at : at + 60] + "\n" for at in range(0, len(dna), 60))
            file.write(f">chr{record + 1}\n")
            file.writelines(lines for _ in range(megabases // 10))
    return path


def hits(_folder: Path) -> None:
    """In process, on one thread, from strings to hits with exact scores (and, for crmlang, p)."""
    long = random_dna(20_000_000)
    human = read_all(DATA / "genomic" / "hg19_chrX_12Mb.fa.gz").texts()[0].decode().replace("N", "")
    short = [long[at : at + 500] for at in range(0, 10_000_000, 500)]
    cases = [
        ("5 motifs, 20 Mb", library(5), [long]),
        ("5 other motifs, 11.5 Mb of human DNA", library(5, seed=1), [human.upper()]),
        ("100 motifs, 2 Mb", library(100), [long[:2_000_000]]),
        ("1,019 motifs, 2 Mb", library(1019), [long[:2_000_000]]),
        ("5 motifs, 20,000 x 500 bp", library(5), short),
    ]

    def row(name: str, spec: crmlang.Spec, records: list[str]) -> list[object]:
        work = sum(map(len, records)) * len(spec.motifs) / 1e6
        ours = work / best_time(lambda: spec.sites(records, threads=1), repeats=5)
        scans = [set_up(spec) for set_up in PEERS.values()]
        theirs = [work / best_time(lambda scan=scan: scan(records), repeats=2) for scan in scans]
        found = f"{len(spec.sites(records)):,} / {scans[0](records):,}"
        return [
            name,
            *(f"{rate:,.0f}" for rate in (ours, *theirs)),
            f"{ours / max(theirs):.1f}x",
            found,
        ]

    header = ["Mb x motifs a second", "crmlang", *PEERS, "Ratio", "Hits: crmlang / lightmotif"]
    print_table(header, (row(*case) for case in cases))


def process(folder: Path) -> None:
    """Whole processes, with the files in the page cache."""
    spec, matrices = module_file(folder), folder / "five.json"
    matrices.write_text(json.dumps(crmlang.load(spec).compile()))

    def rows() -> Iterator[list[object]]:
        genome = random_genome(folder / "genome.fa", 8, 50)
        peer = run_process(sys.executable, "-c", LIGHTMOTIF_PROGRAM, genome, matrices, repeats=3)
        yield [
            "lightmotif, hits only, 8 x 50 Mb",
            f"{peer.seconds:.2f}",
            f"{peer.megabytes:.0f}",
            "",
        ]
        for options in ([], ["--threads", "1"]):
            used = run_process(*CRMLANG, "scan", spec, genome, *options, repeats=5)
            name, ratio = (
                f"`{' '.join(['scan', *options])}`, 8 x 50 Mb",
                peer.seconds / used.seconds,
            )
            yield [name, f"{used.seconds:.2f}", f"{used.megabytes:.0f}", f"{ratio:.1f}x"]
        for records, size in ((1, 50), (1, 400), (12, 250)):
            used = run_process(
                *CRMLANG, "scan", spec, random_genome(genome, records, size), repeats=2
            )
            yield [
                f"`scan`, {records} x {size} Mb",
                f"{used.seconds:.2f}",
                f"{used.megabytes:.0f}",
                "",
            ]
        genome.unlink()

    print_table(["Five-motif module", "Seconds", "Peak MB", "Ratio"], rows())


def repeats(_folder: Path) -> None:
    """`13 of` five motifs within 700 bp, where hits are dense."""
    text = (ROOT / "specs" / "fly_gap_cluster.crm").read_text()
    spec = crmlang.loads(text.replace("5e-4", "2e-3"))  # loose enough for poly-A to hit

    def row(name: str, unit: str | None, size: int) -> list[object]:
        dna = unit * (size // len(unit)) if unit else random_dna(10 * size)
        count = len(spec.sites(dna))
        times = [
            best_time(lambda f=f: f(dna, threads=1), repeats=1) for f in (spec.scan, spec.score)
        ]
        return [name, f"{count:,}", *(f"{1e6 * seconds / count:.2f}" for seconds in times)]

    kinds = {"Random DNA": None, "Poly-A": "A", "Tandem repeat": "GCATAAAAAATAATCCG"}
    rows = (row(*kind, size) for kind in kinds.items() for size in (10_000, 100_000, 1_000_000))
    print_table(["DNA", "Hits", "`scan`, µs a hit", "`score`, µs a hit"], rows)


def start(folder: Path) -> None:
    spec, dna = (
        ROOT / "specs" / "figure2.crm",
        write_fasta(folder / "a.fa", [("a", random_dna(999))]),
    )
    commands = {
        "`--help`": ["--help"],
        "`check`": ["check", spec],
        "`check`, JASPAR motifs": ["check", ROOT / "specs" / "yeast_rap1.crm"],
        "`fmt --check`": ["fmt", "--check", spec],
        "`scan`, 1 kb": ["scan", spec, dna],
        "`scan`, yeast genome, gzip": [
            "scan",
            ROOT / "specs" / "yeast_pac_rrpe.crm",
            DATA / "yeast" / "genome.fa.gz",
        ],
    }
    rows = [
        [name, f"{run_process(*CRMLANG, *c, repeats=7).seconds:.2f}"]
        for name, c in commands.items()
    ]
    first = run_process(*CRMLANG, "scan", spec, dna, CRMLANG_CACHE=str(folder / "cache"))
    print_table(["Whole process", "Seconds"], [*rows, ["The first `scan`", f"{first.seconds:.1f}"]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hits, process, repeats, start)}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(scratch))
