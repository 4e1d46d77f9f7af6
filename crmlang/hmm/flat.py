"""A block HMM spelled out state by state, for other programs and for sampling."""

from collections.abc import Iterator

from attrs import frozen

from crmlang.model.background import Background, Shares
from crmlang.model.hmm import Block, BlockHmm
from crmlang.syntax.nodes import END, START

Transition = tuple[str, str, float]


@frozen
class State:
    """A state without `chain` is silent."""

    name: str
    block: str
    chain: Background | None = None
    strand: str = ""  # in a word


@frozen
class FlatHmm:
    """`start` is the first state, and `end` the last. In an open-ended model, the ways to `end`
    come on top of the others, each with the probability of leaving its block."""

    states: tuple[State, ...]
    transitions: tuple[Transition, ...]

    @classmethod
    def of(cls, hmm: BlockHmm, composition: Shares) -> "FlatHmm":
        states, transitions = [State(START, START)], list[Transition]()
        entry, exits = {END: END}, {START: (START, 1.0)}
        for block in hmm.blocks:
            own = list(_states(block, composition))
            names = [state.name for state in own]
            states += own
            transitions += _word(block, names) if block.motif else _background(block, names)
            entry[block.name], exits[block.name] = names[0], (names[-1], 1 - block.stays[-1])
        edges = [(edge.source, edge.target, edge.probability) for edge in hmm.edges]
        edges += [(block.name, END, 1.0) for block in hmm.blocks if hmm.open_ended]
        transitions += [(exits[a][0], entry[b], exits[a][1] * p) for a, b, p in edges]
        summed: dict[tuple[str, str], float] = {}
        for source, target, share in transitions:  # a loop of one state may also follow itself
            summed[source, target] = summed.get((source, target), 0.0) + share
        kept = tuple((*pair, share) for pair, share in summed.items() if share)
        return cls((*states, State(END, END)), kept)


def _states(block: Block, composition: Shares) -> Iterator[State]:
    name = block.name
    if block.emission:
        for index in range(1, block.length + 1):
            yield State(f"{name}:{index}", name, block.emission.chain)
    elif block.motif:
        columns = block.motif.profile.probabilities(composition)
        yield State(f"{name}:in", name)
        for strand, word in ("+", columns), ("-", [column[::-1] for column in columns[::-1]]):
            for index, column in enumerate(word, 1):
                yield State(f"{name}:{strand}{index}", name, Background(column), strand)
        yield State(f"{name}:out", name)


def _background(block: Block, names: list[str]) -> Iterator[Transition]:
    for index, (name, stay) in enumerate(zip(names, block.stays, strict=True)):
        yield name, name, stay
        if block.kind == "jump" and index == 0:
            yield from ((name, names[1 - visited], share) for visited, share in block.ways)
        elif index + 1 < len(names):
            yield name, names[index + 1], 1 - stay


def _word(block: Block, names: list[str]) -> Iterator[Transition]:
    (forward,), width = block.numbers, block.length
    for share, word in (forward, names[1 : width + 1]), (1 - forward, names[width + 1 : -1]):
        yield names[0], word[0], share
        yield from (
            (name, after, 1.0) for name, after in zip(word, [*word[1:], names[-1]], strict=True)
        )
