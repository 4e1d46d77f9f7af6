"""Resolves a whole spec."""

from attrs import frozen

from crmlang.diagnostics import CrmError, Diagnostic
from crmlang.model.motif import Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.resolve.backgrounds import resolve_background
from crmlang.resolve.hmms import check_ensemble, check_hmm
from crmlang.resolve.includes import statements_of
from crmlang.resolve.modules import check_module
from crmlang.resolve.motifs import MotifResolver
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes


@frozen
class Resolution:
    """With errors, `partial` holds only what could be resolved, and must not be run."""

    partial: ResolvedSpec
    problems: tuple[Diagnostic, ...]

    @property
    def spec(self) -> ResolvedSpec:
        if errors := [problem for problem in self.problems if problem.severity == "error"]:
            raise CrmError(*errors)
        return self.partial


def resolve(text: str, path: str = "<spec>") -> Resolution:
    problems = Problems()
    statements = statements_of(text, path, problems)
    backgrounds = [
        s for s in statements if isinstance(s, nodes.InlineBackground | nodes.BackgroundFile)
    ]
    background = resolve_background(backgrounds, problems)

    definitions = problems.by_name(
        "motif", (s for s in statements if isinstance(s, nodes.MotifDefinition))
    )
    resolver = MotifResolver(background, problems)
    motifs: dict[str, Motif] = {}
    for name, definition in definitions.items():
        with problems.gathering(definition.span):
            motifs[name] = resolver.resolve(definition)

    written = [s for s in statements if isinstance(s, nodes.Model)]
    models = problems.by_name("model", written)
    for model in written:
        if isinstance(model, nodes.Crm):
            check_module(model, definitions, motifs, background, problems)
        elif isinstance(model, nodes.Hmm):
            check_hmm(model, definitions, problems)
        else:
            check_ensemble(model, models, problems)

    # A file without models is a library, and so is any file that this one uses.
    used = problems.lost_mentions | {name for model in written for name in model.motifs}
    for name, definition in definitions.items():
        if models and name not in used and definition.span.path == path:
            message, hint = f"no model uses motif '{name}'", "use it or remove it"
            problems.warn("unused-motif", message, definition, hint)

    spec = ResolvedSpec(background, tuple(motifs.values()), tuple(models.values()))
    return Resolution(spec, tuple(sorted(dict.fromkeys(problems.found), key=lambda d: d.span)))
