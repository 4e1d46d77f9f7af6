"""Which site follows which, under an hmm or ensemble.

Counts are expected ones, over all parses. Counting decoded sites alone would miss weak motifs,
and make their neighbours seem to follow each other.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from attrs import evolve

from crmlang.arrays import Floats
from crmlang.hmm.decoding import Sites
from crmlang.hmm.engine import Engine
from crmlang.hmm.network import Network
from crmlang.hmm.sweeps import Wanted
from crmlang.hmm.tracks import Alphabet
from crmlang.io.sequences import Sequences
from crmlang.io.table import Labels, Table
from crmlang.model.hmm import BlockHmm, Edge
from crmlang.model.spec import ResolvedSpec
from crmlang.run.hmms import Decoding, Hmms
from crmlang.syntax import nodes
from crmlang.workers import Workers

LEAST_COUNT = 0.5
AGREEMENT = 0.5  # a member agrees if it gives a step at least this share of its mean probability

Step = tuple[str, str]
Sighting = tuple[int, float, float]  # the gap, and whether each of the two sites is on the + strand


class _Counter:
    """A model in which each background block is repeated for each motif that may have come last."""

    def __init__(self, hmm: BlockHmm, alphabet: Alphabet, names: list[str]) -> None:
        """`names` are `start`, the alphabet's motifs, and `end`."""
        self._alphabet, self._size = alphabet, len(names)
        blocks, edges = {block.name: block for block in hmm.blocks}, list(hmm.edges)
        edges += (Edge(name, nodes.END, 1.0) for name in blocks if hmm.open_ended)
        own = {name: names.index(b.motif.name) for name, b in blocks.items() if b.motif}
        own[nodes.END] = len(names) - 1
        copies, arcs, steps = [(nodes.START, 0)], [], []
        for source, last in copies:
            for edge in (edge for edge in edges if edge.source == source and edge.probability):
                copy = edge.target, own.get(edge.target, last)
                if copy not in copies and edge.target != nodes.END:
                    copies.append(copy)
                arcs.append(Edge(_label(source, last), _label(*copy), edge.probability))
                steps.append(last * len(names) + own.get(edge.target, 0))
        repeated = tuple(evolve(blocks[name], name=_label(name, last)) for name, last in copies[1:])
        self._network = Network(
            BlockHmm("", repeated, tuple(arcs)), alphabet.motifs, alphabet.order
        )
        self._steps = np.array(steps)

    def counts(self, batch: Sequences, workers: Workers) -> Floats:
        """By the site before and the site after. Column 0 holds the steps that reach no site."""
        network = self._network
        engine = Engine(batch, self._alphabet, network.step_rows)
        uses = engine.run(network, network.initial, Wanted(uses=True), workers).uses
        counts = np.bincount(self._steps, uses[network.edges], self._size**2)
        return counts.reshape(self._size, -1).astype(float)


def _label(block: str, last: int) -> str:
    return block if block in (nodes.START, nodes.END) else f"{block}:{last}"


def grammar_table(
    spec: ResolvedSpec,
    model: nodes.Hmm | nodes.Ensemble,
    batches: Iterable[Sequences],
    workers: Workers,
) -> Table:
    """Counts are means over the members. Gaps and strands are those of decoded sites."""
    members, motifs, decoder = spec.members(model), spec.motifs_of(model), Hmms(spec, model)
    names = [nodes.START, *(str(motif.name) for motif in motifs), nodes.END]
    alphabet = Alphabet(motifs, spec.background.composition, max(hmm.order for hmm in members))
    counters = [_Counter(hmm, alphabet, names) for hmm in members]
    counts = np.zeros((len(members), len(names), len(names)))
    seen: dict[Step, list[Sighting]] = defaultdict(list)
    for batch in batches:
        counts += [counter.counts(batch, workers) for counter in counters]
        sites, _ = decoder.sites(batch, Decoding(min_posterior=0.5), workers)
        _note_steps(seen, batch, sites, names[1:])
    counts[:, :, 0] = 0
    source, target = np.nonzero(counts.mean(axis=0) >= LEAST_COUNT)
    taken, leaving = counts[:, source, target], counts.sum(axis=2)[:, source]
    probability = taken.sum(axis=0) / leaving.sum(axis=0)
    unseen = [(np.nan,) * 3]
    pooled = [
        np.array(seen[names[a], names[b]] or unseen) for a, b in zip(source, target, strict=True)
    ]
    columns = {
        "from": Labels(source, names),
        "to": Labels(target, names),
        "probability": probability,
        "count": taken.mean(axis=0),
        "gap": np.array([np.median(each[:, 0]) for each in pooled]),
        "from_forward": np.array([each[:, 1].mean() for each in pooled]),
        "to_forward": np.array([each[:, 2].mean() for each in pooled]),
        "agreement": (taken > AGREEMENT * probability * leaving).mean(axis=0),
    }
    return Table(columns).take(np.lexsort((target, -probability.round(6), source)))


def _note_steps(
    steps: dict[Step, list[Sighting]], batch: Sequences, sites: Sites, names: list[str]
) -> None:
    starts, ends = (at - batch.origin for at in (batch.records.starts, batch.records.ends))
    firsts = np.searchsorted(sites.start, [*starts, len(batch.letters)]).tolist()
    rows = list(zip(sites.motif, sites.start, sites.end, sites.minus, strict=True))
    for record, (start, end) in enumerate(zip(starts, ends, strict=True)):
        name, place, forward = nodes.START, start, np.nan
        for motif, first, last, minus in rows[firsts[record] : firsts[record + 1]]:
            steps[name, names[motif]].append((first - place, forward, float(not minus)))
            name, place, forward = names[motif], last, float(not minus)
        steps[name, nodes.END].append((end - place, forward, np.nan))
