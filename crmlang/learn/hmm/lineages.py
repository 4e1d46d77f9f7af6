"""The default search: a few lineages, each replaced by a child only if that is clearly fitter."""

from itertools import cycle, islice
from random import Random

from crmlang.learn.hmm.checkpoint import Generation
from crmlang.learn.hmm.drafts import motifs_of
from crmlang.learn.hmm.mutations import Mutator
from crmlang.learn.hmm.pairs import spaced_pairs
from crmlang.learn.hmm.seeds import grammars
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.hmm.trainer import Trained, Trainer
from crmlang.model.hmm import BlockHmm
from crmlang.workers import Workers

FULL_ROUNDS = 30
DEAD = 0.5  # uses, under which an edge is pruned
# Real DNA is not drawn from any of these models, so a seed this few nats behind may be as right.
_PLAUSIBLE = 30.0
_PROGRESS = 1.0  # nats, under which a generation counts as no gain


class Lineages:
    def __init__(self, trainer: Trainer, settings: Settings, workers: Workers) -> None:
        self._trainer, self._settings, self._workers = trainer, settings, workers

    def first(self) -> Generation:
        seeds = list(self._workers.map(self._settled, grammars(self._trainer)))
        seeds.sort(key=lambda seed: -seed.fitness)
        plausible = [seed for seed in seeds if seed.fitness >= seeds[0].fitness - _PLAUSIBLE]
        founders = tuple(islice(cycle(plausible), self._settings.members))
        return Generation(founders, (seeds[0].fitness,))

    def is_done(self, state: Generation) -> bool:
        patience = self._settings.patience
        earlier = state.history[-patience - 1] if 0 < patience <= state.number else -float("inf")
        return state.history[-1] < earlier + _PROGRESS

    def following(self, state: Generation) -> Generation:
        trainer, settings, parents = self._trainer, self._settings, state.population
        brood = -(-settings.population // len(parents))
        pairs = list(self._workers.map(lambda parent: spaced_pairs(trainer, parent.hmm), parents))

        def child(index: int) -> Trained:
            random, line = Random(f"{settings.seed} {state.number} {index}"), index // brood
            hmm = Mutator(trainer, parents[line], pairs[line], random).child(settings.blocks)
            return trainer.train(hmm, settings.rounds)

        children = list(self._workers.map(child, range(brood * len(parents))))

        def heir(line: int) -> Trained:
            parent, own = parents[line], children[line * brood : (line + 1) * brood]
            best = max(own, key=lambda each: each.fitness)
            # A new block needs more rounds than a child gets, so a near miss is trained on too.
            if best.fitness > parent.fitness - 4 * settings.penalty:
                best = self._settled(best.hmm)
            return best if best.fitness > parent.fitness + _PROGRESS else parent

        heirs = tuple(self._workers.map(heir, range(len(parents))))
        return Generation(heirs, (*state.history, max(each.fitness for each in heirs)))

    def members(self, state: Generation) -> list[BlockHmm]:
        ranked = sorted(state.population, key=lambda member: -member.fitness)
        return list(dict.fromkeys(member.hmm for member in ranked))

    def _settled(self, hmm: BlockHmm) -> Trained:
        trained = self._trainer.train(hmm, FULL_ROUNDS)
        pruned = trained.without_edges(DEAD)
        if len(pruned.edges) == len(hmm.edges) or motifs_of(pruned) != motifs_of(hmm):
            return trained
        return max(
            self._trainer.train(pruned, 3),
            trained,
            key=lambda each: each.fitness + (each is not trained),
        )
