import random
import re

import pytest

import crmlang
from crmlang.resolve.resolver import resolve
from crmlang.syntax.parser import parse
from tests.conftest import ROOT
from tests.generate import random_background, random_matrix, random_module

UNTIDY = """

# header
motif   E=iupac "CA#TG"   where mismatches<=1.0 #beside
motif M = counts where p<=0.00010{ # opening

\t# above a row
 1.50, 2 3e0 .5 # a row
   # last
} # closing
crm m{ site a=1 of E|M strand+
    a   before  b by 7bp..1.5kb


    a before b by 8..8bp }
# the end
"""
TIDY = """\
# header
motif E = iupac "CA#TG" where mismatches <= 1  #beside

motif M = counts where p <= 1e-4 {  # opening
  # above a row
  1.5 2 3 0.5  # a row
  # last
}  # closing

crm m {
  site a = E | M strand +
  a before b by 0.007..1.5kb

  a before b by 8bp
}

# the end
"""


def test_the_canonical_layout():
    assert crmlang.fmt(UNTIDY) == TIDY
    assert crmlang.fmt("\ufeff" + UNTIDY.replace("\n", "\r\n")) == TIDY


@pytest.mark.parametrize("seed", range(30))
def test_formatting_keeps_meaning_and_comments_and_is_idempotent(seed):
    rng = random.Random(seed)
    numbers = iter(range(10**6))

    def line_end(_):
        return rng.choice(["\n", "\n\n", "  # c{}\n", "\n\t# c{}\n\n"]).format(next(numbers))

    text = re.sub("\n", line_end, random_module(rng)).replace(" ", " " * rng.randint(1, 3))
    formatted = crmlang.fmt(text)
    assert parse(formatted) == parse(text)
    assert re.findall(r"c\d+", formatted) == re.findall(r"c\d+", text)
    assert crmlang.fmt(formatted) == formatted


@pytest.mark.parametrize("seed", range(20))
def test_a_printed_spec_loads_as_the_same_spec(seed):
    rng = random.Random(seed)
    text = random_background(rng, seed % 4) + random_module(rng).partition("\n")[2]
    text += random_matrix(rng, "X", 9, f"where p <= {rng.random() / 90 + 1e-3}", rng.random())
    text += f"motif Y = logodds {{\n{' '.join(str(rng.gauss(0, 1) ** 3) for _ in range(4))}\n}}"
    resolution = resolve(text)
    assert resolve(crmlang.dumps(resolution.partial)).partial == resolution.partial
    assert len(resolution.partial.motifs) == 6


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.crm")), ids=lambda p: p.stem)
def test_the_library_round_trips_without_its_files(path):
    spec = crmlang.load(path)
    assert crmlang.loads(crmlang.dumps(spec)) == spec


def test_fmt_rewrites_in_place_and_leaves_a_broken_file_alone(cli, write):
    good, broken = write("good.crm", UNTIDY), write("broken.crm", "motif   = 3\n")
    good.chmod(0o640)
    assert cli("fmt", "--check", good).status == 1
    assert cli("fmt", broken, good).status == 2
    assert (good.read_text(), broken.read_text()) == (TIDY, "motif   = 3\n")
    assert good.stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in good.parent.iterdir()) == ["broken.crm", "good.crm"]
