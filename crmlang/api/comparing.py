"""Specs compared by meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from attrs import evolve

from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.syntax import nodes
from crmlang.workbench.diff.changes import DEFAULT_TOLERANCE
from crmlang.workbench.diff.result import Diff
from crmlang.workbench.diff.specs import compare

if TYPE_CHECKING:
    from crmlang.io.sources import Reading, Source


def diff(
    old: ResolvedSpec,
    new: ResolvedSpec,
    *,
    on: Source | None = None,
    model: ModelNames = None,
    tolerance: float = DEFAULT_TOLERANCE,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Diff:
    """What changed from `old` to `new`; with `on`, also the records gained and lost.

    Probabilities and bits within `tolerance` of each other count as equal, as do p cut-offs
    within that fraction. `model` picks models by their old or their new names.
    """
    account = compare(old, new, tolerance)
    if model:
        wanted = evolve(new, models=(*old.models, *new.models)).select(model)
        names = {each.name for each in wanted}
        names |= {name for pair in account.models.items() if names & set(pair) for name in pair}
        old, new = _only(old, names), _only(new, names)
        account = compare(old, new, tolerance)
    if on is None:
        return Diff(tuple(account.changes))

    from crmlang.io.sources import stream
    from crmlang.workbench.diff.records import ModelPair, shifts
    from crmlang.workers import Workers

    evolve(new, models=(*old.models, *new.models)).select()  # refuses if neither has a model
    before, after = ([m.name for m in s.select()] if s.models else [] for s in (old, new))
    earlier = {to: name for name, to in account.models.items()}
    pairs: list[ModelPair] = [(earlier.get(name), name) for name in after]
    pairs += [(n, account.models.get(n)) for n in before if account.models.get(n) not in after]
    with Workers(threads) as workers:
        found = tuple(shifts((old, new), pairs, stream(on, **reading), workers))
    return Diff(tuple(account.changes), found)


def _only(spec: ResolvedSpec, names: set[str]) -> ResolvedSpec:
    """The named models, with their members and their motifs."""
    ensembles = (m for m in spec.models if m.name in names and isinstance(m, nodes.Ensemble))
    names = names.union(*(ensemble.uses for ensemble in ensembles))
    models = tuple(model for model in spec.models if model.name in names)
    used = {name for model in models for name in model.motifs}
    return evolve(spec, motifs=tuple(m for m in spec.motifs if m.name in used), models=models)
