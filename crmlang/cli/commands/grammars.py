"""`grammar`."""

from argparse import Namespace

import crmlang
from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "grammar", grammar)
    options.add_spec(parser)
    parser.add_argument(
        "sequences", nargs="*", metavar="SEQS", type=options.input_path,
        help="records to decode (default: 1,000 drawn from the model)",
    )  # fmt: skip
    options.add_reading(parser)
    options.add_output(parser, ("tsv", "jsonl", "dot"))
    parser.add_argument("--dot", dest="format", action="store_const", const="dot", help="as DOT")
    options.add_seed(parser)
    options.add_threads(parser)


def grammar(arguments: Namespace) -> None:
    """show which site follows which under an hmm or ensemble"""
    from crmlang import files
    from crmlang.api import grammars
    from crmlang.cli.output import write_tables
    from crmlang.report.dot import grammar_graph
    from crmlang.workers import Workers

    given = {
        **options.picked(arguments, "model", "seed", "threads"),
        **options.reading_of(arguments),
    }
    table = grammars.grammar(crmlang.load(arguments.spec), arguments.sequences or None, **given)
    if options.format_or_ending(arguments) in ("dot", "gv"):
        files.write_text(arguments.output, grammar_graph(table))
    else:
        write_tables([table], arguments.output, arguments.format, Workers(1))
