"""The language server: translates between the protocol and `Analysis`."""

import asyncio
import os
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import crmlang
from crmlang.diagnostics import CrmError, Diagnostic, Span
from crmlang.editor.analysis import Analysis
from crmlang.editor.completion import suggestions
from crmlang.editor.hover import describe
from crmlang.syntax import nodes
from crmlang.syntax.formatter import format_text

_BURST = 0.003  # seconds; edits that are already queued get read before any is checked
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "motif": types.CompletionItemKind.Constant,
    "part": types.CompletionItemKind.Variable,
    "model": types.CompletionItemKind.Class,
}


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("crmlang", crmlang.__version__, types.TextDocumentSyncKind.Full)
        self.analyses: dict[str, Analysis] = {}
        self.waiting: set[str] = set()

    @property
    def open_uris(self) -> list[str]:
        return [document.uri for document in self.workspace.text_documents.values()]

    def analysis(self, uri: str) -> Analysis:
        text = self.workspace.get_text_document(uri).source
        if uri not in self.analyses or self.analyses[uri].text != text:
            self.analyses[uri] = Analysis(text, to_fs_path(uri) or "<spec>")
        return self.analyses[uri]

    def check_soon(self, uri: str) -> None:
        if uri not in self.waiting:
            self.waiting.add(uri)
            asyncio.get_running_loop().call_later(_BURST, self._check, uri)

    def _check(self, uri: str) -> None:
        self.waiting.discard(uri)
        found, version = [], None
        if uri in self.open_uris:
            analysis, version = self.analysis(uri), self.workspace.get_text_document(uri).version
            found = [self._diagnostic(problem, analysis, uri) for problem in analysis.problems]
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def cursor(self, analysis: Analysis, position: types.Position) -> tuple[int, int]:
        lines = [f"{line}\n" for line in analysis.lines]
        place = self.workspace.position_codec.position_from_client_units(lines, position)
        return place.line + 1, place.character + 1

    def range(self, span: Span) -> types.Range:
        """A span without a column covers its line. Clients count columns in their own units."""
        first = max(span.column - 1, 0)
        last = first + span.length if span.column else len(span.source)
        units, line = self.workspace.position_codec.client_num_units, max(span.line - 1, 0)
        return types.Range(*(types.Position(line, units(span.source[:at])) for at in (first, last)))

    def location(self, span: Span, analysis: Analysis, uri: str) -> types.Location:
        elsewhere = Path(os.path.abspath(span.path)).as_uri()
        return types.Location(uri if span.path == analysis.path else elsewhere, self.range(span))

    def _diagnostic(self, problem: Diagnostic, analysis: Analysis, uri: str) -> types.Diagnostic:
        span, message, related = problem.span, problem.message, list(problem.related)
        if span.path and span.path != analysis.path:
            # Another file's problem is shown where that file, or else the first file, is named.
            named = sorted(analysis.named_files(), key=lambda entry: entry[1] != span.path)
            message, related = f"{span}: {message}", [span, *related]
            span = named[0][0] if named else Span(analysis.path, 1)
        return types.Diagnostic(
            self.range(span),
            f"{message}\nhelp: {problem.hint}" if problem.hint else message,
            _SEVERITIES[problem.severity],
            problem.code,
            source="crmlang",
            related_information=[
                types.DiagnosticRelatedInformation(
                    self.location(other, analysis, uri), other.source.strip() or "here"
                )
                for other in related
            ],
        )


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.check_soon(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def edited(params: types.DidChangeTextDocumentParams) -> None:
    server.check_soon(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.analyses.pop(params.text_document.uri, None)
    server.check_soon(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(_: types.DidSaveTextDocumentParams) -> None:
    """Any open spec may use the file that was saved."""
    server.analyses.clear()
    for uri in server.open_uris:
        server.check_soon(uri)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    analysis = server.analysis(params.text_document.uri)
    try:
        text = format_text(analysis.text, analysis.path)
    except CrmError:
        return None  # the diagnostics already say why
    whole = types.Range(types.Position(0, 0), types.Position(len(analysis.lines), 0))
    return [] if text == analysis.text else [types.TextEdit(whole, text)]


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    analysis = server.analysis(params.text_document.uri)
    line, column = server.cursor(analysis, params.position)
    start, found = suggestions(analysis, line, column)
    word = server.range(Span("", line, start, column - start, analysis.lines[line - 1]))
    return [
        types.CompletionItem(
            text, kind=_KINDS[kind], detail=detail or None, text_edit=types.TextEdit(word, text)
        )
        for text, kind, detail in found
    ]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    uri = params.text_document.uri
    analysis = server.analysis(uri)
    line, column = server.cursor(analysis, params.position)
    if found := analysis.name_at(line, column):
        return server.location(nodes.span_of(found[1].name), analysis, uri)
    for span, path in analysis.named_files():
        if span.line == line and span.column <= column <= span.column + span.length:
            return server.location(Span(path), analysis, uri)
    return None


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    analysis = server.analysis(params.text_document.uri)
    if found := analysis.name_at(*server.cursor(analysis, params.position)):
        content = types.MarkupContent(types.MarkupKind.Markdown, describe(found[1], analysis))
        return types.Hover(content, server.range(found[0]))
    return None
