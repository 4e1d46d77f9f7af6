"""How the hits of two sites lie to each other, whatever the module's lines say."""

import math
from collections.abc import Mapping

import numpy as np
from attrs import frozen

from crmlang import limits
from crmlang.arrays import Flags, Floats, Ints
from crmlang.io.table import Labels, Table
from crmlang.model.geometry import Geometry
from crmlang.model.motif import Motif
from crmlang.native import Kernel
from crmlang.syntax import nodes
from crmlang.workbench.assess.spots import Spots
from crmlang.workbench.batches import Batch

DEFAULT_GAP = 99
_USUAL_GAPS = (29, 49, 99, 199, 499)  # from 0 on, these fill whole bins
LONGEST_GAP = 10_000
_STRANDS = ("same", "opposite")

_count_pairs = Kernel("crmlang.workbench.assess.spacing_kernel", "count_pairs", vectorise=False)


@frozen(eq=False)
class Spacing:
    """`records[label, second_leads, opposite, gap - gaps[0]]` counts those with such a pair."""

    first: str
    second: str
    gaps: Ints
    records: Ints
    sizes: tuple[int, int]  # negatives, positives

    @property
    def arrangements(self) -> list[tuple[str, str]]:
        """Order and strands, for each row of `shares`."""
        orders = f"{self.first} before {self.second}", f"{self.second} before {self.first}"
        return [(order, strands) for order in dict.fromkeys(orders) for strands in _STRANDS]

    def shares(self, bins: int) -> tuple[Ints, Floats]:
        """The first gap of each bin; and pairs per 100 records by label, arrangement and bin."""
        firsts = np.arange(0, len(self.gaps), -(-len(self.gaps) // bins))
        counts = np.add.reduceat(self._by_arrangement, firsts, axis=2)
        return self.gaps[firsts], 100 * counts / np.reshape(self.sizes, (2, 1, 1))

    def table(self, model: str) -> Table:
        negatives, positives = self._by_arrangement
        arrangement, gap = np.indices(positives.shape).reshape(2, -1)
        orders, strands = zip(*self.arrangements, strict=True)
        return Table(
            {
                "model": Labels.repeated(model, len(gap)),
                "order": Labels(arrangement, orders),
                "strands": Labels(arrangement, strands),
                "gap": self.gaps[gap],
                "positives": positives.ravel(),
                "negatives": negatives.ravel(),
            }
        )

    @property
    def _by_arrangement(self) -> Ints:
        return self.records.reshape(2, 4, -1)[:, : len(self.arrangements)]


@frozen
class Question:
    """Which gaps to count between the hits of two sites or motifs."""

    first: str
    second: str
    gaps: range

    def counts(self, spots: tuple[Spots, Spots], labels: Flags, turned: Flags) -> Ints:
        """For `Spacing.records`. A pair is read from right to left if its first hit is `turned`."""
        counts, last_seen = (
            np.zeros((2, 2, 2, len(self.gaps)), np.int64),
            np.full((4, len(self.gaps)), -1),
        )
        widest = int((spots[1].end - spots[1].start).max(initial=0))
        ordered = self.first != self.second
        _count_pairs(*spots, turned, labels, ordered, self.gaps.start, widest, last_seen, counts)
        return counts

    def answered(self, counts: Ints, labels: Flags) -> Spacing:
        sizes = int((~labels).sum()), int(labels.sum())
        return Spacing(self.first, self.second, np.array(self.gaps), counts, sizes)


def module_pairs(crm: nodes.Crm) -> list[tuple[str, str]]:
    """Pairs that a line relates and sites of several hits; or else the first two sites."""
    names = [site.name for site in crm.sites]
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for rule in crm.rules:
        if isinstance(rule, nodes.PairRule) and rule.first in names and rule.second in names:
            pairs.setdefault(frozenset((rule.first, rule.second)), (rule.first, rule.second))
    found = [*pairs.values(), *((site.name, site.name) for site in crm.sites if site.copies > 1)]
    return found or [(names[0], name) for name in names[1:2]]


def module_question(
    crm: nodes.Crm, motifs: Mapping[str, Motif], names: tuple[str, str], max_gap: int | None
) -> Question:
    if max_gap is None:  # room to see what lies beyond the written bound
        widest, max_gap = Geometry(crm, motifs).widest_gap(*names), DEFAULT_GAP
        if math.isfinite(widest) and names[0] != names[1]:
            max_gap = next((gap for gap in _USUAL_GAPS if gap >= 2 * widest), _USUAL_GAPS[-1])
    orders = (r for r in crm.of_kind(nodes.Before) if {r.first, r.second} == set(names))
    least = max(min([0, *(rule.gap[0] for rule in orders if rule.gap)]), -limits.MOTIF_WIDTH)
    return Question(*names, range(least, max_gap + 1))


def module_counts(crm: nodes.Crm, question: Question, batch: Batch, labels: Flags) -> Ints:
    sites = {site.name: site for site in crm.sites}

    def spots(name: str) -> Spots:
        hits = batch.hits_of(sites[name].motifs)
        minus = batch.hits.lane[hits] & 1 == 1
        return Spots(batch.record_of_hit[hits], batch.hits.start[hits], batch.ends[hits], minus)

    first = spots(question.first)
    turned = first.minus != (sites[question.first].strand == "-")
    turned &= bool(crm.of_kind(nodes.EitherOrientation))
    return question.counts((first, spots(question.second)), labels, turned)
