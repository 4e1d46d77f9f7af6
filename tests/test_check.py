import random
import subprocess
import sys

import pytest

import crmlang
from crmlang import limits
from crmlang.resolve.resolver import resolve
from crmlang.syntax.grammar import build_parser
from tests.conftest import ROOT
from tests.generate import mutated

PROBLEMS = ROOT / "tests" / "problems"
SPECS = sorted((ROOT / "specs").glob("*.crm"))


@pytest.mark.parametrize("name", sorted(path.stem for path in PROBLEMS.glob("*.crm")))
def test_each_problem_reads_as_expected(name, cli, monkeypatch):
    monkeypatch.chdir(PROBLEMS)
    outcome = cli("check", f"{name}.crm")
    assert outcome.err == (PROBLEMS / f"{name}.expected").read_text("utf-8")
    assert outcome.status == (0 if name == "warnings" else 2)


def test_strict_makes_warnings_a_no(cli):
    assert cli("check", "--strict", PROBLEMS / "warnings.crm").status == 1


def test_the_library_is_clean_and_formatted(cli):
    assert cli("check", "--strict", *SPECS) == (0, "", "")
    assert cli("fmt", "--check", *SPECS) == (0, "", "")


def test_the_grammar_has_no_conflict():
    assert build_parser(strict=True).parse("crmlang 1\n").data == "start"


def test_names_may_hold_keywords_dots_and_dashes():
    spec = crmlang.loads(
        'motif NKX2-5 = iupac "AAGTG"\nmotif site.1 = iupac "GATA"\nmotif strand = iupac "TATA"\n'
        "crm crm {\nsite sites = NKX2-5 | strand strand-\nsite before = site.1\n"
        "before before sites\n}"
    )
    assert [site.motifs for site in spec.models[0].sites] == [("NKX2-5", "strand"), ("site.1",)]


def test_use_is_relative_and_counts_a_file_once(write):
    write("lib/base.crm", 'motif E = file "e.pfm"\nbackground file "bg.txt"')
    write("lib/e.pfm", "A 9 0\nC 0 9\nG 0 0\nT 0 0\n")
    write("lib/bg.txt", "# order 0\nA 0.3\nC 0.2\nT 0.3\nG 0.2\n")
    write("lib/left.crm", 'use "base.crm"')
    spec = crmlang.load(write("top.crm", 'use "lib/left.crm"\nuse "lib/base.crm"'))
    assert [motif.profile.consensus for motif in spec.motifs] == ["AC"]
    assert spec.background.composition == pytest.approx((0.3, 0.2, 0.2, 0.3))


def test_a_cycle_of_use_is_named(write):
    write("b.crm", 'use "a.crm"')
    with pytest.raises(crmlang.CrmError, match=r"a\.crm -> .*b\.crm -> .*a\.crm"):
        crmlang.load(write("a.crm", 'use "b.crm"'))


def test_limits_are_refused(write):
    for depth in range(limits.USE_DEPTH + 2):
        write(f"{depth}.crm", f'use "{depth + 1}.crm"')
    sites = "".join(f"site s{index} = E\n" for index in range(limits.SITES + 1))
    for text, cause in (
        ('use "0.crm"', "nest"),
        ("#\n" * limits.SPEC_BYTES, "limit"),
        (f'motif E = iupac "{"A" * (limits.MOTIF_WIDTH + 1)}"', "positions"),
        (f'motif E = iupac "A"\ncrm m {{\n{sites}}}', "sites"),
    ):
        with pytest.raises(crmlang.CrmError, match=cause):
            crmlang.load(write("big.crm", text))


def test_a_meme_background_becomes_a_chain(write):
    pairs = "".join(f"{a}{b} {0.01 if a + b == 'CG' else 0.03}\n" for a in "ACGT" for b in "ACGT")
    write("bg", "".join(f"{base} 0.25\n" for base in "ACGT") + pairs)
    background = crmlang.load(write("a.crm", 'background file "bg"')).background
    assert background.conditionals()["C"] == pytest.approx((0.3, 0.3, 0.1, 0.3))


def test_jaspar_matrices_are_those_of_pyjaspar():
    from pyjaspar import jaspardb

    for release, key in (("JASPAR2026", "MA0035.4"), ("JASPAR2014", "MA0001.1")):
        counts = jaspardb(release=release).fetch_motif_by_id(key).counts
        (motif,) = crmlang.loads(f'motif M = jaspar "{key}"').motifs
        assert motif.profile.rows == tuple(zip(*(counts[base] for base in "ACGT"), strict=True))


def test_reverse_turns_any_source():
    spec = crmlang.loads('motif A = reverse iupac "aagr"\nmotif B = reverse jaspar "MA0036.4"')
    assert [motif.profile.consensus for motif in spec.motifs] == ["YCTT", "AGATAAG"]


@pytest.mark.parametrize("seed", range(10))
def test_damaged_specs_give_diagnostics_and_never_a_traceback(seed):
    rng = random.Random(seed)
    paths = [*SPECS, *sorted(PROBLEMS.glob("*.crm"))]
    for path in rng.choices(paths, k=15):
        resolution = resolve(mutated(rng, path.read_text("utf-8")), str(path))
        assert all(str(problem) and problem.span.path for problem in resolution.problems)


@pytest.mark.parametrize("command", [["--help"], ["check"], ["fmt", "--check"]])
def test_the_front_end_loads_no_numeric_package(command):
    program = (
        "import sys\nfrom crmlang.cli.main import main\n"
        "try:\n  assert main(sys.argv[1:]) == 0\n"
        "except SystemExit:\n  pass\n"
        "print(sorted({'numpy', 'numba', 'scipy', 'rich'} & set(sys.modules)))"
    )
    specs = [ROOT / "specs" / name for name in ("figure1.crm", "sox2_oct4.crm")]
    done = subprocess.run([sys.executable, "-c", program, *command, *specs], capture_output=True)
    assert done.stdout.splitlines()[-1] == b"[]"


@pytest.mark.parametrize("text", ["\n" * 200_001, "# " + "x" * 50_000], ids=["lines", "columns"])
def test_a_spec_of_too_many_or_too_long_lines_is_refused_unparsed(text):
    with pytest.raises(crmlang.CrmError, match="a spec may have at most"):
        crmlang.loads("not a statement\n" + text)
