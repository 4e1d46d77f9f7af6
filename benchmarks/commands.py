"""Every command and its Python call at three sizes: `python -m benchmarks.commands [WORD ...]`.

Words pick the rows that hold them. "Kernels" is the share of the largest call's CPU time that was
spent in compiled code.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import crmlang
from benchmarks.common import CRMLANG, print_table, run_process
from benchmarks.workloads import Workload
from crmlang import load, load_motifs
from crmlang.native import kernel
from crmlang.run.sites import scanner_for
from crmlang.syntax import parser

SCALES = 0.01, 1, 10

# The usual size; the command, where @x is a file of the workload; the call.
# fmt: off
CASES: list[tuple[str, str, Callable[[Workload], object]]] = [
    ("five motifs, 40 Mb", "scan @module @genome", lambda w: load(w.module).scan(w.genome)),
    ("the same, gzip", "scan @module @gzipped", lambda w: load(w.module).scan(w.gzipped)),
    ("the same, 5th order", "scan @chained @genome", lambda w: load(w.chained).scan(w.genome)),
    ("20,000 regions of it", "scan @module @genome --regions @regions",
        lambda w: load(w.module).scan(w.genome, regions=w.regions)),
    ("5,000 genes in 125,000 GTF lines", "scan @module @genome --genes @genes",
        lambda w: load(w.module).scan(w.genome, genes=w.genes)),
    ("100 modules, 40 Mb", "scan @many_models @genome",
        lambda w: load(w.many_models).scan(w.genome)),
    ("`13 of`, 40 Mb", "scan @cluster @genome", lambda w: load(w.cluster).scan(w.genome)),
    ("`13 of`, 1 Mb of repeats", "scan @cluster @repeats --best",
        lambda w: load(w.cluster).scan(w.repeats, best=True)),
    ("significance, 40 Mb", "scan @pair @genome --significance",
        lambda w: load(w.pair).scan(w.genome, significance=True)),
    ("hmm, 1 Mb", "scan @hmm @locus", lambda w: load(w.hmm).scan(w.locus)),
    ("1,019 motifs, 1 Mb", "sites @matrices @locus",
        lambda w: load_motifs(w.matrices).sites(w.locus)),
    ("p 0.05, 1 Mb, a million rows", "sites @parts @locus --p 0.05",
        lambda w: load_motifs(w.parts, 0.05).sites(w.locus)),
    ("100,000 x 100 bp", "score @module @reads", lambda w: load(w.module).score(w.reads)),
    ("hmm, 100,000 x 100 bp", "score @hmm @reads", lambda w: load(w.hmm).score(w.reads)),
    ("5,000 x 600 bp", "explain @module @promoters",
        lambda w: crmlang.explain(load(w.module), w.promoters)),
    ("300 against 5,000", "test @pair --pos @pos --neg @promoters",
        lambda w: crmlang.assess(load(w.pair), w.pos, w.promoters).table),
    ("5,000 x 600 bp", "report @pair @promoters -o @out",
        lambda w: crmlang.write_report(load(w.pair), w.out, w.promoters)),
    ("20,000 variants", "variants @module --vcf @vcf --genome @genome",
        lambda w: crmlang.variants(load(w.module), w.vcf, w.genome)),
    ("1,000 lines", "check @ensemble", lambda w: crmlang.check(w.ensemble)),
    ("1,000 lines", "fmt --check @ensemble", lambda w: crmlang.fmt(w.ensemble.read_text())),
    ("1,000 lines", "compile @ensemble", lambda w: load(w.ensemble).compile()),
    ("1,000 lines", "diff @ensemble @other_ensemble",
        lambda w: crmlang.diff(load(w.ensemble), load(w.other_ensemble))),
    ("a module, at any size", "draw @module -o @out", lambda w: crmlang.svg(load(w.module))),
    ("hmm, 1,000 records", "sample @hmm -n #1000",
        lambda w: crmlang.sample(load(w.hmm), w.scaled(1000))),
    ("crm, 1,000 records", "sample @module -n #1000",
        lambda w: crmlang.sample(load(w.module), w.scaled(1000))),
    ("300 x 300 bp", "fit @hmm @pos", lambda w: crmlang.fit(w.hmm, w.pos)),
    ("5,000 x 600 bp", "grammar @hmm @promoters",
        lambda w: crmlang.grammar(load(w.hmm), w.promoters)),
    ("300 against 600", "discover --pos @pos --neg @neg", lambda w: crmlang.discover(w.pos, w.neg)),
    ("the same, 10 motifs", "learn crm --pos @pos --neg @neg --motifs @parts",
        lambda w: crmlang.learn_crm(w.pos, w.neg, motifs=w.parts)),
    ("the same", "learn hmm --pos @pos --neg @neg --motifs @parts",
        lambda w: crmlang.learn_hmm(w.pos, w.neg, motifs=w.parts)),
]
# fmt: on


def words_of(command: str, workload: Workload) -> list[object]:
    fill = {"@": lambda name: getattr(workload, name), "#": lambda n: workload.scaled(int(n))}
    return [fill[word[0]](word[1:]) if word[0] in fill else word for word in command.split()]


def timing_kernels() -> list[float]:
    """From now on, the list gets the CPU time of each run of compiled code."""
    spent, link = [], kernel._link

    def timed_link(code: bytes, symbol: str) -> Callable[[bytes], int]:
        run = link(code, symbol)

        def timed(frame: bytes) -> int:
            began = time.thread_time()
            result = run(frame)
            spent.append(time.thread_time() - began)
            return result

        return timed

    kernel._link = timed_link
    return spent


IN_KERNELS = timing_kernels()


def measure(work: Callable[[], object]) -> tuple[float, float]:
    """A call's wall time, and the share of its CPU time that kernels took."""
    forget_specs()
    IN_KERNELS.clear()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, sum(IN_KERNELS) / (time.process_time() - cpu)


def forget_specs() -> None:
    """So that a call parses its spec and builds its tables, as a command does."""
    parser._tree.cache_clear()
    scanner_for.cache_clear()


def row(workloads: list[Workload], size: str, command: str, call: Callable) -> list[str]:
    processes, calls = [], []
    for workload in workloads:
        words, repeats = words_of(command, workload), 1 if workload.scale > 1 else 2
        processes.append(run_process(*CRMLANG, *words, repeats=repeats, statuses=(0, 1)))
        calls.append(min(measure(partial(call, workload)) for _ in range(repeats)))
    return [
        f"`{command.partition(' @')[0].partition(' -')[0]}`",
        size,
        " / ".join(f"{used.seconds:.2f}" for used in processes),
        " / ".join(f"{seconds:.3f}" for seconds, _ in calls),
        f"{processes[-1].megabytes:.0f}",
        f"{calls[-1][1]:.0%}",
    ]


def main() -> None:
    words = sys.argv[1:]
    chosen = [case for case in CASES if not words or any(w in " ".join(case[:2]) for w in words)]
    with TemporaryDirectory() as scratch:
        workloads = [Workload(Path(mkdtemp(dir=scratch)), scale) for scale in SCALES]
        header = "Command", "Usual input", "Process (s)", "Python (s)", "Peak MB", "Kernels"
        print_table(header, (row(workloads, *case) for case in chosen))


if __name__ == "__main__":
    main()
