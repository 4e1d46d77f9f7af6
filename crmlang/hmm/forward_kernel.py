"""The forward pass over one group of windows."""

import math
from typing import Any

import numpy as np

from crmlang.hmm.lane_kernel import (
    bits,
    cell,
    fetch,
    has_code,
    if_above,
    inverse,
    lanes_above,
    lanes_of,
    larger,
    load,
    look_up,
    number,
    plain,
    spread,
    store,
    zeros,
)
from crmlang.hmm.layout import LETTERS, PERIOD, TILE, Job, Numbers, Scratch, Tracks, Weights, Wiring
from crmlang.native.jit import jit

_AHEAD = 6  # steps


@jit
def at(array: Numbers, index: int) -> int:
    return array[np.uint64(index)]  # type: ignore[no-any-return]


@jit
def add_to(array: Numbers, row: int, value: Any) -> None:
    store(array, row, load(array, row) + value)


@jit
def row_of(wiring: Wiring, entry: int, step: int) -> int:
    """Where a carried entry lies before this step. Words lie in a ring, by their first step."""
    age = at(wiring.age, entry)
    slot = (step - age) & (wiring.ring - 1) if age else 0
    return at(wiring.home, entry) + slot * len(wiring.motif)


@jit
def columns(wiring: Wiring) -> tuple[int, int, int, int, int]:
    """Where entering, having emitted and the emissions begin in a step of the lattice, its size,
    and where the ring begins among the carried rows."""
    blocks, states = wiring.blocks, at(wiring.first_state, len(wiring.emitter))
    emitted = blocks + 1 + TILE * (len(wiring.first_in) - 1)
    emissions = emitted + states
    return blocks + 1, emitted, emissions, emissions + wiring.emitters, blocks + 1 + states


@jit
def copy_rows(source: Numbers, first: int, target: Numbers, place: int, count: int) -> None:
    for row in range(count):
        store(target, place + row, load(source, first + row))


@jit
def bases_at(array: Numbers, tracks: Tracks, place: int) -> tuple[Any, Any, Any, Any]:
    """A row for each base, which is one in the lanes that hold it."""
    codes = tracks.codes
    a, c = has_code(array, codes, place, 0), has_code(array, codes, place, 1)
    return a, c, has_code(array, codes, place, 2), has_code(array, codes, place, 3)


@jit
def along_edges(
    first: Numbers, other: Numbers, weights: Numbers, values: Numbers, base: int, sums: Numbers
) -> None:
    """For each block, the sum of its edges' weights times the values at their other ends."""
    for tile in range(len(first) - 1):
        a = b = c = d = zeros(values)
        for edge in range(at(first, tile), at(first, tile + 1)):
            value, place = load(values, base + at(other, edge)), TILE * edge
            a += value * spread(weights, place)
            b += value * spread(weights, place + 1)
            c += value * spread(weights, place + 2)
            d += value * spread(weights, place + 3)
        store(sums, TILE * tile, a)
        store(sums, TILE * tile + 1, b)
        store(sums, TILE * tile + 2, c)
        store(sums, TILE * tile + 3, d)


@jit
def forward(job: Job, group: int) -> None:
    """Leaves a checkpoint for each stage, and the lattice of the last."""
    wiring, windows, scratch, stage = job.wiring, job.windows, job.scratch, job.request.stage
    carried, lanes = scratch.carried, lanes_of(scratch.carried)
    first, entries, rows = group * lanes, len(wiring.home), len(carried) // lanes
    lane = min(lanes, len(windows.start) - first) - 1  # the next to end
    for row in range(rows):
        store(carried, row, zeros(carried))
    for used in range(lane + 1):
        border = at(windows.opening, first + used) * entries
        for entry in range(entries):
            value = cell(job.borders.forward, border + entry)
            store(carried, row_of(wiring, entry, 0) * lanes + used, value)
    steps = at(job.tracks.first_step, group + 1) - at(job.tracks.first_step, group)
    step = unsafe = 0
    while True:
        while lane >= 0 and at(windows.length, first + lane) == step:
            _finish(job, first + lane, lane, step, unsafe >> lane & job.request.careful)
            lane -= 1
        if step == steps:
            break
        opening = step // stage * stage
        if step == opening and job.request.backward:
            copy_rows(carried, 0, scratch.checkpoints, step // stage * rows, rows)
        stop = min(opening + stage, at(windows.length, first + lane) if lane >= 0 else steps)
        unsafe |= run_steps(
            job, group, step, stop, job.request.backward and opening + stage >= steps
        )
        step = stop


@jit
def run_steps(job: Job, group: int, first: int, stop: int, keeping: int) -> int:
    """Goes through steps of one stage. Returns a bit for each lane that lost an entry."""
    wiring, weights, scratch = job.wiring, job.weights, job.scratch
    origin, size = at(job.tracks.first_step, group), columns(wiring)[3] if keeping else 0
    base, unsafe = first % job.request.stage * size, 0
    for step in range(first, stop):
        if step % PERIOD == 0:
            unsafe |= _rescale(wiring, weights, scratch, step)
        _emit(wiring, weights, job.tracks, scratch.lattice, origin + step, base)
        _advance(wiring, weights, job.tracks, scratch, origin, step, base)
        base += size
    return unsafe


@jit
def _rescale(wiring: Wiring, weights: Weights, scratch: Scratch, step: int) -> int:
    """Makes each lane's largest entry 1. Returns a bit for each lane that lost an entry."""
    carried = scratch.carried
    top = zero = zeros(carried)
    for entry in range(len(wiring.home)):
        top = larger(top, load(carried, row_of(wiring, entry, step)))
    factor, least, lost = inverse(top), spread(weights.bounds, 0), zero
    store(scratch.scales, step // PERIOD, factor)
    for entry in range(len(wiring.home)):
        row = row_of(wiring, entry, step)
        value = load(carried, row) * factor
        lost = if_above(value, least, lost, larger(lost, value))
        store(carried, row, if_above(value, least, value, zero))
    return lanes_above(lost, zero)  # type: ignore[no-any-return]


@jit
def _emit(
    wiring: Wiring, weights: Weights, tracks: Tracks, lattice: Numbers, place: int, base: int
) -> None:
    first, simple = base + columns(wiring)[2], len(weights.plain) // LETTERS
    a, c, g, t = bases_at(lattice, tracks, place)
    other, shares = has_code(lattice, tracks.codes, place, 4), weights.plain
    for emitter in range(simple):
        own = emitter * LETTERS
        value = a * spread(shares, own) + c * spread(shares, own + 1)
        value += g * spread(shares, own + 2) + t * spread(shares, own + 3)
        store(lattice, first + emitter, value + other * spread(shares, own + 4))
    for emitter in range(simple, wiring.emitters):
        table = (emitter - simple) * tracks.symbol_count
        store(lattice, first + emitter, look_up(weights.chains, table, tracks.symbols, place))


@jit
def _advance(
    wiring: Wiring,
    weights: Weights,
    tracks: Tracks,
    scratch: Scratch,
    origin: int,
    step: int,
    base: int,
) -> None:
    carried, lattice, zero = scratch.carried, scratch.lattice, zeros(scratch.carried)
    entering, emitted, emissions, _, ring = columns(wiring)
    plains, blocks, states = len(wiring.emitter), entering - 1, entering
    inflow = lattice[(base + entering) * lanes_of(lattice) :]
    along_edges(wiring.first_in, wiring.source, weights.inward, carried, 0, inflow)
    copy_rows(carried, 0, lattice, base, blocks + 1)
    store(carried, blocks, zero)

    for block in range(plains):
        first = at(wiring.first_state, block)
        emission = load(lattice, base + emissions + at(wiring.emitter, block))
        head = (load(carried, states + first) + load(lattice, base + entering + block)) * emission
        store(lattice, base + emitted + first, head)
        store(carried, states + first, head * spread(weights.stay, first))
        moving = head * spread(weights.onward, first)
        looping, stop = at(wiring.loops, block), at(wiring.first_state, block + 1)
        for state in range(first + 1, stop if looping else 0):
            value = load(carried, states + state) * emission
            store(lattice, base + emitted + state, value)
            store(carried, states + state, moving + value * spread(weights.stay, state))
            moving = value * spread(weights.onward, state)
        for state in range(first + 1, 0 if looping else stop):
            value = load(carried, states + state) * emission
            store(carried, states + state, moving + head * spread(weights.skip, state))
            store(lattice, base + emitted + state, value)
            moving = value
        store(carried, block, moving)

    pssms, mask = len(wiring.motif), wiring.ring - 1
    for pssm in range(pssms):
        word = ((origin + step) * tracks.motifs + at(wiring.motif, pssm)) * 2
        fetch(tracks.words, word + 2 * _AHEAD * tracks.motifs)
        fetch(tracks.words, word + 2 * _AHEAD * tracks.motifs + 1)
        either = load(tracks.words, word) * spread(weights.strand, 2 * pssm)
        either += load(tracks.words, word + 1) * spread(weights.strand, 2 * pssm + 1)
        begun = load(lattice, base + entering + plains + pssm) * either
        store(carried, ring + (step & mask) * pssms + pssm, begun)
        due = (step + 1 - at(wiring.width, pssm)) & mask
        store(carried, plains + pssm, load(carried, ring + due * pssms + pssm))


@jit
def _finish(job: Job, window: int, lane: int, step: int, unsafe: int) -> None:
    """Notes all that the end of one window tells."""
    wiring, scratch, borders = job.wiring, job.scratch, job.borders
    carried, lanes, entries = scratch.carried, lanes_of(scratch.carried), len(wiring.home)
    cut = at(job.windows.closing, window)
    total = mass = best = number(carried, 0.0)
    scratch.best[lane] = -1
    for entry in range(entries if cut else wiring.blocks + 1):
        value = cell(carried, row_of(wiring, entry, step) * lanes + lane)
        mass += value
        value = value * cell(borders.backward, cut * entries + entry)
        total += value
        if lanes_above(value, best):
            best, scratch.best[lane] = value, entry
    for entry in range(entries if cut else 0):
        value = cell(carried, row_of(wiring, entry, step) * lanes + lane)
        store(borders.found_forward, cut * entries + entry, value * inverse(mass))
    score = bits(mass if cut else total)
    for period in range((step + PERIOD - 1) // PERIOD):
        score -= bits(cell(scratch.scales, period * lanes + lane))
    job.findings.bits[window] = math.nan if unsafe else score
    weight = 0.0 if unsafe or score == -math.inf else job.request.weight[window]
    norm = inverse(total) * number(carried, weight)
    store(scratch.norms, lane, norm)
    for block in range(wiring.blocks + 1 if job.request.counting and not cut else 0):
        ending = cell(carried, block * lanes + lane) * cell(borders.backward, block)
        job.counts.stops[block] += plain(ending * norm)
