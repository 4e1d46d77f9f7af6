"""Puts a block HMM's numbers into lines, short enough to read."""

from collections.abc import Sequence

from attrs import evolve

from crmlang.model.background import Background
from crmlang.model.hmm import Block, BlockHmm, Emission
from crmlang.syntax import nodes

DIGITS = 4


def short(probability: float, digits: int = DIGITS) -> float:
    """Near 1, what counts is the digits of the rest."""
    if probability <= 0.9:
        return float(f"{probability:.{digits}g}")
    return round(1 - float(f"{1 - probability:.{digits - 1}g}"), 15)


def with_numbers(written: nodes.Hmm, hmm: BlockHmm, digits: int = DIGITS) -> nodes.Hmm:
    """The written lines and their comments, with every number that is not fixed from `hmm`."""
    blocks, edges = {block.name: block for block in hmm.blocks}, iter(hmm.edges)
    sources = [edge.source for edge in hmm.edges]

    def rewritten(line: nodes.Block | nodes.Edge) -> nodes.Block | nodes.Edge:
        if isinstance(line, nodes.Block):
            return _block(line, blocks[line.name], digits) if line.name in blocks else line
        probability = next(edges).probability
        if line.fixed or (line.probability is None and sources.count(line.source) == 1):
            return line
        return evolve(line, probability=short(probability, digits))

    return evolve(written, lines=tuple(map(rewritten, written.lines)))


def to_lines(hmm: BlockHmm, background: Background, digits: int = DIGITS) -> nodes.Hmm:
    """An `hmm` that says all that this model holds."""

    def bare(block: Block) -> nodes.Block:
        emit: nodes.Emit | None = None
        if block.emission and block.emission.owner != block.name:
            emit = nodes.EmitLike(block.emission.owner)
        elif block.emission and all(block.emission.fixed) and block.emission.chain == background:
            emit = nodes.EmitBackground()
        length, motif = (0, block.motif.name) if block.motif else (block.length, None)
        return nodes.Block(block.name, block.kind, length, block.last, motif=motif, emit=emit)

    edges = (nodes.Edge(edge.source, edge.target) for edge in hmm.edges)
    return with_numbers(nodes.Hmm(hmm.name, (*map(bare, hmm.blocks), *edges)), hmm, digits)


def _block(line: nodes.Block, block: Block, digits: int) -> nodes.Block:
    numbers = _merged(line.numbers, block.numbers, block.fixed, digits)
    emit = line.emit
    if block.emission and block.emission.owner == line.name and not all(block.emission.fixed):
        emit = _emit(emit if isinstance(emit, nodes.EmitShares) else None, block.emission, digits)
    return evolve(line, numbers=numbers, fixed=block.fixed, emit=emit)


def _emit(old: nodes.EmitShares | None, emission: Emission, digits: int) -> nodes.EmitShares:
    chain = dict(emission.chain.chain)
    lines = old.rows if old and old.rows else [nodes.Row((), context) for context in chain]
    rows = tuple(
        evolve(row, values=tuple(short(share, digits) for share in chain[row.context]))
        for row in lines
    )
    shares = _merged(old.shares if old else (), emission.chain.shares, emission.fixed, digits)
    return nodes.EmitShares(shares, emission.fixed, rows or (old.rows if old else None))


def _merged(
    old: Sequence[float], new: Sequence[float], fixed: Sequence[bool], digits: int
) -> tuple[float, ...]:
    return tuple(old[at] if held else short(new[at], digits) for at, held in enumerate(fixed))
