"""Which site follows which, in the records that an hmm or ensemble decodes."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median

import numpy as np

from crmlang.hmm.decoding import Sites
from crmlang.io.sequences import Sequences
from crmlang.io.table import Labels, Table
from crmlang.model.spec import ResolvedSpec
from crmlang.run.hmms import Decoding, Hmms
from crmlang.syntax import nodes
from crmlang.workers import Workers

AGREEMENT = 0.5  # a member agrees if it gives a step at least this share of its mean probability

Step = tuple[str, str]
Sighting = tuple[int, float, float]  # the gap, and whether each of the two sites is on the + strand


def grammar_table(
    spec: ResolvedSpec,
    model: nodes.Hmm | nodes.Ensemble,
    batches: Iterable[Sequences],
    workers: Workers,
) -> Table:
    """Each member decodes the records by itself. Counts are means over the members."""
    decoders = [Hmms(spec, spec.one(hmm.name, (nodes.Hmm,))) for hmm in spec.members(model)]
    seen: list[dict[Step, list[Sighting]]] = [defaultdict(list) for _ in decoders]
    for batch in batches:
        for decoder, steps in zip(decoders, seen, strict=True):
            names = [str(motif.name) for motif in decoder.motifs]
            _note_steps(steps, batch, decoder.sites(batch, Decoding(), workers)[0], names)
    order = [nodes.START, *(motif.name for motif in spec.motifs_of(model)), nodes.END]
    found = list(dict.fromkeys(step for steps in seen for step in steps))
    counts = np.array([[len(steps[step]) for step in found] for steps in seen], float)
    source, target = (np.array([order.index(step[end]) for step in found], int) for end in (0, 1))
    leaving = counts @ (source[:, None] == source)
    probability = counts.sum(axis=0) / leaving.sum(axis=0)
    pooled = [np.array([each for steps in seen for each in steps[step]]) for step in found]
    columns = {
        "from": Labels(source, order),
        "to": Labels(target, order),
        "probability": probability,
        "count": counts.mean(axis=0),
        "gap": np.array([round(median(each[:, 0])) for each in pooled], int),
        "from_forward": np.array([each[:, 1].mean() for each in pooled]),
        "to_forward": np.array([each[:, 2].mean() for each in pooled]),
        "agreement": (counts > AGREEMENT * probability * leaving).mean(axis=0),
    }
    return Table(columns).take(np.lexsort((target, -probability, source)))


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
