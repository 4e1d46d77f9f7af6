"""Input for `benchmarks.commands`: each file is made on first use, at a multiple of its size."""

import gzip
from functools import cache, cached_property
from pathlib import Path

import numpy as np

import crmlang
from benchmarks.common import DATA, ROOT, write_fasta
from benchmarks.editing import made_up_ensemble
from benchmarks.scanning import library, module_file
from benchmarks.workbench import write_vcf
from crmlang.io.sources import read_all
from crmlang.learn.markov import train_background
from crmlang.model.spec import ResolvedSpec


@cache
def human_dna() -> str:
    return read_all(DATA / "genomic" / "hg19_chrX_12Mb.fa.gz").texts()[0].decode().replace("N", "")


class Workload:
    cluster = ROOT / "specs" / "fly_gap_cluster.crm"
    pair = ROOT / "specs" / "sox2_oct4.crm"
    hmm = ROOT / "specs" / "muscle_grammar.crm"
    matrices = DATA / "motifs" / "vertebrates.jaspar"
    parts = DATA / "chip" / "chip.jaspar"

    def __init__(self, folder: Path, scale: float) -> None:
        self.folder, self.scale = folder, scale
        self.out, self.random = folder / "out", np.random.default_rng(7)

    def scaled(self, usual: int, least: int = 1) -> int:
        return max(round(usual * self.scale), least)

    def _saved(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def _pieces(self, count: int, length: int) -> list[str]:
        dna = human_dna()
        return [dna[at : at + length] for at in self.random.integers(len(dna) - length, size=count)]

    def _records(self, name: str, texts: list[str]) -> Path:
        return write_fasta(self.folder / name, ((f"r{i}", dna) for i, dna in enumerate(texts)))

    @cached_property
    def genome(self) -> Path:
        return self._records("genome.fa", self._pieces(4, self.scaled(10_000_000) // 10) * 10)

    @cached_property
    def gzipped(self) -> Path:
        path = self.folder / "genome.fa.gz"
        path.write_bytes(gzip.compress(self.genome.read_bytes(), 1))
        return path

    @cached_property
    def locus(self) -> Path:
        return self._records("locus.fa", self._pieces(1, self.scaled(1_000_000)))

    @cached_property
    def reads(self) -> Path:
        return self._records("reads.fa", self._pieces(self.scaled(100_000), 100))

    @cached_property
    def promoters(self) -> Path:
        return self._records("promoters.fa", self._pieces(self.scaled(5000), 600))

    @cached_property
    def repeats(self) -> Path:
        units = "A", "GCATAAAAAATAATCCG", "TAATCC", "CA"
        return self._records("repeats.fa", [u * (self.scaled(250_000) // len(u)) for u in units])

    @cached_property
    def regions(self) -> Path:
        count, length = self.scaled(20_000), self.scaled(10_000_000) // 10
        places = zip(*self.random.integers((40, length - 500), size=(count, 2)).T, strict=True)
        lines = (f"r{r}\t{at}\t{at + 500}\tp{at}\t0\t{'+-'[at % 2]}\n" for r, at in places)
        return self._saved("regions.bed", "".join(lines))

    @cached_property
    def genes(self) -> Path:
        """A GTF with no gene lines, as UCSC writes them."""
        regions = map(str.split, self.regions.read_text().splitlines()[::4])
        lines = (
            f'{record}\t.\texon\t{at + 1}\t{at + 9}\t.\t{strand}\t.\tgene_id "{name}"; n "{at}";\n'
            for record, start, end, name, _, strand in regions
            for at in range(int(start), int(end), 20)
        )
        return self._saved("genes.gtf", "".join(lines))

    @cached_property
    def vcf(self) -> Path:
        return write_vcf(self.folder / "calls.vcf", self.scaled(20_000), self.genome)

    @cached_property
    def pos(self) -> Path:
        """Seven in ten hold a match of `pair`."""
        count = self.scaled(300, least=20)
        planted = crmlang.sample(crmlang.load(self.pair), count, length=40).records.values()
        flanks = zip(self._pieces(count, 300), planted, self.random.random(count), strict=True)
        texts = [
            dna[:130] + site + dna[170:] if chance < 0.7 else dna for dna, site, chance in flanks
        ]
        return self._records("pos.fa", texts)

    @cached_property
    def neg(self) -> Path:
        return self._records("neg.fa", self._pieces(self.scaled(600, least=40), 300))

    @cached_property
    def module(self) -> Path:
        return module_file(self.folder, seed=7)

    @cached_property
    def chained(self) -> Path:
        spec = crmlang.load(self.module)
        chain = train_background(read_all(human_dna()), 5)
        return self._saved(
            "chain.crm", crmlang.dumps(ResolvedSpec(chain, spec.motifs, spec.models))
        )

    @cached_property
    def many_models(self) -> Path:
        spec = library(50, seed=7)
        names = [motif.name for motif in spec.motifs]
        models = (
            f"crm m{i} {{\nsite a = {a}\nsite b = {b}\na within 50bp of b\n}}\n"
            for i, (a, b) in enumerate(self.random.choice(names, (100, 2)))
        )
        return self._saved("many.crm", crmlang.dumps(spec) + "".join(models))

    @cached_property
    def ensemble(self) -> Path:
        return self._saved("old.crm", crmlang.fmt(made_up_ensemble(1, self.scaled(3))))

    @cached_property
    def other_ensemble(self) -> Path:
        return self._saved("new.crm", made_up_ensemble(2, self.scaled(3)))
