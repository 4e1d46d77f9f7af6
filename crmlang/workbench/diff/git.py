"""`diff` as git's diff driver."""

import difflib
import os
import posixpath
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from crmlang import files, limits
from crmlang.diagnostics import CrmError, error, printable
from crmlang.model.spec import ResolvedSpec
from crmlang.resolve.resolver import resolve
from crmlang.syntax import nodes
from crmlang.syntax.parser import parse
from crmlang.workbench.diff.changes import DEFAULT_TOLERANCE
from crmlang.workbench.diff.result import Diff
from crmlang.workbench.diff.specs import compare

ATTRIBUTE = "*.crm diff=crmlang"
_ABSENT = "."  # git's stand-in for the hash and the mode of a missing file
_COMMITS_TRIED = 4


def set_up() -> None:
    """Registers the driver in the current repository, without touching its work tree."""
    attributes = Path(os.fsdecode(_git("rev-parse", "--git-path", "info/attributes")).strip())
    # Git runs this in the repository's top folder; -P keeps Python from importing files there.
    command = shlex.join([sys.executable, "-P", "-m", "crmlang", "git-diff", "--"])
    _git("config", "--local", "diff.crmlang.command", command)
    lines = files.read_text(attributes).splitlines() if attributes.exists() else []
    if ATTRIBUTE not in lines:
        attributes.parent.mkdir(exist_ok=True)
        files.write_text(attributes, "\n".join([*lines, ATTRIBUTE, ""]))


def drive(arguments: Sequence[str]) -> str:
    """The text for one file. Git gives its path, then file, hash and mode for each version, and
    for a renamed file the new path and a description. An unmerged file has only its path."""
    if len(arguments) == 1:
        return f"{printable(arguments[0])}: unmerged"
    if len(arguments) not in (7, 8, 9):
        message, hint = "git calls this, with 7 or 9 arguments", "use 'crmlang diff OLD NEW'"
        raise error("bad-option", message, hint=hint)
    old_path, old_file, old_hash, old_mode, new_file, new_hash, new_mode, *moved = arguments
    new_path = moved[0] if moved else old_path
    notes = {
        " (new file)": old_mode == _ABSENT,
        " (deleted)": new_mode == _ABSENT,
        f" (mode {old_mode} -> {new_mode})": _ABSENT != old_mode != new_mode != _ABSENT,
    }
    title = f"diff --crmlang a/{old_path} b/{new_path}" + "".join(n for n in notes if notes[n])
    try:
        old, new = _version(old_path, old_file, old_hash), _version(new_path, new_file, new_hash)
        body = str(Diff(tuple(compare(old, new, DEFAULT_TOLERANCE).changes))).split("\n")
        if _ABSENT in (old_mode, new_mode):  # the summary does not say what the models hold
            body += _line_diff(old_file, new_file)
    except CrmError as problem:
        # A failing driver would stop git's whole diff.
        body = [*str(problem).split("\n"), "comparing lines:", *_line_diff(old_file, new_file)]
    return "\n".join(map(printable, [title, *body]))


def _version(path: str, file: str, blob: str) -> ResolvedSpec:
    """Named files come from the work tree. If that fails, they come from the spec's own day."""
    text = files.read_text(os.path.abspath(file), limits.SPEC_BYTES)
    try:
        return resolve(text, path).spec
    except CrmError:
        for commit in _commits_with(path, blob):
            with TemporaryDirectory() as folder, suppress(CrmError):
                _export(commit, path, Path(folder))
                return resolve(text, os.path.join(folder, path)).spec
        raise


def _commits_with(path: str, blob: str) -> Iterator[str]:
    """Commits that have this version of the file, latest first."""
    if not blob.strip("0."):
        return
    candidates = ["HEAD"]
    with suppress(CrmError):
        found = _git(
            "log", "--all", f"-{_COMMITS_TRIED}", "--format=%H %P", "-s", f"--find-object={blob}"
        )
        candidates += found.decode().split()
    for commit in dict.fromkeys(candidates):
        with suppress(CrmError):
            if _git("rev-parse", f"{commit}:{path}").decode().strip() == blob:
                yield commit


def _export(commit: str, path: str, folder: Path, is_spec: bool = True) -> None:
    """Copies a file out of a commit, and for a spec all that it names inside the repository."""
    path = posixpath.normpath(path)
    if path.startswith(("/", "../")) or (folder / path).exists():
        return
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(_git("cat-file", "blob", f"{commit}:{path}"))
    for line in parse(files.read_text(folder / path)).statements if is_spec else ():
        source = line.source if isinstance(line, nodes.MotifDefinition) else line
        if isinstance(source, nodes.Use | nodes.BackgroundFile | nodes.MotifFile):
            named = posixpath.join(posixpath.dirname(path), source.path)
            _export(commit, named, folder, isinstance(source, nodes.Use))


def _line_diff(old_file: str, new_file: str) -> list[str]:
    old, new = (Path(f).read_text("utf-8", "replace").splitlines() for f in (old_file, new_file))
    return list(difflib.unified_diff(old, new, lineterm=""))[2:]


def _git(*arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True)
    except FileNotFoundError:
        raise error("git", "git is not installed") from None
    if done.returncode:
        raise error("git", f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
