"""Refuses, before any work, file names that would lose data or fail at the end of a long run."""

import os
from argparse import Namespace
from collections.abc import Iterable

from crmlang.diagnostics import error
from crmlang.files import STANDARD_STREAM

# The arguments that name files, in whichever command has them.
INPUTS = (
    *("spec", "old", "new", "start", "motifs", "fimo"),
    *("sequences", "on", "pos", "neg", "promoters", "genome", "background"),
    *("regions", "genes", "ids", "vcf"),
)
OUTPUTS = "output", "truth", "roc", "report", "checkpoint"


def check_paths(arguments: Namespace) -> None:
    given = vars(arguments)
    inputs = [path for name in INPUTS for path in _paths(given.get(name))]
    if inputs.count(STANDARD_STREAM) > 1:
        raise error("bad-option", "only one input can be standard input")
    if given.get("checkpoint") == STANDARD_STREAM:
        raise error("bad-option", "--checkpoint needs a file")
    taken: dict[str, str] = {}
    for name in filter(given.get, OUTPUTS):
        if (other := taken.setdefault(os.path.realpath(given[name]), name)) != name:
            raise error("bad-option", f"--{other} and --{name} need a file each")
        if given[name] != STANDARD_STREAM:
            _check_output(given[name], inputs)


def _paths(value: object) -> list[str]:
    return [str(path) for path in (value if isinstance(value, list) else [value]) if path]


def _check_output(output: str, inputs: Iterable[str]) -> None:
    if os.path.isdir(output):
        raise error("unwritable", f"cannot write {output}: it is a folder")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise error("unwritable", f"cannot write {output}: its folder does not exist")
    for path in inputs if os.path.isfile(output) else ():
        if os.path.isfile(path) and os.path.samefile(path, output):
            raise error("bad-option", f"the output would replace the input {path}")
