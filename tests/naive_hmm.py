"""What an `hmm` means, in slow and obvious code, and random models to try it on."""

import math
import random
from collections import Counter, defaultdict
from itertools import product

import crmlang

COMPLEMENT = str.maketrans("ACGT", "TGCA")


def random_shares(rng, count, zeros=0.0):
    shares = [0.0 if rng.random() < zeros else rng.uniform(0.05, 1) for _ in range(count)]
    shares[rng.randrange(count)] += 0.1
    return [share / sum(shares) for share in shares]


def _emit(rng, owners):
    def row(zeros=0.0):
        return random_shares(rng, 4, zeros)

    def lettered(shares):
        return " ".join(f"{base} {share!r}" for base, share in zip("ACGT", shares, strict=True))

    kind = rng.choice(["none", "plain", "plain", "chain", "like" if owners else "none"])
    if kind == "chain":
        words = map("".join, product("ACGT", repeat=rng.randint(1, 2)))
        rows = "\n".join(f"{word} {' '.join(map(repr, row()))}" for word in words)
        return f"emit {lettered(row())} {{\n{rows}\n}}"
    if kind == "like":
        return f"emit like {rng.choice(owners)}"
    return f"emit {lettered(row(0.05))}" if kind == "plain" else ""


def random_spec(seed, zero_edges=0.3):
    """One hmm, `h`, with blocks of every kind. Its first block is a loop."""
    rng, lines, owners = random.Random(seed), [], []
    motifs = []
    for name in "MN":
        rows = (" ".join(map(repr, random_shares(rng, 4, 0.05))) for _ in range(rng.randint(1, 6)))
        motifs.append(f"motif {name} = probabilities {{\n" + "\n".join(rows) + "\n}")
    names = [f"b{index}" for index in range(rng.randint(2, 5))]
    for name in names:
        kind = rng.choice(["linear", "loop", "jump", "pssm", "pssm"]) if lines else "loop"
        size = rng.randint(1, 3)
        if kind == "pssm":
            lines.append(
                f"block {name} = pssm {rng.choice('MN')} forward {rng.choice([0, 0.3, 0.8])}"
            )
            continue
        if kind == "loop":
            stays = [rng.uniform(0.1, 0.9) for _ in range(rng.choice([1, size]))]
            shape = f"loop {size} stay {' '.join(map(repr, stays))}"
        elif kind == "jump":
            last = rng.randint(1, size)
            odds = random_shares(rng, last + (last < size), 0.2)
            shape = f"jump {size + 1} last {last} odds {' '.join(map(repr, odds))}"
        else:
            shape = f"linear {size}"
        emit = _emit(rng, owners)
        owners += [] if "like" in emit else [name]
        lines.append(f"block {name} = {shape} {emit}")
    targets = names + ["end"] * rng.randint(0, 1)
    for source in ["start", *names]:
        shares = random_shares(rng, len(targets), zero_edges)
        lines += (f"{source} -> {t} {share!r}" for t, share in zip(targets, shares, strict=True))
    background = rng.choice(["", "background A 0.3 C 0.2 G 0.1 T 0.4"])
    return crmlang.loads("\n".join([background, *motifs, "hmm h {", *lines, "}"]))


def _emitted(chain, dna, start, stop):
    table, total = chain.conditionals(), 1.0
    for at in range(start, stop):
        if dna[at] in "ACGT":
            context = dna[max(at - chain.order, 0) : at].split("N")[-1]
            total *= table[context]["ACGT".index(dna[at])]
    return total


def _length_share(stays, length):
    """The probability that states in a row, each repeating as given, emit this many bases."""
    if not stays:
        return float(length == 0)
    return sum(
        stays[0] ** (own - 1) * (1 - stays[0]) * _length_share(stays[1:], length - own)
        for own in range(1, length + 1)
    )


def pieces(spec, block, dna, start):
    """Each way for a block to emit from `start` on: (stop, strand, probability)."""
    if block.motif:
        word = dna[start : start + block.length]
        if len(word) < block.length or "N" in word:
            return
        columns = block.motif.profile.probabilities(spec.background.composition)
        readings = word, word[::-1].translate(COMPLEMENT)
        shares = block.numbers[0], 1 - block.numbers[0]
        for strand, read, share in zip("+-", readings, shares, strict=True):
            cells = (column["ACGT".index(base)] for column, base in zip(columns, read, strict=True))
            yield start + block.length, strand, share * math.prod(cells)
        return
    for stop in range(start + 1, len(dna) + 1):
        if block.kind == "loop":
            share = _length_share(block.stays, stop - start)
        else:
            share = dict(block.ways).get(stop - start, 0)
        yield stop, "", share * _emitted(block.emission.chain, dna, start, stop)


def parses(spec, dna):
    """Every parse as (probability, [(block, start, stop, strand), ...])."""
    hmm = spec.hmm("h")
    edges = {(edge.source, edge.target): edge.probability for edge in hmm.edges}

    def onward(source, start, share, path):
        if start == len(dna):
            ending = float(source != "start") if hmm.open_ended else edges.get((source, "end"), 0)
            if ending:
                yield share * ending, path
        for block in hmm.blocks:
            for stop, strand, own in pieces(spec, block, dna, start):
                if step := own * edges.get((source, block.name), 0):
                    piece = block, start, stop, strand
                    yield from onward(block.name, stop, share * step, [*path, piece])

    return list(onward("start", 0, 1.0, []))


def enumerated(spec, dna):
    """The record's probability, and the posterior of each (motif, start, strand) and edge."""
    found = parses(spec, dna)
    total, sites, edges = sum(share for share, _ in found), Counter(), Counter()
    for share, path in found:
        names = ["start", *(block.name for block, *_ in path), "end"]
        for pair in zip(names, names[1:], strict=False):  # noqa: RUF007
            edges[pair] += share / total
        for block, start, _, strand in path:
            if block.motif:
                sites[block.motif.name, start, strand] += share / total
    return total, sites, edges


class Plain:
    """The textbook recursions on the flat model, in logarithms."""

    def __init__(self, flat, dna, add):
        self.states, self.dna = {state.name: state for state in flat.states}, dna
        self.emitting = [state for state in flat.states if state.chain]
        self.tables = {state.name: state.chain.conditionals() for state in self.emitting}
        after = defaultdict(list)
        for source, target, share in flat.transitions:
            after[source].append((target, math.log(share)))

        def through_silence(source):
            for target, step in after[source]:
                if self.states[target].chain or target == "end":
                    yield target, step
                else:
                    yield from ((last, step + rest) for last, rest in through_silence(target))

        arcs = [
            (source, *arc)
            for source in ["start", *(state.name for state in self.emitting)]
            for arc in through_silence(source)
        ]
        self.forward = [defaultdict(lambda: -math.inf) for _ in range(len(dna) + 2)]
        self.backward = [defaultdict(lambda: -math.inf) for _ in range(len(dna) + 2)]
        self.forward[0]["start"] = self.backward[-1]["end"] = 0.0
        emitted = [
            {name: self._emit(name, at) for name in self.states} for at in range(len(dna) + 1)
        ]
        for at in range(len(dna) + 1):
            here, later = self.forward[at], self.forward[at + 1]
            for source, target, step in arcs:
                later[target] = add(later[target], here[source] + step + emitted[at][target])
        for at in range(len(dna), -1, -1):
            here, later = self.backward[at], self.backward[at + 1]
            for source, target, step in arcs:
                here[source] = add(here[source], later[target] + step + emitted[at][target])
        self.loglik = self.forward[-1]["end"]

    def _emit(self, name, at):
        state = self.states[name]
        if at == len(self.dna) or not state.chain:
            return 0.0 if at == len(self.dna) and name == "end" else -math.inf
        if self.dna[at] not in "ACGT":
            return -math.inf if state.strand else 0.0
        context = self.dna[max(at - state.chain.order, 0) : at].split("N")[-1]
        share = self.tables[name][context]["ACGT".index(self.dna[at])]
        return math.log(share) if share else -math.inf

    def posterior(self, name, at):
        return math.exp(self.forward[at + 1][name] + self.backward[at + 1][name] - self.loglik)

    def sites(self, hmm):
        found = Counter()
        for block, strand, at in product(hmm.blocks, "+-", range(len(self.dna))):
            if block.motif:
                found[block.motif.name, at, strand] += self.posterior(f"{block.name}:{strand}1", at)
        return +found


def log_add(left, right):
    high, low = max(left, right), min(left, right)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))
