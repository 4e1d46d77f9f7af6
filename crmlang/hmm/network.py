"""A block HMM as arrays: a shape, and one vector that holds all its probabilities."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats, Ints, ranges, running_starts
from crmlang.hmm import numbers
from crmlang.hmm.layout import BEST, DOUBLE, TILE, Counts, Weights, Wiring
from crmlang.model.background import Background, contexts
from crmlang.model.hmm import Block, BlockHmm, Emission
from crmlang.model.motif import Motif
from crmlang.syntax.nodes import END, START

_NEVER, _ALWAYS, _NEUTRAL = range(3)  # constants that open the vector: 0, 1 and 1/4


class Network:
    """`initial` holds the model's probabilities. Those with the same `family` add up to 1.

    `motifs` and `order` are those of the tracks that it will run on.
    """

    def __init__(self, hmm: BlockHmm, motifs: Sequence[Motif], order: int) -> None:
        self.hmm, self.order = hmm, order
        self.blocks = sorted(hmm.blocks, key=lambda block: block.kind == "pssm")
        self._values, self._family, self._fixed = [0.0, 1.0, 0.25], [0, 1, 2], [True] * 3
        index = {block.name: place for place, block in enumerate(self.blocks)}
        index |= {START: len(index), END: -1}
        self.sources = np.array([index[edge.source] for edge in hmm.edges])
        self.targets = np.array([index[edge.target] for edge in hmm.edges])
        self.edges = 3 + np.arange(len(hmm.edges))
        self._values += [edge.probability for edge in hmm.edges]
        self._family += (3 + self.sources).tolist()
        self._fixed += [edge.fixed for edge in hmm.edges]
        self._families = 3 + len(index)

        self._own = {block.name: self._add_block(block) for block in self.blocks}
        emissions = {b.emission.owner: b.emission for b in self.blocks if b.emission}
        self.emissions = sorted(emissions.values(), key=lambda emission: emission.chain.order > 0)
        self.first_cell = [self._add_emission(emission) for emission in self.emissions]
        self.initial, self.family = np.array(self._values), np.array(self._family)
        self.fixed = np.array(self._fixed)
        self._index_states()
        self.wiring = self._wire([motif.name for motif in motifs])

    def _add(self, values: Sequence[float], fixed: Sequence[bool]) -> int:
        self._values += values
        self._fixed += fixed
        self._family += [self._families] * len(values)
        self._families += 1
        return len(self._values) - len(values)

    def _add_block(self, block: Block) -> list[int]:
        """Where the block's `numbers` lie. A stay or a strand is followed by its complement."""
        if block.kind == "jump":
            first = self._add(block.numbers, block.fixed)
            return list(range(first, len(self._values)))
        pairs = zip(block.numbers, block.fixed, strict=True)
        return [self._add((value, 1 - value), (fixed, fixed)) for value, fixed in pairs]

    def _add_emission(self, emission: Emission) -> int:
        first = len(self._values)
        for context, row in emission.chain.conditionals().items():
            self._add(row, (all(emission.fixed),) * 4 if context else emission.fixed)
        return first

    def _index_states(self) -> None:
        stay: list[int] = []
        onward: list[int] = []
        skip: list[int] = []
        for block in (block for block in self.blocks if block.emission):
            own, length = self._own[block.name], block.length
            stays = own * (length // len(own)) if block.kind == "loop" else [_NEVER] * length
            onwards, skips = [at + 1 for at in stays], [_NEVER] * length  # _ALWAYS follows _NEVER
            if block.kind == "jump":
                onwards[0] = _NEVER
                for (visited, _), at in zip(block.ways, own, strict=True):
                    skips[length - visited + 1] = at
            stay, onward, skip = stay + stays, onward + onwards, skip + skips
        self._stay, self._onward, self._skip = (np.array(x, int) for x in (stay, onward, skip))
        forward = [self._own[block.name][0] for block in self.blocks if block.motif]
        self._strand = np.array([at + minus for at in forward for minus in (0, 1)], int)

    def _wire(self, motifs: list[str]) -> Wiring:
        count, owners = len(self.blocks), [emission.owner for emission in self.emissions]
        plain = [block for block in self.blocks if block.emission]
        lengths = np.array([block.length for block in plain], int)
        widths = np.array([block.length for block in self.blocks if block.motif], int)
        inner = np.flatnonzero((self.targets >= 0) & (self.initial[self.edges] > 0))
        sources, targets, edges = self.sources[inner], self.targets[inner], self.edges[inner]
        first_in, source, self._inward = _tiled(targets, sources, edges, count)
        first_out, target, self._outward = _tiled(sources, targets, edges, count + 1)
        self._state_block = np.repeat(np.arange(len(plain)), lengths)
        word_pssm = np.repeat(np.arange(len(widths)), widths - 1)
        ring = count + 1 + len(self._state_block)
        return Wiring(
            first_state=running_starts(lengths),
            emitter=np.array([owners.index(b.emission.owner) for b in plain if b.emission], int),
            loops=np.array([block.kind == "loop" for block in plain], int),
            motif=np.array([motifs.index(b.motif.name) for b in self.blocks if b.motif], int),
            width=widths,
            first_word=ring + running_starts(widths - 1),
            blocks=count,
            first_in=first_in,
            source=source,
            first_out=first_out,
            target=target,
            block=np.concatenate((np.arange(count + 1), self._state_block, len(plain) + word_pssm)),
            home=np.concatenate((np.arange(ring), ring + word_pssm)),
            age=np.concatenate((np.zeros(ring, int), ranges(np.ones_like(widths), widths - 1))),
            ring=1 << int(widths.max(initial=1) - 1).bit_length(),
            emitters=len(owners),
        )

    @property
    def step_rows(self) -> int:
        """The rows that one base takes in the lattice."""
        entering = TILE * (len(self.wiring.first_in) - 1)
        return len(self.blocks) + 1 + entering + len(self._stay) + len(self.emissions)

    @cached_property
    def _cells(self) -> tuple[Ints, Ints]:
        """Where the emissions of order 0 lie by letter, and the others by symbol."""
        tables: tuple[list[Ints], list[Ints]] = [], []
        for emission, first in zip(self.emissions, self.first_cell, strict=True):
            order = emission.chain.order
            cells = numbers.symbol_cells(self.order if order else 0, order)
            tables[order > 0].append(np.where(cells < 0, _NEUTRAL, first + cells))
        return np.array(tables[0], int).reshape(-1, 5), np.array(tables[1], int).ravel()

    def weights(self, values: Floats, arithmetic: numbers.Arithmetic) -> Weights:
        if arithmetic == BEST:
            values = self._with_repeats_joined(values)
        steps, ratios = numbers.held(values, arithmetic), numbers.held(4 * values, arithmetic)
        plain, chains = self._cells
        return Weights(
            inward=steps[self._inward],
            outward=steps[self._outward],
            stay=steps[self._stay],
            onward=steps[self._onward],
            skip=steps[self._skip],
            strand=steps[self._strand],
            plain=ratios[plain.ravel()],
            chains=ratios[chains],
            bounds=numbers.safe_range(arithmetic),
        )

    def _with_repeats_joined(self, values: Floats) -> Floats:
        """Staying in a loop of one state, and leaving it for itself, are one path of states."""
        joined = values.copy()
        for edge in np.flatnonzero(self.sources == self.targets):
            block = self.blocks[self.sources[edge]]
            if block.kind == "loop" and block.length == 1:
                (stay,) = self._own[block.name]
                joined[stay] += values[stay + 1] * values[self.edges[edge]]
        return joined

    def ends(self, values: Floats) -> tuple[Floats, Floats]:
        """The carried entries as a record opens, and the weight of each as it closes."""
        opening, closing = np.zeros((2, len(self.wiring.home)))
        opening[len(self.blocks)] = 1
        closing[: len(self.blocks)] = self.hmm.open_ended
        closing[self.sources[self.targets < 0]] = values[self.edges[self.targets < 0]]
        return opening, closing

    def empty_counts(self, arithmetic: numbers.Arithmetic) -> Counts:
        plain, chains = self._cells
        sizes = len(self._outward), len(self._stay), len(self._strand), 4 * len(plain)
        sums = (numbers.zero_rows(size, arithmetic) for size in sizes)
        return Counts(*sums, np.zeros(len(chains)), np.zeros(len(self.blocks) + 1))  # type: ignore[call-arg]

    def uses(self, counts: Counts, values: Floats) -> Floats:
        """How often each probability is expected to have been used."""
        (plain, chains), taken, ending = self._cells, self._outward, self.targets < 0
        edges = numbers.row_sums(counts.edges, values[taken])
        branch = np.maximum(self._stay, self._skip)
        entered = np.bincount(self.wiring.target.repeat(TILE), edges, len(self.blocks))
        parts = (
            (taken, edges),
            (self.edges[ending], counts.stops[self.sources[ending]]),
            (branch, numbers.row_sums(counts.branches, values[branch])),
            (self._onward, entered[self._state_block]),  # each state of a loop is left once
            (self._strand, numbers.row_sums(counts.strands)),
            (plain[:, :4].ravel(), numbers.row_sums(counts.plain)),
            (chains, counts.chains),
        )
        places, amounts = map(np.concatenate, zip(*parts, strict=True))
        return np.bincount(places, amounts, len(values)).astype(DOUBLE)

    def with_values(self, values: Floats) -> BlockHmm:
        """The model with these probabilities."""
        cells = values.tolist()
        emissions = {
            emission.owner: evolve(emission, chain=_chain(emission.chain, cells, first))
            for emission, first in zip(self.emissions, self.first_cell, strict=True)
        }
        blocks = tuple(
            evolve(
                block,
                numbers=tuple(cells[at] for at in self._own[block.name]),
                emission=block.emission and emissions[block.emission.owner],
            )
            for block in self.hmm.blocks
        )
        edges = zip(self.hmm.edges, cells[3:], strict=False)
        return BlockHmm(self.hmm.name, blocks, tuple(e.with_probability(p) for e, p in edges))


def _tiled(own: Ints, other: Ints, edges: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """Groups edges by the tile of their own end: each tile's first entry, each entry's other end,
    and its edge with each block of the tile."""
    pairs, entry = np.unique(own // TILE * (count + 1) + other, return_inverse=True)
    tile, ends = np.divmod(pairs, count + 1)
    table = np.full((len(pairs), TILE), _NEVER)
    table[entry, own % TILE] = edges
    return running_starts(np.bincount(tile, minlength=-(-count // TILE))), ends, table.ravel()


def _chain(old: Background, cells: list[float], first: int) -> Background:
    """The rows that `old` has, from the vector, which also holds those that it leaves out."""
    every = [context for length in range(old.order + 1) for context in contexts(length)]
    rows = {c: tuple(cells[first + 4 * row : first + 4 * row + 4]) for row, c in enumerate(every)}
    return Background(rows[""], tuple((context, rows[context]) for context, _ in old.chain))
