"""Checks that a module's names, numbers and sizes make sense."""

import math
from collections.abc import Mapping

from crmlang import limits
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.resolve.contradictions import prove_contradictions
from crmlang.resolve.idle_lines import warn_of_idle_lines
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes


def check_module(
    crm: nodes.Crm,
    definitions: Mapping[str, nodes.MotifDefinition],
    motifs: Mapping[str, Motif],
    background: Background,
    problems: Problems,
) -> None:
    """`motifs` holds those of the `definitions` that could be resolved."""
    for name in crm.motifs:
        problems.known("motif", name, definitions)
    if not _within_limits(crm, problems):
        return
    sites = problems.by_name("site", (site for site in crm.sites if _sound_site(site, problems)))
    rules = [rule for rule in crm.rules if _sound_rule(rule, sites, problems)]
    if not sites:
        return
    # Logic is checked on what is sound, so that one slip does not hide a contradiction.
    sound = nodes.Crm(crm.name, (*sites.values(), *rules), span=crm.span)
    possible = prove_contradictions(sound, motifs, background, problems)
    if possible and len(sound.lines) == len(crm.lines) and motifs.keys() >= set(crm.motifs):
        warn_of_idle_lines(crm, motifs, background, problems)


def _within_limits(crm: nodes.Crm, problems: Problems) -> bool:
    states = math.prod(site.copies + 1 for site in crm.sites if site.copies > 1)
    if not crm.sites and not problems.lost_definitions:
        problems.error("no-site", f"'{crm.name}' has no site", crm.span, "add 'site a = MOTIF'")
    for size, most, what in (
        (len(crm.sites), limits.SITES, "sites"),
        (len(crm.lines), limits.MODULE_LINES, "lines"),
        (max((site.copies for site in crm.sites), default=0), limits.COPIES, "hits in one site"),
        (states, limits.COPY_STATES, "as the product of N + 1 over its 'N of' sites"),
    ):
        if size > most:
            problems.error("too-large", f"a module may have at most {most:,} {what}", crm.span)
            return False
    return True


def _sound_site(site: nodes.Site, problems: Problems) -> bool:
    if site.name in (nodes.MODULE, nodes.TSS):
        message = f"'{site.name}' has a meaning of its own, and cannot name a site"
        problems.error("reserved-name", message, nodes.span_of(site.name))
    elif site.copies < 1:
        problems.error("bad-number", "a site needs at least 1 hit", site.span)
        problems.lost_definitions.add(site.name)
    else:
        return True
    return False


def _sound_rule(rule: nodes.Rule, sites: Mapping[str, nodes.Site], problems: Problems) -> bool:
    errors, sound = problems.errors, not problems.on_line(rule.span)
    if isinstance(rule, nodes.PairRule):
        operands = {**sites, nodes.MODULE: None, nodes.TSS: None}
        pair = rule.first, rule.second
        sound &= all([problems.known("site", name, operands) for name in pair])
        if rule.first == rule.second:
            hint = "for two hits of one motif, write two sites, or 'site g = 2 of MOTIF'"
            problems.error("same-operand", "this relates a thing to itself", rule.span, hint)
        elif sound and isinstance(rule, nodes.Strands) and not sites.keys() >= set(pair):
            hint = "fix a site's strand with 'site a = MOTIF strand +'"
            problems.error("bad-operand", "only sites have a strand", rule.span, hint)
    match rule:
        case nodes.Before(gap=(low, high)) if low > high:
            hint = f"write 'by {high}..{low}bp'"
            problems.error("bad-range", "this range runs backwards", rule.span, hint)
        case nodes.Within(distance=int(bases)) | nodes.NotBeside(distance=int(bases)) if bases < 0:
            hint = "for an overlap, write 'a before b by -3..0bp'"
            problems.error("bad-range", "a distance cannot be negative", rule.span, hint)
    return sound and problems.errors == errors
