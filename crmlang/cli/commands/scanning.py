"""`scan`, `sites` and `score`."""

from argparse import ArgumentParser, Namespace
from functools import partial

import crmlang
from crmlang.cli import options

PLACED_FORMATS = ("tsv", "bed", "gff3", "jsonl")
_DECODING = ("viterbi", "min_posterior", "min_bits", "within", "modules")


def add_commands(commands: options.Commands) -> None:
    scan_parser = options.add_command(commands, "scan", scan)
    options.add_spec(scan_parser)
    scan_parser.add_argument("--all", action="store_true", help="every match, not minimal spans")
    scan_parser.add_argument("--best", action="store_true", help="one of overlapping matches")
    scan_parser.add_argument("--significance", action="store_true", help="add p- and E-values")
    options.add_seed(scan_parser)
    _add_decoding(scan_parser)

    sites_parser = options.add_command(commands, "sites", sites)
    sites_parser.add_argument("spec", metavar="MOTIFS", help="a spec or a motif file")
    sites_parser.add_argument("--p", type=float, help="the cut-off of matrices with none (1e-4)")
    sites_parser.add_argument("--q", action="store_true", help="add q-values")

    score_parser = options.add_command(commands, "score", score)
    options.add_spec(score_parser)

    for parser, formats in (
        (scan_parser, (*PLACED_FORMATS, "bedgraph")),
        (sites_parser, PLACED_FORMATS),
        (score_parser, options.PLAIN_FORMATS),
    ):
        options.add_sequences(parser)
        options.add_output(parser, formats)
        options.add_threads(parser)
        parser.add_argument("--scheduler", metavar="ADDRESS", help="scan on this Dask cluster")


# fmt: off
def _add_decoding(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("sites of an hmm or ensemble").add_argument
    add("--viterbi", action="store_true", help="those of the best path, not posterior decoding")
    add("--min-posterior", type=float, metavar="P", help="all that are at least this likely")
    add("--min-bits", type=float, metavar="BITS",
        help="drop those whose word scores less (default: a motif's written cut-off)")
    add("--within", type=options.whole_number(0), metavar="D",
        help="drop those with no other site within D bases")
    add("--modules", action="store_true", help="join those within D (default 100) into modules")
    add("--block", action="append", metavar="NAME",
        help="in a bedGraph, the posterior of this block, not of sites (repeatable)")
# fmt: on


def scan(arguments: Namespace) -> None:
    """find the matches of modules, and decode the sites of hmms"""
    spec = crmlang.load(arguments.spec)
    from crmlang.api.runs import scan_run
    from crmlang.cli.streaming import stream_tables
    from crmlang.diagnostics import error
    from crmlang.io.writers import format_of
    from crmlang.run.models import track_tables

    choices = options.picked(arguments, *_DECODING, "all", "best", "significance")
    if (arguments.format or format_of(arguments.output)) != "bedgraph":
        if arguments.block:
            raise error("bad-option", "--block needs --format bedgraph")
        is_spread = bool(arguments.scheduler)
        run = scan_run(seed=arguments.seed, is_spread=is_spread, model=arguments.model, **choices)
    elif any(value is not None and value is not False for value in choices.values()):
        raise error(
            "bad-option", "a bedGraph holds the posterior of every base, and picks no sites"
        )
    else:
        run = partial(track_tables, model=arguments.model, blocks=arguments.block)
    stream_tables(run, spec, arguments)


def sites(arguments: Namespace) -> None:
    """find every hit of every motif"""
    spec = crmlang.load_motifs(arguments.spec, arguments.p)
    from crmlang.api.runs import sites_run
    from crmlang.cli.streaming import stream_tables

    run = sites_run(arguments.q, bool(arguments.scheduler))
    stream_tables(run, spec, arguments)


def score(arguments: Namespace) -> None:
    """score each record with each model"""
    spec = crmlang.load(arguments.spec)
    from crmlang.cli.streaming import stream_tables
    from crmlang.run.models import score_tables

    run = partial(score_tables, model=arguments.model)
    stream_tables(run, spec, arguments)
