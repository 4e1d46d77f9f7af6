"""One version of an open spec: its problems, and what each name in it refers to.

Lines and columns count from 1 here, as in `Span`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from crmlang.diagnostics import CrmError, Diagnostic, Span
from crmlang.model.motif import Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.resolve.includes import named_file
from crmlang.resolve.resolver import resolve
from crmlang.syntax import nodes
from crmlang.syntax.source import Source, split_comment

Definition = Motif | nodes.Site | nodes.Block | nodes.Model
_FILE = re.compile(r'\b(?:use|file)\s*"([^"]*)"')


class Analysis:
    """Lines with mistakes are left out, and the rest still works."""

    def __init__(self, text: str, path: str) -> None:
        self.text, self.path, self.lines = text, path, Source(text, path).lines
        self.problems: tuple[Diagnostic, ...]
        try:
            resolution = resolve(text, path)
            self.spec, self.problems = resolution.partial, resolution.problems
        except CrmError as refused:
            self.spec, self.problems = ResolvedSpec(), refused.diagnostics

    def code(self, line: int) -> str:
        return split_comment(self.lines[line - 1])[0] if 0 < line <= len(self.lines) else ""

    def model_around(self, line: int) -> nodes.Model | None:
        """The model whose braces are open at the start of this line."""
        model = self._model_from(line - 1)
        above = "".join(map(self.code, range(model.span.line, line))) if model else ""
        return model if above.count("{") > above.count("}") else None

    def name_at(self, line: int, column: int) -> tuple[Span, Definition] | None:
        """The name that the cursor touches, and its definition."""
        for name, definition in self._names(self._model_from(line)):
            span = nodes.span_of(name)
            touched = span.line == line and span.column <= column <= span.column + span.length
            if touched and span.path == self.path and definition is not None:
                return span, definition
        return None

    def named_files(self) -> Iterator[tuple[Span, str]]:
        """Each place that names an existing file, with that file's path."""
        for line in range(1, len(self.lines) + 1):
            if found := _FILE.search(self.code(line)):
                span = Span(
                    self.path, line, found.start(1), len(found[1]) + 2, self.lines[line - 1]
                )
                with suppress(CrmError):
                    yield span, named_file(found[1], nodes.Line(span=span))

    def _model_from(self, line: int) -> nodes.Model | None:
        """The last one that starts on this line or above."""
        own = (model for model in reversed(self.spec.models) if model.span.path == self.path)
        return next((model for model in own if model.span.line <= line), None)

    def _names(self, model: nodes.Model | None) -> Iterator[tuple[str, Definition | None]]:
        motifs = self.spec.motif_named
        yield from ((motif.name, motif) for motif in self.spec.motifs)
        if model is None:
            return
        yield model.name, model
        yield from ((name, motifs.get(name)) for name in model.motifs)
        if isinstance(model, nodes.Ensemble):
            models = {other.name: other for other in self.spec.models}
            yield from ((name, models.get(name)) for name in model.uses)
            return
        parts = {part.name: part for part in parts_of(model)}
        for line in model.lines:
            yield from ((name, parts.get(name)) for name in _parts_named(line))


def parts_of(model: nodes.Crm | nodes.Hmm) -> tuple[nodes.Site | nodes.Block, ...]:
    return model.sites if isinstance(model, nodes.Crm) else model.blocks


def _parts_named(line: nodes.Line) -> tuple[str, ...]:
    match line:
        case nodes.Block(name, emit=nodes.EmitLike(other)):
            return name, other
        case nodes.Site(name) | nodes.Block(name):
            return (name,)
        case nodes.Edge(source, target):
            return source, target
    return (line.first, line.second) if isinstance(line, nodes.PairRule) else ()
