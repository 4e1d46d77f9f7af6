"""`fit`."""

from argparse import Namespace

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
# fmt: on


def fit(arguments: Namespace) -> None:
    """train the numbers of an hmm"""
    from crmlang.api import fitting
    from crmlang.cli.progress import Bar
    from crmlang.diagnostics import remarks

    names = "model", "rounds", "tolerance", "prior", "labels", "threads"
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    with Bar() as bar:
        reading = options.reading_of(arguments)
        fitted = fitting.fit(
            arguments.spec, arguments.sequences, progress=bar.update, **given, **reading
        )
    fitted.write(arguments.output)
    remarks.info(repr(fitted))
