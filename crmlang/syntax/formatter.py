"""Printing with a safety net: text is returned only if it reads back as what was printed."""

from crmlang.syntax.nodes import Document
from crmlang.syntax.parser import parse
from crmlang.syntax.printer import print_document
from crmlang.syntax.source import Source, split_comment


def format_document(document: Document) -> str:
    text = print_document(document)
    if parse(text) != document:
        raise AssertionError("the printed spec reads back differently; this is a bug in crmlang")
    return text


def format_text(text: str, path: str = "<spec>") -> str:
    """The canonical layout of a spec, with its comments."""
    formatted = format_document(parse(text, path))
    if _comments(formatted) != _comments(text):
        raise AssertionError("formatting would lose a comment; this is a bug in crmlang")
    return formatted


def _comments(text: str) -> list[str]:
    return [comment for _, comment in map(split_comment, Source(text, "").lines) if comment]
