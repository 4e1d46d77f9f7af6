"""`explain`, `test` and significance against `scan` on yeast promoters, and `variants`."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import crmlang
from benchmarks.common import CRMLANG, DATA, ROOT, best_time, print_table, run_process
from crmlang import assess, explain, variants
from crmlang.io.sources import read_all

YEAST = DATA / "yeast"
PROMOTERS, GENOME = YEAST / "promoters.fa.gz", YEAST / "genome.fa.gz"
GENES = YEAST / "sets" / "rESR_PAC.txt"
SPECS = ("figure1", "figure2", "yeast_pac_rrpe")
VARIANT_SPECS = ("sox2_oct4", "fly_gap_cluster")


def spec_path(name: str) -> Path:
    return ROOT / "specs" / f"{name}.crm"


def seconds(*command: object, repeats: int) -> float:
    return run_process(*CRMLANG, *command, repeats=repeats + 1).seconds  # the first may compile


def against_scan(repeats: int) -> Iterator[list[str]]:
    for name in SPECS:
        path, timed = spec_path(name), partial(seconds, repeats=repeats)
        spec = crmlang.load(path)
        commands = [
            timed("scan", path, PROMOTERS),
            timed("explain", path, PROMOTERS),
            timed("test", path, "--pos", GENES, "--promoters", PROMOTERS),
        ]
        calls = [
            best_time(partial(spec.scan, PROMOTERS), repeats),
            best_time(partial(explain, spec, PROMOTERS), repeats),
            best_time(lambda s=spec: assess(s, GENES, promoters=PROMOTERS).table, repeats),
            best_time(partial(spec.scan, PROMOTERS, significance=True), repeats),
        ]
        for way, (scan, *others) in (("CLI", commands), ("Python", calls)):
            cells = [f"{other:.3f} s ({other / scan:.1f}x)" for other in others]
            yield [name, way, f"{scan:.3f} s", *cells, "-"][:6]


def write_vcf(path: Path, count: int, fasta: Path = GENOME) -> Path:
    """Eight in ten are substitutions. The others insert or delete up to 8 bases."""
    genome, random = read_all(fasta), np.random.default_rng(0)
    texts, lengths = [text.decode().upper() for text in genome.texts()], genome.records.lengths
    which = np.sort(random.choice(len(texts), count, p=lengths / lengths.sum()))
    lines = ["##fileformat=VCFv4.3\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"]
    kinds, sizes = random.integers(10, size=count), random.integers(1, 9, count)
    for index, at, kind, size in zip(
        which, random.integers(lengths[which] - 10), kinds, sizes, strict=True
    ):
        base = texts[index][at]
        ref, alt = base, "ACGT".replace(base, "")[size % 3]
        if kind < 2:
            ref, alt = (base, texts[index][at : at + size + 1])[:: 1 if kind else -1]
        lines.append(f"{genome.records.names[index]}\t{at + 1}\t.\t{ref}\t{alt}\t.\t.\t.\n")
    path.write_text("".join(lines))
    return path


def variant_rows(vcf: Path, repeats: int) -> Iterator[list[str]]:
    for name in VARIANT_SPECS:
        path = spec_path(name)
        command = seconds("variants", path, "--vcf", vcf, "--genome", GENOME, repeats=repeats)
        work = partial(variants, crmlang.load(path), vcf, GENOME)
        call = best_time(work, repeats)
        yield [name, f"{len(work()):,}", f"{command:.2f} s", f"{call:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    header = "5,983 promoters", "Through", "scan", "explain", "test", "scan with significance"
    print_table(header, against_scan(arguments.repeats))
    with TemporaryDirectory() as folder:
        vcf = write_vcf(Path(folder, "random.vcf"), arguments.variants)
        header = f"{arguments.variants:,} variants", "Rows", "CLI", "Python"
        print_table(header, variant_rows(vcf, arguments.repeats))


if __name__ == "__main__":
    main()
