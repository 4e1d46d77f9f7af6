"""`learn crm`."""

from argparse import ArgumentParser, Namespace

from crmlang import limits
from crmlang.cli import learning, options
from crmlang.learn.crm import settings

_PASSED_ON = (
    *("motifs", "jaspar", "discover", "fimo", "start", "model", "background", "order"),
    *("method", "metric", "without", "p", "level", "penalty", "keep_matrices", *settings.LIMITS),
    *("cv", "folds", "compare", "seed", "threads"),
)
_LIMITED = {
    "max_sites": "sites in the module",
    "max_motifs": "alternative motifs of a site",
    "max_repressors": "repressors of one region",
    "max_hits": "hits in a match, counting each of an 'N of'",
    "beam": "models that the search keeps in hand",
}


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "learn crm", learn_crm)
    learning.add_learning(parser)
    _add_search(parser)


# fmt: off
def _add_search(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("search").add_argument
    add("--method", choices=settings.METHODS, default="default",
        help="paper is that of Noto and Craven (2006)")
    add("--metric", choices=settings.METRICS, default="f1", help="what to aim at (default f1)")
    add("--start", metavar="SPEC", help="refine this spec's crm")
    add("--model", metavar="NAME", help="which one, if it has several")
    add("--fimo", metavar="FILE", help="take the motifs' places from this FIMO table")
    add("--background", type=options.input_path, metavar="FASTA",
        help="train the background on this (default: --promoters, or else the records)")
    add("--order", type=options.whole_number(0, limits.MARKOV_ORDER), metavar="N",
        help=f"the background's Markov order (default 0; paper {settings.PAPER_ORDER})")
    add("--p", type=float, metavar="P",
        help=f"the loosest cut-off (default: by record length; paper {settings.PAPER_P})")
    add("--without", action="extend", nargs="+", default=[], metavar="ASPECT",
        help=f"leave out: {', '.join(settings.ASPECTS)}")
    add("--compare", action="extend", nargs="+", default=[], metavar="KIND",
        help="with --cv, also report: bag (of motifs), lesions (each aspect left out)")
    for name, limit in settings.LIMITS.items():
        paper = "" if limit.paper == limit.default else f"; paper {limit.paper}"
        add(f"--{name.replace('_', '-')}", type=options.whole_number(limit.least, limit.most),
            metavar="N", help=f"{_LIMITED[name]} (default {limit.default}{paper})")
    add("--penalty", type=float, metavar="X", help="above 1 for shorter specs, below for longer")
    add("--keep-matrices", action="store_true", help="never refit a matrix to the records")
    add("--level", type=float, metavar="P",
        help=f"of the paper's chi-squared tests (default {settings.PAPER_LEVEL})")
# fmt: on


def learn_crm(arguments: Namespace) -> int:
    """learn a module that tells positives from negatives"""
    from crmlang.api.learn_crm import learn_crm as learn
    from crmlang.cli.progress import Bar
    from crmlang.cluster import cluster_executor

    learning.refuse_without_folds(arguments, "roc", "scheduler")
    with cluster_executor(arguments.scheduler) as executor, Bar() as bar:
        learned = learn(
            arguments.pos,
            arguments.neg,
            **options.picked(arguments, *_PASSED_ON),
            executor=executor,
            progress=bar.update,
            **learning.inputs_of(arguments),
        )
    return learning.write_learned(learned, arguments)
