"""A Pygments lexer. Pygments loads every plug-in to find one, so this imports nothing of ours."""

from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

# tests/test_highlighting.py holds these lists, and the TextMate grammar's, to grammar/crm.lark.
DECLARATIONS = "block crm ensemble hmm motif site"
KINDS = "counts file iupac jaspar jump linear logodds loop probabilities pssm zero"
KEYWORDS = """
    and as background before between by crmlang downstream either emit fixed forward id last like
    mismatches not odds of opposite order orientation posterior pseudocount relative reverse same
    score span stay strand threshold to upstream use versus where within
"""
BUILT_IN = "end module start tss"

_NAME = r"[^\W\d]\w*(?:[.-]\w+)*"
_NUMBER = r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_END = r"(?!\w|[.-]\w)"


class CrmLexer(RegexLexer):  # type: ignore[misc]
    name = "crmlang"
    aliases = ("crmlang", "crm")
    filenames = ("*.crm",)
    mimetypes = ("text/x-crmlang",)

    tokens: ClassVar = {
        "root": [
            (r"\s+", Text.Whitespace),
            (r"#.*", Comment.Single),
            (r'"(?:[^"\\\n]|\\.)*"?', String.Double),
            (
                rf"({'|'.join(DECLARATIONS.split())})([^\S\n]+)({_NAME})(?=\s*[={{])",
                bygroups(Keyword.Declaration, Text.Whitespace, Name.Function),
            ),
            (words(DECLARATIONS.split(), suffix=_END), Keyword.Declaration),
            (words(KINDS.split(), suffix=_END), Keyword.Type),
            (words(KEYWORDS.split(), suffix=_END), Keyword),
            (r"p(?=\s*<=)", Keyword),  # elsewhere, p is a likely name for a site
            (words(BUILT_IN.split(), suffix=_END), Name.Builtin),
            (
                rf"({_NUMBER})([^\S\n]*)(bp|kb){_END}",
                bygroups(Number, Text.Whitespace, Keyword.Type),
            ),
            (_NUMBER, Number),
            (_NAME, Name),
            (r"->|<=|>=|\.\.|[=|+-]", Operator),
            (r"[{}:,]", Punctuation),
        ]
    }
