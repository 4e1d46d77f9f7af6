"""Parses a spec, and goes on past lines that do not parse."""

import re
from functools import lru_cache
from itertools import pairwise

from attrs import frozen
from lark import Token, Tree
from lark.exceptions import UnexpectedInput

from crmlang import limits
from crmlang.diagnostics import CrmError, Diagnostic, Span, error
from crmlang.syntax.builder import Builder
from crmlang.syntax.grammar import parser
from crmlang.syntax.nodes import Document
from crmlang.syntax.source import Source, split_comment

_TOP_LEVEL = re.compile(r"\s*(motif\s+\S+\s*=|(crm|hmm|ensemble)\s+\S+\s*\{)")
_DEFINED = re.compile(r"\s*\w+\s+([\w.-]+)")
_KEPT_TREES = 2048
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
    source = Source(text, path)
    _check_size(source, len(text))
    lines = [split_comment(line)[0] for line in source.lines]
    starts = [0, *(index for index, line in enumerate(lines) if index and _TOP_LEVEL.match(line))]
    trees, lost = dict[int, Tree[Token]](), list[str]()
    for start, stop in pairwise([*starts, len(lines)]):
        while start not in trees:
            try:
                trees[start] = _tree("\n".join(lines[start:stop]) + "\n")
            except UnexpectedInput as problem:
                problem.line += start
                lost += _recover(problem, lines, stop, source)
                if len(source.problems) == limits.SYNTAX_ERRORS:
                    return Parsed(Document(()), tuple(source.problems))
    built = (each for start, tree in trees.items() for each in Builder(source, start).build(tree))
    document = Document(tuple(built), closing=source.comments(len(lines) + 1))
    defined = frozenset(name[1] for name in map(_DEFINED.match, lost) if name)
    mentioned = frozenset(_WORD.findall(" ".join(lost)))
    return Parsed(document, tuple(source.problems), defined, mentioned)


def _check_size(source: Source, characters: int) -> None:
    lengths = list(map(len, source.lines))
    for size, most, what, line in (
        (characters, limits.SPEC_BYTES, "characters", 0),
        (len(lengths), limits.SPEC_LINES, "lines", 0),
        (max(lengths), limits.SPEC_COLUMNS, "characters a line", lengths.index(max(lengths)) + 1),
    ):
        if size > most:
            message = f"a spec may have at most {most:,} {what}"
            raise error("too-large", message, Span(source.path, line))


@lru_cache(maxsize=_KEPT_TREES)
def _tree(piece: str) -> Tree[Token]:
    """A piece runs from one motif or model to the next, so an edit parses only its own again."""
    return parser().parse(piece)


def _recover(problem: UnexpectedInput, lines: list[str], stop: int, source: Source) -> list[str]:
    """Reports the problem and blanks out the lines that it spoils. Returns their code."""
    from crmlang.syntax.messages import explain

    at_end = getattr(getattr(problem, "token", None), "type", "") == "$END"
    first = stop if at_end else problem.line - 1
    opener = _open_block(lines, first)
    if opener is not None and at_end:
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
