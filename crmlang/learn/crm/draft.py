"""A module while it is being learned: small tuples of numbers, cheap to vary and to hash."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from crmlang.learn.crm import layout
from crmlang.learn.crm.layout import BEFORE, BETWEEN, FAR, MODULE, Batch

ANYWHERE = (-FAR, FAR)


class Site(NamedTuple):
    motifs: tuple[int, ...]  # indices of candidates, in order
    copies: int = 1
    strand: int = 0  # 1, -1, or 0 for either
    window: tuple[int, int] = ANYWHERE  # bases from each hit's end to the TSS


class Rule(NamedTuple):
    """`first` and `second` are indices of sites, `MODULE` or `TSS`.

    `low` and `high` bound their gap. For `STRANDS`, `low` is 1 (same) or -1 (opposite).
    """

    kind: int
    first: int = MODULE
    second: int = MODULE
    low: int = 0
    high: int = FAR
    repressor: int = 0

    @property
    def represses(self) -> bool:
        return self.kind >= BETWEEN


class Draft(NamedTuple):
    sites: tuple[Site, ...] = ()
    rules: tuple[Rule, ...] = ()
    span: int = FAR
    either: bool = False
    levels: tuple[tuple[int, int], ...] = ()  # (motif, level) where a cut-off is not the loosest

    @property
    def hits(self) -> int:
        return sum([site.copies for site in self.sites])

    @property
    def motifs(self) -> list[int]:
        """Each once, in order of mention."""
        named = [motif for site in self.sites for motif in site.motifs]
        return list(dict.fromkeys(named + [r.repressor for r in self.rules if r.represses]))

    def level(self, motif: int) -> int:
        return dict(self.levels).get(motif, 0)

    def with_site(self, index: int, site: Site) -> "Draft":
        """Replaces a site, or adds one after the last."""
        return Draft((*self.sites[:index], site, *self.sites[index + 1 :]), *self[1:])

    def with_motif(self, index: int, motif: int, more: int = 0) -> "Draft":
        """One more choice for a site, and `more` more hits."""
        motifs, copies, strand, window = self.sites[index]
        return self.with_site(
            index, Site(tuple(sorted((*motifs, motif))), copies + more, strand, window)
        )

    def with_strand(self, index: int, strand: int) -> "Draft":
        return self.with_site(index, self.sites[index]._replace(strand=strand))

    def with_rules(self, *added: Rule, without: Iterable[Rule] = ()) -> "Draft":
        rules = {*self.rules}.difference(without).union(added)
        return Draft(self.sites, tuple(sorted(rules)), *self[2:])

    def with_level(self, motif: int, level: int) -> "Draft":
        levels = {**dict(self.levels), motif: level}
        return self._replace(levels=tuple(sorted(item for item in levels.items() if item[1])))

    def reordered(self, order: Sequence[int]) -> "Draft":
        """These sites, in this order. Rules and cut-offs that lose their subject go too."""
        new = {old: index for index, old in enumerate(order)}
        new |= {layout.MODULE: layout.MODULE, layout.TSS: layout.TSS}
        rules = []
        for rule in self.rules:
            if rule.first in new and rule.second in new:
                first, second = new[rule.first], new[rule.second]
                if rule.kind != BEFORE and 0 <= second < first:
                    first, second = second, first
                rules.append(Rule(rule.kind, first, second, *rule[3:]))
        sites = tuple([self.sites[old] for old in order])
        return Draft(sites, tuple(sorted(rules)), *self[2:]).tidied()

    def tidied(self) -> "Draft":
        if not self.levels:
            return self
        used = self.motifs
        return self._replace(levels=tuple(item for item in self.levels if item[0] in used))

    def renumbered(self, motifs: Sequence[int]) -> "Draft":
        """For a scan of only these candidates, in this order."""
        new = {old: index for index, old in enumerate(motifs)}
        sites = [s._replace(motifs=tuple(sorted(new[m] for m in s.motifs))) for s in self.sites]
        rules = [r._replace(repressor=new[r.repressor]) if r.represses else r for r in self.rules]
        levels = sorted((new[motif], level) for motif, level in self.levels)
        return self._replace(sites=tuple(sites), rules=tuple(sorted(rules)), levels=tuple(levels))

    def canonical(self) -> "Draft":
        """The same draft in whichever order its sites were added."""
        order = sorted(range(len(self.sites)), key=self.sites.__getitem__)
        return self if order == sorted(order) else self.reordered(order)


Watcher = Callable[[Draft, float], None]  # hears of the best draft so far, after each step


def batch_of(drafts: Iterable[Draft]) -> Batch:
    heads: list[int] = []
    sites: list[int] = []
    members: list[int] = []
    rules: list[int] = []
    for draft in drafts:
        levels, hits = dict(draft.levels), 0
        heads += len(sites) // 7, len(draft.sites), len(rules) // 7, len(draft.rules)
        overlaps = [0] * len(draft.sites)
        for rule in draft.rules:
            rules += (*rule, levels.get(rule.repressor, 0))
            if rule.kind == BEFORE and rule.low < 0 <= min(rule.first, rule.second):
                overlaps[max(rule.first, rule.second)] |= 1 << min(rule.first, rule.second)
        for (motifs, copies, strand, window), mask in zip(draft.sites, overlaps, strict=True):
            sites += len(members) // 2, len(motifs), copies, strand, *window, mask
            hits += copies
            for motif in motifs:
                members += motif, levels.get(motif, 0)
        heads += draft.span, draft.either, hits
    tables = zip((heads, sites, members, rules), (7, 7, 2, 7), strict=True)
    return Batch(*(np.array(cells, np.int64).reshape(-1, size) for cells, size in tables))
