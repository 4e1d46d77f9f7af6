"""From records to a spec with an ensemble."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
from attrs import evolve, frozen

from crmlang.diagnostics import error
from crmlang.hmm.labels import label_gains
from crmlang.learn.candidates import Candidates
from crmlang.learn.dataset import Dataset
from crmlang.learn.evaluation import evaluate
from crmlang.learn.hmm import choosing, matrices
from crmlang.learn.hmm.checkpoint import Checkpoint, Generation
from crmlang.learn.hmm.lineages import DEAD, FULL_ROUNDS, Lineages
from crmlang.learn.hmm.paper import Paper, without_sites
from crmlang.learn.hmm.polishing import polished
from crmlang.learn.hmm.roles import with_roles
from crmlang.learn.hmm.seeds import null_model
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.hmm.trainer import Trainer
from crmlang.learn.markov import train_background
from crmlang.learn.rounding import rounded_motif
from crmlang.model.background import Background
from crmlang.model.hmm import LEAST_POSTERIOR, BlockHmm
from crmlang.model.motif import Matrix, Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.model.writing import to_lines
from crmlang.progress import Progress, quiet
from crmlang.stats.ranking import sweep
from crmlang.syntax import nodes
from crmlang.workers import Workers

ENSEMBLE = "learned"
SEARCH_BASES = 300_000  # of positives; and of negatives, for null models
CONTRAST_BASES = 1_000_000  # of each class
LONGEST_RECORD = 100_000
_DIGITS = 3

Pairing = list[tuple[BlockHmm, BlockHmm]]  # members, each with its null model


@frozen(eq=False)
class Evolved:
    spec: ResolvedSpec
    history: tuple[float, ...]
    interrupted: bool


def learn_spec(settings: Settings, candidates: Candidates, data: Dataset) -> ResolvedSpec:
    """The learner of one fold."""
    return learn(settings, candidates, data, Workers(1)).spec


def learn(
    settings: Settings,
    candidates: Candidates,
    data: Dataset,
    workers: Workers,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
    executor: Executor | None = None,
) -> Evolved:
    """The models of each generation are trained on `executor`, if there is one."""
    if data.sequences.records.lengths.max() > LONGEST_RECORD:
        hint = "cut promoters or peaks from them with --genome"
        raise error("too-large", f"records may have at most {LONGEST_RECORD:,} bases", hint=hint)
    report, is_paper = progress or quiet, settings.method == "paper"
    report("choosing motifs", 0, None)
    classes = [
        choosing.at_most(s, CONTRAST_BASES, settings.seed) for s in (data.positives, data.negatives)
    ]
    positives, negatives = (choosing.at_most(s, SEARCH_BASES, settings.seed) for s in classes)
    background = train_background(positives) if is_paper else choosing.best_background(positives)
    given = [
        _candidate(m, is_paper, background) for m in candidates.for_training(data, workers.threads)
    ]
    motifs = choosing.shortlist(given, Dataset.of(*classes), background)
    if not is_paper:
        background = choosing.between_sites(positives, motifs, background, settings.seed)
    trainer = Trainer(positives, motifs, background, settings.penalty, guided=not is_paper)
    search = (Paper if is_paper else Lineages)(trainer, settings)
    saved = checkpoint and checkpoint.load(trainer.motifs)
    runner = executor or workers
    report("evolving", 0, settings.generations)
    state, interrupted = _evolve(search, saved or search.first(runner), runner, report, checkpoint)
    if not np.isfinite(state.best.fitness):
        raise error("impossible", "no model could produce all the positives", hint="raise --blocks")

    report("training the ensemble", 0, None)
    members = search.members(state)
    if is_paper:
        nulls = Trainer(negatives, motifs, background, settings.penalty)
        pairing = _with_labels(members, trainer, nulls, settings.within, workers)
    else:
        contrasted = () if data.shuffled or interrupted else classes
        members, null = polished(members, trainer, negatives, contrasted, settings, workers)
        pairing = [(member, null) for member in members]
    spec = _written(pairing, motifs, background)
    lines = [_threshold(spec, data, workers.threads)]
    lines += [] if is_paper else [nodes.MinPosterior(LEAST_POSTERIOR)]
    ensemble, *hmms = spec.models
    models = evolve(ensemble, lines=(*ensemble.lines, *lines)), *hmms  # type: ignore[arg-type]
    return Evolved(evolve(spec, models=models), state.history, interrupted)


def _candidate(motif: Motif, is_paper: bool, background: Background) -> Motif:
    motif, profile = evolve(motif, cutoff=None), motif.profile
    if not is_paper:
        return matrices.softened(motif, background.composition)
    if isinstance(profile, Matrix) and profile.kind == "counts":
        return evolve(motif, profile=evolve(profile, pseudocount=1.0))
    return motif


def _evolve(
    search: Paper | Lineages,
    state: Generation,
    runner: Workers | Executor,
    report: Progress,
    checkpoint: Checkpoint | None,
) -> tuple[Generation, bool]:
    """The last generation, and whether the search was interrupted."""
    most = search.settings.generations
    try:
        while True:
            if checkpoint:
                checkpoint.save(state)
            report(f"evolving: fitness {state.history[-1]:,.1f}", state.number, most)
            if state.number >= most or search.is_done(state):
                return state, False
            state = search.following(state, runner)
    except KeyboardInterrupt:
        return state, True


def _with_labels(
    members: Sequence[BlockHmm], trainer: Trainer, nulls: Trainer, within: int, workers: Workers
) -> Pairing:
    sequences, motifs, background = trainer.sequences, trainer.motifs, trainer.background
    labelled = Trainer(
        sequences, motifs, background, 0, label_gains(sequences, motifs, background, within)
    )

    def pair(member: BlockHmm) -> tuple[BlockHmm, BlockHmm]:
        trained = labelled.train(member, FULL_ROUNDS).without_edges(DEAD)
        plain = without_sites(trained)
        null = nulls.train(plain if plain.blocks else null_model(nulls), FULL_ROUNDS)
        return trained, null.without_edges(DEAD)

    return list(workers.map(pair, members))


def _written(pairing: Pairing, motifs: Sequence[Motif], background: Background) -> ResolvedSpec:
    members, nulls = (list(dict.fromkeys(side)) for side in zip(*pairing, strict=True))
    names = {hmm: f"grammar{number}" for number, hmm in enumerate(members, 1)}
    names |= {hmm: f"null{n}" if len(nulls) > 1 else "null" for n, hmm in enumerate(nulls, 1)}
    hmms = [
        to_lines(with_roles(hmm, name, background), background, _DIGITS)
        for hmm, name in names.items()
    ]
    lines = dict.fromkeys(nodes.Member(names[member], names[null]) for member, null in pairing)
    used = {block.motif.name: block.motif for hmm in names for block in hmm.blocks if block.motif}
    order = dict.fromkeys((*(motif.name for motif in motifs), *used))
    kept = tuple(rounded_motif(used[name]) for name in order if name in used)
    return ResolvedSpec(background, kept, (nodes.Ensemble(ENSEMBLE, tuple(lines)), *hmms))


def _threshold(spec: ResolvedSpec, data: Dataset, threads: int) -> nodes.Line:
    """The roundest number that gives the best F1 on the training records."""
    levels, tp, fp = sweep(
        data.labels, np.nan_to_num(evaluate(spec, data, threads).scores, posinf=1e9, neginf=-1e9)
    )
    best = int(np.argmax(tp / (tp + fp + data.labels.sum())))
    high, low = float(levels[best]), float(np.append(levels, levels[-1] - 2)[best + 1])
    rounded = (round((high + low) / 2, digits) for digits in range(12))
    return nodes.Threshold(next((value for value in rounded if low < value <= high), high))
