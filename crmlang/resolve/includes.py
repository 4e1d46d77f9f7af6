"""Follows `use` lines."""

import os
from collections.abc import Iterator

from crmlang import files, limits
from crmlang.diagnostics import Span, error
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes
from crmlang.syntax.parser import parse_leniently


def named_file(path: str, line: nodes.Line) -> str:
    """A file that a line of a spec names. Paths are relative to that spec."""
    joined = os.path.join(os.path.dirname(line.span.path) or os.curdir, path)
    if not os.path.isfile(joined):
        hint = "paths are relative to the spec's own folder"
        raise error("no-file", f"there is no file {joined}", nodes.span_of(path, line.span), hint)
    return joined.removeprefix(os.curdir + os.sep) if path != files.STANDARD_STREAM else joined


def statements_of(text: str, path: str, problems: Problems) -> list[nodes.Statement]:
    """The statements of a spec and of all that it uses. A file used twice counts once."""
    seen = {os.path.realpath(path)}

    def visit(text: str, chain: list[str]) -> Iterator[nodes.Statement]:
        parsed = parse_leniently(text, chain[-1])
        problems.add(*parsed.problems)
        problems.lost_definitions |= parsed.lost_definitions
        problems.lost_mentions |= parsed.lost_mentions
        for statement in parsed.document.statements:
            if not isinstance(statement, nodes.Use):
                yield statement
                continue
            with problems.gathering(statement.span):
                used = named_file(statement.path, statement)
                _check_chain(chain, used, statement.span)
                if os.path.realpath(used) not in seen:
                    seen.add(os.path.realpath(used))
                    yield from visit(files.read_text(used, limits.SPEC_BYTES), [*chain, used])

    return list(visit(text, [path]))


def _check_chain(chain: list[str], used: str, span: Span) -> None:
    real = [os.path.realpath(path) for path in chain]
    if os.path.realpath(used) in real:
        cycle = " -> ".join([*chain[real.index(os.path.realpath(used)) :], used])
        hint = "move what the files share into one that uses neither"
        raise error("cyclic-use", f"'use' goes round in a cycle: {cycle}", span, hint)
    if len(chain) > limits.USE_DEPTH:
        raise error("too-large", f"'use' may nest at most {limits.USE_DEPTH} deep", span)
