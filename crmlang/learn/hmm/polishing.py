"""What the default method does with the grammars that the search has found."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import evolve

from crmlang.io.sequences import Sequences
from crmlang.learn.hmm import matrices
from crmlang.learn.hmm.anchors import find_anchor
from crmlang.learn.hmm.contrast import Contrast
from crmlang.learn.hmm.drafts import Draft, motifs_of, own_emission, with_motifs
from crmlang.learn.hmm.lineages import FULL_ROUNDS, PLAUSIBLE, distinct, settled
from crmlang.learn.hmm.seeds import grammars, null_model
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.hmm.trainer import Trained, Trainer
from crmlang.model.hmm import CHAIN_ORDER, BlockHmm
from crmlang.workers import Workers

_FEW_USES, _RARE = 30, 0.2
_DOUBT = 1.0  # nats, beyond the penalty


def polished(
    members: Sequence[BlockHmm],
    trainer: Trainer,
    negatives: Sequences,
    classes: Sequence[Sequences],
    settings: Settings,
    workers: Workers,
) -> tuple[list[BlockHmm], BlockHmm]:
    """The members and their null model. With `classes`, they are trained to tell those apart."""
    trainer = matrices.adapted(trainer, members[0])
    motifs, background = trainer.motifs, trainer.background
    members, null = [with_motifs(member, motifs) for member in members], next(grammars(trainer))
    if settings.anchors and (anchor := find_anchor(trainer, members[0])):
        *members, null = (anchor.added_to(hmm, background) for hmm in (*members, null))
        motifs = (*motifs, anchor.motif)
        trainer = Trainer(trainer.sequences, motifs, background, trainer.penalty, guided=True)
    trained = list(workers.map(partial(settled, trainer), members))
    nulls = Trainer(negatives, motifs, background, trainer.penalty, guided=True)
    if not classes:
        trained = list(workers.map(partial(_thinned, trainer), trained))
        # With no negatives to correct them, all lineages can take site-poor DNA for flanks.
        if (plain := settled(trainer, null)).fitness >= trained[0].fitness - PLAUSIBLE:
            trained.insert(1, plain)
        members = distinct(trained, background)[: settings.members]
        return members, nulls.train(null_model(nulls), 3).hmm
    # The null model has sites too, so that a motif can speak against a record.
    null, own = nulls.train(null, FULL_ROUNDS).hmm, own_emission(background, CHAIN_ORDER, "null")
    null = evolve(null, blocks=tuple(evolve(b, emission=b.emission and own) for b in null.blocks))
    hmms = [*(each.hmm for each in trained), null]
    positive, negative = (_possible(Trainer(side, motifs, background, 0), hmms) for side in classes)
    *members, null = Contrast((positive, negative), hmms, workers).trained()
    return members, null


def _possible(side: Trainer, hmms: Sequence[BlockHmm]) -> Trainer:
    """Without records that are too short for some model, unless all are."""
    bits = [side.engine.run(each, each.initial).bits for each in map(side.network, hmms)]
    kept = np.flatnonzero(np.isfinite(bits).all(axis=0))
    if len(kept) in (0, len(side.sequences)):
        return side
    return Trainer(side.sequences.take(kept), side.motifs, side.background, 0)


def _thinned(trainer: Trainer, model: Trained) -> Trained:
    """Without the rare steps to a site that the records give little evidence for."""
    edges = sorted(zip(model.edge_uses, model.hmm.edges, strict=True), key=lambda pair: pair[0])
    for uses, edge in edges:
        draft = Draft(model.hmm)
        rare = uses < _FEW_USES and edge.probability < _RARE and edge.target in draft.sites
        if rare and draft.after.get(edge.source, {}).pop(edge.target, 0):
            hmm = draft.finished()
            if motifs_of(hmm) == motifs_of(model.hmm):
                lean = trainer.train(hmm, 8)
                model = lean if lean.fitness > model.fitness - _DOUBT else model
    return model
