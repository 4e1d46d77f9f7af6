"""Warns of lines that can never change a result."""

from collections.abc import Mapping

from attrs import evolve

from crmlang.model.background import Background
from crmlang.model.geometry import Geometry
from crmlang.model.motif import Motif
from crmlang.resolve.contradictions import strands_agree
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes


def warn_of_idle_lines(
    crm: nodes.Crm, motifs: Mapping[str, Motif], background: Background, problems: Problems
) -> None:
    geometry = Geometry(crm, motifs)
    rules = list(crm.rules)
    for rule in reversed(crm.rules):
        others = [other for other in rules if other is not rule]
        if isinstance(rule, nodes.NotBetween):
            _warn_of_wide_repressors(rule, geometry, motifs, problems)
        if isinstance(rule, nodes.MinScore) and rule.bits <= _least_score(crm, motifs, background):
            message = "this line can never matter: the motifs' own cut-offs add up to as much"
            problems.warn("idle-line", message, rule, "raise it, or loosen the cut-offs")
        elif rule in others or _follows(rule, others, crm, motifs):
            message = "this line can never matter: it holds whenever the others do"
            problems.warn("idle-line", message, rule, "tighten it or remove it")
            rules = others  # of two lines that imply each other, one is needed


def _follows(
    rule: nodes.Rule, others: list[nodes.Rule], crm: nodes.Crm, motifs: Mapping[str, Motif]
) -> bool:
    if isinstance(rule, nodes.Strands):
        lines = [site for site in crm.sites if site.strand]
        related = [other for other in others if isinstance(other, nodes.Strands)]
        return not strands_agree([*lines, *related, evolve(rule, same=not rule.same)])
    if isinstance(rule, nodes.Within | nodes.Before | nodes.MaxSpan):
        rest = Geometry(evolve(crm, lines=(*crm.sites, *others)), motifs)
        allows_overlap = rest.overlapping != Geometry(crm, motifs, ()).overlapping
        return not allows_overlap and rest.implies(rest.bounds(rule))
    return False


def _warn_of_wide_repressors(
    rule: nodes.NotBetween, geometry: Geometry, motifs: Mapping[str, Motif], problems: Problems
) -> None:
    gap = max(geometry.widest_gap(rule.first, rule.second), 0)
    for name in rule.motifs:
        if motifs[name].width > gap:
            message = (
                f"'{name}' can never matter here: it is {motifs[name].width}bp wide, but the gap "
                f"between {rule.first} and {rule.second} is at most {gap:.0f}bp"
            )
            problems.warn("idle-line", message, rule, "widen the gap or remove the repressor")


def _least_score(crm: nodes.Crm, motifs: Mapping[str, Motif], background: Background) -> float:
    """A lower bound on any match's score."""

    def least(motif: Motif) -> float:
        if motif.cutoff and motif.cutoff.measure == "score":
            return motif.cutoff.value
        if motif.mismatches == 0:
            return motif.best_score(background)
        return float("-inf")

    return sum(site.copies * min(least(motifs[name]) for name in site.motifs) for site in crm.sites)
