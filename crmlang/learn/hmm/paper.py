"""The genetic algorithm of Won, Sandelin, Marstrand and Krogh (2008).

A model has a fixed number of slots, `b0`, `b1` and so on. An empty slot is a zero block.
"""

import math
from concurrent.futures import Executor
from functools import partial
from random import Random
from statistics import pstdev

from attrs import evolve

from crmlang.learn.hmm.checkpoint import Generation
from crmlang.learn.hmm.drafts import Draft, loop, own_emission, site
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.hmm.trainer import Trained, Trainer
from crmlang.model.hmm import Block, BlockHmm, jump_lengths
from crmlang.syntax.nodes import START
from crmlang.workers import Workers

_KINDS = ("linear", "loop", "jump", "zero", "pssm")
_FIRST_STATES, _MOST_STATES = 5, 30
_FRESH = 0.3  # the weight of a new block's incoming edges, against an equal share
_ZERO = 0.05  # uses, under which training has driven an edge to zero
_MEMBER_SPACING = 0.1  # of the run: with three members, generations 80, 90 and 100 of 100


class Paper:
    def __init__(self, trainer: Trainer, settings: Settings) -> None:
        self._trainer, self.settings = trainer, settings
        self._slots = [f"b{index}" for index in range(settings.blocks)]
        step = max(round(settings.generations * _MEMBER_SPACING), 1)
        self._sampled = {settings.generations - step * k for k in range(1, settings.members)}

    def first(self, runner: Workers | Executor) -> Generation:
        random = Random(f"{self.settings.seed} start")
        drafts = [Draft() for _ in range(self.settings.population)]
        for draft in drafts:
            for slot in self._slots:
                self._put(draft, slot, self._random_block(slot, random))
            for onward in draft.after.values():
                onward.update((name, random.uniform(0.5, 1.5)) for name in draft.blocks)
        return self._trained(drafts, (), Generation((), ()), runner)

    def is_done(self, _state: Generation) -> bool:
        return False

    def following(self, state: Generation, runner: Workers | Executor) -> Generation:
        settings, random = self.settings, Random(f"{self.settings.seed} {state.number}")
        viable = [each for each in state.population if math.isfinite(each.fitness)] or [state.best]
        spread = pstdev(each.fitness for each in viable) if len(viable) > 1 else 0
        gaps = ((each.fitness - state.best.fitness) / spread if spread else 0 for each in viable)
        weights = [math.exp(settings.selection * gap) for gap in gaps]
        parents = [each.without_edges(_ZERO, keep_ends=False) for each in viable]
        drafts: list[Draft] = []
        while len(drafts) < settings.population - 1:
            one, other = (Draft(hmm) for hmm in random.choices(parents, weights, k=2))
            if random.random() < settings.crossover:
                for slot in random.sample(self._slots, random.randint(1, 2)):
                    first, second = one.blocks.get(slot), other.blocks.get(slot)
                    self._put(one, slot, second)
                    self._put(other, slot, first)
            drafts += one, other
        for draft in drafts:
            if random.random() < settings.mutation:
                self._mutate(draft, random)
        return self._trained(drafts[: settings.population - 1], (state.best,), state, runner)

    def members(self, state: Generation) -> list[BlockHmm]:
        return list(dict.fromkeys(each.hmm for each in (*state.champions, state.best)))

    def _trained(
        self,
        drafts: list[Draft],
        kept: tuple[Trained, ...],
        last: Generation,
        runner: Workers | Executor,
    ) -> Generation:
        train = partial(self._trainer.train, rounds=self.settings.rounds)
        population = (*kept, *runner.map(train, [draft.finished() for draft in drafts]))
        champions = last.champions + kept * (last.number in self._sampled)
        return Generation(
            population, (*last.history, max(m.fitness for m in population)), champions
        )

    def _put(self, draft: Draft, slot: str, block: Block | None) -> None:
        """A block that takes a slot over also takes its edges, softened if its kind is new."""
        old = draft.blocks.get(slot)
        if block is None:
            draft.blocks.pop(slot, None)
            draft.after.pop(slot, None)
            for onward in draft.after.values():
                onward.pop(slot, None)
            return
        draft.blocks[slot] = block
        if old is None or (old.kind, old.motif) != (block.kind, block.motif):
            draft.after.setdefault(slot, {})
            for name in (START, *draft.blocks):
                draft.link(name, slot, _FRESH / len(draft.blocks))
            for name in draft.blocks:
                draft.link(slot, name, 1 / len(draft.blocks))

    def _random_block(self, slot: str, random: Random) -> Block | None:
        kind = random.choice(_KINDS)
        if kind in ("zero", "pssm"):
            return site(slot, random.choice(self._trainer.motifs)) if kind == "pssm" else None
        emission = own_emission(self._trainer.background, 0, slot, random.lognormvariate(0, 0.3))
        length = random.randint(1 + (kind == "jump"), _FIRST_STATES)
        block = loop(slot, length * random.uniform(2, 20), emission, length)
        return _shaped(evolve(block, kind=kind), length, random.randint(1, max(length - 1, 1)))  # type: ignore[arg-type]

    def _mutate(self, draft: Draft, random: Random) -> None:
        """A block's kind; or one state or, in a jump, one transition more or less."""
        slot, change = random.choice(self._slots), random.choice((-1, 1))
        block = draft.blocks.get(slot)
        if block is None or block.motif or random.random() < 0.5:
            self._put(draft, slot, self._random_block(slot, random))
        elif block.kind == "jump" and random.random() < 0.5:
            draft.blocks[slot] = _shaped(block, block.length, block.last + change)
        else:
            draft.blocks[slot] = _shaped(block, block.length + change, block.last)


def _shaped(block: Block, length: int, last: int) -> Block:
    length = min(max(length, 1 + (block.kind == "jump")), _MOST_STATES)
    if block.kind == "loop":
        return evolve(block, length=length)
    if block.kind == "linear":
        return evolve(block, length=length, numbers=(), fixed=())
    last = min(max(last, 1), length - 1)
    ways = len(jump_lengths(length, last))
    return evolve(
        block, length=length, last=last, numbers=(1 / ways,) * ways, fixed=(False,) * ways
    )


def without_sites(hmm: BlockHmm) -> BlockHmm:
    """The start of a negative model: the background blocks, all leading to each other."""
    draft = Draft(hmm)
    for name in draft.sites:
        draft.remove(name)
    for source in draft.after:
        for target in draft.blocks:
            draft.link(source, target, 0.1 / len(draft.blocks))
    return draft.finished()
