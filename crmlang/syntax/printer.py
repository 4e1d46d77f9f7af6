"""Lays nodes out as text: one fact a line and no alignment, so one change is one line in git."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from crmlang.syntax import nodes

_INDENT = "  "


def print_document(document: nodes.Document) -> str:
    lines: list[str] = []
    for statement in document.statements:
        printed = list(_statement(statement, ""))
        apart = [""] if _body(statement) is not None else []
        lines += apart + printed + apart
    lines += document.closing.above
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
    text = re.sub(r"\n\n(?= *\})", "\n", text)
    return text + "\n" if text else ""


def print_line(node: nodes.Line) -> str:
    """A statement without its comments and braces."""
    match node:
        case nodes.Version(version):
            return f"crmlang {version}"
        case nodes.Use(path):
            return f"use {_quoted(path)}"
        case nodes.BackgroundFile(path):
            return f"background file {_quoted(path)}"
        case nodes.InlineBackground(shares):
            return f"background {_shares(shares)}"
        case nodes.Row(values, context):
            return _words(context, *map(number, values))
        case nodes.MotifDefinition():
            return _motif(node)
        case nodes.Crm(name):
            return f"crm {name}"
        case nodes.Hmm(name):
            return f"hmm {name}"
        case nodes.Block():
            return _words(f"block {node.name} =", _shape(node), _emit(node.emit))
        case nodes.Edge(source, target, share, fixed):
            return _words(source, "->", target, None if share is None else _held(share, fixed))
        case nodes.Ensemble(name):
            return f"ensemble {name}"
        case nodes.Member(model, versus):
            return _words(model, versus and f"versus {versus}")
        case nodes.MinPosterior(share):
            return f"posterior >= {number(share)}"
        case nodes.Threshold(bits):
            return f"threshold {number(bits)}"
        case _:
            return _module_line(node)


def number(value: float) -> str:
    """The shortest text that reads back as exactly this value."""
    text = repr(float(value) + 0.0).removesuffix(".0")
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def print_cutoff(cutoff: nodes.Cutoff) -> str:
    sign = "<=" if cutoff.measure in ("p", "mismatches") else ">="
    small = cutoff.measure == "p" and 0 < cutoff.value < 0.01
    value = f"{Decimal(repr(float(cutoff.value))):e}" if small else number(cutoff.value)
    return f"{cutoff.measure} {sign} {value}"


def _statement(node: nodes.Line, indent: str, first: bool = False) -> Iterator[str]:
    body = _body(node)
    yield from _above(node.comments, indent, first)
    yield _beside(indent + print_line(node) + ("" if body is None else " {"), node.comments)
    if body is not None and isinstance(node, nodes.Braced):
        for index, line in enumerate(body):
            yield from _statement(line, indent + _INDENT, first=index == 0)
        yield from _above(node.closing, indent + _INDENT, first=not body)
        yield _beside(indent + "}", node.closing)


def _body(node: nodes.Line) -> Sequence[nodes.Line] | None:
    match node:
        case nodes.Crm(lines=lines) | nodes.Hmm(lines=lines) | nodes.Ensemble(lines=lines):
            return lines
        case nodes.InlineBackground(rows=rows) | nodes.Block(emit=nodes.EmitShares(rows=rows)):
            return rows
        case nodes.MotifDefinition(source=nodes.Inline(rows=rows)):
            return rows
    return None


def _above(comments: nodes.Comments, indent: str, first: bool) -> Iterator[str]:
    for comment in comments.above:
        first = first and not comment  # no blank line follows an opening brace
        if not first:
            yield indent + comment if comment else ""


def _beside(code: str, comments: nodes.Comments) -> str:
    return f"{code}  {comments.beside}" if comments.beside else code


def _words(*words: str | None) -> str:
    return " ".join(word for word in words if word)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _shares(shares: Sequence[float]) -> str:
    return " ".join(f"{base} {number(share)}" for base, share in zip("ACGT", shares, strict=True))


def _motif(node: nodes.MotifDefinition) -> str:
    match node.source:
        case nodes.Iupac(pattern):
            source = f"iupac {_quoted(pattern)}"
        case nodes.Jaspar(key):
            source = f"jaspar {_quoted(key)}"
        case nodes.MotifFile(path, key):
            source = _words("file", _quoted(path), None if key is None else f"id {_quoted(key)}")
        case nodes.Inline(kind):
            source = kind
    return _words(
        f"motif {node.name} =",
        "reverse" if node.reverse else None,
        source,
        None if node.pseudocount is None else f"pseudocount {number(node.pseudocount)}",
        f"where {print_cutoff(node.cutoff)}" if node.cutoff else None,
    )


def _held(value: float, fixed: bool) -> str:
    return number(value) + " fixed" * fixed


def _shape(block: nodes.Block) -> str:
    numbers = " ".join(map(_held, block.numbers, block.fixed))
    match block.kind:
        case "linear":
            return f"linear {block.length}"
        case "loop":
            return _words(f"loop {block.length}", numbers and f"stay {numbers}")
        case "jump":
            odds = _words(*map(number, block.numbers), "fixed" * any(block.fixed))
            return _words(f"jump {block.length} last {block.last}", odds and f"odds {odds}")
        case "pssm":
            return _words(f"pssm {block.motif}", numbers and f"forward {numbers}")
    return "zero"


def _emit(emit: nodes.Emit | None) -> str | None:
    match emit:
        case nodes.EmitShares(shares, fixed) if all(fixed):
            return f"emit {_shares(shares)} fixed"
        case nodes.EmitShares(shares, fixed):
            # A `fixed` at the very end would hold all four, so held shares come first.
            bases = sorted(range(4), key=lambda base: not fixed[base] if fixed[3] else 0)
            return _words("emit", *(f"{'ACGT'[b]} {_held(shares[b], fixed[b])}" for b in bases))
        case nodes.EmitOrder(order):
            return f"emit order {order}"
        case nodes.EmitLike(block):
            return f"emit like {block}"
        case nodes.EmitBackground():
            return "emit background"
    return None


def _lengths(node: nodes.Measured, *lengths: int) -> str:
    scale = 1000 if node.unit == "kb" else 1
    return "..".join(number(length / scale) for length in dict.fromkeys(lengths)) + node.unit


def _module_line(node: nodes.Line) -> str:
    match node:
        case nodes.Site(name, motifs, strand, copies):
            count = None if copies == 1 else f"{copies} of"
            return _words(
                f"site {name} =", count, " | ".join(motifs), strand and f"strand {strand}"
            )
        case nodes.Within(first, second, distance):
            return f"{first} within {_lengths(node, distance)} of {second}"
        case nodes.Before(first, second, gap):
            return _words(f"{first} before {second}", f"by {_lengths(node, *gap)}" if gap else None)
        case nodes.Strands(first, second, same):
            return f"{first} {'same strand as' if same else 'opposite strand to'} {second}"
        case nodes.MaxSpan(length):
            return f"span <= {_lengths(node, length)}"
        case nodes.MinScore(bits):
            return f"score >= {number(bits)}"
        case nodes.NotBeside(side, motifs, distance):
            reach = "" if distance is None else f" within {_lengths(node, distance)}"
            return f"not {side}{reach}: {' | '.join(motifs)}"
        case nodes.NotBetween(first, second, motifs):
            return f"not between {first} and {second}: {' | '.join(motifs)}"
        case nodes.EitherOrientation():
            return "either orientation"
    raise TypeError(f"no layout for {node!r}")
