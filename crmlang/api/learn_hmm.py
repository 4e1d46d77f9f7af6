"""Evolving block HMMs."""

from __future__ import annotations

from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Unpack

from crmlang import files

if TYPE_CHECKING:
    from crmlang.api.learning import Learned, MotifSources
    from crmlang.io.sources import Source
    from crmlang.learn.folds import FoldKind
    from crmlang.learn.hmm.settings import Method
    from crmlang.learn.inputs import Inputs
    from crmlang.progress import Progress


def learn_hmm(
    pos: Source,
    neg: Source | None = None,
    *,
    motifs: MotifSources = None,
    jaspar: str | None = None,
    discover: int | None = None,
    method: Method = "default",
    population: int | None = None,
    generations: int | None = None,
    blocks: int | None = None,
    rounds: int | None = None,
    penalty: float | None = None,
    members: int | None = None,
    patience: int | None = None,
    anchors: int | None = None,
    selection: float | None = None,
    crossover: float | None = None,
    mutation: float | None = None,
    within: int | None = None,
    checkpoint: files.PathLike | None = None,
    cv: int | None = None,
    folds: FoldKind = "grouped",
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **inputs: Unpack[Inputs],
) -> Learned:
    """Evolves an ensemble of block HMMs. `docs/learn-hmm.md` describes the options.

    The search is saved in `checkpoint` after each generation, and goes on from there if that file
    exists. Each generation's models, and the folds of `cv`, run on `executor`, or else on threads.
    """
    from crmlang.api.learning import Learned, read_candidates
    from crmlang.learn.dataset import checksum
    from crmlang.learn.evaluation import cross_validate
    from crmlang.learn.folds import assign_folds
    from crmlang.learn.hmm.checkpoint import Checkpoint
    from crmlang.learn.hmm.learner import learn, learn_spec
    from crmlang.learn.hmm.settings import Settings
    from crmlang.learn.inputs import read_dataset
    from crmlang.learn.result import conclude, provenance
    from crmlang.workers import Workers

    settings = Settings.of(
        method, seed, population=population, generations=generations, blocks=blocks, rounds=rounds,
        penalty=penalty, members=members, patience=patience, anchors=anchors, selection=selection,
        crossover=crossover, mutation=mutation, within=within,
    )  # fmt: skip
    candidates = read_candidates(motifs, jaspar, discover, settings.discovered)
    data = read_dataset(pos, neg, seed=seed, **inputs)
    split = None if cv is None else assign_folds(data, cv, folds, seed)
    run = checksum("\n".join(provenance("learn hmm", data, settings.options, candidates)).encode())
    with Workers(threads) as workers:
        saved = None if checkpoint is None else Checkpoint(checkpoint, run)
        evolved = learn(settings, candidates, data, workers, progress, saved, executor)
    checked, interrupted = None, evolved.interrupted
    if split and not interrupted:
        try:
            learner = partial(learn_spec, settings, candidates)
            checked = cross_validate(learner, data, split, executor, threads, progress)
        except KeyboardInterrupt:
            interrupted = True
    learned = conclude(
        "learn hmm", evolved.spec, data, settings.options, checked, candidates=candidates,
        history=evolved.history, interrupted=interrupted, threads=threads,
    )  # fmt: skip
    return Learned.of(learned)
