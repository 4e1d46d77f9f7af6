"""`fit` and `sample`."""

import os
from argparse import Namespace

import crmlang
from crmlang.cli import options


# fmt: off
def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "fit", fit)
    options.add_spec(parser)
    options.add_sequences(parser)
    add = parser.add_argument_group("training").add_argument
    add("--rounds", type=options.whole_number(1), metavar="N", help="at most (default 200)")
    add("--tolerance", type=float, metavar="NATS",
        help="stop when a round gains less (default 0.01; 0 runs all rounds)")
    add("--prior", type=float, metavar="N",
        help="the weight of the starting numbers, in observations (default 1)")
    add("--labels", type=options.whole_number(0), nargs="?", const=80, metavar="D",
        help="favour strong sites with another within D bases (default 80)")
    options.add_output(parser)
    options.add_threads(parser)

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


def fit(arguments: Namespace) -> None:
    """train the numbers of an hmm"""
    from crmlang.api import fitting
    from crmlang.cli.progress import Bar
    from crmlang.diagnostics import remarks
    from crmlang.files import refuse_to_overwrite

    lists = options.reading_files(arguments)
    refuse_to_overwrite(arguments.output, arguments.spec, *arguments.sequences, *lists)
    names = "model", "rounds", "tolerance", "prior", "labels", "threads"
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    with Bar() as bar:
        reading = options.reading_of(arguments)
        fitted = fitting.fit(
            arguments.spec, arguments.sequences, progress=bar.update, **given, **reading
        )
    fitted.write(arguments.output)
    remarks.info(repr(fitted))


def sample(arguments: Namespace) -> None:
    """make up records from a model"""
    from crmlang.api import sampling
    from crmlang.diagnostics import error
    from crmlang.files import refuse_to_overwrite

    for path in filter(None, (arguments.output, arguments.truth)):
        refuse_to_overwrite(path, arguments.spec)
    if arguments.truth and os.path.realpath(arguments.truth) == os.path.realpath(arguments.output):
        raise error("bad-option", "the records and their sites need a file each")
    given = {
        name: getattr(arguments, name) for name in ("model", "length", "tss", "breaking", "seed")
    }
    drawn = sampling.sample(crmlang.load(arguments.spec), arguments.count, **given)
    if arguments.truth:
        drawn.truth.write(arguments.truth, "bed")
    drawn.write(arguments.output)
