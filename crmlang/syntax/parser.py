"""Parses a spec, and goes on past lines that do not parse."""

import re

from attrs import frozen
from lark.exceptions import UnexpectedInput

from crmlang import limits
from crmlang.diagnostics import CrmError, Diagnostic, Span, error
from crmlang.syntax.builder import Builder
from crmlang.syntax.grammar import parser
from crmlang.syntax.nodes import Document
from crmlang.syntax.source import Source, split_comment

_TOP_LEVEL = re.compile(r"\s*(motif\s+\S+\s*=|(crm|hmm|ensemble)\s+\S+\s*\{)")
_DEFINED = re.compile(r"\s*\w+\s+([\w.-]+)")
_WORD = re.compile(r"[\w.-]+")


@frozen
class Parsed:
    """All that could be read. The last two fields keep one mistake from being reported twice."""

    document: Document
    problems: tuple[Diagnostic, ...]
    lost_definitions: frozenset[str] = frozenset()
    lost_mentions: frozenset[str] = frozenset()


def parse(text: str, path: str = "<spec>") -> Document:
    parsed = parse_leniently(text, path)
    if parsed.problems:
        raise CrmError(*parsed.problems)
    return parsed.document


def parse_leniently(text: str, path: str) -> Parsed:
    if len(text) > limits.SPEC_BYTES:
        message = f"a spec may have at most {limits.SPEC_BYTES:,} characters"
        raise error("too-large", message, Span(path))
    source = Source(text, path)
    lines = [split_comment(line)[0] for line in source.lines]
    lost: list[str] = []
    for _ in range(limits.SYNTAX_ERRORS):
        try:
            tree = parser().parse("\n".join(lines) + "\n")
        except UnexpectedInput as problem:
            lost += _recover(problem, lines, source)
            continue
        document = Builder(source).build(tree)
        defined = frozenset(name[1] for name in map(_DEFINED.match, lost) if name)
        mentioned = frozenset(_WORD.findall(" ".join(lost)))
        return Parsed(document, tuple(source.problems), defined, mentioned)
    return Parsed(Document(()), tuple(source.problems))


def _recover(problem: UnexpectedInput, lines: list[str], source: Source) -> list[str]:
    """Reports the problem and blanks out the lines that it spoils. Returns their code."""
    from crmlang.syntax.messages import explain

    at_end = getattr(getattr(problem, "token", None), "type", "") == "$END"
    first = len(lines) if at_end else problem.line - 1
    opener = _open_block(lines, first)
    if opener is not None and (at_end or _TOP_LEVEL.match(lines[first])):
        brace = source.span(opener + 1, lines[opener].rindex("{") + 1, 1)
        source.report("unclosed", "this '{' is never closed", brace, "add a line with '}'")
        last = max(index for index in range(opener, first) if lines[index].strip())
        lines[last] += " }"
        return []
    source.problems.append(explain(problem, source))
    last = first if opener is not None else _end_of_statement(lines, first)
    lost = lines[first : last + 1]
    lines[first : last + 1] = [""] * len(lost)
    if opener is not None and lost[0].rstrip().endswith("}") and "{" not in lost[0]:
        lines[first] = "}"
    return lost


def _open_block(lines: list[str], stop: int) -> int | None:
    """The line of the brace that is still open at line `stop`."""
    depth = 0
    for index in reversed(range(stop)):
        bare = _unquoted(lines[index])
        depth += bare.count("{") - bare.count("}")
        if depth > 0:
            return index
    return None


def _end_of_statement(lines: list[str], first: int) -> int:
    """The line that closes what line `first` opens, or was meant to open."""
    depth = 0
    for index in range(first, len(lines)):
        bare = _unquoted(lines[index])
        if index > first and _TOP_LEVEL.match(bare):
            return index - 1 if depth else first
        depth += bare.count("{") - bare.count("}")
        if "}" in bare and depth <= 0:
            return index
    return len(lines) - 1 if depth else first


def _unquoted(line: str) -> str:
    return re.sub(r'"(?:[^"\\]|\\.)*"', '""', line)
