"""Draws records from a block HMM."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crmlang.arrays import Bytes, Flags, Ints, running_starts
from crmlang.diagnostics import CrmError, error
from crmlang.hmm.flat import FlatHmm, State
from crmlang.hmm.layout import Arcs
from crmlang.io.sequences import OTHER
from crmlang.io.table import Labels
from crmlang.model.background import UNIFORM, Shares
from crmlang.model.hmm import BlockHmm
from crmlang.native import Kernel
from crmlang.syntax.nodes import END

MOST_BASES = 500_000_000
# Further from a record's end than this many cells cover, the exact distance no longer steers.
_CHANCE_CELLS = 1 << 24
_STEPS = 1 << 16
_PATIENCE = 64  # walks of so many steps, after which a sample far from done is sized up

_fill_chances = Kernel("crmlang.hmm.walk_kernels", "fill_chances", vectorise=False)
_walk = Kernel("crmlang.hmm.walk_kernels", "walk", vectorise=False)


class Drawn(NamedTuple):
    """Records, each followed by the code `OTHER`, and their sites in order of start."""

    codes: Bytes
    start: Ints
    end: Ints
    minus: Flags
    motif: Labels


def draw(
    hmm: BlockHmm, composition: Shares, count: int, length: int | None, random: np.random.Generator
) -> Drawn:
    """With `length`, from the model's records of exactly that length."""
    check_size(count * ((length or 0) + 1))
    flat = FlatHmm.of(hmm, composition)
    states = [flat.states[0], *(state for state in flat.states if state.chain)]
    arcs = _arcs(flat, states)
    chances = np.ones((min(length or 1, _CHANCE_CELLS // len(states)), len(states) + 1))
    if length:
        _fill_chances(arcs, chances)
    opens_word = np.array([state.name.endswith((":+1", ":-1")) for state in states])
    cursor, parts, found, size, wanted = np.zeros(3, int), [], [], 0, count
    while count:
        codes, path = np.empty(_STEPS, np.uint8), np.empty(_STEPS, int)
        if _walk(arcs, chances, length or 0, random.random((_STEPS, 2)), cursor, codes, path):
            raise _stuck(hmm, length)
        ends = np.flatnonzero(codes == OTHER)[:count]
        count -= len(ends)
        parts.append(codes if count else codes[: ends[-1] + 1])
        at = np.flatnonzero(opens_word[path[: len(parts[-1])]])
        found.append(np.stack((size + at, path[at])))
        size += len(parts[-1])
        check_size(size)
        if len(parts) == _PATIENCE and not length and count > 0.9 * wanted:
            check_size(size + count * _mean_length(arcs))
    start, opened = np.concatenate(found, axis=1)
    motif_of = {block.name: block.motif for block in hmm.blocks if block.motif}
    motifs = [motif_of[states[state].block] for state in opened]
    end = start + np.array([motif.width for motif in motifs], int)
    minus = np.array([state.strand == "-" for state in states])[opened]
    return Drawn(
        np.concatenate(parts), start, end, minus, Labels.each([str(motif.name) for motif in motifs])
    )


def _mean_length(arcs: Arcs) -> float:
    from scipy.sparse import csr_array, identity
    from scipy.sparse.linalg import spsolve

    states = len(arcs.order)
    moves = csr_array((arcs.share, arcs.target, arcs.first), (states, states + 1))[:, :states]
    # The leak keeps it finite for a path that never ends.
    return float(spsolve(identity(states, format="csr") - (1 - 1e-12) * moves, np.ones(states))[0])


def check_size(bases: float) -> None:
    if bases > MOST_BASES:
        hint = "ask for fewer or shorter records"
        raise error("too-large", f"a sample may have at most {MOST_BASES:,} bases", hint=hint)


def _stuck(hmm: BlockHmm, length: int | None) -> CrmError:
    if length:
        message = f"'{hmm.name}' can produce no record of {length:,} bases"
        return error("impossible", message, hint="set another with --length")
    return error("impossible", f"a path through '{hmm.name}' came to a dead end")


def _arcs(flat: FlatHmm, states: list[State]) -> Arcs:
    index = {state.name: place for place, state in enumerate(states)} | {END: len(states)}
    after = defaultdict(list)
    for source, target, share in flat.transitions:
        after[source].append((target, share))

    def onward(source: str) -> Iterator[tuple[int, float]]:
        for target, share in after[source]:
            if target in index:
                yield index[target], share
            else:
                yield from ((last, share * rest) for last, rest in onward(target))

    leaving = [list(onward(state.name)) for state in states]
    target, share = np.array([arc for arcs in leaving for arc in arcs]).reshape(-1, 2).T.copy()
    chains = [state.chain or UNIFORM for state in states]
    tables = {chain: np.cumsum(chain.rows, axis=1) for chain in dict.fromkeys(chains)}
    firsts = dict(zip(tables, running_starts(np.array([*map(len, tables.values())])), strict=False))
    return Arcs(
        first=running_starts(np.array([len(arcs) for arcs in leaving])),
        target=target.astype(int),
        share=share,
        order=np.array([chain.order for chain in chains]),
        first_row=np.array([firsts[chain] for chain in chains]),
        running=np.concatenate(list(tables.values())),
    )
