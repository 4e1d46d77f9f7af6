"""Compares two whole specs."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from crmlang.diagnostics import error
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes
from crmlang.wording import counted
from crmlang.workbench.diff import hmms, modules
from crmlang.workbench.diff.changes import Change, comings_and_goings, length_of
from crmlang.workbench.diff.motifs import MotifMeaning, background_changes, motif_changes
from crmlang.workbench.diff.pairing import Graph, Link, Pairs, overlap, pairings, translation

_KINDS = {nodes.Crm: "crm", nodes.Hmm: "hmm", nodes.Ensemble: "ensemble"}


class Account(NamedTuple):
    changes: list[Change]
    models: Pairs


def kind_of(model: nodes.Model) -> str:
    return _KINDS[type(model)]


def compare(old: ResolvedSpec, new: ResolvedSpec, tolerance: float) -> Account:
    if not 0 <= tolerance < 1:
        raise error("bad-option", f"the tolerance must be 0 or more and under 1, not {tolerance}")
    before, after = (
        {m.name: MotifMeaning.of(m, s.background) for m in s.motifs} for s in (old, new)
    )
    was, now = ({n: m.motif.profile.consensus for n, m in side.items()} for side in (before, after))
    common = list(
        background_changes("background", "shares", old.background, new.background, tolerance)
    )

    def account(pairs: Pairs) -> Account:
        found = common + comings_and_goings("motif", was, now, pairs)
        for name, to in pairs.items():
            found += motif_changes(before[name], after[to], new.background, tolerance)
        names = translation(before, after, pairs)
        rest = _Models(_Side(old, names), _Side(new, {}), tolerance).account()
        return Account(found + rest.changes, rest.models)

    graphs = (
        Graph({name: motif.content for name, motif in side.items()}, list(_mentions(spec)))
        for side, spec in ((before, old), (after, new))
    )
    options = pairings(next(graphs), next(graphs), lambda a, b: before[a].likeness(after[b]))
    return _simplest(map(account, options))


def _simplest(accounts: Iterator[Account]) -> Account:
    first = next(accounts)
    if not first.changes:
        return first
    return min([first, *accounts], key=lambda account: length_of(account.changes))


def _mentions(spec: ResolvedSpec) -> Iterator[Link]:
    """Where motifs are used, which tells apart those that are defined alike."""
    for model in spec.models:
        for line in model.lines:
            if isinstance(line, nodes.Site | nodes.Repressor):
                place = line.name if isinstance(line, nodes.Site) else type(line).__name__
                yield from (Link("in", name, f"{model.name} {place}") for name in line.motifs)
            elif isinstance(line, nodes.Block) and line.motif:
                yield Link("in", line.motif, f"{model.name} {line.name}")


class _Side(NamedTuple):
    spec: ResolvedSpec
    motif_names: Pairs

    def crm(self, model: nodes.Crm) -> nodes.Crm:
        return modules.renamed(model, {}, self.motif_names)

    def hmm(self, model: nodes.Hmm) -> hmms.HmmSide:
        return hmms.HmmSide(self.spec.hmm(model.name), self.spec.background, self.motif_names)

    def traits(self, model: nodes.Model, hmm_names: Pairs) -> list[Hashable]:
        """What a model is made of, without its own names. Rough traits come beside exact ones."""
        if isinstance(model, nodes.Ensemble):
            return [*hmms.member_lines(model, hmm_names), model.threshold, model.min_posterior]
        if isinstance(model, nodes.Crm):
            graph = modules.module_graph(self.crm(model))
            rough: list[Hashable] = [*self.crm(model).motifs]
        else:
            graph = (side := self.hmm(model)).graph()
            rough = [side.shape(block) for block in side.hmm.blocks]
        exact = Counter((link.kind, link.value) for link in graph.links)
        return [*rough, *rough, *graph.contents.values(), frozenset(exact.items())]

    def roles(self) -> Iterator[Link]:
        ensembles = (model for model in self.spec.models if isinstance(model, nodes.Ensemble))
        for ensemble in ensembles:
            for member in ensemble.members:
                yield Link("versus", member.model, member.versus or "")
                yield Link("in", member.model, f"ensemble {ensemble.name}")


class _Models(NamedTuple):
    old: _Side
    new: _Side
    tolerance: float

    def account(self) -> Account:
        changes: list[Change] = []
        pairs: Pairs = {}
        hmm_names: Pairs = {}
        for kind in _KINDS.values():  # ensembles last, as they name hmms
            before, after = (
                {model.name: model for model in side.spec.models if kind_of(model) == kind}
                for side in (self.old, self.new)
            )
            found = self._of_kind(kind, before, after, hmm_names)
            changes += found.changes
            pairs |= found.models
            if kind == "hmm":
                hmm_names = translation(before, after, found.models)
        return Account(changes, pairs)

    def _of_kind(
        self, kind: str, before: dict[str, nodes.Model], after: dict[str, nodes.Model], names: Pairs
    ) -> Account:
        was = {name: self.old.traits(model, names) for name, model in before.items()}
        now = {name: self.new.traits(model, {}) for name, model in after.items()}

        def account(pairs: Pairs) -> Account:
            sizes = ({n: _size(model) for n, model in side.items()} for side in (before, after))
            found = comings_and_goings(kind, next(sizes), next(sizes), pairs)
            for name, to in pairs.items():
                inside = self._changes(before[name], after[to], names)
                found += (evolve(change, model=f"{kind} {to}") for change in inside)
            return Account(found, pairs)

        graphs = (
            Graph({n: frozenset(Counter(t).items()) for n, t in traits.items()}, list(side.roles()))
            for traits, side in ((was, self.old), (now, self.new))
        )
        options = pairings(next(graphs), next(graphs), lambda a, b: overlap(was[a], now[b]))
        return _simplest(map(account, options))

    def _changes(self, old: nodes.Model, new: nodes.Model, hmm_names: Pairs) -> Sequence[Change]:
        if isinstance(old, nodes.Crm) and isinstance(new, nodes.Crm):
            motifs = {self.old.motif_names[motif.name]: motif for motif in self.old.spec.motifs}
            both = motifs, self.new.spec.motif_named
            return modules.module_changes(self.old.crm(old), new, both, self.tolerance)
        if isinstance(old, nodes.Hmm) and isinstance(new, nodes.Hmm):
            return hmms.hmm_changes(self.old.hmm(old), self.new.hmm(new), self.tolerance)
        assert isinstance(old, nodes.Ensemble)
        assert isinstance(new, nodes.Ensemble)
        return list(hmms.ensemble_changes(old, new, hmm_names, self.tolerance))


def _size(model: nodes.Model) -> str:
    if isinstance(model, nodes.Crm):
        return counted(len(model.sites), "site")
    if isinstance(model, nodes.Hmm):
        return counted(len(model.blocks), "block")
    return counted(len(model.members), "member")
