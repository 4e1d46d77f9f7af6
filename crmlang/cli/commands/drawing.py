"""`draw`."""

from argparse import Namespace

import crmlang
from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "draw", draw)
    options.add_spec(parser)
    parser.add_argument("--all-edges", action="store_true", help="hide no unlikely edge of an hmm")
    options.add_output(parser, ("svg", "png", "pdf"))


def draw(arguments: Namespace) -> None:
    """draw a spec's models as SVG, PNG or PDF"""
    from crmlang.api import pictures
    from crmlang.diagnostics import error

    spec = crmlang.load_motifs(arguments.spec)
    if options.is_on_screen(arguments):
        raise error("bad-option", "a picture needs a file or a pipe", hint="add '-o picture.svg'")
    pictures.draw(
        spec,
        arguments.output,
        model=arguments.model,
        format=arguments.format,
        all_edges=arguments.all_edges,
    )
