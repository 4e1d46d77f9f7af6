"""`sample`."""

from argparse import Namespace

import crmlang
from crmlang.cli import options


# fmt: off
def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "sample", sample)
    options.add_spec(parser)
    add = parser.add_argument
    add("-n", "--count", type=options.whole_number(1), default=10, metavar="N",
        help="records (default 10)")
    add("--length", type=options.whole_number(1), metavar="N",
        help="bases in each (default: as an hmm's 'end' decides, else 1000)")
    add("--tss", type=options.whole_number(0), metavar="N",
        help="for a crm: the TSS's offset in each record (default: its end)")
    add("--break", dest="breaking", metavar="LINE",
        help="for a crm: near misses that fail by this line alone (its number or text)")
    add("--truth", metavar="BED", help="write the true sites here")
    options.add_output(parser)
    options.add_seed(parser)
# fmt: on


def sample(arguments: Namespace) -> None:
    """make up records from a model"""
    from crmlang.api import sampling

    given = options.picked(arguments, "model", "length", "tss", "breaking", "seed")
    drawn = sampling.sample(crmlang.load(arguments.spec), arguments.count, **given)
    if arguments.truth:
        drawn.truth.write(arguments.truth, "bed")
    drawn.write(arguments.output)
