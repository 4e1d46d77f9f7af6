"""The backward pass. It shares the forward pass's scales, so their product is a posterior."""

import numpy as np

from crmlang.hmm.forward_kernel import (
    add_to,
    along_edges,
    at,
    bases_at,
    columns,
    copy_rows,
    forward,
    row_of,
    run_steps,
)
from crmlang.hmm.lane_kernel import (
    cell,
    lanes_above,
    lanes_of,
    load,
    plain,
    smaller,
    spread,
    store,
    zeros,
)
from crmlang.hmm.layout import LETTERS, PERIOD, TILE, Job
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
    rests, lanes, entries = scratch.rest, lanes_of(scratch.rest), len(wiring.home)
    first, origin = group * lanes, at(job.tracks.first_step, group)
    used, lane = min(lanes, len(windows.start) - first), 0
    rows, size = len(rests) // lanes, columns(wiring)[3]
    for row in range(rows):
        store(rests, row, zeros(rests))
    steps, stage = at(job.tracks.first_step, group + 1) - origin, job.request.stage
    opening = (steps - 1) // stage * stage
    for step in range(steps - 1, -1, -1):
        if step < opening:
            opening -= stage
            copy_rows(scratch.checkpoints, opening // stage * rows, scratch.carried, 0, rows)
            run_steps(job, group, opening, opening + stage, 1)
        base = (step - opening) * size
        while lane < used and at(windows.length, first + lane) == step + 1:
            border = at(windows.closing, first + lane) * entries
            for entry in range(entries):
                value = cell(borders.backward, border + entry) * cell(scratch.norms, lane)
                store(rests, row_of(wiring, entry, step + 1) * lanes + lane, value)
            lane += 1
        _retreat_in_backgrounds(job, step, base)
        if job.request.counting:
            _count_letters(job, origin + step)
        sites = _retreat_in_words(job, first, origin, step, base, sites)
        _retreat_along_edges(job, step)
        if len(job.request.tracked):
            _note_flow(job, origin, step, base)
        if step % PERIOD == 0:
            if job.request.counting:
                _count_edges(job, base)
            # An entry that no path reaches could grow without bound.
            factor, most = load(scratch.scales, step // PERIOD), spread(job.weights.bounds, 1)
            for entry in range(entries):
                row = row_of(wiring, entry, step)
                store(rests, row, smaller(load(rests, row) * factor, most))
    for lane in range(used):
        cut = at(windows.opening, first + lane)
        for entry in range(entries if cut else 0):
            value = cell(rests, row_of(wiring, entry, 0) * lanes + lane)
            store(borders.found_backward, cut * entries + entry, value)
    return sites


@jit
def _retreat_in_backgrounds(job: Job, step: int, base: int) -> None:
    """Leaves in `spare` the probability that each emitter emitted this base."""
    wiring, weights, scratch, counts = job.wiring, job.weights, job.scratch, job.counts
    rests, lattice, zero = scratch.rest, scratch.lattice, zeros(scratch.rest)
    states, emitted, emissions, _, _ = columns(wiring)
    counting = job.request.counting
    for emitter in range(wiring.emitters):
        store(scratch.spare, emitter, zero)
    for block in range(len(wiring.emitter)):
        first, emitter = at(wiring.first_state, block), at(wiring.emitter, block)
        emission = load(lattice, base + emissions + emitter)
        head = load(lattice, base + emitted + first)
        later, inside, last = load(rests, block), zero, at(wiring.first_state, block + 1) - 1
        if at(wiring.loops, block):
            for state in range(last, first - 1, -1):
                here = load(rests, states + state)
                rest = here * spread(weights.stay, state) + later * spread(weights.onward, state)
                store(rests, states + state, rest * emission)
                later = here
                if counting:
                    value = load(lattice, base + emitted + state)
                    inside += value * rest
                    add_to(counts.branches, state, value * here)
        else:
            skipping = zero
            for state in range(last, first, -1):
                here = load(rests, states + state)
                skipping += here * spread(weights.skip, state)
                store(rests, states + state, later * emission)
                if counting:
                    inside += load(lattice, base + emitted + state) * later
                    add_to(counts.branches, state, head * here)
                later = here
            rest = later * spread(weights.onward, first) + skipping
            store(rests, states + first, rest * emission)
            inside += head * rest
        store(scratch.entering, step % PERIOD * states + block, load(rests, states + first))
        add_to(scratch.spare, emitter, inside)


@jit
def _count_letters(job: Job, place: int) -> None:
    tracks, counts, spare = job.tracks, job.counts, job.scratch.spare
    lanes, simple = lanes_of(spare), len(job.weights.plain) // LETTERS
    a, c, g, t = bases_at(spare, tracks, place)
    for emitter in range(simple):
        inside = load(spare, emitter)
        add_to(counts.plain, 4 * emitter, a * inside)
        add_to(counts.plain, 4 * emitter + 1, c * inside)
        add_to(counts.plain, 4 * emitter + 2, g * inside)
        add_to(counts.plain, 4 * emitter + 3, t * inside)
    for emitter in range(simple, job.wiring.emitters):
        table = (emitter - simple) * tracks.symbol_count
        for lane in range(lanes):
            symbol = np.uint64(table + at(tracks.symbols, place * lanes + lane))
            counts.chains[symbol] += plain(cell(spare, emitter * lanes + lane))


@jit
def _retreat_in_words(job: Job, first: int, origin: int, step: int, base: int, sites: int) -> int:
    wiring, tracks, scratch, found = job.wiring, job.tracks, job.scratch, job.findings
    rests, strand, spare = scratch.rest, job.weights.strand, scratch.spare
    entering, _, _, _, ring = columns(wiring)
    plains, pssms, mask = len(wiring.emitter), len(wiring.motif), wiring.ring - 1
    for pssm in range(pssms):
        due = (step + 1 - at(wiring.width, pssm)) & mask
        store(rests, ring + due * pssms + pssm, load(rests, plains + pssm))
        rest = load(rests, ring + (step & mask) * pssms + pssm)
        word = ((origin + step) * tracks.motifs + at(wiring.motif, pssm)) * 2
        plus = load(tracks.words, word) * spread(strand, 2 * pssm) * rest
        minus = load(tracks.words, word + 1) * spread(strand, 2 * pssm + 1) * rest
        store(scratch.entering, step % PERIOD * entering + plains + pssm, plus + minus)
        before = load(scratch.lattice, base + entering + plains + pssm)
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
    wiring, scratch, sources = job.wiring, job.scratch, job.wiring.blocks + 1
    weights, base = job.weights.outward, step % PERIOD * sources
    along_edges(wiring.first_out, wiring.target, weights, scratch.entering, base, scratch.spare)
    copy_rows(scratch.spare, 0, scratch.rest, 0, sources)


@jit
def _count_edges(job: Job, base: int) -> None:
    """A period at a time, so that each sum is read and written once for all its steps."""
    wiring, lattice, sums = job.wiring, job.scratch.lattice, job.counts.edges
    sources, size = wiring.blocks + 1, columns(wiring)[3]
    for tile in range(len(wiring.first_out) - 1):
        for edge in range(at(wiring.first_out, tile), at(wiring.first_out, tile + 1)):
            a = b = c = d = zeros(lattice)
            for offset in range(PERIOD):
                rest = load(job.scratch.entering, offset * sources + at(wiring.target, edge))
                leaving = base + offset * size + TILE * tile
                a += rest * load(lattice, leaving)
                b += rest * load(lattice, leaving + 1)
                c += rest * load(lattice, leaving + 2)
                d += rest * load(lattice, leaving + 3)
            add_to(sums, TILE * edge, a)
            add_to(sums, TILE * edge + 1, b)
            add_to(sums, TILE * edge + 2, c)
            add_to(sums, TILE * edge + 3, d)


@jit
def _note_flow(job: Job, origin: int, step: int, base: int) -> None:
    scratch, lanes = job.scratch, lanes_of(job.scratch.rest)
    entering = columns(job.wiring)[0]
    inward = outward = zeros(scratch.rest)
    for block in job.request.tracked:
        rest = load(scratch.entering, step % PERIOD * entering + block)
        inward += load(scratch.lattice, base + entering + block) * rest
        outward += load(scratch.lattice, base + block) * load(scratch.rest, block)
    store(scratch.spare, 0, inward)
    store(scratch.spare, 1, outward)
    for lane in range(lanes):
        flow = plain(cell(scratch.spare, lane)) - plain(cell(scratch.spare, lanes + lane))
        job.findings.flow[(origin + step) * lanes + lane] = flow
