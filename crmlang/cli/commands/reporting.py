"""`report`."""

from argparse import Namespace

import crmlang
from crmlang.cli import learning, options
from crmlang.cli.commands.testing import add_spacing, assessment_of


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "report", report)
    options.add_spec(parser)
    add = parser.add_argument
    add("sequences", nargs="*", metavar="SEQS", type=options.input_path, help="to scan")
    add("--regions", metavar="BED", help="scan only these regions of the genome")
    add("--ids", metavar="FILE", help="scan only the records, regions or genes in this list")
    add("--maps", type=int, default=100, metavar="N", help="site maps in a list (default 100)")
    learning.add_data(parser, required=False)
    add_spacing(parser)
    options.add_output(parser)
    options.add_seed(parser)
    options.add_threads(parser)


def report(arguments: Namespace) -> None:
    """write an HTML page on a scan (SEQS) or a test (--pos)"""
    from crmlang import files, limits
    from crmlang.api import reports
    from crmlang.diagnostics import error

    is_test, given = arguments.pos is not None, vars(arguments)
    if is_test == bool(arguments.sequences):
        raise error("bad-option", "give either sequences to scan, or --pos for a test")
    for_tests = "neg", "promoters", "genome", "negatives", "pair", "max_gap"
    for name in ("regions", "ids") if is_test else for_tests:
        if given[name] is not None:
            other = "a scan" if is_test else "a test"
            raise error("bad-option", f"--{name.replace('_', '-')} is for a report on {other}")
    if options.is_on_screen(arguments):
        raise error("bad-option", "a page needs a file or a pipe", hint="add '-o report.html'")
    text = files.read_text(arguments.spec, limits.SPEC_BYTES)
    spec = crmlang.loads(text, files.label(arguments.spec))
    reports.write_report(
        assessment_of(spec, arguments, arguments.pair) if is_test else spec,
        arguments.output,
        arguments.sequences,
        model=arguments.model,
        maps=arguments.maps,
        text=text,
        threads=arguments.threads,
        **options.reading_of(arguments),
    )
