"""Specs that were saved in format 1 give their saved results. Never edit `tests/format1`."""

import pytest

import crmlang
from tests.conftest import ROOT, Outcome

FOLDER = ROOT / "tests" / "format1"
SAVED = sorted(FOLDER.glob("*.tsv"))


def value(cell):
    try:
        return pytest.approx(float(cell), abs=2e-4)  # the last of four decimals may round apart
    except ValueError:
        return cell


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: path.stem)
def test_results_are_those_that_were_saved(saved, cli):
    name, command = saved.stem.split(".")
    expected = Outcome(0, saved.read_text(), "").rows
    found = cli(command, FOLDER / f"{name}.crm", FOLDER / "promoters.fa").rows
    assert len(found) == len(expected) > 0
    for row, wanted in zip(found, expected, strict=True):
        for column, cell in wanted.items():
            assert row[column] == cell or float(row[column]) == value(cell)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.crm")), ids=lambda path: path.stem)
def test_each_opens_whole(path):
    spec = crmlang.load(path)
    assert crmlang.loads(crmlang.dumps(spec)) == spec
    assert crmlang.loads(crmlang.fmt(path.read_text()), path) == spec
    assert any(saved.name.startswith(f"{path.stem}.") for saved in SAVED)
