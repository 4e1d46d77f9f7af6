"""`diff`, and its place in git."""

import os
import re
import sys
from argparse import Namespace

import crmlang
from crmlang.cli import options

_COLOURS = {"+": 32, "-": 31, "~": 33, "=": 36}
_MARKED = re.compile(r"^ *([-+~=]) .*", re.MULTILINE)


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "diff", diff)
    add = parser.add_argument
    add("old", metavar="OLD", help="a .crm file")
    add("new", metavar="NEW", help="a .crm file")
    add("--model", action="append", metavar="NAME", help="only this model (repeatable)")
    add(
        "--tolerance",
        type=float,
        metavar="T",
        help="ignore smaller moves of probabilities and bits",
    )
    add(
        "--on", nargs="+", metavar="SEQS", type=options.input_path,
        help="also list the records of these files that are gained and lost",
    )  # fmt: skip
    options.add_reading(parser)
    options.add_output(parser, ("text", "json"))
    add("--json", dest="format", action="store_const", const="json", help="as JSON")
    options.add_threads(parser)

    options.add_command(commands, "git-setup", git_setup)
    parser = options.add_command(commands, "git-diff", git_diff)
    parser.add_argument("versions", nargs="+", metavar="ARGUMENT", help="as git passes them")


def diff(arguments: Namespace) -> int:
    """compare two specs by meaning; exit with 1 if they differ"""
    from crmlang import files
    from crmlang.api import comparing
    from crmlang.workbench.diff.changes import DEFAULT_TOLERANCE

    found = comparing.diff(
        crmlang.load(arguments.old),
        crmlang.load(arguments.new),
        on=arguments.on,
        model=arguments.model,
        tolerance=DEFAULT_TOLERANCE if arguments.tolerance is None else arguments.tolerance,
        threads=arguments.threads,
        **options.reading_of(arguments),
    )
    if options.format_or_ending(arguments) == "json":
        import json

        text = json.dumps(found.to_dict(), indent=1)
    else:
        text = _coloured(str(found)) if arguments.output == files.STANDARD_STREAM else str(found)
    files.write_text(arguments.output, text + "\n")
    return int(bool(found))


def git_setup(_: Namespace) -> None:
    """make 'git diff' compare this repository's specs by meaning"""
    from crmlang.diagnostics import remarks
    from crmlang.workbench.diff.git import set_up

    set_up()
    remarks.info("'git diff' now compares .crm files by meaning; 'show' and 'log' need --ext-diff")


def git_diff(arguments: Namespace) -> None:
    """the diff driver that git calls after git-setup"""
    from crmlang import files
    from crmlang.workbench.diff.git import drive

    files.write_text(files.STANDARD_STREAM, _coloured(drive(arguments.versions)) + "\n")


def _coloured(text: str) -> str:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return _MARKED.sub(lambda line: f"\x1b[{_COLOURS[line[1]]}m{line[0]}\x1b[0m", text)
