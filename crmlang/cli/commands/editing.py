"""`lsp`."""

from argparse import Namespace

from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "lsp", lsp)
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")


def lsp(_: Namespace) -> None:
    """run the language server on standard input and output"""
    from crmlang.editor.server import server

    server.start_io()
