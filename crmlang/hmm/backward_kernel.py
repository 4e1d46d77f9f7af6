"""The backward pass. It shares the forward pass's scales, so their product is a posterior."""

import numpy as np

from crmlang.hmm.forward_kernel import add_to, at, columns, forward, row_of
from crmlang.hmm.lane_kernel import (
    cell,
    if_code,
    lanes_above,
    lanes_of,
    load,
    plain,
    smaller,
    spread,
    store,
    zeros,
)
from crmlang.hmm.layout import LETTERS, PERIOD, Job
from crmlang.native.jit import jit, lowest_bit


@jit
def sweep(job: Job) -> int:
    """Returns the number of sites, of which only those that fit are listed."""
    sites = 0
    for group in range(len(job.tracks.first_step) - 1):
        forward(job, group)
        if job.request.backward:
            sites = _backward(job, group, sites)
    return sites


@jit
def _backward(job: Job, group: int, sites: int) -> int:
    wiring, windows, scratch, borders = job.wiring, job.windows, job.scratch, job.borders
    carried, lanes, entries = scratch.carried, lanes_of(scratch.carried), len(wiring.home)
    first, origin = group * lanes, at(job.tracks.first_step, group)
    used, lane = min(lanes, len(windows.start) - first), 0
    for row in range(len(carried) // lanes):
        store(carried, row, zeros(carried))
    for step in range(at(job.tracks.first_step, group + 1) - origin - 1, -1, -1):
        while lane < used and at(windows.length, first + lane) == step + 1:
            border = at(windows.closing, first + lane) * entries
            for entry in range(entries):
                value = cell(borders.backward, border + entry) * cell(scratch.norms, lane)
                store(carried, row_of(wiring, entry, step + 1) * lanes + lane, value)
            lane += 1
        _retreat_in_backgrounds(job, step)
        if job.request.counting:
            _count_letters(job, origin + step)
        sites = _retreat_in_words(job, first, origin, step, sites)
        _retreat_along_edges(job, step)
        if len(job.request.tracked):
            _note_flow(job, origin, step)
        if step % PERIOD == 0:
            if job.request.counting:
                _count_edges(job, step)
            # An entry that no path reaches could grow without bound.
            factor, most = load(scratch.scales, step // PERIOD), spread(job.weights.bounds, 1)
            for entry in range(entries):
                row = row_of(wiring, entry, step)
                store(carried, row, smaller(load(carried, row) * factor, most))
    for lane in range(used):
        cut = at(windows.opening, first + lane)
        for entry in range(entries if cut else 0):
            value = cell(carried, row_of(wiring, entry, 0) * lanes + lane)
            store(borders.found_backward, cut * entries + entry, value)
    return sites


@jit
def _retreat_in_backgrounds(job: Job, step: int) -> None:
    """Leaves in `spare` the probability that each emitter emitted this base."""
    wiring, weights, scratch, counts = job.wiring, job.weights, job.scratch, job.counts
    carried, lattice, zero = scratch.carried, scratch.lattice, zeros(scratch.carried)
    states, emitted, emissions, size, _ = columns(wiring)
    base, counting = step * size, job.request.counting
    for emitter in range(wiring.emitters):
        store(scratch.spare, emitter, zero)
    for block in range(len(wiring.emitter)):
        first, emitter = at(wiring.first_state, block), at(wiring.emitter, block)
        emission = load(lattice, base + emissions + emitter)
        head = load(lattice, base + emitted + first)
        later, skipping, inside = load(carried, block), zero, zero
        for state in range(at(wiring.first_state, block + 1) - 1, first - 1, -1):
            here = load(carried, states + state)
            rest = here * spread(weights.stay, state) + later * spread(weights.onward, state)
            if state == first:
                rest += skipping
            skipping += here * spread(weights.skip, state)
            store(carried, states + state, rest * emission)
            later = here
            if counting:
                value = load(lattice, base + emitted + state)
                inside += value * rest
                add_to(counts.branches, state, (value if at(wiring.loops, block) else head) * here)
        store(scratch.entering, step % PERIOD * states + block, load(carried, states + first))
        add_to(scratch.spare, emitter, inside)


@jit
def _count_letters(job: Job, place: int) -> None:
    tracks, counts, spare = job.tracks, job.counts, job.scratch.spare
    lanes, simple = lanes_of(spare), len(job.weights.plain) // LETTERS
    for emitter in range(simple):
        inside = load(spare, emitter)
        for code in range(4):
            before = load(counts.plain, 4 * emitter + code)
            after = if_code(tracks.codes, place, code, before + inside, before)
            store(counts.plain, 4 * emitter + code, after)
    for emitter in range(simple, job.wiring.emitters):
        table = (emitter - simple) * tracks.symbol_count
        for lane in range(lanes):
            symbol = np.uint64(table + at(tracks.symbols, place * lanes + lane))
            counts.chains[symbol] += plain(cell(spare, emitter * lanes + lane))


@jit
def _retreat_in_words(job: Job, first: int, origin: int, step: int, sites: int) -> int:
    wiring, tracks, scratch, found = job.wiring, job.tracks, job.scratch, job.findings
    carried, strand, spare = scratch.carried, job.weights.strand, scratch.spare
    entering, _, _, size, ring = columns(wiring)
    plains, pssms, mask = len(wiring.emitter), len(wiring.motif), wiring.ring - 1
    for pssm in range(pssms):
        due = (step + 1 - at(wiring.width, pssm)) & mask
        store(carried, ring + due * pssms + pssm, load(carried, plains + pssm))
        rest = load(carried, ring + (step & mask) * pssms + pssm)
        word = ((origin + step) * tracks.motifs + at(wiring.motif, pssm)) * 2
        plus = load(tracks.words, word) * spread(strand, 2 * pssm) * rest
        minus = load(tracks.words, word + 1) * spread(strand, 2 * pssm + 1) * rest
        store(scratch.entering, step % PERIOD * entering + plains + pssm, plus + minus)
        before = load(scratch.lattice, step * size + entering + plains + pssm)
        plus, minus = plus * before, minus * before
        if job.request.counting:
            add_to(job.counts.strands, 2 * pssm, plus)
            add_to(job.counts.strands, 2 * pssm + 1, minus)
        likely = lanes_above(plus + minus, spread(job.request.floor, 0))
        while likely:
            lane = lowest_bit(likely)
            likely &= likely - 1
            if sites < len(found.window):
                store(spare, 0, plus)
                store(spare, 1, minus)
                found.window[sites], found.offset[sites] = first + lane, step
                found.block[sites] = pssm
                found.posterior[2 * sites] = plain(cell(spare, lane))
                found.posterior[2 * sites + 1] = plain(cell(spare, lanes_of(spare) + lane))
            sites += 1
    return sites


@jit
def _retreat_along_edges(job: Job, step: int) -> None:
    wiring, scratch = job.wiring, job.scratch
    sources = len(wiring.first_in)
    for block in range(sources):
        total = zeros(scratch.carried)
        for edge in range(at(wiring.first_out, block), at(wiring.first_out, block + 1)):
            rest = load(scratch.entering, step % PERIOD * sources + at(wiring.target, edge))
            total += rest * spread(job.weights.outward, edge)
        store(scratch.carried, block, total)


@jit
def _count_edges(job: Job, step: int) -> None:
    """A period at a time, so that each sum is read and written once for all its steps."""
    wiring, lattice, entering = job.wiring, job.scratch.lattice, job.scratch.entering
    sources, size = len(wiring.first_in), columns(wiring)[3]
    for block in range(sources):
        for edge in range(at(wiring.first_out, block), at(wiring.first_out, block + 1)):
            total, target = zeros(lattice), at(wiring.target, edge)
            for offset in range(PERIOD):
                leaving = load(lattice, (step + offset) * size + block)
                total += leaving * load(entering, offset * sources + target)
            add_to(job.counts.edges, edge, total)


@jit
def _note_flow(job: Job, origin: int, step: int) -> None:
    scratch, lanes = job.scratch, lanes_of(job.scratch.carried)
    entering, _, _, size, _ = columns(job.wiring)
    inward = outward = zeros(scratch.carried)
    for block in job.request.tracked:
        rest = load(scratch.entering, step % PERIOD * entering + block)
        inward += load(scratch.lattice, step * size + entering + block) * rest
        outward += load(scratch.lattice, step * size + block) * load(scratch.carried, block)
    store(scratch.spare, 0, inward)
    store(scratch.spare, 1, outward)
    for lane in range(lanes):
        flow = plain(cell(scratch.spare, lane)) - plain(cell(scratch.spare, lanes + lane))
        job.findings.flow[(origin + step) * lanes + lane] = flow
