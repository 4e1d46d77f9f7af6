"""`scan`, `sites` and `score`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import crmlang
from crmlang.cli import options

if TYPE_CHECKING:
    from crmlang.io.table import Table

PLACED_FORMATS = ("tsv", "bed", "gff3", "jsonl")
PLAIN_FORMATS = ("tsv", "jsonl")


def add_commands(commands: options.Commands) -> None:
    scan_parser = options.add_command(commands, "scan", scan)
    options.add_spec(scan_parser)
    scan_parser.add_argument("--all", action="store_true", help="every match, not minimal spans")

    sites_parser = options.add_command(commands, "sites", sites)
    sites_parser.add_argument("spec", metavar="MOTIFS", help="a spec or a motif file")
    sites_parser.add_argument("--p", type=float, help="the cut-off of matrices with none (1e-4)")

    score_parser = options.add_command(commands, "score", score)
    options.add_spec(score_parser)

    for parser in (scan_parser, sites_parser, score_parser):
        options.add_sequences(parser)
        options.add_output(parser, PLAIN_FORMATS if parser is score_parser else PLACED_FORMATS)
        options.add_threads(parser)


def scan(arguments: Namespace) -> None:
    """find the matches of a spec's models"""
    spec = crmlang.load(arguments.spec)
    from crmlang.run.models import scan_tables

    stream_tables(scan_tables, spec, arguments, model=arguments.model, all=arguments.all)


def sites(arguments: Namespace) -> None:
    """find every hit of every motif"""
    spec = crmlang.load_motifs(arguments.spec, arguments.p)
    from crmlang.run.sites import site_tables

    stream_tables(site_tables, spec, arguments)


def score(arguments: Namespace) -> None:
    """score each record with each model"""
    spec = crmlang.load(arguments.spec)
    from crmlang.run.models import score_tables

    stream_tables(score_tables, spec, arguments, model=arguments.model)


def stream_tables(
    run: Callable[..., Iterator[Table]],
    spec: crmlang.Spec,
    arguments: Namespace,
    **settings: object,
) -> None:
    """Reads the command's sequences, passes them through `run`, and writes what comes out."""
    from contextlib import closing

    from crmlang.cli.output import refuse_to_overwrite, write_tables
    from crmlang.cli.progress import tracked
    from crmlang.io.sources import stream
    from crmlang.workers import Workers

    paths = arguments.sequences
    lists = arguments.regions, arguments.genes, arguments.ids
    refuse_to_overwrite(arguments.output, arguments.spec, *paths, *lists)
    chunks = tracked(stream(paths, **options.reading_of(arguments)), paths)
    with Workers(arguments.threads) as workers, closing(chunks):
        tables = run(spec, chunks, workers, **settings)
        write_tables(tables, arguments.output, arguments.format, workers)
