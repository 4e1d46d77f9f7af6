"""From a draft to a spec."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from string import ascii_lowercase

from attrs import evolve

from crmlang.learn.crm import layout
from crmlang.learn.crm.draft import ANYWHERE, Draft, Rule, Site
from crmlang.learn.crm.layout import FAR
from crmlang.learn.crm.places import Scan
from crmlang.model.naming import unique_names
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes

MODEL_NAME = "learned"
_SIGNS: dict[int, nodes.Strand] = {1: "+", -1: "-"}


def spec_of(
    draft: Draft, scan: Scan, min_score: float | None = None, like: nodes.Crm | None = None
) -> ResolvedSpec:
    """With `like`, the model takes its name, and each site that of the site it grew from."""
    draft = _with_plain_strands(draft).reordered(_reading_order(draft))
    motif_names = [str(motif.name) for motif in scan.motifs]
    names = _site_names(draft, motif_names, like)
    sites: list[nodes.Site] = []
    lines: list[nodes.Rule] = []
    for site, name in zip(draft.sites, names, strict=True):
        choices = tuple(motif_names[motif] for motif in site.motifs)
        written = nodes.Site(name, choices, _SIGNS.get(site.strand), site.copies)
        if site.window == ANYWHERE:
            sites.append(written)
            continue
        # A line can bound only the span of an `N of` site, so each hit becomes a site.
        copies = [f"{name}{copy + 1}" for copy in range(site.copies)]
        for copy in unique_names(copies, names) if site.copies > 1 else [name]:
            sites.append(evolve(written, name=copy, copies=1))
            lines += _window(copy, site)
    operands = [*names, nodes.MODULE, nodes.TSS]
    for _, rules in groupby(draft.rules, lambda rule: rule[:-1]):
        lines.append(_line(list(rules), operands, motif_names))
    lines += [nodes.MaxSpan(draft.span)] if draft.span < FAR else []
    lines += [nodes.MinScore(min_score)] if min_score is not None else []
    lines += [nodes.EitherOrientation()] if draft.either else []
    motifs = (scan.motif_of(draft, index) for index in draft.motifs)
    crm = nodes.Crm(like.name if like else MODEL_NAME, (*sites, *lines))
    return ResolvedSpec(scan.background, tuple(motifs), (crm,))


def _with_plain_strands(draft: Draft) -> Draft:
    """A strand relative to a fixed one is written as the strand that it is."""
    for rule in (rule for rule in draft.rules if rule.kind == layout.STRANDS):
        for fixed, free in (rule[1:3], rule[2:0:-1]):
            if (strand := draft.sites[fixed].strand) and not draft.sites[free].strand:
                draft = draft.with_strand(free, strand * rule.low).with_rules(without=[rule])
    return draft


def _reading_order(draft: Draft) -> list[int]:
    """Sites from left to right, as far as the rules say."""
    depth = [0] * len(draft.sites)
    for rule in draft.rules * len(depth):
        if rule.kind == layout.BEFORE and min(rule.first, rule.second) >= 0:
            depth[rule.second] = max(depth[rule.second], depth[rule.first] + 1)
    return sorted(range(len(depth)), key=depth.__getitem__)


def _site_names(draft: Draft, motif_names: Sequence[str], like: nodes.Crm | None) -> list[str]:
    unused = list(like.sites) if like else []
    letters = (letter for letter in ascii_lowercase if all(letter != old.name for old in unused))
    fresh, names = list(letters) + [f"site{n}" for n in range(len(draft.sites))], []
    for site in draft.sites:
        own = {motif_names[motif] for motif in site.motifs}
        kin = next((old for old in unused if own.intersection(old.motifs)), None)
        unused = [old for old in unused if old is not kin]
        names.append(str(kin.name) if kin else fresh.pop(0))
    return names


def _window(name: str, site: Site) -> Iterator[nodes.Rule]:
    nearest, furthest = site.window
    if nearest == -FAR:
        yield nodes.Within(name, nodes.TSS, furthest)
    else:
        yield nodes.Before(name, nodes.TSS, (nearest, furthest))


def _line(rules: list[Rule], operands: list[str], motif_names: Sequence[str]) -> nodes.Rule:
    """The rules differ only in their repressor."""
    kind, first, second, low, high, _ = rules[0]
    pair = operands[first], operands[second]
    repressors = tuple(motif_names[rule.repressor] for rule in rules if rule.represses)
    if kind == layout.WITHIN:
        return nodes.Within(*pair, high)
    if kind == layout.BEFORE:
        return nodes.Before(*pair, (low, high) if high < FAR else None)
    if kind == layout.STRANDS:
        return nodes.Strands(*pair, low > 0)
    if kind == layout.BETWEEN:
        return nodes.NotBetween(*pair, repressors)
    distance = high if high < FAR else None
    return nodes.NotBeside(
        "upstream" if kind == layout.UPSTREAM else "downstream", repressors, distance
    )
