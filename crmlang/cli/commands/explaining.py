"""`explain`."""

from argparse import Namespace
from functools import partial

import crmlang
from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "explain", explain)
    options.add_spec(parser)
    options.add_sequences(parser)
    options.add_output(parser, options.PLAIN_FORMATS)
    options.add_threads(parser)


def explain(arguments: Namespace) -> None:
    """say why each record matches or not"""
    spec = crmlang.load(arguments.spec)
    from crmlang.cli.streaming import stream_tables
    from crmlang.workbench.explain.table import explain_tables

    stream_tables(partial(explain_tables, model=arguments.model), spec, arguments)
