"""From a written module to a draft."""

from crmlang.learn.crm import layout
from crmlang.learn.crm.draft import Draft, Rule, Site
from crmlang.learn.crm.layout import FAR
from crmlang.learn.crm.places import Scan
from crmlang.syntax import nodes

_STRANDS = {"+": 1, "-": -1, None: 0}


def draft_of(crm: nodes.Crm, scan: Scan) -> Draft:
    """Its motifs must have been scanned. Its `score >=` line is dropped."""
    motif = {motif.name: index for index, motif in enumerate(scan.motifs)}
    operand = {site.name: index for index, site in enumerate(crm.sites)}
    operand |= {nodes.MODULE: layout.MODULE, nodes.TSS: layout.TSS}
    sites = [
        Site(tuple(sorted({motif[m] for m in s.motifs})), s.copies, _STRANDS[s.strand])
        for s in crm.sites
    ]
    rules: list[Rule] = []
    for line in crm.rules:
        match line:
            case nodes.Within(first, second, distance):
                rules.append(Rule(layout.WITHIN, operand[first], operand[second], high=distance))
            case nodes.Before(first, second, gap):
                rules.append(Rule(layout.BEFORE, operand[first], operand[second], *gap or (0, FAR)))
            case nodes.Strands(first, second, same):
                rules.append(Rule(layout.STRANDS, operand[first], operand[second], 2 * same - 1))
            case nodes.NotBetween(first, second, names):
                region = Rule(layout.BETWEEN, operand[first], operand[second])
                rules += (region._replace(repressor=motif[name]) for name in names)
            case nodes.NotBeside(side, names, reach):
                kind = layout.UPSTREAM if side == "upstream" else layout.DOWNSTREAM
                region = Rule(kind, high=FAR if reach is None else reach)
                rules += (region._replace(repressor=motif[name]) for name in names)
    span = min((line.length for line in crm.of_kind(nodes.MaxSpan)), default=FAR)
    draft = Draft(tuple(sites), tuple(rules), span, bool(crm.of_kind(nodes.EitherOrientation)))
    for index in draft.motifs:
        ladder, written = scan.ladders[index], scan.motifs[index].cutoff
        draft = draft.with_level(index, ladder.index(written) if written in ladder else 0)
    return draft.reordered(range(len(sites)))
