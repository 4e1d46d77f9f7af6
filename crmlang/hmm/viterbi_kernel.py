"""Follows the best path back through a forward pass in which every sum was a maximum."""

import math

from crmlang.hmm.forward_kernel import at, columns, forward
from crmlang.hmm.lane_kernel import bits, cell, lanes_of, number, store
from crmlang.hmm.layout import TILE, Job
from crmlang.native.jit import jit


@jit
def trace(job: Job) -> int:
    """Like `sweep`, in one stage. A backward border holds only the entry on the best path."""
    windows, lanes, entries = job.windows, lanes_of(job.scratch.carried), len(job.wiring.home)
    sites = 0
    for window in range(len(windows.start)):
        group, lane, entry = window // lanes, window % lanes, -1
        if lane == 0:
            forward(job, group)
        if job.request.backward and job.scratch.best[lane] >= 0:
            entry = job.scratch.best[lane]
            for step in range(at(windows.length, window) - 1, -1, -1):
                entry, pssm = _step_back(job, lane, step, entry)
                if pssm >= 0:
                    if sites < len(job.findings.window):
                        _list_site(job, sites, window, step, pssm)
                    sites += 1
        cut, border = at(windows.opening, window), job.borders.found_backward
        for other in range(entries if cut else 0):
            store(border, cut * entries + other, number(border, 1.0 if other == entry else 0.0))
    return sites


@jit
def _value(job: Job, lane: int, step: int, column: int) -> float:
    row = step * columns(job.wiring)[3] + column
    return float(bits(cell(job.scratch.lattice, row * lanes_of(job.scratch.lattice) + lane)))


@jit
def _step_back(job: Job, lane: int, step: int, entry: int) -> tuple[int, int]:
    """The entry before this step, and the PSSM block whose word begins here, or -1."""
    wiring, weights = job.wiring, job.weights
    entering, emitted, emissions, _, ring = columns(wiring)
    block, plains = at(wiring.block, entry), len(wiring.emitter)
    if block >= plains:
        pssm = block - plains
        age = at(wiring.age, entry) if entry >= ring else at(wiring.width, pssm)
        if age == 1:
            return _best_source(job, lane, step, block), pssm
        return at(wiring.first_word, pssm) + age - 2, -1
    first = at(wiring.first_state, block)
    state = at(wiring.first_state, block + 1) - 1 if entry == block else entry - entering
    if entry != block and state > first:
        stayed = _value(job, lane, step, emitted + state) + bits(cell(weights.stay, state))
        moved = _value(job, lane, step, emitted + state - 1) + bits(cell(weights.onward, state - 1))
        skipped = _value(job, lane, step, emitted + first) + bits(cell(weights.skip, state))
        state = state if stayed > max(moved, skipped) else state - 1 if moved > skipped else first
    emission = _value(job, lane, step, emissions + at(wiring.emitter, block))
    entered = _value(job, lane, step, entering + block) + emission
    if state == first and entered >= _value(job, lane, step, emitted + first):
        return _best_source(job, lane, step, block), -1
    return entering + state, -1


@jit
def _best_source(job: Job, lane: int, step: int, block: int) -> int:
    best, chosen = -math.inf, 0
    tile, place = block // TILE, block % TILE
    for edge in range(at(job.wiring.first_in, tile), at(job.wiring.first_in, tile + 1)):
        source = at(job.wiring.source, edge)
        value = _value(job, lane, step, source) + bits(
            cell(job.weights.inward, TILE * edge + place)
        )
        if value > best:
            best, chosen = value, source
    return chosen


@jit
def _list_site(job: Job, site: int, window: int, step: int, pssm: int) -> None:
    tracks, found, lanes = job.tracks, job.findings, lanes_of(job.scratch.lattice)
    place = at(tracks.first_step, window // lanes) + step
    word = (place * tracks.motifs + at(job.wiring.motif, pssm)) * 2 * lanes + window % lanes
    plus = bits(cell(tracks.words, word) * cell(job.weights.strand, 2 * pssm))
    minus = bits(cell(tracks.words, word + lanes) * cell(job.weights.strand, 2 * pssm + 1))
    found.window[site], found.offset[site], found.block[site] = window, step, pssm
    found.posterior[2 * site], found.posterior[2 * site + 1] = plus >= minus, plus < minus
