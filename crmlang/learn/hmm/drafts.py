"""A block HMM while it is being changed."""

from collections.abc import Iterable
from heapq import heappop, heappush

from attrs import evolve

from crmlang.model.background import Background, contexts
from crmlang.model.hmm import Block, BlockHmm, Edge, Emission, jump_lengths
from crmlang.model.motif import Motif
from crmlang.resolve.hmms import reachable
from crmlang.syntax.nodes import END, START

SHARED = "background"  # the owner of the emission that is the spec's background


def shared_emission(background: Background) -> Emission:
    return Emission(background, SHARED, (True,) * 4)


def own_emission(chain: Background, order: int, owner: str, gc: float = 1.0) -> Emission:
    """A chain like this one, of another order, in which C and G are `gc` times as likely."""
    known = chain.conditionals()

    def row(context: str) -> tuple[float, ...]:
        a, c, g, t = known[context[max(len(context) - chain.order, 0) :]]
        total = a + t + gc * (c + g)
        return a / total, gc * c / total, gc * g / total, t / total

    rows = tuple((context, row(context)) for context in contexts(order) if context)
    return Emission(Background(row(""), rows), owner)


def loop(name: str, mean: float, emission: Emission, states: int = 1) -> Block:
    stay = 1 - states / max(mean, 1.25 * states)
    return Block(name, "loop", states, 0, (stay,), (False,), emission)


def spacer(name: str, shortest: int, longest: int, emission: Emission) -> Block:
    """A jump cannot be short of its longest way by a few bases alone, so its odds say that."""
    if shortest == longest:
        return Block(name, "linear", longest, emission=emission)
    odds = [float(length >= shortest) for length in jump_lengths(longest, longest - 1)]
    numbers = tuple(share / sum(odds) for share in odds)
    return Block(name, "jump", longest, longest - 1, numbers, (False,) * len(odds), emission)


def site(name: str, motif: Motif, forward: float = 0.5) -> Block:
    return Block(name, "pssm", motif.width, 0, (forward,), (False,), motif=motif)


def motifs_of(hmm: BlockHmm) -> set[str]:
    return {block.motif.name for block in hmm.blocks if block.motif}


def with_motifs(hmm: BlockHmm, motifs: Iterable[Motif]) -> BlockHmm:
    named = {motif.name: motif for motif in motifs}
    blocks = (evolve(b, motif=named[b.motif.name]) if b.motif else b for b in hmm.blocks)
    return evolve(hmm, blocks=tuple(blocks))


class Draft:
    """`after[source][target]` is an edge's weight. Weights need not add up to 1."""

    def __init__(self, hmm: BlockHmm | None = None) -> None:
        self.blocks = {block.name: block for block in hmm.blocks} if hmm else {}
        self.after: dict[str, dict[str, float]] = {name: {} for name in (START, *self.blocks)}
        for edge in hmm.edges if hmm else ():
            self.after[edge.source][edge.target] = edge.probability

    @property
    def sites(self) -> list[str]:
        return [name for name, block in self.blocks.items() if block.motif]

    @property
    def loops(self) -> list[str]:
        return [name for name, block in self.blocks.items() if block.kind == "loop"]

    def new_name(self) -> str:
        taken = {*self.blocks, *(b.emission.owner for b in self.blocks.values() if b.emission)}
        return next(name for n in range(2 * len(taken) + 1) if (name := f"b{n}") not in taken)

    def add(self, block: Block, after: dict[str, float] | None = None) -> str:
        self.blocks[block.name], self.after[block.name] = block, dict(after or {})
        return block.name

    def before(self, target: str) -> list[str]:
        return [source for source, onward in self.after.items() if target in onward]

    def way_without_sites(self) -> tuple[str, ...]:
        """The likeliest path from start to end through loops alone, which takes a record of any
        length and letters. It is empty if there is none."""
        ways: list[tuple[float, tuple[str, ...]]] = [(-1.0, (START,))]
        closed = self.blocks.keys() - self.loops
        while ways:
            rank, way = heappop(ways)
            if way[-1] == END:
                return way
            if way[-1] not in closed:
                closed.add(way[-1])
                for target, share in self.after[way[-1]].items():
                    if (way[-1], target) != (START, END):
                        heappush(ways, (rank * share, (*way, target)))
        return ()

    def link(self, source: str, target: str, weight: float) -> None:
        self.after[source][target] = self.after[source].get(target, 0) + weight

    def divert(self, source: str, old: str, new: str, share: float = 1.0) -> None:
        weight = self.after[source].pop(old)
        if share < 1:
            self.after[source][old] = weight * (1 - share)
        self.link(source, new, weight * share)

    def remove(self, name: str) -> None:
        """What led to the block now leads to where it led."""
        onward = self.after.pop(name)
        onward.pop(name, None)
        del self.blocks[name]
        for source in self.before(name):
            weight = self.after[source].pop(name) / (sum(onward.values()) or 1)
            for target, share in onward.items():
                if target != source:
                    self.link(source, target, weight * share)

    def finished(self, name: str = "draft") -> BlockHmm:
        """Without blocks that lie on no whole path."""
        pairs = [
            (a, b) for a, onward in self.after.items() for b, share in onward.items() if share > 0
        ]
        kept = reachable(START, pairs)
        if END in kept:
            kept &= reachable(END, [(b, a) for a, b in pairs])
        edges: list[Edge] = []
        for source in (name for name in (START, *self.blocks) if name in kept):
            onward = {
                b: share for b, share in self.after[source].items() if share > 0 and b in kept
            }
            total = sum(onward.values())
            order = (target for target in (*self.blocks, END) if target in onward)
            edges += (Edge(source, target, onward[target] / total) for target in order)
        blocks = tuple(block for block in self.blocks.values() if block.name in kept)
        return BlockHmm(name, blocks, tuple(edges))
