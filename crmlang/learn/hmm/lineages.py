"""The default search: a few lineages, each replaced by a child only if that is clearly fitter."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial
from itertools import cycle, islice
from random import Random

from attrs import frozen

from crmlang.learn.hmm.checkpoint import Generation
from crmlang.learn.hmm.drafts import motifs_of
from crmlang.learn.hmm.mutations import Mutator
from crmlang.learn.hmm.pairs import spaced_pairs
from crmlang.learn.hmm.roles import with_roles
from crmlang.learn.hmm.seeds import grammars
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.hmm.trainer import Trained, Trainer
from crmlang.model.background import Background
from crmlang.model.hmm import BlockHmm
from crmlang.workers import Workers

FULL_ROUNDS = 30
DEAD = 0.5  # uses, under which an edge is pruned
# Real DNA is not drawn from any of these models, so a seed this few nats behind may be as right.
PLAUSIBLE = 30.0
_SLIGHT = 0.05  # an edge that is less likely makes no other shape
_PROGRESS = 1.0  # nats, under which a generation counts as no gain


@frozen
class Lineages:
    """Its jobs can be pickled, so that a `runner` may send them to other machines."""

    trainer: Trainer
    settings: Settings

    def first(self, runner: Workers | Executor) -> Generation:
        seeds = list(runner.map(partial(settled, self.trainer), list(grammars(self.trainer))))
        seeds.sort(key=lambda seed: -seed.fitness)
        plausible = [seed for seed in seeds if seed.fitness >= seeds[0].fitness - PLAUSIBLE]
        founders = tuple(islice(cycle(plausible), self.settings.members))
        return Generation(founders, (seeds[0].fitness,))

    def is_done(self, state: Generation) -> bool:
        patience = self.settings.patience
        earlier = state.history[-patience - 1] if 0 < patience <= state.number else -float("inf")
        return state.history[-1] < earlier + _PROGRESS

    def following(self, state: Generation, runner: Workers | Executor) -> Generation:
        trainer, settings, heirs = self.trainer, self.settings, list(state.population)
        brood = -(-settings.population // len(heirs))
        pairs = list(runner.map(partial(spaced_pairs, trainer), [each.hmm for each in heirs]))

        def child(index: int) -> BlockHmm:
            random, line = Random(f"{settings.seed} {state.number} {index}"), index // brood
            return Mutator(trainer, heirs[line], pairs[line], random).child(settings.blocks)

        untrained = list(map(child, range(brood * len(heirs))))
        children = list(runner.map(partial(trainer.train, rounds=settings.rounds), untrained))
        hopefuls: dict[int, BlockHmm] = {}
        for line, parent in enumerate(heirs):
            best = max(children[line * brood : (line + 1) * brood], key=lambda each: each.fitness)
            # A new block needs more rounds than a child gets, so a near miss is trained on too.
            if best.fitness > parent.fitness - 4 * settings.penalty:
                hopefuls[line] = best.hmm
        grown = runner.map(partial(settled, trainer), list(hopefuls.values()))
        for line, best in zip(hopefuls, grown, strict=True):
            if best.fitness > heirs[line].fitness + _PROGRESS:
                heirs[line] = best
        return Generation(tuple(heirs), (*state.history, max(each.fitness for each in heirs)))

    def members(self, state: Generation) -> list[BlockHmm]:
        ranked = sorted(state.population, key=lambda member: -member.fitness)
        return distinct(ranked, self.trainer.background)


def distinct(models: Iterable[Trained], background: Background) -> list[BlockHmm]:
    """The first of each shape."""
    shapes: dict[object, BlockHmm] = {}
    for model in models:
        named = with_roles(model.hmm, "", background)
        blocks = frozenset((block.name, block.kind, block.length) for block in named.blocks)
        edges = frozenset((e.source, e.target) for e in named.edges if e.probability > _SLIGHT)
        shapes.setdefault((blocks, edges), model.hmm)
    return list(shapes.values())


def settled(trainer: Trainer, hmm: BlockHmm) -> Trained:
    """Trained to the end, and without dead edges unless that loses a motif or fitness."""
    trained = trainer.train(hmm, FULL_ROUNDS)
    pruned = trained.without_edges(DEAD)
    if len(pruned.edges) == len(hmm.edges) or motifs_of(pruned) != motifs_of(hmm):
        return trained
    lean = trainer.train(pruned, 3)
    return lean if lean.fitness + _PROGRESS >= trained.fitness else trained
