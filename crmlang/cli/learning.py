"""The options and the output that the learning commands share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crmlang.cli import options

if TYPE_CHECKING:
    from crmlang.files import PathLike
    from crmlang.io.table import Table
    from crmlang.learn.inputs import Inputs
    from crmlang.learn.result import Learned

MOST_FOLDS = 1000
MOST_DISCOVERED = 100

_INPUT_FILES = ("pos", "neg", "promoters", "genome", "genes")
_INPUTS = (*_INPUT_FILES[2:], "upstream", "downstream", "negatives", "tss", "mask_lower")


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
    add("--discover", type=options.whole_number(0, MOST_DISCOVERED), metavar="N",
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
    return {name: getattr(arguments, name) for name in _INPUTS}  # type: ignore[return-value]


def check_arguments(
    arguments: Namespace, *more_inputs: PathLike | None, only_folds: bool = True
) -> None:
    """Refuses, before a long run, what would go wrong at its end.

    With `only_folds`, a cluster has nothing else to run.
    """
    import os

    from crmlang.diagnostics import error
    from crmlang.files import refuse_to_overwrite

    given = vars(arguments)
    for name in ("roc", "scheduler") if only_folds else ("roc",):
        if given.get(name) and not given.get("cv"):
            raise error("bad-option", f"--{name} needs --cv")
    inputs = [*map(given.get, _INPUT_FILES), *(given.get("motifs") or ()), *more_inputs]
    if inputs.count("-") > 1:
        raise error("bad-option", "only one input can be standard input")
    outputs = [path for path in (arguments.output, *map(given.get, ("roc", "report"))) if path]
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise error("bad-option", "the spec, the ROC points and the report need a file each")
    for path in outputs:
        refuse_to_overwrite(path, *inputs)
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            cause = "it is a folder" if os.path.isdir(path) else "its folder does not exist"
            raise error("unwritable", f"cannot write {path}: {cause}")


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
    if path := vars(arguments).get("report"):
        from crmlang.cli.commands.reporting import report_learning

        report_learning(learned, path, arguments)
    if learned.interrupted:
        remarks.warning("interrupted: the spec is the best one that had been found")
        return 128 + signal.SIGINT
    return 0


def print_report(table: Table, arguments: Namespace) -> None:
    """To standard output, unless that holds something else."""
    from crmlang.cli.output import write_tables
    from crmlang.io.writers import render
    from crmlang.workers import Workers

    if "-" in (arguments.output, vars(arguments).get("roc")):
        sys.stderr.write(render(table, "tsv").decode())
    else:
        write_tables([table], "-", None, Workers(1))
