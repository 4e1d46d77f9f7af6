"""What the grammar allows next, for editors."""

from functools import cache

from attrs import frozen
from lark.exceptions import UnexpectedInput

from crmlang.syntax.grammar import KEYWORD_END, parser


@frozen
class Expected:
    keywords: tuple[str, ...] = ()
    name: bool = False


@cache
def keywords() -> dict[str, str]:
    """Each keyword, by the name of its terminal."""
    patterns = {terminal.name: terminal.pattern.value for terminal in parser().terminals}
    return {
        name: pattern.removesuffix(KEYWORD_END)
        for name, pattern in patterns.items()
        if pattern.endswith(KEYWORD_END)
    }


def expected_after(code: str) -> Expected:
    """Nothing, if the code already has a mistake. It must hold no comments."""
    state = parser().parse_interactive(code)
    try:
        state.exhaust_lexer()
    except UnexpectedInput:
        return Expected()
    accepted = state.accepts()  # type: ignore[no-untyped-call]
    words = sorted(word for name, word in keywords().items() if name in accepted)
    return Expected(tuple(words), "NAME" in accepted)
