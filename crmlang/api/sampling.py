"""Made-up records from a model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.syntax import nodes

if TYPE_CHECKING:
    from crmlang.workbench.sample.records import Sample

COUNT = 10


def sample(
    spec: ResolvedSpec,
    count: int = COUNT,
    *,
    model: ModelNames = None,
    length: int | None = None,
    tss: int | None = None,
    breaking: str | int | None = None,
    seed: int = 0,
) -> Sample:
    """Records that an hmm or an ensemble's members emit, or that hold a match of a crm.

    With `breaking`, the text or number of a line of a crm, they fail by that line alone. Without
    `length`, an hmm with an edge to `end` decides each record's length; other models give 1,000.
    """
    from crmlang.workbench.sample.records import sample_model

    chosen: nodes.Model = spec.one(model, (nodes.Crm, nodes.Hmm, nodes.Ensemble))
    return sample_model(spec, chosen, count, length, tss, breaking, seed)
