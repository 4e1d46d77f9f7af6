"""`test`, whose options `report` shares."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

import crmlang
from crmlang.cli import learning, options

if TYPE_CHECKING:
    from crmlang.workbench.assess.assessment import Assessment


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "test", test)
    options.add_spec(parser)
    learning.add_data(parser)
    add_spacing(parser)
    options.add_output(parser, (*options.PLAIN_FORMATS, "text"))
    options.add_seed(parser)
    options.add_threads(parser)


def add_spacing(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("spacing").add_argument
    add(
        "--pair", nargs=2, action="append", metavar="SITE",
        help="count the spacing of these two sites; in tsv or jsonl, in place of the figures",
    )  # fmt: skip
    add("--max-gap", type=options.whole_number(0), metavar="N", help="the widest gap to count")


def assessment_of(
    spec: crmlang.Spec, arguments: Namespace, pairs: Sequence[Sequence[str]] | None
) -> Assessment:
    from crmlang.api.workbench import assess

    return assess(
        spec,
        arguments.pos,
        arguments.neg,
        model=arguments.model,
        pairs=pairs,
        max_gap=arguments.max_gap,
        seed=arguments.seed,
        threads=arguments.threads,
        **learning.inputs_of(arguments),
    )


def test(arguments: Namespace) -> None:
    """measure how well a spec separates two sets, and what each line adds"""
    from crmlang import files

    spec = crmlang.load(arguments.spec)
    on_screen = options.is_on_screen(arguments)
    as_text = arguments.format == "text" or (on_screen and not arguments.format)
    result = assessment_of(spec, arguments, arguments.pair or (None if as_text else ()))
    if not as_text:
        table = result.spacing if arguments.pair else result.table
        table.write(arguments.output, arguments.format)
        return
    from rich.console import Console

    from crmlang.report.assessment import show_assessment

    console = Console(highlight=False, force_terminal=on_screen, width=None if on_screen else 120)
    with console.capture() as captured:
        show_assessment(result, console)
    files.write_text(arguments.output, captured.get())
