"""Gathers the problems of one spec."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from attrs import evolve

from crmlang.diagnostics import CrmError, Diagnostic, Span, closest
from crmlang.syntax import nodes

_ALLOW = re.compile(r"#\s*allow:(.*)")
Definition = TypeVar("Definition", bound=nodes.Line)


class Problems:
    def __init__(self) -> None:
        self.found: list[Diagnostic] = []
        self.errors, self._lines = 0, set[tuple[str, int]]()
        # Names on lines that could not be read: their problem is already reported.
        self.lost_definitions: set[str] = set()
        self.lost_mentions: set[str] = set()

    def add(self, *problems: Diagnostic) -> None:
        self.found += problems
        self.errors += sum(problem.severity == "error" for problem in problems)
        self._lines.update((problem.span.path, problem.span.line) for problem in problems)

    def on_line(self, span: Span) -> bool:
        return (span.path, span.line) in self._lines

    def error(
        self, code: str, message: str, span: Span, hint: str = "", related: Iterable[Span] = ()
    ) -> None:
        self.add(Diagnostic(code, message, span, hint, related=tuple(related)))

    def warn(self, code: str, message: str, line: nodes.Line, hint: str = "") -> None:
        """A comment `# allow: CODE` on or above the line silences the warning."""
        comments = (*line.comments.above, line.comments.beside)
        allowed = (allow[1] for allow in map(_ALLOW.search, comments) if allow)
        if code not in re.split(r"[\s,]+", " ".join(allowed)):
            self.add(Diagnostic(code, message, line.span, hint, "warning"))

    @contextmanager
    def gathering(self, span: Span) -> Iterator[None]:
        """Keeps a raised error and goes on. One without a place of its own gets `span`."""
        try:
            yield
        except CrmError as raised:
            self.add(*(d if d.span.path else evolve(d, span=span) for d in raised.diagnostics))

    def by_name(self, kind: str, definitions: Iterable[Definition]) -> dict[str, Definition]:
        """The first definition of each name. Later ones are errors."""
        named: dict[str, Definition] = {}
        for definition in definitions:
            name: str = definition.name  # type: ignore[attr-defined]
            if name in named:
                message = f"{kind} '{name}' is already defined, at {named[name].span}"
                self.error("duplicate", message, nodes.span_of(name), "give each a name of its own")
            else:
                named[name] = definition
        return named

    def known(self, kind: str, name: str, named: Mapping[str, nodes.Line | None]) -> bool:
        """Whether the name is defined. If not, that is reported, with a guess."""
        if name in named or name in self.lost_definitions:
            return name in named
        span, guess = nodes.span_of(name), closest(name, named)
        if guess is None:
            listed = ", ".join(list(named)[:12])
            hint = (
                f"the spec has {listed}" if named else f"define the {kind}, or check its spelling"
            )
        elif (definition := named[guess]) is None:
            hint = f"did you mean '{guess}'?"
        else:
            at = definition.span
            place = f"on line {at.line}" if at.path == span.path else f"in {at.path}"
            hint = f"did you mean '{guess}', defined {place}?"
        self.lost_mentions.add(guess or name)
        self.error(f"unknown-{kind}", f"no {kind} is named '{name}'", span, hint)
        return False
