import json
import re

import pytest
from pygments import token

from crmlang.editor import lexer
from crmlang.syntax import nodes
from crmlang.syntax.expectations import keywords
from crmlang.syntax.grammar import grammar_file, parser
from tests.conftest import ROOT

TEXTMATE = json.loads(grammar_file("crm.tmLanguage.json").read_text())["patterns"]
KEYWORDS = set(keywords().values())
BUILT_IN = {nodes.MODULE, nodes.TSS, nodes.START, nodes.END}
ONLY_IN_CONTEXT = {"p", "bp", "kb"}
SCOPES = {
    "comment": token.Comment,
    "string": token.String,
    "storage": token.Keyword.Declaration,
    "entity": token.Name.Function,
    "support": token.Keyword.Type,
    "keyword.control": token.Keyword,
    "keyword.other.unit": token.Keyword.Type,
    "keyword.operator": token.Operator,
    "constant.language": token.Name.Builtin,
    "constant.numeric": token.Number,
    "variable": token.Name,
    "punctuation": token.Punctuation,
}
AWKWARD = """motif site-a = reverse file "a#b \\" c" where p <= 1e-4  # not "text"
crm span2 {
  site p = 3 of site-a | not.this strand -
  p before tss by -3..0.5kb
}
hmm h {
  block b = loop 1 stay .9 fixed emit like c
  start->b 0.5
}
"""


def pygments_tokens(text):
    return [(kind, word) for kind, word in lexer.CrmLexer().get_tokens(text) if word.strip()]


def textmate_tokens(text):
    """As TextMate does it: within a line the earliest match wins, and then the first pattern."""
    for line in text.splitlines():
        at = 0
        while found := [(m, p) for p in TEXTMATE if (m := re.compile(p["match"]).search(line, at))]:
            match, pattern = min(found, key=lambda pair: pair[0].start())
            for group, rule in pattern.get("captures", {"0": pattern}).items():
                yield rule["name"], match[int(group)]
            at = match.end()


def test_the_lexer_has_the_keywords_of_the_grammar():
    listed = f"{lexer.DECLARATIONS} {lexer.KINDS} {lexer.KEYWORDS}".split()
    assert sorted(listed) == sorted(KEYWORDS - ONLY_IN_CONTEXT)
    assert set(lexer.BUILT_IN.split()) == BUILT_IN


def test_textmate_has_the_keywords_of_the_grammar():
    lists = (re.match(r"\(\?:([a-z|]+)\)", pattern["match"]) for pattern in TEXTMATE)
    listed = [word for found in lists if found for word in found[1].split("|")]
    assert sorted(listed) == sorted(KEYWORDS - ONLY_IN_CONTEXT | BUILT_IN)


@pytest.mark.parametrize("terminal", ["NAME", "NUMBER"])
def test_names_and_numbers_are_those_of_the_grammar(terminal):
    pattern = parser().get_terminal(terminal).pattern.value
    assert pattern in [rule["match"] for rule in TEXTMATE]
    assert pattern in [rule[0] for rule in lexer.CrmLexer.tokens["root"]]


def test_both_colour_specs_alike():
    for text in [AWKWARD, *(path.read_text() for path in (ROOT / "specs").glob("*.crm"))]:
        ours = zip(pygments_tokens(text), textmate_tokens(text), strict=True)
        for (kind, word), (scope, same_word) in ours:
            assert word == same_word
            assert kind in next(SCOPES[start] for start in SCOPES if scope.startswith(start))


def test_a_keyword_inside_a_name_or_a_string_is_none():
    found = pygments_tokens(AWKWARD)
    assert (token.Name, "site-a") in found
    assert (token.Name, "not.this") in found
    assert (token.String.Double, '"a#b \\" c"') in found
    assert [kind for kind, word in found if word == "p"] == [
        token.Keyword,
        token.Name.Function,
        token.Name,
    ]
