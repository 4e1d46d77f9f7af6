import pytest

import crmlang
from crmlang.resolve.resolver import resolve

SPEC = """motif MYOD = iupac "CAGCTG"

hmm muscle {
  block bg = loop 1 stay 0.99 emit A 0.3 C 0.2 G 0.2 T 0.3 fixed
  block turn = linear 10 emit T 0.1 fixed A 0.3 C 0.3 G 0.3
  block gap = jump 8 last 3 odds 1 1 2 4 fixed emit like cpg
  # CpG islands
  block cpg = loop 2 stay 0.5 fixed 0.6 emit A 0.25 C 0.25 G 0.25 T 0.25 {  # order 1
    A 0.25 0.25 0.25 0.25
    C 0.1 0.2 0.6 0.1
    G 0.25 0.25 0.25 0.25
    T 0.25 0.25 0.25 0.25
  }
  block myod = pssm MYOD forward 0.7
  block spare = zero
  start -> bg
  bg -> myod 0.4 fixed
  bg -> end 0.6
  myod -> turn
  myod -> gap
  myod -> cpg 0.2
  turn -> bg
  gap -> bg
  cpg -> bg
}

hmm null {
  block bg = loop 1 emit order 2
  start -> bg
  bg -> bg
}

ensemble induced {
  muscle versus null
  muscle
  threshold -1.5
}
"""


def test_text_round_trips():
    assert crmlang.fmt(SPEC.replace(" -> ", "->").replace("  ", " ")) == SPEC
    assert resolve(SPEC).problems == ()
    assert crmlang.loads(crmlang.dumps(crmlang.loads(SPEC))) == crmlang.loads(SPEC)


def test_omitted_numbers_are_filled_in():
    spec = crmlang.loads(SPEC)
    hmm = spec.hmm("muscle")
    blocks = {block.name: block for block in hmm.blocks}
    assert [e.probability for e in hmm.edges if e.source == "myod"] == [0.4, 0.4, 0.2]
    assert blocks["gap"].ways == ((8, 0.125), (4, 0.125), (3, 0.25), (2, 0.5))
    assert blocks["gap"].emission == blocks["cpg"].emission
    assert blocks["bg"].emission.fixed == (True,) * 4
    assert "spare" not in blocks
    assert not hmm.open_ended
    assert spec.hmm("null").open_ended
    assert [model.name for model in spec.select()] == ["induced"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("bg -> end 0.6", "bg -> end 0.5", "bad-sum"),
        ("cpg 0.2", "cpg 1.2", "bad-number"),
        ("  turn -> bg\n", "", "dead-end"),
        ("turn -> bg", "turn -> turn", "dead-end"),
        ("  myod -> turn\n", "", "unreachable-block"),
        ("turn -> bg", "turn -> gb", "unknown-block"),
        ("turn -> bg", "turn -> spare", "bad-edge"),
        ("turn -> bg", "turn -> start", "bad-edge"),
        ("turn -> bg", "turn -> bg\nturn -> bg", "duplicate"),
        ("turn -> bg", "turn => bg", "syntax"),
        ("start -> bg\n  bg -> bg", "bg -> bg", "no-start"),
        ("stay 0.99", "stay 1", "bad-number"),
        ("stay 0.99", "stay 0.9 0.9", "bad-block"),
        ("linear 10", "linear 0", "bad-block"),
        ("last 3", "last 8", "bad-block"),
        ("odds 1 1", "odds 1", "bad-block"),
        ("A 0.3 C 0.2", "A 0.5 C 0.2", "bad-sum"),
        ("like cpg", "like myod", "bad-block"),
        ("order 2", "order 3", "bad-block"),
        ("    C 0.1 0.2 0.6 0.1\n", "", "bad-background"),
        ("forward 0.7", "forward 7", "bad-number"),
        ("pssm MYOD", "pssm MYDO", "unknown-motif"),
        ("block spare", "block end", "reserved-name"),
        ("versus null", "versus nul", "unknown-model"),
        ("versus null", "versus induced", "bad-member"),
        ("threshold -1.5", "posterior >= 0.001", "bad-number"),
        ("threshold -1.5", "posterior >= 0.1\nposterior >= 0.2", "duplicate"),
        ("linear 10", "linear 1001", "bad-block"),
        (
            "  block spare",
            "".join(f"block b{n} = zero\n" for n in range(200)) + "block spare",
            "too-large",
        ),
        (
            "  block spare",
            "".join(f"block b{n} = loop 1000\n" for n in range(5)) + "block spare",
            "too-large",
        ),
        ("threshold -1.5", "muscle\n" * 200, "too-large"),
    ],
)
def test_each_mistake_is_reported_once(old, new, code):
    assert [problem.code for problem in resolve(SPEC.replace(old, new)).problems] == [code]
