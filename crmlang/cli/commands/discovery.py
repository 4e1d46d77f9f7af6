"""`discover`."""

from argparse import Namespace

from crmlang import limits
from crmlang.cli import learning, options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "discover", discover)
    learning.add_data(parser)
    add = parser.add_argument_group("motifs").add_argument
    count = options.whole_number(1, limits.DISCOVERED)
    add("-n", "--count", type=count, default=5, metavar="N", help="how many to seek (default 5)")
    add("--all", action="store_true", help="also write those that are not significant")
    add("--jaspar", metavar="TAXON", help="label them with this taxon's matrices (default: any)")
    options.add_output(parser, ("crm", "meme"))
    options.add_seed(parser)
    options.add_threads(parser)


def discover(arguments: Namespace) -> None:
    """find motifs that are enriched in the positives"""
    from crmlang.api import discovery
    from crmlang.cli.progress import Bar

    with Bar() as bar:
        found = discovery.discover(
            arguments.pos,
            arguments.neg,
            count=arguments.count,
            all=arguments.all,
            jaspar=arguments.jaspar,
            seed=arguments.seed,
            threads=arguments.threads,
            progress=bar.update,
            **learning.inputs_of(arguments),
        )
    found.write(arguments.output, arguments.format)
    learning.print_report(found.table, arguments)
