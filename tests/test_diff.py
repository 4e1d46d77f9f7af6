import json
import random
import re
import subprocess
import sys

import pytest

import crmlang
from crmlang.api.comparing import diff
from tests.generate import random_dna, random_module

MODULE = """motif EBOX = iupac "CANNTG"
motif STRE = iupac "WAAGGGG" where mismatches <= 1
motif GATA = iupac "GATAAG"
motif RAP1 = counts where p <= 1e-2 {
  9 0 1 0
  0 9 0 1
  9 1 0 0
  0 9 1 0
  0 0 1 9
}
crm m {
  site a = RAP1
  site b = EBOX | STRE
  site c = GATA strand -
  a within 80bp of b
  a before c by 7..9bp
  a same strand as b
  span <= 1kb
  score >= 22
  not upstream: GATA | STRE
  not between a and b: EBOX
}
"""
HMM = """motif MYOD = iupac "CAGCTG"
hmm h {
  block bg = loop 2 stay 0.99 emit A 0.3 C 0.2 G 0.2 T 0.3
  block turn = linear 10 emit like bg
  block gap = jump 8 last 2
  block myod = pssm MYOD forward 0.7
  start -> bg
  bg -> myod 0.4
  bg -> end 0.6
  myod -> turn 0.8
  myod -> gap 0.2
  turn -> bg
  gap -> bg
}
hmm null {
  block bg = loop 1
  start -> bg
  bg -> end
}
ensemble e {
  h versus null
  threshold 1.5
}
"""


def changes(old, new, **options):
    return [str(c) for c in diff(crmlang.loads(old), crmlang.loads(new), **options).changes]


def edited(text, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def renamed(text, names):
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)


def shuffled(rng, text):
    def shuffle(model):
        lines = model[2].splitlines(keepends=True)
        return model[1] + "".join(rng.sample(lines, len(lines)))

    return re.sub(r"((?:crm|hmm|ensemble) \w+ \{\n)([^}]*)", shuffle, text)


def valid_modules(rng, count):
    while count:
        text = random_module(rng)
        try:
            crmlang.loads(text)
        except crmlang.CrmError:
            continue
        count -= 1
        yield text


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (MODULE, ("crm m {", "crmlang 1\n# why\n\ncrm   m {  # so")),
        (MODULE, ("a within 80bp of b", "b within 0.08kb of a")),
        (MODULE, ("a within 80bp of b", "a within 80bp of b\nb within 99bp of a")),
        (MODULE, ("a same strand as b", "b same strand as a", "a and b", "b and a")),
        (MODULE, ("EBOX | STRE", "1 of STRE | EBOX")),
        (MODULE, ("GATA | STRE", "STRE\nnot upstream: GATA")),
        (MODULE, ('"GATAAG"', 'x"cuuauc" where mismatches <= 0', "iupac x", "reverse iupac ")),
        (MODULE, ("counts", "counts pseudocount 0.25")),
        (MODULE, ("crm m", "background A 0.25 C 0.25 G 0.25 T 0.25\ncrm m")),
        (MODULE.replace("7..9", "0..9"), ("by 0..9bp", "\nc within 9bp of a")),
        (HMM, ("gap 0.2", "gap", "turn -> bg", "turn -> bg 1")),
        (HMM, ("stay 0.99", "stay 0.99 0.99", "last 2", "last 2 odds 5 5 5")),
        (HMM, ("gap -> bg", "gap -> bg\ngap -> turn 0\nblock spare = zero")),
        (HMM, (" emit like bg", "!", "emit A 0.3 C 0.2 G 0.2 T 0.3", "emit like turn",
               "!", " emit T 0.3 G 0.2 C 0.2 A 0.3")),
    ],
)  # fmt: skip
def test_other_spellings_are_no_change(text, edit):
    assert changes(text, edited(text, *edit)) == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("80bp", "60bp", "a-b: within 80bp -> 60bp, tighter"),
        ("7..9", "7..12", "a-c: a before c by 7..9bp -> 7..12bp, looser"),
        ("7..9", "8..12", "a-c: a before c by 7..9bp -> 8..12bp"),
        (" by 7..9bp", "", "a-c: a before c by 7..9bp -> any distance, looser"),
        ("a before c", "c before a", "c-a: a before c by 7..9bp -> c before a by 7..9bp"),
        ("same strand as", "opposite strand to",
         "a-b: a same strand as b -> a opposite strand to b"),
        ("1kb", "90bp", "module: span <= 1000bp -> 90bp, tighter"),
        (">= 22", ">= 20.5", "module: score >= 22 -> 20.5, looser"),
        ("GATA | STRE", "GATA", "removed 'not upstream: STRE', looser"),
        ("GATA | STRE", "GATA\nnot upstream within 9bp: STRE",
         "module: not upstream: STRE within any distance -> 9bp, looser"),
        ("22\n", "22\neither orientation\n", "added 'either orientation', looser"),
        ("22\n", "22\nb before c\n", "added 'b before c', tighter"),
        ("22\n", "22\nb within 900bp of c\n", "added 'b within 900bp of c', no effect"),
        ("EBOX | STRE", "EBOX", "site b: EBOX | STRE -> EBOX, tighter"),
        (" strand -", "", "site c: strand - -> either, looser"),
        ("c = GATA", "c = 2 of GATA", "site c: 1 -> 2 hits, tighter"),
        ("0 9 1 0", "0 1 9 0", "motif RAP1: column 4 changed, consensus now ACAGT (was ACACT)"),
        ("0 9 1 0", "0 8 2 0", "motif RAP1: column 4 changed, consensus still ACACT"),
        ("  9 0 1 0\n", "", "motif RAP1: width 5 -> 4, trimmed by 1 on the left and 0 on the "
         "right, consensus now CACT (was ACACT)"),
        ("= counts", "= reverse counts",
         "motif RAP1: reverse-complemented, consensus now AGTGT (was ACACT)"),
        ("counts", "counts pseudocount 1", "motif RAP1: pseudocount 0.25 -> 1"),
        ("1e-2", "1e-3", "motif RAP1: p <= 0.01 -> 1e-3, tighter"),
        ("p <= 1e-2", "score >= 5", "motif RAP1: p <= 0.01 -> score >= 5"),
        ("<= 1\n", "<= 2\n", "motif STRE: mismatches <= 1 -> 2, looser"),
        ("CANNTG", "CACGTG", "motif EBOX: columns 3, 4 changed, consensus now CACGTG (was CANNTG)"),
        ("crm m", "background A 0.3 C 0.2 G 0.2 T 0.3\ncrm m",
         "background: shares A 0.25 C 0.25 G 0.25 T 0.25 -> A 0.30 C 0.20 G 0.20 T 0.30"),
    ],
)  # fmt: skip
def test_changes_to_a_module(old, new, said):
    assert changes(MODULE, edited(MODULE, old, new)) == [said]


def test_turning_a_module_with_no_direction_has_no_effect():
    old = 'motif A = iupac "CAGGTG"\ncrm m {\nsite a = 2 of A\n}'
    new = edited(old, "}", "either orientation\n}")
    assert changes(old, new) == ["added 'either orientation', no effect"]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("turn 0.8", "turn", "gap 0.2", "gap 0.55"),
         ["edge myod -> turn 0.80 -> 0.45", "edge myod -> gap 0.20 -> 0.55"]),
        (("gap -> bg", "gap -> end"),
         ["edge gap -> end added, 1.00", "edge gap -> bg removed, was 1.00"]),
        (("0.99", "0.9901"), ["block bg: stay 0.9900 -> 0.9901"]),
        (("linear 10", "linear 11"), ["block turn: linear 10 -> linear 11"]),
        (("0.7", "0.7 fixed"), ["block myod: fixed: nothing -> forward"]),
        (("end 0.6", "end 0.6 fixed"), ["edge bg -> end: now fixed"]),
        (("like bg", "A 0.3 C 0.2 G 0.2 T 0.3"), ["blocks bg, turn: no longer share an emit"]),
        (("last 2", "last 2 odds 2 1 1"), ["block gap: odds 0.33 0.33 0.33 -> 0.50 0.25 0.25"]),
        (("1.5", "2"), ["threshold: 1.5 -> 2 bits, tighter"]),
        (("1.5", "1.5\n  posterior >= 0.1"), ["least posterior: none -> 0.1"]),
        ((" versus null", ""), ["removed 'h versus null'", "added 'h'"]),
        (("myod", "site", "0.7", "0.6"),
         ["block myod: renamed to site", "block site: forward 0.70 -> 0.60"]),
    ],
)  # fmt: skip
def test_changes_to_an_hmm(edit, said):
    assert changes(HMM, edited(HMM, *edit)) == said


def test_a_chain_is_compared_by_its_numbers():
    def spec(row):
        rows = "".join(f"{base} {row if base == 'C' else '.25 .25 .25 .25'}\n" for base in "ACGT")
        return f"background A .25 C .25 G .25 T .25 {{\n{rows}}}\n"

    assert changes("", spec(".25 .25 .25 .25")) == []
    assert changes("", spec(".3 .3 .1 .3")) == ["background: Markov order 0 -> 1"]
    assert changes(spec(".3 .2 .2 .3"), spec(".3 .3 .1 .3")) == [
        "background: chain changed after C"
    ]


def test_renames_are_found_beside_changes():
    new = renamed(
        edited(MODULE, "80bp", "60bp", "0 9 1 0", "0 8 2 0"), {"a": "x", "RAP1": "R", "m": "n"}
    )
    assert changes(MODULE, new) == [
        "motif RAP1: renamed to R",
        "motif R: column 4 changed, consensus still ACACT",
        "crm m: renamed to n",
        "site a: renamed to x",
        "x-b: within 80bp -> 60bp, tighter",
    ]


def test_unrelated_parts_are_not_taken_for_renames():
    new = renamed(edited(MODULE, "GATAAG", "TTTCCC"), {"GATA": "OTHER"})
    assert changes(MODULE, new)[:2] == [
        "motif GATA: removed (GATAAG)",
        "motif OTHER: added (TTTCCC)",
    ]


def test_any_renaming_and_order_gives_only_renames():
    rng = random.Random(1)
    twins = (
        "crm t {\n" + "".join(f"site {s} = GATA\n" for s in "abcd") + "a before b\nc before d\n}\n"
    )
    for text in [*valid_modules(rng, 80), *[HMM, MODULE, MODULE + twins] * 10]:
        assert changes(text, shuffled(rng, text)) == []
        names = {}
        for group in (
            "a b c d",
            "P Q M N",
            "EBOX STRE GATA RAP1",
            "bg turn gap myod",
            "h null e m",
        ):
            words = group.split()
            names |= dict(zip(words, rng.sample([*words, words[0] + "_2"], 4), strict=True))
        new = shuffled(rng, renamed(text, names))
        assert [line for line in changes(text, new) if "renamed" not in line] == []


def test_verdicts_agree_with_scanning():
    """No change means the same records; only tighter lines can gain none, and so on."""
    rng = random.Random(2)
    dna = {f"r{index}": random_dna(rng, 50) for index in range(60)}
    moved = 0
    for text, donor in zip(valid_modules(rng, 150), valid_modules(rng, 150), strict=True):
        lines = text.splitlines()
        lines[rng.choice([-2, -2, -3])] = donor.splitlines()[-2]
        try:
            new = crmlang.loads("\n".join(lines))
        except crmlang.CrmError:
            continue
        found = diff(crmlang.loads(text), new, on=dna, threads=1)
        effects = {change.effect for change in found.changes} - {"no effect"}
        (shift,) = found.shifts
        assert not (shift.gained and effects <= {"tighter"}), found
        assert not (shift.lost and effects <= {"looser"}), found
        moved += bool(shift.gained or shift.lost)
    assert moved > 10


def test_tolerance():
    new = edited(HMM, "turn 0.8", "turn 0.795", "gap 0.2", "gap 0.205", "1.5", "1.505")
    assert len(changes(HMM, new)) == 3
    assert changes(HMM, new, tolerance=0.01) == []
    new = edited(MODULE, "80bp", "81bp", "1e-2", "5e-3")
    assert len(changes(MODULE, new, tolerance=0.1)) == 2


def test_picking_a_model():
    new = edited(MODULE + HMM, "80bp", "60bp", "crm m", "crm n", "1.5", "2", "CAGCTG", "CACCTG")
    assert len(changes(MODULE + HMM, new, model="m")) == 2
    assert len(changes(MODULE + HMM, new, model="e")) == 2
    with pytest.raises(crmlang.CrmError, match="no model is named 'x'"):
        changes(MODULE, new, model="x")


PAIR = 'motif G = iupac "GGGG"\ncrm p {\nsite a = G\nsite b = G\na before b by 2..4bp\n}\n'
RECORDS = "".join(f">gap{gap}\nGGGG{'A' * gap}GGGG\n" for gap in range(1, 7))


def test_command(cli, write):
    old, new = write("old.crm", PAIR), write("new.crm", PAIR.replace("2..4", "3..5"))
    assert cli("diff", old, old)[:2] == (0, "no change in meaning\n")
    assert cli("diff", old, new, "--on", write("s.fa", RECORDS))[:2] == (
        1,
        "crm p\n  ~ a-b: a before b by 2..4bp -> 3..5bp\n\n"
        "p matches 3 -> 3 of 6 records: 1 gained, 1 lost\n"
        "  + gap5  score none -> 16.00\n  - gap2  score 16.00 -> none\n",
    )
    assert cli("diff", old, write("bad.crm", "crm {")).status == 2
    assert cli("diff", old, new, "--tolerance", "nan").status == 2
    assert cli("diff", old, new, "-o", old).status == 2
    assert old.read_text() == PAIR


def test_json(cli, write):
    old, new = write("old.crm", PAIR), write("new.crm", PAIR.replace(" by 2..4bp", ""))
    found = json.loads(cli("diff", old, new, "--json", "--on", write("s.fa", RECORDS)).out)
    assert found["same"] is False
    assert found["changes"] == [
        {
            "action": "changed", "subject": "a-b", "aspect": "before", "model": "crm p",
            "old": [2, 4], "new": [0, None], "effect": "looser",
            "text": "a-b: a before b by 2..4bp -> any distance, looser",
        }
    ]  # fmt: skip
    assert [r["sequence"] for r in found["shifts"][0]["gained"]] == ["gap1", "gap5", "gap6"]


@pytest.mark.parametrize("size", [7, 1000])
def test_records_of_added_removed_and_renamed_models(chunk_size, size):
    chunk_size(size)
    old = crmlang.loads(PAIR + "crm gone {\nsite a = 2 of G\n}\n")
    new = crmlang.loads(PAIR.replace("crm p", "crm q").replace("2..4", "2..3"))
    counts = [
        (s.model, s.kept, len(s.gained), len(s.lost)) for s in diff(old, new, on=RECORDS).shifts
    ]
    assert counts == [("q", 2, 0, 1), ("gone", 0, 0, 6)]
    assert len(diff(crmlang.loads(""), new, on=RECORDS).shifts[0].gained) == 2


def test_diff_loads_no_numpy(write):
    script = (
        "import sys; from crmlang.cli.main import main;"
        "sys.exit(main(['diff', *sys.argv[1:]]) + 10 * ('numpy' in sys.modules))"
    )
    paths = write("a.crm", MODULE), write("b.crm", HMM)
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("model", ["e", "h"])
def test_records_of_hmms_and_ensembles_agree_with_score(chunk_size, model):
    chunk_size(100)
    rng = random.Random(3)
    dna = {
        f"r{n}": random_dna(rng, 30) + "CAGCTG" * (n % 2) + random_dna(rng, 30) for n in range(40)
    }
    short = edited(HMM, "0.99", "0.9", "loop 1", "loop 1 stay 0.98", "threshold 1.5", "threshold 0")
    old, new = crmlang.loads(short), crmlang.loads(short.replace("CAGCTG", "TTTAAA"))
    was, now = ({r.sequence for r in s.score(dna, model=model) if r.match} for s in (old, new))
    (shift,) = diff(old, new, on=dna, model=model).shifts
    assert {record.sequence for record in shift.lost} == was - now
    assert {record.sequence for record in shift.gained} == now - was
    assert shift.kept == len(was & now)
    assert model == "h" or was != now
