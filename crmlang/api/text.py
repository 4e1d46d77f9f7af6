"""Specs from text and to text."""

import os
import re

from attrs import evolve

from crmlang import files, limits
from crmlang.api.spec import Spec
from crmlang.diagnostics import Diagnostic
from crmlang.model.background import UNIFORM
from crmlang.model.motif import DEFAULT_P
from crmlang.model.spec import ResolvedSpec
from crmlang.resolve.motifs import motifs_of_file, with_default_p
from crmlang.resolve.resolver import resolve
from crmlang.syntax.formatter import format_document, format_text

_SPEC_LINE = re.compile(r'^\s*(motif\s+\S+\s*=|use\s+"|crmlang\s+\d)', re.MULTILINE)


def load(path: files.PathLike) -> Spec:
    """Reads a `.crm` file. Raises `CrmError` with all its errors."""
    return loads(files.read_text(path, limits.SPEC_BYTES), files.label(path))


def loads(text: str, path: files.PathLike = "<spec>") -> Spec:
    """Reads a spec from text. Files that it names are relative to `path`'s folder."""
    return Spec.of(resolve(text, os.fspath(path)).spec)


def load_motifs(path: files.PathLike, p: float | None = None) -> Spec:
    """Reads a motif file as a spec without models, or reads a spec.

    `p` is the cut-off of each matrix that has none written; one with no word that rare takes its
    best word. It defaults to 1e-4.
    """
    from crmlang.io.motif_files import read_motifs

    text, name = files.read_text(path), files.label(path)
    if not (name.endswith(".crm") or _SPEC_LINE.search(text)):
        entries = read_motifs(path, text)
        return Spec(motifs=motifs_of_file(entries, name, DEFAULT_P if p is None else p, UNIFORM))
    spec = loads(text, name)
    if p is None:
        return spec
    return evolve(spec, motifs=with_default_p(spec.motifs, p, spec.background))


def dumps(spec: ResolvedSpec) -> str:
    """The spec as text that names no other file. `loads` gives back an equal spec."""
    return format_document(spec.to_document())


def dump(spec: ResolvedSpec, path: files.PathLike) -> None:
    files.write_text(path, dumps(spec))


def check(path: files.PathLike) -> tuple[Diagnostic, ...]:
    """The errors and warnings of a `.crm` file, in order of place."""
    return resolve(files.read_text(path, limits.SPEC_BYTES), files.label(path)).problems


def fmt(text: str, path: files.PathLike = "<spec>") -> str:
    """The text in the canonical layout, with its comments. `path` only labels errors."""
    return format_text(text, os.fspath(path))
