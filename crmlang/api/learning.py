"""What the Python calls of the learners share."""

from __future__ import annotations

import os
from collections.abc import Iterable

from attrs import evolve, fields

from crmlang import files
from crmlang.api.spec import Spec
from crmlang.api.text import load_motifs
from crmlang.diagnostics import error
from crmlang.learn import result
from crmlang.learn.candidates import DEFAULT_DISCOVERED, Candidates
from crmlang.learn.rounding import rounded_motif
from crmlang.model.background import UNIFORM
from crmlang.model.motif import Motif
from crmlang.model.naming import motif_names, unique_names
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes

MOST_CANDIDATES = 5000

MotifSource = files.PathLike | ResolvedSpec
MotifSources = MotifSource | Iterable[MotifSource] | None


class Learned(result.Learned):
    """A learner's result, with a `spec` that is ready to scan with or to `dump`."""

    spec: Spec

    @classmethod
    def of(cls, learned: result.Learned) -> Learned:
        values = {field.name: getattr(learned, field.name) for field in fields(result.Learned)}
        return evolve(cls(**values), spec=Spec.of(learned.spec))


def each_source(motifs: MotifSources) -> Iterable[MotifSource]:
    return [motifs] if isinstance(motifs, str | os.PathLike | ResolvedSpec) else motifs or ()


def read_candidates(
    motifs: MotifSources = None,
    jaspar: str | None = None,
    discover: int | None = None,
    unaided: int = DEFAULT_DISCOVERED,
) -> Candidates:
    """The motifs of files, specs and a JASPAR taxon. With none, `unaided` are to be discovered."""
    specs = [s if isinstance(s, ResolvedSpec) else load_motifs(s) for s in each_source(motifs)]
    for spec in specs:
        if not spec.motifs:
            raise error("no-motifs", "a spec that should give candidates defines no motif")
    written = [m for spec in specs for m in spec.motifs if isinstance(m.name, nodes.Word)]
    listed = [m for spec in specs for m in spec.motifs if not isinstance(m.name, nodes.Word)]
    if jaspar is not None:
        from crmlang.io.jaspar import collection

        listed += (Motif(e.id, e.matrix, origin=e.name) for e in collection(jaspar))
    ids = [str(motif.name) for motif in (*written, *listed)]
    if len(ids) > MOST_CANDIDATES:
        message = f"a learner takes at most {MOST_CANDIDATES:,} motifs, not {len(ids):,}"
        raise error("too-large", message)
    names = unique_names(ids[: len(written)] + motif_names([(m.name, m.origin) for m in listed]))
    listed = [evolve(m, cutoff=None, origin=f"{m.name} {m.origin}".strip()) for m in listed]
    given = tuple(
        rounded_motif(evolve(motif, name=name, origin="" if motif.origin == name else motif.origin))
        for motif, name in zip((*written, *listed), names, strict=True)
    )
    discover = (0 if given else unaided) if discover is None else discover
    if discover < 0 or not (given or discover):
        raise error("bad-option", "there are no motifs to learn with, given or to be discovered")
    background = next((spec.background for spec in specs if spec.background != UNIFORM), None)
    return Candidates(given, discover, tuple(ids), background)
