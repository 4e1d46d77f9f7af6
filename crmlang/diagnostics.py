"""Problems as data, shared by the terminal, JSON and editors."""

import logging
from collections.abc import Iterable
from typing import Literal

from attrs import field, frozen

# Things a user should hear that do not stop the work. The command line prints them.
remarks = logging.getLogger("crmlang")

_SHOWN_COLUMNS = 120


@frozen(order=True)
class Span:
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    path: str = ""
    line: int = 0
    column: int = 0
    length: int = 0
    source: str = field(default="", eq=False, repr=False)  # the text of the line

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


NOWHERE = Span()


@frozen
class Diagnostic:
    code: str
    message: str
    span: Span = NOWHERE
    hint: str = ""
    severity: Literal["error", "warning"] = "error"
    related: tuple[Span, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        if self.span.path:
            lines.append(f"  --> {self.span}")
        spans = sorted(span for span in (self.span, *self.related) if span.source)
        for span in spans:
            lines += _excerpt(span, gutter=len(str(spans[-1].line)) + 1)
        if self.hint:
            lines.append(f"help: {self.hint}")
        return "\n".join(printable(line) for line in lines)


class CrmError(Exception):
    """Bad input. `diagnostics` holds every problem that was found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


def error(code: str, message: str, span: Span = NOWHERE, hint: str = "") -> CrmError:
    """An exception for one problem."""
    return CrmError(Diagnostic(code, message, span, hint))


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` is most likely a slip for."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    guesses = get_close_matches(word.casefold(), folded, n=1)
    return folded[guesses[0]] if guesses else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    guess = closest(word, known)
    return f"did you mean '{guess}'?" if guess else otherwise


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor, with every character kept in its column."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def _excerpt(span: Span, gutter: int) -> list[str]:
    skipped = max(0, span.column - _SHOWN_COLUMNS // 2) if len(span.source) > _SHOWN_COLUMNS else 0
    lines = [f"{span.line:>{gutter}} | {span.source[skipped : skipped + _SHOWN_COLUMNS]}"]
    if span.column:
        carets = "^" * min(max(span.length, 1), _SHOWN_COLUMNS)
        lines.append(f"{'':>{gutter}} | {'':>{span.column - 1 - skipped}}{carets}")
    return lines
