"""The options and the output that the learning commands share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crmlang import limits
from crmlang.cli import options

if TYPE_CHECKING:
    from crmlang.io.table import Table
    from crmlang.learn.inputs import Inputs
    from crmlang.learn.result import Learned

MOST_FOLDS = 1000

_INPUTS = "promoters", "genome", "genes", "upstream", "downstream", "negatives", "tss", "mask_lower"


def add_learning(parser: ArgumentParser) -> None:
    """All that `learn crm` and `learn hmm` have in common."""
    add_data(parser)
    _add_candidates(parser)
    _add_evaluation(parser)
    options.add_output(parser)
    options.add_seed(parser)
    options.add_threads(parser)


# fmt: off
def add_data(parser: ArgumentParser, required: bool = True) -> None:
    add, path = parser.add_argument_group("records").add_argument, options.input_path
    bases = options.whole_number(0)
    add("--pos", required=required, type=path, metavar="FILE",
        help="positives: FASTA; a gene list with --promoters or --genes; BED with --genome")
    add("--neg", type=path, metavar="FILE",
        help="negatives, likewise (default: the other promoters, or else shuffled positives)")
    add("--promoters", type=path, metavar="FASTA", help="all promoters, for lists to pick from")
    add("--genome", type=path, metavar="FILE", help="FASTA or 2bit, to cut regions from")
    add("--genes", metavar="FILE", help="all genes of the genome (BED, GTF or GFF3)")
    add("--upstream", type=bases, metavar="N", help="promoter bases before the TSS (default 1000)")
    add("--downstream", type=bases, metavar="N", help="promoter bases from the TSS on (default 0)")
    add("--negatives", type=options.whole_number(1), metavar="N",
        help="use a random N of the negatives, or make N shuffles")
    add("--tss", type=bases, metavar="N", help="the TSS's offset in each record (default: its end)")
    add("--mask-lower", action="store_true", help="let no hit cover a lower-case letter")


def _add_candidates(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("candidate motifs").add_argument
    add("--motifs", action="extend", nargs="+", metavar="FILE", help="motif files or specs")
    add("--jaspar", metavar="TAXON", help="JASPAR CORE: fungi, insects, plants, vertebrates, ...")
    add("--discover", type=options.whole_number(0, limits.DISCOVERED), metavar="N",
        help="find N motifs in the training records (if none are given: 5; learn hmm 8)")


def _add_evaluation(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("evaluation").add_argument
    add("--cv", type=options.whole_number(2, MOST_FOLDS), metavar="K",
        help="also cross-validate in K folds, and print the figures")
    add("--folds", choices=("grouped", "random", "index"), default="grouped",
        help="grouped (default) keeps records that share DNA together; index deals them in turn")
    add("--roc", metavar="FILE", help="write the held-out ROC points here")
    add("--report", metavar="FILE", help="write an HTML page on the run here")
    add("--scheduler", metavar="ADDRESS", help="run folds and evolution on this Dask cluster")
# fmt: on


def inputs_of(arguments: Namespace) -> Inputs:
    """The keywords of `read_dataset`."""
    return options.picked(arguments, *_INPUTS)  # type: ignore[return-value]


def refuse_without_folds(arguments: Namespace, *names: str) -> None:
    from crmlang.diagnostics import error

    for name in names:
        if getattr(arguments, name) and not arguments.cv:
            raise error("bad-option", f"--{name} needs --cv")


def write_learned(learned: Learned, arguments: Namespace) -> int:
    """Writes the spec, the report and the ROC points. Returns the exit status."""
    import signal

    import crmlang
    from crmlang.diagnostics import remarks

    crmlang.dump(learned.spec, arguments.output)
    if learned.cross_validation:
        if arguments.roc:
            learned.cross_validation.roc().write(arguments.roc)
        print_report(learned.report(), arguments)
    if arguments.report:
        _write_page(learned, arguments)
    if learned.interrupted:
        remarks.warning("interrupted: the spec is the best one that had been found")
        return 128 + signal.SIGINT
    return 0


def _write_page(learned: Learned, arguments: Namespace) -> None:
    """With site maps of the positives, if their files can be read once more."""
    from crmlang.api import reports
    from crmlang.learn.inputs import read_dataset

    inputs, positives = inputs_of(arguments), None
    sources = arguments.pos, arguments.promoters, arguments.genome, arguments.genes
    if all(source is None or os.path.isfile(source) for source in sources):
        positives = read_dataset(arguments.pos, **(inputs | {"negatives": 1})).positives
    reports.write_report(learned, arguments.report, positives)


def print_report(table: Table, arguments: Namespace) -> None:
    """To standard output, unless that holds something else."""
    from crmlang.cli.output import write_tables
    from crmlang.io.writers import render
    from crmlang.workers import Workers

    if "-" in (arguments.output, vars(arguments).get("roc")):
        sys.stderr.write(render(table, "tsv").decode())
    else:
        write_tables([table], "-", None, Workers(1))
