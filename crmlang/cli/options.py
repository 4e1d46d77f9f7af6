"""Options that several commands share."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from crmlang import limits

if TYPE_CHECKING:
    from os import PathLike

    from crmlang.io.sources import Reading

Commands = Any  # argparse has no public name for a group of subcommands
PLAIN_FORMATS = ("tsv", "jsonl")

_GROUPS = {"learn": "learn a spec from sequences"}
_READING = ("regions", "genes", "upstream", "downstream", "ids", "tss", "mask_lower")


def add_command(
    commands: Commands, name: str, run: Callable[[Namespace], int | None]
) -> ArgumentParser:
    """The first line of `run`'s docstring is the summary. A name may be two words: `learn crm`."""
    if " " in name:
        group, name = name.split()
        commands = _group(commands, group)
    summary = (run.__doc__ or "").partition("\n")[0]
    parser: ArgumentParser = commands.add_parser(name, help=summary, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


@cache
def _group(commands: Commands, name: str) -> Commands:
    parser = commands.add_parser(name, help=_GROUPS[name], description=_GROUPS[name])
    return parser.add_subparsers(metavar="KIND", required=True)


def whole_number(least: int, most: int = limits.LENGTH) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most:,}")
        return int(text)

    return number


def input_path(text: str) -> str | PathLike[str]:
    """A file, even if its name could be DNA."""
    from pathlib import Path

    return text if text == "-" else Path(text)


def add_spec(parser: ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help="a .crm file")
    parser.add_argument(
        "--model", action="append", metavar="NAME", help="only this model (repeatable)"
    )


def add_sequences(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sequences", nargs="+", metavar="SEQS", type=input_path,
        help="FASTA (plain or compressed) or 2bit files; - is standard input",
    )  # fmt: skip
    add_reading(parser)


def add_reading(parser: ArgumentParser) -> None:
    add, bases = parser.add_argument_group("input").add_argument, whole_number(0)
    add("--regions", metavar="BED", help="read only these regions of the genome, on their strands")
    add("--genes", metavar="FILE", help="read the promoters of these genes (BED, GTF or GFF3)")
    add("--upstream", type=bases, metavar="N", help="promoter bases before the TSS (default 1000)")
    add("--downstream", type=bases, metavar="N", help="promoter bases from the TSS on (default 0)")
    add("--ids", metavar="FILE", help="read only the records, regions or genes in this list")
    add("--tss", type=bases, metavar="N", help="the TSS's offset in each record (default: its end)")
    add("--mask-lower", action="store_true", help="let no hit cover a lower-case letter")


def reading_of(arguments: Namespace) -> Reading:
    return picked(arguments, *_READING)  # type: ignore[return-value]


def picked(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=whole_number(1, 4096), metavar="N", help="default: all usable cores"
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0), default=0, metavar="N", help="default: 0")


def add_output(parser: ArgumentParser, formats: tuple[str, ...] = ()) -> None:
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", default="-", metavar="FILE", help="write here, not to standard output")
    if formats:
        add("--format", choices=formats, help=f"default: by the file's ending, else {formats[0]}")


def format_or_ending(arguments: Namespace) -> str:
    return str(arguments.format or arguments.output.lower().rpartition(".")[2])


def is_on_screen(arguments: Namespace) -> bool:
    return arguments.output == "-" and sys.stdout.isatty()
