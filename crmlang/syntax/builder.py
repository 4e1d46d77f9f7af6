"""Turns Lark's tree into nodes. Each method is named after a rule of the grammar."""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from attrs import evolve
from lark import Token, Tree

from crmlang import limits
from crmlang.diagnostics import Span
from crmlang.syntax import nodes
from crmlang.syntax.source import Source

_ROW = re.compile(r"([ACGTacgt]+\s+)?((?:[-+.\deE]+(?:[\s,]+|$)){4})")
_BASES_PER = {"bp": 1, "kb": 1000}


class _Length(NamedTuple):
    number: Token
    unit: str | None


class _Table(NamedTuple):
    rows: tuple[nodes.Row, ...] | None = None
    closing: nodes.Comments = nodes.NO_COMMENTS


class _Trainable(NamedTuple):
    value: float
    fixed: bool


class _Shape(NamedTuple):
    kind: nodes.BlockKind
    length: int = 0
    last: int = 0
    numbers: tuple[_Trainable, ...] = ()
    motif: str | None = None


class _Emit(NamedTuple):
    emit: nodes.Emit | None = None
    closing: nodes.Comments = nodes.NO_COMMENTS


class Builder:
    """What cannot be a node is reported to the source, and a harmless value stands in for it."""

    def __init__(self, source: Source, lines_above: int) -> None:
        self.source, self._lines_above = source, lines_above

    def build(self, tree: Any) -> Any:
        if not isinstance(tree, Tree):
            return tree
        node = getattr(self, tree.data)(*map(self.build, tree.children))
        if isinstance(node, nodes.Line):
            return self._placed(node, tree.meta.line, tree.meta.column)
        return node

    def _placed(self, node: Any, line: int, column: int) -> Any:
        line += self._lines_above
        span, comments = self.source.rest_of_line(line, column), self.source.comments(line, column)
        return evolve(node, span=span, comments=comments)

    def _span(self, first: Any, last: Any = None) -> Span:
        length = (last or first).end_column - first.column
        return self.source.span(self._lines_above + first.line, first.column, length)

    def _word(self, text: str, token: Token) -> nodes.Word:
        word = nodes.Word(text)
        word.span = self._span(token)
        return word

    def _closing(self, brace: Any) -> nodes.Comments:
        return self.source.comments(self._lines_above + brace.line, brace.column)

    def _real(self, token: Token) -> float:
        if math.isfinite(float(token)):
            return float(token)
        self.source.report("bad-number", "this number is too large", self._span(token))
        return 1.0

    def _whole(self, token: Token, what: str, scale: int = 1) -> int:
        if abs(float(token)) * scale > limits.LENGTH:
            problem = f"{what} may be at most {limits.LENGTH:,}"
        elif (value := Decimal(repr(float(token))) * scale) % 1:
            problem = f"{what} must be a whole number"
        else:
            return int(value)
        self.source.report("bad-number", problem, self._span(token))
        return 1

    def _bases(self, length: _Length) -> int:
        number, unit = length
        if unit is None:
            hint = f"write '{number}bp' or '{number}kb'"
            self.source.report("missing-unit", "a length needs a unit", self._span(number), hint)
        return self._whole(number, "a length in bases", _BASES_PER[unit or "bp"])

    def start(self, *statements: nodes.Statement) -> tuple[nodes.Statement, ...]:
        return statements

    def name(self, token: Token) -> nodes.Word:
        return self._word(token.value, token)

    def string(self, token: Token) -> nodes.Word:
        return self._word(re.sub(r'\\(["\\])', r"\1", token[1:-1]), token)

    def version(self, number: Token) -> nodes.Version:
        if float(number) != nodes.FORMAT_VERSION:
            message = f"this crmlang reads format {nodes.FORMAT_VERSION}, not format {number}"
            self.source.report("version", message, self._span(number), "upgrade crmlang")
        return nodes.Version()

    def use(self, path: str) -> nodes.Use:
        return nodes.Use(path)

    def background(self, shares: tuple[float, ...], table: _Table | None) -> nodes.Line:
        rows, closing = table or _Table()
        return nodes.InlineBackground(shares, rows, closing=closing)

    def background_file(self, path: str) -> nodes.Line:
        return nodes.BackgroundFile(path)

    def share(self, letter: Token, number: Token) -> tuple[Token, float]:
        return letter, self._real(number)

    def shares(self, *pairs: tuple[Token, float]) -> tuple[float, ...]:
        if sorted(letter.value for letter, _ in pairs) != list("ACGT"):
            message = "each of A, C, G and T needs exactly one share"
            self.source.report("bad-shares", message, self._span(pairs[0][0], pairs[-1][0]))
            return (0.25,) * 4
        return tuple(value for _, value in sorted(pairs))

    def table(self, *tokens: Token) -> _Table:
        rows = (self._placed(self._row(row), row.line or 0, row.column or 0) for row in tokens[:-1])
        return _Table(tuple(rows), self._closing(tokens[-1]))

    def _row(self, token: Token) -> nodes.Row:
        row = _ROW.fullmatch(token.strip())
        try:
            values = tuple(map(float, row[2].replace(",", " ").split())) if row else ()
        except ValueError:
            values = ()
        if row and values and all(map(math.isfinite, values)):
            return nodes.Row(values, (row[1] or "").strip().upper())
        message, hint = "a row needs four numbers", "write one for each of A, C, G and T"
        self.source.report("bad-row", message, self._span(token), hint)
        return nodes.Row((0.25,) * 4)

    def motif(
        self,
        name: nodes.Word,
        reverse: Token | None,
        source: Any,
        pseudocount: float | None,
        cutoff: nodes.Cutoff | None,
        table: _Table | None,
    ) -> nodes.Line:
        rows, closing = table or _Table()
        if isinstance(source, Token):
            if rows is None:
                message, hint = f"'{source}' needs rows", "end the line with '{' and list them"
                self.source.report("missing-rows", message, self._span(source), hint)
                rows = (nodes.Row((0.25,) * 4),)
            source = nodes.Inline(source.value, rows)
        elif rows is not None:
            message = "only 'counts', 'probabilities' and 'logodds' take rows"
            self.source.report("stray-rows", message, name.span)
        flipped = reverse is not None
        return nodes.MotifDefinition(name, source, cutoff, pseudocount, flipped, closing=closing)

    def iupac(self, pattern: str) -> nodes.Iupac:
        return nodes.Iupac(pattern)

    def jaspar(self, key: str) -> nodes.Jaspar:
        return nodes.Jaspar(key)

    def motif_file(self, path: str, key: str | None) -> nodes.MotifFile:
        return nodes.MotifFile(path, key)

    def inline(self, kind: Token) -> Token:
        return kind

    def pseudocount(self, number: Token) -> float:
        return self._real(number)

    def cutoff(self, _where: Token, measure: Token, _sign: Token, number: Token) -> nodes.Cutoff:
        return nodes.Cutoff(measure.value, self._real(number), span=self._span(measure, number))

    def crm(self, name: str, *lines: Any) -> nodes.Line:
        return nodes.Crm(name, lines[:-1], closing=self._closing(lines[-1]))

    def motifs(self, *names: str) -> tuple[str, ...]:
        return names

    def length(self, number: Token, unit: Token | None) -> _Length:
        return _Length(number, unit and unit.value)

    def gap(self, low: _Length, high: _Length | None) -> tuple[_Length, _Length]:
        high = high or low
        return _Length(low.number, low.unit or high.unit or "bp"), high

    def site(
        self, name: str, copies: Token | None, motifs: tuple[str, ...], strand: Token | None
    ) -> nodes.Line:
        count = self._whole(copies, "a number of hits") if copies else 1
        return nodes.Site(name, motifs, strand.value if strand else None, count)

    def within(self, first: str, length: _Length, second: str) -> nodes.Line:
        return nodes.Within(first, second, self._bases(length), unit=length.unit or "bp")

    def before(self, first: str, second: str, gap: tuple[_Length, _Length] | None) -> nodes.Line:
        if gap is None:
            return nodes.Before(first, second)
        low, high = gap
        return nodes.Before(
            first, second, (self._bases(low), self._bases(high)), unit=high.unit or "bp"
        )

    def strands(self, first: str, relation: Token, second: str) -> nodes.Line:
        return nodes.Strands(first, second, relation == "same")

    def max_span(self, length: _Length) -> nodes.Line:
        return nodes.MaxSpan(self._bases(length), unit=length.unit or "bp")

    def min_score(self, number: Token) -> nodes.Line:
        return nodes.MinScore(self._real(number))

    def not_beside(
        self, side: Token, length: _Length | None, motifs: tuple[str, ...]
    ) -> nodes.Line:
        if length is None:
            return nodes.NotBeside(side.value, motifs)
        return nodes.NotBeside(side.value, motifs, self._bases(length), unit=length.unit or "bp")

    def not_between(self, first: str, second: str, motifs: tuple[str, ...]) -> nodes.Line:
        return nodes.NotBetween(first, second, motifs)

    def either_orientation(self) -> nodes.Line:
        return nodes.EitherOrientation()

    def hmm(self, name: str, *lines: Any) -> nodes.Line:
        return nodes.Hmm(name, lines[:-1], closing=self._closing(lines[-1]))

    def block(self, name: str, shape: _Shape, emitting: _Emit | None = None) -> nodes.Line:
        kind, length, last, written, motif = shape
        emit, closing = emitting or _Emit()
        numbers, fixed = tuple(n.value for n in written), tuple(n.fixed for n in written)
        if kind == "jump":  # odds mean nothing apart, so they are held together
            fixed = (any(fixed),) * len(fixed)
        return nodes.Block(name, kind, length, last, numbers, fixed, motif, emit, closing=closing)

    def _states(self, token: Token) -> int:
        return self._whole(token, "a number of states")

    def linear(self, length: Token) -> _Shape:
        return _Shape("linear", self._states(length))

    def loop(self, length: Token, *stays: _Trainable) -> _Shape:
        return _Shape("loop", self._states(length), numbers=stays)

    def jump(self, length: Token, last: Token, *odds: _Trainable) -> _Shape:
        return _Shape("jump", self._states(length), self._states(last), odds)

    def pssm(self, motif: str, *forward: _Trainable) -> _Shape:
        return _Shape("pssm", numbers=forward, motif=motif)

    def zero(self) -> _Shape:
        return _Shape("zero")

    def trainable(self, number: Token, fixed: Token | None) -> _Trainable:
        return _Trainable(self._real(number), fixed is not None)

    def emitted(self, share: tuple[Token, float], fixed: Token | None) -> tuple[Any, bool]:
        return share, fixed is not None

    def emit_shares(self, *parts: Any) -> _Emit:
        *emitted, table = parts
        rows, closing = table or _Table()
        held = {letter.value for (letter, _), fixed in emitted if fixed or emitted[-1][1]}
        shares = self.shares(*(share for share, _ in emitted))
        return _Emit(nodes.EmitShares(shares, tuple(b in held for b in "ACGT"), rows), closing)

    def emit_order(self, order: Token) -> _Emit:
        return _Emit(nodes.EmitOrder(self._whole(order, "an order")))

    def emit_like(self, block: str) -> _Emit:
        return _Emit(nodes.EmitLike(block))

    def emit_background(self) -> _Emit:
        return _Emit(nodes.EmitBackground())

    def edge(self, source: str, target: str, number: _Trainable | None) -> nodes.Line:
        return nodes.Edge(source, target, *(number or ()))

    def ensemble(self, name: str, *lines: Any) -> nodes.Line:
        return nodes.Ensemble(name, lines[:-1], closing=self._closing(lines[-1]))

    def member(self, model: str, versus: str | None) -> nodes.Line:
        return nodes.Member(model, versus)

    def threshold(self, number: Token) -> nodes.Line:
        return nodes.Threshold(self._real(number))

    def min_posterior(self, number: Token) -> nodes.Line:
        return nodes.MinPosterior(self._real(number))
