"""Picks a command, and turns its failures into a message and an exit status."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import crmlang

BAD_INPUT = 2
_COMMAND_MODULES = (  # in the order of --help
    "scanning", "specs", "explaining", "testing", "comparing", "drawing", "reporting", "variants",
    "discovery", "learn_crm", "learn_hmm", "grammars", "fitting", "sampling", "editing",
)  # fmt: skip


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crmlang",
        description="Write gene-regulatory modules as text, and scan DNA with them.",
        epilog="Exit status: 0 done, 1 a check or comparison said no, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"crmlang {crmlang.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        import_module(f"crmlang.cli.commands.{module}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    from crmlang.cli.messages import printing_remarks, show_problems
    from crmlang.cli.paths import check_paths
    from crmlang.diagnostics import CrmError, error

    try:
        check_paths(arguments)
        with printing_remarks():
            return int(arguments.run(arguments) or 0)
    except CrmError as problem:
        show_problems(problem.diagnostics)
    except BrokenPipeError:
        return 0  # the reader, such as `head`, has all that it wants
    except OSError as problem:
        cause = ": ".join(map(str, filter(None, (problem.filename, problem.strerror or problem))))
        show_problems(error("system", cause).diagnostics)
    except MemoryError:
        show_problems(error("too-large", "there is not enough memory for this job").diagnostics)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return BAD_INPUT


def entry_point() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # else loading numpy starts idle threads
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    status = main()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            break
    os._exit(status)  # all is written; this waits neither for threads nor for clean-up
