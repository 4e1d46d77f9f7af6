"""`check`, `fmt` and `compile`."""

from argparse import Namespace
from collections.abc import Callable, Sequence

import crmlang
from crmlang.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "check", check)
    parser.add_argument("specs", nargs="+", metavar="SPEC")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on warnings")

    parser = options.add_command(commands, "fmt", fmt)
    parser.add_argument("specs", nargs="+", metavar="SPEC", help="- reads and prints a spec")
    parser.add_argument(
        "--check", action="store_true", help="change nothing; exit with 1 if it would"
    )

    parser = options.add_command(commands, "compile", compile_spec)
    options.add_spec(parser)
    options.add_output(parser, ("text", "json", "dot"))
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="as JSON")
    parser.add_argument("--dot", dest="format", action="store_const", const="dot", help="as DOT")


def check(arguments: Namespace) -> int:
    """report every problem of each spec"""
    from crmlang.cli.messages import show_problems

    def one(path: str) -> int:
        problems = crmlang.check(path)
        if any(problem.severity == "error" for problem in problems):
            raise crmlang.CrmError(*problems)
        show_problems(problems)
        return int(bool(problems) and arguments.strict)

    return _for_each(one, arguments.specs)


def fmt(arguments: Namespace) -> int:
    """lay specs out in place, keeping their comments"""
    from crmlang import files, limits
    from crmlang.cli.messages import say

    def one(path: str) -> int:
        text = files.read_text(path, limits.SPEC_BYTES)
        formatted = crmlang.fmt(text, files.label(path))
        if arguments.check and formatted != text:
            say(f"{files.label(path)} is not formatted")
            return 1
        if not arguments.check and (formatted != text or path == files.STANDARD_STREAM):
            files.write_text(path, formatted)
        return 0

    return _for_each(one, arguments.specs)


def compile_spec(arguments: Namespace) -> None:
    """show each motif's consensus, cut-off and p, and each model's plan"""
    import json

    from crmlang import files
    from crmlang.report.dot import block_graphs
    from crmlang.report.plan import plan_text

    description = crmlang.load(arguments.spec).compile(model=arguments.model)
    kind = options.format_or_ending(arguments)
    if kind == "json":
        text = json.dumps(description, indent=1) + "\n"
    else:
        text = block_graphs(description) if kind in ("dot", "gv") else plan_text(description)
    files.write_text(arguments.output, text)


def _for_each(work: Callable[[str], int], paths: Sequence[str]) -> int:
    """Goes on past a bad file. Returns the worst status, or raises all problems together."""
    status, problems = 0, list[crmlang.Diagnostic]()
    for path in paths:
        try:
            status = max(status, work(path))
        except crmlang.CrmError as raised:
            problems += raised.diagnostics
    if problems:
        raise crmlang.CrmError(*dict.fromkeys(problems))
    return status
