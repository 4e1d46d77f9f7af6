"""What can be typed at the cursor. Keywords come from the grammar itself."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from crmlang.editor.analysis import Analysis, parts_of
from crmlang.syntax import nodes
from crmlang.syntax.expectations import expected_after
from crmlang.syntax.printer import print_line

_UNFINISHED_WORD = re.compile(r"[^\W\d][\w.-]*$")
_NEW_NAME = re.compile(r"\s*(motif|crm|hmm|ensemble|site|block)\s+")
_MOTIF_FOLLOWS = re.compile(r"^\s*site\s.*=|:|=\s*pssm\s")
_LONGEST_LINE = 2000


class Suggestion(NamedTuple):
    text: str
    kind: Literal["keyword", "motif", "part", "model"]
    detail: str = ""


def suggestions(analysis: Analysis, line: int, column: int) -> tuple[int, list[Suggestion]]:
    """The column at which the word being typed starts, and what could replace that word."""
    code = analysis.code(line)
    if column - 1 > min(len(code), _LONGEST_LINE):  # in a comment
        return column, []
    before = _UNFINISHED_WORD.sub("", code[: column - 1])
    model = analysis.model_around(line)
    expected = expected_after(f"{print_line(model)} {{\n{before}" if model else before)
    named = expected.name and not _NEW_NAME.fullmatch(before)
    found = list(_names(analysis, model, before)) if model and named else []
    return len(before) + 1, found + [Suggestion(word, "keyword") for word in expected.keywords]


def _names(analysis: Analysis, model: nodes.Model, before: str) -> Iterator[Suggestion]:
    spec = analysis.spec
    if isinstance(model, nodes.Ensemble):
        yield from (Suggestion(m.name, "model") for m in spec.models if isinstance(m, nodes.Hmm))
    elif _MOTIF_FOLLOWS.search(before):
        yield from (Suggestion(m.name, "motif", m.profile.consensus) for m in spec.motifs)
    else:
        yield from (Suggestion(part.name, "part", print_line(part)) for part in parts_of(model))
        if isinstance(model, nodes.Crm):
            fixed = [] if "strand" in before.split() else [nodes.MODULE, nodes.TSS]
        else:
            fixed = [nodes.END] if "->" in before else [] if before.strip() else [nodes.START]
        yield from (Suggestion(word, "keyword") for word in fixed)
