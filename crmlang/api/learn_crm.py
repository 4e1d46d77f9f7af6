"""Learning a `crm`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from attrs import evolve

from crmlang import files
from crmlang.api.text import dumps, load, loads
from crmlang.diagnostics import error
from crmlang.learn.crm.settings import PAPER_ORDER, Settings
from crmlang.model.motif import DEFAULT_P
from crmlang.model.spec import ResolvedSpec
from crmlang.resolve.motifs import with_default_p
from crmlang.syntax import nodes

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from crmlang.api.learning import Learned, MotifSources
    from crmlang.io.sources import Source
    from crmlang.learn.folds import FoldKind
    from crmlang.learn.inputs import Inputs
    from crmlang.progress import Progress


def learn_crm(
    pos: Source,
    neg: Source | None = None,
    *,
    motifs: MotifSources = None,
    jaspar: str | None = None,
    discover: int | None = None,
    fimo: files.PathLike | None = None,
    start: files.PathLike | ResolvedSpec | None = None,
    model: str | None = None,
    background: Source | None = None,
    order: int | None = None,
    method: str = "default",
    metric: str = "f1",
    without: str | Iterable[str] = (),
    max_sites: int | None = None,
    max_motifs: int | None = None,
    max_repressors: int | None = None,
    max_hits: int | None = None,
    beam: int | None = None,
    p: float | None = None,
    level: float | None = None,
    penalty: float | None = None,
    keep_matrices: bool = False,
    cv: int | None = None,
    folds: FoldKind = "grouped",
    compare: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **inputs: Unpack[Inputs],
) -> Learned:
    """Learns a module that matches the positives and not the negatives.

    `docs/learn-crm.md` describes the options of the same names. Folds run on `executor`, if there
    is one. After a `KeyboardInterrupt`, the result is the best model so far, marked `interrupted`.
    """
    from crmlang.api.learning import Learned, each_source, read_candidates
    from crmlang.io.sources import read_all
    from crmlang.learn.crm.learner import CrmLearner
    from crmlang.learn.crm.study import study
    from crmlang.learn.folds import assign_folds
    from crmlang.learn.inputs import read_dataset, with_fimo_hits
    from crmlang.learn.markov import train_background

    keep_matrices = keep_matrices or start is not None or fimo is not None
    settings = Settings.of(
        method, metric, without, p, level, penalty, keep_matrices, beam=beam, max_sites=max_sites,
        max_motifs=max_motifs, max_repressors=max_repressors, max_hits=max_hits,
    )  # fmt: skip
    comparisons = settings.comparisons(compare)
    if comparisons and cv is None:
        raise error("bad-option", "comparisons need cross-validation", hint="add --cv 5")
    hypothesis = _hypothesis(start, model, settings)
    sources = [*filter(None, [hypothesis]), *each_source(motifs)]
    candidates = read_candidates(sources, jaspar, discover)

    if inputs.get("promoters") is not None:
        promoters = inputs["promoters"] = read_all(inputs["promoters"])  # type: ignore[arg-type]
    else:
        promoters = None
    data = read_dataset(pos, neg, seed=seed, **inputs)
    data = data if fimo is None else with_fimo_hits(data, fimo, candidates)
    split = None if cv is None else assign_folds(data, cv, folds, seed)

    # Written cut-offs mean what they say only under the background that they were written for.
    chain = hypothesis.background if hypothesis else candidates.background
    if chain is None or background is not None or order is not None:
        dna = (promoters or data.sequences) if background is None else read_all(background)
        dna = evolve(dna, masked=data.sequences.masked)
        chain = train_background(dna, PAPER_ORDER * settings.is_paper if order is None else order)

    crm = hypothesis.models[0] if hypothesis else None
    learner = CrmLearner(candidates, chain, settings, seed, crm)  # type: ignore[arg-type]
    return Learned.of(study(learner, data, split, comparisons, threads, executor, progress))


def _hypothesis(
    start: files.PathLike | ResolvedSpec | None, model: str | None, settings: Settings
) -> ResolvedSpec | None:
    """The spec with only the module to refine, and with every matrix's cut-off written out."""
    if start is None:
        if model is not None:
            raise error("bad-option", "a model can be picked only from a spec to start from")
        return None
    if settings.is_paper:
        raise error("bad-option", "the paper's method always starts from the empty model")
    spec = loads(dumps(start)) if isinstance(start, ResolvedSpec) else load(start)
    crms = [crm for crm in spec.select(model) if isinstance(crm, nodes.Crm)]
    if len(crms) != 1:
        message = f"the start must be one crm, but there are {len(crms)}"
        raise error("bad-option", message, hint="pick one with --model" if crms else "")
    motifs = with_default_p(spec.motifs, DEFAULT_P, spec.background)
    return ResolvedSpec(spec.background, motifs, (crms[0],))
