"""Proves that a module can never match, and names the fewest lines that make it so."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from crmlang.model.background import Background
from crmlang.model.geometry import Geometry
from crmlang.model.motif import SCORE_TOLERANCE, Motif
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes

AnyLine = TypeVar("AnyLine", bound=nodes.Line)


def prove_contradictions(
    crm: nodes.Crm, motifs: Mapping[str, Motif], background: Background, problems: Problems
) -> bool:
    """Reports what it proves. Returns whether the module may still match."""
    errors = problems.errors

    def fit(rules: Sequence[nodes.Rule]) -> bool:
        return Geometry(crm, motifs, rules).possible

    rules = list(crm.rules)
    while not fit(rules):
        culprits = _culprits(rules, fit)
        _report(crm, culprits, _room_needed(crm, motifs, culprits), problems)
        rules = [rule for rule in rules if rule not in culprits]
    stranded = [*(site for site in crm.sites if site.strand), *crm.of_kind(nodes.Strands)]
    if not strands_agree(stranded):
        _report(crm, _culprits(stranded, strands_agree), "no choice of strands fits them", problems)
    if motifs.keys() >= set(crm.motifs):
        _check_score(crm, motifs, background, problems)
        _check_overlap_depth(crm, Geometry(crm, motifs, rules), problems)
    return problems.errors == errors


def strands_agree(lines: Sequence[nodes.Line]) -> bool:
    """Whether strands can be given that fit these site and strand lines."""
    side: dict[str, tuple[str, bool]] = {}  # each site's link to another, and whether it flips

    def root(name: str) -> tuple[str, bool]:
        flipped = False
        while name in side:
            name, flip = side[name]
            flipped ^= flip
        return name, flipped

    for line in lines:
        if isinstance(line, nodes.Site):
            line = nodes.Strands(line.name, "+", same=line.strand == "+")
        assert isinstance(line, nodes.Strands)
        (first, flip1), (second, flip2) = root(line.first), root(line.second)
        flip = flip1 ^ flip2 ^ (not line.same)
        if first != second:
            side[first] = second, flip
        elif flip:
            return False
    return True


def _culprits(lines: Sequence[AnyLine], hold: Callable[[list[AnyLine]], bool]) -> list[AnyLine]:
    """Lines that cannot all hold, though they can without any one of them."""
    needed = list(lines)
    for line in reversed(lines):
        others = [other for other in needed if other is not line]
        if not hold(others):
            needed = others
    return needed


def _room_needed(crm: nodes.Crm, motifs: Mapping[str, Motif], culprits: list[nodes.Rule]) -> str:
    others = [rule for rule in culprits if not isinstance(rule, nodes.MaxSpan)]
    if len(others) == len(culprits):
        return "no placing of the sites fits; drop or loosen a line"
    return f"the sites need a span of at least {Geometry(crm, motifs, others).shortest_span:.0f}bp"


def _report(crm: nodes.Crm, lines: Sequence[nodes.Line], hint: str, problems: Problems) -> None:
    *others, last = sorted(line.span for line in lines)
    numbers = ", ".join(str(span.line) for span in others)
    cause = f"lines {numbers} and {last.line} contradict each other"
    message = (
        f"'{crm.name}' can never match: {cause if others else f'line {last.line} cannot hold'}"
    )
    problems.error("contradiction", message, last, hint, others)


def _check_score(
    crm: nodes.Crm, motifs: Mapping[str, Motif], background: Background, problems: Problems
) -> None:
    for line in crm.of_kind(nodes.MinScore):
        best = sum(
            site.copies * max(motifs[name].best_score(background) for name in site.motifs)
            for site in crm.sites
        )
        if line.bits > best + SCORE_TOLERANCE:
            _report(crm, [line], f"the best words of all sites add up to {best:.2f} bits", problems)


def _check_overlap_depth(crm: nodes.Crm, geometry: Geometry, problems: Problems) -> None:
    """The matcher keeps the inner hits of `N of` sites apart, so they must not be able to meet."""
    groups = [index for index, site in enumerate(crm.sites) if site.copies > 2]
    for pair in combinations(groups, 2):
        names = [crm.sites[index].name for index in pair]
        (start1, end1), (start2, end2) = map(geometry.ends, names)
        depth = min(geometry.most[start2][end1], geometry.most[start1][end2])
        most = sum(geometry.narrowest[index] for index in pair)
        if geometry.may_overlap(*pair) and depth > most:
            message = f"'{names[0]}' and '{names[1]}' may overlap by at most {most}bp"
            hint = "two sites of 3 or more hits can overlap only in their outer hits"
            problems.error("too-large", message, crm.span, hint)
