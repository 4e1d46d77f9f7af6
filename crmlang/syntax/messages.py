"""Says what is wrong with a line that does not parse, in the language's own terms."""

import re
from collections.abc import Iterable
from typing import Any

from lark.exceptions import UnexpectedInput
from lark.lexer import LexerThread
from lark.parsers.lalr_interactive_parser import InteractiveParser

from crmlang.diagnostics import Diagnostic, suggest
from crmlang.syntax.grammar import KEYWORD_END, parser
from crmlang.syntax.source import Source, split_comment

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "STRAND": "'+' or '-'",
    "LETTER": "a base and its share",
    "ROW": "a row of numbers",
    "_NL": "the end of the line",
}

# Common mistakes, each known by a pattern in its line.
_HINTS = (
    (r"[“”‘’']", 'quote with plain double quotes, as in "CANNTG"'),
    (r'^[^"]*"[^"]*$', "close the quoted text on the same line"),
    (r"\b(iupac|jaspar|file|use|id)\s+[^\s\"]", 'put the text in double quotes, as in "CANNTG"'),
    (r"\bwhere\s+(p|mismatches)\s*(?!\s|<=)", "this cut-off is an upper bound: write '<='"),
    (r"\b(score|relative)\s*(?!\s|>=)[<>=]", "this cut-off is a lower bound: write '>='"),
    (r"^\s*span\s*(?!\s|<=)", "a span has only an upper bound, as in 'span <= 700bp'"),
    (r"^\s*\S+\s+after\s", "write the earlier one first, as in 'a before b'"),
    (r"\bby\s+\d+\s*(-|to\b)", "write a range with two dots, as in 'by 7..9bp'"),
    (r"\d\s*(nt|b|bases|[mM]b|K[bB]|BP)\b", "lengths are in 'bp' or 'kb'"),
    (r"\d,\d", "write numbers with a decimal point and no thousands separator"),
    (r"^\s*(site|not)\b.*(,|\sor\s)", "separate alternative motifs with '|'"),
    (r"^\s*not\b[^:]*$", "a colon comes before the motifs, as in 'not upstream: GATA'"),
    (r"^\s*site\s+(site|span|score|not|either)\b", "this word is a keyword: pick another name"),
    (r"^\s*(crm|hmm|ensemble)\s+\S+\s*$", "end this line with '{'"),
    (r";", "write one statement a line, with no ';'"),
    (r"^\s*(//|/\*)", "comments start with '#'"),
    (r"^>", "this looks like FASTA or a motif file; the spec comes first in a command"),
)
_INNER_LINE = re.compile(r"\s*(site|span|not|either)\b")


def explain(problem: UnexpectedInput, source: Source) -> Diagnostic:
    code, _ = split_comment(source.lines[problem.line - 1])
    word = re.match(r"[\w.-]+|\S+|", code[problem.column - 1 :])
    found = word[0] if word else ""
    column = min(problem.column, len(code.rstrip()) + 1)
    accepted = {name for name in _accepted(problem) if name != "$END"}
    options = sorted(_describe(name) for name in accepted - {"CLOSE"})
    message = f"expected {_one_of(options)}, found " + (
        f"'{found[:40]}'" if found else _DESCRIPTIONS["_NL"]
    )
    keywords = [option.strip("'") for option in options if option.startswith("'")]
    hints = [hint for pattern, hint in _HINTS if re.search(pattern, code[:1000])]
    if "CRM" in accepted and _INNER_LINE.match(code):
        hints.insert(0, "this line belongs inside 'crm NAME { ... }'")
    hint = hints[0] if hints else suggest(found, keywords)
    return Diagnostic("syntax", message, source.span(problem.line, column, len(found)), hint)


def _accepted(problem: UnexpectedInput) -> Iterable[str]:
    """The terminals that could come next. Lark's `expected` also lists some that could not."""
    stopped: Any = InteractiveParser(None, problem.state, LexerThread(None, None))  # type: ignore[arg-type]
    return set(stopped.accepts())


def _describe(terminal: str) -> str:
    if terminal in _DESCRIPTIONS:
        return _DESCRIPTIONS[terminal]
    return "'" + parser().get_terminal(terminal).pattern.value.removesuffix(KEYWORD_END) + "'"


def _one_of(options: list[str]) -> str:
    return " or ".join(filter(None, (", ".join(options[:-1]), *options[-1:])))
