"""What a model says of each record with each of its lines taken out in turn."""

from collections.abc import Iterator

from attrs import evolve

from crmlang.io.sequences import Sequences
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import verdicts
from crmlang.run.verdicts import Verdicts
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench.versions import relaxed, without_sites
from crmlang.workers import Workers

WHOLE = "nothing"  # what is removed from the model as written


def module_versions(crm: nodes.Crm) -> dict[str, nodes.Crm]:
    return {WHOLE: crm, **dict(_module_versions(crm))}


def hmm_verdicts(
    spec: ResolvedSpec, model: nodes.Hmm | nodes.Ensemble, sequences: Sequences, workers: Workers
) -> dict[str, Verdicts]:
    versions = {WHOLE: spec, **dict(_hmm_versions(spec, model))}
    return {name: verdicts(v, model.name, sequences, workers) for name, v in versions.items()}


def _module_versions(crm: nodes.Crm) -> Iterator[tuple[str, nodes.Crm]]:
    for index, line in enumerate(crm.lines):
        if not isinstance(line, nodes.Site):
            yield print_line(line), relaxed(crm, [index])
            continue
        if len(crm.sites) > 1:
            yield print_line(line), without_sites(crm, [line.name])
        if line.strand:
            yield f"strand {line.strand} of site {line.name}", relaxed(crm, [index])


def _hmm_versions(
    spec: ResolvedSpec, model: nodes.Hmm | nodes.Ensemble
) -> Iterator[tuple[str, ResolvedSpec]]:
    """A site block gives way to background of its width, which keeps the graph whole."""

    def replacing(*changed: nodes.Model) -> ResolvedSpec:
        named = {each.name: each for each in changed}
        return evolve(spec, models=tuple(named.get(each.name, each) for each in spec.models))

    def blanked(hmm: nodes.Hmm, blocks: list[nodes.Block]) -> nodes.Hmm:
        lines = (
            nodes.Block(line.name, "linear", spec.motif_named[line.motif].width)
            if isinstance(line, nodes.Block) and line.motif and line in blocks
            else line
            for line in hmm.lines
        )
        return evolve(hmm, lines=tuple(lines))

    if isinstance(model, nodes.Hmm):
        for block in model.blocks:
            if block.motif:
                yield print_line(block), replacing(blanked(model, [block]))
        return
    for line in model.lines:
        if isinstance(line, nodes.Threshold) or (line in model.members and len(model.members) > 1):
            rest = tuple(other for other in model.lines if other is not line)
            yield print_line(line), replacing(evolve(model, lines=rest))
    hmms = [hmm for hmm in spec.select(model.uses) if isinstance(hmm, nodes.Hmm)]
    for motif in spec.motifs_of(model):
        changed = (blanked(h, [b for b in h.blocks if b.motif == motif.name]) for h in hmms)
        yield f"motif {motif.name}", replacing(*changed)
