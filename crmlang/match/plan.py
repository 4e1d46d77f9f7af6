"""Compiles a module to the tables that the kernel follows."""

import math
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from crmlang.arrays import Ints, running_starts
from crmlang.match.layout import (
    BEST_OF_RECORD,
    DONE,
    EVERY_MATCH,
    FAR,
    FIRST,
    INNER,
    LAST,
    ONLY,
    Plan,
)
from crmlang.model.geometry import Geometry
from crmlang.model.motif import SCORE_TOLERANCE, Motif
from crmlang.syntax import nodes


def _hit_lists(crm: nodes.Crm) -> list[nodes.Site | nodes.Repressor]:
    """The lines that have a list of hits, in the order that a plan numbers them."""
    return [*crm.sites, *(rule for rule in crm.rules if isinstance(rule, nodes.Repressor))]


def build_plan(crm: nodes.Crm, motifs: Mapping[str, Motif], geometry: Geometry, mode: int) -> Plan:
    sites, lists = range(len(crm.sites)), _hit_lists(crm)
    copies = np.array([site.copies for site in crm.sites])
    strands = np.zeros((len(sites), len(sites)), np.int64)
    for rule in crm.of_kind(nodes.Strands):
        first, second = geometry.index[rule.first], geometry.index[rule.second]
        strands[first, second] = strands[second, first] = 1 if rule.same else -1
    orders = [_steps(crm, geometry, *ends, mode) for ends in product(sites, sites)]
    longest = max(map(len, orders)) + 1
    steps = np.array([order + [(0, DONE)] * (longest - len(order)) for order in orders])
    steps = steps.reshape(len(sites), len(sites), longest, 2)
    lanes = [_lanes(line, motifs) for line in lists]
    return Plan(
        mode=mode,
        lanes=np.concatenate(lanes),
        first_lane=running_starts(np.array(list(map(len, lanes)))),
        states=math.prod(site.copies + 1 for site in crm.sites if site.copies > 1),
        min_score=-math.inf if mode == BEST_OF_RECORD else min_score(crm),
        most=np.minimum(geometry.most, FAR).astype(np.int64),
        uses_tss=uses_tss(crm),
        copies=copies,
        first_column=running_starts(copies),
        widest=np.array([max(motifs[name].width for name in line.motifs) for line in lists]),
        may_overlap=np.array(
            [[geometry.may_overlap(a, b) for a in sites] for b in sites], np.uint8
        ),
        strands=strands,
        one_strand=np.array(strands.any(axis=1), np.uint8),
        barriers=_rows(_barriers(lists, geometry), 3),
        upstream=_rows(_beside(lists, "upstream"), 2),
        downstream=_rows(_beside(lists, "downstream"), 2),
        step_site=steps[..., 0].copy(),
        step_role=steps[..., 1].copy(),
    )


def min_score(crm: nodes.Crm) -> float:
    lines = crm.of_kind(nodes.MinScore)
    return max((line.bits for line in lines), default=-math.inf) - SCORE_TOLERANCE


def uses_tss(crm: nodes.Crm) -> bool:
    return nodes.TSS in _operands(crm)


def _operands(crm: nodes.Crm) -> set[str]:
    pairs = (rule for rule in crm.rules if isinstance(rule, nodes.PairRule))
    return {name for rule in pairs for name in (rule.first, rule.second)}


def _lanes(line: nodes.Site | nodes.Repressor, motifs: Iterable[str]) -> Ints:
    strand = line.strand if isinstance(line, nodes.Site) else None
    chosen = [name in line.motifs for name in motifs]
    return np.flatnonzero(np.outer(chosen, [strand != "-", strand != "+"]))


def _rows(rows: Iterable[tuple[int, ...]], length: int) -> Ints:
    return np.array(list(rows), np.int64).reshape(-1, length)


def _barriers(
    lists: list[nodes.Site | nodes.Repressor], geometry: Geometry
) -> Iterable[tuple[int, int, int]]:
    for index, line in enumerate(lists):
        if isinstance(line, nodes.NotBetween):
            (start1, end1), (start2, end2) = geometry.ends(line.first), geometry.ends(line.second)
            yield from ((end1, start2, index), (end2, start1, index))


def _beside(lists: list[nodes.Site | nodes.Repressor], side: str) -> Iterable[tuple[int, int]]:
    for index, line in enumerate(lists):
        if isinstance(line, nodes.NotBeside) and line.side == side:
            yield index, FAR if line.distance is None else line.distance


def _steps(
    crm: nodes.Crm, geometry: Geometry, opener: int, closer: int, mode: int
) -> list[tuple[int, int]]:
    """The order of placing: after the module's ends, always the site with the least freedom."""
    starts = [geometry.ends(site.name)[0] for site in geometry.sites]
    order = list(dict.fromkeys((opener, closer)))

    def freedom(site: int) -> float:
        most, own = geometry.most, starts[site]
        return min(most[own][starts[other]] + most[starts[other]][own] for other in order)

    while rest := [site for site in range(len(starts)) if site not in order]:
        order.append(min(rest, key=freedom))
    operands = _operands(crm)
    steps = []
    for index in order:
        site = crm.sites[index]
        # Where no line asks for a group's own ends, dynamic programming chooses those hits too.
        named = site.name in operands or mode == EVERY_MATCH
        if site.copies == 1:
            steps.append((index, ONLY))
        else:
            steps += [(index, FIRST)] * (named or index == opener)
            steps += [(index, LAST)] * (named or index == closer)
    if mode == EVERY_MATCH:
        steps += [(site, INNER) for site in order for _ in range(crm.sites[site].copies - 2)]
    return steps
