"""Small changes to a grammar. Each leaves the numbers that it does not touch as they were."""

from collections.abc import Callable, Sequence
from random import Random

from attrs import evolve

from crmlang.learn.hmm.drafts import (
    Draft,
    loop,
    motifs_of,
    own_emission,
    shared_emission,
    site,
    spacer,
)
from crmlang.learn.hmm.pairs import Pair
from crmlang.learn.hmm.trainer import Trained, Trainer
from crmlang.model.hmm import BlockHmm
from crmlang.syntax.nodes import END, START

_TRIES = 20
_GAP_STATES = (1, 2, 3, 4, 6)


class Mutator:
    """A change raises IndexError if the model has nothing for it to choose from."""

    def __init__(self, trainer: Trainer, parent: Trained, pairs: Sequence[Pair], random: Random):
        self._trainer, self._parent, self._pairs, self._random = trainer, parent, pairs, random
        self._emission, self._draft = shared_emission(trainer.background), Draft()

    def child(self, most_blocks: int) -> BlockHmm:
        changes: dict[Callable[[], None], float] = {
            self._add_pair: 4,
            self._add_spacer: 1.5,
            self._own_gap: 1.5,
            self._gap_for_pair: 1,
            self._reshape_gap: 1.5,
            self._give_emission: 0.5,
            self._share_gap: 1,
            self._add_edge: 1,
            self._add_motif: 0.5,
            self._drop_block: 1.5,
            self._drop_edges: 1.5,
        }
        room = max(most_blocks, len(self._parent.hmm.blocks))
        for change in self._random.choices(list(changes), list(changes.values()), k=_TRIES):
            self._draft = Draft(self._parent.hmm)
            try:
                change()
            except IndexError:
                continue
            child = self._draft.finished()
            sound = (
                motifs_of(child) == motifs_of(self._parent.hmm) and Draft(child).way_without_sites()
            )
            if sound and len(child.blocks) <= room and child != self._parent.hmm:
                return child
        return self._parent.hmm

    def _blocks_of(self, motif: int) -> list[str]:
        wanted = self._trainer.motifs[motif].name
        return [
            name for name, b in self._draft.blocks.items() if b.motif and b.motif.name == wanted
        ]

    def _pair(self) -> Pair:
        return self._random.choices(self._pairs, [pair.excess**2 for pair in self._pairs])[0]

    def _lead_on(self, source: str, pair: Pair, target: str, weight: float) -> None:
        draft = self._draft
        if pair.longest:
            between = spacer(draft.new_name(), pair.shortest, pair.longest, self._emission)
            target = draft.add(between, {target: 1.0})
        draft.link(source, target, weight)

    def _add_pair(self) -> None:
        """Two sites at one distance become blocks of their own, and so may their mirror image."""
        draft, pair, motifs = self._draft, self._pair(), self._trainer.motifs
        both = pair.mirrored != pair and self._random.random() < 0.7
        forward = {None: 0.5, 0: 0.95, 1: 0.05}
        for each in (pair, pair.mirrored)[: 1 + both]:
            like_first, like_second = (
                self._blocks_of(each.first)[0],
                self._blocks_of(each.second)[0],
            )
            sources = draft.before(like_first)
            second = site(draft.new_name(), motifs[each.second], forward[each.second_strand])
            draft.add(second, draft.after[like_second])
            first = draft.add(
                site(draft.new_name(), motifs[each.first], forward[each.first_strand])
            )
            self._lead_on(first, each, second.name, 1.0)
            for source in sources:
                draft.divert(source, like_first, first, 0.3)

    def _add_spacer(self) -> None:
        pair, choice = self._pair(), self._random.choice
        self._lead_on(
            choice(self._blocks_of(pair.first)), pair, choice(self._blocks_of(pair.second)), 0.5
        )

    def _copy_of(self, gap: str) -> str:
        draft = self._draft
        return draft.add(evolve(draft.blocks[gap], name=draft.new_name()), draft.after[gap])

    def _gap_after_site(self) -> tuple[str, str]:
        draft = self._draft
        sources = (START, *draft.sites)
        return self._random.choice(
            [(s, g) for s in sources for g in draft.loops if g in draft.after[s]]
        )

    def _own_gap(self) -> None:
        """What follows a site no longer depends on what follows others."""
        source, gap = self._gap_after_site()
        self._draft.divert(source, gap, self._copy_of(gap))

    def _gap_for_pair(self) -> None:
        draft, (source, gap) = self._draft, self._gap_after_site()
        onward = draft.after[gap]
        (target,) = self._random.choices(list(onward), list(onward.values()))
        mean = draft.blocks[gap].mean_length * self._random.choice((0.25, 0.5, 2))
        own = draft.add(loop(draft.new_name(), mean, self._emission), {target: 1.0})
        draft.divert(source, gap, own, 0.7 * onward[target])

    def _share_gap(self) -> None:
        draft, gap = self._draft, self._random.choice(self._draft.loops)
        other = self._random.choice([name for name in draft.loops if name != gap])
        for target, weight in draft.after[gap].items():
            draft.link(other, target, weight * (target != other))
        for source in draft.before(gap):
            draft.divert(source, gap, other)
        draft.after[other].pop(other, None)

    def _reshape_gap(self) -> None:
        """More states make a gap's length more certain. A change may go for all gaps at once."""
        draft, states = self._draft, self._random.choice(_GAP_STATES)
        after_sites = [gap for gap in draft.loops if START not in draft.before(gap)]
        for gap in (
            after_sites if self._random.random() < 0.3 else [self._random.choice(draft.loops)]
        ):
            block = draft.blocks[gap]
            draft.blocks[gap] = loop(gap, block.mean_length, self._emission, states)

    def _give_emission(self) -> None:
        """Only to a spacer. Long gaps of their own would model patches of composition, which
        explain the sites away and make a grammar hard to read."""
        draft = self._draft
        plain = (block for block in draft.blocks.values() if block.emission == self._emission)
        block = self._random.choice([block for block in plain if block.kind != "loop"])
        emission = own_emission(self._trainer.background, 0, draft.new_name())
        draft.blocks[block.name] = evolve(block, emission=emission)

    def _add_edge(self) -> None:
        draft, choice = self._draft, self._random.choice
        source = choice([START, *draft.blocks])
        targets = [name for name in (*draft.blocks, END) if name != source]
        draft.link(
            source, choice([name for name in targets if name not in draft.after[source]]), 0.1
        )

    def _add_motif(self) -> None:
        draft, gap = self._draft, self._random.choice(self._draft.loops)
        motif = self._random.choice(self._trainer.motifs)
        draft.link(gap, draft.add(site(draft.new_name(), motif), {gap: 1.0}), 0.2)

    def _drop_block(self) -> None:
        self._draft.remove(self._random.choice(list(self._draft.blocks)))

    def _drop_edges(self) -> None:
        self._draft = Draft(self._parent.without_edges(self._random.choice((1, 2, 4, 8))))
