"""Loads `grammar/crm.lark` as a parser."""

import re
import sys
from functools import cache
from pathlib import Path

from lark import Lark
from lark.lexer import PatternRE, TerminalDef

from crmlang.files import cache_folder

KEYWORD_END = r"(?!\w|[.-]\w)"
_PACKAGE = Path(__file__).parents[1]


def grammar_file(name: str) -> Path:
    """A wheel has the folder inside the package; a checkout has it beside the package."""
    packaged = _PACKAGE / "grammar" / name
    return packaged if packaged.exists() else _PACKAGE.parent / "grammar" / name


def build_parser(**options: object) -> Lark:
    text = grammar_file("crm.lark").read_text("utf-8")
    return Lark(
        text, parser="lalr", propagate_positions=True, edit_terminals=_end_keyword, **options
    )


@cache
def parser() -> Lark:
    from zlib import crc32

    # Lark's cache is a pickle, so it belongs in the user's own folder, not the shared one.
    version = crc32(grammar_file("crm.lark").read_bytes())
    name = f"parser-{version:08x}-{sys.implementation.cache_tag}.pickle"
    folder = cache_folder()
    return build_parser(cache=str(folder / name) if folder.is_dir() else False)


def _end_keyword(terminal: TerminalDef) -> None:
    """Else `sitea` would be read as `site a`."""
    word = terminal.pattern.value
    if terminal.pattern.type == "str" and re.fullmatch("[a-z]+", word):
        terminal.pattern = PatternRE(word + KEYWORD_END)
        terminal.priority = 1
