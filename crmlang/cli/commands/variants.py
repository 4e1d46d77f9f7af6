"""`variants`."""

from argparse import Namespace

import crmlang
from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "variants", variants)
    options.add_spec(parser)
    add = parser.add_argument
    add("--vcf", required=True, metavar="FILE", help="plain or compressed; - is standard input")
    add("--genome", required=True, type=options.input_path, metavar="FILE", help="FASTA or 2bit")
    add("--all", action="store_true", help="also list the alleles that have no effect")
    add(
        "--flank", type=options.whole_number(1), metavar="N",
        help="the bases that an hmm or ensemble scores on each side of an allele (default 100)",
    )  # fmt: skip
    options.add_reading(parser)
    options.add_output(parser, options.PLAIN_FORMATS)
    options.add_threads(parser)


def variants(arguments: Namespace) -> None:
    """find the variants that create, destroy or change a match"""
    from crmlang.api import workbench
    from crmlang.cli.output import write_tables
    from crmlang.workers import Workers

    table = workbench.variants(
        crmlang.load(arguments.spec),
        arguments.vcf,
        arguments.genome,
        model=arguments.model,
        all=arguments.all,
        flank=arguments.flank,
        threads=arguments.threads,
        **options.reading_of(arguments),
    )
    write_tables([table], arguments.output, arguments.format, Workers(1))
