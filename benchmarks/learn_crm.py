"""The accuracy and cost of `learn crm`: `python -m benchmarks.learn_crm [ROW...]`.

Real data is read from CRMLANG_DATA. Every figure is of held-out records, scanned with the spec.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from attrs import evolve

import crmlang
from benchmarks.common import CRMLANG, DATA, print_table, run_process
from benchmarks.planted_modules import CASES, is_recovered, plant
from crmlang.api.learning import read_candidates
from crmlang.io.sources import read_all
from crmlang.learn.crm.learner import CrmLearner
from crmlang.learn.crm.settings import PAPER_ORDER, Settings
from crmlang.learn.evaluation import cross_validate
from crmlang.learn.folds import assign_folds
from crmlang.learn.inputs import read_dataset
from crmlang.learn.markov import train_background
from crmlang.stats import Confusion
from crmlang.syntax.printer import print_line

YEAST = DATA / "yeast"
STRESS = ("rESR_RP", "rESR_PAC", "iESR")
OCT4 = DATA / "chip" / "oct4.pos.fa.gz", DATA / "chip" / "oct4.neg.fa.gz"
PARTS = ("OCT4", "SOX2", "GATA1", "TAL1_TCF3", "KLF1", "CTCF")
METHODS = {"default": {}, "paper": {"method": "paper"}, "keep-matrices": {"keep_matrices": True}}
FOLDS = 5
SIGNIFICANT = 0.01


@cache
def promoters():
    return read_all(YEAST / "promoters.fa.gz")


@cache
def yeast_learner(method: str) -> CrmLearner:
    """As `learn crm --promoters ... --motifs ...` sets it up."""
    background = train_background(promoters(), PAPER_ORDER if method == "paper" else 0)
    return CrmLearner(
        read_candidates(YEAST / "motifs.jaspar"), background, Settings.of(**METHODS[method])
    )


def yeast_counts(name, method, seed, options, shuffled=False) -> dict[str, Confusion]:
    """For each kind of fold. Unlike the command, this fits no model to all the records."""
    genes, negatives = YEAST / "sets" / f"{name}.txt", None if name in STRESS else 100
    data = read_dataset(genes, promoters=promoters(), negatives=negatives, seed=seed)
    if shuffled:
        data = evolve(data, labels=np.random.default_rng(seed).permutation(data.labels))
    learner = evolve(yeast_learner(method), seed=seed)
    learner.share_scan(data, options.threads)
    splits = {kind: assign_folds(data, FOLDS, kind, seed) for kind in options.folds}
    return {
        kind: cross_validate(learner, data, split, threads=options.threads).confusion
        for kind, split in splits.items()
    }


def yeast_rows(title, names, options, shuffled=False) -> Iterator[tuple]:
    for method in options.methods:
        runs = [
            [yeast_counts(name, method, seed, options, shuffled) for name in names]
            for seed in options.seeds
        ]
        for kind in options.folds:
            f1 = [fmean(counts[kind].f1 for counts in run) for run in runs]
            passed = [sum(counts[kind].fisher_p < SIGNIFICANT for counts in run) for run in runs]
            result = f"F1 {mean_of(f1, 3)}; {mean_of(passed, 1)} of {len(names)} significant"
            yield title, method, kind, result


def mean_of(values, decimals: int) -> str:
    each = ", ".join(f"{round(value, decimals):g}" for value in values)
    return f"{fmean(values):.{decimals}f} ({each})"


def pair_sets() -> list[str]:
    return sorted({path.stem for path in (YEAST / "sets").glob("*.txt")} - {*STRESS})


def pairs(options):
    return yeast_rows("Yeast pair sets", pair_sets(), options)


def shuffled(options):
    return yeast_rows("Pair sets, labels shuffled", pair_sets(), options, shuffled=True)


def stress(options):
    for name in STRESS:
        yield from yeast_rows(name, [name], options)


def planted(options):
    for method in options.methods:
        for title, case in CASES.items():
            recovered = 0
            for seed in options.seeds:
                pos, neg, motifs = plant(case, seed)
                learned = crmlang.learn_crm(
                    pos,
                    neg,
                    motifs=motifs,
                    order=0,
                    seed=seed,
                    threads=options.threads,
                    **METHODS[method],
                )
                recovered += is_recovered(case, learned.spec.models[0])
            yield f"Planted: {title}", method, "", f"{recovered} of {len(options.seeds)} recovered"


def whole_runs(title, classes, motifs, options) -> Iterator[tuple]:
    """`classes` gives a seed's positives and negatives."""
    for method in options.methods:
        for kind in options.folds:
            runs = [
                crmlang.learn_crm(
                    *classes(seed), motifs=motifs, cv=FOLDS, folds=kind,
                    seed=seed, threads=options.threads, **METHODS[method],
                )
                for seed in options.seeds
            ]  # fmt: skip
            counts = [run.cross_validation.confusion for run in runs]
            found = ", ".join(f"{c.tp}/{c.positives} and {c.fp}/{c.negatives}" for c in counts)
            worst = max(1e-300, *(c.fisher_p for c in counts))
            f1 = mean_of([c.f1 for c in counts], 3)
            yield title, method, kind, f"F1 {f1}; matched {found}; p at most {worst:.1g}"
        module = "; ".join(map(print_line, runs[0].spec.models[0].lines))
        yield title, method, "all records", f"`{module}`".replace("|", r"\|")


def oct4(options):
    matrices = crmlang.load_motifs(DATA / "chip" / "chip.jaspar")
    parts = evolve(matrices, motifs=tuple(m for m in matrices.motifs if m.origin in PARTS))
    yield from whole_runs("oct4, six part matrices", lambda _: OCT4, parts, options)
    yield from whole_runs("oct4, sequences alone", lambda _: OCT4, None, options)


def fly(options):
    enhancers = read_all(DATA / "fly" / "berman2002.pos.fa")
    upstream = read_all(DATA / "fly" / "promoters2kb.neg.fa.gz").texts()

    def classes(seed):
        """Five negatives of each enhancer's length. Promoters are joined where one is too short."""
        unused = iter(np.random.default_rng(seed).permutation(len(upstream)))
        negatives = {}
        for number, length in enumerate(np.repeat(enhancers.records.lengths, 5)):
            dna = b""
            while len(dna) < length:
                dna += upstream[next(unused)]
            negatives[f"promoter{number}"] = dna[-length:].decode()
        return enhancers, negatives

    return whole_runs("berman2002", classes, DATA / "fly" / "gap.jaspar", options)


def timing(options):
    """Whole commands on two threads: the better of two runs."""
    yeast = "--promoters", YEAST / "promoters.fa.gz", "--motifs", YEAST / "motifs.jaspar"
    with tempfile.TemporaryDirectory() as folder:

        def cost(*command) -> str:
            output = "-o", Path(folder) / "out.crm", "--threads", 2
            usage = run_process(*CRMLANG, *command, *output, repeats=2)
            return f"{usage.seconds:.1f} s, {usage.megabytes:.0f} MB"

        yield "discover on oct4", "", "", cost("discover", "--pos", OCT4[0], "--neg", OCT4[1])
        for name, more in (("MBP1_SWI4", ("--negatives", 100)), ("rESR_RP", ())):
            command = "learn", "crm", "--pos", YEAST / "sets" / f"{name}.txt", *yeast, *more
            for method in options.methods:
                flag = "--keep-matrices" if method == "keep-matrices" else f"--method={method}"
                yield name, method, "none", cost(*command, flag)
                yield name, method, "grouped", cost(*command, flag, "--cv", FOLDS)


ROWS = {row.__name__: row for row in (pairs, stress, planted, shuffled, oct4, fly, timing)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = ("random", "grouped")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS)[:2])
    parser.add_argument("--folds", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    if unknown := {*options.rows} - {*ROWS}:
        parser.error(f"there is no row '{min(unknown)}'")
    logging.disable(logging.WARNING)
    rows = (row for name in options.rows or ROWS for row in ROWS[name](options))
    print_table(("Case", "Method", "Folds", "Result: mean (each seed)"), rows)


if __name__ == "__main__":
    main()
