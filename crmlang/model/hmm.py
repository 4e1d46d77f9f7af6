"""Block HMMs with every number filled in and every distribution adding up to 1."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from crmlang.model.background import Background, contexts, normalised
from crmlang.model.motif import Motif
from crmlang.syntax import nodes

DEFAULT_STAY = 0.9
DEFAULT_FORWARD = 0.5
LEAST_POSTERIOR = 0.01  # of a word that decoding keeps
CHAIN_ORDER = 2  # the longest context of a block's own `emit`


@frozen
class Emission:
    """What a background block emits. Blocks with the same `owner` are trained as one."""

    chain: Background
    owner: str  # the block whose line holds the numbers
    fixed: tuple[bool, ...] = (False,) * 4  # for A, C, G and T; all four hold the whole chain


@frozen
class Block:
    """`numbers` are a loop's stays (one for all states, or one each), the probabilities of a
    jump's ways (longest first), or a PSSM's probability of reading forward."""

    name: str
    kind: nodes.BlockKind
    length: int  # its states in a row, or its motif's width
    last: int = 0
    numbers: tuple[float, ...] = ()
    fixed: tuple[bool, ...] = ()
    emission: Emission | None = None
    motif: Motif | None = None

    @property
    def stays(self) -> tuple[float, ...]:
        """Each state's probability of repeating."""
        if self.kind != "loop":
            return (0.0,) * self.length
        return self.numbers * (self.length // len(self.numbers))

    @property
    def ways(self) -> tuple[tuple[int, float], ...]:
        """Each number of states that a path can visit in the block, with its probability."""
        if self.kind != "jump":
            return ((self.length, 1.0),)
        return tuple(zip(jump_lengths(self.length, self.last), self.numbers, strict=True))

    @property
    def mean_length(self) -> float:
        repeats = sum(stay / (1 - stay) for stay in self.stays)
        return repeats + sum(length * share for length, share in self.ways)


@frozen
class Edge:
    source: str
    target: str
    probability: float
    fixed: bool = False

    def with_probability(self, probability: float) -> "Edge":
        return Edge(self.source, self.target, probability, self.fixed)


@frozen
class BlockHmm:
    """Blocks and edges in the order written. `zero` blocks are left out."""

    name: str
    blocks: tuple[Block, ...]
    edges: tuple[Edge, ...]

    @property
    def open_ended(self) -> bool:
        """Whether a parse may stop on leaving any block."""
        return all(edge.target != nodes.END for edge in self.edges)

    @property
    def order(self) -> int:
        """The longest context of any emission."""
        return max((b.emission.chain.order for b in self.blocks if b.emission), default=0)

    @classmethod
    def of(cls, hmm: nodes.Hmm, motifs: Mapping[str, Motif], background: Background) -> "BlockHmm":
        """`hmm` must have passed its checks."""
        named = {block.name: block for block in hmm.blocks if block.kind != "zero"}
        blocks = tuple(_block(block, named, motifs, background) for block in named.values())
        return cls(hmm.name, blocks, filled_edges(hmm.edges))


def jump_lengths(length: int, last: int) -> tuple[int, ...]:
    """The bases that each way through `jump LENGTH last LAST` emits, longest first."""
    return tuple(dict.fromkeys((length, *range(last + 1, 1, -1))))


def filled_edges(edges: Sequence[nodes.Edge]) -> tuple[Edge, ...]:
    """Edges without a number share what the others leave, and rounding is divided out."""
    written: dict[str, float] = {}
    bare: dict[str, int] = {}
    for edge in edges:
        written[edge.source] = written.get(edge.source, 0.0) + (edge.probability or 0.0)
        bare[edge.source] = bare.get(edge.source, 0) + (edge.probability is None)

    def probability(edge: nodes.Edge) -> float:
        total, sharing = written[edge.source], bare[edge.source]
        if edge.probability is None:
            return max(1 - total, 0.0) / sharing
        return (
            edge.probability / total if total > 1 or (total and not sharing) else edge.probability
        )

    return tuple(Edge(edge.source, edge.target, probability(edge), edge.fixed) for edge in edges)


def _block(
    block: nodes.Block,
    named: Mapping[str, nodes.Block],
    motifs: Mapping[str, Motif],
    background: Background,
) -> Block:
    ways = len(jump_lengths(block.length, block.last))
    defaults = {"loop": (DEFAULT_STAY,), "jump": (1.0,) * ways, "pssm": (DEFAULT_FORWARD,)}
    numbers = block.numbers or defaults.get(block.kind, ())
    numbers = normalised(numbers) if block.kind == "jump" else numbers
    fixed = block.fixed or (False,) * len(numbers)
    if block.motif is not None:
        motif = motifs[block.motif]
        return Block(block.name, block.kind, motif.width, 0, numbers, fixed, motif=motif)
    owner = named[block.emit.block] if isinstance(block.emit, nodes.EmitLike) else block
    emission = _emission(owner, background)
    return Block(block.name, block.kind, block.length, block.last, numbers, fixed, emission)


def _emission(block: nodes.Block, background: Background) -> Emission:
    match block.emit:
        case nodes.EmitShares(shares, fixed, rows):
            chain = sorted((len(row.context), row.context, row.values) for row in rows or ())
            return Emission(Background(shares, tuple(row[1:] for row in chain)), block.name, fixed)
        case nodes.EmitOrder(order):
            known = background.conditionals()
            start = tuple(
                (context, known[context[max(order - background.order, 0) :]])
                for context in contexts(order)
                if context
            )
            return Emission(Background(background.shares, start), block.name)
    held = isinstance(block.emit, nodes.EmitBackground) or background.order > CHAIN_ORDER
    return Emission(background, block.name, (held,) * 4)
