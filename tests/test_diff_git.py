"""The diff driver and the pre-commit hooks, with real git."""

import os
import re
import subprocess

import pytest

from tests.conftest import ROOT

LIBRARY = 'motif G = iupac "GGGG"\nmotif F = file "f.jaspar"\n'
MATRIX = ">F\nA [ 9 0 0 ]\nC [ 0 9 0 ]\nG [ 0 0 9 ]\nT [ 0 0 0 ]\n"
SPEC = 'use "../lib/motifs.crm"\ncrm p {\nsite a = G\nsite b = F\na within 80bp of b\n}\n'
PATH = "my specs/pair é.crm"


@pytest.fixture
def git(tmp_path, monkeypatch, cli, write):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(*arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    write("lib/motifs.crm", LIBRARY)
    write("lib/f.jaspar", MATRIX)
    write(PATH, SPEC)
    monkeypatch.chdir(tmp_path)
    run("init")
    run("add", ".")
    run("commit", "-m", "first")
    monkeypatch.chdir(tmp_path / "lib")  # not the top folder
    assert cli("git-setup").status == 0
    return run


def test_setting_up_twice_changes_neither_the_work_tree_nor_other_attributes(git, cli, write):
    attributes = write(".git/info/attributes", "*.fa binary")
    assert cli("git-setup").status == cli("git-setup").status == 0
    assert attributes.read_text() == "*.fa binary\n*.crm diff=crmlang\n"
    assert git("status", "--porcelain") == ""


def test_setting_up_outside_a_repository(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    outcome = cli("git-setup")
    assert outcome.status == 2
    assert "git says" in outcome.err


def test_a_spec_that_names_files_beside_it(git, write):
    write(PATH, SPEC.replace("80bp", "60bp"))
    write("argparse.py", "raise SystemExit('a file of the repository was imported')")
    expected = f"diff --crmlang a/{PATH} b/{PATH}\ncrm p\n  ~ a-b: within 80bp -> 60bp, tighter\n"
    assert git("diff") == expected
    git("commit", "-am", "second")
    assert git("show", "--ext-diff").endswith(expected)


def test_added_deleted_and_moved_files(git, write):
    write("-new.crm", 'motif N = iupac "ACGT"\n')
    git("add", "..")
    git("mv", f"../{PATH}", "moved.crm")
    shown = git("diff", "--cached")
    assert "b/-new.crm (new file)\n+ motif N: added (ACGT)" in shown
    assert f"a/{PATH} b/lib/moved.crm\nno change in meaning" in shown
    git("rm", "-f", "moved.crm")
    assert "- crm p: removed (2 sites)" in git("diff", "--cached")


def test_old_versions_find_files_that_are_gone(git, write):
    git("mv", "motifs.crm", "all.crm")
    write(PATH, SPEC.replace("motifs.crm", "all.crm").replace("80bp", "60bp"))
    assert "80bp -> 60bp" in git("diff")
    git("commit", "-am", "second")
    git("rm", "-r", "f.jaspar", f"../{PATH}")
    git("commit", "-m", "third")
    assert "80bp -> 60bp" in git("diff", "HEAD~2", "HEAD~1", "--", f"../{PATH}")


def test_a_broken_spec_is_compared_by_lines_and_git_goes_on(git, write):
    write("lib/motifs.crm", LIBRARY + "<<<<<<< ours\n")
    write("z.txt", "last\n")
    git("add", "..")
    shown = git("diff", "--cached")
    assert "lib/motifs.crm:3" in shown
    assert "\n+<<<<<<< ours\n" in shown
    assert shown.endswith("+last\n")


def test_the_hooks_commands(cli, write):
    hooks = re.findall(r"entry: crmlang (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())
    untidy, broken = write("a.crm", 'motif  M=iupac "ACGT"'), write("b.crm", "crm c {\n}\n")
    assert [cli(hook, untidy, broken).status for hook in hooks] == [0, 2]
    assert untidy.read_text() == 'motif M = iupac "ACGT"\n'
