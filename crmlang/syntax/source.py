"""The lines of a spec: their spans, and the comments that each statement owns."""

import re

from crmlang.diagnostics import Diagnostic, Span
from crmlang.syntax.nodes import Comments

_CODE = re.compile(r'(?:[^"#]+|"(?:[^"\\]|\\.)*"?)*+')


def split_comment(line: str) -> tuple[str, str]:
    """The code of a line, and its comment."""
    code = _CODE.match(line)
    end = code.end() if code else 0
    return line[:end], line[end:].rstrip()


class Source:
    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
        self.problems: list[Diagnostic] = []

    def span(self, line: int, column: int, length: int) -> Span:
        return Span(self.path, line, column, length, self.lines[line - 1])

    def rest_of_line(self, line: int, column: int) -> Span:
        code, _ = split_comment(self.lines[line - 1])
        return self.span(line, column, len(code.rstrip()) - column + 1)

    def report(self, code: str, message: str, span: Span, hint: str = "") -> None:
        self.problems.append(Diagnostic(code, message, span, hint))

    def comments(self, line: int, column: int = 1) -> Comments:
        """The comments above and beside a line, for whatever comes first on it."""
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        if text[: column - 1].strip():
            return Comments()
        above: list[str] = []
        while line > 1 and self.lines[line - 2].lstrip()[:1] in ("", "#"):
            line -= 1
            above.append(self.lines[line - 1].strip())
        return Comments(tuple(reversed(above)), split_comment(text)[1])
