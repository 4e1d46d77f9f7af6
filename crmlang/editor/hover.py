"""What a name stands for, in Markdown."""

import re

from crmlang.diagnostics import printable
from crmlang.editor.analysis import Analysis, Definition
from crmlang.model.motif import Motif
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_cutoff, print_line

_SHOWN_LINES = 12


def describe(definition: Definition, analysis: Analysis) -> str:
    if isinstance(definition, Motif):
        return _fenced("text", _motif(definition, analysis))
    lines = [print_line(definition)]
    if isinstance(definition, nodes.Model):
        lines += (f"  {print_line(line)}" for line in definition.lines[:_SHOWN_LINES])
        more = len(definition.lines) - _SHOWN_LINES
        return _fenced("crmlang", lines + [f"  # and {more} more lines"] * (more > 0))
    names = definition.motifs if isinstance(definition, nodes.Site) else (definition.motif or "",)
    motifs = filter(None, map(analysis.spec.motif_named.get, names))
    return "\n".join([_fenced("crmlang", lines), *(describe(motif, analysis) for motif in motifs)])


def _motif(motif: Motif, analysis: Analysis) -> list[str]:
    title = f"motif {motif.name}" + (f" ({motif.origin})" if motif.origin else "")
    lines = [title, f"consensus  {motif.profile.consensus} ({motif.width}bp)"]
    if motif.cutoff and any(problem.span == motif.cutoff.span for problem in analysis.problems):
        return [*lines, f"cut-off    {print_cutoff(motif.cutoff)}, which is not valid"]

    from crmlang.hits.scoring import Scoring  # numpy loads with the first hover, not before
    from crmlang.run.description import describe_motif

    facts = describe_motif(Scoring(motif, analysis.spec.background))
    default = "" if motif.cutoff else " (default)"
    bits = f"{facts['threshold']:.2f} of at most {facts['best_score']:.2f} bits"
    return [
        *lines,
        f"cut-off    {facts['cutoff']}{default}: {bits}",
        f"by chance  about {2e6 * facts['p']:,.0f} hits a Mb, on both strands",
    ]


def _fenced(language: str, lines: list[str]) -> str:
    """A fence longer than any inside, so that a motif file's text stays text."""
    text = "\n".join(map(printable, lines))
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"
