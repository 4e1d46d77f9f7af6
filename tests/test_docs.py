"""Every snippet in the manual runs, and prints what the page shows.

A page's `sh`, `console` and `python` blocks run in order, in a folder with copies of `specs`
and `examples`. `crm` blocks must be free of problems; one that opens with `# NAME.crm` is saved so.
`shell` blocks, which install things or need a cluster, do not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import crmlang
from tests.conftest import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
RULE = re.compile(r"─+")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def shell(script):
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CRMLANG_DATA": str(DATA),
        "GIT_CONFIG_GLOBAL": os.devnull,
        **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"), "reader"),
    }
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode in (0, 1), f"{script}\n{done.stderr}"
    assert not re.search("Traceback|^error", done.stderr, re.MULTILINE), f"{script}\n{done.stderr}"
    return done.stdout


def lines_of(text):
    return [" ".join(line.split()) for line in RULE.sub("", text).splitlines() if line.strip()]


def check_session(session):
    """The lines shown must be printed, in their order. Others may be left out."""
    parts = COMMAND.split(session)[1:]
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        output = shell(command)
        printed = iter(lines_of(output))
        for line in lines_of(shown):
            assert line == "..." or line in printed, f"{command}\n{output[:4000]}"


def check_spec(text):
    named = re.match(r"# (\w+\.crm)\n", text)
    path = Path(named[1] if named else "snippet.crm")
    path.write_text(text)
    assert not crmlang.check(path)


@each_page
def test_snippets_run(page, tmp_path, monkeypatch):
    for name in ("specs", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    names = {"crmlang": crmlang}
    runners = {"sh": shell, "console": check_session, "crm": check_spec}
    runners["python"] = lambda code: exec(code, names)
    for kind, code in BLOCK.findall(page.read_text("utf-8")):
        if kind in runners:
            if "CRMLANG_DATA" in code and not DATA.is_dir():
                pytest.skip("set CRMLANG_DATA to run the rest of this page")
            runners[kind](code)


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
