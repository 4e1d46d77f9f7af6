"""A whole resolved spec, and its way back to syntax."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from attrs import evolve, field, frozen

from crmlang.diagnostics import error, suggest
from crmlang.model.background import UNIFORM, Background
from crmlang.model.hmm import BlockHmm
from crmlang.model.motif import DEFAULT_PSEUDOCOUNT, Motif, Pattern
from crmlang.syntax import nodes

ModelNames = str | Iterable[str] | None
Chosen = TypeVar("Chosen", bound=nodes.Model)


@frozen(slots=False)
class ResolvedSpec:
    """Everything that a scan needs: it depends on no file."""

    background: Background = UNIFORM
    motifs: tuple[Motif, ...] = ()
    models: tuple[nodes.Model, ...] = ()
    header: tuple[str, ...] = field(default=(), eq=False)  # lines of the opening comment

    @cached_property
    def motif_named(self) -> Mapping[str, Motif]:
        return {motif.name: motif for motif in self.motifs}

    @cached_property
    def _hmms(self) -> Mapping[str, BlockHmm]:
        written = (model for model in self.models if isinstance(model, nodes.Hmm))
        return {hmm.name: BlockHmm.of(hmm, self.motif_named, self.background) for hmm in written}

    def hmm(self, name: str) -> BlockHmm:
        """The `hmm` of this name, with its omitted numbers filled in."""
        return self._hmms[name]

    def members(self, model: nodes.Hmm | nodes.Ensemble) -> tuple[BlockHmm, ...]:
        """The hmms that decode a model's sites: an ensemble's members, or the hmm itself."""
        if isinstance(model, nodes.Hmm):
            return (self.hmm(model.name),)
        return tuple(self.hmm(member.model) for member in model.members)

    def motifs_of(self, model: nodes.Model) -> tuple[Motif, ...]:
        """The motifs that a model mentions, itself or through its members."""
        parts = self.select(model.uses) if isinstance(model, nodes.Ensemble) else (model,)
        used = {name for part in parts for name in part.motifs}
        return tuple(motif for motif in self.motifs if motif.name in used)

    def select(self, names: ModelNames = None) -> tuple[nodes.Model, ...]:
        """The models with these names; without names, all but those that an ensemble uses."""
        if not self.models:
            hint = "add 'crm NAME { ... }', or list the motifs' hits with 'crmlang sites'"
            raise error("no-model", "the spec defines no model", hint=hint)
        if not names:
            ensembles = (model for model in self.models if isinstance(model, nodes.Ensemble))
            used = {name for ensemble in ensembles for name in ensemble.uses}
            return tuple(model for model in self.models if model.name not in used)
        known = {model.name: model for model in self.models}
        wanted = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        for name in wanted:
            if name not in known:
                hint = suggest(name, known, f"the spec has {', '.join(known)}")
                raise error("unknown-model", f"no model is named '{name}'", hint=hint)
        return tuple(known[name] for name in wanted)

    def one(self, names: ModelNames, kinds: tuple[type[Chosen], ...]) -> Chosen:
        """The only model of these kinds among those that `select` gives."""
        found = [model for model in self.select(names) if isinstance(model, kinds)]
        if len(found) == 1:
            return found[0]
        wanted = " or ".join(kind.__name__.lower() for kind in kinds)
        hint = f"pick one of {', '.join(m.name for m in found)} with --model" if found else ""
        raise error("bad-option", f"this takes one {wanted}, not {len(found)}", hint=hint)

    def to_document(self) -> nodes.Document:
        """The spec as one file that names no other."""
        comments = tuple(f"# {part}".rstrip() for line in self.header for part in _lines(line))
        statements: list[nodes.Statement] = [nodes.Version(comments=nodes.Comments(comments))]
        if self.background != UNIFORM:
            rows = tuple(nodes.Row(values, context) for context, values in self.background.chain)
            statements.append(nodes.InlineBackground(self.background.shares, rows or None))
        statements += map(_definition, self.motifs)
        return nodes.Document((*statements, *self.models))


def _lines(text: str) -> list[str]:
    return text.splitlines() or [""]


def _definition(motif: Motif) -> nodes.MotifDefinition:
    profile = motif.profile
    origin = nodes.Comments(beside=f"# {' '.join(motif.origin.split())}" if motif.origin else "")
    if isinstance(profile, Pattern):
        source = nodes.Iupac(profile.letters)
        return nodes.MotifDefinition(motif.name, source, motif.cutoff, comments=origin)
    matrix = nodes.Inline(profile.kind, tuple(map(nodes.Row, profile.rows)))
    definition = nodes.MotifDefinition(motif.name, matrix, motif.cutoff, comments=origin)
    if profile.kind == "counts" and profile.pseudocount != DEFAULT_PSEUDOCOUNT:
        return evolve(definition, pseudocount=profile.pseudocount)
    return definition
